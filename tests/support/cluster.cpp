#include "tests/support/cluster.h"

#include "backend/profiles/fields.h"
#include "core/shell_words.h"

namespace bd::test::cluster {
namespace {

QByteArray readClusterFile(const QString& name)
{
    QFile file(path(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

QString path(const QString& name)
{
    return QDir(qEnvironmentVariable("BATCHDECK_CLUSTER")).canonicalPath() + '/' + name;
}

QString getProperty(const QString& key)
{
    return QString('\n' + readClusterFile("properties")).section('\n' + key + '=', 1).section('\n', 0, 0);
}

Reply runControlScript(const QString& action)
{
    return run({CLUSTER_SCRIPT, action, qEnvironmentVariable("BATCHDECK_CLUSTER")});
}

QString generateOneTimeCode()
{
    return QString::fromUtf8(runControlScript("code").out).trimmed();
}

Reply shell(const QString& command)
{
    return run({"ssh", "-F", path("ssh_config"), "lab", command});
}

Reply runAsAdmin(const QStringList& command)
{
    return run(command, {"SLURM_CONF=" + path("etc/slurm.conf")});
}

QString submitWithSbatch(const QString& arguments)
{
    return QString::fromUtf8(shell("sbatch --parsable " + arguments).out).trimmed();
}

void waitForEmptyQueue()
{
    shell(R"sh(while [ -n "$(squeue -h --me)" ]; do sleep 0.1; done)sh");
}

void clearQueue()
{
    shell(R"(scancel -u "$USER")");
    waitForEmptyQueue();
}

int countInLog(const QString& log, const QByteArray& text)
{
    return int(readClusterFile("log/" + log).count(text));
}

QString writeSshConfig(const Sandbox& sandbox, const QString& overrides, const QString& name)
{
    return sandbox.write(name, overrides.toUtf8() + '\n' + readClusterFile("ssh_config"));
}

QString makeKey(const Sandbox& sandbox, const QString& name, const std::optional<QString>& options,
                const QString& passphrase, const QString& type)
{
    run({"ssh-keygen", "-q", "-t", type, "-a", "1", "-N", passphrase, "-f", sandbox.path(name)});
    if (QFile authorized(path("etc/authorized_keys")); options && authorized.open(QIODevice::Append))
        authorized.write(options->toUtf8() + ' ' + sandbox.read(name + ".pub"));
    return sandbox.path(name);
}

Profile makeProfile(const Sandbox& sandbox, const Account& account)
{
    sandbox.write("cluster/.bash_profile", "PATH=$HOME/bin:$PATH\n" + account.loginFile.toUtf8() + '\n');
    QFile::setPermissions(sandbox.path("cluster"), QFile::Permissions(0x7777));
    const QString login = QString(R"(command="HOME=%1 exec %2 -c \"$SSH_ORIGINAL_COMMAND\"")")
                              .arg(sandbox.path("cluster"), account.loginShell);
    Profile profile{.name = "lab",
                    .connection = {.host = account.host,
                                   .identityFile = makeKey(sandbox, "account_key", login),
                                   .sshConfig = writeSshConfig(sandbox, account.sshOptions)},
                    .scheduler = {.type = "slurm"}};
    // Open MPI 5 cannot start under a Slurm without PMIx. site_policies_test checks that validation reports
    // it.
    if (qgetenv("CLUSTER_MPI") == "openmpi")
        profile.scheduler.mpiLauncher = "mpirun";
    for (const QString& assignment : account.assignments) {
        if (const auto result = applyAssignment(profile, assignment); !result)
            qFatal("%s", qPrintable(result.error().text()));
    }
    const Backend backend;
    if (!backend.profiles.create(profile) || !backend.profiles.setDefault("lab"))
        qFatal("The test cluster's profile cannot be saved");
    return profile;
}

Reply shell(const Profile& profile, const QString& command)
{
    const ConnectionSettings& connection = profile.connection;
    return run({"ssh", "-F", connection.sshConfig, "-i", connection.identityFile, connection.host,
                "bash -lc " + quoteShellArgument(command)});
}

void hideCompletedJobs(const Sandbox& sandbox)
{
    sandbox.write("cluster/bin/squeue", R"(#!/bin/bash
exec /usr/bin/squeue "${@/--states=all/--states=PD,R,S,CG}")");
}

void logCalls(const Sandbox& sandbox, const QByteArrayList& programs)
{
    for (const QByteArray& program : programs)
        sandbox.write("cluster/bin/" + program, R"(#!/bin/sh
echo "${0##*/} $*" >>"$HOME/calls"
exec "/usr/bin/${0##*/}" "$@")");
}

std::optional<QString> ScriptedUser::ask(const Prompt& prompt, const std::stop_token&)
{
    prompts.push_back(prompt);
    if (prompt.kind == Prompt::Confirm)
        return acceptsHostKeys ? std::optional(QString()) : std::nullopt;
    if (cancels)
        return {};
    if (prompt.text.endsWith("assword:"))
        return password;
    if (prompt.text.contains("assphrase"))
        return passphrase;
    return prompt.text.contains("Passcode or option") ? "1" : generateOneTimeCode();
}

QStringList installAskpassScript(const Sandbox& sandbox)
{
    const QString script = QString(R"(#!/bin/sh
printf '%s\n' "$1" | tr '\n' ' ' >>%1; echo >>%1
case $1 in
*"Type yes"*) echo yes ;;
*One-time*) %2 code %3 ;;
*assphrase*) echo sesame ;;
*Passcode*) echo 1 ;;
*) echo %4 ;;
esac
)")
                               .arg(sandbox.path("asked"), CLUSTER_SCRIPT, path({}), getProperty("password"));
    return {"SSH_ASKPASS=" + sandbox.write("askpass", script.toUtf8())};
}

} // namespace bd::test::cluster
