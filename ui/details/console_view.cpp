#include "ui/details/console_view.h"

#include "backend/tracking/pool_lookup.h"
#include "core/logging.h"
#include "ui/theme.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QTextTable>
#include <QTimer>

namespace bd {
namespace {

constexpr int maxLabColumns = 4;

QTextCharFormat makeColourFormat(const char* name)
{
    QTextCharFormat format;
    format.setForeground(Theme::colour(name));
    return format;
}

QString removeEmptyLines(const QString& text)
{
    return text.split('\n', Qt::SkipEmptyParts).join('\n');
}

} // namespace

ConsoleView::ConsoleView(Services& services) : m_services(services)
{
    m_transcript->setObjectName("consoleTranscript");
    m_transcript->setAccessibleName(tr("Lab output"));
    m_transcript->setProperty("role", "code");
    m_transcript->setReadOnly(true);
    m_transcript->setUndoRedoEnabled(false);
    m_transcript->setFont(Theme::fixedFont());
    m_transcript->setMinimumHeight(30);
    m_transcript->setPlaceholderText(
        tr("Each line runs in Octave or MATLAB on every worker, and variables persist."));
    m_line->setObjectName("consoleLine");
    m_line->setAccessibleName(tr("Command for all labs"));
    m_line->setPlaceholderText("x = labindex ^ 2, gplus(x)");
    m_line->setFont(Theme::fixedFont());
    m_line->installEventFilter(this);
    m_status->setObjectName("consoleStatus");
    QVBoxLayout* layout = makeColumn({m_transcript, m_status}, {16, 8, 16, 6}, 6);
    layout->insertLayout(1, makeRow({m_line, m_run, m_end}));
    setLayout(layout);

    connect(m_line, &QLineEdit::returnPressed, m_run, &QPushButton::click);
    connect(m_line, &QLineEdit::textChanged, this, &ConsoleView::refresh);
    connect(m_run, &QPushButton::clicked, this, &ConsoleView::sendLine);
    connect(m_end, &QPushButton::clicked, this, &ConsoleView::endConsole);
}

void ConsoleView::changeEvent(QEvent* event)
{
    if (event->type() != QEvent::PaletteChange)
        return;
    m_transcript->clear();
    for (const Console::Exchange& exchange : std::exchange(m_exchanges, {}))
        appendExchange(exchange);
}

bool ConsoleView::eventFilter(QObject*, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Up && key != Qt::Key_Down)
        return false;
    m_historyOffset = key == Qt::Key_Up ? std::min(m_historyOffset + 1, m_exchanges.size())
                                        : std::max<size_t>(m_historyOffset, 1) - 1;
    m_line->setText(m_historyOffset == 0 ? QString()
                                         : m_exchanges[m_exchanges.size() - m_historyOffset].line);
    return true;
}

void ConsoleView::setJob(const Job& pool)
{
    const bool isDifferentJob = pool.key != m_pool.key;
    m_pool = pool;
    if (isDifferentJob) {
        m_exchanges.clear();
        m_transcript->clear();
        m_isSending = false;
        attachConsole({});
    }
    refresh();
}

void ConsoleView::attachConsole(std::optional<Console> console)
{
    m_loader.cancel();
    m_console = std::move(console);
    m_historyOffset = 0;
    m_pendingLineId.clear();
    m_errorText.clear();
    readNextChunk();
}

// Without an attached console, checks once whether the pool already has one.
void ConsoleView::readNextChunk()
{
    if (!isVisible() || !m_pool.isOpenPool() || m_loader.isBusy())
        return;
    m_loader.start(
        [&services = m_services, pool = m_pool, attached = m_console](const std::stop_token& stop) {
            std::optional<Console> console =
                attached ? attached : getValueOr(Console::find(services.backend, pool));
            const auto read = console ? console->readNextChunk({&services.unattended, stop})
                                      : std::vector<Console::Exchange>();
            return std::pair(console, read);
        },
        [this](const auto& outcome) {
            const auto& [console, read] = outcome;
            m_console = console;
            for (const Console::Exchange& exchange : read.value_or(std::vector<Console::Exchange>()))
                appendExchange(exchange);
            if (console)
                m_errorText = read ? QString() : read.error().text();
            if (console && !read && !isActive(console->job().status.state)) {
                m_console.reset();
                m_pendingLineId.clear();
            }
            refresh();
            if (m_console)
                QTimer::singleShot(read ? 0 : 3000, this, &ConsoleView::readNextChunk);
        });
}

