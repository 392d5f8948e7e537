#pragma once

#include "backend/schedulers/scheduler.h"

namespace bd::test {

// The cluster scheduler types that have a dedicated parser, and "qacct" for Grid Engine's history.
const QStringList& getListingTypes();
// Returns the default settings of `type`. SUPPZ's preset exercises the generic parser.
SchedulerSettings getDefaultSettings(const QString& type);
// Returns the queue query's output for `jobCount` running jobs.
QByteArray generateListing(const QString& type, int jobCount);
[[nodiscard]] Result<Listing> parseListing(const QString& type, const QByteArray& output);
// Passes `bytes` to each parser of `type`. Returns the violated invariant, or an empty string.
QString runAllParsers(const QString& type, const QByteArray& bytes);

} // namespace bd::test
