// Runs each task as a separate process.
#include "task_executor.h"

#include <cstdio>

namespace runner {
namespace {

constexpr char fieldTerminator = '\x1f';

// Splits `line` into fields, and decodes the escapes of backend/model/task_list.h.
Strings parseFields(std::string_view line)
{
    Strings fields = splitTerminated(line, fieldTerminator);
    for (std::string& field : fields) {
        for (size_t index = 0; (index = field.find('\\', index)) != std::string::npos; ++index) {
            const char code = field[index + 1];
            field.replace(index, code == '0' ? 5 : 2, 1,
                          code == 'n'   ? '\n'
                          : code == '0' ? fieldTerminator
                                        : code);
        }
    }
    return fields;
}

std::string joinFields(const Strings& fields, char separator)
{
    const std::string text = joinTerminated(fields, separator);
    return text.substr(0, text.size() - (text.empty() ? 0 : 1));
}

// `inputHeader` is "range" FIRST STEP COUNT [WIDTH].
std::string formatRangeValue(const Strings& inputHeader, int task)
{
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%0*lld", inputHeader.size() > 4 ? std::stoi(inputHeader[4]) : 0,
                  std::stoll(inputHeader.at(1)) + (task - 1) * std::stoll(inputHeader.at(2)));
    return text.data();
}

class CommandExecutor : public TaskExecutor {
public:
    CommandExecutor(const WorkDescription& work, TaskLogs& logs, const Wait& wait, Environment environment)
        : m_work(work), m_logs(logs), m_wait(wait), m_environment(std::move(environment)),
          m_inputHeader(parseFields(work.inputHeader))
    {
    }

    BatchResult run(Range tasks, std::string_view inputs) override
    {
        const Strings command = buildCommand(tasks.first, inputs);
        std::array<Fd, 2> writeEnds = m_logs.connect();
        Child child(command, m_environment, {writeEnds[0].get(), writeEnds[1].get()});
        writeEnds = {};
        const double deadline = now() + m_work.timeout;
        bool hasTimedOut = false;
        // A short task then wakes this process once, instead of also for its output and for each pipe's EOF.
        waitForEvents({}, 0.002);
        while (!child.exitCode()) {
            hasTimedOut = m_work.timeout > 0 && now() > deadline;
            if (hasTimedOut)
                child.stop();
            pollChild(child);
        }
        m_logs.read();
        BatchResult result;
        if (hasTimedOut) {
            child.kill();
            result.failure = {124, "timeout", {}};
        } else if (const int code = child.exitCode().value_or(0); code != 0) {
            result.failure = {code, "exit", {}};
        }
        result.succeededCount = result.failure ? 0 : 1;
        return result;
    }

private:
    void pollChild(Child& child)
    {
        std::vector<pollfd> pollFds;
        m_logs.addPollFds(pollFds);
        try {
            m_wait(std::move(pollFds));
        } catch (...) {
            // The work is ending: give the task its grace period to save its state.
            for (; !child.exitCode(); m_logs.read()) {
                child.stop();
                waitForEvents({}, 0.01);
            }
            throw;
        }
        m_logs.read();
    }

    // Returns the command of `task` with its placeholders replaced, and sets the task's environment
    // variables.
    Strings buildCommand(int task, std::string_view line)
    {
        const bool isRange = m_inputHeader.at(0) == "range";
        const Strings fields = isRange ? Strings{formatRangeValue(m_inputHeader, task)} : parseFields(line);
        std::map<std::string, std::string> values{
            {"{#}", m_environment["BATCHDECK_TASK"] = std::to_string(task)},
            {"{}", m_environment["BATCHDECK_INPUT"] = joinFields(fields, ' ')}};
        m_environment["BATCHDECK_INPUTS"] = joinFields(fields, fieldTerminator);
        for (size_t column = 1; m_inputHeader[0] == "grid" && column < m_inputHeader.size(); ++column)
            values['{' + m_inputHeader[column] + '}'] =
                m_environment["BATCHDECK_PARAM_" + m_inputHeader[column]] = fields.at(column - 1);

        Strings command = m_work.command;
        bool hasPlaceholder = false;
        for (size_t index = command.size() - m_work.templateArgumentCount; index < command.size(); ++index) {
            std::string& argument = command[index];
            for (size_t position = 0; (position = argument.find('{', position)) != std::string::npos;) {
                const auto value =
                    values.find(argument.substr(position, argument.find('}', position) + 1 - position));
                if (value != values.end())
                    argument.replace(position, value->first.size(), value->second);
                position += value != values.end() ? value->second.size() : 1;
                hasPlaceholder |= value != values.end();
            }
        }
        if (!hasPlaceholder)
            command.insert(command.end(), fields.begin(), fields.end());
        return command;
    }

    const WorkDescription& m_work;
    TaskLogs& m_logs;
    const Wait& m_wait;
    Environment m_environment;
    Strings m_inputHeader;
};

} // namespace

std::unique_ptr<TaskExecutor> makeCommandExecutor(const WorkDescription& work, TaskLogs& logs,
                                                  const TaskExecutor::Wait& wait, Environment environment)
{
    return std::make_unique<CommandExecutor>(work, logs, wait, std::move(environment));
}

} // namespace runner
