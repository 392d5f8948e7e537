#include "backend/platform/account.h"

#include <array>
#include <pwd.h>
#include <unistd.h>

namespace bd {

LocalAccount getLocalAccount()
{
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> buffer{};
    ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
    if (!found)
        return {::getuid()};
    return {entry.pw_uid, QString::fromLocal8Bit(entry.pw_name), QString::fromLocal8Bit(entry.pw_dir)};
}

} // namespace bd
