#include "ui/launcher/kind_form.h"

#include "backend/launch/payload/placeholders.h"
#include "core/shell_words.h"
#include "ui/file_dialogs.h"
#include "ui/theme.h"
#include "ui/widgets.h"

#include <QDir>

namespace bd {

namespace {

constexpr int poolSuggestionThreshold = 500;

} // namespace

KindForm::KindForm()
{
    makeCards();
    makeInputs();
    m_pvm->setObjectName("jobPvm");
    m_ranksRow = ranks->addRow(tr("Ranks"), m_ranks);
    m_nodesRow = ranks->addRow(tr("Nodes"), m_nodes);
    m_nodesRow.hint->setFixedHeight(12);
    m_pvmRow = ranks->addRow(tr("Advanced"), m_pvm);
    m_pvmRow.setHint(tr("The program is started once, in a PVM virtual machine on the job’s hosts"));
    m_pvm->setAccessibleName(m_pvm->text());
    m_pvm->setMinimumHeight(m_pvm->fontMetrics().height() + 12);

    m_profileCode->setObjectName("jobProfileCode");
    m_profileCode->setAccessibleName(m_profileCode->text());
    m_profileCode->setMinimumHeight(m_pvm->minimumHeight());
    profiling->addRow(tr("Profiler"), m_profileCode)
        .setHint(tr("Fills the Profiler tab with time by function and traffic by lab; slows the job"));

    connect(m_profileCode, &QCheckBox::toggled, this, &KindForm::edited);
    connect(&m_kinds, &QButtonGroup::idClicked, this, &KindForm::edited);
    connect(&pool, &PoolForm::edited, this, &KindForm::edited);
    connect(m_suggestion, &QPushButton::clicked, this, [this] { setKind(JobKind::Pool); });
    connect(m_source, &QComboBox::currentIndexChanged, this, &KindForm::edited);
    connect(m_grid, &QPlainTextEdit::textChanged, this, &KindForm::edited);
    connect(m_pvm, &QCheckBox::toggled, this, &KindForm::edited);
    for (const QLineEdit* line : {m_each, m_range, m_step, m_ranks, m_nodes})
        connect(line, &QLineEdit::textChanged, this, &KindForm::edited);
}

void KindForm::makeCards()
{
    const QList<std::pair<QString, QString>> kinds{{tr("Batch"), tr("One program run")},
                                                   {tr("Tasks"), tr("Array or sweep")},
                                                   {tr("Parallel"), tr("MPI")},
                                                   {tr("Pool"), tr("Shared workers")}};
    QHBoxLayout* row = makeRow({}, {0, 2, 0, 14});
    for (int id = 0; const auto& [title, line] : kinds) {
        QPushButton* card = makeButton("kind." + getKindName(JobKind(id)), {}, "card");
        auto* subtitle = new ElidedLabel("hint");
        subtitle->setText(line);
        card->setLayout(makeColumn({makeLabel(title, "heading"), subtitle}, {10, 6, 6, 6}));
        card->setMinimumHeight(card->layout()->sizeHint().height());
        card->setAccessibleName(title);
        card->setAccessibleDescription(line);
        card->setToolTip(line);
        card->setCheckable(true);
        card->setChecked(id == 0);
        m_kinds.addButton(card, id++);
        row->addWidget(card, 1);
    }
    cards = makePanel(row);
    cards->setMaximumWidth(inputs->maximumWidth());
}

void KindForm::makeInputs()
{
    m_source->setObjectName("jobSource");
    m_source->addItems({tr("Line of a file"), tr("Number in a range"), tr("Point of a parameter grid")});
    m_grid->setObjectName("jobGrid");
    m_grid->setProperty("role", "editor");
    m_grid->setFont(Theme::fixedFont());
    m_grid->setTabChangesFocus(true);
    m_grid->setPlaceholderText("rate=0.1,0.2,0.4\ndepth=2,8");
    m_grid->setFixedHeight(m_grid->fontMetrics().lineSpacing() * 4 + 14);
    m_range->setAccessibleName(tr("Range"));
    m_step->setAccessibleName(tr("Step"));
    m_step->setMaximumWidth(90);
    m_sourceRow = inputs->addRow(tr("A task for each"), m_source);
    m_sourceRows = {
        inputs->addRow(tr("List"), m_each),
        inputs->addRow(tr("Range"), makePanel(makeRow({m_range, makeLabel(tr("in steps of")), m_step}))),
        inputs->addRow(tr("Parameters"), m_grid)};
    m_suggestionRow = inputs->addRow({}, makePanel(makeRow({m_suggestion, nullptr})));
    m_suggestionRow.hint->setFixedHeight(8);
    m_suggestionRow.setVisible(false);
    enableLocalFileInput(m_each, tr("The list of tasks"), QDir::homePath());
}

void KindForm::load(const JobRequest& request)
{
    const QSignalBlocker blocker(this);
    const bool listsTasks =
        !(request.each + request.range).isEmpty() || !request.parameters.isEmpty() || !request.tasks.empty();
    const bool isPool = !(request.pool + request.on).isEmpty();
    setKind(isPool                                  ? JobKind::Pool
            : listsTasks                            ? JobKind::Tasks
            : (request.mpi + request.pvm).isEmpty() ? JobKind::Batch
                                                    : JobKind::Parallel);
    updateSources();
    m_source->setCurrentIndex(!request.range.isEmpty()                 ? Range
                              : !request.parameters.isEmpty()          ? Grid
                              : isPool && !listsTasks && !request.open ? NoList
                                                                       : Lines);
    pool.load(request);
    m_each->setText(request.each);
    m_range->setText(request.range);
    m_step->setText(request.step);
    m_grid->setPlainText(request.parameters.join('\n'));
    m_ranks->setText(QString(request.mpi + request.pvm).remove("auto"));
    m_nodes->setText(isPool ? QString() : request.nodes);
    m_pvm->setChecked(!request.pvm.isEmpty());
    m_profileCode->setChecked(request.profileCode);
}

void KindForm::updateAvailableOptions(const Capabilities& capabilities)
{
    m_kinds.button(int(JobKind::Pool))->setVisible(capabilities.runsPools || kind() == JobKind::Pool);
    m_pvmRow.setVisible(capabilities.runsPools || m_pvm->isChecked());
    m_nodesRow.setVisible(capabilities.spansNodes || !m_nodes->text().isEmpty());
}

void KindForm::updateSources()
{
    const QSignalBlocker blocker(m_source);
    if (kind() != JobKind::Pool)
        m_source->removeItem(NoList);
    else if (m_source->count() == NoList)
        m_source->addItem(tr("No list: it runs once"));
}

Result<> KindForm::store(JobRequest& request, const Profile& profile)
{
    const bool isParallel = kind() == JobKind::Parallel;
    const bool isPool = kind() == JobKind::Pool;
    updateSources();
    inputs->setVisible((kind() == JobKind::Tasks || (isPool && !request.open)) && request.tasks.empty());
    ranks->setVisible(isParallel || (!isPool && !m_nodes->text().isEmpty() && m_ranks->text().isEmpty()));
    if (!ranks->isHidden())
        request.nodes = m_nodes->text().trimmed();
    if (isParallel)
        storeRanks(request, profile);
    profiling->setVisible(!profile.connection.isWindows &&
                          (!request.mpi.isEmpty() || (isPool && !request.function.isEmpty())));
    request.profileCode = !profiling->isHidden() && m_profileCode->isChecked();
    return inputs->isHidden() ? Result<>() : storeInputs(request);
}

Result<> KindForm::storeInputs(JobRequest& request)
{
    const int source = m_source->currentIndex();
    for (int other = Lines; other <= Grid; ++other)
        m_sourceRows.at(other).setVisible(other == source);
    m_sourceRow.setHint(
        source != NoList ? QString()
        : request.function.endsWith(".m")
            ? tr("Its parfor loops and spmd blocks then run on the workers")
            : tr("A Python function gets the pool, an Executor, as its first argument; a .m file "
                 "uses parfor and spmd"));
    m_sourceRow.hint->setMaximumHeight(source == NoList ? QWIDGETSIZE_MAX : 12);
    if (source == NoList)
        return {};
    if (source == Lines) {
        request.each = m_each->text().trimmed();
    } else if (source == Range) {
        request.range = m_range->text().trimmed();
        request.step = m_step->text().trimmed();
    } else {
        request.parameters = m_grid->toPlainText().split('\n').filter(QRegularExpression(R"(\S)"));
    }
    if (request.each.isEmpty() && request.range.isEmpty() && request.parameters.isEmpty())
        return fail(Error::BadInput, {}, tr("Specify the tasks."));
    return {};
}

void KindForm::storeRanks(JobRequest& request, const Profile& profile)
{
    m_ranks->setPlaceholderText(formatDefaultWorkerCount(profile, false));
    const QString text = m_ranks->text().trimmed();
    (m_pvm->isChecked() ? request.pvm : request.mpi) = text.isEmpty() ? "auto" : text;
}

void KindForm::updateFromSpec(const JobSpec* spec)
{
    pool.updateFromSpec(spec);
    m_ranksRow.setHint(spec && spec->getKind() == JobKind::Parallel && spec->execution->startsRunner()
                           ? formatInterpreterCount(*spec)
                           : tr("The number of communicating processes"));
    // The suggestion stays visible while the form is invalid, as when the tasks exceed the array size limit.
    if (spec || kind() != JobKind::Tasks)
        m_suggestionRow.setVisible(kind() == JobKind::Tasks &&
                                   spec->tasks.count() >= poolSuggestionThreshold && !spec->getScript() &&
                                   getProfileCapabilities(spec->allocation.settings).runsPools);
    const int source = m_source->currentIndex();
    if (source == NoList)
        return;
    QString text = QStringList{tr("A text file on this computer; empty lines are skipped"),
                               tr("Integers, both ends included"),
                               tr("One parameter per line; a task runs for every combination")}
                       .at(source);
    if (spec && spec->tasks.count() > 0) {
        const QString first =
            !spec->getScript() && !spec->request.command.isEmpty()
                ? joinShellArguments(expandTaskCommand(spec->request.command, spec->tasks, 1))
                : spec->tasks.toDisplayString(1);
        text = (spec->tasks.count() == 1 ? tr("%L1 task: %2") : tr("%L1 tasks; the first is %2"))
                   .arg(spec->tasks.count())
                   .arg(first.left(160));
    }
    m_sourceRows.at(source).setHint(text);
}

} // namespace bd
