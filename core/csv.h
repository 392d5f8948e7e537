#pragma once

#include <QStringList>

namespace bd {

// Returns `cells` as a CSV line, with its newline. A value that a spreadsheet would read as a formula is
// prefixed with an apostrophe.
QString formatCsvLine(const QStringList& cells, QChar separator = ',');

} // namespace bd
