#pragma once

#include "backend/tracking/monitor.h"
#include "ui/background.h"
#include "ui/jobs/job_list_snapshot.h"
#include <QAbstractTableModel>

namespace bd {

// The model of the Jobs table. It sorts and filters large lists on a worker thread, because a proxy model
// would block the GUI thread.
class JobsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    JobsModel(const Monitor& monitor, Background& background, std::function<qint64()> now,
              QObject* parent = nullptr);

    // Adds or updates `jobs`. A revision older than the one in the model is ignored.
    void updateJobs(const JobList& jobs);
    void setFilter(const JobListSnapshot::Filter& filter);

    [[nodiscard]] const JobListSnapshot::Filter& filter() const { return m_request.filter; }
    [[nodiscard]] const JobListSnapshot::Totals& totals() const { return m_snapshot->totals; }
    [[nodiscard]] std::shared_ptr<const JobListSnapshot> snapshot() const { return m_snapshot; }
    [[nodiscard]] bool hasLoaded() const { return m_hasLoaded; }
    // Returns false while a newer snapshot is being built.
    [[nodiscard]] bool isCurrent() const { return !m_isBuilding; }
    [[nodiscard]] const JobRef& jobAt(int row) const { return m_snapshot->rows[row]; }
    [[nodiscard]] int rowOf(qint64 key) const;
    [[nodiscard]] ListContext moment() const { return {m_now(), m_request.moment.staleSince}; }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : int(m_snapshot->rows.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : JobColumn::Count;
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

Q_SIGNALS:
    // Emitted before and after a layout change, so that the table can restore a large selection faster than
    // Qt does.
    void aboutToRearrange();
    void rearranged(const std::vector<int>& movedTo);
    void updated();

private:
    void updateSites(const Monitor& monitor);
    void rebuild();
    void applySnapshot(std::shared_ptr<const JobListSnapshot> snapshot);

    Background& m_background;
    std::function<qint64()> m_now;
    std::shared_ptr<const JobListSnapshot> m_snapshot = std::make_shared<JobListSnapshot>();
    JobListSnapshot::Request m_request;
    bool m_hasJobs = false;
    bool m_hasLoaded = false;
    bool m_isBuilding = false;
    bool m_needsRebuild = false; // the request changed while a snapshot was being built
};

} // namespace bd
