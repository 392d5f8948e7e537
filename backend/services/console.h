#pragma once

#include "backend/store/backend.h"

namespace bd {

// An interactive Octave session on each worker of an open pool; every worker runs each input line. The
// console is a job on that pool. Lines of "ID TEXT" or "close" are appended to .batchdeck/console-in in its
// directory, and console-out gets a line of JSON for each, so several clients can share one console.
class Console {
public:
    struct Answer {
        QString text;
        bool failed = false;
    };
    struct Exchange {
        QString id;
        QString line;
        std::vector<Answer> answers; // by lab
    };

    // Returns the active console of `pool`, or nullopt if it has none.
    [[nodiscard]] static Result<std::optional<Console>> find(Backend& backend, const Job& pool);
    [[nodiscard]] static Result<Console> start(Backend& backend, const Job& pool,
                                               const OperationContext& context);

    [[nodiscard]] const Job& job() const { return m_job; }
    // Sends `line` to all workers, and returns the ID of its Exchange. Fails with BadInput for several lines
    // or an overlong one.
    [[nodiscard]] Result<QString> send(const QString& line, const OperationContext& context) const;
    // Returns the exchanges since the last call, waiting up to a second for one. Fails if there are none and
    // the stored job has ended.
    [[nodiscard]] Result<std::vector<Exchange>> readNextChunk(const OperationContext& context);
    // Ends the console after it has run the lines already sent.
    [[nodiscard]] Result<> close(const OperationContext& context) const;
    // Ends the console immediately.
    [[nodiscard]] Result<> cancel(const OperationContext& context) const;

private:
    Console(Backend& backend, Job job) : m_backend(&backend), m_job(std::move(job)) {}
    [[nodiscard]] Result<> append(const QString& line, const OperationContext& context) const;

    Backend* m_backend;
    Job m_job;
    qint64 m_readOffset = 0;
};

} // namespace bd
