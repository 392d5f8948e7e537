#pragma once

#include "backend/services/actions/actions.h"
#include "ui/banner.h"
#include "ui/fields/field_form.h"
#include "ui/widgets.h"

#include <QDialog>
#include <QLineEdit>

namespace bd {

// Asks for new settings of jobs that are in the queue.
class UpdateDialog : public QDialog {
    Q_OBJECT

public:
    // `subject` names `jobs`, and `site` has their scheduler.
    UpdateDialog(const QString& subject, JobList jobs, const Profile& site, QWidget* parent);

Q_SIGNALS:
    void chosen(const bd::JobChanges& changes);

private:
    void refresh();

    JobList m_jobs;
    SchedulerSettings m_scheduler;
    JobChanges m_changes;
    FieldForm* m_form;
    QLineEdit* m_name = new QLineEdit;
    Banner* m_warning = new Banner("updateWarning", {}, false);
    QPushButton* m_accept = makeButton("applyUpdate", tr("Apply"), "primary");
};

} // namespace bd
