#pragma once

#include "backend/results/code_profile.h"
#include "backend/results/logs.h"
#include "backend/results/result_files.h"
#include "backend/services/actions/clean_up.h"
#include "backend/services/checks/cluster_load.h"
#include "backend/services/checks/detection.h"
#include "backend/services/checks/validation.h"
#include "backend/services/console.h"

#include <QJsonArray>
#include <QJsonObject>

// What `bdeck --json` prints. Scripts depend on the keys, which the manual documents. A profile has its JSON
// beside its YAML, and a job's outputs are streamed by Outputs::writeJson().
namespace bd {

QJsonObject errorToJson(const Error& error);

// `stale` means that the job's cluster could not be polled.
QJsonObject jobToJson(const Job& job, bool stale);
QJsonObject jobDetailsToJson(const Job& job, bool stale, const std::vector<JobEvent>& history,
                             const std::optional<Usage>& usage);
QJsonObject poolToJson(const Job& pool, int workerCount, std::optional<Seconds> remainingTime);
QJsonObject scriptToJson(const QString& script);
QJsonObject logsToJson(const std::map<LogKind, QByteArray>& logs);
QJsonObject codeProfileToJson(const CodeProfile& profile);
QJsonObject exchangeToJson(const Console::Exchange& exchange);

QJsonArray actionOutcomesToJson(const std::vector<ActionOutcome>& outcomes);
QJsonObject cleanUpToJson(const CleanUp::Selection& destroyed, int skippedCount);
QJsonObject fetchedToJson(const FetchReport& fetched, const QString& directory);

QJsonArray nodesToJson(const ClusterLoad& load);
QJsonArray queuesToJson(const ClusterLoad& load);

QJsonArray profilesToJson(const std::vector<Profile>& profiles);
QJsonArray profileListToJson(const std::vector<StoredProfile>& profiles, const QString& defaultName);
QJsonObject defaultProfileToJson(const QString& name);
QJsonObject detectionToJson(const DetectedEnvironment& detected);
QJsonArray stagesToJson(const Stages& stages);
QJsonObject diagnosticsToJson(const QString& report);

} // namespace bd
