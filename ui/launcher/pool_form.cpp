#include "ui/launcher/pool_form.h"

#include "backend/launch/execution/worker_count.h"
#include "backend/tracking/pool_lookup.h"

#include <QLineEdit>

namespace bd {
namespace {

constexpr auto openPoolValue = "open";

} // namespace

QString formatDefaultWorkerCount(const Profile& profile, bool isPool)
{
    const auto [minCount, maxCount] = getDefaultWorkerRange(profile, isPool);
    return maxCount == 0          ? QString()
           : minCount == maxCount ? PoolForm::tr("%1 (from the profile)").arg(maxCount)
                                  : PoolForm::tr("Automatic, from %1 to %2").arg(minCount).arg(maxCount);
}

QString formatInterpreterCount(const JobSpec& spec)
{
    const int drivers = spec.execution->hasOctaveDriver() ? 1 : 0;
    const int copies = spec.allocation.ranks + drivers;
    return (spec.minRanks < spec.allocation.ranks
                ? PoolForm::tr("Starts up to %L1 copies of Octave or MATLAB%2")
            : copies == 1 ? PoolForm::tr("Starts %L1 copy of Octave or MATLAB%2")
                          : PoolForm::tr("Starts %L1 copies of Octave or MATLAB%2"))
        .arg(copies)
        .arg(drivers > 0 ? PoolForm::tr(", one of them the driver") : QString());
}

PoolForm::PoolForm()
{
    m_poolCombo->setObjectName("jobPool");
    m_poolRow = choice->addRow(tr("Pool"), m_poolCombo);
    m_sizeRow = size->addRow(tr("Pool size"), m_size);
    m_nodesRow = size->addRow(tr("Nodes"), m_nodes);
    m_nodesRow.hint->setFixedHeight(12);
    connect(m_poolCombo, &QComboBox::currentIndexChanged, this,
            [this] { choose(m_poolCombo->currentData().toString()); });
    for (const QLineEdit* line : {m_size, m_nodes})
        connect(line, &QLineEdit::textChanged, this, &PoolForm::edited);
}

void PoolForm::updateOpenPools(const JobList& jobs)
{
    bool changed = false;
    for (const JobRef& job : jobs) {
        changed |= acceptsJobs(*job) ? m_openPools.insert_or_assign(job->number, job).second
                                     : m_openPools.erase(job->number) > 0;
    }
    if (changed)
        Q_EMIT edited();
}

void PoolForm::load(const JobRequest& request)
{
    const QSignalBlocker blocker(this);
    m_selectedPool = request.open ? openPoolValue : request.on;
    m_size->setText(QString(request.pool).remove("auto"));
    m_nodes->setText(request.pool.isEmpty() ? QString() : request.nodes);
}

void PoolForm::choose(const QString& pool)
{
    m_selectedPool = pool;
    Q_EMIT edited();
}

void PoolForm::updatePoolList(const Profile& profile)
{
    QList<std::pair<QString, QString>> items{{tr("New pool for this job"), ""},
                                             {tr("New pool that stays open for later jobs"), openPoolValue}};
    for (const auto& [number, pool] : m_openPools) {
        if (pool->site == Site::of(profile).key)
            items << std::pair(tr("%1 · %2 · size %L3")
                                   .arg(pool->label(), pool->status.name.simplified().left(30))
                                   .arg(pool->ranks),
                               pool->label());
    }
    // Keep a closed pool selected, so that the job is not silently submitted to the queue.
    if (!std::ranges::contains(items, m_selectedPool, &std::pair<QString, QString>::second))
        items << std::pair(tr("%1, which is not open on this cluster").arg(m_selectedPool), m_selectedPool);
    const QSignalBlocker blocker(m_poolCombo);
    while (m_poolCombo->count() > items.size())
        m_poolCombo->removeItem(m_poolCombo->count() - 1);
    for (int row = 0; const auto& [text, value] : items) {
        if (row == m_poolCombo->count())
            m_poolCombo->addItem({});
        m_poolCombo->setItemText(row, text);
        m_poolCombo->setItemData(row, value);
        if (value == m_selectedPool)
            m_poolCombo->setCurrentIndex(row);
        ++row;
    }
}

void PoolForm::store(JobRequest& request, const Profile& profile, bool isPool)
{
    const bool isNew = m_selectedPool.isEmpty() || m_selectedPool == openPoolValue;
    choice->setVisible(isPool);
    size->setVisible(isPool && isNew);
    if (!isPool)
        return;
    updatePoolList(profile);
    m_poolRow.setHint(
        m_selectedPool.isEmpty() ? tr("The pool is queued once, and ends when its tasks are done")
        : isNew                  ? tr("Jobs that you later submit to it start without queueing")
                : tr("The job starts without queueing, with that pool’s resources and modules"));
    if (!isNew) {
        request.on = m_selectedPool;
        return;
    }
    const bool hasNodes = !profile.name.isEmpty() && !getDescriptor(profile).runsOnHost;
    m_nodesRow.setVisible(hasNodes);
    m_size->setPlaceholderText(profile.name.isEmpty() ? QString() : formatDefaultWorkerCount(profile, true));
    request.open = m_selectedPool == openPoolValue;
    request.pool = m_size->text().trimmed().isEmpty() ? "auto" : m_size->text().trimmed();
    request.nodes = hasNodes ? m_nodes->text().trimmed() : QString();
}

void PoolForm::updateFromSpec(const JobSpec* spec)
{
    const int workers = spec && spec->minRanks == spec->allocation.ranks ? spec->allocation.ranks : 0;
    m_sizeRow.setHint(spec && spec->request.function.endsWith(".m") ? formatInterpreterCount(*spec)
                      : workers < 2
                          ? tr("How many workers share the tasks")
                          : tr("%L1 processes: %L2 workers and 1 coordinator").arg(workers + 1).arg(workers));
}

} // namespace bd
