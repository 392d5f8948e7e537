#pragma once

#include "backend/model/field.h"

#include <vector>

namespace bd {

const std::vector<Field>& fields();
const Field* findField(const QString& key);
// Returns the valid key that `key` is probably a typo of, or an empty string.
QString findNearestKey(const QString& key);
// Returns the closest of `candidates`, which must not be empty, within two edits of `word`; otherwise an
// empty string.
QString findNearestMatch(const QString& word, const QStringList& candidates);

// Applies one KEY=VALUE to `profile`; an empty value unsets the field. Fails for an unknown key or an invalid
// value.
[[nodiscard]] Result<> applyAssignment(Profile& profile, const QString& assignment);

Profile withDefaults(Profile profile);

// Returns the missing required fields, and the violations of rules that span several fields.
std::vector<FieldProblem> checkCrossFieldRules(const Profile& profile);

} // namespace bd
