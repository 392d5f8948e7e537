#pragma once

#include "core/result.h"
#include "core/timing.h"

#include <QJsonDocument>

namespace bd::cli {

enum ExitStatus { Done = 0, Failure = 1, BadInput = 2, Unreachable = 3 };

// Replaces the control characters in `text`, except newlines, so that a cluster's output cannot control the
// terminal.
QString sanitizeForTerminal(QString text);

// On a terminal, all of these replace control characters. In a file or pipe, the bytes are unchanged.
void print(const QString& line);
void printJson(const QJsonValue& json, QJsonDocument::JsonFormat format = QJsonDocument::Indented);
// Prints `bytes` without flushing.
void printBytes(const QByteArray& bytes);
// Prints a chunk of a job's log, and keeps its colors on a terminal.
void printLog(const QByteArray& bytes, bool isErrorLog);
void clearScreen();
// Flushes standard output. Returns an error if any write has failed.
[[nodiscard]] Result<> checkOutput();
void printTable(const std::vector<QStringList>& rows);
// Prints `text` on standard error, unless it is empty.
void printDiagnostic(const QString& text);
ExitStatus getExitStatus(const Error& error);
// Prints `error` on standard error, as one line of JSON after setJsonErrors(true), and returns its exit
// status.
ExitStatus reportError(const Error& error);
void setJsonErrors(bool isJson);
void reportOutage(const Error& error);

// The progress line is shown on standard error if that is a terminal. Any other output erases it.
bool hasProgressLine();
void showProgress(const QString& text);
// Prints a permanent line on standard error, only if that is a terminal.
void printHint(const QString& line);

// Shows a transfer's progress, once the transfer has lasted 300 ms.
class ProgressLine {
public:
    void operator()(qint64 done, qint64 total);

private:
    std::optional<Deadline> m_nextUpdate;
};

} // namespace bd::cli
