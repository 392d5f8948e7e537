#pragma once

#include <QCoreApplication>
#include <QString>
#include <array>
#include <expected>

namespace bd {

struct Error {
    enum Kind {
        BadInput,    // invalid user input; nothing was changed
        Failed,      // the operation was attempted and failed
        Unreachable, // no response: a retry may succeed, and the outcome may be unknown
        NeedsLogin,  // requires an interactive login
        Refused,     // one side does not trust the other's key; a retry would fail
        Stopped,     // the caller requested a stop
        // These two are internal to the connection layer.
        NeedsOpenSsh,      // libssh does not support this login
        ClosedDuringLogin, // the connection closed during login, which may be a rejection by the server
    };

    Kind kind = Failed;
    QString message; // what happened, and why
    QString hint;    // suggested fix
    QString raw;     // the external program's output

    [[nodiscard]] QString text() const { return hint.isEmpty() ? message : message + ' ' + hint; }
    // Returns the stable name of `kind`, for JSON and the log.
    [[nodiscard]] QString getCode() const
    {
        constexpr std::array codes{"bad_input", "failed",  "unreachable", "needs_login",
                                   "refused",   "stopped", "unreachable", "unreachable"};
        return codes.at(kind);
    }
    bool operator==(const Error&) const = default;
};

template <typename T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> fail(Error::Kind kind, QString message, QString hint = {},
                                                 QString raw = {})
{
    return std::unexpected(Error{kind, std::move(message), std::move(hint), std::move(raw)});
}

// Propagates the error of `result`.
template <typename T>
[[nodiscard]] std::unexpected<Error> fail(const Result<T>& result)
{
    return std::unexpected(result.error());
}

// Translates `text` outside a QObject.
inline QString tr(const char* text)
{
    return QCoreApplication::translate("bd", text);
}

} // namespace bd
