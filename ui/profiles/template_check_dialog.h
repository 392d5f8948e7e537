#pragma once

#include "backend/services/checks/template_check.h"
#include "ui/banner.h"
#include "ui/services.h"
#include "ui/widgets.h"

#include <QButtonGroup>
#include <QDialog>

namespace bd {

// Runs a generic scheduler's command templates, including unsaved edits, and shows each output next to the
// parsed result.
class TemplateCheckDialog : public QDialog {
    Q_OBJECT

public:
    TemplateCheckDialog(Services& services, Profile profile, QWidget* parent);

private:
    void run(bool withJob);
    void showStep(int step);

    Services& m_services;
    Profile m_profile;
    std::vector<TemplateCheckStep> m_steps;
    Banner* m_banner = new Banner("trialBanner", barMargins, false);
    QButtonGroup m_chips;
    QPushButton* m_list = makeButton("tryList", tr("List again"));
    QPushButton* m_job = makeButton("tryJob", tr("Submit and cancel a test job"));
    QPlainTextEdit* m_output = makeCodeView("trialOutput", tr("Output"));
    QPlainTextEdit* m_parsed = makeCodeView("trialParsed", tr("Parsed result"));
};

} // namespace bd
