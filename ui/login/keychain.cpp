#include "ui/login/keychain.h"

#include <qt6keychain/keychain.h>

namespace bd {
namespace {

constexpr auto settingsKey = "keptPasswords";

template <typename Job, typename Finished>
Job* makeJob(QObject* owner, const QString& account, const Finished& finished)
{
    auto* job = new Job("Batchdeck", owner);
    job->setKey(account);
    job->setInsecureFallback(false);
    QObject::connect(job, &Job::finished, owner, [job, finished] { finished(*job); });
    return job;
}

} // namespace

Keychain::Keychain(QSettings& settings)
    : m_settings(settings), m_isSufficientByAccount(settings.value(settingsKey).toMap())
{
}

bool Keychain::hasPassword(const QString& account) const
{
    return accounts().contains(account);
}

bool Keychain::isPasswordSufficient(const QString& account) const
{
    const std::lock_guard lock(m_mutex);
    return m_isSufficientByAccount.value(account).toBool();
}

QStringList Keychain::accounts() const
{
    const std::lock_guard lock(m_mutex);
    return m_isSufficientByAccount.keys();
}

void Keychain::setPasswordSufficient(const QString& account, std::optional<bool> isSufficient)
{
    const std::lock_guard lock(m_mutex);
    if (isSufficient)
        m_isSufficientByAccount[account] = *isSufficient;
    else
        m_isSufficientByAccount.remove(account);
    m_settings.setValue(settingsKey, m_isSufficientByAccount);
}

void Keychain::read(const QString& account, const std::function<void(std::optional<QString>)>& done)
{
    makeJob<QKeychain::ReadPasswordJob>(this, account, [done](const QKeychain::ReadPasswordJob& job) {
        done(job.error() == QKeychain::NoError ? std::optional(job.textData()) : std::nullopt);
    })->start();
}

void Keychain::savePassword(const QString& account, const QString& password, bool isSufficient)
{
    auto* write = makeJob<QKeychain::WritePasswordJob>(
        this, account, [this, account, isSufficient](const QKeychain::Job& job) {
            if (job.error() == QKeychain::NoError)
                setPasswordSufficient(account, isSufficient);
            else
                Q_EMIT failed(
                    {Error::Failed, tr("You are logged in, but the password was not saved."),
                     tr("The system keychain is unavailable or locked; unlock it before your next login."),
                     job.errorString()});
        });
    write->setTextData(password);
    write->start();
}

void Keychain::forget(const QString& account)
{
    setPasswordSufficient(account, {});
    makeJob<QKeychain::DeletePasswordJob>(this, account, [this, account](const QKeychain::Job& job) {
        if (job.error() != QKeychain::NoError && job.error() != QKeychain::EntryNotFound)
            Q_EMIT failed({Error::Failed,
                           tr("The password of %1 is still in the system keychain.").arg(account),
                           tr("Delete it from the keychain manually."), job.errorString()});
    })->start();
}

} // namespace bd
