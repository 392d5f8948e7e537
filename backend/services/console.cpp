#include "backend/services/console.h"

#include "backend/formats/job_file.h"
#include "backend/formats/pool_inbox.h"
#include "backend/launch/submit.h"
#include "backend/services/actions/actions.h"
#include "core/logging.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QUuid>
#include <ranges>

namespace bd {
namespace {

constexpr qsizetype maxLineLength = 100'000;

Console::Exchange parseExchange(const QByteArray& line)
{
    // A lab's output may be invalid UTF-8.
    const QJsonDocument json = QJsonDocument::fromJson(QString::fromUtf8(line).toUtf8());
    Console::Exchange exchange{json["id"].toString(), json["line"].toString(), {}};
    for (const QJsonValue answer : json["replies"].toArray())
        exchange.answers.push_back({answer["text"].toString(), answer["failed"].toBool()});
    return exchange;
}

} // namespace

Result<std::optional<Console>> Console::find(Backend& backend, const Job& pool)
{
    return backend.jobs.findActiveJobs(pool.site, JobOrigin::Managed)
        .transform([&](const JobStore::Jobs& activeJobs) {
            std::optional<Console> found;
            for (const JobRef& job : activeJobs.list) {
                if (job->poolToken == pool.token && isActive(job->status.state) && !job->cancelRequested &&
                    getValueOr(parseStoredRequest(*job)).console)
                    found = Console(backend, *job);
            }
            return found;
        });
}

Result<Console> Console::start(Backend& backend, const Job& pool, const OperationContext& context)
{
    return submitRequest(backend, {.profile = pool.profile, .on = pool.label(), .console = true}, context)
        .and_then([&](const Submission& submission) -> Result<Console> {
            if (submission.problem)
                return std::unexpected(*submission.problem);
            return Console(backend, submission.job);
        });
}

Result<> Console::append(const QString& line, const OperationContext& context) const
{
    return m_backend->findSite(m_job).and_then([&](const Site& site) {
        return m_backend->runQuery(site, buildConsoleLineQuery(m_job, line), context);
    });
}

Result<QString> Console::send(const QString& line, const OperationContext& context) const
{
    if (line.size() > maxLineLength || line.contains('\n') || line.contains(QChar(0)))
        return fail(
            Error::BadInput,
            tr("The console accepts one line of text, of at most %L1 characters.").arg(maxLineLength));
    const QString id = QUuid::createUuid().toString(QUuid::Id128).left(12);
    return append(id + ' ' + line, context).transform([&] { return QString(id); });
}

Result<std::vector<Console::Exchange>> Console::readNextChunk(const OperationContext& context)
{
    // Read the state before the output, so that the last replies are not missed.
    m_job = getValueOr(m_backend->jobs.reloadJob(m_job), m_job);
    const Command read{{remotePath(m_job.directory), QString::number(m_readOffset)},
                       loadShellScript("console")};
    return m_backend->findSite(m_job)
        .and_then([&](const Site& site) {
            return m_backend->connections.runOne(site.settings.connection, read, context);
        })
        .and_then([this](const Reply& reply) -> Result<std::vector<Exchange>> {
            if (reply.status != 0)
                return fail(Error::Failed, tr("The directory of %1 cannot be read.").arg(m_job.label()), {},
                            reply.combinedOutput());
            QByteArrayList lines = reply.out.split('\n');
            m_readOffset += reply.out.size() - lines.takeLast().size();
            auto exchanges = lines | std::views::transform(parseExchange) | std::ranges::to<std::vector>();
            if (exchanges.empty() && !isActive(m_job.status.state))
                return fail(Error::Failed, m_job.status.reason.text.isEmpty()
                                               ? tr("The console has ended, and its variables are lost.")
                                               : tr("The console has ended, and its variables are lost: %1.")
                                                     .arg(m_job.status.reason.text));
            return exchanges;
        });
}

Result<> Console::close(const OperationContext& context) const
{
    return append("close", context);
}

Result<> Console::cancel(const OperationContext& context) const
{
    return cancelJob(*m_backend, m_job, context);
}

} // namespace bd
