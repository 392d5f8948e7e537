#include "backend/importers/matlab_files.h"

#include "backend/importers/matlab_profiles.h"
#include "backend/platform/archive_handles.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QUrl>
#include <QXmlStreamReader>

namespace bd {
namespace {

constexpr qsizetype maxUnpackedBytes = qsizetype(8) << 20;
constexpr qsizetype maxSettingsDepth = 32;

// Keyed by the path below "parallel": profiles/ID, schedulercomponents/TYPE/NAME or projectcomponents/NAME.
using MatlabGroups = QMap<QString, MatlabProperties>;

// Includes subgroups, because a struct may be stored as a nested group.
MatlabProperties getGroupProperties(const MatlabGroups& groups, const QString& path)
{
    MatlabProperties properties = groups.value(path);
    for (auto inner = groups.lowerBound(path + '/');
         inner != groups.end() && inner.key().startsWith(path + '/'); ++inner) {
        for (const auto& [key, values] : inner->asKeyValueRange())
            properties[inner.key().mid(path.size() + 1) + '.' + key] = values;
    }
    return properties;
}

Result<std::vector<Draft>> makeDraftsFromGroups(const MatlabGroups& groups)
{
    QHash<QString, QString> schedulerPaths;
    for (const QString& path : groups.keys()) {
        if (path.startsWith("schedulercomponents/") && path.count('/') >= 2)
            schedulerPaths[path.section('/', 2, 2)] = path.section('/', 0, 2);
    }
    std::vector<Draft> drafts;
    for (const QString& path : groups.keys()) {
        if (!path.startsWith("profiles/") || path.count('/') != 1 || drafts.size() > maxImportedProfiles)
            continue;
        MatlabProperties properties = groups[path];
        const QString name = properties.take("Alias").value(0, path.section('/', 1));
        const QString scheduler = schedulerPaths.value(properties.take("SchedulerComponent").value(0));
        properties.insert(
            getGroupProperties(groups, "projectcomponents/" + properties.take("ProjectComponent").value(0)));
        if (!scheduler.isEmpty())
            properties.insert(getGroupProperties(groups, scheduler));
        drafts.push_back(makeMatlabDraft(name, scheduler.section('/', 1, 1), properties));
    }
    if (drafts.empty())
        return fail(Error::BadInput, tr("It contains no MATLAB cluster profile."),
                    tr("Export one in MATLAB’s Cluster Profile Manager."));
    return drafts;
}

void addJsonValue(MatlabProperties& properties, const QString& key, const QJsonValue& value)
{
    const QJsonObject members = value.toObject();
    for (auto member = members.begin(); member != members.end(); ++member)
        addJsonValue(properties, key + '.' + member.key(), member.value());
    for (const auto& item : value.toArray())
        addJsonValue(properties, key, item);
    if (const QString text = value.toVariant().toString(); !text.isEmpty())
        properties[key] << text;
}

Result<MatlabProperties> parseJsonProperties(const QByteArray& json, const QString& file)
{
    QJsonParseError parseError;
    const QJsonDocument group = QJsonDocument::fromJson(json, &parseError);
    if (parseError.error != QJsonParseError::NoError)
        return fail(Error::BadInput,
                    tr("Its archive entry %1 is damaged: %2.").arg(file, parseError.errorString()));
    MatlabProperties properties;
    for (const auto& item : group["settings"].toArray()) {
        // The value is a string of nested JSON. MATLAB's Inf is not valid JSON, and is kept as text.
        const QJsonObject setting = item.toObject();
        const QByteArray text = setting["value"].toString().toUtf8();
        const QJsonDocument value =
            QJsonDocument::fromJson('[' + QByteArray(text).replace(",Inf", R"(,"Inf")") + ']');
        if (setting["hasValue"].toBool(true))
            addJsonValue(properties, setting["name"].toString(),
                         value.isNull() ? QJsonValue(QString(text)) : value.array());
    }
    return properties;
}

} // namespace

Result<std::vector<Draft>> importMatlabArchive(const QByteArray& zip)
{
    static const QRegularExpression groupFile(R"(^/?fsroot/settingstree/parallel/(.+)/settings\.json$)");
    const ArchiveHandle reader(archive_read_new());
    archive_read_support_format_zip(reader.get());
    const auto makeArchiveError = [&] {
        return fail(Error::BadInput,
                    tr("The archive is damaged: %1.").arg(archive_error_string(reader.get())));
    };
    if (archive_read_open_memory(reader.get(), zip.constData(), zip.size()) != ARCHIVE_OK)
        return makeArchiveError();

    MatlabGroups groups;
    QByteArray buffer(maxUnpackedBytes + 1, Qt::Uninitialized);
    qsizetype remainingBytes = maxUnpackedBytes;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
        const la_ssize_t size =
            status < ARCHIVE_WARN ? -1 : archive_read_data(reader.get(), buffer.data(), remainingBytes + 1);
        if (size < 0)
            return makeArchiveError();
        remainingBytes -= size;
        if (remainingBytes < 0)
            return fail(Error::BadInput, tr("Unpacked, it is larger than the limit of 8 MiB."));
        const auto match = groupFile.match(QString::fromUtf8(archive_entry_pathname(entry)));
        const auto properties =
            match.hasMatch() ? parseJsonProperties(buffer.first(size), match.captured()) : MatlabProperties();
        if (!properties)
            return fail(properties);
        groups[QUrl::fromPercentEncoding(match.captured(1).toUtf8())] = *properties;
    }
    return makeDraftsFromGroups(groups);
}

