#include "ui/cluster/cluster_page.h"

#include "ui/site_formatting.h"

namespace bd {
namespace {

constexpr size_t maxLoadSamples = 10000;

Seconds getRefreshInterval(const Site& site)
{
    return site.descriptor().isPollingFree
               ? Seconds(2)
               : std::max(Seconds(60), site.settings.scheduler.pollInterval.value_or(Seconds(0)));
}

QString formatUnavailableNodes(const std::vector<Node>& nodes)
{
    const auto namesByState = groupUnavailableNodesByState(nodes);
    QStringList lines;
    for (const auto& [state, names] : namesByState.asKeyValueRange())
        lines << names.mid(0, 6).join(", ") +
                     (names.size() > 6 ? ClusterPage::tr(" and %L1 more").arg(names.size() - 6) : "") + ": " +
                     state;
    return lines.mid(0, 8).join('\n') +
           (lines.size() > 8 ? '\n' + ClusterPage::tr("Click a node for the other reasons.") : "");
}

QWidget* makeChartPanel(Chart* chart)
{
    return makePanel(makeColumn({makeLabel(chart->accessibleName(), "heading"), chart, nullptr}, {}, 4));
}

} // namespace

ClusterPage::ClusterPage(Services& services, const JobsModel& jobs)
    : m_services(services), m_jobs(jobs), m_body(makeBody())
{
    m_siteCombo->setObjectName("clusterChoice");
    m_siteCombo->setAccessibleName(tr("Cluster"));
    m_siteCombo->setFixedWidth(180);
    m_summary->setObjectName("clusterSummary");
    QPushButton* refresh = makeButton("refreshCluster", tr("Refresh"));
    QHBoxLayout* bar = makeRow({m_siteCombo, m_summary, m_age, refresh}, barMargins);
    bar->setSpacing(12);
    bar->setStretchFactor(m_summary, 1);
    QVBoxLayout* layout = makeColumn({makePanel(bar, "bottom"), m_banner, m_body});
    layout->setStretchFactor(m_body, 1);
    layout->addStretch();
    setLayout(layout);

    const auto readNow = [this] { readIfDue(&m_services.prompter); };
    connect(refresh, &QPushButton::clicked, this, readNow);
    connect(m_banner, &Banner::actionClicked, this, readNow);
    connect(&services.monitor, &Monitor::sitesChanged, this, &ClusterPage::updateSiteList);
    connect(&services.monitor, &Monitor::sitesChanged, this, [this] {
        if (m_body->isHidden())
            showLoad();
    });
    connect(m_siteCombo, &QComboBox::activated, this,
            [this] { choose(m_siteCombo->currentData().toString()); });
    connect(&m_refreshTimer, &QTimer::timeout, this, [this] { readIfDue(); });
    m_refreshTimer.start(1000);
    updateSiteList();
}

QWidget* ClusterPage::makeBody()
{
    m_unavailableNodes->setObjectName("nodeTroubles");
    m_nodeDetails->setObjectName("nodeDetails");
    for (QLabel* label : {m_nodeDetails, m_unavailableNodes, m_historyHint}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    const auto showNodeDetails = [this](const QString& text) {
        m_nodeDetails->setText(text.isEmpty() ? tr("Click a node for its details.") : text);
    };
    showNodeDetails({});
    connect(m_nodes, &NodeMap::nodeDescriptionChanged, this, showNodeDetails);

    QHBoxLayout* choices =
        makeRow({makeLabel(m_historyChart->accessibleName(), "heading"), nullptr}, {0, 6, 0, 0});
    choices->addLayout(makeChips(m_userFilter, "loadChip", {tr("Mine"), tr("Everyone’s")}));
    m_periodCombo->setAccessibleName(tr("Period"));
    for (const auto& [text, hours] : {std::pair(tr("Last hour"), 1),
                                      {tr("Last 6 hours"), 6},
                                      {tr("Last day"), 24},
                                      {tr("Last week"), 168}})
        m_periodCombo->addItem(text, hours * 3600);
    choices->addWidget(m_periodCombo);
    connect(&m_userFilter, &QButtonGroup::idClicked, this, &ClusterPage::showLoadHistory);
    connect(m_periodCombo, &QComboBox::currentIndexChanged, this, &ClusterPage::showLoadHistory);

    m_gpuPanel = makeChartPanel(m_gpus);
    QHBoxLayout* usageRow = makeRow({}, {0, 10, 0, 0});
    usageRow->setSpacing(24);
    usageRow->addWidget(makeChartPanel(m_cpus), 1);
    usageRow->addWidget(m_gpuPanel, 1);
    QWidget* heading = makePanel(makeRow({makeLabel(tr("Nodes"), "heading"), nullptr, m_nodes->legend()}));
    m_nodePanel = makePanel(
        makeColumn({heading, m_nodes, m_unavailableNodes, m_nodeDetails, makePanel(usageRow)}, {}, 6));
    QVBoxLayout* column =
        makeColumn({m_nodePanel, makePanel(choices), m_historyChart, m_historyHint}, {16, 12, 16, 10}, 6);
    column->setStretchFactor(m_historyChart, 1);
    return makeScrollArea(makePanel(column));
}

void ClusterPage::updateSiteList()
{
    QList<std::pair<QString, QString>> currentSites;
    QList<std::pair<QString, QString>> listedSites;
    for (const SiteStatus& status : m_services.monitor.sites())
        currentSites.append({formatSiteTitle(status), status.site.key});
    for (int row = 0; row < m_siteCombo->count(); ++row)
        listedSites.append({m_siteCombo->itemText(row), m_siteCombo->itemData(row).toString()});
    if (currentSites == listedSites)
        return;
    QString selectedKey = m_siteCombo->currentData().toString();
    m_siteCombo->clear();
    for (const auto& [title, key] : currentSites)
        m_siteCombo->addItem(title, key);
    // Initially prefer a cluster to this computer, and the default profile's cluster to others.
    for (const SiteStatus& status :
         listedSites.isEmpty() ? m_services.monitor.sites() : std::vector<SiteStatus>()) {
        if (!status.site.descriptor().runsOnHost &&
            (selectedKey.isEmpty() || status.site.profiles.contains(m_services.monitor.defaultProfile())))
            selectedKey = status.site.key;
    }
    choose(selectedKey);
}

void ClusterPage::choose(const QString& site)
{
    m_siteCombo->setCurrentIndex(std::max(m_siteCombo->findData(site), 0));
    showLoad();
    readIfDue();
}

void ClusterPage::showEvent(QShowEvent*)
{
    readIfDue();
}

void ClusterPage::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange)
        showLoad();
    QWidget::changeEvent(event);
}

