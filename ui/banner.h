#pragma once

#include "core/result.h"
#include "ui/widgets.h"

namespace bd {

// An inline message with a hint, an optional action button and expandable raw output.
class Banner : public QWidget {
    Q_OBJECT

public:
    enum Tone { Bad, Warning, Good, Neutral };

    Banner(const QString& objectName, const QMargins& margins, bool closable);

    void showMessage(Tone tone, const Error& content, const QString& action = {});
    void showError(const Error& error) { showMessage(getTone(error), error); }
    // Shows a connection `error` with a Log in or Try again button. `isWarning` forces the warning tone.
    void showProblem(const Error& error, bool isWarning = false)
    {
        showMessage(isWarning ? Warning : getTone(error), error,
                    error.kind == Error::NeedsLogin ? tr("Log in") : tr("Try again"));
    }
    [[nodiscard]] QString text() const { return m_content.text(); }

Q_SIGNALS:
    void actionClicked();
    void closed();

private:
    static Tone getTone(const Error& error) { return error.kind == Error::NeedsLogin ? Warning : Bad; }

    Error m_content;
    QWidget* m_box;
    QLabel* m_message = makeLabel({}, "heading");
    QLabel* m_hint = makeLabel();
    QPushButton* m_details = makeButton("details", tr("Details"), "link");
    QPushButton* m_action = makeButton("action", {});
    QPlainTextEdit* m_raw = makeCodeView("raw", tr("Command output"));
};

} // namespace bd
