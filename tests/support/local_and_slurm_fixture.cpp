#include "tests/support/local_and_slurm_fixture.h"

namespace bd::test {

void LocalAndSlurmFixture::initTestCase_data()
{
    QTest::addColumn<bool>("isSlurm");
    QTest::newRow("local") << false;
    QTest::newRow("slurm") << true;
}

void LocalAndSlurmFixture::init()
{
    QFETCH_GLOBAL(const bool, isSlurm);
    sandbox.emplace();
    profile = isSlurm ? "lab" : "local";
    storage = isSlurm ? "cluster/batchdeck" : "home/batchdeck";
    if (isSlurm) {
        cluster::clearQueue();
        cluster::makeProfile(*sandbox);
    }
}

void LocalAndSlurmFixture::set(const QStringList& assignments) const
{
    COMPARE_STATUS(runBdeck(QStringList{"profile", "set", profile} + assignments), 0);
}

void LocalAndSlurmFixture::shareRunner() const
{
    static const QTemporaryDir shared("/tmp/batchdeck-test.XXXXXX");
    QFile::setPermissions(shared.path(), QFile::Permissions(0x7777));
    const QString link = QString("mkdir -p %1 %2 && ln -s %2 %1/.runner")
                             .arg(sandbox->path(storage), shared.filePath(profile));
    COMPARE_STATUS(isOnSlurm() ? cluster::shell(link) : run({"sh", "-c", link}), 0);
}

QString LocalAndSlurmFixture::makeWritableDirectory(const QString& name) const
{
    QDir().mkdir(sandbox->path(name));
    QFile::setPermissions(sandbox->path(name), QFile::Permissions(0x7777));
    return sandbox->path(name);
}

} // namespace bd::test
