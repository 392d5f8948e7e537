#include "backend/formats/journal_corrections.h"

#include "core/result.h"

namespace bd {
namespace {

// A task that started this long after its element was stopped belongs to a later attempt.
constexpr qint64 maxClockSkewSeconds = 30;

bool isInterrupted(const JournalEntry& entry)
{
    return entry.now == State::Running || (entry.now == State::Failed && entry.cause == JournalEntry::Signal);
}

bool wasKilled(const JournalEntry& entry)
{
    return isInterrupted(entry) || (entry.now == State::Failed && entry.cause == JournalEntry::Exit &&
                                    (entry.exitCode == 128 + 9 || entry.exitCode == 128 + 15));
}

class JournalCorrector {
public:
    JournalCorrector(TaskTable& table, const JournalObservations& observations)
        : m_table(table), m_observations(observations)
    {
    }

    std::vector<JournalEntry> run()
    {
        for (const std::vector<JournalEntry>& entries : m_observations.elements)
            restoreLostEntries(entries);
        for (const StoppedElement& stop : m_observations.stoppedElements)
            applyElementStop(stop);
        std::vector<JournalEntry> interrupted;
        m_table.forEachRun([&](int first, int count, State) {
            if (auto entry = m_table.findEntry(first); entry && isInterrupted(*entry)) {
                entry->first = first;
                entry->count = count;
                interrupted.push_back(*entry);
            }
        });
        for (JournalEntry& entry : interrupted) {
            if (m_observations.jobStop) {
                markStopped(entry, *m_observations.jobStop);
            } else if (m_observations.allElementsSucceeded && entry.now == State::Running) {
                // An element exits with 0 only if all its tasks did.
                entry.now = State::Finished;
                addCorrection(entry);
            }
        }
        return std::move(m_corrections);
    }

private:
    void addCorrection(JournalEntry entry)
    {
        entry.was = m_table.getState(entry.first);
        m_table.add({entry});
        m_corrections.push_back(std::move(entry));
    }

    static QMap<int, JournalEntry> getLastEntries(const std::vector<JournalEntry>& entries)
    {
        QMap<int, JournalEntry> byTask;
        for (const JournalEntry& entry : entries)
            byTask[entry.first] = entry;
        return byTask;
    }

    void restoreLostEntries(const std::vector<JournalEntry>& entries)
    {
        for (const JournalEntry& elementEntry : getLastEntries(entries)) {
            const auto tableEntry = m_table.findEntry(elementEntry.first);
            // A full disk may have truncated the element's copy, which also never has the scheduler's reason.
            const bool isNewer = !tableEntry || elementEntry.time > tableEntry->time ||
                                 (elementEntry.time == tableEntry->time && tableEntry->now == State::Running);
            if (!isNewer || (tableEntry && tableEntry->now == elementEntry.now))
                continue;
            // Without a Running entry, the task would count as reused from a previous run.
            if (!tableEntry && elementEntry.now == State::Finished)
                addCorrection({.time = elementEntry.time,
                               .first = elementEntry.first,
                               .count = 1,
                               .now = State::Running,
                               .host = elementEntry.host});
            addCorrection(elementEntry);
        }
    }

    void markStopped(JournalEntry entry, const StoppedElement& stop)
    {
        if (entry.hasSchedulerReason())
            return;
        if (entry.now == State::Running && stop.ended > 0) {
            entry.seconds = std::max(double(stop.ended) - entry.time, 0.0);
            entry.time += entry.seconds;
        }
        entry.now = State::Failed;
        entry.cause = JournalEntry::Signal;
        entry.error = stop.reason.text.isEmpty() ? tr("Cancelled") : stop.reason.text.simplified();
        addCorrection(entry);
    }

    void applyElementStop(const StoppedElement& stop)
    {
        const std::vector<JournalEntry> elementEntries =
            m_observations.elements.value(QByteArray::number(stop.index));
        if (elementEntries.empty() ||
            (stop.ended > 0 && elementEntries.back().time > double(stop.ended + maxClockSkewSeconds)))
            return;
        std::vector<JournalEntry> tasks;
        for (const int task : getLastEntries(elementEntries).keys())
            tasks.push_back(m_table.findEntry(task).value_or(JournalEntry()));
        // The OOM killer kills one process, and its task may still exit with 0. If no task was killed, any of
        // the element's tasks may be the affected one.
        const bool mayAffectAnyTask =
            stop.reason.code == StatusReason::OutOfMemory && std::ranges::none_of(tasks, wasKilled);
        for (const JournalEntry& entry : tasks) {
            if (wasKilled(entry) || (mayAffectAnyTask && (entry.now == State::Finished || tasks.size() == 1)))
                markStopped(entry, stop);
        }
    }

    TaskTable& m_table;
    const JournalObservations& m_observations;
    std::vector<JournalEntry> m_corrections;
};

} // namespace

ElementJournals parseElementJournals(const QByteArray& reply, int taskCount)
{
    ElementJournals journals;
    for (const QByteArray& line : reply.split('\n')) {
        if (const qsizetype colon = line.indexOf(':'); colon > 2)
            journals[line.mid(2, colon - 2)].append_range(
                parseJournal(QByteArray(line.mid(colon + 1) + '\n'), taskCount).entries);
    }
    return journals;
}

std::vector<JournalEntry> correctJournal(TaskTable& table, const JournalObservations& observations)
{
    return JournalCorrector(table, observations).run();
}

TaskCounts countTasks(const TaskTable& table)
{
    TaskCounts counts;
    table.forEachRun([&](int, int count, State state) { counts.add(state, count); });
    return counts;
}

} // namespace bd
