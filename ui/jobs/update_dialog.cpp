#include "ui/jobs/update_dialog.h"

namespace bd {
namespace {

// Once a job runs, only its time limit can change.
std::vector<const Field*> listChangeableFields(const JobList& jobs)
{
    const bool hasWaitingJob = std::ranges::any_of(jobs, [](const JobRef& job) {
        return job->status.state != State::Running || job->status.array.waiting() > 0;
    });
    std::vector<const Field*> changeable;
    for (const QString& key : hasWaitingJob ? JobChanges::listKeys() : QStringList{"job.time_limit"})
        changeable.push_back(findField(key));
    return changeable;
}

} // namespace

UpdateDialog::UpdateDialog(const QString& subject, JobList jobs, const Profile& site, QWidget* parent)
    : QDialog(parent), m_jobs(std::move(jobs)), m_scheduler(site.scheduler),
      m_form(new FieldForm(listChangeableFields(m_jobs), "update."))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Change settings"));
    setMinimumWidth(520);
    m_name->setObjectName("update.name");
    m_name->setMaxLength(maxNameLength);
    m_name->setPlaceholderText(m_jobs.size() == 1 ? m_jobs.front()->status.name : tr("Unchanged"));
    m_form->addRow(tr("Name"), m_name);
    QPushButton* cancel = makeButton("cancelUpdate", tr("Cancel"));
    auto* title = new ElidedLabel("title");
    title->setText(tr("Change %1").arg(subject));
    QVBoxLayout* layout = makeColumn({title, m_form, m_warning, nullptr}, {20, 16, 20, 16}, 10);
    layout->addLayout(makeRow({nullptr, cancel, m_accept}));
    setLayout(layout);
    m_accept->setDefault(true);

    connect(m_form, &FieldForm::edited, this, &UpdateDialog::refresh);
    connect(m_name, &QLineEdit::textChanged, this, &UpdateDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        Q_EMIT chosen(m_changes);
        accept();
    });
    refresh();
    resize(minimumWidth(), heightForWidth(minimumWidth()));
}

void UpdateDialog::refresh()
{
    m_changes = {m_name->text().simplified()};
    const std::vector<FieldProblem> problems = m_form->store(m_changes.settings);
    Profile shown = m_changes.settings;
    shown.scheduler = m_scheduler;
    m_form->refresh(shown, problems);
    const JobStatus* status = m_jobs.size() == 1 ? &m_jobs.front()->status : nullptr;
    const QHash<QString, QString> currentValues{
        {"job.time_limit",
         status && status->timeLimit > 0 ? formatDuration(Seconds(status->timeLimit)) : tr("Unchanged")},
        {"job.queue", status ? status->queue : tr("Unchanged")}};
    for (const Field* field : listChangeableFields(m_jobs))
        m_form->setFieldPlaceholder(field->key, currentValues.value(field->key, tr("Unchanged")));
    shortensRunningJob(m_changes, m_jobs)
        ? m_warning->showMessage(Banner::Warning,
                                 {.message = tr("This lowers the time limit of a running job."),
                                  .hint = tr("You cannot raise it again.")})
        : m_warning->hide();
    m_accept->setEnabled(problems.empty() && checkJobChanges(m_changes));
}

} // namespace bd
