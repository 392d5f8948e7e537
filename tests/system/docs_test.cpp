#include "core/files.h"
#include "tests/support/sandbox.h"

using namespace bd;
using namespace bd::test;

class DocsTest : public QObject {
    Q_OBJECT

    // Creates the files that the manual assumes. Its cluster is the local machine, with a module system.
    static void createFixtureFiles(const Sandbox& sandbox)
    {
        sandbox.write("home/.bash_profile", "module() { :; }\n");
        sandbox.write("home/model.py", "def fit(*arguments):\n    return len(arguments)\n");
        sandbox.write("home/driver.py", "def main(pool):\n    return sum(pool.map(abs, range(9)))\n");
        sandbox.write("home/project/fit.py", "print('fitted')\n");
        sandbox.write("home/fit.m", "function [n, how] = fit(n, how)\nend\n");
        sandbox.write("home/job.sh", "#!/bin/sh\n#SBATCH --time=10\n");
        sandbox.write("home/meshes.txt", "meshes/a\n");
        for (const char* program : {"solve", "train", "meshes/a"})
            sandbox.write(QString("home/") + program, "#!/bin/sh\n");
    }

    static void checkHelp(const QStringList& command)
    {
        const Reply help = runBdeck(command + QStringList{"--help"});
        if (!help.out.contains("SUBCOMMAND"))
            VERIFY_HAS(help.out, "Example:\n  bdeck " + command.join(' '));
        for (const QString& subcommand :
             help.out.contains("SUBCOMMAND")
                 ? QString(runBdeck(QStringList{"--complete"} + command << "").out)
                       .split('\n', Qt::SkipEmptyParts)
                 : QStringList())
            checkHelp(command + QStringList{subcommand});
    }

private Q_SLOTS:
    void everyCommandHasAnExample() { checkHelp({}); }

    void manualExamplesRun_data()
    {
        QTest::addColumn<QString>("commands");
        for (const QFileInfo& page : QDir(SOURCE_DIR "/docs").entryInfoList({"*.md"})) {
            QString commands;
            const QString text = readFile(page.filePath(), page.size()).value_or("");
            for (const auto& block : QRegularExpression("(?s)```sh\n(.*?)```").globalMatch(text))
                commands += block.captured(1);
            if (!commands.isEmpty())
                QTest::newRow(qPrintable(page.fileName())) << commands;
        }
    }
    void manualExamplesRun()
    {
        QFETCH(QString, commands);
        const Sandbox sandbox;
        createFixtureFiles(sandbox);
        commands.replace(QRegularExpression(R"(connection\.host=login\.example\.org.*)"),
                         "scheduler.type=direct");
        if (!commands.contains(QRegularExpression("new campus|--name campus")))
            commands.prepend("bdeck profile new campus scheduler.type=direct\n");
        COMPARE_STATUS(run({"bash", "-ec", "PATH=${0%/*}:$PATH\n" + commands, BDECK}), 0);
        int failed = 0;
        for (const QJsonValue job : listJobs())
            failed += runBdeck({"wait", job["job"].toString()}).status;
        // A page that reruns a job includes a failing job.
        QCOMPARE(failed, commands.count("--failed"));
    }
};

QTEST_GUILESS_MAIN(DocsTest)
#include "docs_test.moc"
