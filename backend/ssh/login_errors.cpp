#include "backend/ssh/login_errors.h"

#include "core/shell_words.h"

namespace bd::loginError {

std::unexpected<Error> makeUnreachableError(const SshHost& host, const QString& cause, const QString& raw)
{
    const QString address =
        (host.name() == host.alias ? "" : host.name() + ", ") + tr("port %1").arg(host.port());
    return fail(Error::Unreachable, tr("Cannot reach %1 (%2): %3.").arg(host.label(), address, cause),
                tr("Check the host and port, your network, and whether the site needs a VPN or a jump host."),
                raw);
}

std::unexpected<Error> makeDisconnectedError(const SshHost& host, bool wasSecretSent, const QString& raw)
{
    // A secret must never be resent automatically.
    return fail(wasSecretSent ? Error::NeedsLogin : Error::ClosedDuringLogin,
                tr("The login to %1 was interrupted.").arg(host.label()),
                tr("If this recurs, ask the site whether your account is still active."), raw);
}

std::unexpected<Error> makeUnknownHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw)
{
    const QString fingerprintSuffix = fingerprint.isEmpty() ? QString() : " (" + fingerprint + ')';
    const bool strict = host.option("stricthostkeychecking") == "true";
    return fail(
        Error::NeedsLogin, tr("The host key of %1 is not known yet%2.").arg(host.label(), fingerprintSuffix),
        strict
            ? tr("Your SSH configuration sets StrictHostKeyChecking, so add the key to known_hosts yourself.")
            : tr("Log in to check and accept it."),
        raw);
}

std::unexpected<Error> makeChangedHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw)
{
    const QString removeCommand = joinShellArguments(
        {"ssh-keygen", "-R", host.nameInKnownHosts(), "-f", host.paths("userknownhostsfile").value(0)});
    return fail(Error::Refused,
                tr("The host key of %1 has changed, so nothing was sent: this may be a man-in-the-middle "
                   "attack. The new fingerprint is %2.")
                    .arg(host.label(), fingerprint),
                tr("If the site confirms that fingerprint, remove the old key with: %1").arg(removeCommand),
                raw);
}

std::unexpected<Error> makeRevokedHostKeyError(const SshHost& host, const QString& fingerprint,
                                               const QString& raw)
{
    const QString fingerprintSuffix = fingerprint.isEmpty() ? QString() : " (" + fingerprint + ')';
    return fail(Error::Refused,
                tr("The host key of %1 is marked as revoked%2, so nothing was sent.")
                    .arg(host.label(), fingerprintSuffix),
                tr("Contact the site’s help desk."), raw);
}

std::unexpected<Error> makeKeysRejectedError(const SshHost& host, const QString& raw)
{
    return fail(
        Error::Refused,
        tr("None of your keys was accepted by %1 for the user %2.").arg(host.label(), host.option("user")),
        tr("Check the user name and the key file, and that the site has your public key."), raw);
}

std::unexpected<Error> makeTicketRequiredError(const SshHost& host, const QString& raw)
{
    return fail(Error::Refused, tr("Only a Kerberos ticket is accepted by %1.").arg(host.label()),
                tr("Get one with kinit, and set “GSSAPIAuthentication yes” in your SSH configuration."), raw);
}

std::unexpected<Error> makeSecretRejectedError(const SshHost& host, const QString& raw)
{
    return fail(Error::NeedsLogin,
                tr("The password, passphrase or code for %1 at %2 was refused.")
                    .arg(host.option("user"), host.label()),
                tr("Check it before you try again: sites lock an account after a few failures."), raw);
}

std::unexpected<Error> makeWrongPassphraseError(const QString& keyFile)
{
    return fail(Error::NeedsLogin, tr("Incorrect passphrase for %1.").arg(keyFile), tr("Log in again."));
}

std::unexpected<Error> makeSecretRequiredError(const SshHost& host)
{
    return fail(Error::NeedsLogin,
                tr("Logging in to %1 needs a password, passphrase or code.").arg(host.label()),
                tr("Log in to see and submit its jobs."));
}

std::unexpected<Error> makeCancelledError(const SshHost& host)
{
    return fail(Error::NeedsLogin, tr("The login to %1 was cancelled.").arg(host.label()),
                tr("Log in again when you are ready."));
}

std::unexpected<Error> makeOpenSshRequiredError()
{
    return fail(Error::NeedsOpenSsh, {});
}

} // namespace bd::loginError
