#pragma once

#include "backend/profiles/fields.h"

namespace bd {

// Computes the effect of importing a profile. `existing` is the profile to update, or null.
class Import {
public:
    Import(Profile incoming, const Profile* existing);

    // Returns "key: value" for each new setting that would run a command or read a local file.
    [[nodiscard]] QStringList commands() const;
    // Returns the resulting profile. Unless `trusted`, those settings are dropped or keep their existing
    // values. Personal settings are always preserved.
    [[nodiscard]] Profile result(bool trusted) const;
    // Returns "key: old → new" for each setting that `updated` changes.
    [[nodiscard]] QStringList differences(const Profile& updated) const;

private:
    [[nodiscard]] bool needsApproval(const Field& field) const;

    Profile m_incoming;
    Profile m_existing;
};

} // namespace bd