void ClusterPage::readIfDue(Prompter* prompter)
{
    const SiteStatus* status = site();
    if (!status || !isVisible() || window()->isMinimized())
        return;
    updateAgeLabel();
    SiteState& siteState = m_siteStates[status->site.key];
    const bool isDue =
        steadyNow() >= siteState.nextReadTime && (!status->paused || (!siteState.load && !siteState.problem));
    if (siteState.isLoading || !(prompter || isDue))
        return;
    siteState.isLoading = true;
    m_services.background.run(
        this,
        [&backend = m_services.backend, site = status->site,
         prompter = prompter ? prompter : &m_services.unattended](const std::stop_token& stop) {
            return readClusterLoad(backend, site, {prompter, stop});
        },
        [this, &siteState, site = status->site](const Result<ClusterLoad>& load) {
            siteState.isLoading = false;
            siteState.nextReadTime = makeDeadline(getRefreshInterval(site));
            siteState.problem = load ? std::nullopt : std::optional(load.error());
            if (load) {
                siteState.load = *load;
                siteState.samples.push_back(
                    {m_services.backend.now(), load->total.running, load->total.waiting});
                if (siteState.samples.size() > maxLoadSamples)
                    siteState.samples.erase(siteState.samples.begin());
            }
            // Job polling may have been blocked on this login.
            if (const SiteStatus* siteStatus = m_services.monitor.site(site.key);
                load && siteStatus && siteStatus->problem)
                m_services.monitor.pollNow(site.key);
            showLoad();
        });
}

void ClusterPage::updateAgeLabel()
{
    const SiteState& siteState = m_siteStates[m_siteCombo->currentData().toString()];
    m_age->setText(
        siteState.samples.empty()
            ? QString()
            : tr("Updated %1").arg(formatAge(m_services.backend.now() - siteState.samples.back().time)));
}

void ClusterPage::showLoad()
{
    SiteState& siteState = m_siteStates[m_siteCombo->currentData().toString()];
    updateAgeLabel();
    if (!siteState.load && !siteState.problem && site())
        siteState.problem = site()->problem;
    if (siteState.problem)
        m_banner->showProblem(*siteState.problem);
    else if (!siteState.load)
        m_banner->showMessage(Banner::Neutral,
                              {.message = tr("Querying %1 for its nodes…").arg(m_siteCombo->currentText())});
    else if (siteState.load->nodes.empty())
        m_banner->showMessage(
            Banner::Neutral,
            {.message = tr("This scheduler does not list its nodes, so only jobs are counted.")});
    else
        m_banner->hide();
    m_body->setVisible(siteState.load.has_value());
    if (!siteState.load)
        return m_summary->clear();

    const ClusterLoad& load = *siteState.load;
    const QString cpus = tr("%L1 of %L2 CPUs in use · ").arg(load.total.cpus.used).arg(load.total.cpus.total);
    m_summary->setText(
        (load.nodes.empty() ? QString() : cpus) +
        tr("%L1 running · %L2 waiting, of all users").arg(load.total.running).arg(load.total.waiting));
    m_nodePanel->setHidden(load.nodes.empty());
    m_nodes->setNodes(load.nodes);
    m_unavailableNodes->setText(formatUnavailableNodes(load.nodes));
    m_unavailableNodes->setHidden(m_unavailableNodes->text().isEmpty());
    m_cpus->showResourceUsage(load.queues, &ClusterLoad::Part::cpus);
    m_gpus->showResourceUsage(load.queues, &ClusterLoad::Part::gpus);
    m_gpuPanel->setVisible(load.total.gpus.total > 0);
    showLoadHistory();
}

void ClusterPage::showLoadHistory()
{
    const SiteStatus* status = site();
    if (!status)
        return;
    const qint64 now = m_services.backend.now();
    const qint64 from = now - m_periodCombo->currentData().toInt();
    if (m_userFilter.checkedId() == 0) {
        m_historyChart->showLoad(
            computeLoadHistory(m_jobs.snapshot()->stored, status->site.key, from, now, 360), from, now,
            now - from);
        m_historyHint->setText(
            tr("Computed from the times of your listed jobs. An array counts as one job."));
    } else {
        std::vector<LoadSample> samples = m_siteStates[status->site.key].samples;
        std::erase_if(samples, [from](const LoadSample& sample) { return sample.time < from; });
        m_historyChart->showLoad(samples, from, now, getRefreshInterval(status->site).count() + 240);
        m_historyHint->setText(tr("Sampled while this page is open. Each array task counts as one job."));
    }
}

} // namespace bd
