#include "ui/details/code_profile_view.h"

#include "ui/theme.h"

#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace bd {
namespace {

constexpr int maxFunctionsToCompare = 200;

// Shades a cell in proportion to the bytes sent, and draws the value if it fits.
class TrafficDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const double fraction = index.data(TrafficModel::fractionRole).toDouble();
        const QRect cell = option.rect.adjusted(1, 1, -1, -1);
        QColor fill = Theme::colour("button");
        fill.setAlphaF(fraction > 0 ? float(0.2 + 0.8 * fraction) : 0);
        painter->fillRect(cell, Theme::colour("greyFill"));
        painter->fillRect(cell, fill);
        painter->setPen(Theme::colour(fraction > 0.6 ? "white" : "text"));
        if (const QString text = index.data().toString();
            option.fontMetrics.horizontalAdvance(text) < cell.width())
            painter->drawText(cell, Qt::AlignCenter, text);
        painter->setPen(Theme::colour("text"));
        if (option.state.testFlag(QStyle::State_HasFocus))
            painter->drawRect(cell.adjusted(0, 0, -1, -1));
    }
};

} // namespace

CodeProfileView::CodeProfileView(Services& services) : m_services(services)
{
    m_lab->setObjectName("profileLab");
    m_lab->setAccessibleName(tr("Show functions of"));
    m_function->setObjectName("profileFunction");
    m_function->setAccessibleName(tr("The function to compare"));
    for (QComboBox* choice : {m_lab, m_function})
        choice->setMinimumContentsLength(choice == m_lab ? 10 : 22);
    m_function->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_functions->setModel(&m_functionsModel);
    m_functions->horizontalHeader()->setStretchLastSection(false);
    m_functions->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_functions->horizontalHeader()->setMaximumSectionSize(-1);
    m_functions->horizontalHeader()->setMinimumSectionSize(-1);
    m_functions->setSortingEnabled(true);
    m_functions->sortByColumn(FunctionsModel::totalColumn, Qt::DescendingOrder);
    m_functions->addAction(makeSortMenu(m_functions)->menuAction());
    m_functions->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_traffic->setObjectName("profileTraffic");
    m_traffic->setAccessibleName(tr("Bytes sent, from each row to each column"));
    m_traffic->setModel(&m_trafficModel);
    m_traffic->setItemDelegate(new TrafficDelegate(this));
    m_traffic->setShowGrid(false);
    m_traffic->setTabKeyNavigation(false);
    m_traffic->setSelectionMode(QTableView::NoSelection);
    m_traffic->setCornerButtonEnabled(false);
    m_traffic->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_traffic->horizontalHeader()->setMinimumHeight(fontMetrics().height() + 10);
    m_empty->setObjectName("profileEmpty");
    m_empty->setAlignment(Qt::AlignCenter);
    m_empty->setWordWrap(true);
    for (QWidget* page : std::initializer_list<QWidget*>{m_functions, m_chart, m_traffic, m_empty})
        m_pages->addWidget(page);
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    QHBoxLayout* bar = makeRow({m_hint, m_lab, m_function});
    bar->insertLayout(
        0, makeChips(m_sectionButtons, "profileChip", {tr("Functions"), tr("Comparison"), tr("Traffic")}));
    bar->setStretchFactor(m_hint, 1);
    m_hint->setMinimumHeight(m_lab->sizeHint().height());
    m_bar = makePanel(bar);
    QVBoxLayout* layout = makeColumn({m_bar, m_pages}, {16, 6, 16, 10}, 6);
    layout->setStretchFactor(m_pages, 1);
    setLayout(layout);

    connect(&m_sectionButtons, &QButtonGroup::idToggled, this, &CodeProfileView::updatePage);
    // A narrow cell cannot show its value, so the hint label does.
    connect(m_traffic->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& cell) {
                if (const QString text = cell.data(Qt::AccessibleTextRole).toString(); !text.isEmpty())
                    m_hint->setText(text);
            });
    connect(m_function, &QComboBox::currentIndexChanged, this, &CodeProfileView::updateLabChart);
    connect(m_lab, &QComboBox::currentIndexChanged, this, [this] {
        m_functionsModel.setProfile(m_profile, m_lab->currentIndex() > 0
                                                   ? std::optional(m_lab->currentData().toInt())
                                                   : std::nullopt);
        // Qt would reserve space for a sort indicator in every header, leaving none for the function names.
        const QFontMetrics bold(Theme::scaledFont(1, QFont::DemiBold));
        for (int column = 1; column < m_functionsModel.columnCount(); ++column)
            m_functions->setColumnWidth(
                column, std::max(static_cast<QAbstractItemView*>(m_functions)->sizeHintForColumn(column),
                                 bold.horizontalAdvance(CodeProfile::columnTitles().at(column)) + 22));
    });
}

