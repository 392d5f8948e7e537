#pragma once

#include "backend/formats/journal.h"
#include "ui/background_slot.h"
#include "ui/services.h"

#include <QTimer>

namespace bd {

// Polls a job's journal for new entries while `view` is visible.
class JournalFollower : public QObject {
    Q_OBJECT

public:
    JournalFollower(Services& services, QWidget* view);

    // Follows `job`. Returns true if it is a different job, whose journal is then read from the start.
    bool setJob(const Job& job);
    void readNextChunk();

Q_SIGNALS:
    // The entries of `piece` are at least as recent as `jobState`. If `piece.hasMore`, the next chunk follows
    // immediately.
    void read(const bd::JournalChunk& piece, bd::State jobState);
    void failed(const bd::Error& error);

private:
    Services& m_services;
    QWidget* m_view;
    Job m_job;
    qint64 m_offset = 0;
    BackgroundSlot m_loader{m_services.background, this};
    bool m_needsReread = false; // another read is due as soon as the current one ends
    QTimer m_pollTimer;
};

} // namespace bd
