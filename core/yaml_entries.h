#pragma once

#include "core/result.h"

#include <QList>

namespace bd {

// A YAML document as a tree of strings, without type inference or shared nodes.
struct YamlEntry {
    enum Shape { Empty, Scalar, Sequence, Mapping };

    QString key; // within a mapping
    int line = 0;
    Shape shape = Empty;
    QString text;
    std::vector<YamlEntry> children;

    // Returns the child with the key `name` (case-insensitive), or nullptr.
    [[nodiscard]] const YamlEntry* child(const QString& name) const;
};

inline constexpr qint64 yamlSizeLimit = qint64(1) << 20;

// Parses `bytes`. Fails for invalid YAML, duplicate keys, aliases, multiple documents, or input beyond the
// size or depth limit.
[[nodiscard]] Result<YamlEntry> readYaml(const QByteArray& bytes);

// Returns `text` double-quoted, so that no parser reads 1:30:00 or "no" as another type.
QString quoteYamlString(const QString& text);
// Returns the value of `entry` in flow style, on one line.
QString formatYamlFlow(const YamlEntry& entry);

} // namespace bd
