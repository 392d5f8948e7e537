#include "ui/fields/line_edits.h"

#include "core/result.h"
#include "ui/file_dialogs.h"
#include "ui/theme.h"

#include <QAbstractItemView>
#include <QAction>
#include <QCompleter>
#include <QStringListModel>

namespace bd {
namespace {

// An action icon in a line edit cannot receive focus, so it needs a shortcut.
QAction* addButton(QLineEdit* line, const QString& icon, const QString& title, const QString& shortcut,
                   const std::function<void()>& handler)
{
    QAction* action = line->addAction(Theme::icon(icon), QLineEdit::TrailingPosition);
    action->setText(title + " (" + shortcut + ')');
    action->setShortcut(shortcut);
    action->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(action, &QAction::triggered, line, handler);
    return action;
}

} // namespace

QLineEdit* makeLineEdit(const QString& objectName, const QString& placeholder)
{
    auto* line = new QLineEdit;
    line->setObjectName(objectName);
    line->setPlaceholderText(placeholder);
    line->setMaxLength(INT_MAX);
    return line;
}

QAction* addChooser(QLineEdit* line, ChooserLocation location, const QString& title,
                    const std::function<void()>& open)
{
    const bool isLocal = location == ChooserLocation::Local;
    return addButton(line, isLocal ? "folder" : "remote-folder", title,
                     isLocal ? tr("Ctrl+B") : tr("Ctrl+Shift+B"), open);
}

void enableLocalFileInput(QLineEdit* line, const QString& title, const QString& directory)
{
    addChooser(line, ChooserLocation::Local, tr("Choose a file"), [=] {
        chooseFile(line, title, directory, [line](const QString& path) { line->setText(path); });
    });
    acceptDroppedFiles(line, [line](const QStringList& paths) { line->setText(paths.first()); });
}

void setSuggestions(QLineEdit* line, const QStringList& choices)
{
    if (choices.isEmpty() && !line->completer())
        return;
    if (!line->completer()) {
        line->setCompleter(new QCompleter(QStringList(), line));
        line->completer()->popup()->setObjectName("suggestions");
        addButton(line, "down", tr("Choose from a list"), tr("Alt+Down"), [line] {
            line->setFocus();
            line->completer()->setCompletionPrefix({});
            line->completer()->complete();
        });
    }
    if (auto* model = qobject_cast<QStringListModel*>(line->completer()->model());
        model->stringList() != choices)
        model->setStringList(choices);
    line->actions().last()->setVisible(!choices.isEmpty());
}

} // namespace bd
