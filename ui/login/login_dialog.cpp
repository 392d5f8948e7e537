#include "ui/login/login_dialog.h"

#include "ui/widgets.h"

namespace bd {

LoginDialog::LoginDialog(const Prompt& prompt, QWidget* parent) : QDialog(parent)
{
    const bool isConfirmation = prompt.kind == Prompt::Confirm;
    setObjectName("loginDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(isConfirmation ? tr("Unknown host") : tr("Log in"));

    QLabel* question = makeLabel(prompt.text.left(4000));
    question->setObjectName("loginQuestion");
    question->setWordWrap(true);
    question->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // Wide enough for a fingerprint on one line.
    question->setMinimumWidth(fontMetrics().averageCharWidth() * (isConfirmation ? 78 : 56));
    m_answer->setObjectName("loginAnswer");
    m_answer->setAccessibleName(prompt.text);
    m_answer->setEchoMode(prompt.kind == Prompt::Visible ? QLineEdit::Normal : QLineEdit::Password);
    m_savePassword->setObjectName("keepPassword");
    QPushButton* cancel = makeButton("loginCancel", tr("Cancel"));
    QPushButton* accept =
        makeButton("loginAccept", isConfirmation ? tr("Accept and connect") : tr("Continue"), "primary");

    QVBoxLayout* layout = makeColumn({}, {20, 18, 20, 16}, 12);
    layout->addLayout(makeColumn({makeLabel(isConfirmation ? tr("Do you trust %1?").arg(prompt.host)
                                                           : tr("Log in to %1").arg(prompt.host),
                                            "title"),
                                  makeLabel(prompt.account, "muted")},
                                 {}, 2));
    for (QWidget* widget : std::initializer_list<QWidget*>{question, m_answer, m_savePassword})
        layout->addWidget(widget);
    layout->addLayout(makeRow({nullptr, cancel, accept}, {0, 4, 0, 0}));
    layout->setSizeConstraint(QLayout::SetFixedSize);
    setLayout(layout);
    m_answer->setVisible(!isConfirmation);
    m_savePassword->setVisible(prompt.kind == Prompt::Password);
    // A stray key press must not accept a host key.
    (isConfirmation ? cancel : accept)->setDefault(true);

    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(accept, &QPushButton::clicked, this, &QDialog::accept);
}

} // namespace bd
