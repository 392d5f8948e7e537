#include "ui/launcher/launcher_page.h"

#include "backend/formats/job_file.h"
#include "backend/formats/submit_flags.h"
#include "backend/launch/examples.h"
#include "backend/launch/job_script.h"
#include "backend/launch/prepare.h"
#include "backend/schedulers/limits.h"
#include "core/files.h"
#include "ui/file_dialogs.h"
#include "ui/script_view.h"

#include <QMenu>
#include <QTabWidget>
#include <ranges>

namespace bd {
namespace {

constexpr qsizetype maxRecentJobs = 15;

} // namespace

LauncherPage::LauncherPage(Services& services, const JobsModel& jobs)
    : m_services(services), m_form(new JobForm(services)), m_transfers(new Transfers(services)),
      m_script(makeScriptView("scriptPreview"))
{
    auto* previews = new QTabWidget;
    previews->setObjectName("previewTabs");
    previews->addTab(makePanel(makeColumn({m_script}, {10, 10, 10, 10})), tr("Script"));
    previews->addTab(makePanel(makeColumn({m_commandLine}, {10, 10, 10, 10})), tr("Command line"));
    m_script->setPlaceholderText(tr("Preview of the job script"));
    m_commandLine->setPlaceholderText(tr("The equivalent bdeck command"));
    QHBoxLayout* body = makeRow({});
    body->setSpacing(0);
    QWidget* form = makeScrollArea(m_form);
    form->setMinimumWidth(540);
    body->addWidget(form, 5);
    body->addWidget(makePanel(makeColumn({previews}, {0, 4, 0, 0}), "left"), 3);
    QVBoxLayout* layout = makeColumn({makeHeader(jobs), makeFooter()});
    layout->insertLayout(1, body, 1);
    setLayout(layout);

    connect(m_form, &JobForm::changed, this, &LauncherPage::rebuildSpec);
    connect(&services.monitor, &Monitor::profilesChanged, this, [this] {
        m_form->setProfiles(m_services.monitor.profiles(), m_services.monitor.defaultProfile());
    });
    showStatus();
}

QWidget* LauncherPage::makeHeader(const JobsModel& jobs)
{
    QPushButton* examples = makeMenuButton("jobExamples", tr("Examples"));
    for (const QString& name : listExampleNames())
        examples->menu()->addAction(getExampleTitle(name), this, [this, name] {
            load(loadExampleRequest(name, m_services.backend.jobs.directory()));
        });

    QPushButton* recent = makeMenuButton("recentJobs", tr("From a recent job"));
    connect(recent->menu(), &QMenu::aboutToShow, this, [this, &jobs, menu = recent->menu()] {
        menu->clear();
        for (const auto view = jobs.snapshot(); const JobRef& job : view->stored | std::views::reverse) {
            if (job->isManaged() && menu->actions().size() < maxRecentJobs)
                menu->addAction(QString("%1  %2 · %3")
                                    .arg(job->label(), job->status.name.simplified().left(40), job->profile)
                                    .replace('&', "&&"),
                                this, [this, job] { loadJob(*job); });
        }
        if (menu->isEmpty())
            menu->addAction(tr("No recent jobs"))->setEnabled(false);
    });

    QPushButton* file = makeMenuButton("jobFileMenu", tr("Job file"));
    file->menu()->addAction(tr("Open…"), this, [this] {
        chooseFile(this, tr("Open a job file"), QDir::homePath(),
                   [this](const QString& path) { load(readJobFile(path)); });
    });
    QAction* save = file->menu()->addAction(tr("Save as…"), this, &LauncherPage::saveJobFile);
    connect(m_form, &JobForm::changed, save,
            [this, save] { save->setEnabled(m_form->request().has_value()); });
    QPushButton* clear = makeButton("clearJob", tr("Clear"));
    connect(clear, &QPushButton::clicked, this, [this] { load(JobRequest()); });
    return makePanel(makeRow({m_title, nullptr, examples, recent, file, clear}, barMargins), "bottom");
}

QWidget* LauncherPage::makeFooter()
{
    m_status->setObjectName("launcherStatus");
    m_status->setWordWrap(true);
    m_status->setMinimumWidth(1);
    m_submit->setShortcut(QKeySequence(tr("Ctrl+Return")));
    m_submit->setToolTip(m_submit->shortcut().toString(QKeySequence::NativeText));
    QHBoxLayout* footer = makeRow({m_status, m_saveDraft, m_submit}, barMargins);
    footer->setStretchFactor(m_status, 1);
    connect(m_submit, &QPushButton::clicked, this, [this] { submit(false); });
    connect(m_saveDraft, &QPushButton::clicked, this, [this] { submit(true); });
    return makePanel(makeColumn({m_banner, m_transfers, makePanel(footer)}), "top");
}

void LauncherPage::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        m_form->setFocus();
}

