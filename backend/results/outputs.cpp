#include "backend/results/outputs.h"

#include "backend/formats/job_directory.h"
#include "backend/results/job_archive.h"
#include "backend/results/journal_reading.h"
#include "backend/results/logs.h"
#include "core/csv.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace bd {
namespace {

// Returns the task number of a path such as task-output/12.out, or 1 for the job's own log.
int getTaskFromPath(const QString& path, const ArrayIndices& indices)
{
    return path.contains(jobDirectory::taskOutputDirectory)
               ? indices.findTask(path.section('/', -1).section('.', 0, 0).toInt())
               : 1;
}

QByteArray encodeJsonString(QByteArrayView bytes)
{
    return QJsonDocument(QJsonArray{QString::fromUtf8(bytes)})
        .toJson(QJsonDocument::Compact)
        .mid(1)
        .chopped(1);
}

Error makeOutputsTooLargeError(const Job& job)
{
    return {Error::Failed, tr("The outputs of %1 are larger than the limit of 256 MiB.").arg(job.label()),
            tr("Fetch them instead.")};
}

} // namespace

Result<Outputs> Outputs::read(Backend& backend, const Job& job, qint64 maxValueSize,
                              const OperationContext& context, int maxTasks)
{
    Outputs outputs;
    // Read the journal first, so that the output of every task that it lists as finished is complete.
    auto table = job.partCount() > 0 && !job.directory.isEmpty()
                     ? readTaskTable(backend, job, context, maxTasks)
                     : TaskTable(1);
    if (!table)
        return fail(table);
    outputs.m_table = std::move(*table);
    outputs.m_table.setJobState(job.status.state);
    outputs.m_indices = ArrayIndices(job.arrayIndices);
    outputs.m_hasRanks = job.kind == JobKind::Parallel;
    outputs.m_hasReturnValues = job.hasReturnValues;
    if (job.partCount() == 0 && job.status.started > 0) {
        outputs.m_table.add(
            {{.first = 1,
              .count = 1,
              .now = job.status.state == State::Finished ? State::Finished : State::Running}});
        outputs.m_jobStatusReason = job.status.reason.text;
    }
    return outputs.readFiles(backend, job, maxValueSize, context)
        .and_then([&] {
            return usesPool(job.kind) && job.hasTasks()
                       ? outputs.readPoolResults(
                             backend, job, std::min<qint64>(maxValueSize * 256, RemoteShell::replyLimit),
                             context)
                       : Result<>();
        })
        .transform([&] { return std::move(outputs); });
}

Result<Outputs> Outputs::readAll(Backend& backend, const Job& job, const OperationContext& context)
{
    auto outputs = read(backend, job, RemoteShell::replyLimit, context);
    if (outputs && (!outputs->m_oversizedTasks.isEmpty() || outputs->m_pool.isTruncated()))
        return std::unexpected(makeOutputsTooLargeError(job));
    return outputs;
}

Result<> Outputs::readFiles(Backend& backend, const Job& job, qint64 maxValueSize,
                            const OperationContext& context)
{
    const QString record =
        QString(jobDirectory::getControlDirectory(job) + "/record").mid(job.directory.size() + 1);
    Command command{{remotePath(job.directory), QString::number(maxValueSize / 1024), record,
                     QString("%1/*.json").arg(jobDirectory::taskOutputDirectory)},
                    loadShellScript("outputs")};
    if (!job.hasReturnValues)
        command.arguments << (job.partCount() > 0 ? QString("%1/*.out").arg(jobDirectory::taskOutputDirectory)
                                                  : QString(job.isNativeScript ? ".batchdeck/" : "./") +
                                                        jobDirectory::outputFile);

    qint64 size = 0;
    qint64 outputFrom = 0;
    const auto handleEntry = [&](ArchiveStream& file) -> Result<> {
        if (file.type() != ArchiveStream::File)
            return {};
        size += file.size();
        if (size > RemoteShell::replyLimit)
            return std::unexpected(makeOutputsTooLargeError(job));
        return file.readAll().transform([&](const QByteArray& bytes) {
            const QString name = QString::fromUtf8(file.name());
            if (name == record)
                outputFrom = jobDirectory::parseEventLog(bytes).outputFrom;
            else if (name == jobDirectory::getInternalPath(jobDirectory::inputsFile))
                m_inputs = TaskList::decode(bytes);
            else if (File& existing = m_files[getTaskFromPath(name, m_indices)]; !existing.isJson)
                existing = {name.endsWith(jobDirectory::outputFile) ? bytes.mid(outputFrom) : bytes,
                            name.endsWith(".json")};
        });
    };
    return receiveJobArchive(backend, job, command, context, handleEntry)
        .and_then([&](const Reply& reply) -> Result<> {
            if (reply.status > 1 || reply.err.contains("find: "))
                return fail(Error::Failed,
                            tr("The outputs of %1 cannot be read: %2.")
                                .arg(job.label(), QString::fromUtf8(reply.err).section('\n', 0, 0)),
                            {}, QString::fromUtf8(reply.err));
            for (const QString& line : QString::fromUtf8(reply.err).split('\n').filter("large "))
                m_oversizedTasks << getTaskFromPath(line, m_indices);
            return {};
        });
}

