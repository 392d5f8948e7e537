#include "core/logging.h"
#include "core/files.h"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <cstdio>
#include <mutex>

namespace bd {
namespace {

constexpr qint64 maxLogSize = qint64(2) << 20;
constexpr qsizetype maxMessageLength = 1000;
constexpr auto rotatedSuffix = ".1";

struct LogSink {
    std::mutex mutex;
    QFile file;
    bool isVerbose = false;
    QtMessageHandler previousHandler = nullptr;
};

LogSink& getSink()
{
    static LogSink sink;
    return sink;
}

QString getLogPath(const QString& dataDirectory)
{
    return dataDirectory + "/batchdeck.log";
}

// Several processes append to the file, so another one may have rotated it already.
void rotateIfFull(QFile& file)
{
    if (!file.isOpen() || file.size() < maxLogSize)
        return;
    file.close();
    if (QFileInfo(file.fileName()).size() >= maxLogSize)
        std::rename(QFile::encodeName(file.fileName()), QFile::encodeName(file.fileName() + rotatedSuffix));
}

void appendLine(QFile& file, const QByteArray& line)
{
    if (!file.isOpen()) {
        makePrivateDirectory(QFileInfo(file.fileName()).path());
        if (!file.open(QIODevice::Append | QIODevice::Unbuffered, QFile::ReadOwner | QFile::WriteOwner))
            return;
    }
    file.write(line);
    rotateIfFull(file);
}

void handleMessage(QtMsgType type, const QMessageLogContext& context, const QString& message)
{
    static const QRegularExpression controlCharacters(R"([\x00-\x1f\x7f-\x9f]+)");
    LogSink& sink = getSink();
    const QString category(context.category);
    if (!category.startsWith("batchdeck."))
        return sink.previousHandler(type, context, message);
    const QByteArray line =
        QString("%1 [%2] %3: %4\n")
            .arg(QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs),
                 QString::number(QCoreApplication::applicationPid()), category.section('.', 1),
                 message.left(maxMessageLength).replace(controlCharacters, " "))
            .toUtf8();
    const std::lock_guard lock(sink.mutex);
    appendLine(sink.file, line);
    if (sink.isVerbose)
        std::fputs(line, stderr);
}

} // namespace

Q_LOGGING_CATEGORY(loginLog, "batchdeck.login", QtCriticalMsg)
Q_LOGGING_CATEGORY(commandLog, "batchdeck.command", QtCriticalMsg)
Q_LOGGING_CATEGORY(pollLog, "batchdeck.poll", QtCriticalMsg)
Q_LOGGING_CATEGORY(stateLog, "batchdeck.state", QtCriticalMsg)
Q_LOGGING_CATEGORY(errorLog, "batchdeck.error", QtCriticalMsg)

void startLogging(const QString& dataDirectory, bool isVerbose)
{
    LogSink& sink = getSink();
    sink.file.setFileName(getLogPath(dataDirectory));
    sink.isVerbose = isVerbose;
    sink.previousHandler = qInstallMessageHandler(handleMessage);
    QLoggingCategory::setFilterRules(isVerbose ? "batchdeck.*=true"
                                               : "batchdeck.*=true\nbatchdeck.*.debug=false");
}

QStringList readRecentLog(const QString& dataDirectory, qsizetype maxLineCount)
{
    QStringList lines;
    for (const char* suffix : {rotatedSuffix, ""}) {
        if (QFile file(getLogPath(dataDirectory) + suffix); file.open(QIODevice::ReadOnly))
            lines << QString::fromUtf8(file.read(2 * maxLogSize)).split('\n', Qt::SkipEmptyParts);
    }
    return lines.last(std::min(lines.size(), maxLineCount));
}

QString formatForLog(const Error& error)
{
    return error.getCode() + ": " + error.message;
}

void logError(const Error& error, std::source_location location)
{
    if (error.kind != Error::Stopped)
        qCWarning(errorLog).noquote() << QString("%1:%2: continuing after %3")
                                             .arg(QFileInfo(location.file_name()).fileName(),
                                                  QString::number(location.line()), formatForLog(error));
}

} // namespace bd
