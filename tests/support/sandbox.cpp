#include "tests/support/sandbox.h"

#include <QJsonDocument>
#include <filesystem>

namespace bd::test {

bool waitUntil(const std::function<bool()>& condition)
{
    const Deadline deadline = makeDeadline(Milliseconds(defaultTimeout));
    for (Deadline start = steadyNow(); !condition(); start = steadyNow()) {
        if (start > deadline)
            return false;
        // A condition that starts a program would otherwise take a core from the other tests.
        QTest::qWait(int(std::clamp<qint64>(3 * getTimeSince(start).count(), 10, 400)));
    }
    return true;
}

void waitOrFail(const std::function<bool()>& condition, std::source_location location)
{
    if (!waitUntil(condition))
        QTest::qFail("The condition was still false at the timeout", location.file_name(),
                     int(location.line()));
}

Reply run(const QStringList& arguments, const QStringList& environment)
{
    const auto reply = runProgram(arguments, makeDeadline(Milliseconds(2 * defaultTimeout)), {}, environment);
    return reply ? *reply : Reply{-1, {}, reply.error().text().toUtf8()};
}

Reply waitForExit(Stream& program)
{
    Reply reply{-1};
    waitOrFail([&] {
        const auto status = ChildProcess::of(program).exitStatus();
        const bool outputOpen = receiveSome(program.io, reply.out);
        const bool errorsOpen = receiveSome(program.errors, reply.err);
        reply.status = status.value_or(-1);
        return status && !outputOpen && !errorsOpen;
    });
    return reply;
}

Sandbox::Sandbox()
{
    // The test cluster's user reads and writes here too.
    QFile::setPermissions(path(), QFile::Permissions(0x7777));
    QDir(path()).mkdir("home");
    QDir(path()).mkdir("run", QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    qputenv("HOME", path("home").toUtf8());
    qputenv("XDG_CONFIG_HOME", path("config").toUtf8());
    qputenv("XDG_DATA_HOME", path("data").toUtf8());
    qputenv("XDG_RUNTIME_DIR", path("run").toUtf8());
    qputenv("OMPI_CXX", CACHED_COMPILER);
    for (const char* name : {"SSH_AUTH_SOCK", "SSH_ASKPASS", "SSH_ASKPASS_REQUIRE"})
        qunsetenv(name);
    QDir::setCurrent(path("home"));
}

Sandbox::~Sandbox()
{
    closeSharedConnections();
    QDir::setCurrent("/");
    // QTemporaryDir cannot remove a name that is not UTF-8.
    std::error_code ignored;
    std::filesystem::remove_all(path().toStdString(), ignored);
}

QString Sandbox::write(const QString& name, const QByteArray& content) const
{
    QDir().mkpath(QFileInfo(path(name)).path());
    QFile file(path(name));
    file.open(QIODevice::WriteOnly);
    file.write(content);
    if (content.startsWith("#!"))
        file.setPermissions(QFile::Permissions(0x7755));
    return path(name);
}

QByteArray Sandbox::read(const QString& name) const
{
    QFile file(path(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString Sandbox::makeBarrierCommand(const QString& name) const
{
    // The loop also exits when the sandbox is removed, so that a failed test leaves no process running.
    return QString("while [ -d %1 ] && [ ! -e %2 ]; do sleep 0.1; done").arg(path("run"), path(name));
}

void Sandbox::closeSharedConnections() const
{
    for (const QFileInfo& socket : QDir(path("run/batchdeck")).entryInfoList(QDir::System))
        run({"ssh", "-F", "none", "-S", socket.filePath(), "-O", "exit", "unused"});
}

Reply runBdeck(const QStringList& arguments, const QStringList& environment)
{
    return run(QStringList{BDECK} + arguments, environment);
}

Stream startBdeck(const QStringList& arguments, const QStringList& environment)
{
    return std::move(ChildProcess::start(QStringList{BDECK} + arguments, environment).value());
}

QString submit(const QStringList& arguments)
{
    const Reply reply = runBdeck(QStringList{"submit"} + arguments);
    if (reply.status != 0)
        qWarning("%s", qPrintable(reply.combinedOutput()));
    return QString::fromUtf8(reply.out).trimmed();
}

QString submitAndWait(const QStringList& arguments)
{
    QString job = submit(arguments);
    runBdeck({"wait", job});
    return job;
}

QJsonArray getOutputs(const QString& job)
{
    return QJsonDocument::fromJson(runBdeck({"outputs", job, "--json"}).out).array();
}

QJsonObject makeTaskCounts(int total, int finished, int failed)
{
    return {{"total", total}, {"finished", finished}, {"failed", failed}, {"running", 0}};
}

QJsonObject showJob(const QString& job, const QString& profile)
{
    return QJsonDocument::fromJson(runBdeck({"show", job, "--json", "-p", profile}).out).object();
}

QString getState(const QString& job)
{
    return showJob(job)["state"].toString();
}

QJsonArray listJobs(const QStringList& arguments)
{
    return QJsonDocument::fromJson(runBdeck(QStringList{"jobs", "--json"} + arguments).out).array();
}

} // namespace bd::test
