#pragma once

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>
#include <functional>

// Factories for common widgets and layouts. `role` selects a style in resources/style.qss.
namespace bd {

// Creates a plain-text label, so that a job name is never interpreted as markup.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
QPushButton* makeButton(const QString& objectName, const QString& text, const char* role = "");
// Creates a row of exclusive toggle buttons in `group`. Each object name is `prefix` plus the button's
// 0-based id.
QHBoxLayout* makeChips(QButtonGroup& group, const QString& prefix, const QStringList& titles);
QPushButton* makeMenuButton(const QString& objectName, const QString& text);
// Creates a button that triggers `action` and follows its enabled state.
QPushButton* makeActionButton(QAction* action, const QString& objectName, const QString& text);
QPlainTextEdit* makeCodeView(const QString& objectName, const QString& accessibleName);
// Creates a table with single-row selection and no grid.
QTableView* makeTable(const QString& objectName, const QString& accessibleName);
// Creates a menu that sorts `table` by a column, as the keyboard equivalent of clicking a header.
QMenu* makeSortMenu(QTableView* table);
// A null entry in `widgets` adds a stretch.
QHBoxLayout* makeRow(std::initializer_list<QWidget*> widgets, const QMargins& margins = {});
QVBoxLayout* makeColumn(std::initializer_list<QWidget*> widgets, const QMargins& margins = {},
                        int spacing = 0);
// Wraps `layout` in a frame. `edge` is the side with a border: top, bottom, left or right.
QWidget* makePanel(QLayout* layout, const char* edge = "");
QWidget* makeScrollArea(QWidget* content);

inline constexpr QMargins barMargins{16, 10, 16, 10};

// Sets a property used by style sheet selectors, and repolishes `widget` if it changed.
void setStyleProperty(QWidget* widget, const char* name, const QVariant& value);
QString makePlainToolTip(const QString& text);

// Opens a confirmation dialog without blocking. Calls `accepted` only if the user clicks `acceptText`.
void showConfirmation(QWidget* parent, const QString& question, const QString& detail,
                      const QString& acceptText, const QString& rejectText, std::function<void()> accepted);

// A small status icon with an accessible name for screen readers.
class StatusIcon : public QWidget {
public:
    StatusIcon() { setFixedSize(16, 16); }
    void setIcon(const QIcon& icon, const QString& description);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
};

// A single-line label that elides its text instead of widening the window.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = "");
    [[nodiscard]] QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace bd
