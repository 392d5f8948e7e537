#pragma once

#include <QPlainTextEdit>

namespace bd {

// Creates a read-only view that highlights the directives of a job script.
QPlainTextEdit* makeScriptView(const QString& objectName);

} // namespace bd
