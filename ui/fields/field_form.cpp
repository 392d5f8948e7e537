#include "ui/fields/field_form.h"

#include "backend/schedulers/limits.h"
#include "ui/widgets.h"

namespace bd {
namespace {

QString getPlaceholder(const Field& field, const Profile& profile, const Profile* inherited)
{
    const QString value = inherited ? field.line(*inherited).simplified() : QString();
    if (!value.isEmpty())
        return (field.isList() ? FieldForm::tr("Added to the profile’s %1")
                               : FieldForm::tr("%1 (from the profile)"))
            .arg(value);
    const QString defaultText = field.getDefaults(profile).join(' ');
    return defaultText.isEmpty() ? field.unsetDescription : defaultText;
}

} // namespace

void FormRows::Row::setVisible(bool visible) const
{
    label->setVisible(visible);
    editor->setVisible(visible);
    hint->setVisible(visible);
}

void FormRows::Row::setHint(const QString& text, bool invalid) const
{
    hint->setText(text);
    editor->setAccessibleDescription(text);
    setStyleProperty(hint, "invalid", invalid);
    setStyleProperty(editor, "invalid", invalid);
}

FormRows::FormRows()
{
    m_grid->setContentsMargins({});
    m_grid->setHorizontalSpacing(12);
    m_grid->setVerticalSpacing(0);
    m_grid->setColumnMinimumWidth(0, fontMetrics().averageCharWidth() * 19);
    m_grid->setColumnStretch(1, 1);
    setMaximumWidth(fontMetrics().averageCharWidth() * 110);
}

FormRows::Row FormRows::addRow(const QString& label, QWidget* editor)
{
    const Row row{makeLabel(label), editor, makeLabel({}, "hint")};
    row.label->setBuddy(editor);
    row.label->setContentsMargins(0, 6, 0, 0);
    row.hint->setWordWrap(true);
    row.hint->setMinimumWidth(1);
    row.hint->setContentsMargins(1, 3, 0, 9);
    editor->setAccessibleName(label);
    const int line = m_grid->rowCount();
    m_grid->addWidget(row.label, line, 0, Qt::AlignRight | Qt::AlignTop);
    m_grid->addWidget(editor, line, 1);
    m_grid->addWidget(row.hint, line + 1, 1);
    return row;
}

QWidget* FormRows::addHeading(const QString& text)
{
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 8, 0, 8);
    m_grid->addWidget(heading, m_grid->rowCount(), 0, 1, 2);
    return heading;
}

FieldForm::FieldForm(const std::vector<const Field*>& fields, const QString& prefix)
{
    for (const Field* field : fields) {
        if (prefix.isEmpty() && !field->heading.isEmpty())
            m_headings.emplace_back(field, addHeading(field->heading));
        auto editor = FieldEditor::make(*field, [this] { Q_EMIT edited(); });
        editor->widget()->setObjectName(prefix + field->key);
        const Row row = addRow(field->label, editor->widget());
        auto empty = editor->values();
        m_entries.push_back({field, std::move(editor), row, std::move(empty)});
    }
}

void FieldForm::load(const Profile& profile)
{
    for (Entry& entry : m_entries) {
        entry.editor->setValues(entry.field->get(profile));
        entry.loaded = entry.editor->values();
    }
}

void FieldForm::setInputValues(const QMap<QString, QStringList>& values)
{
    for (const Entry& entry : m_entries)
        entry.editor->setValues(values.value(entry.field->key));
}

std::vector<FieldProblem> FieldForm::store(Profile& profile) const
{
    std::vector<FieldProblem> problems;
    for (const Entry& entry : m_entries) {
        // An editor may not represent a value exactly, so unedited fields are not written back.
        const auto input = entry.editor->values();
        const auto set = input.and_then([&](const QStringList& values) {
            return input == entry.loaded ? Result<>() : entry.field->set(profile, values);
        });
        if (!set)
            problems.push_back({entry.field->key, set.error()});
    }
    return problems;
}

bool FieldForm::refresh(const Profile& profile, const std::vector<FieldProblem>& problems,
                        const Profile* inherited)
{
    for (const auto& [field, heading] : m_headings)
        heading->setVisible(field->appliesTo(profile));
    bool hasProblem = false;
    for (const auto& [field, editor, row, loaded] : m_entries) {
        const auto problem = std::ranges::find(problems, field->key, &FieldProblem::key);
        const bool invalid = problem != problems.end();
        const QString displayValue = field->toDisplayString(profile);
        row.setVisible(invalid || field->appliesTo(profile));
        row.label->setText(profile.scheduler.type.isEmpty()
                               ? field->label
                               : getDescriptor(profile).fieldLabels.value(field->key, field->label));
        row.editor->setAccessibleName(row.label->text());
        row.setHint(invalid                  ? problem->error.text()
                    : displayValue.isEmpty() ? field->help
                                             : displayValue,
                    invalid);
        editor->setPlaceholder(getPlaceholder(*field, profile, inherited));
        hasProblem |= invalid;
    }
    return hasProblem;
}

void FieldForm::suggest(const QString& key, const QStringList& values)
{
    for (const Entry& entry : m_entries) {
        if (entry.field->key == key)
            entry.editor->suggest(values);
    }
}

void FieldForm::showDetected(const DetectedEnvironment* detected, const Profile& settings)
{
    const Queue* queue = detected ? findSelectedQueue(settings, detected->clusterInfo) : nullptr;
    for (const Entry& entry : m_entries) {
        if (entry.field->section() != "connection")
            entry.editor->suggest(detected ? detected->getFieldChoices(entry.field->key) : QStringList());
    }
    if (queue)
        setFieldHint("job.queue", tr("%1 allows %2").arg(queue->name, formatLimits(*queue)));
}

void FieldForm::setFieldPlaceholder(const QString& key, const QString& text)
{
    for (const Entry& entry : m_entries) {
        if (entry.field->key == key)
            entry.editor->setPlaceholder(text);
    }
}

void FieldForm::setFieldHint(const QString& key, const QString& text)
{
    for (const Entry& entry : m_entries) {
        if (entry.field->key == key && !entry.row.editor->property("invalid").toBool())
            entry.row.setHint(text);
    }
}

void FieldForm::applyChanges(const Profile& before, const Profile& after)
{
    for (const Entry& entry : m_entries) {
        if (entry.field->get(before) != entry.field->get(after))
            entry.editor->setValues(entry.field->get(after));
    }
    Q_EMIT edited();
}

void FieldForm::hideField(const QString& key)
{
    for (const Entry& entry : m_entries) {
        if (entry.field->key == key)
            entry.row.setVisible(false);
    }
}

QWidget* FieldForm::editor(const QString& key) const
{
    const auto entry = std::ranges::find(m_entries, key, [](const Entry& item) { return item.field->key; });
    return entry == m_entries.end() ? nullptr : entry->row.editor;
}

} // namespace bd
