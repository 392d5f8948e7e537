#include "backend/schedulers/direct/direct.h"
#include "backend/schedulers/generic/generic.h"
#include "backend/schedulers/gridengine/gridengine.h"
#include "backend/schedulers/hpcpack/hpcpack.h"
#include "backend/schedulers/htcondor/htcondor.h"
#include "backend/schedulers/lsf/lsf.h"
#include "backend/schedulers/pbs/pbs.h"
#include "backend/schedulers/slurm/slurm.h"

namespace bd {
namespace {

const std::vector<std::shared_ptr<const Scheduler>>& getRegistry()
{
    static const std::vector<std::shared_ptr<const Scheduler>> registry{
        makeSlurm(), makeGridEngine(), makeHtCondor(), makePbsPro(),  makeTorque(),
        makeLsf(),   makeHpcPack(),    makeSuppz(),    makeGeneric(), makeDirect(),
    };
    return registry;
}

} // namespace

const Scheduler& getScheduler(const QString& type)
{
    return *getRegistry().at(
        std::ranges::find(getRegistry(), type,
                          [](const auto& scheduler) { return scheduler->descriptor.type; }) -
        getRegistry().begin());
}

QStringList listSchedulerTypes()
{
    QStringList types;
    for (const auto& scheduler : getRegistry())
        types << scheduler->descriptor.type;
    return types;
}

} // namespace bd
