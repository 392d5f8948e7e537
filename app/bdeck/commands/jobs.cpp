#include "app/bdeck/commands/commands.h"
#include "backend/platform/terminal.h"
#include "backend/presentation/job_columns.h"
#include "backend/presentation/job_formatting.h"
#include "backend/presentation/json.h"
#include "backend/services/job_listing.h"
#include "backend/tracking/callbacks.h"
#include "backend/tracking/site_watcher.h"

#include <ranges>

namespace bd::cli {
namespace {

struct JobsOptions {
    QString profile;
    QStringList states;
    QString search;
    QStringList columns;
    QString sort;
    bool allUsers = false;
    bool allHistory = false;
    bool csv = false;
    bool watch = false;
};

Result<QList<State>> parseStates(const QStringList& names)
{
    QList<State> states;
    for (const QString& name : names) {
        if (const auto state = stateFromName(name.trimmed()))
            states << *state;
        else
            return fail(Error::BadInput, tr("“%1” is not a state.").arg(name),
                        tr("The states are: %1.").arg(stateNames().join(", ")));
    }
    return states;
}

// Filters, sorts and prints jobs according to JobsOptions.
class JobPrinter {
public:
    static Result<JobPrinter> create(const JobsOptions& options, const QString& profile, bool isJson)
    {
        JobPrinter printer;
        printer.m_isJson = isJson;
        printer.m_isCsv = options.csv;
        const QStringList defaultColumns =
            QString(options.allUsers ? "job id profile user name state exit time note"
                                     : "job id profile name state exit time note")
                .split(' ');
        const bool descending = options.sort.startsWith('-');
        const auto states = parseStates(options.states);
        const auto columns = findColumnsByName(options.columns.isEmpty() ? defaultColumns : options.columns);
        const auto sort =
            findColumnsByName({options.sort.isEmpty() ? "job" : options.sort.mid(descending ? 1 : 0)});
        if (!states || !columns || !sort)
            return !states ? fail(states) : !columns ? fail(columns) : fail(sort);
        if (isJson && options.csv)
            return fail(Error::BadInput, tr("Give only one of --json and --csv."));
        printer.m_filter = {profile, *states, options.search, options.allHistory};
        printer.m_columns = *columns;
        printer.m_sort = {sort->front(), descending ? Qt::DescendingOrder : Qt::AscendingOrder};
        return printer;
    }

    [[nodiscard]] const JobFilter& getFilter() const { return m_filter; }

    [[nodiscard]] JobList filterAndSort(JobList jobs, const std::vector<Site>& sites,
                                        const ListContext& moment) const
    {
        std::erase_if(jobs, [&](const JobRef& job) {
            const bool isListed =
                std::ranges::contains(sites, job->site, &Site::key) ||
                (job->isManaged() && (m_filter.profile.isEmpty() || job->profile == m_filter.profile));
            return !isListed || job->destroyedAt != 0 ||
                   !(m_filter.states.isEmpty() || m_filter.states.contains(job->status.state)) ||
                   !matchesSearchText(*job, m_filter.searchText);
        });
        sortJobs(jobs, m_sort.first, m_sort.second, moment);
        return jobs;
    }

