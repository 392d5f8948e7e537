#include "ui/fields/field_editor.h"

#include "ui/fields/rows_editor.h"
#include "ui/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QPlainTextEdit>

namespace bd {
namespace {

using EditedCallback = std::function<void()>;

class LineEditor : public FieldEditor {
public:
    LineEditor(const Field& field, const EditedCallback& edited)
    {
        QObject::connect(m_line, &QLineEdit::textChanged, m_line, edited);
        if (field.type == Field::LocalFile)
            enableLocalFileInput(m_line, field.label, QDir::home().filePath(".ssh"));
    }

    QWidget* widget() override { return m_line; }
    [[nodiscard]] Result<QStringList> values() const override { return QStringList{m_line->text()}; }
    void setValues(const QStringList& values) override
    {
        const QSignalBlocker blocker(m_line);
        m_line->setText(values.value(0));
        m_line->setCursorPosition(0);
    }
    void setPlaceholder(const QString& text) override { m_line->setPlaceholderText(text); }
    void suggest(const QStringList& choices) override { setSuggestions(m_line, choices); }

private:
    QLineEdit* m_line = new QLineEdit;
};

class ScriptEditor : public FieldEditor {
public:
    explicit ScriptEditor(const EditedCallback& edited)
    {
        m_text->setProperty("role", "editor");
        m_text->setFont(Theme::fixedFont());
        m_text->setTabChangesFocus(true);
        QObject::connect(m_text, &QPlainTextEdit::textChanged, m_text, edited);
        const auto updateHeight = [text = m_text](const QSizeF& lines) {
            text->setFixedHeight(text->fontMetrics().lineSpacing() * std::clamp(int(lines.height()), 2, 10) +
                                 14);
        };
        QObject::connect(m_text->document()->documentLayout(),
                         &QAbstractTextDocumentLayout::documentSizeChanged, m_text, updateHeight);
        updateHeight({});
    }

    QWidget* widget() override { return m_text; }
    [[nodiscard]] Result<QStringList> values() const override { return QStringList{m_text->toPlainText()}; }
    void setValues(const QStringList& values) override
    {
        const QSignalBlocker blocker(m_text);
        m_text->setPlainText(values.value(0));
    }
    void setPlaceholder(const QString& text) override { m_text->setPlaceholderText(text); }

private:
    QPlainTextEdit* m_text = new QPlainTextEdit;
};

class ChoiceEditor : public FieldEditor {
public:
    ChoiceEditor(const Field& field, const EditedCallback& edited)
    {
        if (!field.unsetDescription.isEmpty())
            m_box->addItem(field.unsetDescription, QString());
        for (const QString& value : field.choices)
            m_box->addItem(value, value);
        m_box->setPlaceholderText(tr("Choose one"));
        QObject::connect(m_box, &QComboBox::currentIndexChanged, m_box, edited);
    }

    QWidget* widget() override { return m_box; }
    [[nodiscard]] Result<QStringList> values() const override
    {
        return QStringList{m_box->currentData().toString()};
    }
    void setValues(const QStringList& values) override
    {
        const QSignalBlocker blocker(m_box);
        m_box->setCurrentIndex(m_box->findData(values.value(0)));
    }

private:
    QComboBox* m_box = new QComboBox;
};

class SwitchEditor : public FieldEditor {
public:
    SwitchEditor(const Field& field, const EditedCallback& edited) : m_defaultValue(field.defaultValue)
    {
        m_box->setMinimumHeight(m_box->fontMetrics().height() + 12);
        QObject::connect(m_box, &QCheckBox::clicked, m_box, edited);
    }

    QWidget* widget() override { return m_box; }
    [[nodiscard]] Result<QStringList> values() const override
    {
        return QStringList{m_box->isChecked() ? "true" : "false"};
    }
    void setValues(const QStringList& values) override
    {
        m_box->setChecked(values.value(0, m_defaultValue) == "true");
    }

private:
    QString m_defaultValue;
    QCheckBox* m_box = new QCheckBox;
};

} // namespace

std::unique_ptr<FieldEditor> FieldEditor::make(const Field& field, const EditedCallback& edited)
{
    std::unique_ptr<FieldEditor> editor;
    if (field.isList())
        editor = std::make_unique<RowsEditor>(field, edited);
    else if (field.type == Field::Script)
        editor = std::make_unique<ScriptEditor>(edited);
    else if (field.type == Field::Choice)
        editor = std::make_unique<ChoiceEditor>(field, edited);
    else if (field.type == Field::Switch)
        editor = std::make_unique<SwitchEditor>(field, edited);
    else
        editor = std::make_unique<LineEditor>(field, edited);
    editor->setValues({});
    return editor;
}

} // namespace bd
