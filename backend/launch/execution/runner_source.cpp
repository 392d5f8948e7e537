#include "backend/launch/execution/runner_source.h"

#include "backend/remote/upload.h"
#include "core/files.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace bd {
namespace {

constexpr int missingSourceExitCode = 10;

std::vector<Attachment> listRunnerFiles()
{
    std::vector<Attachment> files;
    for (const QFileInfo& file : QDir(":/runner").entryInfoList(QDir::Files, QDir::Name))
        files.push_back({.name = file.fileName().toUtf8(),
                         .size = file.size(),
                         .content = readFile(file.filePath(), file.size()).value_or("")});
    return files;
}

Result<Reply> uploadRunnerSource(Backend& backend, const ConnectionSettings& connection,
                                 const Argument& directory, const OperationContext& context)
{
    return backend.connections.shell(connection, context).and_then([&](const ShellLease& shell) {
        shell->begin(
            {.arguments = {directory}, .script = loadShellScript("pool_source"), .readsStream = true},
            backend.connections.timeout, context.stop);
        return sendAttachments(*shell, listRunnerFiles(), {});
    });
}

} // namespace

QString getRunnerDirectory()
{
    static const QString directory = [] {
        QCryptographicHash hash(QCryptographicHash::Sha1);
        for (const Attachment& file : listRunnerFiles())
            hash.addData(file.content);
        return QString(".runner/" + hash.result().toHex().left(12));
    }();
    return directory;
}

QString loadRunnerBuildScript()
{
    return "list_available_modules() (\n" + loadShellScript("modules").text + ")\n" +
           loadShellScript("pool_runner").text;
}

Result<> installRunner(Backend& backend, const Profile& settings, const OperationContext& context)
{
    const JobSettings& job = settings.job;
    const Argument directory = remotePath(settings.scheduler.storage + '/' + getRunnerDirectory());
    Command build{{directory},
                  QString(R"([ -d "$1" ] || exit %1
source=$1 && shift && for name; do module load "$name" >/dev/null 2>&1; done; set -- "$source"
)")
                          .arg(missingSourceExitCode) +
                      loadRunnerBuildScript()};
    build << job.modules;
    const auto runBuild = [&] { return backend.connections.runOne(settings.connection, build, context); };
    auto reply = runBuild();
    if (reply && reply->status == missingSourceExitCode) {
        reply = uploadRunnerSource(backend, settings.connection, directory, context);
        if (reply && reply->status != 0)
            return fail(Error::Failed,
                        tr("Nothing was submitted, because the pool’s runner cannot be written to %1.")
                            .arg(settings.scheduler.storage),
                        tr("Free some space there, or choose another job storage in the profile."),
                        reply->combinedOutput());
        reply = reply.and_then([&](const Reply&) { return runBuild(); });
    }
    // These settings may provide a compiler but apply only inside the job, which then builds the runner
    // itself.
    const bool jobMayDiffer = !(job.setup + job.conda).isEmpty() || !job.paths.isEmpty() ||
                              !job.environment.filter(QRegularExpression("^(PATH|MPICXX)=")).isEmpty();
    if (!reply || reply->status == 0 || jobMayDiffer)
        return reply.transform([](const Reply&) {});
    const QString errorOutput = QString::fromUtf8(reply->err).trimmed();
    return fail(Error::Failed, errorOutput.section('\n', -1), {},
                errorOutput.contains('\n') ? errorOutput.section('\n', 0, -2) : QString());
}

} // namespace bd
