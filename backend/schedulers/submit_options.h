#pragma once

#include "backend/schedulers/descriptor.h"

#include <QMap>
#include <algorithm>

// Parses the options of schedulers' submit commands, from job scripts and from other tools' settings.
namespace bd {

struct SubmitOptions {
    struct Option {
        QStringList words;
        // The key of the field that the option sets, "ranks", "nodes", a role of DirectiveDialect, or empty.
        QString key;
        QString value;
    };
    std::vector<Option> written;
    QList<std::pair<QString, QString>> settings; // a field's key and its value
    QStringList arguments;                       // options that map to no field
    QStringList perJob;                          // options specific to one job, such as its name or log
    QHash<QString, QString> arrayVariables;      // variable name to role: index, count, first, last or step

    [[nodiscard]] bool has(const QString& key) const
    {
        return std::ranges::contains(written, key, &Option::key);
    }
    // Returns the value of the last option with that key, or an empty string.
    [[nodiscard]] QString getValue(const QString& key) const
    {
        const auto found = std::ranges::find_last(written, key, &Option::key);
        return found.empty() ? QString() : found.front().value;
    }
};

// Parses `lines` of submit options in `dialect`. Each line is split by shell rules.
SubmitOptions readSubmitOptions(const DirectiveDialect& dialect, const QStringList& lines);

// Whether the line, without its prefix, starts the next component of a heterogeneous Slurm job.
bool isComponentSeparator(const QString& line);

} // namespace bd
