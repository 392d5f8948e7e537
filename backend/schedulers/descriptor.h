#pragma once

#include "backend/model/field.h"
#include "core/timing.h"

#include <vector>

namespace bd {

// The options of a scheduler's submit command, as they appear in a job script's directives.
struct DirectiveDialect {
    // Meanings of an option, besides a field's key and the quantities that submit_options.cpp converts.
    static constexpr auto perJobOption = "per job";
    static constexpr auto resourceList = "resources";
    static constexpr auto slotRequest = "slots";

    QString prefix;                  // such as #SBATCH; empty if the scheduler reads no directives
    QHash<QString, QString> options; // the meaning of each option that takes a value
    QStringList switches;            // per-job options that take no value
    // Roles of the per-job options that submission handles: name, hold, array, after, output, errors, "log
    // mode", shell, and reply (changes the submit command's output). The role "kept" needs no action.
    QHash<QString, QString> roles;
    QHash<QString, QString> arrayVariables; // variable name to index, count, first, last or step
    int bareTimeUnit = 60;                  // in seconds
    int twoPartTimeUnit = 1;                // of B in A:B
    QString bareSizeUnit;
    bool hasWordOptions = false;      // -ar is one option, not -a with the value r
    bool readsWholeScript = false;    // also the directives after the first command
    bool hasArrayInName = false;      // as in NAME[1-9]
    bool hasSlurmLogPatterns = false; // %j, %a and %x; other patterns are converted to these
    bool appendsToLogs = false;       // unless the script has `truncatingOption`
    QString truncatingOption;
    QString dependencyAttributeOption; // sets dependencies if its value has depend=
    QString cpuMemoryOption;           // the value of scheduler.memory_option for memory per CPU
    QString componentQueueOption;      // sets the queue of a later component of a heterogeneous job
    QString marker; // identifies its directives among those of another scheduler with the same prefix
    // Another scheduler whose directives it reads with a lower precedence, unless the script has the option.
    QString secondaryType;
    QString ignoreSecondaryOption;
};

// Returns the meaning of each name, from pairs of a meaning and its space-separated names.
QHash<QString, QString> mapMeanings(std::initializer_list<std::pair<const char*, const char*>> groups);

// All that is constant about a scheduler. Capabilities has what may depend on a profile's settings.
struct SchedulerDescriptor {
    enum TestCoverage { Real, CapturedOutput, Fakes };

    QString type; // the value of scheduler.type
    QString title;
    TestCoverage testCoverage = Real;
    QString exampleSubmitArgument;
    Milliseconds minPollInterval = Milliseconds(500); // between polls, when a change is imminent
    bool runsOnHost = false;    // it has no nodes or queues, and keeps one user's jobs in the job storage
    bool isPollingFree = false; // a poll loads no shared server
    bool isWindows = false;     // its host and nodes run PowerShell

    std::vector<Field> fields;    // its own, in the section "scheduler"
    QStringList omittedFieldKeys; // common fields that do not apply
    QStringList requiredFieldKeys;
    QHash<QString, QStringList> presets; // default values, by field key
    QHash<QString, QString> fieldLabels; // its own terms for common fields, by field key
    DirectiveDialect directives;

    // Returns a warning about the adapter's test coverage, or an empty string if it was tested on a real
    // cluster.
    [[nodiscard]] QString formatTestCoverageWarning() const;
};

} // namespace bd