void CodeProfileView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        updateLabChart();
}

void CodeProfileView::setJob(const Job& job)
{
    if (job.key != m_job.key || job.status.state != m_job.status.state) {
        m_isStale = true;
        m_loader.cancel();
    }
    m_job = job;
    reloadIfStale();
}

void CodeProfileView::reloadIfStale()
{
    if (!isVisible() || !std::exchange(m_isStale, false))
        return;
    setProfile({}, tr("Loading…"));
    m_loader.start(
        [&services = m_services, job = m_job](const std::stop_token& stop) {
            return CodeProfile::read(services.backend, job, {&services.unattended, stop});
        },
        [this](const Result<CodeProfile>& profile) {
            m_isStale = !profile;
            setProfile(profile.value_or(CodeProfile()),
                       profile ? formatMissingProfileReason(m_job) : profile.error().text());
        });
}

void CodeProfileView::setProfile(const CodeProfile& profile, const QString& emptyReason)
{
    m_profile = std::make_shared<const CodeProfile>(profile);
    m_empty->setText(emptyReason);
    m_lab->clear();
    m_lab->addItem(tr("All processes"));
    for (const auto& [lab, costs] : profile.labs)
        m_lab->addItem(profile.formatLabName(lab), lab);
    m_function->clear();
    m_function->addItem(tr("The whole program"));
    for (const CodeProfile::Function& function : profile.functions) {
        if (m_function->count() <= maxFunctionsToCompare && m_function->findData(function.name) < 0)
            m_function->addItem(function.name, function.name);
    }
    m_trafficModel.setProfile(m_profile);
    const int fullWidth = fontMetrics().horizontalAdvance(tr("Worker 100")) + 24;
    m_traffic->horizontalHeader()->setDefaultSectionSize(m_trafficModel.hasManyLabs() ? fullWidth / 2
                                                                                      : fullWidth);
    m_traffic->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 12);
    for (const Section section : {Functions, Labs, Traffic})
        m_sectionButtons.button(section)->setVisible(section == Traffic ? !profile.traffic.empty()
                                                                        : profile.hasTimes());
    if (!profile.labs.empty() && m_sectionButtons.checkedButton()->isHidden())
        m_sectionButtons.button(profile.hasTimes() ? Functions : Traffic)->setChecked(true);
    updatePage();
}

void CodeProfileView::updatePage()
{
    const int section = m_profile->labs.empty() ? Empty : m_sectionButtons.checkedId();
    m_pages->setCurrentIndex(section);
    m_bar->setVisible(section != Empty);
    m_lab->setVisible(section == Functions);
    m_function->setVisible(section == Labs);
    m_hint->setText(QStringList{tr("All columns except Self include called functions"),
                                tr("Long waits indicate load imbalance"),
                                tr("Bytes sent from each row to each column")}
                        .value(section));
}

void CodeProfileView::updateLabChart()
{
    std::map<int, CodeProfile::Costs> costs = m_profile->labs;
    for (auto& [lab, labCosts] : costs)
        labCosts = m_function->currentIndex() > 0 ? CodeProfile::Costs() : labCosts;
    for (const CodeProfile::Function& function : m_profile->functions) {
        if (function.name == m_function->currentData())
            costs[function.lab] = function.costs;
    }
    m_chart->showTimes(*m_profile, costs);
}

} // namespace bd
