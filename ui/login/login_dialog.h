#pragma once

#include "backend/model/operation_context.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>

namespace bd {

// A dialog for one login prompt: a host key to accept, or a password, passphrase or code to enter.
class LoginDialog : public QDialog {
    Q_OBJECT

public:
    LoginDialog(const Prompt& prompt, QWidget* parent);

    [[nodiscard]] QString answer() const { return m_answer->text(); }
    [[nodiscard]] bool shouldSavePassword() const { return m_savePassword->isChecked(); }

private:
    QLineEdit* m_answer = new QLineEdit;
    QCheckBox* m_savePassword = new QCheckBox(tr("Save in the system keychain"));
};

} // namespace bd
