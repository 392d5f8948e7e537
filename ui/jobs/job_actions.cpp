#include "ui/jobs/job_actions.h"

#include "backend/launch/rerun/rerun.h"
#include "backend/services/fetch.h"
#include "backend/services/open_pool.h"
#include "backend/tracking/pool_lookup.h"
#include "ui/file_dialogs.h"
#include "ui/jobs/clean_up_dialog.h"
#include "ui/jobs/update_dialog.h"
#include <QApplication>
#include <QClipboard>

namespace bd {
namespace {

QString formatJobSelection(const JobList& jobs)
{
    if (jobs.size() == 1)
        return QString("%1 (%2)").arg(jobs.front()->label(), jobs.front()->status.name.simplified().left(60));
    return JobActions::tr("%L1 jobs").arg(jobs.size());
}

JobList getSucceededJobs(const std::vector<ActionOutcome>& outcomes)
{
    JobList done;
    for (const ActionOutcome& outcome : outcomes) {
        if (outcome.status == ActionOutcome::Done)
            done.push_back(outcome.job);
    }
    return done;
}

} // namespace

JobActions::JobActions(Services& services, JobsModel& model, JobsTable* table, Banner* banner,
                       Transfers* transfers)
    : QObject(table), m_services(services), m_model(model), m_table(table), m_banner(banner),
      m_transfers(transfers)
{
    const std::initializer_list<std::tuple<Action::Type, const char*, QString, QString>> actions{
        {Action::Cancel, "cancel", tr("&Cancel…"), tr("Del")},
        {Action::Hold, "hold", tr("&Hold"), tr("Ctrl+H")},
        {Action::Release, "release", tr("&Release"), tr("Ctrl+R")},
        {Action::Promote, "promote", tr("&Promote: start before my other jobs"), tr("Ctrl+Shift+Up")},
        {Action::Demote, "demote", tr("De&mote: start after my other jobs"), tr("Ctrl+Shift+Down")},
        {Action::Update, "update", tr("Ch&ange settings…"), tr("F2")},
        {Action::Destroy, "destroy", tr("&Destroy…"), tr("Shift+Del")}};
    for (const auto& [action, name, text, shortcut] : actions)
        m_actions[action] =
            addAction(m_selectionActions, name, text, shortcut, [this, action] { confirmAndRun(action); });
    m_forget = addAction(m_selectionActions, "forget", tr("For&get…"), {}, [this] { confirmAndForget(); });
    addAction(m_selectionActions, "", {}, {}, [] {})->setSeparator(true);
    addLaunchActions();
    addPoolActions();
    m_fetch = addAction(m_selectionActions, "fetch", tr("&Fetch results…"), tr("Ctrl+D"),
                        [this] { fetch(*m_table->currentJob(), {}); });
    m_copy = addAction(m_selectionActions, "copy", tr("Cop&y"), tr("Ctrl+C"), [this] {
        m_services.background.run(
            this,
            [jobs = m_table->selectedJobs(), columns = m_table->visibleColumns(), moment = m_model.moment()](
                const std::stop_token&) { return formatJobsAsCsv(jobs, columns, moment, '\t'); },
            [](const QString& text) { QApplication::clipboard()->setText(text); });
    });
    addAction(m_listActions, "export", tr("E&xport the list as CSV…"), tr("Ctrl+E"),
              [this] { exportList(); });
    addAction(m_listActions, "cleanUp", tr("Clean &up old jobs…"), {}, [this] {
        auto* dialog = new CleanUpDialog(m_services, m_model.filter().site, m_table);
        connect(dialog, &CleanUpDialog::chosen, this, [this](const CleanUp& plan, bool includeUnfetched) {
            run({Action::Destroy}, plan.selectJobs(includeUnfetched).jobs,
                [=](const std::vector<ActionOutcome>& outcomes) {
                    return tr("Freed %1.")
                        .arg(formatSize(plan.excludeUndestroyed(outcomes).selectJobs(includeUnfetched).size));
                });
        });
        dialog->open();
    });
    // In a log view, these shortcuts apply to the text.
    for (QAction* action : {m_copy, m_actions[Action::Cancel], m_actions[Action::Destroy]})
        action->setShortcutContext(Qt::WidgetShortcut);
    table->addActions(m_selectionActions);
    table->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void JobActions::addLaunchActions()
{
    for (const bool failedOnly : {false, true}) {
        m_reruns.push_back(addAction(
            m_selectionActions, failedOnly ? "rerunFailed" : "rerun",
            failedOnly ? tr("Rerun fai&led tasks") : tr("Reru&n"), {}, [this, failedOnly] {
                const JobRef job = m_table->currentJob();
                m_transfers->run(
                    this, tr("Resubmitting %1").arg(job->label()),
                    [&backend = m_services.backend, job, failedOnly](const OperationContext& context) {
                        return rerunJob(backend, *job, failedOnly, context);
                    },
                    [this](const Result<Submission>& submission) {
                        submission ? Q_EMIT submitted(*submission) : m_banner->showError(submission.error());
                    });
            }));
    }
    m_edit = addAction(m_selectionActions, "edit", tr("Ed&it and resubmit"), tr("Ctrl+O"),
                       [this] { Q_EMIT editRequested(*m_table->currentJob()); });
}

void JobActions::addPoolActions()
{
    m_usePool = addAction(m_selectionActions, "usePool", tr("Submit &work to this pool…"), {},
                          [this] { Q_EMIT poolJobRequested(*m_table->currentJob()); });
    m_closePool = addAction(m_selectionActions, "closePool", tr("Clo&se this pool"), {}, [this] {
        const JobRef pool = m_table->currentJob();
        m_transfers->run(
            this, tr("Closing %1").arg(pool->label()),
            [&backend = m_services.backend, pool](const OperationContext& context) {
                return bd::closePool(backend, *pool, context);
            },
            [this, pool](const Result<JobList>& pooledJobs) {
                if (!pooledJobs)
                    return m_banner->showError(pooledJobs.error());
                pooledJobs->empty()
                    ? m_banner->hide()
                    : m_banner->showMessage(Banner::Neutral,
                                            {.message = formatPoolClosing(*pool, *pooledJobs)});
                m_services.monitor.pollNow(pool->site);
            });
    });
}

QAction* JobActions::addAction(QList<QAction*>& list, const char* name, const QString& text,
                               const QString& shortcut, const std::function<void()>& handler)
{
    auto* action = new QAction(text, this);
    action->setObjectName(QString("action.") + name);
    action->setShortcut(shortcut);
    action->setShortcutVisibleInContextMenu(true);
    connect(action, &QAction::triggered, this, handler);
    list << action;
    return action;
}

bool JobActions::isApplicable(Action::Type action, const Job& job) const
{
    if (!isActionApplicable(action, job))
        return false;
    const SiteStatus* status = m_services.monitor.site(job.site);
    return !status || job.status.state == State::Draft ||
           status->site.getCapabilities().supportsAction(action);
}

void JobActions::refresh()
{
    const JobList jobs = m_table->isVisible() ? m_table->selectedJobs() : JobList();
    for (const auto& [action, menuItem] : m_actions.asKeyValueRange())
        menuItem->setEnabled(
            std::ranges::any_of(jobs, [&](const JobRef& job) { return isApplicable(action, *job); }));
    const Job* managedJob = jobs.size() == 1 && jobs.front()->isManaged() ? jobs.front().get() : nullptr;
    m_fetch->setEnabled(managedJob && managedJob->status.started > 0);
    m_edit->setEnabled(managedJob);
    for (QAction* action : {m_usePool, m_closePool})
        action->setEnabled(managedJob && acceptsJobs(*managedJob));
    rerun(false)->setEnabled(managedJob && managedJob->status.state != State::Draft &&
                             !isActive(managedJob->status.state));
    rerun(true)->setEnabled(rerun(false)->isEnabled() &&
                            managedJob->status.array.finished < managedJob->status.array.total);
    m_forget->setEnabled(!std::ranges::all_of(jobs, &Job::isAnotherUsers));
    m_copy->setEnabled(!jobs.empty());
    m_listActions.first()->setEnabled(m_table->isVisible());
}

void JobActions::confirmAndRun(Action::Type action)
{
    JobList jobs = m_table->selectedJobs();
    const size_t skippedCount =
        std::erase_if(jobs, [this, action](const JobRef& job) { return !isApplicable(action, *job); });
    const QString skippedNote =
        skippedCount == 0
            ? QString()
            : ' ' + tr("This action does not apply to the other %L1 selected.").arg(skippedCount);
    const bool isSingleJob = jobs.size() == 1;
    const QString rejectText = isSingleJob ? tr("Keep it") : tr("Keep them");
    const auto proceed = [this, action, jobs] { run({action}, jobs); };
    if (action == Action::Cancel) {
        showConfirmation(m_table, tr("Cancel %1?").arg(formatJobSelection(jobs)),
                         tr("Unsaved progress is lost. Logs and files are kept.") + skippedNote,
                         isSingleJob ? tr("Cancel the job") : tr("Cancel the jobs"), rejectText, proceed);
    } else if (action == Action::Destroy) {
        QString detail = std::ranges::any_of(jobs, &Job::isManaged)
                             ? tr("A job’s directory is deleted, with its logs and results. Working "
                                  "directories are not affected.")
                             : tr("Only Batchdeck’s record is deleted. The files are kept.");
        if (std::ranges::any_of(jobs, [](const JobRef& job) { return isActive(job->status.state); }))
            detail.prepend(tr("Active jobs are cancelled first.") + ' ');
        showConfirmation(m_table, tr("Destroy %1?").arg(formatJobSelection(jobs)), detail + skippedNote,
                         tr("Destroy"), rejectText, proceed);
    } else if (action == Action::Update) {
        const SiteStatus* status = jobs.empty() ? nullptr : m_services.monitor.site(jobs.front()->site);
        auto* dialog = new UpdateDialog(formatJobSelection(jobs), jobs,
                                        status ? status->site.settings : Profile(), m_table);
        connect(dialog, &UpdateDialog::chosen, this, [this, jobs](const JobChanges& changes) {
            run({.type = Action::Update,
                 .mayShortenRunningJob = shortensRunningJob(changes, jobs),
                 .changes = changes},
                jobs);
        });
        dialog->open();
    } else {
        proceed();
    }
}

void JobActions::runOnTask(Action::Type action, const Job& job, int index)
{
    const auto proceed = [this, action, index, jobs = JobList{std::make_shared<const Job>(job)}] {
        run({action, ArrayIndices(std::vector{index})}, jobs);
    };
    if (action != Action::Cancel)
        return proceed();
    showConfirmation(m_table, tr("Cancel task %1 of %2?").arg(index).arg(job.label()),
                     tr("The other tasks continue."), tr("Cancel the task"), tr("Keep it"), proceed);
}

void JobActions::confirmAndForget()
{
    JobList jobs = m_table->selectedJobs();
    std::erase_if(jobs, [](const JobRef& job) { return job->isAnotherUsers(); });
    showConfirmation(
        m_table, tr("Forget %1?").arg(formatJobSelection(jobs)),
        tr("Only the record on this computer is deleted. Nothing on the cluster is cancelled or deleted, so "
           "use this for a cluster that no longer exists."),
        tr("Forget"), tr("Keep"), [this, jobs] {
            m_services.background.runAction(
                this,
                [&backend = m_services.backend, jobs](const std::stop_token&) {
                    return forgetJobs(backend, jobs);
                },
                [this](const std::vector<ActionOutcome>& outcomes) {
                    const std::vector<Error> problems = collectActionErrors(Action::Destroy, outcomes);
                    problems.empty() ? m_banner->hide() : m_banner->showError(problems.front());
                });
        });
}

void JobActions::run(const Action& action, const JobList& jobs,
                     const std::function<QString(const std::vector<ActionOutcome>&)>& summary)
{
    m_transfers->run(
        this, tr("Working on %1").arg(formatJobSelection(jobs)),
        [&backend = m_services.backend, action, jobs](const OperationContext& context) {
            return applyJobAction(backend, action, jobs, context);
        },
        [this, action = action.type, tasks = action.tasks,
         summary](const std::vector<ActionOutcome>& outcomes) {
            const JobList done = getSucceededJobs(outcomes);
            const QString successMessage =
                done.empty() ? QString()
                             : tr("%1: %2.").arg(
                                   tasks.isEmpty()
                                       ? formatJobSelection(done)
                                       : tr("Task %1 of %2").arg(tasks.toString(), formatJobSelection(done)),
                                   formatActionPastTense(action)) +
                                   (summary ? ' ' + summary(outcomes) : QString());
            const std::vector<Error> problems = collectActionErrors(action, outcomes);
            // The table already shows the result of other actions.
            if (problems.empty() &&
                (summary || done.size() > 1 || !tasks.isEmpty() || action == Action::Update ||
                 action == Action::Promote || action == Action::Demote))
                m_banner->showMessage(Banner::Good, {.message = successMessage});
            else if (problems.empty())
                m_banner->hide();
            Error combinedError;
            for (const Error& problem : problems)
                combinedError = {problem.kind, (combinedError.message + '\n' + problem.text()).trimmed(),
                                 successMessage, (combinedError.raw + '\n' + problem.raw).trimmed()};
            if (!problems.empty())
                m_banner->showMessage(Banner::Warning, combinedError);
            // The action has just queried the site, so poll only for state changes that are still in
            // progress.
            QSet<QString> sites;
            for (const JobRef& job : action == Action::Cancel || action == Action::Release ? done : JobList())
                sites << job->site;
            for (const QString& site : sites)
                m_services.monitor.pollNow(site);
        });
}

void JobActions::fetch(const Job& job, const std::optional<WrittenFile>& file)
{
    chooseFiles(m_table,
                file ? tr("Choose a destination for %1").arg(file->name)
                     : tr("Choose where to create the directory %1").arg(job.label()),
                true, [this, job, file](const QStringList& chosen) {
                    fetchInto(job, file, file ? chosen.first() : chosen.first() + '/' + job.label(), false);
                });
}

void JobActions::fetchInto(const Job& job, const std::optional<WrittenFile>& file, const QString& directory,
                           bool overwrite)
{
    m_banner->hide();
    m_transfers->run(
        this, tr("Fetching from %1").arg(job.label()),
        [&backend = m_services.backend, job, file, directory, overwrite](const OperationContext& context) {
            return file ? fetchFile(backend, job, *file, directory, overwrite, context)
                        : fetchJob(backend, job, directory, overwrite, context);
        },
        [this, job, file, directory](const Result<FetchReport>& fetched) {
            if (!fetched && fetched.error().kind == Error::Stopped)
                return m_banner->showMessage(
                    Banner::Neutral,
                    {.message = tr("Cancelled. No partial files were left in %1.").arg(directory)});
            if (!fetched)
                return m_banner->showError(fetched.error());
            const QString warnings =
                (fetched->formatProblems() + '\n' + fetched->formatAmbiguity()).trimmed();
            m_banner->showMessage(
                fetched->kept.isEmpty() && warnings.isEmpty() ? Banner::Good : Banner::Warning,
                {.message = job.label() + ": " + fetched->toDisplayString(directory), .hint = warnings});
            if (!fetched->kept.isEmpty())
                showConfirmation(m_table, tr("Replace the files that differ?"),
                                 fetched->kept.mid(0, 12).join(", "), tr("Replace"), tr("Keep mine"),
                                 [this, job, file, directory] { fetchInto(job, file, directory, true); });
        });
}

void JobActions::exportList()
{
    // The byte-order mark tells spreadsheets that it is UTF-8.
    const auto csv = [view = m_model.snapshot(), columns = m_table->visibleColumns(),
                      moment = m_model.moment()] {
        return QByteArray("\xEF\xBB\xBF" + formatJobsAsCsv(view->rows, columns, moment).toUtf8());
    };
    saveToChosenFile(m_table, m_services.background, "jobs.csv", csv,
                     [this, count = m_model.rowCount()](const Result<>& saved) {
                         saved
                             ? m_banner->showMessage(
                                   Banner::Good, {.message = tr("Saved the list, with %L1 rows.").arg(count)})
                             : m_banner->showError(saved.error());
                     });
}

} // namespace bd
