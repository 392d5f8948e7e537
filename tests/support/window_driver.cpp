#include "tests/support/window_driver.h"

#include "ui/banner.h"

#include <QComboBox>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QTabWidget>
#include <QTableView>
#include <QTextBrowser>
#include <QWindow>

namespace bd::test {

WindowDriver::WindowDriver(Checking checking)
{
    if (checking == Checked)
        m_modelTester =
            std::make_unique<QAbstractItemModelTester>(m_window.findChild<QTableView*>("jobsTable")->model());
    m_window.show();
    std::ignore = QTest::qWaitForWindowExposed(&m_window, defaultTimeout);
}

QWidget* WindowDriver::find(const QString& name)
{
    const auto candidates = m_window.findChildren<QWidget*>(name.section('/', -1));
    const auto found = std::ranges::find_if(candidates, [&](const QWidget* widget) {
        const QWidget* parent = name.contains('/') ? find(name.section('/', 0, -2)) : &m_window;
        return widget->isVisible() && parent && (parent == &m_window || parent->isAncestorOf(widget));
    });
    return found == candidates.end() ? nullptr : *found;
}

QWidget* WindowDriver::waitForWidget(const QString& name)
{
    QWidget* widget = nullptr;
    const bool isReady = waitUntil([&] {
        widget = find(name);
        return widget && widget->isEnabled() && !widget->size().isEmpty(); // until it is laid out
    });
    return isReady ? widget : nullptr;
}

bool WindowDriver::click(const QString& name)
{
    QWidget* widget = waitForWidget(name);
    if (widget)
        QTest::mouseClick(widget, Qt::LeftButton, {}, QPoint(8, widget->height() / 2));
    return widget;
}

bool WindowDriver::type(const QString& name, const QString& text)
{
    QWidget* widget = waitForWidget(name);
    if (!widget)
        return false;
    QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(widget, Qt::Key_Backspace);
    for (const QChar c : text)
        QTest::sendKeyEvent(QTest::Click, widget, Qt::Key_unknown, QString(c), {});
    return true;
}

bool WindowDriver::choose(const QString& name, const QString& itemOrTab)
{
    QWidget* widget = waitForWidget(name);
    if (auto* combo = qobject_cast<QComboBox*>(widget)) {
        return waitUntil([&] {
            const int exact = combo->findText(itemOrTab);
            const int row =
                exact >= 0 || combo->isEditable() ? exact : combo->findText(itemOrTab, Qt::MatchStartsWith);
            combo->setCurrentText(row >= 0 ? combo->itemText(row) : itemOrTab);
            return combo->currentText().startsWith(itemOrTab);
        });
    }
    if (const auto* button = qobject_cast<QPushButton*>(widget)) {
        Q_EMIT button->menu()->aboutToShow();
        for (QAction* action : button->menu()->actions()) {
            if (action->text().startsWith(itemOrTab))
                return waitUntil([action] { return action->isEnabled(); }) && (action->trigger(), true);
        }
    }
    if (auto* tabs = qobject_cast<QTabWidget*>(widget)) {
        for (int tab = 0; tab < tabs->count(); ++tab) {
            if (tabs->tabText(tab) == itemOrTab)
                QTest::mouseClick(tabs->tabBar(), Qt::LeftButton, {}, tabs->tabBar()->tabRect(tab).center());
        }
        return tabs->tabText(tabs->currentIndex()) == itemOrTab;
    }
    auto* list = qobject_cast<QListWidget*>(widget);
    if (!list || !waitUntil([&] { return !list->findItems(itemOrTab, Qt::MatchStartsWith).isEmpty(); }))
        return false;
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                      list->visualItemRect(list->findItems(itemOrTab, Qt::MatchStartsWith).first()).center());
    return true;
}

bool WindowDriver::trigger(const QString& action)
{
    auto* item = m_window.findChild<QAction*>("action." + action);
    return item && waitUntil([item] { return item->isEnabled(); }) && (item->trigger(), true);
}

