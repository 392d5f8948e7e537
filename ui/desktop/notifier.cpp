#include "ui/desktop/notifier.h"

#include <QDBusConnection>
#include <QDBusMessage>

namespace bd {
namespace {

constexpr Milliseconds batchDelay(1500);
constexpr Milliseconds minNotificationInterval(15000);

QString formatJobEnd(const Job& job)
{
    const QString name = job.status.name.simplified().left(60);
    if (job.status.state == State::Cancelled)
        return Notifier::tr("%1 (%2) was cancelled").arg(name, job.label());
    return (job.status.state == State::Failed ? Notifier::tr("%1 (%2) failed")
                                              : Notifier::tr("%1 (%2) finished"))
        .arg(name, job.label());
}

} // namespace

Notifier::Notifier(const Monitor& monitor, const QSettings& settings, QObject* parent)
    : QObject(parent), m_settings(settings)
{
    m_batchTimer.setSingleShot(true);
    connect(&monitor, &Monitor::jobsChanged, this, &Notifier::handleJobsChanged);
    connect(&m_batchTimer, &QTimer::timeout, this, &Notifier::notifyEndedJobs);
}

void Notifier::notify(const QString& title, const QString& text)
{
    // The body is interpreted as markup; the title is not.
    QDBusConnection::sessionBus().send(
        QDBusMessage::createMethodCall("org.freedesktop.Notifications", "/org/freedesktop/Notifications",
                                       "org.freedesktop.Notifications", "Notify")
        << "Batchdeck" << 0U << "batchdeck" << title << text.toHtmlEscaped() << QStringList() << QVariantMap()
        << -1);
}

void Notifier::handleJobsChanged(const JobList& jobs)
{
    for (const JobRef& job : jobs) {
        // Skip jobs that the user cancelled and jobs rejected at submission: the user already knows.
        if (!isTerminalState(job->status.state) && job->destroyedAt == 0)
            m_unfinishedKeys << job->key;
        else if (m_unfinishedKeys.remove(job->key) && !job->cancelRequested && job->destroyedAt == 0 &&
                 !job->status.id.isEmpty())
            m_endedJobs.push_back(job);
    }
    if (!m_endedJobs.empty() && !m_batchTimer.isActive())
        m_batchTimer.start(
            std::max(batchDelay, std::chrono::ceil<Milliseconds>(m_nextNotificationTime - steadyNow())));
}

void Notifier::notifyEndedJobs()
{
    JobList ended = std::exchange(m_endedJobs, {});
    m_nextNotificationTime = makeDeadline(minNotificationInterval);
    if (!m_settings.value(setting, true).toBool())
        return;
    if (ended.size() == 1) {
        const Job& job = *ended.front();
        return notify(formatJobEnd(job), job.status.reason.text.isEmpty() ? tr("On %1").arg(job.profile)
                                                                          : job.status.reason.text);
    }
    const auto others = std::ranges::stable_partition(
        ended, [](const JobRef& job) { return job->status.state == State::Failed; });
    const qsizetype failedCount = others.begin() - ended.begin();
    QStringList lines;
    for (const JobRef& job : std::span(ended).first(std::min<size_t>(ended.size(), 3)))
        lines << formatJobEnd(*job);
    if (ended.size() > 3)
        lines << tr("and %L1 more").arg(ended.size() - 3);
    notify(failedCount > 0 ? tr("%L1 jobs have ended, and %L2 failed").arg(ended.size()).arg(failedCount)
                           : tr("%L1 jobs have ended").arg(ended.size()),
           lines.join('\n'));
}

} // namespace bd
