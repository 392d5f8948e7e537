#pragma once

#include "core/result.h"

#include <QStringList>

// Validators for single field values, used by the field table. Each fails with Error::BadInput.
namespace bd {

[[nodiscard]] Result<> checkName(const QString& value);
[[nodiscard]] Result<> checkHost(const QString& value);
[[nodiscard]] Result<> checkUser(const QString& value);
[[nodiscard]] Result<> checkPort(const QString& value);
[[nodiscard]] Result<> checkJump(const QString& value);
[[nodiscard]] Result<> checkIdentifier(const QString& value);
[[nodiscard]] Result<> checkNoDash(const QString& value);
[[nodiscard]] Result<> checkEmail(const QString& value);
[[nodiscard]] Result<> checkGpus(const QString& value);
[[nodiscard]] Result<> checkSubmitArgument(const QString& value);
[[nodiscard]] Result<> checkPollInterval(const QString& value);
[[nodiscard]] Result<> checkSearchPath(const QString& value);
[[nodiscard]] Result<> checkVariableName(const QString& value);
[[nodiscard]] Result<> checkPattern(const QString& value);
[[nodiscard]] Result<> checkIdPattern(const QString& value);
[[nodiscard]] Result<> checkRowPattern(const QString& value);
[[nodiscard]] Result<> checkStateMapping(const QString& value);
[[nodiscard]] Result<> checkSubmitTemplate(const QString& value);
[[nodiscard]] Result<> checkActionTemplate(const QString& value);

// Returns the placeholder names that scheduler.submit_command may use in braces.
const QStringList& getSubmitPlaceholders();

} // namespace bd
