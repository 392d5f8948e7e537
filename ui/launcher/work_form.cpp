#include "ui/launcher/work_form.h"

#include "core/shell_words.h"
#include "ui/file_dialogs.h"
#include "ui/theme.h"
#include "ui/widgets.h"

#include <QDir>

namespace bd {
namespace {

QString formatArguments(const QStringList& command)
{
    QStringList quoted;
    for (const QString& argument : command.mid(1, 6))
        quoted << "“" + argument.left(40) + "”";
    if (command.size() > 7)
        quoted << "…";
    return quoted.isEmpty() ? WorkForm::tr("Runs %1").arg(command.value(0))
                            : WorkForm::tr("Runs %1 with %2").arg(command.first(), quoted.join(", "));
}

} // namespace

WorkForm::WorkForm()
{
    QHBoxLayout* chips = makeChips(
        m_modes, "jobMode", {tr("Command"), tr("Script"), tr("Python"), tr("Octave / MATLAB"), tr("List")});
    chips->addStretch(1);
    chips->setContentsMargins(0, 3, 0, 0);
    m_modeRow = addRow(tr("Run"), makePanel(chips));
    m_commandRow = addRow(tr("Command"), m_command);
    m_shellRow = addRow({}, m_inShell);
    m_fileRow = addRow(tr("File"), m_file);
    m_argumentsRow = addRow(tr("Arguments"), m_arguments);
    m_arrayRow = addRow(tr("Array"), m_array);
    m_array->setPlaceholderText(tr("From the script"));
    m_arrayRow.setHint(tr("Indices that replace the script’s array, such as 0-9 or 3,7-9%2"));
    m_shellRow.hint->setFixedHeight(12);
    m_inShell->setObjectName("jobInShell");
    m_inShell->setAccessibleName(m_inShell->text());
    m_modes.button(Listed)->hide();
    for (QLineEdit* line : {m_command, m_arguments})
        line->setFont(Theme::fixedFont());
    setFocusProxy(m_command);

    addChooser(m_file, ChooserLocation::Remote, tr("Choose a file on the cluster"), [this] {
        Q_EMIT remoteFileRequested();
    })->setObjectName("action.browseFile");
    addChooser(m_file, ChooserLocation::Local, tr("Choose a file on this computer"), [this] {
        chooseFile(this, tr("The file to run"), QDir::homePath(),
                   [this](const QString& path) { setFile(path); });
    });
    acceptDroppedFiles(m_file, [this](const QStringList& paths) { setFile(paths.first()); });
    connect(&m_modes, &QButtonGroup::idClicked, this, [this](int mode) {
        // Hiding the focused field would move the focus further down the form.
        const bool hadFocus = m_command->hasFocus() || m_file->hasFocus();
        Q_EMIT edited();
        if (hadFocus && mode != Listed)
            (mode == Command ? m_command : m_file)->setFocus();
    });
    connect(m_command, &QLineEdit::textChanged, this, &WorkForm::handleCommandEdit);
    connect(m_file, &QLineEdit::textChanged, this, &WorkForm::handleFileEdit);
    connect(m_arguments, &QLineEdit::textChanged, this, &WorkForm::edited);
    connect(m_array, &QLineEdit::textChanged, this, &WorkForm::edited);
    connect(m_inShell, &QCheckBox::clicked, this, [this] {
        m_userChoseShell = true;
        Q_EMIT edited();
    });
}

void WorkForm::load(const JobRequest& request)
{
    const QSignalBlocker blocker(this);
    const QStringList& arguments = request.command;
    const bool isScript = !request.script.isEmpty();
    const bool inShell = !isScript && arguments.size() == 3 && arguments[0] == "bash" && arguments[1] == "-c";
    m_command->setText(isScript ? QString() : inShell ? arguments[2] : joinShellArguments(arguments));
    m_command->setCursorPosition(0);
    m_inShell->setChecked(inShell);
    m_userChoseShell = inShell;
    m_listedTasks = request.tasks;
    m_modes.button(Listed)->setHidden(m_listedTasks.empty());
    m_modes
        .button(isScript                      ? Script
                : !request.function.isEmpty() ? Python
                : m_listedTasks.empty()       ? Command
                                              : Listed)
        ->setChecked(true);
    m_file->setText(request.script + request.function);
    handleFileEdit();
    m_array->setText(request.array);
    m_arguments->setText(isScript ? joinShellArguments(arguments) : request.arguments);
}

void WorkForm::handleCommandEdit()
{
    m_userChoseShell &= !m_command->text().isEmpty();
    if (const auto arguments = splitShellArguments(m_command->text()); arguments && !m_userChoseShell)
        m_inShell->setChecked(!arguments->shellSyntax.isEmpty());
    Q_EMIT edited();
}

// The file extension determines the function's language.
void WorkForm::handleFileEdit()
{
    const QString file = m_file->text().section(':', 0, 0).toLower();
    if ((m_modes.checkedId() == Python || m_modes.checkedId() == Octave) &&
        (file.endsWith(".py") || file.endsWith(".m")))
        m_modes.button(file.endsWith(".m") ? Octave : Python)->setChecked(true);
    Q_EMIT edited();
}

Result<> WorkForm::store(JobRequest& request, bool hasTasks)
{
    const auto mode = Mode(m_modes.checkedId());
    m_commandRow.setVisible(mode == Command);
    m_shellRow.setVisible(mode == Command);
    m_fileRow.setVisible(mode != Command && mode != Listed);
    m_argumentsRow.setVisible(mode != Command && mode != Listed);
    m_arrayRow.setVisible(mode == Script && !hasTasks);
    request.array = mode == Script && !hasTasks ? m_array->text().trimmed() : QString();
    m_modeRow.setHint(QStringList{
        tr("Any program, with its arguments"), tr("Your own job script; its directives override the profile"),
        tr("A Python function, whose return value is saved"),
        tr("A function or script in a .m file. Tested with Octave; MATLAB itself is untested"),
        tr("The %L1 distinct tasks of the job file; change them there").arg(m_listedTasks.size())}
                          .at(mode));
    m_defaultName.clear();
    if (mode != Listed)
        return mode == Command ? storeCommand(request, hasTasks) : storeFile(request, mode, hasTasks);
    request.tasks = m_listedTasks;
    return {};
}

Result<> WorkForm::storeCommand(JobRequest& request, bool hasTasks)
{
    const QString line = m_command->text().trimmed();
    m_command->setPlaceholderText(hasTasks ? "./solve --mesh {}" : "python3 fit.py --seed 1");
    const QString placeholders = tr("{} is a task’s input, {NAME} a parameter and {#} its number");
    if (line.isEmpty()) {
        m_commandRow.setHint(hasTasks ? placeholders : tr("Quote arguments that contain spaces"));
        return fail(Error::BadInput, {}, tr("Type a command to run."));
    }
    const auto command = parseCommandLine(line, m_inShell->isChecked());
    if (!command) {
        m_commandRow.setHint(command.error().text(), true);
        return fail(command);
    }
    request.command = *command;
    const QStringList parsedArguments = splitShellArguments(line).value_or(ShellArguments()).list;
    m_defaultName =
        m_inShell->isChecked() ? line.simplified().left(40) : parsedArguments.value(0).section('/', -1);
    if (request.name.isEmpty() && *command != parsedArguments)
        request.name = m_defaultName;
    if (m_inShell->isChecked())
        m_commandRow.setHint(
            hasTasks ? tr("bash runs this line, and a task’s input is \"$BATCHDECK_INPUT\"")
                     : tr("bash runs this line in the job, and expands $ unless it is in single quotes"));
    else
        m_commandRow.setHint(hasTasks ? placeholders
                                      : formatArguments(parsedArguments) +
                                            (line.contains('$') ? tr("; $ is not expanded") : QString()));
    return {};
}

Result<> WorkForm::storeFile(JobRequest& request, Mode mode, bool hasTasks)
{
    const QString file = m_file->text().trimmed();
    const QString arguments = m_arguments->text().trimmed();
    const auto selectByMode = [mode](const QString& script, const QString& python, const QString& octave) {
        return mode == Script ? script : mode == Python ? python : octave;
    };
    m_file->setPlaceholderText(selectByMode("job.sh", "model.py:fit", "fit.m"));
    m_fileRow.setHint(selectByMode({}, tr("FILE:FUNCTION. "), {}) +
                      tr("A file on this computer is uploaded; one in the working directory is used there"));
    m_arguments->setPlaceholderText(selectByMode({}, R"([100, "fast"])", "1, {100, 'fast'}"));
    m_argumentsRow.setHint(selectByMode(tr("The script’s arguments, if it takes any"), tr("A JSON list"),
                                        tr("The number of outputs, and a cell array")) +
                           (hasTasks && mode != Script ? tr("; they follow the task’s input") : QString()));
    m_defaultName = file.section('/', -1).section(':', -1);
    if (file.isEmpty())
        return fail(Error::BadInput, {}, tr("Choose the file to run."));
    (mode == Script ? request.script : request.function) = file;
    if (mode == Script)
        return splitShellArguments(arguments).transform(
            [&](const ShellArguments& parsed) { request.command = parsed.list; });
    request.arguments = arguments;
    return {};
}

} // namespace bd
