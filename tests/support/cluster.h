#pragma once

#include "tests/support/sandbox.h"

// Access to the test cluster that tests/cluster/cluster has started.
namespace bd::test::cluster {

QString path(const QString& name);
// `key` is user, password, or port.HOST.
QString getProperty(const QString& key);
Reply runControlScript(const QString& action);
QString generateOneTimeCode();
// Runs a command as the test cluster's user, without Batchdeck.
Reply shell(const QString& command);
// Runs a Slurm command as the cluster's administrator.
Reply runAsAdmin(const QStringList& command);
// Runs sbatch with `arguments` and returns the job ID.
QString submitWithSbatch(const QString& arguments);
void waitForEmptyQueue();
// Cancels the user's jobs, and waits until the nodes are free.
void clearQueue();

// Counts the occurrences of `text` in `log`.
int countInLog(const QString& log, const QByteArray& text);
inline int countLogins(const QString& host)
{
    return countInLog("sshd-" + host + ".log", "User child is on pid");
}
inline int countPasswordAttempts()
{
    return countInLog("passwords", "attempt");
}

// Writes `overrides` followed by the test cluster's SSH configuration, so they take precedence. Returns the
// path.
QString writeSshConfig(const Sandbox& sandbox, const QString& overrides = {},
                       const QString& name = "ssh_config");
// Generates a key. If `options` is set, adds the key to the test cluster's authorized_keys with those
// options.
QString makeKey(const Sandbox& sandbox, const QString& name, const std::optional<QString>& options,
                const QString& passphrase = {}, const QString& type = "ed25519");

// A Slurm profile named "lab", saved as the default. Its account's home directory is cluster/ in the sandbox,
// whose login file prepends cluster/bin to PATH and then runs `loginFile`.
struct Account {
    QString loginFile;
    QString loginShell = "bash";
    QString sshOptions;
    QStringList assignments;
    QString host = "lab";
};
Profile makeProfile(const Sandbox& sandbox, const Account& account = {});
// Runs a command in a login shell of that account.
Reply shell(const Profile& profile, const QString& command);
// Hides completed jobs from that account's squeue immediately, instead of after several minutes.
void hideCompletedJobs(const Sandbox& sandbox);
// Wraps each of `programs` to log its name and arguments to cluster/calls.
void logCalls(const Sandbox& sandbox, const QByteArrayList& programs);

// Answers prompts with the test cluster's user's credentials, and records them.
class ScriptedUser : public Prompter {
public:
    QString password = getProperty("password");
    QString passphrase;
    bool acceptsHostKeys = true;
    bool cancels = false;
    std::vector<Prompt> prompts;
    QStringList notices;

    std::optional<QString> ask(const Prompt& prompt, const std::stop_token& stop) override;
    void showNotice(const QString& /*account*/, const QString& text) override { notices << text; }
};
// Returns environment variables that do the same for bdeck. Prompts are logged to "asked" in the sandbox.
QStringList installAskpassScript(const Sandbox& sandbox);

} // namespace bd::test::cluster
