#include "backend/model/job_status.h"

#include "core/result.h"

#include <array>

namespace bd {

const QStringList& stateNames()
{
    static const QStringList names{"draft",     "submitting", "queued", "held",      "running", "suspended",
                                   "finishing", "finished",   "failed", "cancelled", "unknown"};
    return names;
}

QString stateName(State state)
{
    return stateNames().at(int(state));
}

std::optional<State> stateFromName(const QString& name)
{
    const qsizetype index = stateNames().indexOf(name.toLower());
    return index < 0 ? std::nullopt : std::optional(State(index));
}

void TaskCounts::add(State state, int count)
{
    total += count;
    finished += state == State::Finished ? count : 0;
    failed += state == State::Failed ? count : 0;
    running += state == State::Running ? count : 0;
    held += state == State::Held ? count : 0;
}

TaskCounts JobStatus::tasks() const
{
    TaskCounts counts = array;
    if (!isArray())
        counts.add(state, 1);
    return counts;
}

bool wasStoppedByScheduler(const JobStatus& row)
{
    return !row.exitCode && (row.state == State::Cancelled || row.reason.code != StatusReason::None);
}

std::optional<StoppedElement> findSchedulerStop(const JobStatus& row)
{
    if (row.started == 0 || !isTerminalState(row.state) || row.state == State::Finished ||
        !wasStoppedByScheduler(row))
        return {};
    return StoppedElement{row.firstTask, row.ended,
                          row.state == State::Cancelled ? StatusReason() : row.reason};
}

void addToArray(JobStatus& array, JobStatus task, int count)
{
    static constexpr std::array statePriority{State::Running, State::Finishing, State::Suspended,
                                              State::Queued,  State::Held,      State::Unknown,
                                              State::Failed,  State::Cancelled, State::Finished};
    TaskCounts counts = array.array;
    counts.add(task.state, count);
    const auto earliest = [](qint64 a, qint64 b) { return a == 0 || b == 0 ? a + b : std::min(a, b); };
    const qint64 submitted = earliest(array.submitted, task.submitted);
    const qint64 started = earliest(array.started, task.started);
    const qint64 ended = std::max(array.ended, task.ended);
    const int firstTask = array.isArray() ? std::min(array.firstTask, task.firstTask) : task.firstTask;
    QList<StoppedElement> stoppedElements = std::exchange(array.stoppedElements, {});
    if (const auto stop = count == 1 ? findSchedulerStop(task) : std::nullopt)
        stoppedElements << *stop;
    if (!array.isArray() ||
        std::ranges::find(statePriority, task.state) < std::ranges::find(statePriority, array.state))
        array = std::move(task);
    array.array = counts;
    array.stoppedElements = std::move(stoppedElements);
    array.firstTask = firstTask;
    array.submitted = submitted;
    array.started = started;
    array.ended = isTerminalState(array.state) ? ended : 0;
}

} // namespace bd
