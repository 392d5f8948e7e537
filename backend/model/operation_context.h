#pragma once

#include <QString>
#include <functional>
#include <optional>
#include <stop_token>

namespace bd {

struct Prompt {
    enum Kind {
        Confirm,  // such as an unknown host key; any answer means yes
        Password, // the account's password, which the user may choose to save
        Secret,   // a passphrase or a code
        Visible,  // an answer that may be echoed
    };

    Kind kind = Secret;
    QString account; // user@host:port
    QString text;    // may come from the server, so show it as plain text
    QString host;    // display name, such as "campus"; may be a jump host
};

// Answers login prompts. It is called on the thread that logs in, and may block.
class Prompter {
public:
    virtual ~Prompter() = default;
    // Returns false for a prompter that only supplies saved passwords.
    [[nodiscard]] virtual bool isInteractive() const { return true; }
    [[nodiscard]] virtual bool hasAnswersFor(const QString& /*account*/) const { return true; }

    // Returns the answer to `prompt`, or std::nullopt if the user declines.
    virtual std::optional<QString> ask(const Prompt& prompt, const std::stop_token& stop) = 0;
    // Shows an instruction that needs no answer, such as to approve a push notification or touch a security
    // key.
    virtual void showNotice(const QString& /*account*/, const QString& /*text*/) {}

    enum Outcome { Accepted, Refused, Interrupted };
    virtual void loginEnded(const QString& /*account*/, Outcome /*outcome*/) {}
};

// The prompter, stop token and progress callback of an operation. Without a prompter, the operation runs in
// the background and never prompts.
struct OperationContext {
    Prompter* prompter = nullptr;
    std::stop_token stop;
    // Reports transfer progress in bytes. `total` is 0 if it is unknown.
    std::function<void(qint64 done, qint64 total)> progress;

    [[nodiscard]] bool isInteractive() const { return prompter && prompter->isInteractive(); }
    [[nodiscard]] bool canAnswerFor(const QString& account) const
    {
        return prompter && prompter->hasAnswersFor(account);
    }
};

} // namespace bd
