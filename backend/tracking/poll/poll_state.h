#pragma once

#include "backend/tracking/poll/job_discovery.h"
#include "backend/tracking/poll/journal_reader.h"
#include "backend/tracking/poll/poll.h"

namespace bd {

struct PollEntry {
    JobRef stored; // null for a new job
    Job job;
    const JobStatus* inQueue = nullptr;
    bool hasJournal = false;
    bool queriesHistory = false;
};

// The observations of one poll of one site. poll.cpp reads them, poll_matching.cpp assigns the rows to jobs,
// and poll_reconciliation.cpp applies the state rules.
struct PollState {
    Backend& backend;
    const Site& site;
    PollOptions options;
    const OperationContext& context;
    qint64 now = backend.now();
    Capabilities capabilities = site.getCapabilities();
    std::vector<PollEntry> entries;
    std::vector<JobStatus> queue;
    QSet<QString>
        unconfirmedScriptNames; // a row with such a name may be a script job whose ID is not known yet
    QSet<qint64> dormantKeys;   // from selectDormantJobs()
    RecentJobs recent;
    QMultiHash<QString, JobStatus> history; // by id and by token
    bool hasAccounting = true;
    bool historyListsOnlyCompletedTasks = false;
    QHash<QString, jobDirectory::JobEventLog> records;
    JournalReader journals;
    PollReport report;
};

} // namespace bd
