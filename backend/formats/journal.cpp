#include "backend/formats/journal.h"

#include "backend/model/status_reasons.h"
#include "core/result.h"
#include "core/units.h"

#include <array>

namespace bd {
namespace {

constexpr std::array<QByteArrayView, 5> causeNames{"exit", "timeout", "signal", "setup", "crash"};

State parseTaskState(QByteArrayView name)
{
    for (const State state : {State::Running, State::Finished, State::Queued, State::Failed}) {
        if (QLatin1String(name) == stateNames().at(int(state)))
            return state;
    }
    return State::Unknown;
}

} // namespace

QByteArrayView takeWord(QByteArrayView& text, char separator)
{
    const qsizetype end = text.indexOf(separator);
    const QByteArrayView first = end < 0 ? text : text.first(end);
    text = text.sliced(std::min(first.size() + 1, text.size()));
    return first;
}

QString JournalEntry::toDisplayString() const
{
    if (now != State::Failed)
        return {};
    const QString reason = !error.isEmpty() && (cause == Exit || cause == Signal) ? error
                           : cause == Timeout              ? tr("Stopped at its timeout")
                           : cause == Signal && worker > 0 ? tr("Interrupted when the job ended")
                           : cause == Signal ? tr("Stopped externally: cancelled, timed out or preempted")
                           : cause == Crash
                               ? tr("Its interpreter exited. %1").arg(makeExitReason(exitCode).text)
                           : cause == Setup ? tr("The job’s working directory, modules or set-up failed")
                                            : makeExitReason(exitCode).text;
    return tries > 1 ? tr("%1, on attempt %2").arg(reason, QString::number(tries)) : reason;
}

QByteArray JournalEntry::encoded() const
{
    return QStringList{QString::number(time, 'f', 3),
                       QString::number(first),
                       QString::number(count),
                       stateName(was),
                       stateName(now),
                       worker > 0 ? QString("%1,%2,%3,%4").arg(host).arg(worker).arg(offset).arg(size) : host,
                       QString::number(seconds),
                       QString::number(exitCode),
                       QString::number(tries),
                       causeNames.at(cause).toByteArray(),
                       error}
               .join(' ')
               .toUtf8() +
           '\n';
}

JournalChunk parseJournal(QByteArrayView bytes, int total)
{
    JournalChunk chunk;
    for (qsizetype end = 0; (end = bytes.indexOf('\n', chunk.size)) >= 0; chunk.size = end + 1) {
        QByteArrayView rest = bytes.sliced(chunk.size, end - chunk.size);
        const auto nextField = [&rest] { return takeWord(rest, ' '); };
        JournalEntry entry{nextField().toDouble(), nextField().toInt(), nextField().toInt(),
                           parseTaskState(nextField()), parseTaskState(nextField())};
        QByteArrayView location = nextField();
        const QLatin1String host(takeWord(location, ','));
        entry.worker = takeWord(location, ',').toInt();
        entry.offset = takeWord(location, ',').toLongLong();
        entry.size = location.toLongLong();
        entry.host =
            !chunk.entries.empty() && chunk.entries.back().host == host ? chunk.entries.back().host : host;
        entry.seconds = nextField().toDouble();
        entry.exitCode = nextField().toInt();
        entry.tries = nextField().toInt();
        entry.cause = JournalEntry::Cause((std::ranges::find(causeNames, nextField()) - causeNames.begin()) %
                                          causeNames.size());
        entry.error = QString::fromUtf8(rest);
        if (entry.time > 0 && entry.first >= 1 && entry.count >= 1 &&
            entry.count <= total - entry.first + 1 && entry.was != State::Unknown &&
            entry.now != State::Unknown)
            chunk.entries.push_back(std::move(entry));
    }
    return chunk;
}

void TaskTable::add(const std::vector<JournalEntry>& entries)
{
    for (const JournalEntry& entry : entries) {
        if (entry.first > total())
            continue;
        if (!m_hostIndices.contains(entry.host)) {
            m_hostIndices.insert(entry.host, quint16(m_hosts.size()));
            m_hosts << entry.host;
        }
        const PackedEntry packed{entry.time,
                                 entry.offset,
                                 quint32(entry.error.isEmpty() ? 0 : m_errors.size()),
                                 float(entry.seconds),
                                 quint32(entry.size),
                                 entry.first,
                                 entry.count,
                                 entry.worker,
                                 m_hostIndices[entry.host],
                                 quint16(entry.tries),
                                 qint16(entry.exitCode),
                                 quint8(entry.now),
                                 quint8(entry.cause)};
        if (!entry.error.isEmpty())
            m_errors += entry.error.toUtf8() + '\0';
        // A task's end entry overwrites its start entry.
        int index = m_entryIndexByTask[entry.first - 1];
        if (index >= 0 && m_entries[index].first == entry.first && m_entries[index].count <= entry.count) {
            m_entries[index] = packed;
        } else {
            index = int(m_entries.size());
            m_entries.push_back(packed);
        }
        std::fill_n(m_entryIndexByTask.begin() + entry.first - 1,
                    std::min(entry.count, total() - entry.first + 1), index);
    }
}

std::optional<JournalEntry> TaskTable::findEntry(int task) const
{
    if (m_entryIndexByTask.at(task - 1) < 0)
        return {};
    const PackedEntry& packed = m_entries[m_entryIndexByTask[task - 1]];
    return JournalEntry{packed.time,
                        packed.first,
                        packed.count,
                        State::Unknown,
                        State(packed.state),
                        m_hosts[packed.host],
                        packed.seconds,
                        packed.exitCode,
                        packed.tries,
                        JournalEntry::Cause(packed.cause),
                        QString::fromUtf8(m_errors.constData() + packed.errorOffset),
                        packed.worker,
                        packed.offset,
                        packed.size};
}

State TaskTable::getState(int task) const
{
    const int index = m_entryIndexByTask.at(task - 1);
    const State state = index < 0 ? State::Queued : State(m_entries[index].state);
    if (isTerminalState(state) || isActive(m_jobState) || m_jobState == State::Draft)
        return state;
    if (m_jobState == State::Finished || m_jobState == State::Unknown)
        return m_jobState;
    return state == State::Running ? State::Failed : State::Cancelled;
}

} // namespace bd
