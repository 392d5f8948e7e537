#include "backend/services/diagnostics.h"
#include "app/bdeck/commands/commands.h"
#include "backend/presentation/json.h"
#include "core/files.h"

namespace bd::cli {
namespace {

Result<ExitStatus> runDiagnostics(Invocation& invocation, const QString& outputPath)
{
    const QString text = buildDiagnosticsReport(invocation.backend, {});
    if (!outputPath.isEmpty())
        return writeAtomically(outputPath, text.toUtf8()).transform([] { return Done; });
    invocation.isJson ? printJson(diagnosticsToJson(text)) : print(text.trimmed());
    return Done;
}

} // namespace

void addDiagnosticsCommand(const Subcommand& parent)
{
    Subcommand command = parent.addCommand(
        "diagnostics", tr("Print versions, settings and the recent log for a bug report, without secrets"),
        "bdeck diagnostics -o report.txt");
    command.addValue("-o,--output", "FILE", command.setHandler(runDiagnostics),
                     tr("Write to this file instead of printing"));
}

} // namespace bd::cli
