#pragma once

#include <QLineEdit>
#include <functional>

namespace bd {

QLineEdit* makeLineEdit(const QString& objectName, const QString& placeholder = {});

enum class ChooserLocation { Local, Remote };
// Adds a button and a shortcut to `line` that call `open`, and returns their action.
QAction* addChooser(QLineEdit* line, ChooserLocation location, const QString& title,
                    const std::function<void()>& open);
// Lets the user fill `line` from a file dialog that starts in `directory`, or by dropping a file.
void enableLocalFileInput(QLineEdit* line, const QString& title, const QString& directory);
// Sets the completion list of `line` to `choices`.
void setSuggestions(QLineEdit* line, const QStringList& choices);

} // namespace bd
