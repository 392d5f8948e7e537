#include "ui/launcher/job_form.h"

#include "backend/formats/job_directory.h"
#include "backend/schedulers/limits.h"
#include "ui/theme.h"

namespace bd {
namespace {

QWidget* makeSectionHeading(const QString& text)
{
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 4, 0, 8);
    return heading;
}

QStringList getCommonKeys()
{
    return {"job.time_limit", "job.pool_idle", "job.queue", "task.cpus", "task.memory"};
}

QStringList getAdvancedKeys()
{
    QStringList keys{"job.workdir", "task.gpus"};
    for (const bool isSchedulerField : {false, true}) {
        for (const Field& field : fields()) {
            if (!field.flag.isEmpty() && field.type != Field::LocalFiles &&
                (field.section() == "scheduler") == isSchedulerField &&
                !(getCommonKeys() + keys).contains(field.key))
                keys << field.key;
        }
    }
    return keys;
}

// Returns whether the field `key` applies: an open pool has no command fields, and a pooled job no resource
// fields.
bool appliesToPoolMode(const QString& key, const JobRequest& request)
{
    if (request.open)
        return !PooledExecution::allowsField(key) || key == "job.environment";
    return request.on.isEmpty() ? key != "job.pool_idle" : PooledExecution::allowsField(key);
}

} // namespace

JobForm::JobForm(Services& services) : m_services(services)
{
    m_profileChoice->setObjectName("jobProfile");
    setFocusProxy(m_work);
    auto* identityRows = new FormRows;
    m_profileRow = identityRows->addRow(tr("Profile"), m_profileChoice);
    identityRows->addRow(tr("Name"), m_name).hint->setFixedHeight(12);
    for (const QStringList& keys : {QStringList{"job.attached_files"}, getCommonKeys(), getAdvancedKeys()}) {
        std::vector<const Field*> formFields;
        std::ranges::transform(keys, std::back_inserter(formFields), findField);
        connect(m_forms.emplace_back(new FieldForm(formFields, "new.")), &FieldForm::edited, this,
                &JobForm::refresh);
    }
    m_dependencyRows = makeDependencyRows();
    m_workRows = makePanel(makeColumn(
        {makeSectionHeading(tr("What to run")), m_work, m_kind.inputs, m_forms[0], m_kind.profiling}));
    m_resourceRows = makePanel(
        makeColumn({makeSectionHeading(tr("Resources")), m_kind.ranks, m_kind.pool.size, m_forms[1]}));
    QWidget* more = makePanel(makeColumn({m_forms[2], m_dependencyRows}));
    setLayout(makeColumn({m_kind.cards, identityRows, m_kind.pool.choice, m_workRows, m_resourceRows,
                          makeMoreButton(more), more, nullptr},
                         {18, 12, 20, 8}));
    more->hide();

    auto* workdir = static_cast<QLineEdit*>(m_forms[2]->editor("job.workdir"));
    addChooser(workdir, ChooserLocation::Remote, tr("Choose a directory on the cluster"), [this, workdir] {
        browse(RemoteBrowser::Directory, [workdir](const QString& path) { workdir->setText(path); });
    })->setObjectName("action.browseWorkdir");
    connect(m_work, &WorkForm::remoteFileRequested, this, [this, workdir] {
        // A remote file runs in its own directory.
        browse(RemoteBrowser::File, [this, workdir](const QString& path) {
            workdir->setText(path.section('/', 0, -2).leftJustified(1, '/'));
            m_work->setFile(path.section('/', -1));
            m_more->setChecked(true);
        });
    });
    connect(m_profileChoice, &QComboBox::textActivated, this,
            [this](const QString& name) { m_preferredProfile = name; });
    connect(m_profileChoice, &QComboBox::currentIndexChanged, this, &JobForm::refresh);
    connect(&services.detectionCache, &DetectionCache::changed, this, &JobForm::refresh);
    connect(&services.monitor, &Monitor::jobsChanged, &m_kind.pool, &PoolForm::updateOpenPools);
    connect(m_work, &WorkForm::edited, this, &JobForm::refresh);
    connect(&m_kind, &KindForm::edited, this, &JobForm::refresh);
    connect(m_hold, &QCheckBox::toggled, this, &JobForm::refresh);
    for (const QLineEdit* line : {m_name, m_after, m_afterAny})
        connect(line, &QLineEdit::textChanged, this, &JobForm::refresh);
}

