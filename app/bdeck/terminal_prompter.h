#pragma once

#include "backend/model/operation_context.h"

#include <mutex>

namespace bd::cli {

// Prompts on the terminal, or through SSH_ASKPASS.
class TerminalPrompter : public Prompter {
public:
    // Returns false if neither is available, in which case nothing may wait for an answer.
    [[nodiscard]] static bool canAsk();

    std::optional<QString> ask(const Prompt& prompt, const std::stop_token& stop) override;
    void showNotice(const QString& account, const QString& text) override;

private:
    std::mutex m_promptMutex; // several clusters may log in at once
};

} // namespace bd::cli
