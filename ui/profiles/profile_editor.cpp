#include "ui/profiles/profile_editor.h"

#include "backend/schedulers/limits.h"
#include "backend/ssh/ssh_aliases.h"
#include "ui/profiles/template_check_dialog.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace bd {

namespace {

constexpr int schedulerTab = 1;

// Copies the scheduler's presets into empty fields so that they can be edited, and replaces unedited presets
// of `previousType`.
Profile applyPresets(Profile profile, const QString& previousType = {})
{
    for (const Field& field : fields()) {
        if (const QStringList values = field.get(profile);
            !field.presets.isEmpty() && (values.isEmpty() || values == field.presets.value(previousType)))
            std::ignore = field.set(profile, field.presets.value(profile.scheduler.type));
    }
    return profile;
}

QWidget* makeCallbacksHelp()
{
    QLabel* help = makeLabel(
        ProfileEditor::tr("Shell commands that run on this computer, once for each job. They receive "
                          "BATCHDECK_JOB, _JOB_ID, _JOB_NAME, _JOB_STATE, _EXIT_CODE, _PROFILE and _TASK. "
                          "For example:\nnotify-send \"$BATCHDECK_JOB_NAME is $BATCHDECK_JOB_STATE\""),
        "muted");
    help->setWordWrap(true);
    help->setMinimumWidth(1);
    help->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return help;
}

} // namespace

ProfileEditor::ProfileEditor(Services& services) : m_services(services)
{
    setObjectName("profileTabs");
    setIconSize({11, 11});
    connect(&services.detectionCache, &DetectionCache::changed, this, &ProfileEditor::refresh);
    const std::vector<std::pair<QStringList, QString>> tabs{{{"", "connection"}, tr("Connection")},
                                                            {{"scheduler"}, tr("Scheduler")},
                                                            {{"job"}, tr("Jobs")},
                                                            {{"task"}, tr("Tasks")},
                                                            {{"callbacks"}, tr("Callbacks")}};
    for (const auto& [sections, title] : tabs) {
        std::vector<const Field*> tabFields;
        for (const Field& field : fields()) {
            if (sections.contains(field.section()))
                tabFields.push_back(&field);
        }
        FieldForm* form = m_forms.emplace_back(new FieldForm(tabFields));
        QVBoxLayout* column = makeColumn({form, nullptr}, {16, 16, 20, 8}, 14);
        if (sections.contains("callbacks"))
            column->insertWidget(0, makeCallbacksHelp());
        QWidget* page = makeScrollArea(makePanel(column));
        // The template check bar stays visible while the fields above it scroll.
        addTab(sections.contains("scheduler") ? makePanel(makeColumn({page, makeTemplateCheckBar()})) : page,
               title);
        connect(form, &FieldForm::edited, this, &ProfileEditor::refresh);
    }
}

QWidget* ProfileEditor::makeTemplateCheckBar()
{
    QPushButton* button = makeButton("tryTemplates", tr("Try…"));
    connect(button, &QPushButton::clicked, this,
            [this] { (new TemplateCheckDialog(m_services, m_edited, this))->open(); });
    auto* hint = new ElidedLabel("muted");
    hint->setText(tr("Run the commands, and compare their output with the parsed result."));
    QHBoxLayout* row = makeRow({hint, button}, barMargins);
    row->setStretchFactor(hint, 1);
    return m_templateCheckBar = makePanel(row, "top");
}