QWidget* JobForm::makeDependencyRows()
{
    auto* rows = new FormRows;
    m_hold->setObjectName("jobHold");
    m_afterRows = {rows->addRow(tr("After success of"), m_after),
                   rows->addRow(tr("After the end of"), m_afterAny)};
    m_afterRows[0].setHint(tr("If one of these jobs fails, this one is cancelled"));
    m_afterRows[1].setHint(tr("Starts after these jobs end, in any state"));
    m_holdRow = rows->addRow({}, m_hold);
    m_hold->setAccessibleName(m_hold->text());
    return rows;
}

QWidget* JobForm::makeMoreButton(QWidget* more)
{
    m_more->setCheckable(true);
    m_more->setIconSize({12, 12});
    m_more->setIcon(Theme::icon("right", "accent"));
    connect(m_more, &QPushButton::toggled, this, [this, more](bool open) {
        m_more->setIcon(Theme::icon(open ? "down" : "right", "accent"));
        more->setVisible(open);
    });
    return makePanel(makeRow({m_more, nullptr}, {0, 0, 0, 8}));
}

void JobForm::browse(RemoteBrowser::SelectionMode mode, const std::function<void(const QString&)>& onSelected)
{
    const QString enteredWorkdir = m_forms[2]->editor("job.workdir")->property("text").toString();
    auto* browser =
        new RemoteBrowser(m_services, withDefaults(m_profile).connection, mode,
                          enteredWorkdir.isEmpty() ? m_profile.job.workdir : enteredWorkdir, this);
    connect(browser, &RemoteBrowser::chosen, this, onSelected);
    browser->open();
}

void JobForm::setProfiles(const std::vector<StoredProfile>& profiles, const QString& fallback)
{
    {
        const QSignalBlocker blocker(m_profileChoice);
        // A change of the default profile must not move a partly entered job to another cluster.
        if ((m_request || !m_request.error().message.isEmpty()) && m_preferredProfile.isEmpty())
            m_preferredProfile = m_profileChoice->currentText();
        m_profiles = profiles;
        m_profileChoice->clear();
        for (const StoredProfile& stored : profiles)
            m_profileChoice->addItem(stored.name);
        const int preferred = m_profileChoice->findText(m_preferredProfile);
        m_profileChoice->setCurrentIndex(preferred >= 0 ? preferred
                                                        : std::max(m_profileChoice->findText(fallback), 0));
    }
    refresh();
}

void JobForm::preferProfile(const QString& name)
{
    m_preferredProfile = name;
    m_profileChoice->setCurrentText(name);
}

void JobForm::load(const JobRequest& request)
{
    // Hiding the focused field would move the focus and scroll the form.
    m_name->setFocus();
    m_directory = request.currentDirectory;
    m_kind.load(request);
    m_work->load(request);
    for (FieldForm* form : m_forms)
        form->setInputValues(request.fieldOverrides);
    m_name->setText(request.name);
    m_after->setText(request.after.join(' '));
    m_afterAny->setText(request.afterAny.join(' '));
    m_hold->setChecked(request.hold);
    m_more->setChecked(request.hold || !(request.after + request.afterAny).isEmpty() ||
                       std::ranges::any_of(getAdvancedKeys(), [&](const QString& key) {
                           return request.fieldOverrides.contains(key);
                       }));
    if (!request.profile.isEmpty())
        preferProfile(request.profile);
    refresh();
}

void JobForm::runOn(const Job& pool)
{
    preferProfile(pool.profile);
    m_kind.setKind(JobKind::Pool);
    m_kind.pool.choose(pool.label());
}

void JobForm::updateFromSpec(const JobSpec* spec)
{
    m_kind.updateFromSpec(spec);
    std::vector<Attachment> files = spec ? spec->files : std::vector<Attachment>();
    std::erase_if(files, [](const Attachment& file) {
        return file.isInternal() || file.name.endsWith(".functions") || file.size == 0;
    });
    const size_t count = files.size();
    m_forms[0]->setFieldHint("job.attached_files",
                             m_fileSummary =
                                 count == 0 ? findField("job.attached_files")->help
                                            : (count == 1 ? tr("%L1 file will be uploaded, %2 in total")
                                                          : tr("%L1 files will be uploaded, %2 in total"))
                                                  .arg(count)
                                                  .arg(locale().formattedDataSize(getTotalSize(files), 0)));
    if (spec && spec->getScript())
        m_name->setPlaceholderText(spec->allocation.name);
}

