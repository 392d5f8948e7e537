#include "core/yaml_entries.h"

#include <QHash>
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

namespace bd {
namespace {

constexpr size_t yamlDepthLimit = 32;

// Thrown for valid YAML that is not supported.
struct UnsupportedYamlError : YAML::Exception {
    using YAML::Exception::Exception;
};

QString formatYamlError(const YAML::Exception& exception)
{
    return tr("Line %1: %2.")
        .arg(QString::number(exception.mark.line + 1), QString::fromStdString(exception.msg));
}

// Builds the tree from parser events, so that an alias bomb is rejected before it expands.
class TreeBuilder : public YAML::EventHandler {
public:
    YamlEntry root;

    void OnDocumentStart(const YAML::Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t) override { add(mark, YamlEntry::Empty); }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t) override
    {
        throwUnsupported(mark, tr("aliases (*name) are not supported; repeat the value instead"));
    }
    void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                  const std::string& value) override
    {
        const QByteArray bytes = QByteArray::fromStdString(value);
        if (!bytes.isValidUtf8())
            throwUnsupported(mark, tr("the text is not UTF-8; save the file in that encoding"));
        add(mark, YamlEntry::Scalar, QString::fromUtf8(bytes));
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                         YAML::EmitterStyle::value) override
    {
        add(mark, YamlEntry::Sequence);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                    YAML::EmitterStyle::value) override
    {
        add(mark, YamlEntry::Mapping);
    }
    void OnSequenceEnd() override { m_openNodes.pop_back(); }
    void OnMapEnd() override { m_openNodes.pop_back(); }

private:
    struct OpenNode {
        YamlEntry* entry = nullptr;
        bool hasKey = false;
        QHash<QString, int> keyLines;
    };

    [[noreturn]] static void throwUnsupported(const YAML::Mark& mark, const QString& reason)
    {
        throw UnsupportedYamlError(mark, reason.toStdString());
    }

    void add(const YAML::Mark& mark, YamlEntry::Shape shape, const QString& text = {})
    {
        YamlEntry* entry = &root;
        if (!m_openNodes.empty()) {
            OpenNode& parent = m_openNodes.back();
            if (!std::exchange(parent.hasKey, false)) {
                parent.entry->children.push_back({.line = mark.line + 1});
                if (parent.entry->shape == YamlEntry::Mapping)
                    return addKey(parent, mark, shape, text);
            }
            entry = &parent.entry->children.back();
        }
        entry->shape = shape;
        entry->text = text;
        if (shape == YamlEntry::Sequence || shape == YamlEntry::Mapping)
            m_openNodes.push_back({entry});
        if (m_openNodes.size() > yamlDepthLimit)
            throwUnsupported(mark, tr("it is nested deeper than the limit of %1 levels").arg(yamlDepthLimit));
    }

    static void addKey(OpenNode& parent, const YAML::Mark& mark, YamlEntry::Shape shape, const QString& key)
    {
        if (shape != YamlEntry::Scalar)
            throwUnsupported(mark, tr("a key must be plain text"));
        if (const int previousLine = parent.keyLines.value(key))
            throwUnsupported(mark,
                             tr("“%1” is already set on line %2").arg(key, QString::number(previousLine)));
        parent.keyLines[key] = mark.line + 1;
        parent.entry->children.back().key = key;
        parent.hasKey = true;
    }

    std::vector<OpenNode> m_openNodes;
};

} // namespace

const YamlEntry* YamlEntry::child(const QString& name) const
{
    const auto found = std::ranges::find_if(
        children, [&](const YamlEntry& entry) { return entry.key.compare(name, Qt::CaseInsensitive) == 0; });
    return found == children.end() ? nullptr : &*found;
}

Result<YamlEntry> readYaml(const QByteArray& bytes)
{
    if (bytes.size() > yamlSizeLimit)
        return fail(Error::BadInput, tr("The file is larger than the limit of 1 MiB."));
    if (bytes.trimmed().startsWith("```"))
        return fail(Error::BadInput, tr("It starts with a Markdown code fence (```)."),
                    tr("Remove those lines."));
    try {
        std::istringstream input(bytes.contains('\n') ? bytes.toStdString()
                                                      : QByteArray(bytes).replace('\r', '\n').toStdString());
        YAML::Parser parser(input);
        TreeBuilder first;
        TreeBuilder second;
        parser.HandleNextDocument(first);
        if (parser.HandleNextDocument(second) && (second.root.shape != YamlEntry::Empty || parser))
            return fail(Error::BadInput, tr("The file contains more than one YAML document."));
        return std::move(first.root);
    } catch (const UnsupportedYamlError& unsupported) {
        return fail(Error::BadInput, formatYamlError(unsupported));
    } catch (const YAML::Exception& exception) {
        return fail(
            Error::BadInput, formatYamlError(exception),
            tr("That is not valid YAML: give each key its own line, indent with spaces and never tabs, "
               "follow each colon with a plain space, and quote values that contain punctuation."));
    }
}

QString quoteYamlString(const QString& text)
{
    YAML::Emitter emitter;
    emitter << YAML::DoubleQuoted << text.toStdString();
    return QString::fromUtf8(emitter.c_str());
}

QString formatYamlFlow(const YamlEntry& entry)
{
    if (entry.shape == YamlEntry::Empty)
        return "null";
    if (entry.shape == YamlEntry::Scalar)
        return quoteYamlString(entry.text);
    const bool mapping = entry.shape == YamlEntry::Mapping;
    QStringList items;
    for (const YamlEntry& child : entry.children)
        items << (mapping ? quoteYamlString(child.key) + ": " : QString()) + formatYamlFlow(child);
    return QString(mapping ? "{%1}" : "[%1]").arg(items.join(", "));
}

} // namespace bd