    void print(const JobList& jobs, const ListContext& moment,
               QJsonDocument::JsonFormat format = QJsonDocument::Indented) const
    {
        if (m_isJson) {
            QJsonArray json;
            for (const JobRef& job : jobs)
                json << jobToJson(*job, moment.staleSince.contains(job->site));
            return printJson(json, format);
        }
        if (m_isCsv)
            return cli::print(formatJobsAsCsv(jobs, m_columns, moment).chopped(1));
        if (jobs.empty()) {
            if (moment.staleSince.isEmpty() && !moment.isIncomplete)
                printDiagnostic(m_filter.states.isEmpty() && m_filter.searchText.isEmpty()
                                    ? tr("No jobs yet. Try: bdeck submit --example")
                                    : tr("No matching jobs."));
            return;
        }
        std::vector<QStringList> rows(jobs.size() + 1);
        for (const int column : m_columns)
            rows.front() << getJobColumns()[column].name.toUpper();
        for (size_t row = 0; const JobRef& job : jobs) {
            rows[++row].reserve(qsizetype(m_columns.size()));
            for (const int column : m_columns)
                rows[row] << (column == JobColumn::JobKey && !job->isManaged()
                                  ? QStringLiteral("-")
                                  : getJobColumns()[column].text(*job, moment));
        }
        printTable(rows);
    }

private:
    JobFilter m_filter;
    bool m_isJson = false;
    bool m_isCsv = false;
    std::vector<int> m_columns;
    std::pair<int, Qt::SortOrder> m_sort;
};

// On a terminal, redraws the rows that fit once a second. Otherwise, prints the list again when it changes.
// Returns only if the output cannot be written.
void watchJobs(Invocation& invocation, const JobsOptions& options, const std::vector<Site>& sites,
               const JobPrinter& printer)
{
    Waker waker;
    std::mutex mutex;
    std::map<QString, SiteStatus> statuses;
    std::map<QString, SiteWatcher> watchers;
    for (const Site& site : sites) {
        watchers.try_emplace(site.key, invocation.backend, site,
                             PollingOptions{.includesOtherUsers = options.allUsers}, nullptr,
                             [&](const SiteStatus& status) {
                                 const std::lock_guard lock(mutex);
                                 statuses[status.site.key] = status;
                                 waker.wake();
                             });
    }
    std::optional<std::pair<JobList, QList<QString>>> printed;
    qint64 newestJobNumber = 0;
    std::array<pollfd, 1> pollFds{{{waker.fd(), POLLIN, 0}}};
    for (; checkOutput(); waitFor(pollFds, makeDeadline(Seconds(1)), {})) {
        waker.clear();
        JobList jobs =
            getValueOr(loadCandidateJobs(invocation.backend.jobs, sites, printer.getFilter())).list;
        // Poll at once for a new job, which another bdeck process may have submitted.
        for (const JobRef& job : jobs) {
            if (job->number > newestJobNumber && job->status.state != State::Submitting &&
                watchers.contains(job->site)) {
                newestJobNumber = job->number;
                watchers.at(job->site).pollNow();
            }
        }
        ListContext moment{invocation.backend.now()};
        QStringList problems;
        for (const std::lock_guard lock(mutex); const auto& [key, status] : statuses) {
            if (status.ofOtherUsers)
                jobs.append_range(*status.ofOtherUsers);
            if (status.problem) {
                moment.staleSince[key] = status.site.polledAt;
                problems << status.site.settings.name + ": " + status.problem->message;
            } else if (status.warning) {
                moment.isIncomplete = true;
                problems << status.site.settings.name + ": " + status.warning->message;
            }
        }
        jobs = printer.filterAndSort(std::move(jobs), sites, moment);
        startDueCallbacks(invocation.backend.jobs);
        const auto terminalSize = getTerminalSize(stdout);
        const bool redraws = !invocation.isJson && !options.csv && terminalSize;
        if (redraws) {
            const qsizetype rowCapacity = std::max<qsizetype>(
                (terminalSize->height() > 0 ? terminalSize->height() : 24) - 3 - problems.size(), 1);
            const size_t total = jobs.size();
            jobs.erase(jobs.begin(), jobs.end() - std::min(rowCapacity, qsizetype(total)));
            clearScreen();
            print((jobs.size() < total
                       ? tr("The last %L1 of %L2 jobs. Press Ctrl-C to exit.").arg(jobs.size()).arg(total)
                       : tr("%1. Press Ctrl-C to exit.").arg(formatJobCount(total))));
        } else if (std::exchange(printed, {{jobs, problems}}) == std::pair(jobs, problems)) {
            continue;
        }
        printer.print(jobs, moment, QJsonDocument::Compact);
        std::ranges::for_each(problems, printDiagnostic);
    }
}

// Prints each site's error or warning, and records it in `moment`. Returns the other users' jobs.
JobList pollAndReport(Invocation& invocation, const std::vector<Site>& sites, bool includesOtherUsers,
                      ListContext& moment)
{
    JobList otherUsersJobs;
    auto reports = pollSites(invocation.backend, sites, includesOtherUsers, invocation.context());
    for (auto [site, polled] : std::views::zip(sites, reports)) {
        if (!polled) {
            polled.error().message.prepend(site.settings.name + ": ");
            reportError(polled.error());
            moment.staleSince[site.key] = site.polledAt;
            continue;
        }
        otherUsersJobs.append_range(polled->ofOtherUsers);
        if (polled->warning) {
            printDiagnostic(site.settings.name + ": " + polled->warning->text());
            moment.isIncomplete = true;
        }
    }
    return otherUsersJobs;
}

// Returns the stored spelling of the profile `name`. If `name` is empty, warns about each invalid profile.
Result<QString> resolveProfileName(const Invocation& invocation, const QString& name)
{
    if (!name.isEmpty())
        return invocation.loadProfile(name).transform([](const Profile& profile) { return profile.name; });
    for (const StoredProfile& stored : invocation.backend.profiles.list())
        printDiagnostic(stored.profile ? QString() : stored.profile.error().text());
    return name;
}

Result<ExitStatus> runJobs(Invocation& invocation, const JobsOptions& options)
{
    const auto printer =
        resolveProfileName(invocation, options.profile).and_then([&](const QString& profile) {
            return JobPrinter::create(options, profile, invocation.isJson);
        });
    const auto sites =
        printer ? selectSites(invocation.backend, printer->getFilter().profile) : fail(printer);
    if (!sites)
        return fail(sites);
    ListContext moment;
    const JobList otherUsersJobs = pollAndReport(invocation, *sites, options.allUsers, moment);
    if (options.watch) {
        watchJobs(invocation, options, *sites, *printer);
        return Failure;
    }
    auto stored = loadCandidateJobs(invocation.backend.jobs, *sites, printer->getFilter());
    if (!stored)
        return fail(stored);
    stored->list.append_range(otherUsersJobs);
    moment.now = invocation.backend.now();
    printer->print(printer->filterAndSort(std::move(stored->list), *sites, moment), moment);
    if (stored->hasOlder)
        printDiagnostic(tr("Showing the last %L1 ended jobs; --all lists the older ones too.")
                            .arg(JobStore::defaultHistorySize));
    return moment.staleSince.isEmpty() && !moment.isIncomplete ? Done : Unreachable;
}

} // namespace

void addJobsCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand("jobs", tr("List your jobs, on every profile"),
                                           "bdeck jobs -p campus --state running");
    JobsOptions& options = command.setHandler(runJobs);
    QStringList columns;
    std::ranges::transform(getJobColumns(), std::back_inserter(columns), &JobColumn::name);
    command.addList("--state", "STATE", options.states, tr("Only jobs in this state; may be repeated"))
        .addValue("--search", "TEXT", options.search,
                  tr("Only jobs with this text in their name, id, user, profile, queue or nodes"))
        .addList("--columns", "NAMES", options.columns,
                 tr("The columns to print, separated by commas: ") + columns.join(", "))
        .addValue("--sort", "COLUMN", options.sort,
                  tr("Sort by this column; --sort=-COLUMN reverses the order"))
        .addFlag("--all-users", options.allUsers, tr("Also list the other users' jobs"))
        .addFlag("--all", options.allHistory, tr("Also list ended jobs older than the last 1,000"))
        .addFlag("--csv", options.csv, tr("Print CSV"))
        .addFlag("--watch", options.watch, tr("Keep the list up to date, until Ctrl-C"))
        .addProfileOption(options.profile, tr("Only this profile's cluster"));
}

} // namespace bd::cli
