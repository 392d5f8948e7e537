#pragma once

#include "backend/tracking/monitor.h"
#include <QSettings>
#include <QTimer>

namespace bd {

// Sends a desktop notification when the user's jobs end. Jobs that end close together share one notification.
class Notifier : public QObject {
    Q_OBJECT

public:
    static constexpr auto setting = "notify";

    Notifier(const Monitor& monitor, const QSettings& settings, QObject* parent);

    static void notify(const QString& title, const QString& text);

private:
    void handleJobsChanged(const JobList& jobs);
    void notifyEndedJobs();

    const QSettings& m_settings;
    QSet<qint64> m_unfinishedKeys;
    JobList m_endedJobs;
    QTimer m_batchTimer;
    Deadline m_nextNotificationTime;
};

} // namespace bd
