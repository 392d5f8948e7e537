#pragma once

#include "backend/profiles/fields.h"

// Determines which parts of a profile may be shared without confirmation. Text that can contain a secret is
// private unless it has a form that is known to be harmless.
namespace bd {

// Values of a field that are shared or omitted together: an option with its arguments, or a setup statement.
struct SettingPart {
    QStringList values;
    bool isPrivate = false;
    int lineNumber = 0; // set if a setup script has several parts
};

// Splits the `values` of `field` into parts. `user` is the user name on the cluster, if it is known.
std::vector<SettingPart> splitSetting(const Field& field, const QStringList& values,
                                      const QString& user = {});
// Converts the `values` of some parts, in order, to the values for Field::set().
QStringList joinSetting(const Field& field, const QStringList& values);

// Returns a "KEY: VALUE" line for each field that is set, with "(set)" for a value that can contain a secret.
QStringList formatSettingsForSupport(const Profile& profile);
// Returns `text` with *** for each token of the private setup, variables and arguments of `profile`.
QString redactSecrets(QString text, const Profile& profile);
// Like redactSecrets(), for a program's `output`. A private setup script can print anything, so if there is
// one, only diagnostic lines are kept.
QString redactOutput(const QString& output, const Profile& profile);

} // namespace bd
