#include "tests/bench/running_program.h"

#include "tests/bench/bench.h"
#include "tests/support/cluster.h"

#include <QGuiApplication>
#include <QPixmap>
#include <QScreen>

namespace bd::test {
namespace {

// Detects text by counting light-to-dark transitions in each scan line.
bool isScreenShowingRows()
{
    const QImage band = QGuiApplication::primaryScreen()
                            ->grabWindow(0, 0, 150, 1000, 290)
                            .toImage()
                            .convertToFormat(QImage::Format_Grayscale8);
    int linesWithText = 0;
    for (int y = 0; y < band.height(); y += 2) {
        const uchar* pixels = band.constScanLine(y);
        int transitionCount = 0;
        for (int x = 1; x < band.width(); ++x)
            transitionCount += pixels[x] < 150 && pixels[x - 1] >= 150 ? 1 : 0;
        linesWithText += transitionCount >= 25 ? 1 : 0;
    }
    return linesWithText >= 25;
}

} // namespace

QString getGuiExecutablePath()
{
    return QFileInfo(BDECK).dir().filePath("batchdeck");
}

double getResidentMebibytes(qint64 pid, const char* key)
{
    QFile status(QString("/proc/%1/status").arg(pid));
    status.open(QIODevice::ReadOnly);
    return QString(status.readAll()).section(key + QString(':'), 1).section("kB", 0, 0).toDouble() / 1024;
}

RunningProgram::RunningProgram(const QStringList& arguments)
{
    require(waitUntil([] { return !isScreenShowingRows(); }), "Clearing the screen");
    m_start = steadyNow();
    m_stream = ChildProcess::start(arguments, {"SLURM_CONF=" + cluster::path("etc/slurm.conf")}).value();
    m_pid = ChildProcess::of(m_stream).pid();
}

double RunningProgram::measureStartupTime() const
{
    while (!isScreenShowingRows()) {
        require(millisecondsSince(m_start) < 900'000, "Showing the rows");
        sleepFor(Milliseconds(15), {});
    }
    return millisecondsSince(m_start);
}

double getCpuMilliseconds(pid_t pid)
{
    clockid_t clock = 0;
    timespec used{};
    require(::clock_getcpuclockid(pid, &clock) == 0 && ::clock_gettime(clock, &used) == 0,
            "Reading the CPU time");
    return double(used.tv_sec) * 1e3 + double(used.tv_nsec) / 1e6;
}

void RunningProgram::waitUntilIdle() const
{
    for (double before = -100; cpuMilliseconds() > before + 20; sleepFor(Seconds(1), {}))
        before = cpuMilliseconds();
}

} // namespace bd::test
