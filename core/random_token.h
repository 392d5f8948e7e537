#pragma once

#include <QString>

namespace bd {

// Returns 12 unpredictable lowercase letters and digits, starting with a letter.
QString generateToken();

} // namespace bd
