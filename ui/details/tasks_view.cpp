#include "ui/details/tasks_view.h"

#include "backend/presentation/job_formatting.h"

#include <QMenu>

namespace bd {
namespace {

constexpr std::array legendStates{State::Finished, State::Running,   State::Failed,
                                  State::Queued,   State::Cancelled, State::Unknown};

// Formats `details` with ANSI colour codes, which LogText renders.
QByteArray formatTaskText(const TaskDetails& details, const QString& failureReason)
{
    const auto colourise = [](const char* code, const QByteArray& text) -> QByteArray {
        return text.isEmpty() ? text
                              : QByteArray("\x1b[") + code + 'm' +
                                    (text.endsWith('\n') ? text.chopped(1) : text) + "\x1b[0m\n";
    };
    const auto addTitle = [](const QString& title, const QByteArray& text) -> QByteArray {
        return text.isEmpty() ? text : title.toUtf8() + text;
    };
    return colourise("1", addTitle(TasksView::tr("Input: "), details.input.toUtf8())) +
           colourise("1;31", failureReason.toUtf8()) + colourise("1", details.sharedLogNotice.toUtf8()) +
           colourise("0", details.output) +
           colourise("31", addTitle(TasksView::tr("Errors: "), details.errors)) +
           colourise("1", addTitle(TasksView::tr("Result: "), details.value));
}

} // namespace

TasksView::TasksView(Services& services, JobActions& actions)
    : m_services(services), m_journal(services, this),
      m_rerunFailed(makeActionButton(actions.rerun(true), "rerunFailed", tr("Rerun failed")))
{
    m_title->setObjectName("taskTitle");
    m_taskInfo->setObjectName("taskFacts");
    m_onlyFailed->setCheckable(true);
    m_text.setFollowing(false);
    m_legend->setSpacing(5);
    for (size_t i = 0; i < legendStates.size(); ++i) {
        m_legend->addWidget(new QLabel);
        m_legend->addWidget(makeLabel({}, "hint"));
    }
    m_legend->addStretch(1);
    QWidget* legend = makePanel(m_legend);
    legend->setObjectName("taskCounts");
    legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    QVBoxLayout* left = makeColumn({m_grid, legend}, {}, 6);
    left->addLayout(makeRow({m_onlyFailed, nullptr, m_rerunFailed,
                             makeActionButton(actions.rerun(false), "rerunAll", tr("Rerun all"))}));
    QHBoxLayout* header = makeRow({m_title, m_state, m_taskInfo, m_taskMenu});
    header->setStretchFactor(m_taskInfo, 1);
    QVBoxLayout* right = makeColumn({m_text.view()}, {}, 6);
    right->insertLayout(0, header);
    QHBoxLayout* layout = makeRow({}, {14, 8, 16, 8});
    layout->setSpacing(12);
    layout->addLayout(left, 1);
    layout->addLayout(right, 1);
    setLayout(layout);

    for (const auto& [action, name, text] : {std::tuple(Action::Cancel, "cancelTask", tr("&Cancel…")),
                                             {Action::Hold, "holdTask", tr("&Hold")},
                                             {Action::Release, "releaseTask", tr("&Release")}})
        m_taskMenu->menu()
            ->addAction(text, this,
                        [this, &actions, action] {
                            actions.runOnTask(action, m_job,
                                              ArrayIndices(m_job.arrayIndices).getIndex(m_grid->current()));
                        })
            ->setObjectName(QString("action.") + name);
    m_taskMenu->hide();

    m_loadTimer.setSingleShot(true);
    m_loadTimer.setInterval(60);
    connect(&m_journal, &JournalFollower::read, this, &TasksView::applyJournalChunk);
    connect(&m_journal, &JournalFollower::failed, this,
            [this](const Error& error) { m_taskInfo->setText(tr("Not up to date: %1").arg(error.message)); });
    connect(&m_loadTimer, &QTimer::timeout, this, &TasksView::loadTaskDetails);
    connect(m_onlyFailed, &QPushButton::toggled, m_grid, &TaskGrid::showOnlyFailed);
    connect(m_grid, &TaskGrid::currentChanged, this, [this] {
        m_hasUserSelection = true;
        m_text.clear();
        m_loadedTask.reset();
        updateTaskHeader();
    });
}

void TasksView::setJob(const Job& job)
{
    m_job = job;
    if (!m_journal.setJob(job))
        return;
    m_tasks = TaskTable(job.partCount());
    m_onlyFailed->setChecked(false);
    m_grid->setCurrent(0);
    m_hasUserSelection = false;
    m_grid->refresh();
    updateCounts();
}

void TasksView::choose(int task)
{
    m_hasUserSelection = true;
    m_onlyFailed->setChecked(false);
    m_grid->setCurrent(task);
    m_grid->setFocus();
}

void TasksView::applyJournalChunk(const JournalChunk& piece, State jobState)
{
    if (m_tasks.total() == 0)
        return;
    m_tasks.add(piece.entries);
    // Until the whole journal is read, tasks without an entry must not count as never run.
    m_tasks.setJobState(piece.hasMore ? State::Running : jobState);
    m_grid->refresh();
    updateCounts();
    updateTaskHeader();
}

void TasksView::updateCounts()
{
    QMap<State, int> counts;
    int firstFailed = 0;
    m_tasks.forEachRun([&](int first, int count, State state) {
        counts[state] += count;
        firstFailed = firstFailed == 0 && state == State::Failed ? first : firstFailed;
    });
    const QStringList labelFormats{tr("%L1 finished"), tr("%L1 running"),   tr("%L1 failed"),
                                   tr("%L1 waiting"),  tr("%L1 never ran"), tr("%L1 unknown")};
    QStringList descriptions;
    for (int i = 0; const State state : legendStates) {
        auto* mark = static_cast<QLabel*>(m_legend->itemAt(2 * i)->widget());
        auto* text = static_cast<QLabel*>(m_legend->itemAt(2 * i + 1)->widget());
        mark->setPixmap(TaskGrid::renderStateIcon(state, 10, devicePixelRatio()));
        text->setText(labelFormats[i++].arg(counts[state]) + "  ");
        mark->setVisible(counts[state] > 0);
        text->setVisible(counts[state] > 0);
        descriptions << (counts[state] > 0 ? QStringList{text->text().trimmed()} : QStringList());
    }
    m_legend->parentWidget()->setAccessibleDescription(descriptions.join(", "));
    m_onlyFailed->setEnabled(firstFailed > 0 || m_onlyFailed->isChecked());
    m_rerunFailed->setVisible(m_job.kind != JobKind::Parallel);
    if (!m_hasUserSelection && m_tasks.total() > 0 && m_grid->current() != std::max(firstFailed, 1)) {
        m_grid->setCurrent(std::max(firstFailed, 1));
        m_hasUserSelection = false;
    }
}

void TasksView::updateTaskHeader()
{
    const int task = m_grid->current();
    if (task == 0)
        return;
    const State state = m_tasks.getState(task);
    m_title->setText(m_job.kind == JobKind::Parallel
                         ? tr("Rank %1").arg(task - 1)
                         : tr("Task %L1").arg(ArrayIndices(m_job.arrayIndices).getIndex(task)));
    const SiteStatus* site = m_services.monitor.site(m_job.site);
    m_taskMenu->setVisible(m_job.kind == JobKind::Tasks && isActive(state) && site &&
                           site->site.scheduler().getElementControl());
    for (QAction* action : m_taskMenu->menu()->actions().mid(1))
        action->setEnabled(state == State::Queued);
    m_state->setLook(StateLook::of(state, false));
    QStringList infoParts;
    // A task that was cancelled before its start has no host.
    if (const auto entry = m_tasks.findEntry(task); entry && entry->host != "-") {
        if (entry->now != State::Queued)
            infoParts << (entry->worker > 0 ? tr("worker %1 on %2").arg(entry->worker).arg(entry->host)
                                            : entry->host);
        if (entry->now == State::Running)
            infoParts << tr("since %1").arg(formatTimestamp(qint64(entry->time), m_services.backend.now()));
        else if (entry->now != State::Queued)
            infoParts << (entry->seconds < 1 ? tr("under a second")
                                             : formatDuration(Seconds(qint64(entry->seconds))));
        if (entry->now == State::Failed)
            infoParts << tr("exit %1").arg(entry->exitCode);
    }
    m_taskInfo->setText(infoParts.join(" · "));
    if (state == State::Running || m_loadedTask != std::pair(task, state))
        m_loadTimer.start();
}

void TasksView::loadTaskDetails()
{
    const int task = m_grid->current();
    if (task == 0 || m_job.directory.isEmpty())
        return;
    m_loadedTask = {task, m_tasks.getState(task)};
    m_services.background.run(
        this,
        [&services = m_services, job = m_job, task,
         entry = m_tasks.findEntry(task)](const std::stop_token& stop) {
            return readTaskDetails(services.backend, job, task, entry, {&services.unattended, stop});
        },
        [this, task, directory = m_job.directory](const Result<TaskDetails>& details) {
            if (directory != m_job.directory || task != m_grid->current())
                return;
            if (!details)
                m_loadedTask.reset();
            const auto entry = m_tasks.findEntry(task);
            const QByteArray text =
                details ? formatTaskText(*details, entry ? entry->toDisplayString() : QString())
                        : details.error().text().toUtf8();
            if (text.size() != m_text.end()) {
                m_text.clear();
                m_text.append({.bytes = text});
            }
        });
}

} // namespace bd
