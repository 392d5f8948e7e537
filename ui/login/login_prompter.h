#pragma once

#include "backend/model/operation_context.h"
#include "ui/login/keychain.h"

#include <QHash>
#include <QWidget>

namespace bd {

// Answers login prompts from the keychain or a dialog, while the login thread blocks.
class LoginPrompter : public QObject, public Prompter {
    Q_OBJECT

public:
    // If `window` is null, no dialog is ever opened, which suits background work.
    LoginPrompter(Keychain& keychain, QWidget* window) : m_keychain(keychain), m_window(window) {}

    [[nodiscard]] bool isInteractive() const override { return m_window != nullptr; }
    [[nodiscard]] bool hasAnswersFor(const QString& account) const override
    {
        return m_window || m_keychain.isPasswordSufficient(account);
    }
    std::optional<QString> ask(const Prompt& prompt, const std::stop_token& stop) override;
    void showNotice(const QString& account, const QString& text) override;
    void loginEnded(const QString& account, Outcome outcome) override;

Q_SIGNALS:
    // `text` is empty when no login has a notice.
    void notice(const QString& text);

private:
    struct PendingPrompt;
    struct Attempt {
        int promptCount = 0;
        bool usedKeychain = false;
        std::optional<QString> passwordToSave;
    };

    void handlePrompt(const std::shared_ptr<PendingPrompt>& pending);
    void showDialog(const std::shared_ptr<PendingPrompt>& pending);
    void setNotice(const QString& account, const QString& text);
    void finishLogin(const QString& account, Outcome outcome);

    Keychain& m_keychain;
    QWidget* m_window;
    // Both are keyed by account.
    QHash<QString, Attempt> m_attempts;
    QMap<QString, QString> m_notices;
};

} // namespace bd
