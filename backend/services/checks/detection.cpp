#include "backend/services/checks/detection.h"

#include "backend/profiles/fields.h"
#include "backend/remote/command_batch.h"
#include "backend/schedulers/limits.h"
#include "core/shell_words.h"

namespace bd {
namespace {

QStringList splitUniqueLines(const Reply& reply)
{
    QStringList lines = QString::fromUtf8(reply.out).split('\n', Qt::SkipEmptyParts);
    lines.removeDuplicates();
    return lines;
}

// `paths` maps each detected scheduler type to the path of one of its programs.
QString chooseScheduler(const QHash<QString, QString>& paths, const QStringList& searchPath,
                        const QString& current)
{
    if (paths.contains(current) || (!current.isEmpty() && !getScheduler(current).buildDetectionCommand() &&
                                    !getScheduler(current).descriptor.runsOnHost))
        return current;
    // The choices end with the built-in scheduler, which every host has.
    const QStringList types = listSchedulerTypes();
    return *std::ranges::min_element(types, {}, [&](const QString& type) {
        const qsizetype index = searchPath.indexOf(paths.value(type).section('/', 0, -2));
        return paths.contains(type) ? (index < 0 ? searchPath.size() : index)
                                    : searchPath.size() + (type == types.last() ? 1 : 2);
    });
}

Result<DetectedEnvironment> probeHost(Backend& backend, const Profile& settings,
                                      const OperationContext& context)
{
    DetectedEnvironment detected;
    QHash<QString, QString> paths;
    QStringList searchPath;
    CommandBatch batch;
    for (const QString& type : listSchedulerTypes()) {
        const auto detection = getScheduler(type).buildDetectionCommand();
        if (!detection || getScheduler(type).descriptor.isWindows != settings.connection.isWindows)
            continue;
        batch.add(*detection, [&paths, type](const Reply& reply) {
            if (!reply.out.isEmpty())
                paths.insert(type, splitUniqueLines(reply).value(0));
        });
    }
    const auto storeLinesIn = [](QStringList& list) {
        return [&list](const Reply& reply) { list = splitUniqueLines(reply); };
    };
    if (!settings.connection.isWindows) {
        batch.add({.script = R"(echo "$PATH" | tr : '\n')"}, storeLinesIn(searchPath));
        batch.add({{"mpicxx", "mpirun", "srun", "python3", "python", "octave-cli", "matlab"},
                   loadShellScript("which")},
                  storeLinesIn(detected.programs));
        batch.add({.script = loadShellScript("modules")}, storeLinesIn(detected.modules));
        // conda maintains this file, and running conda would take seconds.
        batch.add({{"cat", remotePath("~/.conda/environments.txt")}},
                  storeLinesIn(detected.condaEnvironments));
    }
    return batch.run(backend.connections, settings.connection, context)
        .and_then([&]() -> Result<DetectedEnvironment> {
            if (settings.connection.isWindows && paths.isEmpty())
                return fail(Error::Failed, tr("%1 has no HPC Pack client: the command “job” was not found.")
                                               .arg(settings.connection.host));
            detected.scheduler = chooseScheduler(paths, searchPath, settings.scheduler.type);
            return detected;
        });
}

Result<DetectedEnvironment> addClusterInfo(Backend& backend, DetectedEnvironment detected,
                                           const Profile& profile, const OperationContext& context)
{
    const Profile settings = withDefaults(detected.applyToProfile(profile));
    const Scheduler& scheduler = getScheduler(detected.scheduler);
    Result<ClusterInfo> clusterInfo;
    CommandBatch batch;
    batch.add(scheduler.buildClusterInfoQuery(settings.scheduler), clusterInfo);
    if (const auto accounts = scheduler.buildAccountsCommand()) {
        batch.add(*accounts, [&](const Reply& reply) {
            if (reply.status == 0)
                detected.accounts = splitUniqueLines(reply);
        });
    }
    return batch.run(backend.connections, settings.connection, context)
        .and_then([&] { return clusterInfo; })
        .transform([&](const ClusterInfo& info) {
            detected.clusterInfo = info;
            return detected;
        });
}

} // namespace

QStringList DetectedEnvironment::getFieldChoices(const QString& key) const
{
    // Suggest names, since an absolute path would bypass the job's modules.
    const auto filterInstalled = [this](const QStringList& names) {
        QStringList found;
        std::ranges::copy_if(names, std::back_inserter(found), [this](const QString& name) {
            return std::ranges::any_of(programs,
                                       [&](const QString& path) { return path.endsWith('/' + name); });
        });
        return found;
    };
    QStringList choices;
    if (key == "job.queue") {
        std::ranges::transform(clusterInfo.queues, std::back_inserter(choices), &Queue::name);
    } else if (key == "job.account") {
        choices = accounts;
    } else if (key == "job.modules") {
        choices = modules;
    } else if (key == "job.conda") {
        choices = condaEnvironments;
    } else if (key == "task.gpus") {
        std::ranges::transform(clusterInfo.gpuTypes, std::back_inserter(choices),
                               [](const QString& type) -> QString { return type + ":1"; });
    } else if (key == "job.python") {
        choices = filterInstalled({"python3", "python"});
        for (const QString& environment : condaEnvironments)
            choices << quoteShellArgument(environment + "/bin/python");
    } else if (key == "job.matlab") {
        choices = filterInstalled({"octave-cli", "matlab"});
    } else if (key == "scheduler.mpi_launcher") {
        choices = filterInstalled({"srun", "mpirun"});
    }
    return choices;
}

Profile DetectedEnvironment::applyToProfile(Profile profile) const
{
    profile.scheduler.type = scheduler;
    const auto setIfEmpty = [&](const char* key, const QString& value) {
        if (const Field* field = findField(key); field->get(profile).isEmpty())
            std::ignore = field->set(profile, {value});
    };
    if (accounts.size() == 1)
        setIfEmpty("job.account", accounts.first());
    for (const char* key : {"job.python", "job.matlab"})
        setIfEmpty(key, getFieldChoices(key).value(0));
    return profile;
}

std::vector<std::pair<QString, QString>> DetectedEnvironment::summary() const
{
    std::vector<std::pair<QString, QString>> rows{
        {tr("Scheduler"), (getScheduler(scheduler).descriptor.title + ' ' + clusterInfo.version).trimmed()},
        {tr("Warning"), clusterInfo.warning},
        {tr("Note"), getScheduler(scheduler).descriptor.formatTestCoverageWarning()}};
    for (const Queue& queue :
         getScheduler(scheduler).descriptor.runsOnHost ? std::vector<Queue>() : clusterInfo.queues)
        rows.emplace_back(tr("Queue %1").arg(queue.name),
                          formatLimits(queue) + (queue.isDefault ? tr("; the default") : QString()));
    rows.insert(rows.end(), {{tr("Accounts"), accounts.join(", ")},
                             {tr("Programs"), programs.join(", ")},
                             {tr("Modules"), modules.join(", ")},
                             {tr("Conda environments"), condaEnvironments.join(", ")}});
    std::erase_if(rows, [](const auto& row) { return row.second.isEmpty(); });
    return rows;
}

Result<DetectedEnvironment> detectCluster(Backend& backend, const Profile& profile,
                                          const OperationContext& context)
{
    Profile settings = withDefaults(profile);
    auto found = probeHost(backend, settings, context);
    // A host where no Unix shell starts may run Windows.
    if (!found && profile.scheduler.type.isEmpty() && !settings.connection.isLocal() &&
        found.error().kind == Error::Unreachable &&
        backend.connections.logIn(settings.connection, {nullptr, context.stop})) {
        settings.connection.isWindows = true;
        if (auto onWindows = probeHost(backend, settings, context))
            found = onWindows;
    }
    if (!found)
        return found;
    auto detected = addClusterInfo(backend, *found, profile, context);
    // A desktop may have a scheduler's programs, and no cluster.
    if (!detected && settings.connection.isLocal() && !profile.scheduler.type.isEmpty() &&
        getDescriptor(profile).runsOnHost) {
        found->scheduler = profile.scheduler.type;
        return addClusterInfo(backend, *found, profile, context);
    }
    return detected;
}

} // namespace bd
