#include "ui/profiles/template_check_dialog.h"

#include <QPlainTextEdit>
#include <QPushButton>

namespace bd {

TemplateCheckDialog::TemplateCheckDialog(Services& services, Profile profile, QWidget* parent)
    : QDialog(parent), m_services(services), m_profile(std::move(profile))
{
    setObjectName("trialDialog");
    setWindowTitle(tr("Try the scheduler’s commands"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(900, 520);
    QPushButton* close = makeButton("closeTrial", tr("Close"), "primary");
    QHBoxLayout* chips = makeChips(m_chips, "trialStep", {tr("Submit"), tr("List"), tr("Cancel")});
    const auto makePane = [](const QString& title, QPlainTextEdit* view) {
        view->setProperty("role", "editor");
        return makeColumn({makeLabel(title, "heading"), view}, {}, 6);
    };
    QHBoxLayout* panes = makeRow({});
    panes->setSpacing(12);
    panes->addLayout(makePane(tr("Output"), m_output), 1);
    panes->addLayout(makePane(tr("Parsed result"), m_parsed), 1);
    QVBoxLayout* body = makeColumn({}, {16, 12, 16, 14}, 10);
    body->addLayout(chips);
    body->addLayout(panes, 1);
    body->addLayout(makeRow({m_list, m_job, nullptr, close}));
    QVBoxLayout* layout = makeColumn({m_banner});
    layout->addLayout(body, 1);
    setLayout(layout);

    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(m_list, &QPushButton::clicked, this, [this] { run(false); });
    connect(m_job, &QPushButton::clicked, this, [this] { run(true); });
    connect(&m_chips, &QButtonGroup::idClicked, this, &TemplateCheckDialog::showStep);
    run(false);
}

void TemplateCheckDialog::run(bool withJob)
{
    for (QAbstractButton* chip : m_chips.buttons())
        chip->hide();
    m_list->setEnabled(false);
    m_job->setEnabled(false);
    m_banner->showMessage(Banner::Neutral,
                          {.message = tr("Querying %1…").arg(formatHostLabel(m_profile.connection))});
    m_services.background.run(
        this,
        [&services = m_services, profile = m_profile, withJob](const std::stop_token& stop) {
            return checkTemplates(services.backend, profile, withJob, {&services.prompter, stop});
        },
        [this](const Result<std::vector<TemplateCheckStep>>& steps) {
            m_list->setEnabled(true);
            m_job->setEnabled(true);
            if (!steps)
                return m_banner->showError(steps.error());
            m_steps = *steps;
            for (int step = 0; step < int(m_steps.size()); ++step) {
                m_chips.button(step)->setText(m_steps[step].title + (m_steps[step].hasPassed ? "" : " ✕"));
                m_chips.button(step)->setVisible(m_steps.size() > 1);
            }
            const auto failedStep = std::ranges::find(m_steps, false, &TemplateCheckStep::hasPassed);
            if (failedStep == m_steps.end())
                m_banner->showMessage(
                    Banner::Good,
                    {.message = m_steps.size() > 1 ? tr("The test job was submitted, listed and cancelled.")
                                                   : tr("Every line was parsed.")});
            else
                m_banner->showMessage(
                    Banner::Warning,
                    {.message = tr("%1: some output could not be parsed.").arg(failedStep->title),
                     .hint = tr("Change the command, its pattern or the states, and try again.")});
            showStep(failedStep == m_steps.end() ? 0 : int(failedStep - m_steps.begin()));
        });
}

void TemplateCheckDialog::showStep(int step)
{
    const TemplateCheckStep& selectedStep = m_steps.at(step);
    m_chips.button(step)->setChecked(true);
    m_output->setPlainText("$ " + selectedStep.command + '\n' + selectedStep.output);
    m_parsed->setPlainText(selectedStep.parsed);
}

} // namespace bd
