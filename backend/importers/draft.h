#pragma once

#include "backend/model/profile.h"

namespace bd {

inline constexpr size_t maxImportedProfiles = 200;

// An imported profile that the user has not yet accepted.
struct Draft {
    Profile profile;
    QString source;              // such as "a MATLAB cluster profile"; empty for Batchdeck's format
    QStringList skippedSettings; // "SETTING: REASON" for each setting that was not imported
    QStringList missing;         // the field keys to prompt for
};

// Builds a draft from another tool's settings. An invalid value is recorded as skipped and is never an error.
class DraftBuilder {
public:
    // Sanitizes `name` to a valid profile name.
    DraftBuilder(const QString& name, const QString& source);

    [[nodiscard]] const Profile& profile() const { return m_draft.profile; }
    // Sets the field `key`, or appends to it if it is a list. Ignores an empty `value`. `origin` is the
    // setting's name in the other tool.
    void set(const QString& key, const QString& value, const QString& origin);
    // Sets the scheduler to `type`, Batchdeck's name for it. An unsupported type is recorded as skipped.
    void setScheduler(const QString& type);
    // Imports `lines` of options of the scheduler's submit command.
    void addSubmitOptions(const QStringList& lines);
    // Imports shell `lines` as the job's modules and environment variables, and the rest as its setup script.
    void addSetupLines(const QStringList& lines);
    void skip(const QString& setting, const QString& reason = {});

    [[nodiscard]] Draft finish();

private:
    Draft m_draft;
    QString m_scheduler;
};

} // namespace bd
