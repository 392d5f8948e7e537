#include "backend/presentation/json.h"

#include "backend/profiles/profile_yaml.h"
#include "backend/results/usage.h"

namespace bd {
namespace {

QJsonValue toJsonText(const QString& text)
{
    return text.isEmpty() ? QJsonValue() : text;
}

QJsonValue toJsonTime(qint64 seconds)
{
    return seconds > 0 ? QDateTime::fromSecsSinceEpoch(seconds, Qt::UTC).toString(Qt::ISODate) : QJsonValue();
}

QJsonObject withResourceCounts(QJsonObject object, ResourceCount cpus, ResourceCount gpus)
{
    object["cpus"] = cpus.total;
    object["cpus_used"] = cpus.used;
    object["gpus"] = gpus.total;
    object["gpus_used"] = gpus.used;
    return object;
}

QJsonObject withCosts(QJsonObject object, const CodeProfile::Costs& costs)
{
    object["total_seconds"] = costs.total;
    object["communicating_seconds"] = costs.communicating;
    object["waiting_seconds"] = costs.waiting;
    object["bytes_sent"] = costs.bytes;
    return object;
}

} // namespace

QJsonObject errorToJson(const Error& error)
{
    return {{"error", QJsonObject{{"code", error.getCode()},
                                  {"message", error.message},
                                  {"remedy", toJsonText(error.hint)},
                                  {"raw", toJsonText(error.raw)}}}};
}

QJsonObject jobToJson(const Job& job, bool stale)
{
    const JobStatus& status = job.status;
    const TaskCounts tasks = status.tasks();
    return {
        {"job", job.isManaged() ? job.label() : QJsonValue()},
        {"id", toJsonText(status.id)},
        {"profile", job.profile},
        {"name", status.name},
        {"kind", job.isManaged() ? getKindName(job.kind) : QJsonValue()},
        {"user", toJsonText(status.user)},
        {"state", stateName(status.state)},
        {"native_state", toJsonText(status.nativeState)},
        {"exit_code", status.exitCode ? *status.exitCode : QJsonValue()},
        {"note", status.reason.text},
        {"remedy", toJsonText(status.reason.hint)},
        {"folder", toJsonText(job.isManaged() ? job.directory : status.workdir)},
        {"tasks", QJsonObject{{"total", tasks.total},
                              {"finished", tasks.finished},
                              {"failed", tasks.failed},
                              {"running", tasks.running}}},
        {"queue", toJsonText(status.queue)},
        {"nodes", toJsonText(status.nodes)},
        {"submitted", toJsonTime(status.submitted)},
        {"expected_start", toJsonTime(status.expectedStart)},
        {"started", toJsonTime(status.started)},
        {"ended", toJsonTime(status.ended)},
        {"stale", stale},
    };
}

QJsonObject jobDetailsToJson(const Job& job, bool stale, const std::vector<JobEvent>& history,
                             const std::optional<Usage>& usage)
{
    QJsonArray events;
    for (const JobEvent& event : history)
        events << QJsonObject{{"time", toJsonTime(event.time)},
                              {"state", event.state ? stateName(*event.state) : QJsonValue()},
                              {"note", event.text}};
    const auto toJsonAmount = [](double value) { return value > 0 ? QJsonValue(value) : QJsonValue(); };
    QJsonObject json = jobToJson(job, stale);
    json["history"] = events;
    if (usage)
        json["usage"] =
            QJsonObject{{"cpu_seconds", toJsonAmount(usage->cpuSeconds)},
                        {"allocated_cpu_seconds", toJsonAmount(double(usage->allocatedCpuSeconds))},
                        {"peak_bytes", toJsonAmount(double(usage->peakMemory.kibibytes) * 1024)},
                        {"allocated_bytes", toJsonAmount(double(usage->allocatedMemory.kibibytes) * 1024)},
                        {"advice", formatUsageAdvice(*usage, job.status)}};
    return json;
}

QJsonObject poolToJson(const Job& pool, int workerCount, std::optional<Seconds> remainingTime)
{
    QJsonObject json = jobToJson(pool, false);
    json["size"] = workerCount;
    json["seconds_left"] = remainingTime ? QJsonValue(qint64(remainingTime->count())) : QJsonValue();
    return json;
}

QJsonObject scriptToJson(const QString& script)
{
    return {{"script", script}};
}

QJsonObject logsToJson(const std::map<LogKind, QByteArray>& logs)
{
    QJsonObject json;
    for (const auto& [kind, bytes] : logs)
        json[kind == OutputLog  ? "stdout"
             : kind == ErrorLog ? "stderr"
                                : "scheduler"] = QString::fromUtf8(bytes);
    return json;
}

QJsonObject codeProfileToJson(const CodeProfile& profile)
{
    QJsonArray labList;
    for (const auto& [lab, costs] : profile.labs)
        labList << withCosts({{"lab", lab}, {"name", profile.formatLabName(lab)}}, costs);
    QJsonArray functionList;
    for (const auto& [lab, name, costs] : profile.functions)
        functionList << withCosts(
            {{"lab", lab}, {"function", name}, {"calls", costs.calls}, {"self_seconds", costs.self}}, costs);
    QJsonArray trafficList;
    for (const auto& [endpoints, sent] : profile.traffic)
        trafficList << QJsonObject{{"from", endpoints.first},
                                   {"to", endpoints.second},
                                   {"bytes", sent.bytes},
                                   {"messages", sent.messages}};
    return {{"labs", labList}, {"functions", functionList}, {"traffic", trafficList}};
}

QJsonObject exchangeToJson(const Console::Exchange& exchange)
{
    QJsonArray labs;
    for (const Console::Answer& reply : exchange.answers)
        labs << QJsonObject{{"text", reply.text}, {"failed", reply.failed}};
    return {{"line", exchange.line}, {"labs", labs}};
}

QJsonArray actionOutcomesToJson(const std::vector<ActionOutcome>& outcomes)
{
    QJsonArray json;
    for (const ActionOutcome& outcome : outcomes) {
        QJsonObject job = jobToJson(*outcome.job, false);
        job["done"] = outcome.status != ActionOutcome::NotDone;
        json << job;
    }
    return json;
}

QJsonObject cleanUpToJson(const CleanUp::Selection& destroyed, int skippedCount)
{
    QJsonArray labels;
    for (const JobRef& job : destroyed.jobs)
        labels << job->label();
    return {{"jobs", labels}, {"bytes", destroyed.size.kibibytes * 1024}, {"spared", skippedCount}};
}

QJsonObject fetchedToJson(const FetchReport& fetched, const QString& directory)
{
    return {{"folder", directory},
            {"files", fetched.files},
            {"bytes", fetched.bytes},
            {"kept", QJsonArray::fromStringList(fetched.kept)},
            {"problems", QJsonArray::fromStringList(fetched.problems)},
            {"ambiguous", QJsonArray::fromStringList(fetched.ambiguous)},
            {"modified_later", QJsonArray::fromStringList(fetched.modifiedLater)}};
}

QJsonArray nodesToJson(const ClusterLoad& load)
{
    QJsonArray json;
    for (const Node& node : load.nodes)
        json << withResourceCounts({{"name", node.name},
                                    {"state", Node::stateName(node.state)},
                                    {"native_state", node.nativeState},
                                    {"reason", node.reason},
                                    {"memory_bytes", node.memory.kibibytes * 1024},
                                    {"queues", QJsonArray::fromStringList(node.queues)}},
                                   node.cpus, node.gpus);
    return json;
}

QJsonArray queuesToJson(const ClusterLoad& load)
{
    QJsonArray json;
    for (const ClusterLoad::Part& queue : load.queues)
        json << withResourceCounts(
            {{"name", queue.name}, {"running", queue.running}, {"waiting", queue.waiting}}, queue.cpus,
            queue.gpus);
    return json;
}

QJsonArray profilesToJson(const std::vector<Profile>& profiles)
{
    QJsonArray json;
    for (const Profile& profile : profiles)
        json << profileToJson(profile);
    return json;
}

QJsonArray profileListToJson(const std::vector<StoredProfile>& profiles, const QString& defaultName)
{
    QJsonArray json;
    for (const StoredProfile& stored : profiles) {
        const Profile profile = stored.profile.value_or(Profile());
        json << QJsonObject{{"name", stored.name},
                            {"default", stored.name == defaultName},
                            {"scheduler", toJsonText(profile.scheduler.type)},
                            {"host", toJsonText(profile.connection.host)},
                            {"description", profile.description},
                            {"broken", !stored.profile},
                            {"error", stored.profile ? QJsonValue() : stored.profile.error().text()}};
    }
    return json;
}

QJsonObject defaultProfileToJson(const QString& name)
{
    return {{"name", name}};
}

QJsonObject detectionToJson(const DetectedEnvironment& detected)
{
    QJsonArray queues;
    for (const Queue& queue : detected.clusterInfo.queues)
        queues << QJsonObject{{"name", queue.name},
                              {"default", queue.isDefault},
                              {"time_limit", queue.timeLimit > 0
                                                 ? formatCompactDuration(Seconds(queue.timeLimit))
                                                 : QJsonValue()},
                              {"cpus", queue.maxCpus},
                              {"memory", formatCompactSize(queue.maxMemory)}};
    return {{"scheduler", detected.scheduler},
            {"version", detected.clusterInfo.version},
            {"queues", queues},
            {"accounts", QJsonArray::fromStringList(detected.accounts)},
            {"programs", QJsonArray::fromStringList(detected.programs)},
            {"modules", QJsonArray::fromStringList(detected.modules)},
            {"conda_environments", QJsonArray::fromStringList(detected.condaEnvironments)}};
}

QJsonArray stagesToJson(const Stages& stages)
{
    QJsonArray json;
    for (const Stage& stage : stages)
        json << QJsonObject{{"stage", stage.key},
                            {"status", stage.statusName()},
                            {"detail", stage.finding.message},
                            {"remedy", stage.finding.hint},
                            {"raw", stage.finding.raw},
                            {"working_launcher", toJsonText(stage.workingLauncher)},
                            {"seconds", double(stage.duration.count()) / 1000}};
    return json;
}

QJsonObject diagnosticsToJson(const QString& report)
{
    return {{"report", report}};
}

} // namespace bd
