#pragma once

#include "backend/schedulers/submit_options.h"

// Finds the directives in a job script.
namespace bd {

struct Directives {
    QString type;                 // of their scheduler; empty if the text has none
    QStringList lines;            // without their prefix
    QList<qsizetype> lineIndices; // of each of `lines` in the script, from 0
    QStringList late;             // directives after the first command, which the scheduler ignores

    // Without a type, returns the dialect of the first scheduler.
    [[nodiscard]] const DirectiveDialect& getDialect() const;
};
// Returns the directives in `script` for `preferredType` if there are any, or else those of the scheduler
// whose directives appear first.
Directives parseDirectives(const QString& script, const QString& preferredType = {});
// Returns the options with which the scheduler of `directives` would run `script`.
SubmitOptions readScriptOptions(const QString& script, const Directives& directives);
// Returns the directive line of one option and its values.
QString formatDirective(const DirectiveDialect& dialect, const QStringList& arguments);
// Whether `text` is an HTCondor submit file, which HTCondor uses instead of directives.
bool isCondorSubmitFile(const QString& text);

} // namespace bd
