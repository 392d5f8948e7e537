#include "backend/results/code_profile.h"

#include "backend/formats/job_directory.h"
#include "backend/formats/job_file.h"

namespace bd {

CodeProfile CodeProfile::parse(const QByteArray& lines)
{
    CodeProfile profile;
    for (const QByteArray& line : lines.split('\n')) {
        const QByteArrayList file = line.left(line.indexOf(':')).split('.');
        const QByteArrayList fields = line.mid(line.indexOf(':') + 1).split('\t');
        if (file.size() != 3 || fields.size() < 5)
            continue;
        const auto number = [&fields](int index) {
            return fields.value(index).split(' ').first().toDouble();
        };
        const int lab = file[1].toInt();
        profile.noun = file[0] == "mpi" ? "rank" : file[0];
        if (fields[0] == "L") {
            profile.labs[lab] = {1, number(1), 0, number(2), number(3), qint64(number(4))};
        } else if (fields[0] == "F") {
            profile.functions.push_back(
                {lab,
                 QString::fromUtf8(fields[1]),
                 {qint64(number(2)), number(3), number(4), number(5), number(6), qint64(number(7))}});
        } else if (fields[0] == "E") {
            profile.traffic[{lab, fields[2].toInt()}] = {qint64(number(3)), qint64(number(4))};
        }
    }
    std::map<int, qint64> sentBytes;
    for (const auto& [endpoints, traffic] : profile.traffic) {
        profile.labs[endpoints.first].bytes = sentBytes[endpoints.first] += traffic.bytes;
        profile.labs.try_emplace(endpoints.second);
    }
    std::ranges::stable_sort(profile.functions, std::greater(),
                             [](const Function& function) { return function.costs.total; });
    return profile;
}

Result<CodeProfile> CodeProfile::read(Backend& backend, const Job& job, const OperationContext& context)
{
    if (!canHaveCodeProfile(job))
        return {};
    const QueryFor<CodeProfile> query{
        {{remotePath(job.directory + '/' + jobDirectory::taskOutputDirectory + "/profile")},
         R"(cd "$1" >/dev/null 2>&1 && grep -aHs '^[LFE]' -- *.prof)"},
        [](const Reply& reply) -> Result<CodeProfile> { return parse(reply.out); }};
    return backend.findSite(job).and_then(
        [&](const Site& site) { return backend.runQuery(site, query, context); });
}

QString CodeProfile::formatLabName(int lab) const
{
    if (noun == "worker")
        return lab == 0 ? tr("Driver") : tr("Worker %1").arg(lab);
    return (noun == "lab" ? tr("Lab %1") : tr("Rank %1")).arg(lab);
}

QStringList CodeProfile::columnTitles()
{
    return {tr("Function"), tr("Location"),      tr("Calls"),   tr("Total"),
            tr("Self"),     tr("Communicating"), tr("Waiting"), tr("Sent")};
}

QStringList CodeProfile::row(const Function& function) const
{
    const Costs& costs = function.costs;
    QStringList cells{function.name, formatLabName(function.lab), QLocale().toString(costs.calls)};
    for (const double seconds : {costs.total, costs.self, costs.communicating, costs.waiting})
        cells << (seconds > 0 ? tr("%L1 s").arg(seconds, 0, 'f', 3) : QString());
    return cells << (costs.bytes > 0 ? formatByteCount(costs.bytes) : QString());
}

bool canHaveCodeProfile(const Job& job)
{
    return !job.directory.isEmpty() &&
           (job.kind == JobKind::Parallel || (usesPool(job.kind) && job.hasReturnValues));
}

QString formatMissingProfileReason(const Job& job)
{
    if (!canHaveCodeProfile(job))
        return tr("Profiler results exist only for a parallel job, or a pool that runs a function.");
    if (!parseStoredRequest(job).value_or(JobRequest()).profileCode)
        return tr(
            "It was not profiled. Submit it with “Profile the code” (--profile-code), or call “mpiprofile "
            "on” in a .m file.");
    if (isActive(job.status.state))
        return tr("Profiler results are written when the job ends.");
    return job.hasReturnValues ? tr("The job was stopped before it could write its profiler results.")
                               : tr("The job wrote no profiler results. Profiling requires Open MPI, and "
                                    "ranks that send messages and call MPI_Finalize.");
}

} // namespace bd
