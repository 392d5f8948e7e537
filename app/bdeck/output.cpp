#include "app/bdeck/output.h"

#include "app/bdeck/terminal_prompter.h"
#include "backend/platform/terminal.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"

#include <QRegularExpression>
#include <QStringDecoder>
#include <array>
#include <cstdio>

namespace bd::cli {
namespace {

bool showsProgress = false;
bool printsJsonErrors = false;
int writeErrorCode = 0; // errno of the first failed write

// Keeps tabs and line ends; with `keepsStyle`, also what a log needs for colors and progress bars.
QByteArray filterControlCharacters(QString text, bool keepsStyle)
{
    static const QRegularExpression controls(R"([\x00-\x08\x0b-\x1f\x7f-\x9f])");
    static const QRegularExpression controlsExceptStyle(
        R"((?!\x1b\[[\d;:]*[mK])[\x00-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f])");
    return text.replace(keepsStyle ? controlsExceptStyle : controls, QChar(QChar::ReplacementCharacter))
        .toUtf8();
}

void writeUnfiltered(const QByteArray& bytes, FILE* stream, bool flushes = true)
{
    if (std::exchange(showsProgress, false))
        std::fputs("\r\x1b[K", stderr);
    const bool isWritten = std::fwrite(bytes.constData(), 1, bytes.size(), stream) == size_t(bytes.size()) &&
                           (!flushes || std::fflush(stream) == 0);
    if (!isWritten && writeErrorCode == 0)
        writeErrorCode = errno;
}

void write(const QByteArray& bytes, FILE* stream, bool flushes = true)
{
    writeUnfiltered(isTerminal(stream) ? filterControlCharacters(QString::fromUtf8(bytes), false) : bytes,
                    stream, flushes);
}

} // namespace

QString sanitizeForTerminal(QString text)
{
    for (QChar& c : text) {
        if ((c < u' ' || (c >= u'\x7f' && c < u'\xa0')) && c != '\n')
            c = c == '\t' || c == '\r' ? QChar(' ') : QChar(QChar::ReplacementCharacter);
    }
    return text;
}

void print(const QString& line)
{
    write(line.toUtf8() + '\n', stdout);
}

void printJson(const QJsonValue& json, QJsonDocument::JsonFormat format)
{
    const QJsonDocument document =
        json.isArray() ? QJsonDocument(json.toArray()) : QJsonDocument(json.toObject());
    write(document.toJson(format).trimmed() + '\n', stdout);
}

void printBytes(const QByteArray& bytes)
{
    write(bytes, stdout, false);
}

void printLog(const QByteArray& bytes, bool isErrorLog)
{
    // A chunk may end inside a character.
    static std::array decoders{QStringDecoder(QStringDecoder::Utf8), QStringDecoder(QStringDecoder::Utf8)};
    FILE* stream = isErrorLog ? stderr : stdout;
    writeUnfiltered(isTerminal(stream) ? filterControlCharacters(decoders.at(isErrorLog ? 1 : 0)(bytes), true)
                                       : bytes,
                    stream);
}

void clearScreen()
{
    writeUnfiltered("\x1b[H\x1b[2J", stdout);
}

Result<> checkOutput()
{
    // This also covers what the argument parser has printed.
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && writeErrorCode == 0)
        writeErrorCode = errno != 0 ? errno : EIO;
    if (writeErrorCode != 0)
        return fail(Error::Failed,
                    tr("The output cannot be written: %1.").arg(qt_error_string(writeErrorCode)));
    return {};
}

bool hasProgressLine()
{
    return isTerminal(stderr);
}

void showProgress(const QString& text)
{
    const auto size = getTerminalSize(stderr);
    if (!size)
        return;
    // A line that wraps could not be erased.
    write(sanitizeForTerminal(text).simplified().left((size->width() > 0 ? size->width() : 80) - 1).toUtf8(),
          stderr);
    showsProgress = true;
}

void printHint(const QString& line)
{
    if (hasProgressLine())
        write(sanitizeForTerminal(line).toUtf8() + '\n', stderr);
}

void ProgressLine::operator()(qint64 done, qint64 total)
{
    if (m_nextUpdate && steadyNow() < *m_nextUpdate)
        return;
    if (std::exchange(m_nextUpdate, makeDeadline(Milliseconds(300))))
        showProgress(formatTransferProgress(done, total));
}

void printTable(const std::vector<QStringList>& rows)
{
    // One long name must not push every row's later columns off the screen.
    constexpr qsizetype maxColumnWidth = 32;
    std::vector<qsizetype> widths;
    for (const QStringList& row : rows) {
        widths.resize(std::max(widths.size(), size_t(row.size())));
        for (qsizetype column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], std::min(row[column].size(), maxColumnWidth));
    }
    QString table;
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column < row.size(); ++column) {
            const qsizetype start = table.size();
            table += row[column].contains('\n') ? QString(row[column]).replace('\n', ' ') : row[column];
            table.resize(std::max(table.size(), start + widths[column]) + 2, ' ');
        }
        while (table.endsWith(' '))
            table.chop(1);
        table += '\n';
    }
    write(sanitizeForTerminal(std::move(table)).toUtf8(), stdout);
}

void printDiagnostic(const QString& text)
{
    if (!text.isEmpty())
        write("bdeck: " + sanitizeForTerminal(text).toUtf8() + '\n', stderr);
}

void setJsonErrors(bool isJson)
{
    printsJsonErrors = isJson;
}

void reportOutage(const Error& error)
{
    printDiagnostic(tr("%1 Retrying.").arg(error.message));
}

ExitStatus reportError(const Error& error)
{
    if (printsJsonErrors) {
        write(QJsonDocument(errorToJson(error)).toJson(QJsonDocument::Compact) + '\n', stderr);
        return getExitStatus(error);
    }
    QString text = error.message;
    if (!error.hint.isEmpty())
        text += "\n  " + error.hint;
    if (error.kind == Error::NeedsLogin && !TerminalPrompter::canAsk())
        text += "\n  " + tr("bdeck can prompt only in a terminal, or through SSH_ASKPASS.");
    if (!error.raw.isEmpty() && !error.message.contains(error.raw))
        text += "\n  | " + error.raw.section('\n', -12).replace('\n', "\n  | ");
    printDiagnostic(text);
    return getExitStatus(error);
}

ExitStatus getExitStatus(const Error& error)
{
    if (error.kind == Error::BadInput)
        return BadInput;
    return error.kind == Error::Failed ? Failure : Unreachable;
}

} // namespace bd::cli
