#include "backend/launch/execution/script_parts.h"

namespace bd {

void ArrayExecution::complete(JobSpec& spec) const
{
    for (const char* name : {"journal.sh", "tasks.sh"})
        spec.addInternalFile(name);
    spec.addInternalFile("elements/.keep", {}); // creates the directory
    spec.addInternalFile("attempts.sh", loadShellScript("attempts").text.toUtf8());
    spec.addInternalFile(jobDirectory::inputsFile, spec.tasks.encoded());
    Allocation& allocation = spec.allocation;
    allocation.elements = spec.countTasksToRun();
    if (const auto limit = allocation.settings.scheduler.maxWorkers)
        allocation.maxConcurrentElements = allocation.maxConcurrentElements > 0
                                               ? std::min(allocation.maxConcurrentElements, *limit)
                                               : *limit;
    // On the host itself, a few elements share all the tasks.
    if (getDescriptor(allocation.settings).runsOnHost)
        convertTimeLimitToTimeout(allocation.settings);
}

QStringList ArrayExecution::buildScriptBody(const JobSpec& spec) const
{
    const TaskSettings& task = spec.allocation.settings.task;
    const int elements = spec.allocation.elements;
    const QString elementArguments = getDescriptor(spec.allocation.settings).runsOnHost ? "any"
                                     : elements == 1
                                         ? "1 1"
                                         : QString(R"("%1" %2)")
                                               .arg(getProfileCapabilities(spec.allocation.settings).element)
                                               .arg(elements);
    QString commandSelection = "batchdeck_command=(" + spec.command + ')';
    if (const auto* distinct = std::get_if<DistinctPayload>(&spec.payload)) {
        QString cases;
        for (const auto& [language, command] : distinct->callCommands.asKeyValueRange())
            cases += "    " + language + ") batchdeck_command=(" + command + ") ;;\n";
        commandSelection =
            "case ${batchdeck_fields[0]} in\n" + cases + "    *) " + commandSelection + " ;;\n    esac";
    }
    return QStringList{". " + jobDirectory::getInternalPath("tasks.sh"), "batchdeck_build_command() {",
                       "    " + commandSelection, "}", "trap : TERM"}
           << (spec.arrayIndices.isEmpty() ? QStringList() : QStringList{"batchdeck_has_indices=1"})
           << wrapInSubshell(
                  QStringList{
                      QString("batchdeck_begin_tasks %1 %2").arg(spec.tasks.count()).arg(elementArguments)}
                  << buildPreparationLines(spec)
                  << "batchdeck_run_tasks " + formatRetriesAndTimeout(task) + ' ' + formatOutputMode(task));
}

} // namespace bd
