#include "core/random_token.h"

#include <QRandomGenerator>

namespace bd {

QString generateToken()
{
    constexpr QStringView alphabet = u"abcdefghijklmnopqrstuvwxyz0123456789";
    QString token;
    while (token.size() < 12)
        token += alphabet[QRandomGenerator::system()->bounded(token.isEmpty() ? 26 : 36)];
    return token;
}

} // namespace bd
