#include "backend/launch/submit_commands.h"

#include "backend/formats/pool_inbox.h"
#include "backend/launch/job_script.h"
#include "backend/launch/payload/native_script.h"
#include "backend/profiles/profile_yaml.h"
#include "backend/remote/upload.h"
#include "core/random_token.h"
#include "core/shell_words.h"

#include <QJsonDocument>

namespace bd::jobDirectory {
namespace {

QByteArray encodeJobDescription(const Job& job, const JobSpec& spec)
{
    const Profile& settings = spec.allocation.settings;
    const QJsonObject settingsJson = profileToJson(settings);
    return QJsonDocument(QJsonObject{{"format", currentDirectoryFormat},
                                     {"job", job.isManaged() ? job.label() : testLabel},
                                     {"token", job.token},
                                     {"kind", getKindName(spec.getKind())},
                                     {"ranks", spec.allocation.ranks},
                                     {"host", job.poolToken},
                                     {"tasks", spec.tasks.count()},
                                     {"gives_values", spec.hasReturnValues},
                                     {"name", job.status.name},
                                     {"command", spec.displayCommand},
                                     {"workdir", job.workdir},
                                     {"request", job.request},
                                     {"earlier_runs", job.previousRuns},
                                     {"native_script", job.isNativeScript},
                                     {"elements", job.elementCount},
                                     {"array_indices", job.arrayIndices},
                                     {"scheduler", settings.scheduler.type},
                                     {"submitted", job.status.submitted},
                                     {"settings", QJsonObject{{"job", settingsJson["job"]},
                                                              {"task", settingsJson["task"]}}}})
        .toJson(QJsonDocument::Compact);
}

} // namespace

Result<> stageFiles(ShellLease shell, Milliseconds timeout, const JobSpec& spec, const QString& token,
                    const OperationContext& context)
{
    const Profile& settings = spec.allocation.settings;
    const Command unpack{
        .arguments = {remotePath(settings.scheduler.storage), token, spec.earlierControlDirectory},
        .script = loadJobDirectoryScript("stage"),
        .environment = {QString("LAST_TASK=%1").arg(spec.arrayIndices.getIndex(spec.tasks.count())),
                        QString("SENT_BYTES=%1").arg(getTotalSize(spec.files))},
        .readsStream = true};
    shell->begin(unpack, timeout, context.stop);
    const auto sent = sendAttachments(*shell, spec.files, context.progress);
    shell.reset();
    return sent.and_then([&](const Reply& reply) -> Result<> {
        if (reply.status == 0)
            return {};
        if (const QStringList missingFiles = QString::fromUtf8(reply.out).split(QChar(0), Qt::SkipEmptyParts);
            !missingFiles.isEmpty())
            return fail(Error::BadInput,
                        tr("These attached files no longer exist on this computer, and the earlier job "
                           "changed or deleted its copy: %1.")
                            .arg(formatNameList(missingFiles)),
                        tr("Restore them, or submit a new job without them."));
        return fail(Error::Failed,
                    tr("Nothing was submitted, because the job’s files cannot be written to %1: %2.")
                        .arg(settings.scheduler.storage,
                             reply.combinedOutput().section('\n', 0, 0).section(": ", -1)),
                    tr("Free some space there, or choose another job storage in the profile."),
                    reply.combinedOutput());
    });
}

Command buildUploadAndSubmitCommand(const Job& job, const JobSpec& spec)
{
    static const Script script = loadShellScript("submit");
    const auto* pooled = spec.execution.getIf<PooledExecution>();
    Command command = pooled                   ? buildAdmitCommand(*pooled->pool)
                      : spec.getNativeScript() ? buildScriptSubmitCommand(spec, job.directory)
                                               : getScheduler(spec.allocation.settings.scheduler.type)
                                                     .buildSubmitCommand(spec.allocation, job.directory);
    command.arguments.prepend(remotePath(job.directory));
    const QString functions = spec.getNativeScript() ? command.script.text : QString();
    command.script = script;
    command.script.text.prepend(functions);
    command.input = QString::fromUtf8(encodeJobDescription(job, spec)) + '\n' + job.script;
    return command;
}

Result<SubmitReply> parseSubmitReply(const Reply& reply, const Job& job)
{
    const QStringList lines = QString::fromUtf8(reply.out).trimmed().split('\n');
    if (const auto submitRecord = parseSubmitRecord(lines.mid(1)))
        return SubmitReply{extractToken(lines.first()) == job.token ? lines.first() : job.directory,
                           *submitRecord};
    if (reply.status == 0 || reply.status > 128)
        return fail(Error::Unreachable, tr("The submit command was killed."), {}, reply.combinedOutput());
    return fail(Error::Failed,
                tr("Nothing was submitted, because the job’s directory %1 cannot be written: %2.")
                    .arg(job.directory, reply.combinedOutput().section('\n', 0, 0).section(": ", -1)),
                tr("Free some space there, or choose another job storage in the profile."),
                reply.combinedOutput());
}

Job makeTestJob(const JobSpec& spec)
{
    Job job{.status = {.state = State::Submitting}, .token = generateToken()};
    job.directory = path(spec.allocation.settings.scheduler.storage, testLabel, job.token);
    job.script = buildJobScript(spec, testLabel, job.directory);
    return job;
}

} // namespace bd::jobDirectory
