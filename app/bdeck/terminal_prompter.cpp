#include "app/bdeck/terminal_prompter.h"

#include "app/bdeck/output.h"
#include "backend/platform/child_process.h"
#include "backend/platform/terminal.h"

namespace bd::cli {
namespace {

bool prefersAskpass()
{
    const QByteArray require = qgetenv("SSH_ASKPASS_REQUIRE");
    return !qEnvironmentVariableIsEmpty("SSH_ASKPASS") && require != "never" &&
           (require == "force" || require == "prefer" || !hasControllingTerminal());
}

std::optional<QString> runAskpass(const QString& text, const std::stop_token& stop)
{
    const auto reply = runProgram({qEnvironmentVariable("SSH_ASKPASS"), text}, Deadline::max(), stop);
    if (!reply)
        printDiagnostic(reply.error().message);
    if (!reply || reply->status != 0)
        return {};
    return QString::fromUtf8(reply->out).section('\n', 0, 0);
}

} // namespace

bool TerminalPrompter::canAsk()
{
    return hasControllingTerminal() || prefersAskpass();
}

std::optional<QString> TerminalPrompter::ask(const Prompt& prompt, const std::stop_token& stop)
{
    const std::lock_guard lock(m_promptMutex);
    const bool isConfirmation = prompt.kind == Prompt::Confirm;
    const QString text = sanitizeForTerminal(isConfirmation ? prompt.text + tr("\nType yes to continue: ")
                                                            : '[' + prompt.host + "] " + prompt.text + ' ');
    auto answer = prefersAskpass()
                      ? runAskpass(text, stop)
                      : askOnTerminal(text, prompt.kind == Prompt::Password || prompt.kind == Prompt::Secret);
    if (isConfirmation && answer && answer->trimmed().toLower() != "yes")
        return {};
    return answer;
}

void TerminalPrompter::showNotice(const QString& account, const QString& text)
{
    printDiagnostic('(' + account + ") " + text);
}

} // namespace bd::cli
