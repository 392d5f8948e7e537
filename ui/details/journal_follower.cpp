#include "ui/details/journal_follower.h"

#include "backend/results/journal_reading.h"

#include <QWidget>

namespace bd {

JournalFollower::JournalFollower(Services& services, QWidget* view) : m_services(services), m_view(view)
{
    m_pollTimer.setSingleShot(true);
    connect(&m_pollTimer, &QTimer::timeout, this, &JournalFollower::readNextChunk);
}

bool JournalFollower::setJob(const Job& job)
{
    const bool isDifferentJob = job.key != m_job.key || job.directory != m_job.directory;
    if (isDifferentJob) {
        m_loader.cancel();
        m_offset = 0;
    }
    m_job = job;
    readNextChunk();
    return isDifferentJob;
}

void JournalFollower::readNextChunk()
{
    m_needsReread = m_loader.isBusy();
    if (m_loader.isBusy() || !m_view->isVisible() || m_job.directory.isEmpty())
        return;
    m_loader.start(
        [&services = m_services, job = m_job, from = m_offset](const std::stop_token& stop) {
            return services.backend.findSite(job).and_then([&](const Site& site) {
                return services.backend.runQuery(site, buildJournalQuery(job, from),
                                                 {&services.unattended, stop});
            });
        },
        [this, state = m_job.status.state](const Result<JournalChunk>& piece) {
            m_needsReread |= piece && piece->hasMore;
            if (m_needsReread || isActive(state) || !piece)
                m_pollTimer.start(m_needsReread ? 0 : piece ? 2000 : 10000);
            if (!piece)
                return Q_EMIT failed(piece.error());
            m_offset += piece->size;
            Q_EMIT read(*piece, state);
        });
}

} // namespace bd