void LauncherPage::load(const Result<JobRequest>& request, const std::optional<Job>& draft)
{
    if (!request)
        return m_banner->showError(request.error());
    m_draft = draft;
    m_form->load(*request);
    if (request->profile.isEmpty() || request->profile == m_form->profile().name)
        m_banner->hide();
    else
        m_banner->showMessage(
            Banner::Warning,
            {.message = tr("The job is for the profile %1, which you do not have.").arg(request->profile),
             .hint = tr("Check the selected profile.")});
    showStatus();
}

void LauncherPage::loadJob(const Job& job)
{
    load(parseStoredRequest(job), job.status.state == State::Draft ? std::optional(job) : std::nullopt);
}

void LauncherPage::saveJobFile()
{
    const JobRequest request = *m_form->request();
    chooseFileToSave(this, "job.yaml", [this, request](const QString& path) {
        const auto saved = writeAtomically(path, jobToYaml(request, QFileInfo(path).absolutePath()));
        saved ? m_banner->showMessage(Banner::Good, {.message = tr("Saved %1.").arg(path)})
              : m_banner->showError(saved.error());
    });
}

// Building the spec reads the task list and attached directories, so it runs in the background, one at a
// time.
void LauncherPage::rebuildSpec()
{
    const Result<JobRequest> request = m_form->request();
    if (!request) {
        m_spec = fail(request);
        return showPreview();
    }
    if (std::exchange(m_isBuildingSpec, true))
        return;
    m_services.background.run(
        this,
        [request, profile = m_form->profile()](const std::stop_token&) {
            return buildJobSpec(profile, *request).transform([](JobSpec spec) {
                return std::make_shared<const JobSpec>(std::move(spec));
            });
        },
        [this, request, profile = m_form->profile()](const Result<std::shared_ptr<const JobSpec>>& spec) {
            m_isBuildingSpec = false;
            if (request != m_form->request() || profile != m_form->profile())
                return rebuildSpec();
            m_spec = spec;
            showPreview();
            readClusterScript();
        });
}

// The first spec omits the directives of a script that may be remote, so that the preview never waits for the
// connection.
void LauncherPage::readClusterScript()
{
    const std::shared_ptr<const JobSpec> localSpec = m_spec.value_or(nullptr);
    if (!localSpec || localSpec->request.script.isEmpty() || localSpec->unresolvedRemotePaths.isEmpty() ||
        std::exchange(m_isReadingScript, true))
        return;
    m_services.background.run(
        this,
        [&services = m_services, localSpec, profile = m_form->profile()](const std::stop_token& stop) {
            return buildJobSpecWithRemoteFiles(services.backend, profile, localSpec->request,
                                               {&services.unattended, stop})
                .transform([](JobSpec spec) { return std::make_shared<const JobSpec>(std::move(spec)); });
        },
        [this, localSpec](const Result<std::shared_ptr<const JobSpec>>& spec) {
            m_isReadingScript = false;
            if (m_spec.value_or(nullptr) != localSpec)
                return readClusterScript();
            if (spec || spec.error().kind == Error::BadInput)
                m_spec = spec;
            showPreview();
        });
}

