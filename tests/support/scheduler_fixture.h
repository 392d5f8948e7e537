#pragma once

#include "tests/support/cluster.h"

namespace bd::test {

// A sandbox whose default profile "lab" uses scheduler `type`: the real one in the lab, the test cluster's
// Slurm for "generic", or otherwise a private fake.
class SchedulerFixture : public Sandbox {
public:
    // Starts the lab services for `type`. The status is 77 if this machine cannot run them.
    static Reply prepare(const QString& type);
    // Returns generic-scheduler settings for the test cluster's Slurm.
    static QStringList getSlurmTemplates();

    explicit SchedulerFixture(const QString& type);
    Q_DISABLE_COPY_MOVE(SchedulerFixture)
    ~SchedulerFixture() = default;

    [[nodiscard]] bool isFake() const { return m_isFake; }
    [[nodiscard]] Capabilities getCapabilities() const;
    // Runs `command` in the account's login shell.
    Reply shell(const QString& command) const { return cluster::shell(profile, command); }
    // Replaces `program` with the shell script `text`, which can call the original with: real "$@"
    void wrap(const QString& program, const QByteArray& text) const;
    void unwrap(const QString& program) const { remove("cluster/bin/" + program); }
    // Sets a condition of a fake scheduler. tests/cluster/stand_ins/cluster.py defines the names.
    void injectCondition(const QString& condition, const QByteArray& text = {}) const
    {
        write("queue/" + condition, text);
    }

    Profile profile;
    QString submitProgram;
    QString listProgram;
    QString submitByHand;           // shell command that submits ~/by-hand.sh
    QStringList fullClusterOptions; // options of bdeck submit

private:
    bool m_isFake = false;
};

} // namespace bd::test
