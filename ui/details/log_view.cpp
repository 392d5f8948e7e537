#include "ui/details/log_view.h"

#include "ui/theme.h"
#include <QScrollBar>

namespace bd {
namespace {

constexpr qint64 logTailBytes = qint64(128) << 10;
constexpr int maxArrayIndices = 4'000'000;
constexpr int logFollowMilliseconds = 700;
// On a shared file system, the last lines may appear several seconds after the job ends.
constexpr int maxReadsAfterEnd = 4;

QString getLogTitle(int kind)
{
    return QStringList{LogView::tr("Output"), LogView::tr("Errors"), LogView::tr("Scheduler")}.at(kind);
}

// A pool's tasks have no log files; their output is in the Tasks tab.
int getTaskLogCount(const Job& job)
{
    return usesPool(job.kind) ? 0 : job.partCount();
}

} // namespace

LogView::LogView(Services& services) : m_services(services)
{
    m_task->setObjectName("logTask");
    m_task->setAccessibleName(tr("Task"));
    m_task->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Whole job")) + 44);
    m_task->setKeyboardTracking(false);
    QHBoxLayout* bar = makeRow({m_task});
    bar->addLayout(makeChips(m_chips, "logChip", QStringList(LogKindCount)));
    for (int kind = 0; kind < LogKindCount; ++kind) {
        QPlainTextEdit* view =
            m_logs.emplace_back(makeCodeView(QString("log%1").arg(kind), getLogTitle(kind))).view();
        m_views->addWidget(view);
        // Scrolling away from the end disables following; scrolling back enables it.
        connect(view->verticalScrollBar(), &QScrollBar::actionTriggered, this,
                [this, scroll = view->verticalScrollBar()] {
                    m_follow->setChecked(scroll->sliderPosition() >= scroll->maximum());
                });
    }
    m_views->addWidget(m_matches.view());
    m_status->setObjectName("logStatus");
    m_status->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_follow->setObjectName("logFollow");
    m_follow->setChecked(true);
    m_search->setObjectName("logSearch");
    m_search->setAccessibleName(tr("Search the log"));
    m_search->setPlaceholderText(tr("Search"));
    m_search->setToolTip(tr("Enter goes to the previous match"));
    m_search->addAction(Theme::icon("search", "faint"), QLineEdit::LeadingPosition);
    m_search->setFixedWidth(170);
    bar->addWidget(m_status, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_searchAll, m_search, m_follow})
        bar->addWidget(widget);
    QVBoxLayout* layout = makeColumn({m_views}, {16, 6, 16, 10}, 6);
    layout->insertLayout(0, bar);
    setLayout(layout);

    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &LogView::readNextChunk);
    connect(&m_chips, &QButtonGroup::idClicked, this, [this] { m_hasUserSelection = true; });
    connect(&m_chips, &QButtonGroup::idToggled, this, &LogView::updateSearch);
    connect(m_task, &QSpinBox::valueChanged, this, &LogView::resetView);
    connect(m_search, &QLineEdit::textChanged, this, [this] {
        updateSearch();
        currentLog().view()->moveCursor(QTextCursor::End);
        findPrevious();
    });
    connect(m_search, &QLineEdit::returnPressed, this, &LogView::findPrevious);
    connect(m_searchAll, &QPushButton::clicked, this, &LogView::searchWholeLog);
    connect(m_follow, &QCheckBox::toggled, this, [this](bool following) {
        for (LogText& log : m_logs) {
            log.setFollowing(following);
            if (QScrollBar* scroll = log.view()->verticalScrollBar(); following)
                scroll->setValue(scroll->maximum());
        }
    });
}

