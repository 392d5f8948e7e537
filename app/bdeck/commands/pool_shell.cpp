#include "app/bdeck/commands/commands.h"
#include "backend/platform/interrupts.h"
#include "backend/platform/terminal.h"
#include "backend/presentation/json.h"
#include "backend/services/console.h"
#include "backend/tracking/pool_lookup.h"
#include "backend/tracking/tracker.h"

#include <iostream>

namespace bd::cli {
namespace {

// Prints the labs' output in columns, as many per row as fit the terminal.
void printSideBySide(const std::vector<Console::Answer>& answers)
{
    QList<QStringList> columns;
    qsizetype width = 0;
    for (const Console::Answer& answer : answers) {
        QStringList lines{tr("Lab %1").arg(columns.size() + 1)};
        for (const QString& line : answer.text.split('\n', Qt::SkipEmptyParts))
            lines << sanitizeForTerminal(line);
        width = std::max(width, std::ranges::max(lines, {}, &QString::size).size());
        columns << lines;
    }
    if (std::ranges::all_of(columns, [](const QStringList& lines) { return lines.size() == 1; }))
        return;
    const int terminalWidth = getTerminalSize(stdout).value_or(QSize()).width();
    const qsizetype columnsPerRow =
        std::max<qsizetype>(((terminalWidth > 0 ? terminalWidth : 120) + 3) / (width + 3), 1);
    for (qsizetype first = 0; first < columns.size(); first += columnsPerRow) {
        const QList<QStringList> shown = columns.mid(first, columnsPerRow);
        for (qsizetype row = 0; row < std::ranges::max(shown, {}, &QStringList::size).size(); ++row) {
            QStringList cells;
            for (const QStringList& lines : shown)
                cells << lines.value(row).leftJustified(cells.size() + 1 < shown.size() ? width : 0);
            print(cells.join(" | "));
        }
    }
}

class Shell {
public:
    Shell(Invocation& invocation, Console& console, const Site& site)
        : m_invocation(invocation), m_console(console), m_tracker(invocation.backend, site)
    {
    }

    Result<ExitStatus> run()
    {
        const bool isInteractive = isTerminal(stdin);
        ExitStatus status = Done;
        for (std::string input; !InterruptHandler::wasInterrupted();) {
            if (isInteractive)
                std::cerr << "P>> ";
            if (!std::getline(std::cin, input))
                break;
            const QString line = QString::fromStdString(input).remove(QChar::ByteOrderMark).trimmed();
            if (line == "exit" || line == "quit")
                break;
            const auto failed = line.isEmpty() ? Result<bool>(false) : runLine(line);
            if (!failed)
                return fail(failed);
            status = *failed && !isInteractive ? Failure : status;
        }
        return status;
    }

private:
    // Runs `line` on all labs and prints the output. Returns whether it failed on any lab.
    Result<bool> runLine(const QString& line)
    {
        const auto id = m_console.send(line, m_invocation.context());
        const Deadline noticeDeadline = makeDeadline(Seconds(3));
        for (bool hasPrintedReason = false; id && !InterruptHandler::wasInterrupted();) {
            const auto exchanges = m_console.readNextChunk(m_invocation.context());
            if (!exchanges)
                return fail(exchanges);
            if (const auto exchange = std::ranges::find(*exchanges, *id, &Console::Exchange::id);
                exchange != exchanges->end())
                return printExchange(*exchange);
            if (steadyNow() >= m_tracker.getNextPollTime())
                logIfFailed(m_tracker.runDuePoll(m_invocation.context()));
            if (m_console.job().status.state == State::Queued && steadyNow() > noticeDeadline &&
                !std::exchange(hasPrintedReason, true))
                printDiagnostic(m_console.job().status.reason.text + '.');
        }
        return id.and_then([&](const QString&) { return m_console.cancel(m_invocation.context()); })
            .and_then([]() -> Result<bool> {
                return fail(Error::Failed, tr("The console was stopped, and its variables are lost."));
            });
    }

    [[nodiscard]] bool printExchange(const Console::Exchange& exchange) const
    {
        if (m_invocation.isJson)
            printJson(exchangeToJson(exchange), QJsonDocument::Compact);
        else
            printSideBySide(exchange.answers);
        std::fflush(stdout);
        return std::ranges::any_of(exchange.answers, &Console::Answer::failed);
    }

    Invocation& m_invocation;
    Console& m_console;
    Tracker m_tracker;
};

Result<ExitStatus> runPoolShell(Invocation& invocation, const QString& reference)
{
    const auto pool = findOpenPool(invocation.backend, reference, invocation.context());
    const auto site = pool.and_then([&](const Job& job) { return invocation.backend.findSite(job); });
    const auto existingConsole =
        site.and_then([&](const Site&) { return Console::find(invocation.backend, *pool); });
    auto console = existingConsole.and_then([&](const std::optional<Console>& running) {
        return running ? *running : Console::start(invocation.backend, *pool, invocation.context());
    });
    if (!console)
        return fail(console);
    // A console that is left running would block the pool's other jobs.
    const InterruptHandler interruptHandler;
    if (isTerminal(stdin))
        printDiagnostic(*existingConsole
                            ? tr("Attached to the console %1, which keeps running after you type exit.")
                                  .arg(console->job().label())
                            : tr("Each line runs on all %L1 labs. Type exit to leave.").arg(pool->ranks));
    const auto status = Shell(invocation, *console, *site).run();
    if (*existingConsole)
        return status;
    // Wait until it has ended, so that the next shell does not join it.
    const auto closed = console->close(invocation.context()).and_then([&] {
        return console->job().status.state == State::Queued && pool->status.state != State::Running
                   ? console->cancel(invocation.context())
                   : invocation.waitForJob(console->job()).transform([](const Job&) {});
    });
    return status.and_then([&](ExitStatus) { return closed; }).transform([&] { return *status; });
}

} // namespace

void addPoolShellCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand(
        "shell", tr("Run each line that you type on all of a pool's workers, in Octave or MATLAB"),
        "bdeck pool shell job7\n  echo 'gplus(labindex)' | bdeck pool shell job7");
    command.addRequiredValue("JOB", command.setHandler(runPoolShell), tr("The pool"));
}

} // namespace bd::cli
