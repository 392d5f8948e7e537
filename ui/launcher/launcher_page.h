#pragma once

#include "backend/launch/submit.h"
#include "ui/jobs/jobs_model.h"
#include "ui/launcher/job_form.h"
#include "ui/transfers.h"

namespace bd {

// The New job page: the form, previews of the script and command line, and the Submit button.
class LauncherPage : public QWidget {
    Q_OBJECT

public:
    LauncherPage(Services& services, const JobsModel& jobs);
    void preferProfile(const QString& name) { m_form->preferProfile(name); }
    // Loads the request of `job` into the form. If `job` is a draft, submitting or saving replaces it.
    void loadJob(const Job& job);
    // Selects `pool` as the target and keeps the other input.
    void runOn(const Job& pool) { m_form->runOn(pool); }

Q_SIGNALS:
    // Also emitted for an unconfirmed submission, so that the user does not submit the job twice.
    void submitted(const bd::Submission& submission);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeHeader(const JobsModel& jobs);
    QWidget* makeFooter();
    void load(const Result<JobRequest>& request, const std::optional<Job>& draft = {});
    void saveJobFile();
    void rebuildSpec();
    void readClusterScript();
    void showPreview();
    void showStatus();
    void submit(bool asDraft);

    Services& m_services;
    JobForm* m_form;
    Transfers* m_transfers;
    QLabel* m_title = makeLabel(tr("New job"), "title");
    QPlainTextEdit* m_script;
    QPlainTextEdit* m_commandLine = makeCodeView("commandPreview", tr("The equivalent command line"));
    Banner* m_banner = new Banner("launcherBanner", {16, 8, 16, 8}, true);
    QLabel* m_status = makeLabel({}, "muted");
    QPushButton* m_saveDraft = makeButton("saveDraft", tr("Save as draft"));
    QPushButton* m_submit = makeButton("submitJob", tr("Submit"), "primary");
    std::optional<Job> m_draft;
    Result<std::shared_ptr<const JobSpec>> m_spec = fail(Error::BadInput, {});
    bool m_isBuildingSpec = false;
    bool m_isReadingScript = false;
    bool m_isSubmitting = false;
};

} // namespace bd
