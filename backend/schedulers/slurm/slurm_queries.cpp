// The part of slurm.h that lists jobs, nodes and accounts.
#include "backend/schedulers/slurm/slurm.h"
#include "backend/schedulers/slurm/slurm_cluster_info.h"
#include "backend/schedulers/slurm/slurm_commands.h"
#include "backend/schedulers/slurm/slurm_listing.h"
#include "core/random_token.h"

namespace bd {
namespace {

Query buildListingQuery(const QList<Argument>& arguments, const QString& separator, SlurmSource source)
{
    return {withStableOutput({arguments}),
            [=](const Reply& reply) { return parseSlurmListing(reply, separator.toLatin1(), source); }};
}

// Slurm escapes nothing, so fields end with a random string that no job name will contain.
QString makeRandomSeparator()
{
    return '|' + generateToken().left(4) + '|';
}

Query buildSqueueQuery(const QStringList& selection)
{
    const QString separator = makeRandomSeparator();
    const QString format = listSlurmFields(SlurmSource::Queue).join(':' + separator + ',') + ':' + separator;
    // The header row distinguishes an empty queue from output in another format.
    Query query = buildListingQuery({"squeue", "--all", "--states=all", "--sort=i", "--Format=" + format},
                                    separator, SlurmSource::Queue);
    query.command << selection;
    return query;
}

Query buildSacctQuery(const QStringList& selection)
{
    const QString separator = makeRandomSeparator();
    // sacct blocks indefinitely on a hung database, so a timeout protects the poll.
    Query query = buildListingQuery({"timeout", "15", "sacct", "--allocations", "--noheader", "--parsable",
                                     "--delimiter=" + separator,
                                     "--format=" + listSlurmFields(SlurmSource::Accounting).join(',')},
                                    separator, SlurmSource::Accounting);
    query.command << selection;
    return query;
}

} // namespace

QueryFor<ClusterInfo> Slurm::buildClusterInfoQuery(const SchedulerSettings&) const
{
    return buildSlurmClusterInfoQuery(makeRandomSeparator());
}

std::optional<Command> Slurm::buildAccountsCommand() const
{
    return Command{
        .script =
            R"(timeout 15 sacctmgr --noheader --parsable2 show associations "user=$USER" format=account)"};
}

Query Slurm::buildQueueQuery(const SchedulerSettings&) const
{
    return buildSqueueQuery({"--me"});
}

Query Slurm::buildAllUsersQueueQuery(const SchedulerSettings&) const
{
    return buildSqueueQuery({});
}

Query Slurm::buildHistoryQuery(const SchedulerSettings&, const QStringList& ids) const
{
    return buildSacctQuery({"--jobs=" + ids.join(',')});
}

Query Slurm::buildRecentHistoryQuery(const SchedulerSettings&, Seconds lookback) const
{
    return buildSacctQuery({QString("--starttime=now-%1seconds").arg(lookback.count())});
}

Query Slurm::buildRecentlyEndedQuery(const SchedulerSettings& settings, Seconds lookback) const
{
    Query query = buildRecentHistoryQuery(settings, lookback);
    query.command << QStringList{"--endtime=now+1minutes", "--state=BF,CA,CD,DL,F,NF,OOM,PR,TO"};
    // Without --uid, sacct would show an administrator all users' jobs.
    query.command.script = R"sh("$@" "--uid=$(id -u)")sh";
    return query;
}

} // namespace bd
