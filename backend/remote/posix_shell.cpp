#include "backend/remote/posix_shell.h"

#include "backend/model/shell_quoting.h"
#include "core/shell_words.h"

namespace bd {

namespace posix {
namespace {

// Login files and set-up may leave options on that would end the shell or echo our markers,
// and aliases that would change our commands.
constexpr auto resetShellOptions = "set +aeuvxC; unalias -a";

// Newlines occur only inside single quotes, where a variable can replace them.
QByteArray frameRequest(QString text, const QByteArray& marker)
{
    return text.replace('\n', R"('"$bd_newline"')").toUtf8() + " 7<&-; printf '%s %d\\n' " + marker +
           " $?; " + resetShellOptions + "; printf '%s\\n' " + marker + " >&2\n";
}

class PosixDialect : public Dialect {
public:
    // The shell sends its first reply without a request, which saves a round trip.
    [[nodiscard]] std::vector<Launcher> buildLaunchers(const QByteArray& marker) const override
    {
        // $1 is the PATH from before the login files, which may come from another shell's start-up file.
        // The quotes keep the marker out of the output of a login file that runs ps.
        const QString initRequest = frameRequest(
            R"(bd_newline=$(printf '\n.'); bd_newline=${bd_newline%.}; export USER="${USER:-$(id -un)}"; )"
            R"(if [ -n "$BATCHDECK_PATH" ]; then PATH=$1:$PATH; else bd_rest=$1:; while [ -n "$bd_rest" ]; do )"
            R"(case :$PATH: in *:"${bd_rest%%:*}":*) ;; *) PATH=$PATH:${bd_rest%%:*} ;; esac; bd_rest=${bd_rest#*:}; done; fi; set --)",
            QByteArray(marker).insert(1, R"("")"));
        // Requests arrive on descriptor 7, so that a login file that reads stdin cannot consume them.
        return {{R"(exec /bin/sh -c 'exec 7<&0 </dev/null; s=$(command -v bash) || s=/bin/sh; )"
                 R"(exec "$s" -lc "$0" batchdeck "$PATH"' )" +
                 quoteShellArgument("set +euvxC; " + initRequest.trimmed() +
                                    R"(; while IFS= read -r bd_line <&7; do eval "$bd_line"; done)")}};
    }

    [[nodiscard]] QByteArray buildSetupRequest(const QString& setup, const QByteArray& marker) const override
    {
        return frameRequest("eval " + quoteShellArgument(setup), marker);
    }

    [[nodiscard]] QByteArray buildRequest(const Command& command, const QByteArray& marker,
                                          QStringList& knownTexts) const override
    {
        // A shell reads a request byte by byte, so our longer scripts are sent once and kept in variables.
        QString definitions;
        const auto encodeArgument = [&](const QString& text) -> QString {
            if (text.size() < 500 || text.size() > 20'000 ||
                (knownTexts.size() >= 32 && !knownTexts.contains(text)))
                return quoteShellArgument(text);
            if (!knownTexts.contains(text)) {
                definitions += QString("bd_text%1=").arg(knownTexts.size()) + quoteShellArgument(text) + "; ";
                knownTexts << text;
            }
            return QString(R"("$bd_text%1")").arg(knownTexts.indexOf(text));
        };
        QString text = "(";
        if (!command.unset.isEmpty())
            text += "unset " + joinShellArguments(command.unset) + "; ";
        if (!command.environment.isEmpty())
            text += "export " + joinShellArguments(command.environment) + "; ";
        text += "set --";
        for (const Argument& argument : command.arguments)
            text += ' ' + (argument.isPath ? quotePath(argument.text) : encodeArgument(argument.text));
        text += "; ";
        if (!command.input.isEmpty())
            text += "printf %s " + quoteShellArgument(command.input) + " | ";
        text += command.script.text.isEmpty() ? R"("$@")" : "eval " + encodeArgument(command.script.text);
        text.prepend(definitions);
        if (!command.readsStream)
            return frameRequest(text + ')', marker);
        // Input that the command leaves unread must never be interpreted as requests.
        return frameRequest(text + ") <&7", marker).chopped(1) + "; exit\n";
    }

    [[nodiscard]] QByteArray encodeStreamChunk(QByteArrayView bytes) const override
    {
        return bytes.toByteArray();
    }
};

} // namespace

const Dialect& getDialect()
{
    static const PosixDialect instance;
    return instance;
}

} // namespace posix
} // namespace bd
