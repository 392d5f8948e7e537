#pragma once

#include <QList>
#include <QStringList>

namespace bd {

struct Argument {
    Argument(QString text) : text(std::move(text)) {}
    Argument(const char* text) : text(text) {}

    QString text;
    bool isPath = false;
};

// Returns an argument in which ~ and $USER expand on the cluster. A relative `path` is relative to the home
// directory.
inline Argument remotePath(const QString& path)
{
    Argument argument(path);
    argument.isPath = true;
    return argument;
}

// Trusted shell code that is part of Batchdeck. A named script is a file in resources/shell or, on Windows, a
// function in resources/powershell.
struct Script {
    Script() = default;
    Script(QString text) : text(std::move(text)) {}
    Script(const char* text) : text(text) {}

    QString text;
    QString name;
};

// A command for the remote shell. Only `script` is shell code; all other members are passed as data.
struct Command {
    QList<Argument> arguments; // a program and its arguments, or the script's "$@"
    Script script;
    QString input;
    QStringList environment; // NAME=value, for this command alone
    QStringList unset;
    bool readsStream =
        false; // stdin is the data of RemoteShell::send(), and the shell exits with the command

    Command& operator<<(const QStringList& extraArguments)
    {
        for (const QString& argument : extraArguments)
            arguments << argument;
        return *this;
    }
};

struct Reply {
    int status = 0;
    QByteArray out;
    QByteArray err;

    // Returns the last 8000 bytes of stderr followed by stdout, for error messages.
    [[nodiscard]] QString combinedOutput() const
    {
        return QString::fromUtf8((err + '\n' + out).trimmed().right(8000));
    }
};

// Returns the script `resource` without comments and indentation, or an empty string if it does not exist.
QString loadScriptWithoutComments(const QString& resource);
// Returns the script `name` of resources/shell, without comments. Its text is empty if it exists only for
// Windows.
Script loadShellScript(const QString& name);

} // namespace bd
