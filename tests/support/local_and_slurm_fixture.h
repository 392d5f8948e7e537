#pragma once

#include "tests/support/cluster.h"

namespace bd::test {

// Runs each test twice, with the default profile set to the local machine and to the test cluster's Slurm.
class LocalAndSlurmFixture : public QObject {
    Q_OBJECT

protected:
    void set(const QStringList& assignments) const;
    [[nodiscard]] bool isOnSlurm() const { return profile == "lab"; }
    // Shares the runner directory, so that the pool runner is built once per test executable.
    void shareRunner() const;
    // Creates a world-writable directory in the sandbox and returns its path.
    [[nodiscard]] QString makeWritableDirectory(const QString& name) const;

    std::optional<Sandbox> sandbox;
    QString profile;
    QString storage; // relative to the sandbox

private Q_SLOTS:
    void initTestCase_data();
    void init();
    void cleanup() { sandbox.reset(); }
};

} // namespace bd::test
