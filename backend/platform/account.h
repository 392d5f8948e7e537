#pragma once

#include <QString>

namespace bd {

struct LocalAccount {
    uint id = 0;
    QString name; // empty, like `home`, if the user database has no entry
    QString home;
};
// Returns this process's user from the user database, as OpenSSH does; $HOME has no effect.
LocalAccount getLocalAccount();

} // namespace bd
