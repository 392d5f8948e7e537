#pragma once

#include "backend/services/actions/actions.h"
#include "core/units.h"

namespace bd {

// The ended jobs that a clean-up would destroy.
struct CleanUp {
    struct Item {
        JobRef job;
        Size size;
        bool hasUnfetchedResults = false;
    };
    std::vector<Item> items;
    std::vector<Error> problems; // one per cluster whose jobs are omitted

    struct Selection {
        JobList jobs;
        Size size;
        int skippedCount = 0;
    };
    // Selects the items to destroy. Those with unfetched results are skipped unless `includesUnfetched`.
    [[nodiscard]] Selection selectJobs(bool includesUnfetched) const;
    // Returns this plan without the jobs that `outcomes` report as not destroyed.
    [[nodiscard]] CleanUp excludeUndestroyed(const std::vector<ActionOutcome>& outcomes) const;
};

// Lists the jobs that ended at least `olderThan` ago and measures their directories, deleting nothing. An
// empty `site` means all sites.
[[nodiscard]] Result<CleanUp> planCleanUp(Backend& backend, Seconds olderThan, const QString& site,
                                          const OperationContext& context);

} // namespace bd