Result<> Outputs::readPoolResults(Backend& backend, const Job& job, qint64 maxBytes,
                                  const OperationContext& context)
{
    return PoolResults::read(backend, job, m_table, maxBytes, context)
        .and_then([&](PoolResults results) -> Result<> {
            m_pool = std::move(results);
            int missingCount = 0;
            m_table.forEachRun(
                [&](int, int count, State state) { missingCount += state == State::Finished ? count : 0; });
            for (const PoolRecord& record : m_pool.records())
                missingCount -= getState(record.first) == State::Finished ? record.count : 0;
            if (missingCount > 0 && !m_pool.isTruncated())
                return fail(Error::Failed,
                            tr("The results of %L1 tasks are missing from %2.")
                                .arg(missingCount)
                                .arg(poolResultsFile),
                            tr("The file was changed or damaged; run the job again."));
            return {};
        });
}

std::optional<Outputs::Value> Outputs::getValue(int task) const
{
    // A pool's task has a file only if its output was too long for the results.
    const PoolRecord* record = m_pool.findRecord(task);
    if (record && (m_hasReturnValues || !record->output.isEmpty()))
        return Value{m_hasReturnValues ? m_pool.getValue(task) : record->output, m_hasReturnValues};
    if (m_oversizedTasks.contains(task) || (!record && m_pool.isTruncated()))
        return {};
    const auto file = m_files.constFind(task);
    return file == m_files.constEnd() ? Value() : Value{file->bytes, file->isJson};
}

QString Outputs::text(int task) const
{
    if (getState(task) != State::Finished)
        return getState(task) != State::Failed ? QString()
               : !m_jobStatusReason.isEmpty()
                   ? m_jobStatusReason
                   : m_table.findEntry(task).value_or(JournalEntry()).toDisplayString();
    const std::optional<Value> found = getValue(task);
    if (!found)
        return tr("(too large to show here)");
    const Value& value = *found;
    if (value.isJson && value.bytes.startsWith('"'))
        return QJsonDocument::fromJson('[' + value.bytes.toByteArray() + ']')[0].toString();
    return QString::fromUtf8(value.bytes.endsWith('\n') ? value.bytes.chopped(1) : value.bytes);
}

QStringList Outputs::columnTitles() const
{
    QStringList titles{m_hasRanks ? "rank" : "task"};
    if (m_inputs.type() != TaskList::None)
        titles << (m_inputs.type() == TaskList::Grid ? m_inputs.parameterNames() : QStringList{"input"});
    return titles << "state"
                  << "output";
}

QStringList Outputs::row(int task) const
{
    QStringList cells{QString::number(m_hasRanks ? task - 1 : m_indices.getIndex(task))};
    if (m_inputs.type() != TaskList::None)
        cells << (m_inputs.type() == TaskList::Grid ? m_inputs.getFields(task)
                                                    : QStringList{m_inputs.toDisplayString(task)});
    return cells << stateName(getState(task)) << text(task);
}

void Outputs::writeJson(const std::function<void(const QByteArray&)>& write) const
{
    constexpr auto separator = ",\n";
    write("[\n");
    for (int task = 1; task <= count(); ++task) {
        const bool hasResult = getState(task) == State::Finished;
        QByteArray lines;
        // There may be ten million values, so a pool's are written without conversion.
        if (const PoolRecord* record = m_hasReturnValues && hasResult ? m_pool.findRecord(task) : nullptr) {
            lines = QByteArray::fromRawData(record->values.data(), record->values.size());
            task += record->count - 1;
        } else if (const Value value = getValue(task).value_or(Value());
                   hasResult && (!m_hasReturnValues || value.isJson)) {
            lines = (value.isJson ? value.bytes.toByteArray() : encodeJsonString(value.bytes)) + separator;
        } else {
            lines = QByteArray("null") + separator;
        }
        write(task < count() ? lines : lines.left(lines.size() - 2) + "\n]\n");
    }
}

void Outputs::writeCsv(const std::function<void(const QByteArray&)>& write) const
{
    // Errors get their own column, so that they cannot be mistaken for outputs.
    write(formatCsvLine(columnTitles() << "error").toUtf8());
    for (int task = 1; task <= count(); ++task) {
        QStringList cells = row(task);
        cells.insert(cells.size() - (getState(task) == State::Finished ? 0 : 1), QString());
        write(formatCsvLine(cells).toUtf8());
    }
}

} // namespace bd
