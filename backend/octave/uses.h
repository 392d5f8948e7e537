#pragma once

#include "backend/octave/syntax.h"

#include <QMap>
#include <QSet>

namespace bd::octave {

// One occurrence of a variable or function name.
struct Use {
    enum Role {
        Read,
        Assigned,
        Changed, // partially, or by a compound assignment such as +=
    };

    Role role = Read;
    const Expression* name = nullptr;
    const Expression* access = nullptr;   // set if accessors follow the name
    const Statement* statement = nullptr; // the innermost
    const Statement* loop = nullptr;      // the outermost
    bool isDefinitelyAssigned = false;    // the preceding statements always assign the name
    bool isInAnonymous = false;
    bool isInTry = false;
    bool isInExpression = false; // for a write: nested in an expression, as b in a = b = 0

    // Returns the index list that directly follows the name, or nullptr.
    [[nodiscard]] const Expression* indices() const
    {
        const Expression* step = access ? &access->parts[1] : nullptr;
        return step && (step->kind == Expression::Round || step->kind == Expression::Curly) ? step : nullptr;
    }
};
using Uses = std::vector<Use>;

// The uses of names in a list of statements, excluding the functions defined there.
struct Usage {
    QMap<QByteArray, Uses> byName;   // in execution order
    QSet<QByteArray> alwaysAssigned; // on every path that does not raise an error
    std::vector<const Statement*>
        exits; // each `return`, and each `break` and `continue` outside an inner loop
    std::vector<const Statement*> blocks; // each `parfor`, `spmd`, `global` and `persistent`

    [[nodiscard]] bool assigns(const QByteArray& name) const;
};
// Returns whether the function or script that encloses a loop has a variable of the given name.
using IsVariable = std::function<bool(const QByteArray&)>;
Usage analyzeUsage(const Program& program, const Statements& statements);

} // namespace bd::octave
