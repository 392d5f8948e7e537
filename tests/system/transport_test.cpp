#include "backend/launch/submit.h"
#include "backend/remote/connections.h"
#include "tests/support/cluster.h"
#include "tests/support/relay.h"

#include <future>

using namespace bd;
using namespace bd::test;

namespace {

Result<Reply> runOne(RemoteExecutor& connections, const ConnectionSettings& settings, const Command& command,
                     const OperationContext& context = {})
{
    return connections.run(settings, {command}, context).transform([](const std::vector<Reply>& replies) {
        return replies.front();
    });
}

} // namespace

// The contract of every transport, and the behavior of the remote ones under network faults.
class TransportTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Sandbox> m_sandbox;
    std::unique_ptr<Relay> m_relay;
    std::unique_ptr<Backend> m_backend;
    Profile m_profile;

    Result<Reply> run(const Command& command, const OperationContext& context = {})
    {
        return runOne(m_backend->connections, m_profile.connection, command, context);
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("transport");
        for (const char* transport : {"local", "ssh", "openssh"})
            QTest::newRow(transport) << transport;
    }
    void init()
    {
        QFETCH_GLOBAL(const QString, transport);
        m_sandbox = std::make_unique<Sandbox>();
        m_relay = std::make_unique<Relay>(cluster::getProperty("port.lab").toInt());
        m_backend = std::make_unique<Backend>();
        m_profile =
            transport == "local"
                ? makeBuiltInProfile()
                : cluster::makeProfile(*m_sandbox, {.sshOptions = m_relay->sshOptions("lab"),
                                                    .assignments = {"connection.transport=" + transport}});
    }
    void cleanup()
    {
        m_backend.reset();
        m_sandbox.reset();
        m_relay.reset();
    }

    void repliesKeepStatusStreamsAndOrder()
    {
        const QString text = "a 'b'\n\"$(c)\" Ж\\\n\n";
        const auto replies =
            m_backend->connections.run(m_profile.connection,
                                       {{.script = "printf out; printf err >&2; exit 7"},
                                        {.arguments = {"printf", "%s", text}},
                                        {.arguments = {"cat"}, .input = text},
                                        {{"cat"}},
                                        {.arguments = {"printenv", "V"}, .environment = {"V=1"}},
                                        {{"printenv", "V"}},
                                        {{"no-such-program"}}},
                                       {});
        VERIFY_OK(replies);
        QCOMPARE(std::tie(replies->at(0).status, replies->at(0).out, replies->at(0).err),
                 std::tuple(7, "out", "err"));
        QCOMPARE(replies->at(1).out, text);
        QCOMPARE(replies->at(2).out, text);
        QCOMPARE(replies->at(3).out, "");
        QCOMPARE(replies->at(4).out + replies->at(5).out, "1\n");
        QCOMPARE(replies->at(6).status, 127);
    }

    void largeRequestsAndRepliesArriveIntact()
    {
        const auto down = run({.script = "head -c 30000000 /dev/zero; head -c 3000000 /dev/zero >&2"});
        VERIFY_OK(down);
        QCOMPARE(std::pair(down->out.count('\0'), down->err.size()),
                 std::pair(qsizetype(30000000), qsizetype(3000000)));
        QCOMPARE(run({.arguments = {"wc", "-c"}, .input = QString(3000000, 'x')})->out, "3000000\n");
    }

    void slowReaderAppliesBackpressure()
    {
        const auto shell = m_backend->connections.shell(m_profile.connection, {});
        VERIFY_OK(shell);
        (*shell)->begin(
            {{m_sandbox->path("megabytes")}, R"(while head -c 1000000 /dev/zero; do printf . >>"$1"; done)"},
            Seconds(30), {});
        for (qsizetype received = 0; received < 10'000'000; sleepFor(Milliseconds(10), {})) {
            const auto piece = (*shell)->receive();
            VERIFY_OK(piece);
            received += piece->size();
        }
        (*shell)->abandon();
        const qsizetype sent = m_sandbox->read("megabytes").size();
        QVERIFY2(sent >= 9 && sent < 30, QByteArray::number(sent));
    }

    void unboundedReplyIsRejected()
    {
        VERIFY_HAS(errorText(run({{"cat", "/dev/zero"}})), "limit of 256 MiB");
        VERIFY_OK(run({{"true"}}));
    }

    void setupsUseSeparateShellsOnOneLogin()
    {
        for (const char* value : {"a", "b", "a"}) {
            m_profile.connection.setup = QString("set -eux\nexport V=%1").arg(value);
            QCOMPARE(run({{"printenv", "V"}})->out.trimmed(), value);
        }
        m_profile.connection.setup = "echo no such module >&2; false";
        const auto failed = run({{"true"}});
        VERIFY_HAS(errorText(failed), "set-up failed");
        VERIFY_HAS(failed.error().raw, "no such module");
        QVERIFY(m_relay->connections() <= 1);
    }

    void timeoutClosesOnlyAffectedShell()
    {
        auto slow = m_backend->connections.shell(m_profile.connection, {});
        const auto other = m_backend->connections.shell(m_profile.connection, {});
        VERIFY_OK(other);
        VERIFY_HAS(errorText((*slow)->run(Command{.script = m_sandbox->makeBarrierCommand("never")},
                                          Milliseconds(200), {})),
                   "did not respond");
        VERIFY_OK((*other)->run(Command{{"true"}}, Milliseconds(defaultTimeout), {}));
        slow->reset();
        QCOMPARE(run({{"echo", "next"}})->out, "next\n");
        QVERIFY(m_relay->connections() <= 1);
    }

    void manyThreadsShareOneLogin()
    {
        std::vector<std::future<bool>> threads;
        threads.reserve(16);
        for (int thread = 0; thread < 16; ++thread) {
            threads.push_back(std::async(std::launch::async, [this, word = QString::number(thread)] {
                return std::ranges::all_of(std::array<int, 10>{}, [&](int) {
                    return run({{"echo", word}}).value_or(Reply()).out.trimmed() == word;
                });
            }));
        }
        for (auto& thread : threads)
            QVERIFY(thread.get());
        QVERIFY(m_relay->connections() <= 1);
    }

    void stopRequestAbortsWait()
    {
        std::jthread waiter([this](const std::stop_token& stop) {
            const auto reply = run({.script = "touch " + m_sandbox->path("began") + "; " +
                                              m_sandbox->makeBarrierCommand("never")},
                                   {nullptr, stop});
            QCOMPARE(reply.error().kind, Error::Stopped);
        });
        QVERIFY(waitUntil([this] { return m_sandbox->has("began"); }));
    }

    void submissionTakesOneRoundTrip()
    {
        if (m_profile.connection.isLocal())
            QSKIP("It has no link");
        VERIFY_OK(run({{"true"}}));
        const int before = m_relay->roundTrips();
        const auto submission =
            submitJob(*m_backend, buildJobSpec(m_profile, {.command = {"true"}}).value(), {});
        VERIFY_OK(submission);
        QCOMPARE(submission->job.status.state, State::Queued);
        // A keep-alive or a window adjustment may fall within it.
        QVERIFY(m_relay->roundTrips() - before <= 3);
    }

    void droppedConnectionReopensWithoutPrompt()
    {
        if (m_profile.connection.isLocal())
            QSKIP("It has no link");
        VERIFY_OK(run({{"true"}}));
        m_relay->setRefusing(true);
        m_relay->cut();
        QCOMPARE(run({{"true"}}).error().kind, Error::Unreachable);
        m_relay->setRefusing(false);
        QVERIFY(waitUntil([this] { return run({{"true"}}).has_value(); }));
    }

    void keepAlivesCloseDeadConnectionButNotIdleConnection()
    {
        if (m_profile.connection.isLocal())
            QSKIP("It has no link");
        const int loginsBefore = cluster::countLogins("lab");
        ConnectionSettings idle = m_profile.connection;
        idle.sshConfig = cluster::writeSshConfig(*m_sandbox, {}, "direct_config");
        VERIFY_OK(runOne(m_backend->connections, idle, {{"true"}}));
        VERIFY_OK(run({{"true"}}));

        m_relay->stall(Relay::ToServer);
        m_relay->stall(Relay::ToClient);
        // Only a keep-alive can end this before the deadline, which gives a different message.
        m_backend->connections.timeout = Seconds(30);
        VERIFY_HAS(errorText(run({{"true"}})), "connection to lab was closed");
        VERIFY_OK(runOne(m_backend->connections, idle, {{"true"}}));
        QCOMPARE(cluster::countLogins("lab") - loginsBefore, 2);
    }
};

QTEST_GUILESS_MAIN(TransportTest)
#include "transport_test.moc"
