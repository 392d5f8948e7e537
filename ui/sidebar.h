#pragma once

#include "ui/two_line_list.h"

#include <QButtonGroup>
#include <QFrame>

namespace bd {

enum class Page { Jobs, Profiles, NewJob, Cluster };

class Sidebar : public QFrame {
    Q_OBJECT

public:
    Sidebar();

    void setClusters(const std::vector<TwoLineList::Item>& clusters) { m_clusters->setItems(clusters); }
    // Highlights `page` or `site`. An empty `site` means all sites.
    void setCurrentPage(Page page, const QString& site);

Q_SIGNALS:
    void chosen(bd::Page page, const QString& site);

private:
    QButtonGroup m_pages;
    TwoLineList* m_clusters = new TwoLineList("clusters", tr("Clusters"));
};

} // namespace bd
