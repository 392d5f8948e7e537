#include "backend/schedulers/generic/generic.h"

#include "backend/model/shell_quoting.h"
#include "backend/schedulers/generic/generic_descriptor.h"
#include "backend/schedulers/generic/templates.h"
#include "backend/schedulers/shared/options.h"
#include "backend/schedulers/shared/reply_classifier.h"
#include "core/shell_words.h"

namespace bd::generic {
namespace {

// With pipefail, a failure inside a pipeline is not mistaken for an empty queue.
Command buildBashCommand(const QString& text)
{
    return {{"bash", "-o", "pipefail", "-c", text}};
}

bool usesPlaceholder(const SchedulerSettings& settings, const char* placeholder)
{
    return settings.templates.submit.contains(QString("{%1}").arg(placeholder));
}

QHash<QString, QString> buildPlaceholderValues(const Allocation& allocation, const QString& directory)
{
    const JobSettings& job = allocation.settings.job;
    const TaskSettings& task = allocation.settings.task;
    const auto text = [](const QString& value) {
        return value.isEmpty() ? QString() : quoteShellArgument(value);
    };
    const auto number = [](qint64 value) { return value > 0 ? QString::number(value) : QString(); };
    const auto limit = getTimeLimit(allocation);
    return {{"script", posix::quotePath(directory + '/' + Scheduler::scriptFile)},
            {"program", "./" + directory.section('/', -1)},
            {"folder", posix::quotePath(directory)},
            {"log", posix::quotePath(directory + '/' + Scheduler::logFile)},
            {"name", makeTaggedJobName(allocation.name, directory)},
            {"queue", text(job.queue)},
            {"account", text(job.account)},
            {"email", text(job.email)},
            {"minutes", number(limit ? std::chrono::ceil<std::chrono::minutes>(*limit).count() : 0)},
            {"time", limit ? formatWallTime(*limit) : QString()},
            {"ranks", number(std::max(allocation.processes(), 1))},
            {"nodes", number(allocation.nodes)},
            {"cpus", number(task.cpus.value_or(1))},
            {"memory", number(task.memory ? toMebibytes(*task.memory) : 0)},
            {"gpus", task.gpuCount() > 0 ? text(task.gpus) : QString()},
            {"tasks", number(allocation.elements > 1 ? allocation.elements : 0)},
            {"arguments", joinShellArguments(collectUserArguments(allocation))}};
}

QString expandSubmitTemplate(const Allocation& allocation, const QString& directory)
{
    return expandTemplate(allocation.settings.scheduler.templates.submit,
                          buildPlaceholderValues(allocation, directory));
}

// Whether `placeholder` is omitted because it shares an argument with an empty placeholder.
bool isPlaceholderOmitted(const Allocation& allocation, const char* placeholder)
{
    QHash<QString, QString> values = buildPlaceholderValues(allocation, "/");
    const QString& text = allocation.settings.scheduler.templates.submit;
    const QString expanded = expandTemplate(text, values);
    if (values[placeholder].isEmpty())
        return false;
    values[placeholder] += '0';
    return expandTemplate(text, values) == expanded;
}

class Generic : public Scheduler {
public:
    Generic(SchedulerDescriptor constants, std::optional<Command> detection)
        : Scheduler(std::move(constants)), m_detection(std::move(detection))
    {
    }

    [[nodiscard]] Capabilities getCapabilities(const SchedulerSettings& settings) const override
    {
        const SchedulerTemplates& templates = settings.templates;
        Capabilities capabilities{
            .id = templates.idVariable.isEmpty() ? QString() : '$' + templates.idVariable,
            .element = templates.taskVariable.isEmpty() || !usesPlaceholder(settings, "tasks")
                           ? QString()
                           : '$' + templates.taskVariable,
            .actions = {Action::Cancel},
            .holdsAtSubmit = false,
            .limitsTime = usesPlaceholder(settings, "minutes") || usesPlaceholder(settings, "time"),
            .throttlesArrays = false,
            .spansNodes = usesPlaceholder(settings, "nodes"),
            .runsPools = templates.rankVariables.isEmpty(),
            .showsTokens = false,
            .namesJobs = usesPlaceholder(settings, "name") || usesPlaceholder(settings, "program"),
            .listDelay = templates.listDelay.value_or(Seconds(0))};
        for (const QString& variable : templates.rankVariables)
            capabilities.rank += "${" + variable + ":-";
        capabilities.rank += templates.rankVariables.isEmpty()
                                 ? QString()
                                 : '0' + QString(templates.rankVariables.size(), '}');
        for (const QString key : {"job.queue", "job.account", "task.cpus", "task.memory", "task.gpus"}) {
            if (!usesPlaceholder(settings, qPrintable(key.section('.', 1))))
                capabilities.unsupportedFieldKeys << key;
        }
        if (!usesPlaceholder(settings, "arguments"))
            capabilities.unsupportedFieldKeys << "scheduler.submit_arguments";
        if (!templates.hold.isEmpty())
            capabilities.actions << Action::Hold;
        if (!templates.release.isEmpty())
            capabilities.actions << Action::Release;
        return capabilities;
    }

    [[nodiscard]] std::optional<Command> buildDetectionCommand() const override { return m_detection; }

