#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "tests/support/sandbox.h"

#include <QRandomGenerator>
#include <QStringEncoder>

using namespace bd;
using namespace bd::test;

namespace {

constexpr auto campus = R"(format: 1
name: campus
description: Общий кластер
connection:
  host: login.example.org   # a comment
  port: 022
scheduler:
  type: slurm
  submit_arguments: [--qos=normal]
job:
  queue: no
  time_limit: 1:30:00
  environment: {OMP_NUM_THREADS: "1", EMPTY: ""}
  setup: |
    conda activate lab
    true
task:
  memory: 2G
callbacks:
  job_finished: notify-send done
later: {kept: as it is}
)";

} // namespace

class ProfileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void parserKeepsValuesVerbatim()
    {
        const auto profile = profileFromYaml(campus);
        VERIFY_OK(profile);
        QCOMPARE(profile->connection.port, 22);
        QCOMPARE(profile->job.queue, "no");
        QCOMPARE(profile->job.timeLimit, Seconds(5400));
        QCOMPARE(profile->job.environment, (QStringList{"OMP_NUM_THREADS=1", "EMPTY="}));
        QCOMPARE(profile->job.setup, "conda activate lab\ntrue");
        QCOMPARE(profileFromYaml(profileToYaml(*profile)), profile);
        VERIFY_HAS(profileToYaml(*profile), "as it is");
    }

    void parserAcceptsEditorFileFormats_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const QString text = campus;
        QTest::newRow("byte-order mark") << "\xEF\xBB\xBF" + text.toUtf8();
        QTest::newRow("CRLF") << QString(text).replace("\n", "\r\n").toUtf8();
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(text));
        QTest::newRow("letter case")
            << QString(text).replace("type: slurm", "Type: SLURM").replace("job:", "JOB:").toUtf8();
        QTest::newRow("document marks") << "---\n\n" + text.toUtf8() + "\n\n...\n";
    }
    void parserAcceptsEditorFileFormats()
    {
        QFETCH(const QByteArray, bytes);
        QCOMPARE(profileFromYaml(bytes), profileFromYaml(campus));
    }

    void parserRejectsInvalidProfiles_data()
    {
        QTest::addColumn<QByteArray>("yaml");
        QTest::addColumn<QString>("cause");
        const QByteArray base = "name: a\nscheduler: {type: slurm}\n";
        QTest::newRow("empty") << QByteArray() << "no “key: value” lines";
        QTest::newRow("syntax") << base + "job: [1"
                                << "Line ";
        QTest::newRow("no scheduler") << QByteArray("name: a") << "needs a scheduler";
        QTest::newRow("other scheduler")
            << QByteArray("name: a\nscheduler: {type: x}") << "not one of: slurm";
        QTest::newRow("newer") << base + "format: 2\nconection: 1"
                               << "newer Batchdeck";
        QTest::newRow("duplicate") << base + "name: b"
                                   << "Line 3: “name” is already set on line 1";
        QTest::newRow("duplicate by case") << base + "NAME: b"
                                           << "already set on line 1";
        QTest::newRow("misspelt key")
            << base + "connection:\n  hots: x"
            << "Line 4, connection.hots: There is no such key. Did you mean connection.host?";
        QTest::newRow("misspelt section") << base + "conection:\n  host: x"
                                          << "Did you mean connection?";
        QTest::newRow("lost indentation") << base + "connection:\nhost: x"
                                          << "Did you mean connection.host?";
        QTest::newRow("wrong type") << base + "job: {queue: [a]}"
                                    << "single value";
        QTest::newRow("host with dash") << base + "connection: {host: -oProxyCommand=x}"
                                        << "not a host name";
        QTest::newRow("name with path")
            << QByteArray("name: ../x\nscheduler: {type: slurm}") << "not a profile name";
        QTest::newRow("line break") << base + "job: {queue: \"a\\nb\"}"
                                    << "line break";
        QTest::newRow("other variable") << base + "job: {workdir: $SCRATCH/x}"
                                        << "Only ~/ and $USER";
        QTest::newRow("bare tilde") << base + "job: {workdir: ~}"
                                    << "for the home directory";
        QTest::newRow("ssh without host") << base + "connection: {transport: ssh}"
                                          << "needs a host";
        QTest::newRow("workers") << base + "job: {min_workers: 4, max_workers: 2}"
                                 << "more than job.max_workers";
        QTest::newRow("switch") << base + "task: {capture_output: maybe}"
                                << "neither true nor false";
        QTest::newRow("shell in a program") << base + "job: {python: a; b}"
                                            << "Shell syntax is not supported";
        QTest::newRow("alias") << base + "a: &x [1]\nb: [*x, *x]"
                               << "aliases";
        QTest::newRow("deep") << base + "a: " + QByteArray(400, '[') + QByteArray(400, ']') << "32 levels";
        QTest::newRow("large") << base + QByteArray(1 << 20, '#') << "1 MiB";
        QTest::newRow("two documents") << base + "---\n" + base << "more than one";
        QTest::newRow("Latin-1") << base + "description: caf\xE9 noir"
                                 << "not UTF-8";
    }
    void parserRejectsInvalidProfiles()
    {
        QFETCH(const QByteArray, yaml);
        QFETCH(const QString, cause);
        VERIFY_HAS(errorText(profileFromYaml(yaml)), cause);
    }

    void loadedProfileRoundTrips()
    {
        QRandomGenerator random(3);
        const QByteArray specialCharacters = ":-[]{},\"'#&*!|>% \n\t\\~a0\xD0";
        int loaded = 0;
        for (int i = 0; i < 3000; ++i) {
            QByteArray bytes = campus;
            for (int edits = random.bounded(1, 4); edits > 0; --edits)
                bytes.replace(random.bounded(int(bytes.size())), random.bounded(3),
                              specialCharacters.mid(random.bounded(int(specialCharacters.size())), 1));
            if (const auto profile = profileFromYaml(bytes)) {
                QVERIFY2(profileFromYaml(profileToYaml(*profile)) == profile, bytes);
                ++loaded;
            }
        }
        QVERIFY(loaded > 100);
    }

    void fieldTableIsConsistent()
    {
        QFile reference(SOURCE_DIR "/docs/profiles.md");
        QVERIFY(reference.open(QIODevice::ReadOnly));
        const QString docs = reference.readAll();
        for (const Field& field : fields()) {
            Profile profile;
            VERIFY_OK(field.setLine(profile, field.defaultValue));
            QVERIFY2(docs.contains("| `" + field.key + "` |"), qPrintable(field.key));
        }
        for (const QString& type : listSchedulerTypes())
            QVERIFY(!getScheduler(type).descriptor.title.isEmpty());
    }

    void invalidProfileIsListedAndNeverOverwritten()
    {
        const Sandbox sandbox;
        const ProfileStore store(sandbox.path("config"));
        sandbox.write("config/profiles/campus.yaml", "name: [");
        const auto all = store.list();
        QCOMPARE(all.size(), 2U);
        VERIFY_HAS(errorText(all[1].profile), sandbox.path("config/profiles/campus.yaml"));
        QVERIFY(!store.create(*profileFromYaml(campus)));
        QVERIFY(!store.update(all[1], *profileFromYaml(campus)));
        QCOMPARE(sandbox.read("config/profiles/campus.yaml"), "name: [");
    }

    void saveBacksUpCommentsAndDetectsExternalEdits()
    {
        const Sandbox sandbox;
        const ProfileStore store(sandbox.path("config"));
        sandbox.write("config/profiles/campus.yaml", campus);
        const StoredProfile stored = store.find("Campus").value();
        VERIFY_HAS(stored.warning(), "later");
        Profile changed = *stored.profile;
        changed.job.queue = "long";
        VERIFY_HAS(store.update(stored, changed).value(), "campus.yaml.bak");
        QCOMPARE(sandbox.read("config/profiles/campus.yaml.bak"), campus);

        changed.job.queue = "other";
        VERIFY_HAS(errorText(store.update(stored, changed)), "changed by another program");
        QCOMPARE(store.load("campus")->job.queue, "long");
    }
};

QTEST_GUILESS_MAIN(ProfileTest)
#include "profile_test.moc"
