#pragma once

#include "core/units.h"

#include <QHash>
#include <functional>

// Parsers for schedulers' output formats. Each passes one record at a time to `handleRecord`, and returns the
// text that it could not parse.
namespace bd {

// Nested values have dotted names, such as Resource_List.walltime.
using Attributes = QHash<QString, QString>;
using RecordHandler = std::function<void(const Attributes&)>;

// Parses each `element` separately, so that a malformed one does not affect the others. A child with a "name"
// attribute has the key ELEMENT.NAME, and repeated children give a comma-separated list.
QStringList readXmlRecords(const QByteArray& bytes, const QString& element,
                           const RecordHandler& handleRecord);
// Parses the objects of an array: the document itself, or its member `key`. Other text may precede the
// document.
QStringList readJsonRecords(QByteArray bytes, const QString& key, const RecordHandler& handleRecord);
// Parses lines that `pair` splits into a name and a value. A line that matches `divider` ends a record.
QStringList readPairRecords(const QByteArray& bytes, const QRegularExpression& pair,
                            const QRegularExpression& divider, const RecordHandler& handleRecord);

// Returns seconds since 1970, or 0 if `text` is invalid. Accepts that number, or a UTC date such as
// 2027-01-04T20:06:16, Mon Jan  4 20:06:16 2027, 01/04/2027 20:06:16, or Jan  4 20:06.
qint64 parseTimestamp(const QString& text);
// Parses a leading [[[D:]H:]M:]S to seconds. Returns 0 for non-numeric text.
qint64 parseSeconds(const QString& text);
// Parses a size such as 5660kb, 23.5G or 5.2 Gbytes. A number without a unit is in bytes.
Size parseSizeField(const QString& text);

} // namespace bd