void LauncherPage::showPreview()
{
    const JobSpec* spec = m_spec.value_or(nullptr).get();
    // Setting the same text would reset the selection and scroll position.
    const auto setTextIfChanged = [](QPlainTextEdit* view, const QString& text) {
        if (view->toPlainText() != text)
            view->setPlainText(text);
    };
    setTextIfChanged(m_script, spec ? buildPreviewScript(*spec) : QString());
    setTextIfChanged(m_commandLine, spec ? formatCommandLine(spec->request) : QString());
    m_form->updateFromSpec(spec);
    showStatus();
}

void LauncherPage::showStatus()
{
    const JobSpec* spec = m_spec.value_or(nullptr).get();
    const DetectedEnvironment* detected = spec && spec->getKind() != JobKind::Pooled && isVisible()
                                              ? m_services.detectionCache.getEnvironment(m_form->profile())
                                              : nullptr;
    const auto overLimits = detected ? checkQueueLimits(spec->effectiveSettings, detected->clusterInfo,
                                                        spec->minRanks + spec->allocation.coordinators)
                                     : std::vector<FieldProblem>();
    const bool fits = detected && overLimits.empty() &&
                      findSelectedQueue(spec->effectiveSettings, detected->clusterInfo) &&
                      !getScheduler(detected->scheduler).descriptor.runsOnHost;
    QString text;
    if (m_isSubmitting)
        text = tr("Submitting…");
    else if (!spec)
        text = m_spec.error().text().trimmed();
    else if (!overLimits.empty())
        text = tr("%1 The job may be rejected, or never start.").arg(overLimits.front().error.message);
    else
        text =
            (fits ? tr("Ready to submit to %1; it fits the queue’s limits.") : tr("Ready to submit to %1."))
                .arg(spec->getKind() == JobKind::Pooled ? spec->request.on : spec->request.profile);
    m_status->setText(spec && !m_isSubmitting ? (QStringList{text} + spec->notes).join(' ') : text);
    setStyleProperty(m_status, "invalid", spec ? !overLimits.empty() : !m_spec.error().message.isEmpty());
    setStyleProperty(m_status, "good", fits && spec->notes.isEmpty() && !m_isSubmitting);
    m_title->setText(m_draft ? tr("Draft %1").arg(m_draft->label()) : tr("New job"));
    m_submit->setEnabled(spec && !m_isSubmitting);
    m_saveDraft->setEnabled(spec && !m_isSubmitting);
}

void LauncherPage::submit(bool asDraft)
{
    m_isSubmitting = true;
    m_banner->hide();
    showStatus();
    m_transfers->run(
        this, tr("Uploading"),
        [&backend = m_services.backend, request = *m_form->request(), profile = m_form->profile(),
         draft = m_draft, asDraft](const OperationContext& context) {
            const Job* replaced = draft ? &*draft : nullptr;
            if (!asDraft)
                return submitRequest(backend, request, context, replaced);
            return buildJobSpec(profile, request)
                .and_then([&](const JobSpec& spec) { return saveDraft(backend, spec, replaced); })
                .transform([](const Job& job) { return Submission{job}; });
        },
        [this](const Result<Submission>& submission) {
            m_isSubmitting = false;
            if (submission)
                m_draft.reset();
            showStatus();
            if (!submission && submission.error().kind == Error::Stopped)
                m_banner->showMessage(Banner::Neutral, {.message = tr("Cancelled. Nothing was submitted.")});
            else if (!submission)
                m_banner->showError(submission.error());
            else if (submission->wasRejected)
                m_banner->showError(submission->problem.value_or(Error()));
            else
                Q_EMIT submitted(*submission);
        });
}

} // namespace bd
