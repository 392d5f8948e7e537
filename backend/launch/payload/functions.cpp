#include "backend/launch/payload/functions.h"

#include "backend/formats/job_directory.h"
#include "backend/launch/file_staging.h"
#include "backend/launch/payload/signatures.h"
#include "backend/launch/payload/split_array_methods.h"
#include "backend/model/shell_quoting.h"
#include "core/files.h"
#include "core/shell_words.h"
#include "core/yaml_entries.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace bd {
namespace {

constexpr qsizetype maxArgumentBytes = 100'000;

Result<> checkJsonList(const QString& text)
{
    QJsonParseError parseError;
    if (text.toUtf8().size() <= maxArgumentBytes &&
        QJsonDocument::fromJson(text.toUtf8(), &parseError).isArray())
        return {};
    return fail(
        Error::BadInput,
        tr("The arguments (--args) are not a JSON list of at most %L1 bytes%2.")
            .arg(maxArgumentBytes)
            .arg(parseError.error == QJsonParseError::NoError ? QString() : ": " + parseError.errorString()),
        tr("For example: [1, \"text\", {\"key\": true}]."));
}

// Checks only the syntax; Octave evaluates the values.
Result<> checkOctaveArguments(const QString& text)
{
    // A quote after a value transposes it; any other starts a string.
    static const QRegularExpression syntax(
        R"re(\A\d{1,3}\s*(?:,\s*\{((?:[^][(){}'"]++|(?<=[\w)\]}.'])'|'(?:[^']|'')*+'|"(?:[^"\\]|\\.)*+"|\((?1)\)|\[(?1)\]|\{(?1)\})*+)\})?\z)re");
    if (text.toUtf8().size() <= maxArgumentBytes && text.contains(syntax))
        return {};
    return fail(Error::BadInput, tr("The arguments (--args) are not the number of outputs and a cell array."),
                tr("For example: 1, {3, 'text'}"));
}

} // namespace

QStringList FunctionCall::toShellWords() const
{
    return {quoteShellArgument(file), quoteShellArgument(name), quoteShellArgument(arguments)};
}

Result<FunctionCall> prepareCall(JobSpec& spec, const QString& function, const QString& arguments,
                                 const RemoteLookupResults& lookups)
{
    static const QRegularExpression functionPattern(R"(^(.+\.(py|m))(?::([\p{L}_][\p{L}\w.]*))?$)",
                                                    QRegularExpression::CaseInsensitiveOption);
    const auto match = functionPattern.match(function);
    if (!match.hasMatch())
        return fail(Error::BadInput,
                    tr("“%1” is not a .py or .m file, with or without :NAME.").arg(function));
    const bool isPython = match.captured(2).toLower() == "py";
    FunctionCall call{isPython ? "python" : "matlab", match.captured(1), match.captured(3),
                      arguments.trimmed()};
    if (!isPython && !call.name.isEmpty() && call.name != QFileInfo(call.file).completeBaseName())
        return fail(
            Error::BadInput,
            tr("Only the function with the same name as its file can be called in %1.").arg(call.file));
    if (auto valid = call.arguments.isEmpty() ? Result<>()
                     : isPython               ? checkJsonList(call.arguments)
                                              : checkOctaveArguments(call.arguments);
        !valid)
        return fail(valid);
    const auto found = findFile(spec, call.file, lookups);
    if (!found &&
        (!lookups.earlier || !spec.startDirectory.isEmpty() || hasMatches(call.file, spec.localDirectory)))
        return fail(found);
    if (found && spec.tasks.type() == TaskList::Grid) {
        const QByteArray source = found->local.isEmpty() ? found->bytes.value_or("")
                                                         : readFile(found->local, yamlSizeLimit).value_or("");
        if (auto bound = checkParameterBinding(call, source, spec.tasks.parameterNames()); !bound)
            return fail(bound);
    }
    call.file = found && found->local.isEmpty() ? found->clusterPath : attachIfNeeded(spec, call.file);
    return call;
}

// The call is passed in environment variables, since Octave and MATLAB accept no arguments for evaluated
// code.
QString buildCallVariables(const JobSpec& spec, const QStringList& words)
{
    const TaskList::Type inputType = spec.tasks.type();
    return "env BATCHDECK_FILE=" + words[0] + " BATCHDECK_FUNCTION=" + words[1] +
           " BATCHDECK_ARGS=" + words[2] + " BATCHDECK_PARAMETERS=" + spec.tasks.parameterNames().join(',') +
           " BATCHDECK_INPUT_TYPE=" +
           (inputType == TaskList::Lines                                  ? "text "
            : inputType == TaskList::Range || inputType == TaskList::Grid ? "numbers "
            : inputType == TaskList::Distinct                             ? "distinct "
            : spec.getKind() == JobKind::Parallel                         ? "rank "
                                                                          : "none ");
}

QString buildInterpreterCommand(const JobSpec& spec, const QString& language, const QString& program)
{
    const JobSettings& job = spec.allocation.settings.job;
    if (language == "python")
        return posix::quoteCommandLine(job.python) + " -u " +
               jobDirectory::getInternalShellPath(program + ".py");
    const bool isMatlab = splitShellArguments(job.matlab)
                              .value_or(ShellArguments())
                              .list.value(0)
                              .section('/', -1)
                              .contains("matlab");
    return posix::quoteCommandLine(job.matlab) + (isMatlab ? " -batch " : " --quiet --no-history --eval ") +
           R"("addpath([getenv('BATCHDECK_FOLDER') '/.batchdeck']); )" + program + '"';
}

QString buildCallWrapper()
{
    return "bash " + jobDirectory::getInternalShellPath("call.sh") + ' ';
}

QString prepareRole(JobSpec& spec, const FunctionCall& call, const QString& role)
{
    spec.addInternalFiles("labs", "*.m", "labs/");
    addSplitArrayMethods(spec);
    return buildCallVariables(spec, call.toShellWords()) + "BATCHDECK_ROLE=" + role + ' ';
}

void addCallFiles(JobSpec& spec, const QString& language)
{
    spec.addInternalFiles("job", language == "python" ? "*.py" : "*.m");
    spec.addInternalFile("call.sh");
}

QString buildCallCommand(const JobSpec& spec, const QString& language, const QStringList& words)
{
    return buildCallVariables(spec, words) + buildCallWrapper() +
           buildInterpreterCommand(spec, language, "batchdeck_call");
}

} // namespace bd
