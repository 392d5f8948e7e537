#include "backend/model/job.h"

#include <QRegularExpression>
#include <ranges>

namespace bd {

QString getKindName(JobKind kind)
{
    return usesPool(kind)              ? "pool"
           : kind == JobKind::Parallel ? "parallel"
           : kind == JobKind::Tasks    ? "tasks"
                                       : "batch";
}

JobKind parseJobKind(const QString& name, const Job& job)
{
    if (name != "pool")
        return name == "parallel" ? JobKind::Parallel : name == "tasks" ? JobKind::Tasks : JobKind::Batch;
    if (!job.poolToken.isEmpty())
        return JobKind::Pooled;
    return job.status.isArray() || job.hasReturnValues ? JobKind::Pool : JobKind::OpenPool;
}

std::vector<JobList> splitIntoBatches(const JobList& jobs, size_t size)
{
    return jobs | std::views::chunk(size) | std::ranges::to<std::vector<JobList>>();
}

std::optional<qint64> parseJobNumber(const QString& label)
{
    static const QRegularExpression pattern(R"(^job(\d+)$)", QRegularExpression::CaseInsensitiveOption);
    const auto match = pattern.match(label);
    return match.hasMatch() ? std::optional(match.captured(1).toLongLong()) : std::nullopt;
}

std::optional<qint64> getElapsedSeconds(const JobStatus& status, qint64 now)
{
    if (status.state == State::Draft)
        return {};
    const qint64 from = status.started > 0 || !isActive(status.state) ? status.started : status.submitted;
    const qint64 to = isActive(status.state) && status.ended == 0 ? now : status.ended;
    return from > 0 && to > 0 ? std::optional(std::max<qint64>(to - from, 0)) : std::nullopt;
}

std::vector<JobEvent> buildJobHistory(const Job& job, std::vector<JobEvent> events)
{
    const JobStatus& status = job.status;
    const auto addMissingEvent = [&](State state, qint64 time) {
        const auto isLater = [&](const JobEvent& event) {
            return event.time > time || (event.time == time && event.state > state);
        };
        if (time > 0 && !std::ranges::contains(events, state, &JobEvent::state))
            events.insert(std::ranges::find_if(events, isLater), {time, state});
    };
    if (!status.id.isEmpty())
        addMissingEvent(events.empty() && status.state == State::Held ? State::Held : State::Queued,
                        status.submitted);
    addMissingEvent(State::Running, status.started);
    addMissingEvent(status.state, isTerminalState(status.state) ? status.ended : 0);
    return events;
}

} // namespace bd
