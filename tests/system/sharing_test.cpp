#include "tests/support/sandbox.h"

#include <QJsonDocument>

using namespace bd;
using namespace bd::test;

namespace {

QJsonObject getProfileSection(const QString& profile, const QString& name)
{
    return QJsonDocument::fromJson(runBdeck({"profile", "show", profile, "--json"}).out)[name].toObject();
}

} // namespace

// Renaming, export and import. None of it connects, so the hosts need not exist.
class SharingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void exportKeepsOnlySafeSettings()
    {
        const Sandbox sandbox;
        const QString setup =
            "module purge; module load gcc/12\nDB_PASS=s1\necho s2 | kinit\nconda activate lab\n"
            "wandb login s3\n# s4\nexport OMP_NUM_THREADS=4\nmodule load x # s5\n"
            "if false; then\nmodule load s6\nfi";
        COMPARE_STATUS(
            runBdeck({"profile", "new", "p", "scheduler.type=slurm", "job.setup=" + setup,
                      "job.environment=PIN=4821 MKL_NUM_THREADS=2", "job.python=env K=s7 python3",
                      "scheduler.mpi_launcher=srun --mpi=pmix",
                      "job.matlab=run-octave --url=https://h/s8/{N}",
                      "scheduler.submit_arguments=--qos low --comment s9 '--mem=1G --export=K=s0'"}),
            0);
        const QByteArray before = runBdeck({"profile", "show", "p"}).out;
        const Reply reply = runBdeck({"profile", "export", "p"});
        QVERIFY2(!reply.combinedOutput().contains(QRegularExpression(R"(\bs\d|4821)")),
                 qPrintable(reply.combinedOutput()));
        for (const char* kept :
             {"gcc/12", "conda activate lab", "OMP_NUM_THREADS=4", "MKL_NUM", "--mpi=pmix", "low"})
            VERIFY_HAS(reply.out, kept);
        for (const char* omitted : {"job.setup (line 2)", "(PIN)", "job.python", "(--comment)"})
            VERIFY_HAS(reply.err, omitted);

        sandbox.write("home/p.yaml", reply.out);
        COMPARE_STATUS(runBdeck({"profile", "import", "p.yaml", "--update", "--trust"}), 0);
        QCOMPARE(runBdeck({"profile", "show", "p"}).out, before);
        sandbox.write("home/p.yaml", QByteArray(reply.out).replace("gcc/12", "gcc/13"));
        COMPARE_STATUS(runBdeck({"profile", "import", "p.yaml", "--update", "--trust"}), 0);
        VERIFY_HAS(getProfileSection("p", "job")["setup"].toString(),
                   QRegularExpression("gcc/13(.|\n)*wandb login s3"));
        VERIFY_HAS(runBdeck({"profile", "export", "p", "--with", "job.setup"}).out, "wandb login s3");
    }

    void validationReportHasNoSecret()
    {
        const Sandbox sandbox;
        sandbox.write("home/token", "hunter2");
        sandbox.write("home/syntax", "export TOKEN=hunter2 )");
        sandbox.write("home/spaced", "TOKEN= hunter2");
        for (const QString setting :
             {"job.setup=export TOKEN=hunter2 (", "connection.setup=login hunter2 (",
              "job.setup=TOKEN= hunter2", "job.setup=source ~/syntax", "job.setup=. ~/spaced",
              "job.setup=set -x; K=$(cat ~/token); cat ~/token; false"}) {
            runBdeck({"profile", "delete", "p", "--yes"});
            COMPARE_STATUS(runBdeck({"profile", "new", "p", "scheduler.type=direct", setting}), 0);
            COMPARE_STATUS(runBdeck({"profile", "validate", "p", "--report", "report"}), 1);
            const QByteArray report = sandbox.read("home/report");
            QVERIFY2(!report.contains("hunter2") && report.contains("syntax error") ==
                                                        (setting.endsWith('(') || setting.endsWith("syntax")),
                     report);
        }
    }

    void updateKeepsUnexportedSettings()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(
            runBdeck({"profile", "new", "p", "scheduler.type=slurm", "description=Ask me@example.org",
                      "job.setup=export HUB=hf_abcdefghijklmnop",
                      "scheduler.submit_arguments=--qos=low --mail-user me --export=ALL,DB=hunter2"}),
            0);
        const QByteArray before = runBdeck({"profile", "show", "p"}).out;
        COMPARE_STATUS(runBdeck({"profile", "export", "p", "-o", "p.yaml"}), 0);
        for (const char* secret : {"example.org", "hf_", "mail-user", "hunter2"})
            QVERIFY2(!sandbox.read("home/p.yaml").contains(secret), secret);
        sandbox.write("home/p.yaml", sandbox.read("home/p.yaml") + "job:\n  email: boss@example.org\n");
        COMPARE_STATUS(runBdeck({"profile", "import", "p.yaml", "--update", "--trust"}), 0);
        QCOMPARE(runBdeck({"profile", "show", "p"}).out, before);
    }

    void renamedProfileKeepsJobsAndDefaultStatus()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "rename", "local", "x"}), 2);
        COMPARE_STATUS(runBdeck({"profile", "duplicate", "local", "a"}), 0);
        COMPARE_STATUS(runBdeck({"profile", "default", "a"}), 0);
        const QString job = submit({"--", "sh", "-c", sandbox.makeBarrierCommand("never")});
        COMPARE_STATUS(runBdeck({"profile", "rename", "a", "LOCAL"}), 2);
        COMPARE_STATUS(runBdeck({"profile", "rename", "a", "b"}), 0);
        QCOMPARE(runBdeck({"profile", "default"}).out, "b\n");
        QCOMPARE(showJob(job)["profile"], "b");
        QVERIFY(!sandbox.has("config/batchdeck/profiles/a.yaml"));
        VERIFY_HAS(runBdeck({"profile", "delete", "b", "--yes"}).err, "active jobs (1)");
    }

    void exportOmitsPersonalDataAndWorksForOtherUser()
    {
        const Sandbox sandbox;
        const QString config = sandbox.write(
            "ssh_config", "Host uni\n HostName login.invalid\n Port 2222\n User ada\n ProxyJump ada@gate\n"
                          "Host gate\n HostName gate.invalid\n");
        sandbox.write("config/batchdeck/profiles/campus.yaml", R"(name: campus
connection: {host: uni, identity_file: ~/.ssh/ada_key, ssh_config: )" +
                                                                   config.toUtf8() +
                                                                   R"(, setup: export API_TOKEN=hunter2}
scheduler: {type: slurm, storage: /scratch/ada/jobs, submit_arguments: [--qos=low, --mail-user, me@example.invalid]}
job:
  email: me@example.invalid
  workdir: /home/ada/adapt
  setup: . /home/ada/env.sh
  environment: {THREADS: 4, KEY: hunter2, PIN: "123456789"}
callbacks: {job_finished: mail hunter2}
)");
        const Reply reply = runBdeck({"profile", "export", "campus"});
        QCOMPARE(reply.out, R"(format: 1
name: "campus"
connection:
  host: "login.invalid"
  port: 2222
  jump: "gate.invalid"
scheduler:
  type: "slurm"
  storage: "/scratch/$USER/jobs"
  submit_arguments: ["--qos=low"]
job:
  workdir: "~/adapt"
  environment: {"THREADS": "4"}
  setup: ". ${HOME}/env.sh"
)");
        for (const char* key :
             {"connection.identity_file", "connection.setup", "job.email", "(KEY)", "callbacks"})
            VERIFY_HAS(reply.err, key);
        QVERIFY(!reply.err.contains("hunter2"));
        sandbox.write("home/back.yaml", reply.out);
        COMPARE_STATUS(runBdeck({"profile", "import", "back.yaml", "--update", "--without-commands"}), 0);
        QCOMPARE(getProfileSection("campus", "connection")["host"], "uni");
        QCOMPARE(
            runBdeck({"profile", "export", "campus", "--with", "callbacks,environment"}).out.count("hunter2"),
            2);
    }

    void exportWritesOnlyExpandableValuesAndOverwritesOnlyExports()
    {
        const Sandbox sandbox;
        const QString home = sandbox.path("home");
        COMPARE_STATUS(runBdeck({"profile", "new", "mine", "scheduler.type=direct",
                                 "job.setup=. '" + home + "/a' " + home + "/b",
                                 "scheduler.mpi_launcher=" + home + "/mpirun --prefix=" + home}),
                       0);
        const QString shared =
            runBdeck({"profile", "export", "mine", "--with", "job.setup,scheduler.mpi_launcher"}).out;
        VERIFY_HAS(shared, ". '" + home + "/a' ${HOME}/b");
        VERIFY_HAS(shared, "~/mpirun --prefix=" + home);

        sandbox.write("home/model.py", "precious");
        COMPARE_STATUS(runBdeck({"profile", "export", "mine", "-o", "model.py"}), 2);
        QCOMPARE(sandbox.read("home/model.py"), "precious");
        for (const char* name : {"mine", "local"})
            COMPARE_STATUS(runBdeck({"profile", "export", name, "-o", "shared.batchdeck"}), 0);
    }

    void multiProfileFileImportsAtomically()
    {
        const Sandbox sandbox;
        for (const char* name : {"a", "b"})
            COMPARE_STATUS(runBdeck({"profile", "new", name, "scheduler.type=direct", "job.time_limit=1h",
                                     "description=x: \"y\""}),
                           0);
        COMPARE_STATUS(runBdeck({"profile", "export", "a", "b", "-o", "both.yaml"}), 0);
        const QByteArray before = sandbox.read("config/batchdeck/profiles/a.yaml");
        sandbox.remove("config/batchdeck/profiles/a.yaml");
        VERIFY_HAS(runBdeck({"profile", "import", "both.yaml"}).err, "b already exists");
        QVERIFY(!sandbox.has("config/batchdeck/profiles/a.yaml"));
        COMPARE_STATUS(runBdeck({"profile", "import", "both.yaml", "--update"}), 0);
        QCOMPARE(sandbox.read("config/batchdeck/profiles/a.yaml"), before);
    }

    void importedCommandsRequireTrust_data()
    {
        QTest::addColumn<QByteArray>("setting");
        for (const char* line :
             {"connection: {setup: evil}", "connection: {host: h, ssh_config: evil}",
              "connection: {host: h, identity_file: evil}", "job: {setup: evil}", "job: {modules: [evil]}",
              "job: {environment: {LD_PRELOAD: evil}}", "callbacks: {job_finished: evil}",
              "job: {python: evil}", "job: {matlab: evil}", "job: {paths: [evil]}",
              "job: {attached_files: [evil]}", "later: evil"})
            QTest::newRow(line) << QByteArray(line);
    }
    void importedCommandsRequireTrust()
    {
        QFETCH(const QByteArray, setting);
        const Sandbox sandbox;
        sandbox.write("home/in.yaml", "name: p\nscheduler: {type: slurm}\n" + setting);
        const Reply untrustedImport = runBdeck({"profile", "import", "in.yaml"});
        COMPARE_STATUS(untrustedImport, 2);
        VERIFY_HAS(untrustedImport.err, "evil");
        QVERIFY(!sandbox.has("config/batchdeck/profiles/p.yaml"));
        COMPARE_STATUS(runBdeck({"profile", "import", "in.yaml", "--without-commands"}), 0);
        QVERIFY(!sandbox.read("config/batchdeck/profiles/p.yaml").contains("evil"));
        COMPARE_STATUS(runBdeck({"profile", "import", "in.yaml", "--update"}), 2);
        COMPARE_STATUS(runBdeck({"profile", "import", "in.yaml", "--trust", "--name", "q"}), 0);
        VERIFY_HAS(sandbox.read("config/batchdeck/profiles/q.yaml"), "evil");
    }

    void updateShowsChangesAndKeepsPersonalSettings()
    {
        const Sandbox sandbox;
        COMPARE_STATUS(runBdeck({"profile", "new", "p", "scheduler.type=slurm", "connection.host=old.invalid",
                                 "connection.user=ada", "job.account=gone", "job.modules=gcc",
                                 "job.environment=KEY=secret OMP_NUM_THREADS=1"}),
                       0);
        sandbox.write("home/in.yaml",
                      "name: P\nconnection: {host: new.invalid, user: bob}\nscheduler: {type: "
                      "slurm}\njob: {modules: [gcc]}");
        const Reply reply = runBdeck({"profile", "import", "in.yaml", "--update"});
        COMPARE_STATUS(reply, 0);
        VERIFY_HAS(reply.err, "connection.host: old.invalid → new.invalid");
        VERIFY_HAS(reply.err, "job.account: gone → (unset)");
        QCOMPARE(getProfileSection("p", "connection"),
                 (QJsonObject{{"host", "new.invalid"}, {"user", "ada"}}));
        QCOMPARE(getProfileSection("p", "job")["environment"], (QJsonObject{{"KEY", "secret"}}));
    }

    void invalidImportChangesNothing()
    {
        const Sandbox sandbox;
        const QByteArray validYaml = "{name: a, scheduler: {type: direct}}";
        for (const QByteArray& yaml :
             {"profiles: [" + validYaml + ", {name: ../x, scheduler: {type: direct}}]",
              "profiles: [" + validYaml + ", " + validYaml + "]", "format: 2\nprofiles: [" + validYaml + "]",
              QByteArray("profiles: 1")}) {
            sandbox.write("home/in.yaml", yaml);
            COMPARE_STATUS(runBdeck({"profile", "import", "in.yaml"}), 2);
        }
        VERIFY_HAS(runBdeck({"profile", "import", "/dev/zero"}).err, "1 MiB");
        QVERIFY(!sandbox.has("config/batchdeck/profiles"));
    }
};

QTEST_GUILESS_MAIN(SharingTest)
#include "sharing_test.moc"