void ProfileEditor::updateSchedulerHints()
{
    const bool isWindows = withDefaults(m_edited).connection.isWindows;
    FieldForm* form = m_forms[schedulerTab];
    if (const QString& type = m_edited.scheduler.type;
        !type.isEmpty() && !getScheduler(type).descriptor.runsOnHost) {
        const SchedulerDescriptor& descriptor = getScheduler(type).descriptor;
        if (!descriptor.exampleSubmitArgument.isEmpty())
            form->setFieldHint(
                "scheduler.submit_arguments",
                tr("Passed to the submit command, such as: %1").arg(descriptor.exampleSubmitArgument));
        form->setFieldHint("scheduler.type", !descriptor.formatTestCoverageWarning().isEmpty()
                                                 ? descriptor.formatTestCoverageWarning() + ' ' +
                                                       tr("Validate the profile before you rely on it.")
                                             : getScheduler(type).buildDetectionCommand()
                                                 ? descriptor.title
                                                 : tr("Any scheduler, described by its commands below"));
    }
    if (isWindows) {
        form->setFieldHint("scheduler.storage",
                           tr("A shared directory that the nodes can write to, such as \\\\head\\jobs\\me"));
        m_forms.front()->setFieldHint("connection.setup",
                                      tr("PowerShell commands that run first after login"));
    }
    m_templateCheckBar->setVisible(findField("scheduler.list_command")->appliesTo(m_edited));
}

void ProfileEditor::load(const Profile& profile, bool isNew)
{
    m_edited = m_loaded = applyPresets(profile);
    m_checksCrossFields = !isNew;
    for (FieldForm* form : m_forms)
        form->load(m_loaded);
    m_forms.front()->editor("name")->setProperty("readOnly", profile.name == makeBuiltInProfile().name);
    refresh();
}

void ProfileEditor::refresh()
{
    const QString previousType = m_edited.scheduler.type;
    m_edited = m_loaded;
    m_problems.clear();
    for (const FieldForm* form : m_forms)
        m_problems.append_range(form->store(m_edited));
    // applyChanges() emits edited(), which calls refresh() again.
    if (const Profile current = m_edited; current.scheduler.type != previousType)
        return m_forms[schedulerTab]->applyChanges(current, applyPresets(current, previousType));
    m_hasInvalidInput = !m_problems.empty();
    if (m_checksCrossFields)
        m_problems.append_range(checkCrossFieldRules(m_edited));

    // A site may allow more than its queue limits, so violations are shown but do not block saving.
    const DetectedEnvironment* detected =
        isVisible() ? m_services.detectionCache.getEnvironment(m_edited) : nullptr;
    std::vector<FieldProblem> shownProblems = m_problems;
    if (detected)
        shownProblems.append_range(checkQueueLimits(m_edited, detected->clusterInfo));
    for (int tab = 0; tab < int(m_forms.size()); ++tab) {
        setTabIcon(tab,
                   m_forms[tab]->refresh(m_edited, shownProblems) ? Theme::icon("cross", "red") : QIcon());
        m_forms[tab]->showDetected(detected, m_edited);
    }
    updateSchedulerHints();
    updateHostSuggestions();
    Q_EMIT edited();
}

void ProfileEditor::updateHostSuggestions()
{
    const QString path = m_edited.connection.sshConfig;
    if (std::exchange(m_sshConfigPath, path) == path)
        return;
    m_services.background.run(
        this, [path](const std::stop_token&) { return listSshAliases(path); },
        [this, path](const QStringList& hosts) {
            if (path == m_sshConfigPath)
                m_forms.front()->suggest("connection.host", hosts);
        });
}

void ProfileEditor::applyDetected(const DetectedEnvironment& detected)
{
    const Profile before = m_edited;
    for (FieldForm* form : m_forms)
        form->applyChanges(before, detected.applyToProfile(before));
}

void ProfileEditor::setValue(const QString& key, const QString& value)
{
    const Profile before = m_edited;
    Profile changed = before;
    std::ignore = findField(key)->set(changed, {value});
    for (FieldForm* form : m_forms)
        form->applyChanges(before, changed);
}

bool ProfileEditor::check()
{
    m_checksCrossFields = true;
    refresh();
    if (!m_problems.empty())
        focusField(m_problems.front().key);
    return m_problems.empty();
}

void ProfileEditor::focusField(const QString& key)
{
    for (int tab = 0; tab < int(m_forms.size()); ++tab) {
        if (QWidget* editor = m_forms[tab]->editor(key)) {
            setCurrentIndex(tab);
            (editor->focusPolicy() == Qt::NoFocus ? editor->nextInFocusChain() : editor)->setFocus();
        }
    }
}

} // namespace bd
