#include "backend/results/result_files.h"

#include "backend/formats/job_directory.h"
#include "backend/remote/command_batch.h"
#include "backend/results/job_archive.h"
#include "backend/results/result_writer.h"
#include "backend/results/run_intervals.h"
#include "core/logging.h"
#include "core/random_token.h"
#include "core/shell_words.h"

#include <QDir>
#include <QRegularExpression>

namespace bd {
namespace {

constexpr size_t directoriesPerMeasure = 50;
constexpr qsizetype maxListingSize = 1'000'000; // as in results.sh

enum class ResultLocation { JobDirectory, WorkingDirectory };

Command buildResultsCommand(const char* action, ResultLocation location, const Job& job, qint64 now)
{
    static const Script script = jobDirectory::loadJobDirectoryScript("results");
    QStringList intervals;
    for (const RunInterval& interval : getRunIntervals(job, now))
        intervals << QString("%1:%2").arg(interval.from).arg(interval.to);
    const bool isJobDirectory = location == ResultLocation::JobDirectory;
    return {.arguments = {action, isJobDirectory ? "job" : "work",
                          remotePath(isJobDirectory ? jobDirectory::getControlDirectory(job) : job.workdir)},
            .script = script,
            .environment = {"INTERVALS=" + intervals.join(' ')}};
}

bool hasUsedWorkingDirectory(const Job& job, qint64 now)
{
    return !job.workdir.isEmpty() && !getRunIntervals(job, now).empty();
}

// The tools name each file that they could not list or read, or that changed meanwhile.
QStringList parseTransferProblems(const Reply& reply)
{
    static const QRegularExpression diagnostic(
        R"(^(?:tar|find|cd|sort|uniq|sed|cat|xargs): (?!Exiting with failure)(?:\./)?(.+)$)",
        QRegularExpression::MultilineOption);
    // Batchdeck only appends to these, so their copy is a consistent prefix.
    static const QRegularExpression growingLog(
        R"(^(std(out|err)\.log|task-output/(\d+\.(out|err)|results|values)|.*/): file changed as we read it)");
    QStringList problems;
    for (const auto& match : diagnostic.globalMatch(QString::fromUtf8(reply.err))) {
        if (!match.captured(1).contains(growingLog))
            problems << match.captured(1).replace("file changed as we read it",
                                                  tr("it changed during the transfer"));
    }
    if (problems.isEmpty() && reply.status != 0)
        problems << tr("the transfer ended with status %1. %2").arg(reply.status).arg(reply.combinedOutput());
    problems.removeDuplicates();
    return problems;
}

class Download {
public:
    Download(Backend& backend, const Job& job, const QString& destination, bool overwrite,
             const OperationContext& context)
        : m_backend(backend), m_job(job), m_destination(destination), m_context(context),
          m_writer(destination, overwrite, fetched)
    {
    }

    Result<> receive(const Command& packCommand, const QString& remoteRoot)
    {
        if (QFileInfo(m_destination).isFile())
            return fail(Error::BadInput, tr("%1 is a file, not a directory.").arg(m_destination));
        const auto writeEntry = [this, root = remoteRoot.toUtf8()](ArchiveStream& entry) {
            return m_writer.writeEntry(entry, root).transform([&](const QByteArray& localName) {
                if (!localName.isEmpty() && mayBeFromAnotherJob(entry))
                    fetched.ambiguous << QString::fromUtf8(localName);
            });
        };
        return receiveJobArchive(m_backend, m_job, packCommand, m_context, writeEntry)
            .transform([this](const Reply& reply) {
                fetched.problems << parseTransferProblems(reply);
                addLaterFiles(reply);
            });
    }

    // Only a complete transfer lets a clean-up delete the job's directory.
    Result<> receiveJobDirectory(const Site& site)
    {
        const QString fetchId = generateToken();
        Command packCommand =
            buildResultsCommand("pack", ResultLocation::JobDirectory, m_job, m_backend.now());
        return receive(packCommand << QStringList{fetchId}, m_job.directory).transform([&] {
            const Command markCommand{{remotePath(m_job.directory), fetchId},
                                      loadShellScript("mark_fetched")};
            // If this fails, the results only count as not fetched.
            if (fetched.kept.isEmpty() && fetched.problems.isEmpty())
                logIfFailed(m_backend.connections.runOne(site.settings.connection, markCommand, m_context));
        });
    }

