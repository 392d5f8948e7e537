#include "ui/profiles/import_dialog.h"

#include "backend/importers/importers.h"
#include "backend/profiles/profile_yaml.h"
#include "ui/theme.h"

namespace bd {

ImportDialog::ImportDialog(Draft draft, int remainingCount, std::vector<StoredProfile> existing,
                           QWidget* parent)
    : QDialog(parent), m_draft(std::move(draft)), m_existing(std::move(existing))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Import a profile"));
    resize(QSize(960, 620).boundedTo(parent->window()->size() - QSize(40, 30)));
    std::vector<const Field*> formFields;
    for (const Field& field : fields()) {
        if (field.key == "name" || m_draft.missing.contains(field.key) ||
            (field.personal && field.type != Field::Script))
            formFields.push_back(&field);
    }
    m_form = new FieldForm(formFields, "import.");
    m_form->load({.name = m_draft.profile.name});
    // The file may come from another user, so show these values in editable fields.
    if (!findExistingProfile(m_draft.profile.name))
        m_form->applyChanges({}, {.connection = {.user = m_draft.profile.connection.user},
                                  .job = {.email = m_draft.profile.job.email}});
    m_draft.profile.connection.user.clear();
    m_draft.profile.job.email.clear();
    m_trust->setObjectName("trustImport");
    QPushButton* cancel = makeButton("cancelImport", tr("Cancel"));

    QHBoxLayout* body = makeRow({});
    body->setSpacing(20);
    QLabel* omittedTitle = makeLabel(tr("Not imported"), "heading");
    QPlainTextEdit* omittedView = makeCodeView("importLeft", omittedTitle->text());
    omittedView->setPlainText(m_draft.skippedSettings.join('\n'));
    omittedView->setFont(Theme::scaledFont(0.92));
    omittedView->setMaximumHeight(130);
    body->addLayout(makeColumn({makeLabel(tr("Your personal settings"), "heading"),
                                makeScrollArea(makePanel(makeColumn({m_form, nullptr}, {0, 0, 6, 0}))),
                                omittedTitle, omittedView},
                               {}, 8),
                    1);
    body->addLayout(makeColumn({m_previewTitle, m_preview, m_commandsTitle, m_commands, m_trust}, {}, 8), 1);
    QPushButton* skip = makeButton("skipImport", tr("Skip (%1 more)").arg(remainingCount));
    QVBoxLayout* layout = makeColumn({m_banner}, {20, 16, 20, 16}, 12);
    layout->insertLayout(
        0,
        makeRow({makeLabel(tr("Import %1").arg(m_draft.profile.name), "title"),
                 makeLabel(m_draft.source.isEmpty() ? QString() : tr("from %1").arg(m_draft.source), "muted"),
                 nullptr}));
    layout->addLayout(body, 1);
    layout->addLayout(makeRow({nullptr, cancel, skip, m_accept}));
    setLayout(layout);
    skip->setHidden(remainingCount == 0);
    omittedTitle->setHidden(m_draft.skippedSettings.isEmpty());
    omittedView->setHidden(m_draft.skippedSettings.isEmpty());
    m_accept->setDefault(true);
    refresh();

    connect(m_form, &FieldForm::edited, this, &ImportDialog::refresh);
    connect(m_trust, &QCheckBox::toggled, this, &ImportDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(skip, &QPushButton::clicked, this, &QDialog::reject);
    connect(skip, &QPushButton::clicked, this, &ImportDialog::skipped);
    connect(m_accept, &QPushButton::clicked, this, &QDialog::accept);
}

std::optional<StoredProfile> ImportDialog::findExistingProfile(const QString& name) const
{
    const auto match = std::ranges::find_if(m_existing, [&](const StoredProfile& stored) {
        return stored.name.compare(name, Qt::CaseInsensitive) == 0;
    });
    return match == m_existing.end() ? std::nullopt : std::optional(*match);
}

void ImportDialog::refresh()
{
    Profile named = m_draft.profile;
    std::vector<FieldProblem> problems = m_form->store(named);
    m_original = findExistingProfile(named.name);
    if (m_original && !m_original->profile)
        problems.push_back({"name", {.message = tr("A broken profile has this name. Choose another.")}});

    // The user's input is trusted, so it is applied after the imported settings.
    const Profile* existing = m_original && m_original->profile ? &*m_original->profile : nullptr;
    const Import import((existing ? completeDraft(m_draft, *existing) : m_draft).profile, existing);
    const Profile inherited = import.result(m_trust->isChecked());
    m_result = inherited;
    m_form->store(m_result);
    m_result.name = m_original ? m_original->name : named.name;
    problems.append_range(checkCrossFieldRules(m_result));
    m_form->refresh(m_result, problems, &inherited);

    const QStringList differences = import.differences(m_result);
    m_previewTitle->setText(m_original ? tr("What changes") : tr("The profile"));
    if (m_original)
        m_preview->setPlainText(differences.isEmpty() ? tr("Nothing.") : differences.join('\n'));
    else
        m_preview->setPlainText(QString::fromUtf8(profileToYaml(m_result)));
    m_commands->setPlainText(import.commands().join('\n'));
    for (QWidget* part : std::initializer_list<QWidget*>{m_commandsTitle, m_commands, m_trust})
        part->setHidden(import.commands().isEmpty());
    m_dropsCommands = !m_trust->isChecked() && !import.commands().isEmpty();
    m_banner->showMessage(
        Banner::Warning,
        {.message = tr("You already have a profile named %1.").arg(m_result.name),
         .hint = tr("Update changes it and keeps your personal settings. To have both, type another name.")});
    m_banner->setHidden(!m_original);
    m_accept->setText(m_original ? tr("Update") : tr("Import"));
    m_accept->setEnabled(problems.empty());
}

} // namespace bd
