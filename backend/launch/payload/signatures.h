#pragma once

#include "backend/launch/payload/functions.h"

namespace bd {

// Fails if `parameterNames` match the function's argument names only in part, and binding by position would
// contradict them. Checks only a signature that can be parsed from `source`; the interpreter does the final
// check.
[[nodiscard]] Result<> checkParameterBinding(const FunctionCall& call, const QByteArray& source,
                                             const QStringList& parameterNames);

} // namespace bd
