#pragma once

#include "backend/octave/edited_source.h"
#include "backend/octave/uses.h"

namespace bd::octave {

// The function or script that encloses a block.
struct Scope {
    Usage usage;
    QByteArrayList parameters;        // and outputs
    bool exposesAllVariables = false; // any variable may be read without being named in the code
};

// A parfor or spmd block, split into the driver's code and the workers' code. The functions that they call
// are in resources/labs.
struct Block {
    // The statement that replaces the block is `callStart`, a handle to the body's function, and `callEnd`.
    QByteArray callStart;
    QByteArray callEnd;
    // The body of a function from batchdeck_in to batchdeck_out. Its first line corresponds to the block's
    // first.
    QByteArray body;
};

// Splits `block`, and edits its body in `source`. Throws RewriteError if the block cannot run in parallel.
Block splitBlock(const Program& program, const Statement& block, const Scope& scope, EditedSource& source);

} // namespace bd::octave