    Result<> receiveWorkingDirectory(const Site& site)
    {
        m_writer.beginWorkingDirectory();
        m_intervals = getRunIntervals(m_job, m_backend.now());
        return findConcurrentJobs(m_backend, site, m_job, m_context)
            .and_then([this](std::vector<ConcurrentJob> concurrent) {
                m_concurrentJobs = std::move(concurrent);
                for (const ConcurrentJob& other : m_concurrentJobs)
                    fetched.concurrentJobs << other.label;
                return receive(
                    buildResultsCommand("pack", ResultLocation::WorkingDirectory, m_job, m_backend.now()),
                    m_job.workdir);
            });
    }

    FetchReport fetched;

private:
    [[nodiscard]] bool isInRunInterval(qint64 time) const
    {
        return std::ranges::any_of(m_intervals,
                                   [time](const RunInterval& interval) { return interval.contains(time); });
    }

    // A file that was created while the job ran, and modified later, is a lost result.
    void addLaterFiles(const Reply& reply)
    {
        static const QRegularExpression line(R"(^later: (\S+) \./(.+)$)",
                                             QRegularExpression::MultilineOption);
        for (const auto& match : line.globalMatch(QString::fromUtf8(reply.err))) {
            const qint64 created = match.captured(1).toLongLong();
            const bool mayBeConcurrent =
                std::ranges::any_of(m_concurrentJobs, [&](const ConcurrentJob& other) {
                    return other.interval.contains(created);
                });
            if (isInRunInterval(created) && !mayBeConcurrent)
                fetched.problems << match.captured(2) + ": " + tr("it was modified after the job ended");
            else
                fetched.modifiedLater << match.captured(2);
        }
    }

    [[nodiscard]] bool mayBeFromAnotherJob(const ArchiveStream& entry) const
    {
        const qint64 time = entry.modificationTime();
        // Otherwise the file was selected by its status change time, which the archive does not have.
        const bool isTimeKnown = isInRunInterval(time);
        return std::ranges::any_of(m_concurrentJobs, [&](const ConcurrentJob& other) {
            return (!isTimeKnown || other.interval.contains(time)) && entry.name().startsWith(other.prefix);
        });
    }

