#include "ui/jobs/jobs_toolbar.h"

#include "ui/theme.h"

namespace bd {

JobsToolbar::JobsToolbar(Services& services, const JobActions& actions, JobsTable& table)
    : m_services(services)
{
    setProperty("edge", "bottom");
    m_search->setObjectName("jobSearch");
    m_search->setPlaceholderText(tr("Search name, id, node…"));
    m_search->setToolTip(tr("By name, job, id, user, cluster, queue or node (Ctrl+F)"));
    m_search->setAccessibleName(tr("Search the jobs"));
    m_search->addAction(Theme::icon("search", "faint"), QLineEdit::LeadingPosition);
    m_search->setMinimumWidth(110);
    m_search->setMaximumWidth(240);
    m_chipPanel = makePanel(makeChips(m_chips, "chip", QStringList(JobListSnapshot::GroupCount)));

    makePollingActions();
    QPushButton* hold = makeActionButton(actions.getAction(Action::Hold), "holdJob", tr("Hold"));
    QPushButton* release = makeActionButton(actions.getAction(Action::Release), "releaseJob", tr("Release"));
    QPushButton* more = makeMenuButton("moreForJobs", tr("More"));
    more->menu()->addActions(actions.selectionActions());
    more->menu()->addSeparator();
    more->menu()->addActions(actions.listActions());
    more->menu()->addMenu(table.columnMenu());
    more->menu()->addSeparator();
    more->menu()->addActions(m_pollingActions);
    m_buttons =
        makePanel(makeRow({makeUserFilterButton(table),
                           makeActionButton(actions.getAction(Action::Cancel), "cancelJob", tr("Cancel")),
                           hold, release, makeActionButton(actions.fetch(), "fetchJob", tr("Fetch")), more}));
    m_buttons->layout()->setSpacing(6);
    // Hold and Release share one position.
    release->hide();
    const auto updateHoldButtons = [hold, release] {
        const bool showsRelease = release->isEnabled() && !hold->isEnabled();
        hold->setHidden(showsRelease);
        release->setVisible(showsRelease);
    };
    for (const Action::Type action : {Action::Hold, Action::Release})
        connect(actions.getAction(action), &QAction::enabledChanged, this, updateHoldButtons);

    m_firstRow = makeRow({m_search, nullptr, m_buttons});
    m_firstRow->setStretchFactor(m_search, 100);
    m_secondRow->insertWidget(0, m_chipPanel);
    QVBoxLayout* layout = makeColumn({}, barMargins, 8);
    layout->addLayout(m_firstRow);
    layout->addLayout(m_secondRow);
    setLayout(layout);
    setMinimumWidth(480); // the chips move down when they do not fit

    addAction(tr("Search"), QKeySequence::Find, this, [this] { m_search->setFocus(); });
    connect(m_search, &QLineEdit::textChanged, this, &JobsToolbar::filterChanged);
    connect(&m_chips, &QButtonGroup::idClicked, this, &JobsToolbar::filterChanged);
}

QPushButton* JobsToolbar::makeUserFilterButton(JobsTable& table)
{
    QPushButton* button = makeMenuButton("whoseJobs", tr("My jobs"));
    for (const bool includesOtherUsers : {false, true}) {
        const QString text = includesOtherUsers ? tr("Everyone’s") : tr("My jobs");
        button->menu()->addAction(text, this, [this, button, &table, includesOtherUsers, text] {
            PollingOptions options = m_services.monitor.pollingOptions();
            options.includesOtherUsers = includesOtherUsers;
            m_services.monitor.setPollingOptions(options);
            table.setShowsUsers(includesOtherUsers);
            button->setText(text);
        });
    }
    return button;
}

void JobsToolbar::makePollingActions()
{
    auto* refresh = new QAction(tr("&Refresh"), this);
    refresh->setObjectName("action.refresh");
    refresh->setShortcut(Qt::Key_F5);
    connect(refresh, &QAction::triggered, this, [this] {
        for (const SiteStatus& status : m_services.monitor.sites())
            m_services.monitor.pollNow(status.site.key);
    });
    auto* pause = new QAction(tr("Pa&use polling"), this);
    pause->setObjectName("action.pause");
    pause->setShortcut(tr("Ctrl+P"));
    pause->setCheckable(true);
    connect(pause, &QAction::toggled, this, [this](bool paused) {
        PollingOptions options = m_services.monitor.pollingOptions();
        options.paused = paused;
        m_services.monitor.setPollingOptions(options);
    });
    m_pollingActions = {refresh, pause};
}

JobListSnapshot::Filter JobsToolbar::filter(const QString& site) const
{
    return {site, JobListSnapshot::Group(m_chips.checkedId()), m_search->text().trimmed()};
}

void JobsToolbar::clearFilter()
{
    m_chips.button(JobListSnapshot::All)->setChecked(true);
    const QSignalBlocker blocker(m_search);
    m_search->clear();
}

void JobsToolbar::showCounts(const JobListSnapshot::Totals& totals)
{
    const QStringList titles{tr("All %L1"),    tr("Running %L1"),  tr("Queued %L1"),
                             tr("Failed %L1"), tr("Finished %L1"), tr("Cancelled %L1")};
    for (int group = 0; group < JobListSnapshot::GroupCount; ++group) {
        QAbstractButton* chip = m_chips.button(group);
        chip->setText(titles[group].arg(totals.countByGroup.at(group)));
        chip->setHidden(totals.countByGroup.at(group) == 0 && !chip->isChecked() &&
                        group > JobListSnapshot::Queued);
    }
    layOutChips();
}

void JobsToolbar::layOutChips()
{
    // Hysteresis keeps the chips from switching rows as the counts change.
    const bool isInFirstRow = m_firstRow->indexOf(m_chipPanel) >= 0;
    const bool fits = width() >= m_chipPanel->sizeHint().width() + m_buttons->sizeHint().width() +
                                     (isInFirstRow ? 230 : 270);
    if (fits == isInFirstRow)
        return;
    (fits ? m_secondRow : m_firstRow)->removeWidget(m_chipPanel);
    (fits ? m_firstRow : m_secondRow)->insertWidget(fits ? 1 : 0, m_chipPanel);
}

} // namespace bd
