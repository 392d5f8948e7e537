#pragma once

#include <QObject>
#include <QPointer>
#include <list>
#include <thread>

namespace bd {

// Runs blocking work on worker threads. The destructor requests a stop and joins them.
class Background : public QObject {
public:
    ~Background() override
    {
        for (std::jthread& thread : m_threads)
            thread.request_stop();
    }

    // Runs `work(stopToken)` on a new thread and passes its result to `done` on the GUI thread, unless
    // `receiver` has been destroyed.
    template <typename Work, typename Done>
    void run(QObject* receiver, const Work& work, const Done& done)
    {
        const auto thread = m_threads.emplace(m_threads.end());
        *thread =
            std::jthread([this, thread, guard = QPointer(receiver), work, done](const std::stop_token& stop) {
                QMetaObject::invokeMethod(
                    this,
                    [this, thread, guard, done, result = work(stop)] {
                        m_threads.erase(thread);
                        if (guard)
                            done(result);
                    },
                    Qt::QueuedConnection);
            });
    }

    // Like run(), for user actions that quitting should not interrupt: hasActions() is true until they
    // complete.
    template <typename Work, typename Done>
    void runAction(QObject* receiver, const Work& work, const Done& done)
    {
        ++m_runningActionCount;
        run(this, work, [this, guard = QPointer(receiver), done](const auto& result) {
            --m_runningActionCount;
            if (guard)
                done(result);
        });
    }
    [[nodiscard]] bool hasActions() const { return m_runningActionCount > 0; }

private:
    int m_runningActionCount = 0;
    std::list<std::jthread> m_threads;
};

} // namespace bd
