// bench [PART...]: measures Batchdeck against comparable tools on the lab, and prints the tables of
// docs/performance.md.
#include "tests/bench/bench.h"

#include <QApplication>

namespace bd::test {

double millisecondsSince(Deadline start)
{
    return std::chrono::duration<double, std::milli>(steadyNow() - start).count();
}

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

std::vector<double> measureInterleaved(int rounds, const std::vector<Work>& workloads)
{
    std::vector<std::vector<double>> times(workloads.size());
    for (int round = -1; round < rounds; ++round) {
        for (size_t i = 0; i < workloads.size(); ++i) {
            const Deadline start = steadyNow();
            if (!workloads[i]())
                qFatal("Contender %zu failed", i);
            if (round >= 0)
                times[i].push_back(millisecondsSince(start));
        }
    }
    std::vector<double> medians;
    std::ranges::transform(times, std::back_inserter(medians), median);
    return medians;
}

Work makeSshCommandWorkload(const Sandbox& sandbox, const QString& config, const QString& command,
                            bool shared)
{
    QStringList ssh{"ssh", "-F", config};
    QDir().mkdir(sandbox.path("run/batchdeck"), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    if (shared)
        ssh += {"-oControlMaster=auto", "-oControlPersist=600", "-S", sandbox.path("run/batchdeck/peer")};
    return [arguments = ssh << "lab" << command] { return run(arguments).status == 0; };
}

void printHeader(const char* header)
{
    std::printf("\n%s\n%s|\n", header,
                QByteArray("|---").repeated(QByteArray(header).count('|') - 1).constData());
}

void printFigure(const char* metric, double value, const char* unit, const char* target)
{
    std::printf("| %s | %.*g %s | %s |\n", metric, value < 1000 ? 3 : 6, value, unit, target);
}

void require(bool condition, const char* description)
{
    if (!condition)
        qFatal("%s failed", description);
}

} // namespace bd::test

int main(int argc, char** argv)
{
    using namespace bd::test;
    const QApplication application(argc, argv);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    // The first part measures this process's peak memory, and the last leaves the test cluster's queue full.
    for (const auto& [name, part] : {std::pair("pool-costs", &benchPoolCosts),
                                     {"pools", benchPools},
                                     {"parfor", benchParfor},
                                     {"connection", benchConnection},
                                     {"launch", benchLaunch},
                                     {"window", benchWindow},
                                     {"table", benchTable},
                                     {"history", benchHistory},
                                     {"parsers", benchParsers},
                                     {"queues", benchQueues}}) {
        if (argc == 1 || QApplication::arguments().contains(name))
            part();
    }
}
