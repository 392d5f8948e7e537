#pragma once

#include "backend/octave/tokens.h"

namespace bd::octave {

// A range of tokens, as the indices of the first and the last.
struct Span {
    int first = 0;
    int last = 0;
};

// A node of the syntax tree. The comment on a kind says what `parts` holds.
struct Expression : Span {
    enum Kind {
        Name,
        Literal,
        Colon, // a lone colon, as an index
        End,
        Access, // the base, followed by its accessors, which are the next four kinds
        Round,  // the indices
        Curly,
        Field, // the name, if it is dynamic
        Transposed,
        Parentheses,
        Matrix, // the rows
        Cell,
        Row,
        Chain, // the operands of operators of equal precedence; each but the first follows its operator
        Unary,
        Handle,     // the name
        Anonymous,  // the parameters, and then the body
        Assignment, // the target and the value; for ++ and --, the target alone
    };

    Kind kind = Name;
    std::vector<Expression> parts;
};

struct Statement;
using Statements = std::vector<Statement>;

// A keyword such as `elseif` and its heading, which the span covers, and the statements of its body.
struct Clause : Span {
    // For `for`: the variable, the range, and for `parfor` optionally the maximum worker count. For
    // `function`: its name, then its outputs and parameters. For a command: its name.
    std::vector<Expression> heading;
    Statements body;
};

struct Statement : Span {
    QByteArray keyword; // empty for an expression or a command
    std::vector<Clause> clauses;
};

struct Program {
    Tokens tokens;
    Statements statements;
    bool functionsHaveEnds = true;

    [[nodiscard]] bool isScript() const { return statements.empty() || statements[0].keyword != "function"; }
    [[nodiscard]] const Token& token(int index) const { return tokens[size_t(index)]; }
    [[nodiscard]] const QByteArray& text(const Span& span) const { return token(span.first).text; }
    [[nodiscard]] int line(const Span& span) const { return token(span.first).line; }
};

// Parses `tokens`, and throws RewriteError on a syntax error. It does not support classdef files.
Program parse(Tokens tokens);

} // namespace bd::octave
