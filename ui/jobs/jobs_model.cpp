#include "ui/jobs/jobs_model.h"

#include "backend/presentation/job_formatting.h"
#include "ui/jobs/state_pill.h"
#include "ui/widgets.h"

namespace bd {
namespace {

// Up to this size, starting a thread costs more than the work.
constexpr size_t maxJobsInline = 2000;

} // namespace

JobsModel::JobsModel(const Monitor& monitor, Background& background, std::function<qint64()> now,
                     QObject* parent)
    : QAbstractTableModel(parent), m_background(background), m_now(std::move(now))
{
    connect(&monitor, &Monitor::jobsChanged, this, &JobsModel::updateJobs);
    connect(&monitor, &Monitor::sitesChanged, this, [this, &monitor] { updateSites(monitor); });
}

void JobsModel::updateJobs(const JobList& jobs)
{
    m_request.changes.insert(m_request.changes.end(), jobs.begin(), jobs.end());
    m_hasJobs = true;
    rebuild();
}

void JobsModel::updateSites(const Monitor& monitor)
{
    QSet<QString> sites;
    decltype(m_request.ofOtherUsers) ofOtherUsers;
    m_request.moment.staleSince.clear();
    for (const SiteStatus& status : monitor.sites()) {
        sites << status.site.key;
        if (status.isStale())
            m_request.moment.staleSince[status.site.key] = status.site.polledAt;
        if (status.ofOtherUsers)
            ofOtherUsers.push_back(status.ofOtherUsers);
    }
    if (sites == m_request.sites && ofOtherUsers == m_request.ofOtherUsers) {
        Q_EMIT updated();
        return;
    }
    m_request.sites = sites;
    m_request.ofOtherUsers = ofOtherUsers;
    rebuild();
}

void JobsModel::setFilter(const JobListSnapshot::Filter& filter)
{
    m_request.filter = filter;
    rebuild();
}

void JobsModel::sort(int column, Qt::SortOrder order)
{
    m_request.sortColumn = std::max(column, 0);
    m_request.sortOrder = order;
    rebuild();
}

int JobsModel::rowOf(qint64 key) const
{
    const auto row = std::ranges::find(m_snapshot->rows, key, &Job::key);
    return row == m_snapshot->rows.end() ? -1 : int(row - m_snapshot->rows.begin());
}

void JobsModel::rebuild()
{
    m_needsRebuild = m_isBuilding;
    if (m_isBuilding)
        return;
    JobList changes = std::exchange(m_request.changes, {});
    const auto request = std::make_shared<JobListSnapshot::Request>(m_request);
    request->changes = std::move(changes);
    request->moment.now = m_now();
    size_t size = m_snapshot->stored.size() + m_snapshot->rows.size() + request->changes.size();
    for (const auto& others : request->ofOtherUsers)
        size += others->size();

    const auto build = [request, previous = m_snapshot](const std::stop_token&) {
        return std::make_shared<const JobListSnapshot>(previous->applyRequest(*request));
    };
    const auto finish = [this, hasJobs = m_hasJobs](const std::shared_ptr<const JobListSnapshot>& snapshot) {
        m_isBuilding = m_needsRebuild;
        m_hasLoaded = hasJobs;
        applySnapshot(snapshot);
        if (std::exchange(m_isBuilding, false))
            rebuild();
    };
    m_isBuilding = true;
    size <= maxJobsInline ? finish(build({})) : m_background.run(this, build, finish);
}

void JobsModel::applySnapshot(std::shared_ptr<const JobListSnapshot> snapshot)
{
    if (snapshot->isRearranged) {
        Q_EMIT aboutToRearrange();
        Q_EMIT layoutAboutToBeChanged();
        const QModelIndexList previous = persistentIndexList();
        std::swap(m_snapshot, snapshot);
        QModelIndexList moved;
        for (const QModelIndex& old : previous)
            moved << index(m_snapshot->movedTo[old.row()], old.column());
        changePersistentIndexList(previous, moved);
        Q_EMIT layoutChanged();
        Q_EMIT rearranged(m_snapshot->movedTo);
    } else if (std::swap(m_snapshot, snapshot); rowCount() > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
    // Freeing a large snapshot would noticeably block the GUI thread.
    if (snapshot->rows.size() > maxJobsInline) {
        m_background.run(
            this,
            [old = std::make_shared<decltype(snapshot)>(std::move(snapshot))](const std::stop_token&) {
                return old->reset(), true;
            },
            [](bool) {});
    }
    Q_EMIT updated();
}

QVariant JobsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    const Job& job = *jobAt(index.row());
    const int column = index.column();
    const QString text = column == JobColumn::StateKey
                             ? StateLook::of(job.status.state, moment().isStale(job)).text
                             : getJobColumns()[column].text(job, moment());
    if (role == Qt::DisplayRole)
        return text;
    if (column == JobColumn::JobKey && !job.isManaged())
        return tr("Submitted outside Batchdeck");
    if (column == JobColumn::Progress && !text.isEmpty())
        return job.status.isArray() ? formatTaskCounts(job.status.array)
                                    : tr("The fraction of its time limit that has elapsed");
    return getJobColumns()[column].order ? QVariant() : makePlainToolTip(text);
}

QVariant JobsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole || section < 0 ||
        section >= JobColumn::Count)
        return {};
    return getJobColumns()[section].title;
}

} // namespace bd
