#include "work_description.h"

#include <algorithm>
#include <stdexcept>

namespace runner {
namespace {

constexpr std::array modeNames{"commands", "functions", "calls", "labs"};
constexpr size_t settingCount = 10;

} // namespace

WorkDescription WorkDescription::parse(std::string_view bytes, const Environment& baseEnvironment)
{
    const Strings fields = splitTerminated(bytes, '\0');
    const auto* mode = std::find(modeNames.begin(), modeNames.end(), fields.empty() ? "" : fields[0]);
    if (mode == modeNames.end() || fields.size() < settingCount ||
        fields.size() < settingCount + std::stoul(fields[9]))
        throw std::runtime_error("The description of the work is damaged");
    const auto command = fields.begin() + settingCount;
    const auto variables = command + std::stol(fields[9]);
    WorkDescription work{Mode(mode - modeNames.begin()),
                         fields[1],
                         fields[2],
                         std::stoi(fields[3]),
                         std::stoi(fields[4]),
                         double(std::stoll(fields[5])),
                         fields[6] == "keep",
                         fields[7],
                         {command, variables},
                         std::stoul(fields[8]),
                         {}};
    std::copy_if(variables, fields.end(), std::back_inserter(work.variables),
                 [&](const std::string& assignment) {
                     const auto existing = baseEnvironment.find(assignment.substr(0, assignment.find('=')));
                     return existing == baseEnvironment.end() ||
                            existing->first + '=' + existing->second != assignment;
                 });
    return work;
}

std::string WorkDescription::encode() const
{
    return joinTerminated({modeNames.at(mode), directory, startDirectory, std::to_string(taskCount),
                           std::to_string(retries), std::to_string(int64_t(timeout)),
                           keepsOutput ? "keep" : "drop", inputHeader, std::to_string(templateArgumentCount),
                           std::to_string(command.size())},
                          '\0') +
           joinTerminated(command, '\0') + joinTerminated(variables, '\0');
}

} // namespace runner
