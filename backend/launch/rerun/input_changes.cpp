#include "backend/launch/rerun/input_changes.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/payload/placeholders.h"

#include <QDir>
#include <QRegularExpression>

namespace bd {
namespace {

QStringList listDirectoryAliases(const QString& path)
{
    QStringList aliases;
    for (QString parent = path.section('/', 0, -2); !parent.isEmpty(); parent = parent.section('/', 0, -2))
        aliases << parent << parent.section('/', -1);
    return aliases;
}

QStringList listFileAliases(const QString& path)
{
    const QFileInfo file(path);
    return listDirectoryAliases(path) << path << file.fileName() << file.completeBaseName() << file.baseName()
                                      << file.path() + '/' + file.completeBaseName();
}

// Returns the latest change time at or below each path, from the reply of changed_inputs.sh.
QHash<QString, double> parseChangeTimes(const QByteArray& reply)
{
    QHash<QString, double> times;
    for (const QString& entry : QString::fromUtf8(reply).split(QChar(0), Qt::SkipEmptyParts)) {
        double& time = times[QDir::cleanPath(entry.section(' ', 1))];
        time = std::max(time, entry.startsWith("later") ? qInf() : entry.section(' ', 0, 0).toDouble());
    }
    return times;
}

// Returns `path` and each of its parent directories.
QStringList listPathPrefixes(const QString& path)
{
    QStringList prefixes;
    for (QString prefix = path; !prefix.isEmpty(); prefix = prefix.section('/', 0, -2))
        prefixes << prefix;
    return prefixes;
}

Result<QHash<QString, double>> readChangeTimes(Backend& backend, const Site& site, const Job& job,
                                               const char* mode, const QStringList& paths,
                                               const OperationContext& context)
{
    const Command command{.arguments = {remotePath(job.workdir.isEmpty() ? job.directory : job.workdir),
                                        remotePath(job.directory + '/' +
                                                   jobDirectory::getInternalPath(jobDirectory::journalFile)),
                                        QString::number(job.status.submitted), mode},
                          .script = loadShellScript("changed_inputs"),
                          .readsStream = true};
    QByteArray input;
    for (const QString& path : paths)
        input += (path.startsWith('/') ? "" : "./") + path.toUtf8() + '\0';
    return backend.connections.shell(site.settings.connection, context)
        .and_then([&](const ShellLease& shell) {
            shell->begin(command, backend.connections.timeout, context.stop);
            return shell->send(input).and_then([&](bool) { return shell->end(); });
        })
        .and_then([&](const Reply& reply) -> Result<QHash<QString, double>> {
            if (reply.status != 0)
                return fail(Error::Failed,
                            tr("The input files of %1 cannot be checked for changes.").arg(job.label()),
                            tr("Rerun all its tasks."), reply.combinedOutput());
            return parseChangeTimes(reply.out);
        });
}

} // namespace

QStringList listInputNames(const QStringList& command, const TaskList& tasks, int task)
{
    static const QRegularExpression separators(R"([\s,;="'\[\]{}]+)");
    QStringList texts = tasks.getFields(task);
    if (!command.isEmpty()) {
        const QStringList expanded = expandTaskCommand(command, tasks, task);
        for (qsizetype index = 0; index < command.size(); ++index) {
            if (expanded[index] != command[index])
                texts << expanded[index];
        }
    }
    QStringList names;
    for (const QString& text : std::as_const(texts)) {
        names << QDir::cleanPath(text) << QDir::cleanPath(text.section('=', 1));
        for (const QString& part : text.split(separators, Qt::SkipEmptyParts))
            names << QDir::cleanPath(part);
    }
    names.removeIf(
        [](const QString& name) { return name.isEmpty() || name == "." || name == ".." || name == "/"; });
    names.removeDuplicates();
    return names;
}

AttachmentChanges::AttachmentChanges(const JobSpec& spec, const Manifest& earlier) : m_spec(spec)
{
    Manifest deleted = earlier;
    for (const Attachment& file : spec.files) {
        deleted.remove(file.name);
        if (file.isInternal() || file.type == Attachment::Directory || file.name.contains("__pycache__/"))
            continue;
        const QString name = QString::fromUtf8(file.name);
        const bool isAdded = !earlier.contains(file.name);
        if (!isAdded && matchesFingerprint(file, earlier[file.name])) {
            m_replaceable << file.name;
            continue;
        }
        // An added file may be a fetched result, so it counts only for a task whose input is its directory.
        for (const QString& alias : isAdded ? listDirectoryAliases(name) : listFileAliases(name))
            m_isClaimed.insert(alias, false);
        if (!isAdded)
            m_changedFiles << name;
    }
    for (const QByteArray& name : deleted.keys()) {
        if (spec.missingAttachments.contains(name) || name.contains("__pycache__/"))
            continue;
        m_changedFiles << QString::fromUtf8(name);
        for (const QString& alias : listDirectoryAliases(m_changedFiles.last()))
            m_isClaimed.insert(alias, false);
    }
}

bool AttachmentChanges::checkTask(int task)
{
    if (m_isClaimed.isEmpty())
        return false;
    bool hasChanged = false;
    for (const QString& name : listInputNames(m_spec.getArguments(), m_spec.tasks, task)) {
        if (const auto alias = m_isClaimed.find(name); alias != m_isClaimed.end())
            hasChanged = *alias = true;
    }
    return hasChanged;
}

QStringList AttachmentChanges::listUnclaimedChanges() const
{
    QStringList files = m_changedFiles;
    files.removeIf([this](const QString& file) {
        return std::ranges::any_of(listFileAliases(file),
                                   [this](const QString& alias) { return m_isClaimed.value(alias); });
    });
    return files;
}

void AttachmentChanges::resetInputsOf(int task)
{
    if (m_replaceable.isEmpty() ||
        (m_spec.tasks.type() == TaskList::Range && m_spec.getArguments().isEmpty()))
        return;
    for (const QString& name : listInputNames(m_spec.getArguments(), m_spec.tasks, task))
        m_replaceable.remove(name.toUtf8());
}

QByteArray AttachmentChanges::encodeReplaceableNames() const
{
    QByteArray names;
    for (const QByteArray& name : m_replaceable)
        names += name + '\0';
    return names;
}

Result<QSet<int>> findTasksWithNewerInput(Backend& backend, const Site& site, const Job& job,
                                          const JobRequest& request, const EarlierRun& earlier,
                                          const OperationContext& context)
{
    const TaskList& tasks = earlier.inputs;
    const TaskTable& taskTable = *earlier.done;
    if (site.settings.connection.isWindows || (tasks.type() == TaskList::Range && request.command.isEmpty()))
        return {};
    // 0 for a path that several tasks name: they may all write to it, so only a change after the job counts.
    QHash<QString, int> taskByPath;
    for (int task = 1; task <= std::min(tasks.count(), taskTable.total()); ++task) {
        for (const QString& name : listInputNames(request.command, tasks, task)) {
            if (name.startsWith('/') || !job.workdir.isEmpty())
                taskByPath.insert(name, taskByPath.contains(name) ? 0 : task);
        }
    }
    if (taskByPath.isEmpty())
        return {};
    QSet<QString> prefixes;
    for (const QString& path : taskByPath.keys()) {
        for (const QString& prefix : listPathPrefixes(path))
            prefixes << prefix;
    }
    const auto changeTimes = readChangeTimes(backend, site, job, "contents", taskByPath.keys(), context);
    const auto replaced = changeTimes
                              ? readChangeTimes(backend, site, job, "replaced", prefixes.values(), context)
                              : changeTimes;
    if (!replaced)
        return fail(replaced);
    const auto isReplaced = [&](const QString& prefix) { return replaced->contains(prefix); };
    QSet<int> stale;
    for (int task = 1; task <= std::min(tasks.count(), taskTable.total()); ++task) {
        // The margin covers the whole seconds of an array's journal, and the file server's clock skew.
        const double ended = taskTable.findEntry(task).value_or(JournalEntry()).time + 2;
        for (const QString& name : listInputNames(request.command, tasks, task)) {
            const double changed = changeTimes->value(name);
            if (qIsInf(changed) || (taskByPath.value(name) == task && changed > ended) ||
                std::ranges::any_of(listPathPrefixes(name), isReplaced))
                stale << task;
        }
    }
    return stale;
}

} // namespace bd
