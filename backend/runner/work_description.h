#pragma once

#include "child.h"

namespace runner {

// A job's work for the pool, as resources/job/register_work.sh writes it.
struct WorkDescription {
    enum Mode {
        Commands,  // one process per input
        Functions, // one function call per input, in an interpreter
        Calls,     // the function calls that the job's driver requests
        Labs,      // like Calls, for an Octave or MATLAB driver, which selects the workers itself
    };

    Mode mode = Commands;
    std::string directory;
    std::string startDirectory;
    int taskCount = 0;
    int retries = 0;
    double timeout = 0;
    bool keepsOutput = true;
    std::string inputHeader; // the first line of the inputs
    Strings command;
    size_t templateArgumentCount = 0; // this many last arguments of `command` may hold placeholders
    Strings variables;

    // Parses `bytes`, and throws if they are malformed. Keeps only the variables that differ from
    // `baseEnvironment`, so that each worker keeps its own GPUs.
    static WorkDescription parse(std::string_view bytes, const Environment& baseEnvironment = {});
    [[nodiscard]] std::string encode() const;

    [[nodiscard]] std::string getInternalPath(const char* name) const
    {
        return directory + "/.batchdeck/" + name;
    }
    [[nodiscard]] std::string outputPath(const std::string& name) const
    {
        return directory + "/task-output/" + name;
    }
};

// A range of task numbers, which start at 1.
struct Range {
    int first = 0;
    int count = 0;

    [[nodiscard]] int end() const { return first + count; }
};

} // namespace runner