void LogView::setJob(const Job& job)
{
    const bool isDifferentJob = job.key != m_job.key || job.directory != m_job.directory ||
                                job.site != m_job.site || job.status.outputPath != m_job.status.outputPath;
    const bool hasChanges = job.status.state != m_job.status.state || job.status.array != m_job.status.array;
    const QSignalBlocker blocker(m_task);
    if (job.key != m_job.key || getTaskLogCount(job) != getTaskLogCount(m_job)) {
        m_task->setNumbering(job);
        m_task->setMaximum(job.isManaged() ? getTaskLogCount(job) : maxArrayIndices);
        m_task->setSpecialValueText(job.isManaged() ? tr("Whole job") : QString());
        m_task->setValue(job.isManaged() ? 1 : job.status.firstTask);
    }
    m_job = job;
    if (isDifferentJob)
        return resetView();
    if (!hasChanges)
        return;
    // A task's log path is known only after the task starts.
    if (!m_follower.hasFoundFile())
        m_files.reset();
    m_readsAfterEnd = 0;
    updateStatusLabels();
    readNextChunk();
}

void LogView::resetView()
{
    m_loader.cancel();
    m_searcher.cancel();
    m_follower = LogFollower();
    m_hasUserSelection = false;
    m_readsAfterEnd = 0;
    m_files.reset();
    m_error.reset();
    for (LogText& log : m_logs)
        log.clear();
    m_chips.button(OutputLog)->setChecked(true);
    m_follow->setChecked(true);
    updateSearch();
    // Debounce, because the user may be moving through the job list.
    m_timer.start(Milliseconds(m_job.status.isArray() ? 250 : 40));
}

template <typename Work, typename Done>
void LogView::runOnSite(BackgroundSlot& slot, const Work& work, const Done& done)
{
    const SiteStatus* siteStatus = m_services.monitor.site(m_job.site);
    slot.start(
        [&services = m_services, job = m_job, work,
         cachedSite =
             siteStatus ? std::optional(siteStatus->site) : std::nullopt](const std::stop_token& stop) {
            return (cachedSite ? *cachedSite : services.backend.findSite(job))
                .and_then([&](const Site& site) {
                    return work(site, OperationContext{&services.unattended, stop});
                });
        },
        done);
}

void LogView::readNextChunk()
{
    if (m_loader.isBusy() || !isVisible() || m_job.key == 0)
        return;
    runOnSite(
        m_loader,
        [&backend = m_services.backend, job = m_job, task = m_task->value(), knownFiles = m_files,
         previous = m_follower](const Site& site, const OperationContext& context) {
            return (knownFiles ? *knownFiles : findLogs(backend, site, job, task, context))
                .and_then([&](const LogFiles& files) {
                    LogFollower follower = knownFiles ? previous : LogFollower(logTailBytes);
                    if (!knownFiles)
                        follower.addFiles(files);
                    return follower.readNext(backend, site, context)
                        .transform([&](const std::vector<LogFollower::Chunk>& chunks) {
                            return ReadResult{files, follower, chunks};
                        });
                });
        },
        [this](const Result<ReadResult>& read) { handleReadResult(read); });
}

void LogView::handleReadResult(const Result<ReadResult>& read)
{
    m_error = read ? std::nullopt : std::optional(read.error());
    if (read) {
        m_files = read->files;
        m_follower = read->follower;
        bool hasNewBytes = false;
        for (const auto& [kind, piece] : read->chunks) {
            m_logs[kind].append(piece);
            hasNewBytes |= !piece.bytes.isEmpty();
        }
        if (hasNewBytes)
            m_matchCount = currentLog().highlightMatches(m_search->text());
    }
    // If no rank or task started, the job-level log has the reason.
    if (read && !m_follower.hasFoundFile() && getTaskLogCount(m_job) > 0 &&
        m_job.status.state == State::Failed && m_task->value() == 1 && !m_task->hasFocus())
        return m_task->setValue(0);
    // Select the error log if it has content and the job failed or has no output.
    const bool showErrors =
        m_logs[ErrorLog].end() > 0 && (m_job.status.state == State::Failed || m_logs[OutputLog].end() == 0);
    if (!m_hasUserSelection)
        m_chips.button(showErrors ? ErrorLog : OutputLog)->setChecked(true);
    updateStatusLabels();

    if (m_error)
        m_timer.start(Seconds(m_files || !m_job.status.isArray() ? 10 : 60));
    else if (isActive(m_job.status.state))
        m_timer.start(logFollowMilliseconds);
    else if (m_readsAfterEnd < maxReadsAfterEnd)
        m_timer.start(logFollowMilliseconds << m_readsAfterEnd++);
}

