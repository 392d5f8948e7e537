#pragma once

#include "app/bdeck/output.h"
#include "app/bdeck/terminal_prompter.h"
#include "backend/store/backend.h"

namespace bd::cli {

// The JOB arguments of a subcommand.
struct JobSelection {
    QStringList references;
    QString profile; // the profile of the site that a scheduler ID refers to
};

// The state that all subcommands share during one run of bdeck.
struct Invocation {
    bool isJson = false;
    bool isVerbose = false;
    bool assumesYes = false;
    bool isDryRun = false;
    bool hasWaited = false; // waited for a job, so bdeck also waits for its callbacks
    Backend backend;
    TerminalPrompter prompter;
    ProgressLine progress;

    OperationContext context()
    {
        return {TerminalPrompter::canAsk() ? &prompter : nullptr, {}, std::ref(progress)};
    }
    // Loads the profile `name`, or the default profile if `name` is empty. Warns about unknown keys.
    [[nodiscard]] Result<Profile> loadProfile(const QString& name) const;
    // These wrap the backend functions of the same names, and add warnings and progress on the terminal.
    [[nodiscard]] Result<JobList> resolveJobs(const JobSelection& selection, bool isOffline = false);
    [[nodiscard]] Result<Job> resolveJob(const JobSelection& selection);
    [[nodiscard]] Result<Job> waitForJob(const Job& job);
    // Fails unless the user confirms `question`, on the terminal or with --yes.
    [[nodiscard]] Result<> confirm(const QString& question);
};

} // namespace bd::cli
