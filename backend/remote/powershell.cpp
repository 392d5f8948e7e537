#include "backend/remote/powershell.h"
#include "backend/model/shell_quoting.h"

#include <QRegularExpression>

namespace bd::powershell {
namespace {

// The console's code page depends on the host, so all input is ASCII. The dot marks a complete line.
QByteArray encodeLine(const QString& text)
{
    return text.toUtf8().toBase64() + ".\n";
}

QByteArray frameRequest(const QString& script, const QByteArray& marker)
{
    return encodeLine("$bdStatus = 0; try { " + script + " } catch { Send-Failure $_ }; Complete-Request " +
                      marker);
}

class PowerShellDialect : public Dialect {
public:
    // Valid in cmd, PowerShell and bash. PowerShell 7 comes first, since 5.1 can lose its input under sshd.
    [[nodiscard]] std::vector<Launcher> buildLaunchers(const QByteArray& marker) const override
    {
        const QString options =
            R"x( -NoProfile -NonInteractive -InputFormat None -Command "Invoke-Expression ([Console]::In.ReadLine())")x";
        QString library;
        for (const char* name : {"common", "shell", "archives", "folders", "hpcpack"})
            library += loadScriptWithoutComments(QString(":/powershell/%1.ps1").arg(name));
        const QByteArray loop =
            "while ($null -ne ($bdLine = [Console]::In.ReadLine()) -and $bdLine.EndsWith('.')) { "
            "Invoke-Expression "
            "([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($bdLine.TrimEnd('.')))) }\n";
        const QByteArray input = loop + encodeLine(library) + frameRequest({}, marker);
        return {{"pwsh" + options, input}, {"powershell" + options, input}};
    }

    [[nodiscard]] QByteArray buildSetupRequest(const QString& setup, const QByteArray& marker) const override
    {
        return frameRequest("$null = Invoke-Expression " + quote(setup), marker);
    }

    [[nodiscard]] QByteArray buildRequest(const Command& command, const QByteArray& marker,
                                          QStringList&) const override
    {
        QStringList arguments;
        for (const Argument& argument : command.arguments)
            arguments << (argument.isPath ? quotePath(argument.text) : quote(argument.text));
        QStringList variables;
        for (const QString& variable : command.environment)
            variables << quote(variable.section('=', 0, 0)) + '=' + quote(variable.section('=', 1));
        const bool isProgram = command.script.name.isEmpty() && command.script.text.isEmpty();
        return frameRequest(QString("Invoke-Request %1 @(%2) %3 @{%4}")
                                .arg(quote(isProgram ? "program" : command.script.name), arguments.join(','),
                                     quote(command.input), variables.join(';')),
                            marker);
    }

    // The dot is omitted, so that input that a command leaves unread ends the shell.
    [[nodiscard]] QByteArray encodeStreamChunk(QByteArrayView bytes) const override
    {
        return bytes.toByteArray().toBase64() + '\n';
    }
};

} // namespace

const Dialect& getDialect()
{
    static const PowerShellDialect instance;
    return instance;
}

} // namespace bd::powershell