void LogView::updateSearch()
{
    m_views->setCurrentWidget(currentLog().view());
    m_matchCount = currentLog().highlightMatches(m_search->text());
    updateStatusLabels();
}

void LogView::findPrevious()
{
    QPlainTextEdit* view = currentLog().view();
    if (m_matchCount == 0)
        return;
    m_follow->setChecked(false);
    if (!view->find(m_search->text(), QTextDocument::FindBackward)) {
        view->moveCursor(QTextCursor::End);
        view->find(m_search->text(), QTextDocument::FindBackward);
    }
}

void LogView::searchWholeLog()
{
    const QString text = m_search->text();
    m_matches.clear();
    m_matches.view()->setPlaceholderText(tr("Searching…"));
    m_views->setCurrentWidget(m_matches.view());
    updateStatusLabels();
    runOnSite(
        m_searcher,
        [&backend = m_services.backend, path = m_files->at(m_chips.checkedId()),
         text](const Site& site, const OperationContext& context) {
            return searchLog(backend, site, path, text, context);
        },
        [this, text](const Result<QByteArray>& lines) {
            if (text != m_search->text())
                return;
            m_matches.view()->setPlaceholderText(lines ? tr("No matches.") : lines.error().text());
            m_matches.view()->viewport()->update();
            m_matches.clear();
            m_matches.append({.bytes = lines.value_or(QByteArray())});
            m_matches.highlightMatches(text);
        });
}

void LogView::updateStatusLabels()
{
    const JobStatus& status = m_job.status;
    QString placeholder = isActive(status.state) ? tr("Nothing yet.") : tr("This log is empty.");
    if (!m_files)
        placeholder = m_error ? m_error->text() : tr("Loading…");
    else if (!m_follower.hasFoundFile() || (status.started == 0 && !status.isArray()))
        placeholder = formatMissingLogReason(m_job, m_files->at(OutputLog));
    for (int kind = 0; kind < LogKindCount; ++kind) {
        const LogText& log = m_logs[kind];
        QAbstractButton* chip = m_chips.button(kind);
        chip->setText(log.end() > 0 ? getLogTitle(kind) + " · " + locale().formattedDataSize(log.end(), 0)
                                    : getLogTitle(kind));
        chip->setVisible(kind == OutputLog || log.end() > 0 ||
                         (kind == ErrorLog && m_files && !m_files->at(kind).isEmpty()));
        log.view()->setPlaceholderText(placeholder);
        log.view()->viewport()->update(); // Qt 6.4 does not repaint for a new placeholder
    }

    const bool searching = !m_search->text().isEmpty();
    const bool showsMatches = m_views->currentWidget() == m_matches.view();
    QStringList parts;
    if (m_error)
        parts << tr("Not up to date: %1").arg(m_error->message);
    if (showsMatches)
        parts << tr("Matching lines with line numbers; at most the last %L1").arg(maxLogMatches);
    else if (searching)
        parts << (currentLog().isTruncated() ? tr("%L1 found in this part") : tr("%L1 found"))
                     .arg(m_matchCount);
    else if (currentLog().isTruncated())
        parts << tr("The end of the log");
    m_status->setText(parts.join(" · "));
    setStyleProperty(m_status, "invalid", m_error.has_value());
    m_task->setVisible(m_job.isManaged() ? getTaskLogCount(m_job) > 0 : status.isArray());
    m_follow->setVisible(isActive(status.state));
    m_searchAll->setVisible(searching && m_files && currentLog().isTruncated() && !showsMatches);
}

} // namespace bd
