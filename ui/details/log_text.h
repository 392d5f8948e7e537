#pragma once

#include "backend/results/logs.h"

#include <QPlainTextEdit>
#include <QStringDecoder>

namespace bd {

// Renders the tail of a growing log in a text view, applying terminal colour codes and carriage returns.
class LogText {
public:
    explicit LogText(QPlainTextEdit* view);

    void clear();
    void append(const LogChunk& piece);
    // Sets whether the view scrolls with appended text when it is at the end.
    void setFollowing(bool following) { m_following = following; }
    // Highlights the occurrences of `text`, up to a limit, and returns their number.
    int highlightMatches(const QString& text);
    [[nodiscard]] qint64 end() const { return m_end; }
    [[nodiscard]] bool isTruncated() const { return m_isTruncated; }
    [[nodiscard]] QPlainTextEdit* view() const { return m_view; }

private:
    QPlainTextEdit* m_view;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QString m_partialLine;    // unterminated, so a carriage return can still overwrite it
    QTextCharFormat m_format; // the format at the start of m_partialLine
    bool m_following = true;
    qint64 m_end = 0;
    bool m_isTruncated = false;
};

} // namespace bd
