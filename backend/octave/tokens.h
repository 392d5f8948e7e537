#pragma once

#include "core/result.h"

#include <vector>

// Parses and rewrites Octave and MATLAB code. It works on bytes, so that any encoding is preserved.
namespace bd::octave {

// Thrown only within this directory; rewrite() converts it to an Error.
struct RewriteError {
    int line = 0;
    QString reason;
    QString hint;
};

struct Token {
    enum Kind {
        Name,
        Keyword,
        Literal,          // a number or a string
        CommandArguments, // the arguments of a command, as in "hold on"
        Operator,
        Break, // a statement separator
        EndOfFile,
    };

    Kind kind = EndOfFile;
    QByteArray text;
    qsizetype offset = 0;
    int line = 1;
    bool startsElement =
        false; // starts a matrix element that only whitespace separates from the previous one

    [[nodiscard]] bool is(const char* word) const
    {
        return (kind == Operator || kind == Keyword) && text == word;
    }
    [[nodiscard]] qsizetype end() const { return offset + text.size(); }
};
using Tokens = std::vector<Token>;

// Splits `source`, whose lines must end with LF alone, into tokens, of which the last is EndOfFile. Throws
// RewriteError on an unterminated string or an unmatched closing bracket.
Tokens tokenize(const QByteArray& source);

} // namespace bd::octave
