#pragma once

#include "backend/platform/io.h"
#include <QLockFile>
#include <QObject>

namespace bd {

// Limits the application to one window per job store and display.
class SingleInstance : public QObject {
    Q_OBJECT

public:
    SingleInstance(const QString& dataDirectory, const QStringList& files);

    // Returns true if another instance is running. That instance has been asked to show its window and open
    // `files`.
    [[nodiscard]] bool isAnotherRunning() const { return m_isAnotherRunning; }

Q_SIGNALS:
    void activationRequested(const QStringList& files);

private:
    std::optional<QLockFile> m_lock;
    Fd m_listener;
    bool m_isAnotherRunning = false;
};

} // namespace bd
