#include "core/csv.h"

#include <QRegularExpression>

namespace bd {
namespace {

QString escapeCsvCell(QString text, QChar separator)
{
    const QChar first = QStringView(text).trimmed().isEmpty() ? QChar() : QStringView(text).trimmed().front();
    static const QRegularExpression number(R"(\A[+-]?\d+(\.\d*)?([eE][+-]?\d+)?\z)");
    if ((QStringView(u"=+-@").contains(first) && !text.contains(number)) || text.startsWith('\t') ||
        text.startsWith('\r'))
        text.prepend('\'');
    // Some spreadsheets also split at semicolons and tabs.
    const bool isPlain = std::ranges::none_of(text, [&](QChar c) {
        return c == separator || c == '"' || c == ';' || c == '\t' || c == '\r' || c == '\n';
    });
    return isPlain ? text : '"' + text.replace('"', "\"\"") + '"';
}

} // namespace

QString formatCsvLine(const QStringList& cells, QChar separator)
{
    QString line;
    line.reserve(16 * cells.size());
    for (const QString& cell : cells)
        line += escapeCsvCell(cell, separator) + separator;
    line.back() = '\n';
    return line;
}

} // namespace bd
