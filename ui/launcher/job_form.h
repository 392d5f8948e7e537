#pragma once

#include "ui/launcher/kind_form.h"
#include "ui/launcher/remote_browser.h"
#include "ui/launcher/work_form.h"

namespace bd {

// The form for a new job, which builds a JobRequest from its fields.
class JobForm : public QWidget {
    Q_OBJECT

public:
    explicit JobForm(Services& services);

    // Lists `profiles` and keeps the user's selection if it still exists; otherwise selects `fallback`.
    void setProfiles(const std::vector<StoredProfile>& profiles, const QString& fallback);
    void preferProfile(const QString& name);
    void load(const JobRequest& request);
    void runOn(const Job& pool);
    // Shows values derived from `spec`, such as the task count. `spec` is null if the request is invalid.
    void updateFromSpec(const JobSpec* spec);

    // Returns the request or its error. An error with a hint but no message means that required input is
    // missing.
    [[nodiscard]] const Result<JobRequest>& request() const { return m_request; }
    [[nodiscard]] const Profile& profile() const { return m_profile; }

Q_SIGNALS:
    void changed();

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    QWidget* makeDependencyRows();
    QWidget* makeMoreButton(QWidget* more);
    void browse(RemoteBrowser::SelectionMode mode, const std::function<void(const QString&)>& onSelected);
    void updateAvailableOptions(const Capabilities& capabilities);
    void refresh();
    Result<> storeFields(JobRequest& request, const QStringList& unsupportedFieldKeys);

    Services& m_services;
    std::vector<StoredProfile> m_profiles;
    QString m_preferredProfile;
    QString m_directory; // of the job file that was opened
    QComboBox* m_profileChoice = new QComboBox;
    QLineEdit* m_name = makeLineEdit("jobName");
    KindForm m_kind;
    WorkForm* m_work = new WorkForm;
    QLineEdit* m_after = makeLineEdit("jobAfter", tr("Such as job7"));
    QLineEdit* m_afterAny = makeLineEdit("jobAfterAny");
    QCheckBox* m_hold = new QCheckBox(tr("Submit on hold, and release it later"));
    QPushButton* m_more = makeButton("moreOptions", {}, "link");
    QWidget* m_workRows = nullptr;
    QWidget* m_resourceRows = nullptr;
    QWidget* m_dependencyRows = nullptr;
    FormRows::Row m_profileRow;
    std::array<FormRows::Row, 2> m_afterRows;
    FormRows::Row m_holdRow;
    std::vector<FieldForm*> m_forms; // attached files, common fields, advanced fields
    QString m_fileSummary;
    Profile m_profile;
    Result<JobRequest> m_request = fail(Error::BadInput, {});
};

} // namespace bd