Result<> JobForm::storeFields(JobRequest& request, const QStringList& unsupportedFieldKeys)
{
    Profile overrides{.connection = m_profile.connection, .scheduler = {.type = m_profile.scheduler.type}};
    Profile combined = m_profile;
    std::vector<FieldProblem> problems;
    for (const FieldForm* form : m_forms) {
        problems.append_range(form->store(overrides));
        form->store(combined);
    }
    const auto applies = [&](const Field& field) {
        return field.appliesTo(overrides) && appliesToPoolMode(field.key, request) &&
               !(unsupportedFieldKeys.contains(field.key) && field.get(combined).isEmpty());
    };
    std::erase_if(problems, [&](const FieldProblem& problem) { return !applies(*findField(problem.key)); });
    Result<> valid = problems.empty() ? Result<>()
                                      : fail(Error::BadInput, findField(problems.front().key)->label + ": " +
                                                                  problems.front().error.message);

    const DetectedEnvironment* detected = !m_profile.name.isEmpty() && isVisible()
                                              ? m_services.detectionCache.getEnvironment(m_profile)
                                              : nullptr;
    if (detected)
        problems.append_range(checkQueueLimits(combined, detected->clusterInfo));
    for (FieldForm* form : m_forms) {
        form->refresh(overrides, problems, &m_profile);
        form->showDetected(detected, combined);
    }
    if (!m_fileSummary.isEmpty())
        m_forms[0]->setFieldHint("job.attached_files", m_fileSummary);
    for (const Field& field : fields()) {
        for (FieldForm* form : m_forms) {
            if (!applies(field))
                form->hideField(field.key);
        }
        if (const QStringList values = field.get(overrides);
            !field.flag.isEmpty() && applies(field) && !values.isEmpty())
            request.fieldOverrides[field.key] = values;
    }
    return valid;
}

// An unsupported field stays visible if it has a value, next to the reason why it is rejected.
void JobForm::updateAvailableOptions(const Capabilities& capabilities)
{
    m_kind.updateAvailableOptions(capabilities);
    for (const FormRows::Row& row : m_afterRows)
        row.setVisible(capabilities.dependencySupport != Capabilities::Never ||
                       !(m_after->text() + m_afterAny->text()).isEmpty());
    m_holdRow.setVisible((capabilities.supportsAction(Action::Hold) && capabilities.holdsAtSubmit) ||
                         m_hold->isChecked());
}

void JobForm::refresh()
{
    if (m_profileChoice->currentIndex() < 0)
        return;
    const Result<Profile>& profile = m_profiles.at(m_profileChoice->currentIndex()).profile;
    m_profile = profile.value_or(Profile());
    m_profileRow.setHint(
        profile ? tr("%1 on %2").arg(getDescriptor(*profile).title, formatHostLabel(profile->connection))
                : profile.error().text(),
        !profile);
    if (profile && !m_directory.isEmpty())
        m_profileRow.setHint(
            tr("%1. The job’s files are in %2")
                .arg(m_profileRow.hint->text(), QString(m_directory).replace(QDir::homePath() + '/', "~/")));
    const Profile settings = withDefaults(m_profile);
    const Capabilities capabilities = profile ? getProfileCapabilities(settings) : Capabilities();
    updateAvailableOptions(capabilities);
    static const QRegularExpression separators(R"([\s,]+)");
    JobRequest request{
        .name = m_name->text().trimmed(), .currentDirectory = m_directory, .profile = m_profile.name};
    m_kind.pool.store(request, m_profile, m_kind.kind() == JobKind::Pool);
    const bool isUnix = !settings.connection.isWindows;
    m_work->updateAvailableOptions(isUnix && m_kind.kind() != JobKind::Pool, isUnix);
    m_workRows->setHidden(request.open);
    for (QWidget* rows : {m_resourceRows, m_dependencyRows})
        rows->setVisible(request.on.isEmpty());
    m_more->setText(request.on.isEmpty() ? request.open ? tr("GPUs, modules and more")
                                                        : tr("Working directory, GPUs, modules and more")
                                         : tr("Working directory, timeout and more"));
    if (request.on.isEmpty()) {
        request.after = m_after->text().split(separators, Qt::SkipEmptyParts);
        request.afterAny = m_afterAny->text().split(separators, Qt::SkipEmptyParts);
        request.hold = m_hold->isChecked();
    }
    // Each call also updates its rows, so all run even after an error.
    const std::array results{profile.transform([](const Profile&) {}),
                             request.open ? Result<>() : m_work->store(request, m_kind.hasTasks()),
                             m_kind.store(request, m_profile),
                             storeFields(request, capabilities.unsupportedFieldKeys)};
    m_name->setPlaceholderText(request.open ? tr("pool") : m_work->defaultName());
    const auto* firstError = std::ranges::find(results, false, &Result<>::has_value);
    m_request = firstError == results.end() ? Result<JobRequest>(request) : fail(*firstError);
    Q_EMIT changed();
}

} // namespace bd