    [[nodiscard]] Result<> check(const Allocation& allocation) const override
    {
        const JobSettings& job = allocation.settings.job;
        const TaskSettings& task = allocation.settings.task;
        const SchedulerSettings& site = allocation.settings.scheduler;
        const std::initializer_list<std::pair<const char*, bool>> requests{
            {"minutes", usesPlaceholder(site, "minutes")},
            {"time", usesPlaceholder(site, "time")},
            {"tasks", usesPlaceholder(site, "tasks")},
            {"queue", !job.queue.isEmpty()},
            {"account", !job.account.isEmpty()},
            {"email", !job.email.isEmpty()},
            {"ranks", allocation.processes() > 1},
            {"nodes", allocation.nodes > 1},
            {"cpus", task.cpus > 1},
            {"memory", task.memory.has_value()},
            {"gpus", task.gpuCount() > 0},
            {"arguments", !collectUserArguments(allocation).isEmpty()}};
        for (const auto& [placeholder, isRequested] : requests) {
            if (isRequested && !usesPlaceholder(site, placeholder))
                return fail(
                    Error::BadInput,
                    tr("The profile’s submit command has no {%1}, so that setting cannot be requested.")
                        .arg(placeholder),
                    tr("Add the placeholder to scheduler.submit_command, or remove the setting."));
            if (isRequested && isPlaceholderOmitted(allocation, placeholder))
                return fail(Error::BadInput,
                            tr("In the profile’s submit command, {%1} shares an argument with an empty "
                               "placeholder, and would be omitted with it.")
                                .arg(placeholder),
                            tr("Use a separate option for each placeholder, or set both values."));
        }
        return {};
    }

    // The scheduler reads no directives; these comments only record the submit command.
    [[nodiscard]] QStringList buildDirectives(const Allocation& allocation,
                                              const QString& directory) const override
    {
        return expandSubmitTemplate(allocation, directory)
            .split('\n')
            .replaceInStrings(QRegularExpression("^"), "# ");
    }

    [[nodiscard]] Command buildSubmitCommand(const Allocation& allocation,
                                             const QString& directory) const override
    {
        // Some schedulers name a job after its program, so the script is linked under the directory's name.
        const QString link = usesPlaceholder(allocation.settings.scheduler, "program")
                                 ? QString(" && ln -s %1 %2").arg(scriptFile, directory.section('/', -1))
                                 : QString();
        return buildBashCommand(QString("chmod u+x %1%2 || exit\n").arg(scriptFile, link) +
                                expandSubmitTemplate(allocation, directory));
    }

    [[nodiscard]] SubmitResult parseSubmit(const SchedulerSettings& settings, int status,
                                           const QString& reply) const override
    {
        return ReplyClassifier(tr("The scheduler"), settings.templates.idPattern, {}, {})
            .classifySubmitReply(status, reply);
    }

    [[nodiscard]] ParallelStart getParallelStart(const Allocation&) const override { return {"mpirun"}; }
    [[nodiscard]] QueryFor<ClusterInfo> buildClusterInfoQuery(const SchedulerSettings&) const override
    {
        return makeConstantQuery(ClusterInfo());
    }

    [[nodiscard]] std::optional<QueryFor<int>>
    buildArrayLimitQuery(const Allocation& allocation) const override
    {
        return makeConstantQuery(
            getCapabilities(allocation.settings.scheduler).element.isEmpty() ? 1 : allocation.elements);
    }

    [[nodiscard]] Query buildQueueQuery(const SchedulerSettings& settings) const override
    {
        return buildListQuery(settings, false);
    }
    [[nodiscard]] Query buildAllUsersQueueQuery(const SchedulerSettings& settings) const override
    {
        return buildListQuery(settings, true);
    }

    [[nodiscard]] QueryFor<void> buildActionQuery(const SchedulerSettings& settings, Action::Type action,
                                                  const QStringList& ids, const PendingQueue&) const override
    {
        const SchedulerTemplates& templates = settings.templates;
        const QString& text = action == Action::Cancel ? templates.cancel
                              : action == Action::Hold ? templates.hold
                                                       : templates.release;
        const Command forEach =
            buildBashCommand("for bd_id; do (\n" + expandTemplate(text, {{"id", R"("$bd_id")"}}) +
                             "\n) || bd_status=1; done; exit \"${bd_status:-0}\"");
        return ReplyClassifier(tr("the scheduler"), {}, {}, {})
            .buildCheckedQuery(Command(forEach) << QStringList{"bash"} << ids);
    }

private:
    static Query buildListQuery(const SchedulerSettings& settings, bool includeAllUsers)
    {
        return {buildBashCommand("id -un\n" + settings.templates.list),
                [templates = settings.templates, includeAllUsers](const Reply& reply) {
                    return parseList(reply, templates, includeAllUsers);
                }};
    }

    std::optional<Command> m_detection;
};

} // namespace
} // namespace bd::generic

std::shared_ptr<const bd::Scheduler> bd::makeGeneric()
{
    return std::make_shared<generic::Generic>(generic::makeDescriptor(), std::nullopt);
}

std::shared_ptr<const bd::Scheduler> bd::makeSuppz()
{
    return std::make_shared<generic::Generic>(generic::makeSuppzDescriptor(), buildWhichCommand("mqinfo"));
}
