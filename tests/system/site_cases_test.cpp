#include "backend/services/actions/actions.h"
#include "backend/tracking/tracker.h"
#include "core/random_token.h"
#include "tests/support/cluster.h"

using namespace bd;
using namespace bd::test;

// Quirks of real clusters, simulated with login files and wrappers.
class SiteCasesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { cluster::clearQueue(); }

    void loginFilesAndShellsAreSupported_data()
    {
        QTest::addColumn<QString>("shell");
        QTest::addColumn<QString>("loginFile");
        for (const char* shell : {"tcsh", "zsh", "fish", "dash"})
            QTest::newRow(shell) << shell << "";
        QTest::newRow("banners") << "bash"
                                 << "echo 'Welcome 42'; printf 'quota: 7' >&2; printf 'no line end'";
        QTest::newRow("reads its input") << "bash"
                                         << "read -r answer; cat";
        QTest::newRow("options and aliases") << "bash"
                                             << "set -euxC; cd /; shopt -s expand_aliases; alias mkdir=false";
        QTest::newRow("Slurm's variables")
            << "bash"
            << "export SQUEUE_FORMAT=%u SQUEUE_PARTITION=short SQUEUE_STATES=PD SQUEUE_NAMES=x "
               "SQUEUE_USERS=root SQUEUE_ARRAY=1 "
               "SLURM_TIME_FORMAT=relative SACCT_FORMAT=User SBATCH_PARTITION=short SBATCH_OUTPUT=/no/such "
               "SBATCH_ARRAY_INX=1-3 "
               "SBATCH_WAIT=1 SCANCEL_PARTITION=short SCANCEL_INTERACTIVE=true";
        QTest::newRow("time zone") << "bash"
                                   << "export TZ=XYZ-11";
    }
    void loginFilesAndShellsAreSupported()
    {
        QFETCH(const QString, shell);
        QFETCH(const QString, loginFile);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.loginFile = loginFile, .loginShell = shell});
        const QDateTime before = QDateTime::currentDateTime().addSecs(-1);
        const QString job = submit({"--queue", "main", "--", "sh", "-c",
                                    "echo \"it's !ok $LC_ALL\"; " + sandbox.makeBarrierCommand("never")});
        QVERIFY(waitUntil([&] { return !runBdeck({"logs", job}).out.isEmpty(); }));
        QCOMPARE(runBdeck({"logs", job}).combinedOutput(), "it's !ok");

        const QJsonObject details = showJob(job);
        QCOMPARE(details["native_state"], "RUNNING");
        QCOMPARE(details["queue"], "main");
        const QDateTime submitted = QDateTime::fromString(details["submitted"].toString(), Qt::ISODate);
        QVERIFY(submitted >= before && submitted <= QDateTime::currentDateTime());
        COMPARE_STATUS(runBdeck({"cancel", job}), 0);
        VERIFY_HAS(runBdeck({"wait", job}).out, "cancelled");
    }

    void loginFileStartingAnotherShellIsReported()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox, {.loginFile = "exec zsh"});
        VERIFY_HAS(runBdeck({"jobs"}).err, "login files");
    }

    void modulesRequireLoginShell()
    {
        const Sandbox sandbox;
        sandbox.write("cluster/slurm/bin/sbatch", "#!/bin/sh\ntouch $HOME/used; exec /usr/bin/sbatch \"$@\"");
        sandbox.write("cluster/solver/bin/solve", "#!/bin/sh\ncommand -v sbatch");
        cluster::makeProfile(sandbox, {.loginFile = "module() { PATH=$HOME/$2/bin:$PATH; }",
                                       .assignments = {"connection.setup=module load slurm"}});
        const QString job = submit({"--wait", "--module", "solver", "--", "solve"});
        QCOMPARE(runBdeck({"logs", job}).combinedOutput(), sandbox.path("cluster/slurm/bin/sbatch"));
        QVERIFY(sandbox.has("cluster/used"));
    }

    void jobIdIsParsedAmongSiteMessages_data()
    {
        QTest::addColumn<QByteArray>("wrapper");
        QTest::addColumn<int>("status");
        QTest::newRow("sentences and a suffix")
            << QByteArray(
                   R"sh(echo "Balance: 99 hours" >&2; echo "$(/usr/bin/sbatch "$@");lab"; echo 12 jobs today)sh")
            << 0;
        QTest::newRow("a bare number") << QByteArray(R"(echo 99999; /usr/bin/sbatch "$@")") << 0;
    }
    void jobIdIsParsedAmongSiteMessages()
    {
        QFETCH(const QByteArray, wrapper);
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        sandbox.write("cluster/bin/sbatch", "#!/bin/sh\n" + wrapper);
        QTEST(runBdeck({"submit", "--", "printenv", "SLURM_JOB_ID"}).status, "status");
        COMPARE_STATUS(runBdeck({"wait", "job1"}), 0);
        QCOMPARE(showJob("job1")["id"], runBdeck({"logs", "job1"}).combinedOutput());
    }

    void unusualJobNamesAreListed()
    {
        const Sandbox sandbox;
        cluster::makeProfile(sandbox);
        const Reply ids = cluster::shell(
            R"sh(for name in 'a|b;c' "$(printf 'two\nlines\037')" '<b>x</b>' "$(printf 'caf\351')"; do
            sbatch --parsable --hold -J "$name" --wrap true; done)sh");
        QStringList names;
        for (const QByteArray& id : ids.out.trimmed().split('\n'))
            names << showJob(id, "lab")["name"].toString();
        QCOMPARE(names, (QStringList{"a|b;c", "two\nlines\037", "<b>x</b>",
                                     QString("caf") + QChar::ReplacementCharacter}));
    }

    void reusedIdGivesNoResultAndIsNotCancelled()
    {
        const Sandbox sandbox;
        const Profile profile = cluster::makeProfile(sandbox);
        const QString ended = submit({"--wait", "--", "true"});
        const QString held =
            QString::fromUtf8(cluster::shell("sbatch --parsable --hold --wrap true").out).trimmed();

        // Jobs submitted before the cluster's job IDs were reset.
        Backend backend;
        const Site site = Site::of(profile);
        JobList old;
        for (const QString& id : {showJob(ended)["id"].toString(), held}) {
            const auto makeJob = [&](qint64 number) {
                const QString token = generateToken();
                return Job{.origin = JobOrigin::Managed,
                           .number = number,
                           .site = site.key,
                           .status = {.id = id, .state = State::Running},
                           .token = token,
                           .directory = "~/job9-" + token};
            };
            old.push_back(std::make_shared<const Job>(backend.jobs.add(site, makeJob).value()));
        }
        for (const ActionOutcome& outcome : applyJobAction(backend, {Action::Cancel}, old, {}))
            QCOMPARE(outcome.status, ActionOutcome::NoOp);
        QCOMPARE(showJob(held, "lab")["state"], "held");

        backend.now = [] { return QDateTime::currentSecsSinceEpoch() + 200; };
        QVERIFY(!pollSite(backend, site, {}, {})->hasActiveManagedJobs);
        for (const JobRef& job : old)
            QCOMPARE(backend.jobs.reloadJob(*job)->status.state, State::Unknown);
        COMPARE_STATUS(runBdeck({"wait", old.front()->label()}), 3);
    }

    void trackerDetectsStartAndEndWithoutSchedulerQuery()
    {
        const Sandbox sandbox;
        const Profile profile =
            cluster::makeProfile(sandbox, {.assignments = {"scheduler.poll_interval=1h"}});
        cluster::logCalls(sandbox, {"squeue"});
        submit({"--scheduler-arg=--hold", "--", "sh", "-c", sandbox.makeBarrierCommand("go")});
        Backend backend;
        Tracker tracker(backend, Site::of(profile));
        const auto waitForState = [&](State state) {
            return waitUntil([&] {
                return tracker.runDuePoll({}) &&
                       backend.jobs.findByReference("job1")->value_or(Job()).status.state == state;
            });
        };
        QVERIFY(waitForState(State::Held));
        cluster::shell("scontrol release " + backend.jobs.findByReference("job1")->value_or(Job()).status.id);
        QVERIFY(waitForState(State::Running));
        QCOMPARE(sandbox.read("cluster/calls").count("squeue"), 1);
        sandbox.releaseBarrier("go");
        QVERIFY(waitForState(State::Finished));
        QVERIFY(tracker.getNextPollTime() > makeDeadline(Seconds(3000)));
    }
};

QTEST_GUILESS_MAIN(SiteCasesTest)
#include "site_cases_test.moc"
