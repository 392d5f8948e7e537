#include "ui/details/log_text.h"

#include "ui/theme.h"
#include <QRegularExpression>
#include <QScrollBar>

namespace bd {
namespace {

// Laying out more text would block the GUI thread.
constexpr int maxLogLines = 5000;
constexpr qsizetype maxLogLineLength = 2000;

constexpr int maxLogHighlights = 2000;

// Returns the index at which the visible text of `line` starts, after carriage returns have overwritten the
// rest.
qsizetype findVisibleStart(const QString& line)
{
    qsizetype end = line.size();
    while (end > 0 && line[end - 1] == '\r')
        --end;
    return end == 0 ? 0 : line.lastIndexOf('\r', end - 1) + 1;
}

// Applies the SGR `codes` to `format`, in colours readable on both themes. Background colours are ignored.
void applyColourCodes(const QString& codes, QTextCharFormat& format)
{
    static constexpr std::array<QRgb, 8> colours{0,        0xe0483e, 0x2c9a4f, 0xb8820a,
                                                 0x3d7ff0, 0xb657c9, 0x1a98a8, 0};
    const QStringList parts = codes.split(';');
    for (qsizetype position = 0; position < parts.size(); ++position) {
        const int code = parts[position].toInt();
        std::optional<int> colour;
        if (code == 0 && !parts[position].contains(':')) {
            format = {};
        } else if (code == 1 || code == 22) {
            format.setFontWeight(code == 1 ? QFont::Bold : QFont::Normal);
        } else if (code == 38 || code == 48) {
            const bool isIndexed = parts.value(position + 1) == "5";
            if (const int index = parts.value(position + 2).toInt(); code == 38)
                colour = isIndexed && index >= 0 && index < 16 ? index % 8 : 0;
            position += isIndexed ? 2 : 4;
        } else if (code / 10 == 3 || code / 10 == 9) {
            colour = code % 10 < 8 ? code % 10 : 0;
        }
        if (colour)
            colours.at(*colour) == 0 ? format.clearForeground()
                                     : format.setForeground(QColor(colours.at(*colour)));
    }
}

// Buffers consecutive text of the same format, because each insertion is expensive.
class LogWriter {
public:
    LogWriter(const QTextCursor& cursor, QTextCharFormat start) : format(std::move(start)), m_cursor(cursor)
    {
    }

    QTextCharFormat format;

    void writeLine(const QString& line, bool isTerminated)
    {
        static const QRegularExpression controls(
            R"(\x1b\[([0-9;:]*)m|\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\(.|[\x00-\x08\x0b-\x1f\x7f\x{2028}\x{2029}])");
        qsizetype from = findVisibleStart(line);
        qsizetype remainingLength = maxLogLineLength;
        const auto writeUpTo = [&](qsizetype end) {
            if (end > from && remainingLength > 0)
                write(end - from < remainingLength ? line.mid(from, end - from)
                                                   : line.mid(from, remainingLength) + QChar(0x2026));
            remainingLength -= std::max<qsizetype>(end - from, 0);
        };
        for (const auto& control : controls.globalMatch(line)) {
            writeUpTo(control.capturedStart());
            from = std::max(from, control.capturedEnd());
            if (control.hasCaptured(1))
                applyColourCodes(control.captured(1), format);
        }
        writeUpTo(line.size());
        if (isTerminated)
            m_text += '\n';
    }

    void flush() { m_cursor.insertText(std::exchange(m_text, {}), m_textFormat); }

private:
    void write(const QString& text)
    {
        if (format != m_textFormat) {
            flush();
            m_textFormat = format;
        }
        m_text += text;
    }

    QTextCursor m_cursor;
    QString m_text;
    QTextCharFormat m_textFormat;
};

} // namespace

LogText::LogText(QPlainTextEdit* view) : m_view(view)
{
    view->setMaximumBlockCount(maxLogLines);
}

void LogText::clear()
{
    m_view->clear();
    m_decoder.resetState();
    m_partialLine.clear();
    m_format = {};
    m_end = 0;
    m_isTruncated = false;
}

void LogText::append(const LogChunk& piece)
{
    QByteArrayView bytes = piece.bytes;
    if (piece.from != m_end) {
        clear();
        m_isTruncated = piece.from > 0;
        if (const qsizetype firstNewline = bytes.indexOf('\n');
            m_isTruncated && firstNewline + 1 < bytes.size())
            bytes = bytes.sliced(firstNewline + 1);
    }
    m_end = piece.end();
    if (bytes.isEmpty())
        return;

    QStringList lines = QString(m_partialLine + m_decoder(bytes)).split('\n');
    m_partialLine = lines.takeLast();
    QScrollBar* bar = m_view->verticalScrollBar();
    const bool following = m_following && bar->value() >= bar->maximum();
    QTextCursor cursor(m_view->document());
    cursor.beginEditBlock();
    cursor.movePosition(QTextCursor::End);
    cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    cursor.removeSelectedText();
    LogWriter writer(cursor, m_format);
    for (const QString& line : lines.mid(std::max<qsizetype>(lines.size() - maxLogLines, 0)))
        writer.writeLine(line, true);
    m_format = writer.format;
    writer.writeLine(m_partialLine, false);
    writer.flush();
    cursor.endEditBlock();
    m_partialLine = m_partialLine.mid(findVisibleStart(m_partialLine)).right(maxLogLineLength * 4);
    m_isTruncated |= m_view->blockCount() >= maxLogLines;
    if (following)
        bar->setValue(bar->maximum());
}

int LogText::highlightMatches(const QString& text)
{
    QTextCharFormat highlightFormat;
    highlightFormat.setBackground(Theme::colour("amberFill"));
    QList<QTextEdit::ExtraSelection> highlights;
    QTextCursor found(m_view->document());
    found.movePosition(QTextCursor::End);
    while (!text.isEmpty() && highlights.size() < maxLogHighlights &&
           !(found = m_view->document()->find(text, found, QTextDocument::FindBackward)).isNull())
        highlights.append({found, highlightFormat});
    m_view->setExtraSelections(highlights);
    return int(highlights.size());
}

} // namespace bd