    Backend& m_backend;
    const Job& m_job;
    QString m_destination;
    const OperationContext& m_context;
    ResultWriter m_writer;
    RunIntervals m_intervals;
    std::vector<ConcurrentJob> m_concurrentJobs;
};

// Parses entries of the form "TIME SIZE NAME", each terminated by a zero byte.
void addWrittenFiles(WrittenFiles& written, const Reply& reply, const QString& directory, bool isJobDirectory)
{
    const size_t first = written.files.size();
    for (const QByteArray& entry : reply.out.left(reply.out.lastIndexOf('\0') + 1).split('\0')) {
        const QString text = QString::fromUtf8(entry);
        const QString name = text.section(' ', 2);
        if (!name.isEmpty() && !name.endsWith('/') &&
            !(isJobDirectory && jobDirectory::isReservedName(name.section('/', 0, 0).toUtf8())))
            written.files.push_back({directory, name, text.section(' ', 1, 1).toLongLong()});
    }
    std::ranges::sort(std::span(written.files).subspan(first), {}, &WrittenFile::name);
    written.isTruncated |= reply.out.size() >= maxListingSize || reply.err.contains("search: time limit");
}

} // namespace

QString FetchReport::toDisplayString(const QString& directory) const
{
    const QString suffix =
        localWorkingDirectory.isEmpty()
            ? QString()
            : ' ' + tr("The files that it wrote in its working directory are already in %1.")
                        .arg(localWorkingDirectory);
    if (files == 0 && kept.isEmpty() && problems.isEmpty())
        return tr("The job has no files to fetch.") + suffix;
    return (files == 1 ? tr("%L1 file (%2) is in %3.") : tr("%L1 files (%2) are in %3."))
               .arg(files)
               .arg(formatByteCount(bytes), directory) +
           suffix;
}

QString FetchReport::formatProblems() const
{
    return problems.isEmpty() ? QString() : tr("The fetch is incomplete. %1.").arg(formatNameList(problems));
}

QString FetchReport::formatAmbiguity() const
{
    QStringList sentences;
    if (!ambiguous.isEmpty())
        sentences
            << tr("Another job (%1) ran in the same directory at the same time, and may have written: %2.")
                   .arg(formatNameList(concurrentJobs, 3), formatNameList(ambiguous));
    if (!modifiedLater.isEmpty())
        sentences << tr("Not copied, because they were modified after the job ended: %1.")
                         .arg(formatNameList(modifiedLater));
    return sentences.join('\n');
}

Result<FetchReport> fetchResults(Backend& backend, const Job& job, const QString& destination, bool overwrite,
                                 const OperationContext& context)
{
    if (!job.token.isEmpty() && QString(destination + '/').contains('-' + job.token + '/'))
        return fail(Error::BadInput, tr("%1 is inside the job directory.").arg(destination),
                    tr("Fetch to a directory that is not deleted with the job."));
    Download download(backend, job, destination, overwrite, context);
    return backend.findSite(job)
        .and_then([&](const Site& site) {
            auto received = download.receiveJobDirectory(site);
            if (!received || !hasUsedWorkingDirectory(job, backend.now()))
                return received;
            if (!site.settings.connection.isLocal())
                return download.receiveWorkingDirectory(site);
            download.fetched.localWorkingDirectory = job.workdir;
            return received;
        })
        .transform([&] { return download.fetched; });
}

Result<FetchReport> fetchFile(Backend& backend, const Job& job, const WrittenFile& file,
                              const QString& directory, bool overwrite, const OperationContext& context)
{
    Download download(backend, job, directory, overwrite, context);
    return download.receive({{remotePath(file.directory), file.name}, loadShellScript("pack_file")}, {})
        .transform([&] { return download.fetched; });
}

Result<WrittenFiles> listWrittenFiles(Backend& backend, const Job& job, const OperationContext& context)
{
    WrittenFiles written;
    CommandBatch batch;
    batch.add(buildResultsCommand("list", ResultLocation::JobDirectory, job, backend.now()),
              [&](const Reply& reply) { addWrittenFiles(written, reply, job.directory, true); });
    if (hasUsedWorkingDirectory(job, backend.now()))
        batch.add(buildResultsCommand("list", ResultLocation::WorkingDirectory, job, backend.now()),
                  [&](const Reply& reply) { addWrittenFiles(written, reply, job.workdir, false); });
    return backend.findSite(job)
        .and_then([&](const Site& site) {
            return batch.run(backend.connections, site.settings.connection, context);
        })
        .transform([&] { return written; });
}

Result<QHash<QString, DirectoryContents>>
measureDirectories(Backend& backend, const Site& site, const JobList& jobs, const OperationContext& context)
{
    static const Script script = jobDirectory::loadJobDirectoryScript("measure");
    QHash<QString, DirectoryContents> contents;
    for (const JobList& batch : splitIntoBatches(jobs, directoriesPerMeasure)) {
        const auto reply = backend.connections.runOne(
            site.settings.connection, jobDirectory::buildControlDirectoryCommand(script, batch), context);
        if (!reply)
            return fail(reply);
        if (reply->status != 0)
            return fail(Error::Failed,
                        tr("The job directories on %1 cannot all be read.").arg(site.settings.name), {},
                        reply->combinedOutput());
        for (const QString& line : QString::fromUtf8(reply->out).split('\n', Qt::SkipEmptyParts))
            contents[line.section(' ', 0, 0)] = {{line.section(' ', 1, 1).toLongLong()},
                                                 !line.endsWith(" 0")};
    }
    return contents;
}

} // namespace bd
