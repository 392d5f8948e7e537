#include "backend/formats/job_directory.h"

#include "backend/formats/pool_inbox.h"

#include <QRegularExpression>

namespace bd::jobDirectory {
namespace {

// TIME start ID HOST | TIME run SIZE | TIME timeout SECONDS | TIME retry CODE SIZE | TIME signal |
// TIME error TEXT | TIME closed SECONDS | TIME exit CODE | TIME forsaken
void applyEventLine(JobEventLog& record, const QStringList& fields)
{
    const qint64 time = fields.value(0).toLongLong();
    const QString event = fields.value(1);
    ++record.lines;
    if (event == "start") {
        record = {.lines = record.lines,
                  .id = fields.value(2),
                  .host = fields.value(3),
                  .started = time,
                  .firstStarted = record.firstStarted > 0 ? record.firstStarted : time};
    } else if (bool isNumber = false; event == "exit") {
        const int code = fields.value(2).toInt(&isNumber);
        record.exitCode = isNumber ? std::optional(code) : std::nullopt;
        record.ended = time;
    }
    if (event == "timeout" || event == "retry")
        record.timedOutAfter = event == "timeout" ? fields.value(2).toLongLong() : 0;
    record.retries += event == "retry" ? 1 : 0;
    if (event == "run" || event == "retry")
        record.outputFrom = fields.value(event == "run" ? 2 : 3).toLongLong();
    if (event == "error")
        record.error = fields.mid(2).join(' ');
    if (event == "closed")
        record.closedAfter = fields.value(2).toLongLong();
    if (event == "signal")
        record.ended = time;
    record.dependencyFailed |= event == "forsaken";
    record.ran |= event == "run";
    record.signalled |= event == "signal";
}

} // namespace

std::optional<SubmitRecord> parseSubmitRecord(const QStringList& lines)
{
    if (lines.size() < 2 || lines.last() != "end of receipt")
        return {};
    return SubmitRecord{lines.first() == "withdrawn", lines.first().toInt(),
                        lines.mid(1, lines.size() - 2).join('\n')};
}

SubmitResult SubmitRecord::parseResult(const SchedulerSettings& settings) const
{
    return parseAdmission(reply).value_or(getScheduler(settings.type).parseSubmit(settings, status, reply));
}

QString path(const QString& storage, const QString& label, const QString& token)
{
    return storage + (storage.endsWith('/') ? "" : "/") + label + '-' + token;
}

QString getInternalPath(const QString& name)
{
    return ".batchdeck/" + name;
}

QString getInternalShellPath(const QString& name)
{
    return "\"$BATCHDECK_FOLDER/" + getInternalPath(name) + '"';
}

QString getControlDirectory(const Job& job)
{
    return job.directoryFormat == 1 ? job.directory : job.directory + "/.batchdeck";
}

QString getTaskOutputPath(const Job& job, int task)
{
    return job.directory + '/' + taskOutputDirectory + '/' +
           QString::number(ArrayIndices(job.arrayIndices).getIndex(task));
}

QString extractToken(const QString& path)
{
    static const QRegularExpression pattern(R"(/job\d+-([a-z][a-z0-9]{11})$)");
    return path.size() > 13 && path[path.size() - 13] == '-' ? pattern.match(path).captured(1) : QString();
}

bool isReservedName(QByteArrayView name)
{
    static constexpr std::array<QByteArrayView, 5> reserved{outputFile, errorFile, Scheduler::logFile,
                                                            taskOutputDirectory, ".batchdeck"};
    return std::ranges::contains(reserved, name);
}

bool isTestDirectory(const QString& path)
{
    return path.contains(testLabel) && path.endsWith(QString("/%1-%2").arg(testLabel, extractToken(path)));
}

Command buildJobDirectoriesCommand(const Script& script, const JobList& jobs)
{
    Command command{.script = script};
    for (const JobRef& job : jobs) {
        if (!job->directory.isEmpty())
            command.arguments << remotePath(job->directory);
    }
    return command;
}

Command buildControlDirectoryCommand(const Script& script, const JobList& jobs)
{
    Command command{.script = script};
    for (const JobRef& job : jobs) {
        if (!job->directory.isEmpty())
            command.arguments << remotePath(getControlDirectory(*job));
    }
    return command;
}

Script loadJobDirectoryScript(const QString& name)
{
    Script script = loadShellScript(name);
    script.text.prepend(loadShellScript("job_directory").text);
    return script;
}

Command buildAbortSubmitCommand(const JobList& jobs)
{
    static const Script script = loadShellScript("withdraw");
    return buildControlDirectoryCommand(script, jobs);
}

Command buildEventLogsCommand(const JobList& jobs)
{
    static const Script script = loadShellScript("records");
    return buildControlDirectoryCommand(script, jobs);
}

JobEventLog parseEventLog(const QByteArray& file)
{
    JobEventLog record;
    for (const QString& line : QString::fromUtf8(file).split('\n', Qt::SkipEmptyParts))
        applyEventLine(record, line.split(' '));
    return record;
}

QHash<QString, JobEventLog> parseEventLogs(const Reply& reply)
{
    QHash<QString, JobEventLog> records;
    QHash<QString, QStringList> submitRecordLines;
    QString token;
    for (const QString& line : QString::fromUtf8(reply.out).split('\n')) {
        const QString kind = line.section(' ', 0, 0);
        const QString rest = line.section(' ', 1);
        if (kind == "folder")
            token = extractToken(rest);
        else if (kind == "receipt")
            submitRecordLines[token] << rest;
        else if (kind == "record")
            applyEventLine(records[token], rest.split(' '));
    }
    for (const auto& [jobToken, lines] : submitRecordLines.asKeyValueRange())
        records[jobToken].submitRecord = parseSubmitRecord(lines);
    return records;
}

} // namespace bd::jobDirectory
