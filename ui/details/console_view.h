#pragma once

#include "backend/services/console.h"
#include "ui/background_slot.h"
#include "ui/services.h"
#include "ui/widgets.h"

#include <QLineEdit>
#include <QTextEdit>

namespace bd {

// The console of an open pool. Each input line runs on every lab, and the replies are shown side by side.
class ConsoleView : public QWidget {
    Q_OBJECT

public:
    explicit ConsoleView(Services& services);

    void setJob(const Job& pool);

protected:
    void showEvent(QShowEvent*) override { readNextChunk(); }
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void attachConsole(std::optional<Console> console);
    void sendLine();
    void endConsole();
    void readNextChunk();
    void appendExchange(const Console::Exchange& exchange);
    void refresh();

    Services& m_services;
    Job m_pool;
    std::optional<Console> m_console;
    BackgroundSlot m_loader{m_services.background, this};
    bool m_isSending = false;
    QString m_pendingLineId; // the line that has no reply yet
    QString m_errorText;
    std::vector<Console::Exchange> m_exchanges;
    size_t m_historyOffset = 0; // number of lines back from the end of the history

    QTextEdit* m_transcript = new QTextEdit;
    QLineEdit* m_line = new QLineEdit;
    QPushButton* m_run = makeButton("consoleRun", tr("Run"), "primary");
    QPushButton* m_end = makeButton("consoleEnd", tr("End the console"));
    ElidedLabel* m_status = new ElidedLabel("muted");
};

} // namespace bd
