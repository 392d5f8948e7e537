#include "ui/login/login_prompter.h"

#include "ui/login/login_dialog.h"

#include <QPointer>
#include <condition_variable>

namespace bd {

struct LoginPrompter::PendingPrompt {
    Prompt prompt;
    QPointer<LoginDialog> dialog;
    std::mutex mutex;
    std::condition_variable_any changed;
    bool isAnswered = false;
    std::optional<QString> answer;

    void resolve(std::optional<QString> text)
    {
        const std::lock_guard lock(mutex);
        answer = std::move(text);
        isAnswered = true;
        changed.notify_all();
    }
};

std::optional<QString> LoginPrompter::ask(const Prompt& prompt, const std::stop_token& stop)
{
    const auto pending = std::make_shared<PendingPrompt>();
    pending->prompt = prompt;
    QMetaObject::invokeMethod(
        this, [this, pending] { handlePrompt(pending); }, Qt::QueuedConnection);
    std::unique_lock lock(pending->mutex);
    if (!pending->changed.wait(lock, stop, [&] { return pending->isAnswered; }))
        QMetaObject::invokeMethod(
            this, [pending] { delete pending->dialog; }, Qt::QueuedConnection);
    return pending->answer;
}

void LoginPrompter::handlePrompt(const std::shared_ptr<PendingPrompt>& pending)
{
    const Prompt& prompt = pending->prompt;
    Attempt& attempt = m_attempts[prompt.account];
    attempt.promptCount += prompt.kind == Prompt::Confirm ? 0 : 1;
    if (prompt.kind != Prompt::Password || !m_keychain.hasPassword(prompt.account))
        return showDialog(pending);
    if (std::exchange(attempt.usedKeychain, true)) {
        // A repeated prompt means that the saved password was wrong.
        m_keychain.forget(prompt.account);
        return showDialog(pending);
    }
    m_keychain.read(prompt.account, [this, pending](const std::optional<QString>& password) {
        password ? pending->resolve(password) : showDialog(pending);
    });
}

void LoginPrompter::showDialog(const std::shared_ptr<PendingPrompt>& pending)
{
    if (!m_window)
        return pending->resolve({});
    auto* dialog = new LoginDialog(pending->prompt, m_window);
    pending->dialog = dialog;
    connect(dialog, &QDialog::finished, this, [this, pending, dialog](int result) {
        const bool accepted = result == QDialog::Accepted;
        if (pending->prompt.kind == Prompt::Password)
            m_attempts[pending->prompt.account].passwordToSave =
                accepted && dialog->shouldSavePassword() ? std::optional(dialog->answer()) : std::nullopt;
        if (accepted && pending->prompt.kind != Prompt::Confirm)
            setNotice(pending->prompt.account,
                      tr("Logging in to %1. If you receive a push notification or a call, approve it now.")
                          .arg(pending->prompt.host));
        pending->resolve(accepted ? std::optional(dialog->answer()) : std::nullopt);
    });
    dialog->open();
}

void LoginPrompter::showNotice(const QString& account, const QString& text)
{
    QMetaObject::invokeMethod(
        this, [this, account, text] { setNotice(account, account + ": " + text); }, Qt::QueuedConnection);
}

void LoginPrompter::loginEnded(const QString& account, Outcome outcome)
{
    QMetaObject::invokeMethod(
        this, [this, account, outcome] { finishLogin(account, outcome); }, Qt::QueuedConnection);
}

void LoginPrompter::finishLogin(const QString& account, Outcome outcome)
{
    const Attempt attempt = m_attempts.take(account);
    if (outcome == Accepted && attempt.passwordToSave)
        m_keychain.savePassword(account, *attempt.passwordToSave, attempt.promptCount == 1);
    else if (outcome == Refused && attempt.usedKeychain)
        m_keychain.forget(account);
    else if (attempt.usedKeychain && m_keychain.hasPassword(account))
        m_keychain.setPasswordSufficient(account, outcome == Accepted && attempt.promptCount == 1);
    setNotice(account, {});
}

void LoginPrompter::setNotice(const QString& account, const QString& text)
{
    if (text.isEmpty())
        m_notices.remove(account);
    else
        m_notices[account] = text;
    Q_EMIT notice(m_notices.values().join('\n'));
}

} // namespace bd
