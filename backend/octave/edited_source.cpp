#include "backend/octave/edited_source.h"

namespace bd::octave {

void EditedSource::replace(const Span& span, const QByteArray& text)
{
    const Token& last = m_program.token(span.last);
    const qsizetype newlineCount = last.line + last.text.count('\n') - m_program.line(span);
    // Inside a statement, only continuation lines can serve as padding.
    const bool needsContinuation =
        m_program.token(std::min(span.last + 1, int(m_program.tokens.size()) - 1)).kind == Token::Operator;
    m_edits.erase(m_edits.lower_bound(span.first), m_edits.upper_bound(span.last));
    m_edits[span.first] = {
        span.last,
        text + QByteArray(needsContinuation ? " ...\n" : "\n").repeated(newlineCount - text.count('\n'))};
}

QByteArray EditedSource::text(const Span& span) const
{
    QByteArray result;
    qsizetype copiedEnd = m_program.token(span.first).offset;
    for (auto edit = m_edits.lower_bound(span.first); edit != m_edits.upper_bound(span.last); ++edit) {
        result +=
            m_source.mid(copiedEnd, m_program.token(edit->first).offset - copiedEnd) + edit->second.text;
        copiedEnd = m_program.token(edit->second.last).end();
    }
    return result +
           m_source.mid(copiedEnd, std::max<qsizetype>(m_program.token(span.last).end() - copiedEnd, 0));
}

QByteArray EditedSource::getFullText(const QByteArray& prefix) const
{
    return m_source.left(m_program.token(0).offset) + prefix + text({0, int(m_program.tokens.size()) - 1});
}

QByteArray quoteString(const QByteArray& text)
{
    return '\'' + QByteArray(text).replace('\'', "''").replace('\n', ' ') + '\'';
}

QByteArray formatCell(const QByteArrayList& elements)
{
    return '{' + elements.join(", ") + '}';
}

QByteArray formatCellOfNames(const QByteArrayList& names)
{
    return names.isEmpty() ? QByteArray("{}") : "{'" + names.join("', '") + "'}";
}

} // namespace bd::octave
