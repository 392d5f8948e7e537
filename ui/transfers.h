#pragma once

#include "ui/services.h"

#include <QBoxLayout>
#include <QWidget>

namespace bd {

// Shows a progress bar and a Cancel button for each operation that may transfer files.
class Transfers : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(bd::Transfers)

public:
    explicit Transfers(Services& services);

    // Runs `work(context)` in the background and passes its result to `done`, unless `receiver` has been
    // destroyed.
    template <typename Work, typename Done>
    void run(QObject* receiver, const QString& title, const Work& work, const Done& done)
    {
        const auto state = std::make_shared<Progress>();
        QWidget* row = addRow(title, state);
        m_services.background.runAction(
            this,
            [&prompter = m_services.prompter, state, work](const std::stop_token& quitToken) {
                const std::stop_callback forwardStop(quitToken, [&state] { state->stop.request_stop(); });
                return work(OperationContext{&prompter, state->stop.get_token(),
                                             [&state](qint64 transferred, qint64 total) {
                                                 state->done = transferred;
                                                 state->total = total;
                                             }});
            },
            [row, done, guard = QPointer(receiver)](const auto& result) {
                delete row;
                if (guard)
                    done(result);
            });
    }

private:
    struct Progress {
        std::stop_source stop;
        std::atomic<qint64> done = 0;
        std::atomic<qint64> total = 0;
    };
    QWidget* addRow(const QString& title, const std::shared_ptr<Progress>& progress);

    Services& m_services;
    QVBoxLayout* m_rows;
};

} // namespace bd
