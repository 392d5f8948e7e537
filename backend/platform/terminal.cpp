#include "backend/platform/terminal.h"

#include "backend/platform/io.h"

#include <QFile>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace bd {
namespace {

Fd openTerminal()
{
    return Fd(::open("/dev/tty", O_RDWR | O_CLOEXEC));
}

void setEcho(bool on)
{
    const Fd terminal = openTerminal();
    termios mode{};
    ::tcgetattr(terminal.get(), &mode);
    mode.c_lflag = on ? mode.c_lflag | ECHO : mode.c_lflag & ~tcflag_t(ECHO);
    ::tcsetattr(terminal.get(), TCSANOW, &mode);
}

} // namespace

bool isTerminal(FILE* stream)
{
    static const std::array isTty{::isatty(STDIN_FILENO), ::isatty(STDOUT_FILENO), ::isatty(STDERR_FILENO)};
    return isTty.at(::fileno(stream)) != 0;
}

std::optional<QSize> getTerminalSize(FILE* stream)
{
    winsize size{};
    if (::ioctl(::fileno(stream), TIOCGWINSZ, &size) != 0)
        return {};
    return QSize(size.ws_col, size.ws_row);
}

bool hasControllingTerminal()
{
    return bool(openTerminal());
}

std::optional<QString> askOnTerminal(const QString& text, bool hidden)
{
    const Fd terminal = openTerminal();
    QFile file;
    file.open(terminal.get(), QIODevice::ReadWrite | QIODevice::Unbuffered);
    // Ctrl-C must not leave the terminal without echo.
    const auto previous = std::signal(SIGINT, [](int signal) {
        setEcho(true);
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    });
    setEcho(!hidden);
    file.write(text.toUtf8());
    const QByteArray line = file.readLine();
    setEcho(true);
    std::signal(SIGINT, previous);
    if (hidden || line.isEmpty())
        file.write("\n");
    return line.endsWith('\n') ? std::optional(QString::fromUtf8(line.chopped(1))) : std::nullopt;
}

} // namespace bd
