#pragma once

#include "backend/octave/reductions.h"

// Classifies the variables of a parfor loop, as MATLAB does.
namespace bd::octave {

// An array of which each iteration accesses only its own slice.
struct SlicedVariable {
    QByteArray name;
    bool isOutput = false;
    bool isReadWhole = false; // a whole slice is read, not only a field or element of it
    // One character per index: i for the loop index, : for all, m for one that depends on the array's size,
    // and x for any other.
    QByteArray shape;
    // The loop index is the loop variable plus `sign` times `offset`, which is a number or a variable.
    QByteArray sign = "1";
    QByteArray offset = "0";
    std::vector<const Expression*> loopIndices;
};

// A variable that each iteration reassigns.
struct Temporary {
    QByteArray name;
    bool mayBeUnassigned = false; // whether it is assigned before each use is known only at run time
};

struct LoopVariables {
    std::vector<SlicedVariable> sliced;
    std::vector<Reduction> reductions;
    std::vector<Temporary> temporaries;
    QByteArrayList broadcast; // may include function names
};

// Classifies the variables in `body` of `loop`. Throws RewriteError if one fits no class.
LoopVariables classifyVariables(const Program& program, const Statement& loop, const Usage& body,
                                const IsVariable& isVariable);
// Throws RewriteError if the `body` of a parfor or spmd exits early, or accesses variables in a way that
// static analysis cannot see.
void checkTransparency(const Program& program, const Statement& block, const Usage& body,
                       const IsVariable& isVariable);

} // namespace bd::octave
