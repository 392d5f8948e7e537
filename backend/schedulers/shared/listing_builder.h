#pragma once

#include "backend/model/task_ranges.h"
#include "backend/schedulers/scheduler.h"

namespace bd {

// Collects a scheduler's rows into a listing, and merges the rows of each array into one.
class ListingBuilder {
public:
    // Replaces the storage path in the working directory of a job identified only by makeTaggedJobName().
    static constexpr auto unknownStoragePrefix = "…/";

    // Adds `row`. For an array, `tasks` gives its indices, as in 4 or 1-9:2,12.
    void add(JobStatus row, const QString& tasks = {}, qint64 priority = 0);
    void skip(const QString& line);
    // Records `lines` as unparsed. Lines with no digit and no leading "<" are dropped as site banners.
    void skipUnparsedLines(const QStringList& lines);
    // These return the listing, with the pending queue in row order, or by priority and then ID.
    [[nodiscard]] Listing finish() { return std::move(m_listing); }
    [[nodiscard]] Listing finishByPriority();

private:
    Listing m_listing;
    ArrayMerger m_arrays;
};

} // namespace bd
