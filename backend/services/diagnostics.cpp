#include "backend/services/diagnostics.h"

#include "backend/formats/job_file.h"
#include "backend/platform/child_process.h"
#include "backend/profiles/privacy.h"

#include <QSysInfo>
#include <archive.h>
#include <libssh/libssh.h>
#include <sqlite3.h>

namespace bd {
namespace {

constexpr int maxJobCount = 200;
constexpr qsizetype maxLogLineCount = 2000;

QStringList listVersions(const std::stop_token& stop)
{
    const auto ssh = runProgram({"ssh", "-V"}, makeDeadline(Seconds(10)), stop);
    return {"# Batchdeck diagnostics, " + QDateTime::currentDateTimeUtc().toString(Qt::ISODate),
            "",
            "## Versions",
            QString("Batchdeck %1").arg(BATCHDECK_VERSION),
            QString("%1, Linux %2, %3")
                .arg(QSysInfo::prettyProductName(), QSysInfo::kernelVersion(),
                     QSysInfo::currentCpuArchitecture()),
            QString("Qt %1, SQLite %2, libssh %3, %4")
                .arg(qVersion(), sqlite3_libversion(), ssh_version(0), archive_version_string()),
            ssh ? ssh->combinedOutput() : ssh.error().message};
}

// Each distinct set of per-job settings, as a profile.
std::vector<Profile> collectJobSettings(const JobList& jobs)
{
    std::vector<Profile> collected;
    for (const JobRef& job : jobs) {
        const JobRequest request = parseStoredRequest(*job).value_or(JobRequest());
        Profile settings;
        for (const auto& [key, values] : request.fieldOverrides.asKeyValueRange()) {
            if (const Field* field = findField(key))
                std::ignore = field->set(settings, values);
        }
        if (!std::ranges::contains(collected, settings))
            collected.push_back(settings);
    }
    return collected;
}

QStringList listJobsWithoutOutcome(const JobList& jobs)
{
    QStringList lines;
    for (const JobRef& job : jobs) {
        const JobStatus& status = job->status;
        if (lines.size() < maxJobCount &&
            (status.state == State::Unknown || (job->isManaged() && isActive(status.state))))
            lines << QString("%1 (%2, id %3): %4 %5 %6")
                         .arg(job->label(), job->profile, status.id, stateName(status.state),
                              status.nativeState,
                              status.state == State::Unknown ? status.reason.text : QString())
                         .trimmed();
    }
    return lines.isEmpty() ? QStringList{"None."} : lines;
}

} // namespace

QString buildDiagnosticsReport(const Backend& backend, const std::stop_token& stop)
{
    QStringList lines = listVersions(stop);
    std::vector<Profile> secretSources;
    for (const StoredProfile& stored : backend.profiles.list()) {
        lines << ""
              << "## Profile " + stored.name;
        // A parser's message can quote the file.
        lines << (stored.profile ? formatSettingsForSupport(*stored.profile)
                                 : QStringList{"The file cannot be read."});
        secretSources.push_back(stored.profile.value_or(Profile()));
    }
    const auto jobs = backend.jobs.findRecentJobs(maxJobCount);
    const JobList recentJobs = jobs.value_or(JobStore::Jobs()).list;
    secretSources.append_range(collectJobSettings(recentJobs));

    QStringList details{"", "## Jobs without an outcome"};
    details << (jobs ? listJobsWithoutOutcome(recentJobs) : QStringList{formatForLog(jobs.error())});
    details << ""
            << "## Log" << readRecentLog(backend.jobs.directory(), maxLogLineCount);
    // A scheduler's error message can quote an argument.
    QString text = details.join('\n');
    for (const Profile& settings : secretSources)
        text = redactSecrets(text, settings);
    return lines.join('\n') + '\n' + text + '\n';
}

} // namespace bd
