#pragma once

#include "backend/store/backend.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>
#include <source_location>

// Fails the test with the error's text if `result` is an error.
#define VERIFY_OK(result)                                                                                    \
    do {                                                                                                     \
        const auto& checked = (result);                                                                      \
        QVERIFY2(checked,                                                                                    \
                 qPrintable(checked ? QString() : checked.error().text() + '\n' + checked.error().raw));     \
    } while (false)

#define VERIFY_HAS(text, part)                                                                               \
    do {                                                                                                     \
        const QString actualText = QString() + (text);                                                       \
        QVERIFY2(actualText.contains(part), qPrintable(actualText));                                         \
    } while (false)

#define COMPARE_STATUS(reply, expected)                                                                      \
    do {                                                                                                     \
        const bd::Reply& checked = (reply);                                                                  \
        QVERIFY2(checked.status == (expected),                                                               \
                 qPrintable(QString::number(checked.status) + ": " + checked.combinedOutput()));             \
    } while (false)

namespace bd::test {

// In milliseconds. Only a failing test reaches it.
inline constexpr int defaultTimeout = 90000;

// Returns the error's text, or "(no error)".
template <typename T>
QString errorText(const Result<T>& result)
{
    return result ? "(no error)" : result.error().text();
}

// Polls `condition` for up to defaultTimeout while processing events.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition);
// For helpers that return a value: a timeout fails the current test, which then continues.
void waitOrFail(const std::function<bool()>& condition,
                std::source_location location = std::source_location::current());

Reply run(const QStringList& arguments, const QStringList& environment = {});
// Waits for `program` to exit, and returns its exit status and output.
Reply waitForExit(Stream& program);

// A temporary user environment: an empty home directory for this process and its children.
class Sandbox {
public:
    Sandbox();
    Q_DISABLE_COPY_MOVE(Sandbox)
    ~Sandbox();

    [[nodiscard]] QString path(const QString& name = {}) const { return m_directory.filePath(name); }
    // Returns the file's path. The file is executable if `content` starts with #!.
    QString write(const QString& name, const QByteArray& content) const;
    [[nodiscard]] QByteArray read(const QString& name) const;
    [[nodiscard]] bool has(const QString& name) const { return QFile::exists(path(name)); }
    void remove(const QString& name) const { QFile::remove(path(name)); }
    // Returns a shell command that blocks until releaseBarrier(name) is called.
    [[nodiscard]] QString makeBarrierCommand(const QString& name) const;
    void releaseBarrier(const QString& name) const { write(name, {}); }
    void closeSharedConnections() const;

private:
    QTemporaryDir m_directory{"/tmp/batchdeck-test.XXXXXX"};
};

Reply runBdeck(const QStringList& arguments, const QStringList& environment = {});
Stream startBdeck(const QStringList& arguments, const QStringList& environment = {});
// Returns the job's label.
QString submit(const QStringList& arguments);
// Submits a job and waits for any terminal state.
QString submitAndWait(const QStringList& arguments);
QJsonArray getOutputs(const QString& job);
// Returns the task counts in the format of `bdeck show --json`, with no running tasks.
QJsonObject makeTaskCounts(int total, int finished, int failed);
QJsonObject showJob(const QString& job, const QString& profile = {});
QString getState(const QString& job);
QJsonArray listJobs(const QStringList& arguments = {});

} // namespace bd::test
