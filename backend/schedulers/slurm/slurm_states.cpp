#include "backend/schedulers/slurm/slurm_states.h"

#include "core/units.h"

#include <QHash>

namespace bd {
namespace {

using ReasonTable = QHash<QString, std::pair<const char*, const char*>>;

StatusReason translateReason(const std::pair<const char*, const char*>& texts)
{
    return {tr(texts.first), tr(texts.second)};
}

StatusReason makePendingReason(const QString& reason)
{
    if (reason == "Dependency")
        return makeDependencyWaitReason();
    if (reason == "JobHeldUser")
        return makeUserHoldReason();
    // clang-format off
    static const ReasonTable reasons{
        {"BeginTime", {QT_TR_NOOP("Waiting for its start time"), ""}},
        {"DependencyNeverSatisfied", {QT_TR_NOOP("Will never start: its dependency failed"),
                                      QT_TR_NOOP("Cancel it.")}},
        {"InvalidAccount", {QT_TR_NOOP("Will not start: its account is not valid"),
                            QT_TR_NOOP("Cancel it, and choose another account.")}},
        {"InvalidQOS", {QT_TR_NOOP("Will not start: its QOS is not valid"),
                        QT_TR_NOOP("Cancel it, and choose another QOS.")}},
        {"BadConstraints", {QT_TR_NOOP("Will not start: no node has the requested features"),
                            QT_TR_NOOP("Cancel it, and change its constraints.")}},
        {"JobArrayTaskLimit", {QT_TR_NOOP("Waiting: array task limit reached"), ""}},
        {"JobHeldAdmin", {QT_TR_NOOP("Held by an administrator"), QT_TR_NOOP("Ask the help desk.")}},
        {"Licenses", {QT_TR_NOOP("Waiting for a licence"), QT_TR_NOOP("It starts when another job releases one.")}},
        {"PartitionConfig", {QT_TR_NOOP("Will not start: the queue has no such resources"),
                             QT_TR_NOOP("Cancel it, and request less or choose another queue.")}},
        {"PartitionDown", {QT_TR_NOOP("Waiting: the queue is down"),
                           QT_TR_NOOP("Choose another queue, or ask the help desk when it will be available.")}},
        {"PartitionNodeLimit", {QT_TR_NOOP("Will not start: more nodes than the queue allows"),
                                QT_TR_NOOP("Cancel it, and request fewer nodes.")}},
        {"PartitionTimeLimit", {QT_TR_NOOP("Will not start: more time than the queue allows"),
                                QT_TR_NOOP("Cancel it, and request less time or choose another queue.")}},
        {"Priority", {QT_TR_NOOP("Waiting behind jobs of higher priority"),
                      QT_TR_NOOP("A job with a shorter time limit may be backfilled, and start sooner.")}},
        {"Reservation", {QT_TR_NOOP("Waiting for its reservation to begin"), ""}},
        {"Resources", {QT_TR_NOOP("Waiting for free nodes"),
                       QT_TR_NOOP("It has the highest priority. A smaller request would start sooner.")}},
    };
    // clang-format on
    if (reasons.contains(reason))
        return translateReason(reasons[reason]);
    if (reason.startsWith("QOS") || reason.startsWith("Assoc")) {
        if (reason.contains("PerJob") || reason.contains("PerNode") || reason.startsWith("QOSMin"))
            return {tr("Will not start: it violates a site limit (%1)").arg(reason),
                    tr("Cancel it, and change the request.")};
        return {tr("Waiting on a site limit (%1)").arg(reason),
                reason.contains("Minutes") || reason.contains("Wall")
                    ? tr("The account’s budget may be used up; ask the help desk.")
                    : tr("It starts when other jobs of yours or your group have ended.")};
    }
    if (reason.startsWith("ReqNodeNotAvail") || reason.startsWith("Nodes required"))
        return {tr("Waiting for nodes that are down, drained or reserved"),
                tr("If maintenance is scheduled, a job that would end before it can start now.")};
    return {reason.isEmpty() ? QString() : tr("Waiting: %1").arg(reason)};
}

} // namespace

State mapSlurmState(const QString& nativeState, const QString& reason)
{
    static const QHash<QString, State> states{
        {"PENDING", State::Queued},      {"REQUEUED", State::Queued},     {"REQUEUE_FED", State::Queued},
        {"EXPEDITING", State::Queued},   {"REQUEUE_HOLD", State::Held},   {"RESV_DEL_HOLD", State::Held},
        {"SPECIAL_EXIT", State::Held},   {"CONFIGURING", State::Running}, {"RUNNING", State::Running},
        {"RESIZING", State::Running},    {"SIGNALING", State::Running},   {"SUSPENDED", State::Suspended},
        {"REVOKED", State::Running},     {"STOPPED", State::Suspended},   {"COMPLETING", State::Finishing},
        {"STAGE_OUT", State::Finishing}, {"COMPLETED", State::Finished},  {"CANCELLED", State::Cancelled},
        {"FAILED", State::Failed},       {"TIMEOUT", State::Failed},      {"OUT_OF_MEMORY", State::Failed},
        {"NODE_FAIL", State::Failed},    {"BOOT_FAIL", State::Failed},    {"DEADLINE", State::Failed},
        {"PREEMPTED", State::Failed},
    };
    const State state = states.value(nativeState, State::Unknown);
    return state == State::Queued && reason.contains("held", Qt::CaseInsensitive) ? State::Held : state;
}

StatusReason makeSlurmStatusReason(const JobStatus& job, const QString& reason)
{
    if (job.nativeState == "OUT_OF_MEMORY")
        return makeOutOfMemoryReason();
    static const ReasonTable failures{
        {"NODE_FAIL", {QT_TR_NOOP("Its node failed"), QT_TR_NOOP("Submit it again.")}},
        {"BOOT_FAIL", {QT_TR_NOOP("Its node did not boot"), QT_TR_NOOP("Submit it again.")}},
        {"DEADLINE",
         {QT_TR_NOOP("It could not end before its deadline"), QT_TR_NOOP("Set a later deadline.")}},
        {"PREEMPTED",
         {QT_TR_NOOP("Preempted by a job of higher priority"),
          QT_TR_NOOP("Submit it again, or choose a queue without preemption.")}},
    };
    if (job.state == State::Held && !reason.startsWith("JobHeld"))
        return {tr("Held by Slurm (%1)").arg(reason.isEmpty() ? job.nativeState : reason),
                tr("Release it to try again.")};
    if (job.state == State::Queued || job.state == State::Held)
        return makePendingReason(reason);
    if (job.nativeState == "REVOKED")
        return {tr("Started on another cluster of the federation")};
    if (job.state == State::Unknown)
        return makeUnknownStateReason("Slurm", job.nativeState);
    if (job.state == State::Cancelled && reason.startsWith("Dependency"))
        return makeDependencyFailureReason();
    if (job.nativeState == "TIMEOUT")
        return makeTimeLimitReason(job.timeLimit);
    if (failures.contains(job.nativeState))
        return translateReason(failures[job.nativeState]);
    return {job.state == State::Failed ? reason : QString()};
}

} // namespace bd
