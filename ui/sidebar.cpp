#include "ui/sidebar.h"

#include "ui/theme.h"
#include "ui/widgets.h"

namespace bd {

Sidebar::Sidebar()
{
    setObjectName("sidebar");
    setFixedWidth(std::max(200, fontMetrics().averageCharWidth() * 30));

    QPushButton* newJob = makeButton("newJob", tr("New job"), "primary");
    newJob->setIcon(Theme::icon("plus", "white"));
    newJob->setIconSize({13, 13});
    newJob->setMinimumHeight(32);
    m_pages.setExclusive(false);
    m_pages.addButton(newJob, int(Page::NewJob));
    const auto makePageButton = [this](Page page, const char* name, const QString& text, const char* icon) {
        // The space separates the text from the icon, which a style sheet cannot do.
        QPushButton* button = makeButton(name, ' ' + text, "nav");
        button->setIcon(Theme::icon(icon));
        button->setCheckable(true);
        m_pages.addButton(button, int(page));
        return button;
    };

    QLabel* caption = makeLabel(tr("CLUSTERS"), "caption");
    caption->setContentsMargins(10, 16, 0, 4);
    QVBoxLayout* layout = makeColumn(
        {newJob, makePageButton(Page::Jobs, "showJobs", tr("Jobs"), "jobs"),
         makePageButton(Page::Cluster, "showCluster", tr("Cluster"), "cluster"),
         makePageButton(Page::Profiles, "showProfiles", tr("Profiles"), "profiles"), caption, m_clusters},
        {10, 12, 10, 8}, 2);
    layout->insertSpacing(1, 10);
    setLayout(layout);

    connect(&m_pages, &QButtonGroup::idClicked, this, [this](int page) { Q_EMIT chosen(Page(page), {}); });
    connect(m_clusters, &QListWidget::itemSelectionChanged, this,
            [this] { Q_EMIT chosen(Page::Jobs, m_clusters->selectedKey()); });
}

void Sidebar::setCurrentPage(Page page, const QString& site)
{
    for (QAbstractButton* button : m_pages.buttons())
        button->setChecked(m_pages.id(button) == int(page) && site.isEmpty());
    m_clusters->selectKey(site);
}

} // namespace bd
