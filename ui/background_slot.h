#pragma once

#include "ui/background.h"

namespace bd {

// Runs background work of which only the latest result matters. start() and cancel() discard the result of
// the previous work.
class BackgroundSlot {
public:
    // `receiver` must own the slot.
    BackgroundSlot(Background& background, QObject* receiver) : m_background(background), m_receiver(receiver)
    {
    }

    // Runs `work` and `done` as Background::run() does.
    template <typename Work, typename Done>
    void start(const Work& work, const Done& done)
    {
        m_isBusy = true;
        m_background.run(m_receiver, work, [this, done, generation = ++m_generation](const auto& result) {
            if (generation != m_generation)
                return;
            m_isBusy = false;
            done(result);
        });
    }

    void cancel()
    {
        ++m_generation;
        m_isBusy = false;
    }

    [[nodiscard]] bool isBusy() const { return m_isBusy; }

private:
    Background& m_background;
    QObject* m_receiver;
    int m_generation = 0;
    bool m_isBusy = false;
};

} // namespace bd
