#include "tests/support/generated_jobs.h"

namespace bd::test {

QString generateJobName(int index)
{
    // Hashes `index`, so that name order differs from index order.
    return QString("case-%1").arg(uint(index) * 2654435761U, 8, 16, QChar('0'));
}

Result<> storeGeneratedJobs(const JobStore& store, int first, int count)
{
    const Site site = Site::of(makeBuiltInProfile());
    std::vector<Job> jobs;
    for (int index = first; index < first + count; ++index) {
        const qint64 submitted = 1'700'000'000 + index;
        const bool failed = index % 7 == 0;
        jobs.push_back({.site = site.key,
                        .profile = site.settings.name,
                        .status = {.id = QString::number(1'000'000 + index),
                                   .name = generateJobName(index),
                                   .state = failed ? State::Failed : State::Finished,
                                   .reason = failed ? makeExitReason(1) : StatusReason(),
                                   .exitCode = failed ? 1 : 0,
                                   .submitted = submitted,
                                   .started = submitted + 5,
                                   .ended = submitted + 5 + index * 31 % 4000,
                                   .cpus = 1 + index % 32,
                                   .nodes = QString("n%1").arg(index % 500)}});
    }
    return store.save(site, std::move(jobs), {}).transform([](bool) {});
}

} // namespace bd::test