void ConsoleView::sendLine()
{
    m_isSending = true;
    m_errorText.clear();
    m_line->setFocus();
    refresh();
    using Sent = std::pair<Console, QString>;
    m_services.background.runAction(
        this,
        [&services = m_services, pool = m_pool, line = m_line->text()](const std::stop_token& stop) {
            const OperationContext context{&services.prompter, stop};
            return Console::find(services.backend, pool)
                .and_then([&](const std::optional<Console>& running) {
                    return running ? *running : Console::start(services.backend, pool, context);
                })
                .and_then([&](const Console& console) {
                    return console.send(line, context).transform([&](const QString& id) {
                        return Sent(console, id);
                    });
                });
        },
        [this, key = m_pool.key, line = m_line->text()](const Result<Sent>& sent) {
            if (key != m_pool.key)
                return;
            m_isSending = false;
            if (sent && (!m_console || m_console->job().key != sent->first.job().key)) {
                attachConsole(sent->first);
                m_services.monitor.pollNow(m_pool.site);
            }
            if (sent && !std::ranges::contains(m_exchanges, sent->second, &Console::Exchange::id))
                m_pendingLineId = sent->second;
            if (sent && m_line->text() == line)
                m_line->clear();
            m_errorText = sent ? QString() : sent.error().text();
            m_historyOffset = 0;
            refresh();
        });
}

void ConsoleView::endConsole()
{
    if (!m_console)
        return;
    m_services.background.runAction(
        this,
        [&services = m_services, console = *m_console,
         isBusy = !m_pendingLineId.isEmpty()](const std::stop_token& stop) {
            const OperationContext context{&services.prompter, stop};
            return isBusy ? console.cancel(context) : console.close(context);
        },
        [this](const Result<>& ended) {
            m_errorText = ended ? QString() : ended.error().text();
            m_services.monitor.pollNow(m_pool.site);
            refresh();
        });
}

void ConsoleView::appendExchange(const Console::Exchange& exchange)
{
    m_exchanges.push_back(exchange);
    if (exchange.id == m_pendingLineId)
        m_pendingLineId.clear();
    QTextCursor cursor(m_transcript->document());
    cursor.movePosition(QTextCursor::End);
    if (cursor.block().length() > 1)
        cursor.insertBlock();
    cursor.insertText("P>> " + exchange.line, makeColourFormat("accent"));
    if (std::ranges::any_of(exchange.answers,
                            [](const Console::Answer& answer) { return !answer.text.isEmpty(); })) {
        const int count = int(exchange.answers.size());
        const int columnCount = std::min(count, maxLabColumns);
        QTextTableFormat format;
        format.setBorder(0);
        format.setCellPadding(2);
        format.setColumnWidthConstraints(
            QList<QTextLength>(columnCount, QTextLength(QTextLength::PercentageLength, 100.0 / columnCount)));
        const QTextTable* table =
            cursor.insertTable((count + columnCount - 1) / columnCount, columnCount, format);
        for (int lab = 0; const Console::Answer& answer : exchange.answers) {
            QTextCursor cell = table->cellAt(lab / columnCount, lab % columnCount).firstCursorPosition();
            cell.insertText((answer.failed ? tr("Lab %1 failed") : tr("Lab %1")).arg(++lab) + '\n',
                            makeColourFormat("muted"));
            cell.insertText(removeEmptyLines(answer.text), makeColourFormat(answer.failed ? "red" : "text"));
        }
    }
    m_transcript->moveCursor(QTextCursor::End);
}

void ConsoleView::refresh()
{
    const bool isBusy = m_isSending || !m_pendingLineId.isEmpty();
    const bool isOpen = acceptsJobs(m_pool);
    m_line->setEnabled(isOpen);
    m_run->setEnabled(isOpen && !isBusy && !m_line->text().trimmed().isEmpty());
    m_end->setVisible(m_console.has_value());
    m_end->setText(isBusy ? tr("Stop and end") : tr("End the console"));
    setStyleProperty(m_status, "invalid", !m_errorText.isEmpty() && m_console);
    const QString queueReason = m_console && m_console->job().status.state == State::Queued
                                    ? m_console->job().status.reason.text
                                    : QString();
    m_status->setText(
        !m_errorText.isEmpty()             ? m_errorText
        : !isOpen                          ? tr("The pool has closed.")
        : isBusy && !queueReason.isEmpty() ? queueReason
        : isBusy                           ? tr("Running…")
        : m_console
            ? tr("The pool’s other jobs wait until the console, %1, ends.").arg(m_console->job().label())
            : tr("The first line starts %L1 copies of the interpreter: the labs and their driver.")
                  .arg(m_pool.ranks + 1));
}

} // namespace bd
