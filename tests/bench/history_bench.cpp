// Measures common commands at ten times the typical size. They must not slow down as history grows.
#include "core/random_token.h"
#include "tests/bench/bench.h"
#include "tests/bench/running_program.h"
#include "tests/support/generated_jobs.h"

namespace bd::test {
namespace {

// Stores `count` copies of `prototype`, a real job with its script and request.
void storeManagedJobs(const JobStore& store, const Job& prototype, int count)
{
    std::vector<Job> jobs(size_t(count), prototype);
    for (int index = 0; Job & job : jobs) {
        job.key = 0;
        job.origin = JobOrigin::Managed;
        job.token = generateToken();
        job.status.name = generateJobName(++index);
    }
    require(store.save(Site::of(makeBuiltInProfile()), std::move(jobs), {}).has_value(), "Storing");
}

std::vector<double> measureAllCommands()
{
    const auto command = [](const QStringList& arguments) {
        return [arguments] { return runBdeck(arguments).status == 0; };
    };
    std::vector<double> times = measureInterleaved(
        5, {command({"jobs"}), command({"jobs", "--search", "case-ab"}), command({"show", "job1"}),
            command({"profile", "list"}), command({"submit", "--wait", "--", "true"}), [] {
                return runBdeck({"destroy", "--yes", submitAndWait({"--", "true"})}).status == 0;
            }});
    std::vector<double> starts;
    double memory = 0;
    while (starts.size() < 3) {
        const RunningProgram window({getGuiExecutablePath()});
        starts.push_back(window.measureStartupTime());
        window.waitUntilIdle();
        memory = window.mebibytes();
    }
    times.append_range(std::array{median(starts), memory});
    return times;
}

} // namespace

void benchHistory()
{
    const Sandbox sandbox;
    const Backend backend;
    submitAndWait({"--", "true"});
    const Job prototype = backend.jobs.findByReference("job1").value_or(std::nullopt).value_or(Job());
    storeManagedJobs(backend.jobs, prototype, 1000);
    const std::vector<double> small = measureAllCommands();
    storeManagedJobs(backend.jobs, prototype, 99'000);
    const std::vector<double> longHistory = measureAllCommands();
    for (int number = 0; number < 200; ++number) {
        require(runBdeck({"profile", "new", QString("profile-%1").arg(number), "scheduler.type=direct",
                          "scheduler.storage=" + sandbox.path(QString("cluster-%1").arg(number % 20))})
                        .status == 0,
                "Making a profile");
    }
    const std::vector<double> large = measureAllCommands();
    printHeader("| Work | 1,000 jobs | 100,000 jobs | And 200 profiles on 20 clusters |");
    for (size_t row = 0;
         const char* work : {"`bdeck jobs`", "`bdeck jobs --search`", "`bdeck show`", "`bdeck profile list`",
                             "`bdeck submit --wait`", "The same, and `bdeck destroy`",
                             "The window, until its rows show", "Its memory"}) {
        const char* unit = row + 1 < small.size() ? "ms" : "MiB";
        std::printf("| %s | %.0f %s | %.0f %s | %.0f %s |\n", work, small[row], unit, longHistory[row], unit,
                    large[row], unit);
        ++row;
    }
}

} // namespace bd::test
