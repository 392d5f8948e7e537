#include "backend/launch/payload/translated_script.h"

#include "backend/formats/job_directory.h"
#include "backend/profiles/fields.h"
#include "core/shell_words.h"

namespace bd {
namespace {

void translateSettings(JobSpec& spec, const SubmitOptions& options)
{
    Profile& settings = spec.allocation.settings;
    for (const auto& [key, value] : options.settings) {
        const Field& field = *findField(key);
        if (field.isRemotePath() && resolveScriptDirectory(spec, value).isEmpty())
            spec.notes << tr("The script’s directory %1 is ignored, since it is relative and the job has no "
                             "working directory.")
                              .arg(value);
        else if (field.isRemotePath())
            std::ignore = field.set(settings, {resolveScriptDirectory(spec, value)});
        else if (!spec.request.fieldOverrides.contains(key) && !field.flag.isEmpty() &&
                 field.appliesTo(settings))
            std::ignore = field.set(settings, {value});
    }
    static const QStringList handledKeys{"name", "array", "output", "errors", "log mode",
                                         "hold", "reply", "kept",   "shell"};
    QStringList ignored;
    for (const SubmitOptions::Option& option : options.written) {
        const Field* field = findField(option.key);
        if (!handledKeys.contains(option.key) && !(field && field->appliesTo(settings)))
            ignored << option.words.join(' ');
    }
    if (!ignored.isEmpty())
        spec.notes << tr("These directives do not apply to the profile %1, and are ignored: %2")
                          .arg(settings.name, ignored.join(", "));
}

bool appendsToLogs(const UserScript& script)
{
    const DirectiveDialect& dialect = script.directives.getDialect();
    const auto truncates = [&](const SubmitOptions::Option& option) {
        return option.words.first() == dialect.truncatingOption;
    };
    return script.options.getValue("log mode").startsWith('a') ||
           (dialect.appendsToLogs && std::ranges::none_of(script.options.written, truncates));
}

} // namespace

Result<QString> prepareTranslatedScript(JobSpec& spec, const UserScript& script)
{
    const SubmitOptions& options = script.options;
    if (std::ranges::any_of(script.directives.lines, isComponentSeparator))
        return fail(Error::BadInput,
                    tr("%1 is a heterogeneous job, which only Slurm can run.").arg(spec.getScript()->path));
    translateSettings(spec, options);
    QStringList words{
        R"(env SLURM_SUBMIT_DIR="$PWD" PBS_O_WORKDIR="$PWD" SGE_O_WORKDIR="$PWD" LS_SUBCWD="$PWD")"};
    if (!spec.arrayIndices.isEmpty())
        words << buildArrayVariables(spec.arrayIndices, options);
    if (options.has("output") || options.has("errors")) {
        spec.addInternalFile("logs.sh");
        words << "bash" << jobDirectory::getInternalShellPath("logs.sh")
              << joinShellArguments({options.getValue("output"), options.getValue("errors"),
                                     appendsToLogs(script) ? "append" : "truncate", spec.allocation.name});
    }
    if (!script.text.startsWith("#!"))
        words << "bash";
    return (words << jobDirectory::getInternalShellPath(jobDirectory::userScriptFile)).join(' ');
}

} // namespace bd
