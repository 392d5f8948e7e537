#pragma once

#include "core/result.h"

#include <QObject>
#include <QSettings>
#include <functional>
#include <mutex>
#include <optional>

namespace bd {

// Stores saved passwords in the system keychain. The settings list only their accounts, so that the keychain
// is never opened for other accounts.
class Keychain : public QObject {
    Q_OBJECT

public:
    explicit Keychain(QSettings& settings);

    // These three functions are thread-safe.
    [[nodiscard]] bool hasPassword(const QString& account) const;
    // Returns true if the last login of `account` needed only the password.
    [[nodiscard]] bool isPasswordSufficient(const QString& account) const;
    [[nodiscard]] QStringList accounts() const;

    void read(const QString& account, const std::function<void(std::optional<QString>)>& done);
    void savePassword(const QString& account, const QString& password, bool isSufficient);
    void setPasswordSufficient(const QString& account, std::optional<bool> isSufficient);
    void forget(const QString& account);

Q_SIGNALS:
    void failed(const bd::Error& error);

private:
    QSettings& m_settings;
    mutable std::mutex m_mutex;
    QVariantMap m_isSufficientByAccount;
};

} // namespace bd
