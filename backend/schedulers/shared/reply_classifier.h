#pragma once

#include "backend/schedulers/scheduler.h"

#include <QRegularExpression>

namespace bd {

// Classifies the output of a scheduler's commands as an accepted job or an error, by regular expressions.
class ReplyClassifier {
public:
    // `accepted` matches a submit reply and captures the job ID. `serverDown` matches an unreachable server.
    // `harmless` matches errors to ignore, such as one about a job that has just ended.
    ReplyClassifier(QString title, const QString& accepted, const QString& serverDown,
                    const QString& harmless);

    [[nodiscard]] SubmitResult classifySubmitReply(int status, const QString& reply) const;
    // Fails if `reply` reports an error of `program`. Many commands fail with exit status 0, so the output is
    // searched for error messages unless `isComplete` is set.
    [[nodiscard]] Result<> check(const Reply& reply, const QString& program, bool isComplete) const;
    // Returns `listing`, or the error from check().
    [[nodiscard]] Result<Listing> checkListing(Listing listing, const Reply& reply,
                                               const QString& program) const;
    [[nodiscard]] QueryFor<void> buildCheckedQuery(const Command& command) const;

private:
    [[nodiscard]] Error makeNotFoundError(const QString& program, const QString& output) const;
    [[nodiscard]] Error makeServerDownError(const QString& output) const;

    QString m_title;
    QRegularExpression m_accepted;
    QRegularExpression m_serverDown;
    QRegularExpression m_harmless;
};

} // namespace bd
