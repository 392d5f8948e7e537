#pragma once

#include "backend/octave/syntax.h"

#include <map>

namespace bd::octave {

// A program's source with some of its tokens replaced. Line numbers are preserved.
class EditedSource {
public:
    EditedSource(const QByteArray& source, const Program& program) : m_source(source), m_program(program) {}

    // Replaces `span`, including earlier edits within it. `text` must not have more lines than `span`.
    void replace(const Span& span, const QByteArray& text);
    void wrap(const Span& span, const QByteArray& before, const QByteArray& after = {})
    {
        replace(span, before + text(span) + after);
    }
    // Returns the edited text of `span`, including the comments between its tokens.
    [[nodiscard]] QByteArray text(const Span& span) const;
    // Returns the whole edited source, with `prefix` inserted before the first token.
    [[nodiscard]] QByteArray getFullText(const QByteArray& prefix) const;

private:
    struct Edit {
        int last = 0;
        QByteArray text;
    };

    const QByteArray& m_source;
    const Program& m_program;
    std::map<int, Edit> m_edits; // keyed by first token index
};

// These format Octave literals: a string, a cell array, and a cell array of strings.
QByteArray quoteString(const QByteArray& text);
QByteArray formatCell(const QByteArrayList& elements);
QByteArray formatCellOfNames(const QByteArrayList& names);

} // namespace bd::octave
