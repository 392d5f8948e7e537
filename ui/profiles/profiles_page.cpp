#include "ui/profiles/profiles_page.h"

#include "ui/profiles/export_dialog.h"

#include <QMenu>

namespace bd {
namespace {

// No profile can have this name.
constexpr auto newProfileKey = "/new";

QString formatProfileDetail(const Profile& profile, const QString& validation)
{
    const QString host =
        profile.connection.isLocal() ? ProfilesPage::tr("This computer") : profile.connection.host;
    const SchedulerDescriptor& descriptor = getDescriptor(profile);
    if (!validation.isEmpty())
        return descriptor.title + " · " + validation;
    return descriptor.runsOnHost ? host : descriptor.title + " · " + host;
}

} // namespace

ProfilesPage::ProfilesPage(Services& services, const JobsModel& jobs)
    : m_services(services), m_jobs(jobs), m_connection(new ConnectionBanner(services)),
      m_editor(new ProfileEditor(services)), m_validation(new ValidationPanel(services)),
      m_importer(new ProfileImporter(services, this))
{
    QWidget* list = makePanel(makeColumn({m_list}, {10, 10, 10, 10}), "right");
    list->setFixedWidth(200);
    QHBoxLayout* header = makeRow({m_title, m_description, m_detect}, {16, 10, 16, 2});
    header->setStretchFactor(m_description, 1);
    QVBoxLayout* detail = makeColumn({m_connection, m_banner, m_editor});
    detail->insertLayout(0, header);
    detail->setStretchFactor(m_editor, 1);
    detail->addStretch();
    QHBoxLayout* body = makeRow({list});
    body->setSpacing(0);
    body->addLayout(detail, 1);
    body->addWidget(m_sidePanel);
    m_sidePanel->setFixedWidth(320);
    m_sidePanel->layout()->addWidget(m_validation);
    QVBoxLayout* layout = makeColumn({makeToolbar()});
    layout->addLayout(body, 1);
    setLayout(layout);

    connect(&services.monitor, &Monitor::profilesChanged, this, &ProfilesPage::handleProfilesChanged);
    m_detect->setToolTip(tr("Log in, and detect the scheduler, queues, accounts and programs"));
    connect(m_detect, &QPushButton::clicked, this, &ProfilesPage::detect);
    connect(m_validation, &ValidationPanel::finished, this, &ProfilesPage::updateList);
    connect(m_validation, &ValidationPanel::launcherAccepted, this, [this](const QString& launcher) {
        m_editor->setValue("scheduler.mpi_launcher", launcher);
        save();
    });
    connect(m_importer, &ProfileImporter::imported, this, &ProfilesPage::handleImported);
    connect(m_importer, &ProfileImporter::failed, m_banner, &Banner::showError);
    connect(m_editor, &ProfileEditor::edited, this, &ProfilesPage::updateControls);
    connect(
        m_list, &QListWidget::itemSelectionChanged, this,
        [this] {
            const QString name = m_list->selectedKey();
            updateList(); // the selection changes only after confirmation
            if (!name.isEmpty() && name != newProfileKey)
                choose(name);
        },
        Qt::QueuedConnection);
}

template <typename Work, typename Done>
void ProfilesPage::modifyProfiles(const Work& work, const Done& done)
{
    m_busy = true;
    updateControls();
    m_services.background.runAction(
        this, [&backend = m_services.backend, work](const std::stop_token&) { return work(backend); },
        [this, done](const auto& result) {
            m_busy = false;
            m_services.monitor.reloadProfiles();
            result ? void(result.transform(done)) : m_banner->showError(result.error());
            updateControls();
        });
}

QWidget* ProfilesPage::makeToolbar()
{
    QPushButton* add = makeButton("newProfile", tr("New"));
    QPushButton* import = makeMenuButton("importProfile", tr("Import"));
    QPushButton* more = makeMenuButton("moreForProfile", tr("More"));
    import->menu()->addAction(tr("From a file…"), m_importer, &ProfileImporter::importFromDialog);
    import->menu()->addAction(tr("From the clipboard"), m_importer, &ProfileImporter::importFromClipboard);
    m_makeDefault = more->menu()->addAction(tr("Make it the default"), this, [this] {
        modifyProfiles(
            [name = m_title->text()](const Backend& backend) { return backend.profiles.setDefault(name); },
            [] {});
    });
    m_delete = more->menu()->addAction(tr("Delete…"), this, &ProfilesPage::confirmAndDelete);
    m_save->setShortcut(QKeySequence::Save);

    connect(add, &QPushButton::clicked, this, &ProfilesPage::startNewProfile);
    connect(m_duplicate, &QPushButton::clicked, this, &ProfilesPage::duplicate);
    connect(m_export, &QPushButton::clicked, this,
            [this] { (new ExportDialog(m_services, m_title->text(), this))->open(); });
    connect(m_revert, &QPushButton::clicked, this, [this] { open(m_stored ? m_stored->name : QString()); });
    connect(m_save, &QPushButton::clicked, this, &ProfilesPage::save);
    return makePanel(
        makeRow({add, m_duplicate, import, m_export, more, nullptr, m_unsaved, m_revert, m_save}, barMargins),
        "bottom");
}

void ProfilesPage::resizeEvent(QResizeEvent* event)
{
    // In a narrow window, the validation panel becomes a tab of the editor.
    const bool hasSidePanel = width() >= 1000;
    if (hasSidePanel == m_sidePanel->isHidden()) {
        if (hasSidePanel)
            m_sidePanel->layout()->addWidget(m_validation);
        else
            m_editor->addTab(m_validation, tr("Validation"));
        m_validation->setVisible(hasSidePanel);
        m_sidePanel->setVisible(hasSidePanel);
    }
    QWidget::resizeEvent(event);
}

void ProfilesPage::detect()
{
    const ConnectionSettings connection = m_editor->profile().connection;
    m_banner->showMessage(Banner::Neutral, {.message = tr("Querying %1…").arg(formatHostLabel(connection))});
    m_services.detectionCache.detect(
        m_editor->profile(), &m_services.prompter,
        [this, guard = QPointer(this), connection](const Result<DetectedEnvironment>& detected) {
            if (!guard)
                return;
            if (m_editor->profile().connection != connection)
                return m_banner->hide();
            if (!detected)
                return m_banner->showError(detected.error());
            m_editor->applyDetected(*detected);
            QStringList lines;
            for (const auto& [label, value] : detected->summary())
                lines << label + ": " + value;
            const bool runsOnHost = getScheduler(detected->scheduler).descriptor.runsOnHost;
            m_banner->showMessage(
                runsOnHost ? Banner::Warning : Banner::Good,
                {.message = runsOnHost ? tr("No scheduler was found, so jobs would run on the host itself.")
                                       : lines.first(),
                 .hint =
                     runsOnHost
                         ? tr("If the scheduler requires a module, load that in the shell set-up, and retry.")
                         : tr("The Jobs tab now lists its queues, accounts, modules and interpreters."),
                 .raw = lines.join('\n')});
        });
}

void ProfilesPage::duplicate()
{
    confirmDiscard([this] {
        Profile copy = m_editor->profile();
        copy.name = copy.name.left(59) + "-copy";
        open(std::nullopt);
        m_editor->load(copy, true);
        m_editor->focusField("name");
    });
}

void ProfilesPage::handleImported(const StoredProfile& stored, const QString& notice)
{
    if (!hasUnsavedChanges())
        open(stored);
    m_banner->showMessage(
        Banner::Good,
        {.message = tr("Imported %1.").arg(stored.name),
         .hint = notice.isEmpty() ? tr("Validate it to check that it works for your account.") : notice});
    Q_EMIT created(stored.name);
}

bool ProfilesPage::hasUnsavedChanges() const
{
    return (m_isNew || (m_stored && m_stored->profile)) && m_editor->isModified();
}

void ProfilesPage::confirmDiscard(const std::function<void()>& proceed)
{
    if (!hasUnsavedChanges())
        return proceed();
    showConfirmation(this, tr("Discard the changes to %1?").arg(m_title->text()),
                     tr("They have not been saved."), tr("Discard"), tr("Keep editing"), [this, proceed] {
                         open(m_stored ? m_stored->name : QString());
                         proceed();
                     });
}

void ProfilesPage::choose(const QString& name)
{
    confirmDiscard([this, name] { open(name); });
}

void ProfilesPage::startNewProfile()
{
    confirmDiscard([this] {
        open(std::nullopt);
        m_editor->focusField("name");
    });
}

void ProfilesPage::handleProfilesChanged()
{
    // A change on disk never overwrites unsaved edits; saving then reports the conflict.
    if (m_isNew || m_busy || hasUnsavedChanges()) {
        updateList();
        return updateControls();
    }
    const auto& profiles = m_services.monitor.profiles();
    if (m_stored && std::ranges::contains(profiles, *m_stored)) {
        updateList();
        return updateControls();
    }
    open(m_stored ? m_stored->name : QString());
}

void ProfilesPage::open(const QString& name)
{
    const auto& profiles = m_services.monitor.profiles();
    auto found = std::ranges::find(profiles, name, &StoredProfile::name);
    if (found == profiles.end())
        found = std::ranges::find(profiles, m_services.monitor.defaultProfile(), &StoredProfile::name);
    if (!profiles.empty())
        open(found == profiles.end() ? profiles.front() : *found);
}

void ProfilesPage::open(const std::optional<StoredProfile>& stored)
{
    m_stored = stored;
    m_isNew = !stored;
    const Profile blank{.scheduler = {.type = listSchedulerTypes().first()}};
    m_editor->setHidden(stored && !stored->profile);
    m_editor->load(stored ? stored->profile.value_or(blank) : blank, m_isNew);
    const QString warning = stored ? stored->warning() : QString();
    warning.isEmpty() ? m_banner->hide() : m_banner->showMessage(Banner::Warning, {.message = warning});
    updateList();
    m_connection->setProfile(stored);
}

void ProfilesPage::updateList()
{
    std::vector<TwoLineList::Item> items;
    for (const StoredProfile& stored : m_services.monitor.profiles()) {
        const bool isDefault = stored.name == m_services.monitor.defaultProfile();
        items.push_back({stored.name, isDefault ? tr("%1 (default)").arg(stored.name) : stored.name,
                         stored.profile
                             ? formatProfileDetail(*stored.profile, m_validation->summary(*stored.profile))
                             : tr("Broken file"),
                         stored.profile ? "" : "redDot"});
    }
    if (m_isNew)
        items.push_back({newProfileKey, tr("New profile"), tr("Not saved yet")});
    m_list->setItems(items);
    m_list->selectKey(m_stored ? m_stored->name : newProfileKey);
}

void ProfilesPage::updateControls()
{
    const Profile& profile = m_editor->profile();
    const bool changed = hasUnsavedChanges();
    m_title->setText(m_stored ? m_stored->name : profile.name.isEmpty() ? tr("New profile") : profile.name);
    m_description->setText(profile.description);
    m_unsaved->setVisible(changed);
    m_revert->setText(m_isNew ? tr("Discard") : tr("Revert"));
    m_revert->setEnabled(changed || m_isNew);
    m_save->setEnabled((changed || m_isNew) && !m_busy);
    m_validation->setProfile(!m_editor->isHidden() && m_editor->isValid() ? std::optional(profile)
                                                                          : std::nullopt);
    m_detect->setVisible(!m_editor->isHidden() && !profile.connection.isLocal());
    m_duplicate->setEnabled(m_stored && m_stored->profile);
    m_export->setEnabled(m_stored && m_stored->profile && !changed);
    m_makeDefault->setEnabled(m_stored && m_stored->profile &&
                              m_stored->name != m_services.monitor.defaultProfile());
    m_delete->setEnabled(m_stored && (m_stored->bytes || !m_stored->profile));
}

void ProfilesPage::save()
{
    if (!m_editor->check())
        return;
    modifyProfiles([profile = m_editor->profile(), original = m_stored](
                       const Backend& backend) { return backend.saveProfile(original, profile); },
                   [this, wasNew = m_isNew](const Backend::Saved& saved) {
                       open(saved.stored);
                       if (!saved.notice.isEmpty())
                           m_banner->showMessage(Banner::Warning, {.message = saved.notice});
                       m_connection->triggerAction(); // logging in immediately tests the settings
                       if (wasNew)
                           Q_EMIT created(saved.stored.name);
                   });
}

void ProfilesPage::confirmAndDelete()
{
    const QString name = m_title->text();
    const int activeJobCount = m_jobs.totals().activeJobs.value(name);
    QString detail = name == makeBuiltInProfile().name ? tr("It is reset to its built-in settings.")
                                                       : tr("Its jobs and their directories are kept.");
    if (activeJobCount > 0)
        detail += ' ' + tr("Active jobs (%1) keep running, and are still tracked.").arg(activeJobCount);
    showConfirmation(
        this, tr("Delete the profile %1?").arg(name), detail, tr("Delete"), tr("Keep it"), [this, name] {
            modifyProfiles([name](const Backend& backend) { return backend.profiles.remove(name); },
                           [this] { open(makeBuiltInProfile().name); });
        });
}

} // namespace bd
