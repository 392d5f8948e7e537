#pragma once

#include "tests/support/sandbox.h"
#include "ui/main_window.h"

#include <QAbstractItemModelTester>

namespace bd::test {

// Opens the real main window on the sandbox's files and simulates user input by object name. Only visible and
// enabled widgets accept input.
class WindowDriver {
public:
    // The table's model is checked with QAbstractItemModelTester, which is too slow for a benchmark.
    enum Checking { Checked, Unchecked };
    explicit WindowDriver(Checking checking = Checked);

    MainWindow& window() { return m_window; }

    // `name` is NAME or PARENT/NAME. Returns null unless the widget is visible.
    QWidget* find(const QString& name);
    // Each of these waits for its widget, and returns false on timeout.
    [[nodiscard]] bool click(const QString& name);
    [[nodiscard]] bool type(const QString& name, const QString& text);
    [[nodiscard]] bool choose(const QString& name, const QString& itemOrTab);
    // Triggers the menu action whose object name is "action." + `action`.
    [[nodiscard]] bool trigger(const QString& action);
    [[nodiscard]] bool pickFile(const QString& path);
    [[nodiscard]] bool drop(const QString& name, const QString& path);
    [[nodiscard]] bool waitForText(const QString& name, const QString& part);
    // Returns an empty string unless the widget is visible.
    QString text(const QString& name);

    // These access the Jobs table by job name.
    QString cell(const QString& jobName, const QString& columnTitle);
    [[nodiscard]] bool waitForJobState(const QString& jobName, const QString& state);
    [[nodiscard]] bool selectJob(const QString& jobName);
    [[nodiscard]] bool submit(const QString& name, const QString& command);

private:
    QWidget* waitForWidget(const QString& name);
    QModelIndex findJobIndex(const QString& jobName, const QString& columnTitle);

    Backend m_backend;
    MainWindow m_window{m_backend};
    std::unique_ptr<QAbstractItemModelTester> m_modelTester;
};

} // namespace bd::test
