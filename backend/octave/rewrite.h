#pragma once

#include "core/result.h"

namespace bd::octave {

inline constexpr qint64 maxSourceSize = qint64(4) << 20;
// The name prefix of a staged copy, which cannot be stored in the original's directory.
inline constexpr auto stagedPrefix = "batchdeck_staged_";

// A .m file, rewritten so that its parfor and spmd blocks run on a pool. Line numbers are preserved.
struct Rewritten {
    QByteArray code; // empty if the file needs no change
    // For a script: only its functions, which Octave must define before it runs, and on the workers. They are
    // stored beside the script, as NAME.functions.
    QByteArray functions;
    bool isScript = false;
    bool accessesCaller = false; // if so, it cannot be called through another function
    // One error per block that cannot run in parallel. The block is replaced by code that raises the error.
    std::vector<Error> blockErrors;
};

// Rewrites `source`, whose file name is `file`. Returns an error if it cannot be parsed.
[[nodiscard]] Result<Rewritten> rewrite(const QByteArray& source, const QString& file, bool isStaged);

// Rewrites `source` for a job without a pool, where Octave runs parfor as a serial loop but cannot parse
// "parfor (i = range)". The result has no code if `source` has no such loop, or cannot be parsed.
Rewritten rewriteForSerialRun(const QByteArray& source, bool isStaged);

} // namespace bd::octave