Result<std::vector<Draft>> importMatlabXml(const QString& text)
{
    MatlabGroups groups;
    QXmlStreamReader xml(text.trimmed());
    QStringList path;
    QString key;
    for (qsizetype depth = 0; !xml.atEnd();) {
        xml.readNext();
        const QString name = xml.attributes().value("name").toString();
        if (xml.isDTD()) {
            xml.raiseError(tr("a document type is not supported."));
        } else if (xml.isEndElement()) {
            --depth;
            if (xml.name() == u"settings")
                path.removeLast();
        } else if (!xml.isStartElement()) {
            continue;
        } else if (xml.name() == u"value") {
            if (const QString value = xml.readElementText().trimmed(); !value.isEmpty())
                groups[path.mid(1).join('/')][key] << value;
        } else if (++depth > maxSettingsDepth) {
            xml.raiseError(tr("it is nested deeper than the limit of %1 levels.").arg(maxSettingsDepth));
        } else if (xml.name() == u"settings") {
            path << name;
            groups[path.mid(1).join('/')];
        } else if (xml.name() == u"key") {
            key = name;
        } else if (xml.attributes().value("undef") == u"true") {
            xml.skipCurrentElement();
            --depth;
        }
    }
    if (xml.hasError())
        return fail(Error::BadInput,
                    tr("Line %1: %2").arg(QString::number(xml.lineNumber()), xml.errorString()));
    return makeDraftsFromGroups(groups);
}

Result<std::vector<Draft>> importMatlabConf(const QString& text, const QString& name)
{
    static const QRegularExpression section(R"(^\[\s*(\w+)\s*\]$)");
    static const QRegularExpression setting(R"(^([\w.]+)\s*(?:\((\w+)\))?\s*=\s*(.*)$)");
    static const QRegularExpression quotedVariable(R"x("(\$\w+)")x");
    static const QRegularExpression release(R"x( R"\$MATLAB_VERSION_STRING"$)x"); // at the end of a name
    MatlabProperties properties;
    QString prefix;
    for (int lineNumber = 0; const QString& rawLine : text.split('\n')) {
        ++lineNumber;
        const QString line = rawLine.trimmed();
        const auto match = setting.match(line);
        if (const auto sectionMatch = section.match(line); sectionMatch.hasMatch()) {
            prefix = sectionMatch.captured(1) + '.';
        } else if (!match.hasMatch() && !line.isEmpty() && !line.startsWith('#')) {
            return fail(Error::BadInput, tr("Line %1 is not “Key = Value”.").arg(lineNumber));
        } else if (!match.captured(3).isEmpty() && match.captured(2).toLower() != "windows") {
            properties[prefix + match.captured(1)] = {
                match.captured(3).remove(release).replace(quotedVariable, R"(\1)")};
        }
    }
    return std::vector{makeMatlabDraft(name, {}, properties)};
}

} // namespace bd
