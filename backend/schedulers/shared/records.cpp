#include "backend/schedulers/shared/records.h"

#include <QDateTime>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QXmlStreamReader>
#include <cmath>

namespace bd {
namespace {

// Returns whether `text` is well formed. `record` keeps the values parsed before an error.
bool readXmlRecord(QString text, Attributes& record)
{
    text.removeIf([](QChar c) { return c < ' ' && !c.isSpace(); });
    QXmlStreamReader reader(text);
    QStringList path;
    QString value;
    while (!reader.atEnd()) {
        reader.readNext();
        if (reader.isStartElement()) {
            const QStringView name = reader.attributes().value("name");
            path << (name.isEmpty() ? reader.name().toString()
                                    : reader.name().toString() + '.' + name.toString());
            value.clear();
        } else if (reader.isCharacters()) {
            value += reader.text();
        } else if (reader.isEndElement()) {
            if (const QString elementText = std::exchange(value, {}).trimmed();
                !elementText.isEmpty() && path.size() <= 3) {
                QString& storedValue = record[path.size() == 2 ? path.last() : path.mid(1).join('.')];
                storedValue += storedValue.isEmpty() ? elementText : ',' + elementText;
            }
            path.removeLast();
        }
    }
    return !reader.hasError();
}

// Schedulers print one member per line, and some do not escape its value.
QByteArray escapeJsonValues(const QByteArray& document)
{
    static const QRegularExpression member(R"x(^(\s*"\w+"\s*:\s*)"(.*)"(\s*,?\s*)$)x");
    QByteArray repairedJson;
    for (const QByteArray& line : document.split('\n')) {
        const auto match = member.match(QString::fromUtf8(line));
        if (!match.hasMatch() ||
            QJsonDocument::fromJson("[\"" + match.captured(2).toUtf8() + "\"]").array().size() == 1) {
            repairedJson += QString::fromUtf8(line).toUtf8() + '\n';
            continue;
        }
        const QByteArray list = QJsonDocument(QJsonArray{match.captured(2)}).toJson(QJsonDocument::Compact);
        repairedJson +=
            match.captured(1).toUtf8() + list.mid(1).chopped(1) + match.captured(3).toUtf8() + '\n';
    }
    return repairedJson;
}

qint64 toEpochSeconds(int year, int month, int day, const QRegularExpressionMatch& match)
{
    const QDate date(year, month, day);
    const auto part = [&](const char* name) { return qint64(match.capturedView(QString(name)).toInt()); };
    return date.isValid() && year >= 1970
               ? QDate(1970, 1, 1).daysTo(date) * 86400 + part("h") * 3600 + part("m") * 60 + part("s")
               : 0;
}

} // namespace

QStringList readXmlRecords(const QByteArray& bytes, const QString& element, const RecordHandler& handleRecord)
{
    const QByteArray opening = '<' + element.toLatin1();
    const QByteArray closing = "</" + element.toLatin1() + '>';
    QStringList unparsed;
    qsizetype unmatchedEndTagCount = bytes.count(closing);
    for (qsizetype offset = 0; (offset = bytes.indexOf(opening, offset)) >= 0;) {
        const qsizetype afterName = offset + opening.size();
        if (afterName < bytes.size() && bytes[afterName] != '>' && bytes[afterName] != ' ') {
            offset = afterName;
            continue;
        }
        const qsizetype end = bytes.indexOf(closing, offset);
        if (end < 0)
            return unparsed << QString::fromUtf8(bytes.mid(offset, 200));
        const QString text = QString::fromUtf8(bytes.constData() + offset, end + closing.size() - offset);
        Attributes record;
        if (readXmlRecord(text, record))
            handleRecord(record);
        else
            unparsed << text.left(200);
        offset = end;
        --unmatchedEndTagCount;
    }
    return unmatchedEndTagCount > 0 ? unparsed << tr("%1 has no start tag").arg(QString(closing)) : unparsed;
}

QStringList readJsonRecords(QByteArray bytes, const QString& key, const RecordHandler& handleRecord)
{
    const QByteArray opening = key.isEmpty() ? "[" : "{";
    const qsizetype start = bytes.startsWith(opening) ? 0 : bytes.indexOf('\n' + opening);
    if (start < 0)
        return QString::fromUtf8(bytes).split('\n', Qt::SkipEmptyParts);
    bytes = bytes.mid(start, bytes.lastIndexOf(key.isEmpty() ? ']' : '}') + 1 - start);
    QJsonDocument document = QJsonDocument::fromJson(bytes);
    if (document.isNull())
        document = QJsonDocument::fromJson(escapeJsonValues(bytes));
    if (document.isNull() || (!key.isEmpty() && !document.object().contains(key) && bytes.contains('[')))
        return {tr("%L1 bytes of invalid JSON, from: %2")
                    .arg(bytes.size())
                    .arg(QString::fromUtf8(bytes.left(100)).simplified())};
    for (const auto& item : key.isEmpty() ? document.array() : document.object().value(key).toArray()) {
        const QJsonObject object = item.toObject();
        Attributes record;
        record.reserve(object.size());
        for (auto member = object.begin(); member != object.end(); ++member)
            record.insert(member.key(),
                          member->isString() ? member->toString() : member->toVariant().toString());
        handleRecord(record);
    }
    return {};
}

QStringList readPairRecords(const QByteArray& bytes, const QRegularExpression& pair,
                            const QRegularExpression& divider, const RecordHandler& handleRecord)
{
    QStringList unparsed;
    Attributes record;
    for (qsizetype offset = 0, end = 0; offset <= bytes.size(); offset = end + 1) {
        end = bytes.indexOf('\n', offset);
        end = end < 0 ? bytes.size() : end;
        const QString line = QString::fromUtf8(bytes.constData() + offset, end - offset).trimmed();
        const auto match = pair.match(line);
        // A repeated name with a different value belongs to a record whose start was missed.
        if (match.hasMatch() && !record.contains(match.captured(1)))
            record.insert(match.captured(1), match.captured(2));
        else if (match.hasMatch() ? record[match.captured(1)] != match.captured(2) : !line.contains(divider))
            unparsed << line;
        else if (!match.hasMatch() && !record.isEmpty())
            handleRecord(std::exchange(record, {}));
    }
    if (!record.isEmpty())
        handleRecord(record);
    return unparsed;
}

qint64 parseTimestamp(const QString& text)
{
    static const QString clock = R"((?<h>\d\d?):(?<m>\d\d)(?::(?<s>\d\d))?)";
    static const QRegularExpression iso(R"(^(\d{4})-(\d\d)-(\d\d)[T ])" + clock);
    static const QRegularExpression usDate(R"(^(\d\d)/(\d\d)/(\d{4}) )" + clock);
    static const QRegularExpression monthNameDate(R"(^(?:\w{3} )?([A-Z][a-z]{2}) +(\d\d?) )" + clock +
                                                  R"((?: (?<year>\d{4}))?)");
    if (const qint64 seconds = text.toLongLong(); seconds != 0 || text.isEmpty())
        return seconds > 0 && seconds < 10'000'000'000 ? seconds : 0;
    if (const auto match = iso.match(text); match.hasMatch())
        return toEpochSeconds(match.captured(1).toInt(), match.captured(2).toInt(), match.captured(3).toInt(),
                              match);
    if (const auto match = usDate.match(text); match.hasMatch())
        return toEpochSeconds(match.captured(3).toInt(), match.captured(1).toInt(), match.captured(2).toInt(),
                              match);
    const auto match = monthNameDate.match(text);
    if (!match.hasMatch())
        return 0;
    const int month =
        int(QStringView(u"JanFebMarAprMayJunJulAugSepOctNovDec").indexOf(match.capturedView(1)) + 3) / 3;
    const int day = match.captured(2).toInt();
    if (match.hasCaptured(u"year"))
        return toEpochSeconds(match.captured("year").toInt(), month, day, match);
    // Without a year, uses the latest matching date that is at most 30 days ahead.
    const QDate latest = QDateTime::currentDateTimeUtc().date().addDays(30);
    const bool isThisYear = std::pair(month, day) <= std::pair(latest.month(), latest.day());
    return toEpochSeconds(latest.year() - (isThisYear ? 0 : 1), month, day, match);
}

qint64 parseSeconds(const QString& text)
{
    static const QRegularExpression clock(R"(^(?:(?:(?:(\d{1,6}):)?(\d{1,9}):)?(\d{1,9}):)?(\d{1,10}))");
    const auto match = clock.match(text);
    const auto part = [&](int number) { return match.capturedView(number).toLongLong(); };
    return ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4);
}

Size parseSizeField(const QString& text)
{
    static const QRegularExpression size(R"(^(\d{1,15}(?:\.\d+)?) ?([kmgt]?))",
                                         QRegularExpression::CaseInsensitiveOption);
    const auto match = size.match(text);
    const qsizetype power =
        match.capturedLength(2) == 0 ? -1 : QString("kmgt").indexOf(match.captured(2).toLower());
    return {qint64(std::min(match.captured(1).toDouble() * std::pow(1024, power), 1e15))};
}

} // namespace bd
