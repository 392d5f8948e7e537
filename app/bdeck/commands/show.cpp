#include "app/bdeck/commands/commands.h"
#include "app/bdeck/job_output.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"
#include "backend/results/usage.h"
#include "backend/tracking/poll/poll.h"

namespace bd::cli {
namespace {

struct ShowOptions {
    JobSelection job;
    bool usage = false;
    bool codeProfile = false;
    bool script = false;
};

Result<ExitStatus> showCodeProfile(Invocation& invocation, const Job& job)
{
    const auto profile = CodeProfile::read(invocation.backend, job, invocation.context());
    if (!profile || profile->labs.empty())
        return profile ? fail(Error::Failed, formatMissingProfileReason(job)) : fail(profile);
    if (invocation.isJson) {
        printJson(codeProfileToJson(*profile));
        return Done;
    }
    std::vector<QStringList> rows{CodeProfile::columnTitles().join('\n').toUpper().split('\n')};
    for (const CodeProfile::Function& function : profile->functions)
        rows.push_back(profile->row(function));
    if (profile->hasTimes())
        printTable(rows);
    if (profile->hasTimes() && !profile->traffic.empty())
        print(QString());
    rows = {{tr("FROM"), tr("TO"), tr("SENT"), tr("MESSAGES")}};
    for (const auto& [endpoints, sent] : profile->traffic)
        rows.push_back({profile->formatLabName(endpoints.first), profile->formatLabName(endpoints.second),
                        formatByteCount(sent.bytes), QString::number(sent.messages)});
    if (!profile->traffic.empty())
        printTable(rows);
    return Done;
}

Result<ExitStatus> runShow(Invocation& invocation, const ShowOptions& options)
{
    auto job = invocation.resolveJob(options.job);
    if (!job)
        return fail(job);
    if (options.script) {
        return readScript(invocation.backend, *job, invocation.context())
            .transform([&](const QString& script) {
                invocation.isJson ? printJson(scriptToJson(script)) : print(script.trimmed());
                return Done;
            });
    }
    const auto polled = job->isManaged() ? refreshJob(invocation.backend, *job, invocation.context()) : job;
    job = polled.value_or(*job);
    if (!polled)
        reportError(polled.error());
    if (options.codeProfile)
        return polled ? showCodeProfile(invocation, *job) : Unreachable;
    const auto history = buildJobHistory(*job, getValueOr(invocation.backend.jobs.events(*job)));
    const auto measured =
        polled && options.usage ? readUsage(invocation.backend, *job, invocation.context()) : Usage();
    if (!measured)
        reportError(measured.error());
    const Usage usage = measured.value_or(Usage());
    const auto usageRows = formatUsage(usage, job->status);
    if (polled && measured && options.usage && usageRows.empty())
        printDiagnostic(isActive(job->status.state) ? tr("The scheduler has no usage data for this job yet.")
                                                    : tr("The scheduler has no usage data for this job."));

    const qint64 now = invocation.backend.now();
    std::vector<QStringList> rows;
    for (const auto& part : {buildJobSummary(*job, !polled, now), usageRows}) {
        for (const auto& [label, value] : part)
            rows.push_back({label, value});
    }
    if (const QString advice = formatUsageAdvice(usage, job->status); !advice.isEmpty())
        rows.push_back({tr("Suggestion"), advice});
    for (const JobEvent& event : history)
        rows.push_back({&event == history.data() ? tr("History") : QString(), formatEvent(event, now)});
    invocation.isJson ? printJson(jobDetailsToJson(*job, !polled, history,
                                                   options.usage ? std::optional(usage) : std::nullopt))
                      : printTable(rows);
    suggestNextCommands(*job);
    return polled && measured ? Done : Unreachable;
}

} // namespace

void addShowCommand(const Subcommand& parent)
{
    Subcommand command =
        parent.addCommand("show", tr("Print a job's details and history"), "bdeck show job7 --usage");
    ShowOptions& options = command.setHandler(runShow);
    command.addJobs(options.job, Subcommand::One)
        .addFlag("--usage", options.usage,
                 tr("Also query its CPU and memory usage, and suggest a resource request"))
        .addFlag("--profile-code", options.codeProfile, tr("Print its profiler results instead"))
        .addFlag("--script", options.script, tr("Print its script instead"));
}

} // namespace bd::cli
