#include "ui/profiles/validation_panel.h"

#include "ui/file_dialogs.h"
#include "ui/theme.h"

namespace bd {

ValidationPanel::ValidationPanel(Services& services) : m_services(services)
{
    QVBoxLayout* list = makeColumn({m_banner});
    for (const Stage& stage : makeValidationStages()) {
        const StageRow& row =
            m_rows.emplace_back(StageRow{new StatusIcon, makeLabel({}, "hint"), makeLabel({}, "hint"),
                                         new Banner("advice." + stage.key, {0, 6, 0, 0}, false)});
        row.detail->setObjectName("stage." + stage.key);
        row.detail->setWordWrap(true);
        row.detail->setMinimumWidth(1);
        row.detail->setContentsMargins(24, 0, 0, 0);
        row.detail->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QVBoxLayout* lines = makeColumn({row.detail, row.advice}, {14, 8, 14, 9}, 1);
        lines->insertLayout(0, makeRow({row.icon, makeLabel(stage.title), nullptr, row.time}));
        connect(row.advice, &Banner::actionClicked, this, [this, index = m_rows.size() - 1] {
            Q_EMIT launcherAccepted(currentRun()->stages.at(index).workingLauncher);
        });
        list->addWidget(makePanel(lines, "bottom"));
    }
    m_hint->setWordWrap(true);
    m_hint->setContentsMargins(14, 10, 14, 10);
    list->addWidget(m_hint);
    list->addStretch(1);
    QWidget* stages = makeScrollArea(makePanel(list));
    stages->setObjectName("validationStages");
    stages->setAccessibleName(tr("Validation stages"));
    stages->setFocusPolicy(Qt::TabFocus);
    setLayout(
        makeColumn({makePanel(makeRow({makeLabel(tr("Validation"), "heading"), nullptr, m_report, m_validate},
                                      {14, 10, 12, 10}),
                              "bottom"),
                    stages}));

    connect(m_validate, &QPushButton::clicked, this, &ValidationPanel::toggleValidation);
    connect(m_report, &QPushButton::clicked, this, [this] {
        const auto run = currentRun();
        saveToChosenFile(
            this, m_services.background, run->profile.name + "-validation.txt",
            [run] { return formatValidationReport(run->profile, run->stages).toUtf8(); },
            [this](const Result<>& saved) { saved ? m_banner->hide() : m_banner->showError(saved.error()); });
    });
    refresh();
}

void ValidationPanel::setProfile(const std::optional<Profile>& profile)
{
    m_profile = profile;
    refresh();
}

QString ValidationPanel::summary(const Profile& profile) const
{
    const auto run = m_runs.value(profile.name);
    if (!run || run->isRunning || run->stop.stop_requested() || run->profile != profile)
        return {};
    if (std::ranges::contains(run->stages, Stage::Failed, &Stage::status))
        return tr("validation failed");
    return std::ranges::contains(run->stages, Stage::Warning, &Stage::status) ? tr("has warnings")
                                                                              : tr("validated");
}

void ValidationPanel::toggleValidation()
{
    if (const auto activeRun = currentRun(); activeRun && activeRun->isRunning) {
        activeRun->stop.request_stop();
        return refresh();
    }
    const auto run = std::make_shared<Run>(Run{*m_profile});
    m_runs[run->profile.name] = run;
    refresh();
    const auto showStages = [guard = QPointer(this), run](const Stages& stages) {
        run->stages = stages;
        if (guard)
            guard->refresh();
    };
    m_services.background.run(
        this,
        [&services = m_services, run, showStages](const std::stop_token& quitToken) {
            const std::stop_callback onQuit(quitToken, [&run] { run->stop.request_stop(); });
            return validateProfile(services.backend, run->profile,
                                   {&services.prompter, run->stop.get_token()}, [&](const Stages& stages) {
                                       QMetaObject::invokeMethod(
                                           &services.background, [showStages, stages] { showStages(stages); },
                                           Qt::QueuedConnection);
                                   });
        },
        [this, run, showStages](const Stages& stages) {
            run->isRunning = false;
            showStages(stages);
            Q_EMIT finished();
        });
}

void ValidationPanel::refresh()
{
    static const std::array<std::pair<const char*, const char*>, 6> statusIcons{{{"dash", "border"},
                                                                                 {"dots", "accent"},
                                                                                 {"check", "green"},
                                                                                 {"alert", "amber"},
                                                                                 {"cross", "red"},
                                                                                 {"dash", "muted"}}};
    const auto run = currentRun();
    const bool isRunning = run && run->isRunning;
    const Stages stages = run ? run->stages : makeValidationStages();
    for (size_t index = 0; index < stages.size(); ++index) {
        const Stage& stage = stages[index];
        const StageRow& row = m_rows[index];
        const bool hasDuration = stage.status >= Stage::Passed && stage.status != Stage::Skipped;
        row.icon->setIcon(
            Theme::icon(statusIcons.at(stage.status).first, statusIcons.at(stage.status).second),
            stage.formatStatus());
        row.time->setText(hasDuration ? tr("%L1 s").arg(double(stage.duration.count()) / 1000, 0, 'f', 1)
                                      : QString());
        row.detail->setText(stage.finding.message);
        row.detail->setHidden(stage.finding.message.isEmpty());
        row.detail->setToolTip(makePlainToolTip(stage.finding.raw));
        if (stage.status == Stage::Failed || stage.status == Stage::Warning) {
            const QString hint = stage.finding.hint.isEmpty()
                                     ? tr("You can send the report to the help desk.")
                                     : stage.finding.hint;
            row.advice->showMessage(stage.status == Stage::Failed ? Banner::Bad : Banner::Warning,
                                    {.hint = hint, .raw = stage.finding.raw},
                                    stage.workingLauncher.isEmpty() ||
                                            stage.workingLauncher ==
                                                m_profile.value_or(Profile()).scheduler.mpiLauncher
                                        ? QString()
                                        : tr("Save"));
        } else {
            row.advice->hide();
        }
    }
    m_validate->setText(isRunning ? tr("Stop") : tr("Validate"));
    m_validate->setEnabled(isRunning ? !run->stop.stop_requested() : m_profile.has_value());
    m_report->setVisible(run && !isRunning);
    if (!m_profile)
        m_hint->setText(tr("Complete the profile to validate it."));
    else if (!run)
        m_hint->setText(tr("Logs in and runs a few small test jobs to check these settings. The test jobs "
                           "are removed afterwards."));
    else
        m_hint->setText(run->profile == *m_profile ? QString()
                                                   : tr("The settings have changed since this run."));
}

} // namespace bd
