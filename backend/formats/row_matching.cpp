#include "backend/formats/row_matching.h"

#include "backend/formats/job_directory.h"

namespace bd {
namespace {

// Accounting changes some characters of names and paths.
QString keepLettersAndDigits(QString text)
{
    return text.removeIf([](QChar c) { return !c.isLetterOrNumber(); });
}

// A scheduler may get a shortened or prefixed ASCII form of the job's name.
bool hasMatchingName(const Job& job, const JobStatus& row)
{
    const auto normalize = [](QString name) {
        return keepLettersAndDigits(name.removeIf([](QChar c) { return c.unicode() > 127; }));
    };
    const QString name = normalize(job.status.name);
    const QString listedName = normalize(row.name);
    return name.startsWith(listedName) || listedName == 'j' + name;
}

// Matches a row that has no token. A requeue advances the submit time.
bool matchesNativeScript(const Job& job, const JobStatus& row)
{
    const bool wasListed = !job.status.user.isEmpty();
    if (row.id != job.status.id || (wasListed && row.submitted == job.status.submitted))
        return row.id == job.status.id;
    return hasMatchingName(job, row) &&
           (!wasListed || row.submitted == 0 ||
            (!isTerminalState(job.status.state) && (isTerminalState(row.state) || row.isArray())));
}

} // namespace

const QString& getRowDirectory(const JobStatus& row)
{
    return row.jobDirectory.isEmpty() ? row.workdir : row.jobDirectory;
}

QString getRowToken(const JobStatus& row)
{
    return jobDirectory::extractToken(getRowDirectory(row));
}

bool isRowOf(const Job& job, const JobStatus& row)
{
    if (job.isManaged()) {
        if (getRowToken(row) == job.token)
            return job.status.id.isEmpty() || job.status.id == row.id;
        return job.isNativeScript && row.jobDirectory.isEmpty() && matchesNativeScript(job, row);
    }
    return row.id == job.status.id &&
           (row.submitted == job.status.submitted ||
            ((row.submitted > job.status.submitted || row.submitted == 0) &&
             keepLettersAndDigits(row.name) == keepLettersAndDigits(job.status.name) &&
             keepLettersAndDigits(row.workdir) == keepLettersAndDigits(job.status.workdir)));
}

} // namespace bd
