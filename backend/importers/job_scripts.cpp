#include "backend/importers/job_scripts.h"

#include "backend/schedulers/directives.h"

#include <QRegularExpression>

namespace bd {

Result<std::vector<Draft>> importJobScript(const QString& script, const QString& name)
{
    // Matches only at the start of a line: an indented command may be conditional.
    static const QRegularExpression setupCommand(
        R"(^((module|ml|spack (load|env))\s|(conda|mamba|micromamba|source|\.)\s+activate\b|)"
        R"((source|\.)\s+\S*(/activate|/conda\.sh|/modules\.sh|/init/bash)\b|eval .*\b(conda|mamba|micromamba)\b))");
    static const QRegularExpression assignment(R"(^(?:export\s+)?([A-Za-z_]\w*)=)");
    const Directives directives = parseDirectives(script);
    const QStringList lines = QString(script).remove("\\\n").split('\n');

    // Iterates in reverse, to keep the assignments of variables that a kept line uses.
    QStringList setupLines;
    QStringList commands;
    QSet<QString> usedVariables;
    for (auto line = lines.crbegin(); line != lines.crend(); ++line) {
        static const QRegularExpression variable(R"(\$\{?(\w+))");
        const bool isPlainExport =
            line->startsWith("export ") && !line->contains('$') && !line->contains('`');
        if (line->contains(setupCommand) || isPlainExport ||
            usedVariables.contains(assignment.match(*line).captured(1))) {
            setupLines.prepend(*line);
            for (const auto& match : variable.globalMatch(*line))
                usedVariables << match.captured(1);
        } else if (!line->trimmed().isEmpty() && !line->trimmed().startsWith('#')) {
            commands.prepend(*line);
        }
    }
    if (directives.type.isEmpty() && setupLines.isEmpty())
        return fail(Error::BadInput, tr("The script has no scheduler directives and loads no modules."));

    DraftBuilder draft(name, tr("a job script"));
    draft.setScheduler(directives.type);
    draft.addSubmitOptions(directives.lines);
    if (!directives.late.isEmpty())
        draft.skip(directives.late.join("; "),
                   tr("The scheduler ignores directives after the first command."));
    draft.addSetupLines(setupLines);
    if (!commands.isEmpty())
        draft.skip(commands.mid(0, 20).join("; "), tr("A profile does not store job commands."));
    return std::vector{draft.finish()};
}

} // namespace bd