bool WindowDriver::pickFile(const QString& path)
{
    // Typed keys would go to the file dialog's own completer.
    QWidget* name = waitForWidget("fileDialog/fileNameEdit");
    return name && (name->setProperty("text", path), QMetaObject::invokeMethod(find("fileDialog"), "accept"));
}

bool WindowDriver::drop(const QString& name, const QString& path)
{
    QWidget* widget = waitForWidget(name);
    if (!widget)
        return false;
    // Sends the events to the window, which finds the drop target as it does for a real drop.
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(path)});
    const QPoint position = widget->mapTo(widget->window(), QPoint(8, 8));
    QDragEnterEvent enter(position, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent release(position, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(widget->window()->windowHandle(), &enter);
    QApplication::sendEvent(widget->window()->windowHandle(), &release);
    return release.isAccepted();
}

QString WindowDriver::text(const QString& name)
{
    const QWidget* widget = find(name);
    if (const auto* banner = qobject_cast<const Banner*>(widget))
        return banner->text();
    if (const auto* browser = qobject_cast<const QTextBrowser*>(widget))
        return browser->toPlainText();
    if (const auto* list = qobject_cast<const QListWidget*>(widget)) {
        QString lines;
        for (int row = 0; row < list->count(); ++row)
            lines += list->item(row)->text() + ": " +
                     list->item(row)->data(Qt::AccessibleDescriptionRole).toString() + '\n';
        return lines;
    }
    if (const auto* table = qobject_cast<const QTableView*>(widget)) {
        QString cells;
        for (int row = 0; row < std::min(table->model()->rowCount(), 100); ++row) {
            for (int column = 0; column < table->model()->columnCount(); ++column)
                cells += table->model()->index(row, column).data().toString() + '\n';
        }
        return cells;
    }
    return widget ? widget->property("text").toString() + widget->property("plainText").toString() +
                        widget->accessibleDescription()
                  : QString();
}

bool WindowDriver::waitForText(const QString& name, const QString& part)
{
    const bool shown = waitUntil([&] { return text(name).contains(part); });
    if (!shown)
        qWarning("%s shows: %s", qPrintable(name), qPrintable(text(name)));
    return shown;
}

QModelIndex WindowDriver::findJobIndex(const QString& jobName, const QString& columnTitle)
{
    const auto* table = qobject_cast<QTableView*>(find("jobsTable"));
    if (!table)
        return {};
    const QAbstractItemModel& model = *table->model();
    QHash<QString, int> columns;
    for (int column = 0; column < model.columnCount(); ++column)
        columns[model.headerData(column, Qt::Horizontal).toString()] = column;
    return model.match(model.index(0, columns["Name"]), Qt::DisplayRole, jobName, 1, Qt::MatchExactly)
        .value(0)
        .siblingAtColumn(columns[columnTitle]);
}

QString WindowDriver::cell(const QString& jobName, const QString& columnTitle)
{
    return findJobIndex(jobName, columnTitle).data().toString();
}

bool WindowDriver::waitForJobState(const QString& jobName, const QString& state)
{
    const bool shown = waitUntil([&] { return cell(jobName, "State") == state; });
    if (!shown)
        qWarning("%s is %s: %s", qPrintable(jobName), qPrintable(cell(jobName, "State")),
                 qPrintable(cell(jobName, "Note")));
    return shown;
}

bool WindowDriver::selectJob(const QString& jobName)
{
    if (!waitUntil([&] { return findJobIndex(jobName, "Name").isValid(); }))
        return false;
    auto* table = qobject_cast<QTableView*>(find("jobsTable"));
    table->scrollTo(findJobIndex(jobName, "Name"));
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                      table->visualRect(findJobIndex(jobName, "Name")).center());
    return true;
}

bool WindowDriver::submit(const QString& name, const QString& command)
{
    return click("newJob") && type("jobCommand", command) && type("jobName", name) && click("submitJob");
}

} // namespace bd::test
