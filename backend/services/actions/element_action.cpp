#include "backend/services/actions/element_action.h"

#include "backend/formats/job_file.h"
#include "backend/profiles/fields.h"
#include "backend/results/journal_reading.h"
#include "backend/services/actions/actions.h"
#include "backend/tracking/poll/journal_reconciliation.h"

namespace bd {
namespace {

bool isWaiting(const JobElement& element)
{
    return element.state == State::Queued || element.state == State::Held;
}

bool hasPackedTasks(const Job& job)
{
    return job.elementCount > 0 && job.elementCount < job.status.array.total - job.reusedTaskCount;
}

// Returns whether an element in `state` is as `action` would leave it.
bool isApplied(Action::Type action, State state)
{
    if (action == Action::Cancel)
        return !isActive(state) || state == State::Finishing;
    return (state == State::Held) == (action == Action::Hold);
}

// A rerun starts from the stored request, so it must have the new settings too.
void recordChanges(Job& job, const JobChanges& changes)
{
    job.status.name = changes.name.isEmpty() ? job.status.name : changes.name;
    auto request = parseStoredRequest(job);
    if (!request)
        return;
    request->name = changes.name.isEmpty() ? request->name : changes.name;
    for (const QString& key : JobChanges::listKeys()) {
        if (const QStringList values = findField(key)->get(changes.settings); !values.isEmpty())
            request->fieldOverrides[key] = values;
    }
    job.request = QString::fromUtf8(jobToYaml(*request));
}

struct ElementAction {
    Backend& backend;
    const Site& site;
    const ElementControl& control;
    const Job& job;
    const OperationContext& context;

    [[nodiscard]] Result<std::vector<JobElement>> readElements() const
    {
        return backend.runQuery(site, control.buildElementsQuery(job.status.id), context);
    }

    // Returns the scheduler's array index of each of `tasks`.
    [[nodiscard]] Result<QMap<int, int>> mapTasksToElements(const std::vector<int>& tasks) const
    {
        if (job.isManaged() ? job.kind != JobKind::Tasks : !job.status.isArray())
            return fail(Error::Failed, tr("It is not a job array."));
        const bool usesIndices = !job.isManaged() || (job.isNativeScript && !job.arrayIndices.isEmpty());
        if (!usesIndices && (job.elementCount <= 1 || hasPackedTasks(job)))
            return fail(Error::Failed, tr("Its tasks do not map one-to-one to array elements."),
                        tr("Apply the action to the whole job."));
        // The elements of a rerun skip the tasks whose results it kept, which its journal lists.
        const int total = job.status.array.total;
        std::vector<int> elementByTask(total + 1, 1);
        const auto skipReusedTasks = [&](const JournalChunk& chunk) {
            for (const JournalEntry& entry : chunk.entries)
                std::fill_n(elementByTask.begin() + entry.first, entry.isReusedResult() ? entry.count : 0, 0);
        };
        if (auto read =
                usesIndices ? Result<>() : readJournal(backend, site, job, 0, skipReusedTasks, context);
            !read)
            return fail(read);
        for (int task = 1, element = 0; task <= total; ++task)
            elementByTask[task] = elementByTask[task] == 0 ? 0 : ++element;
        const ArrayIndices indices(job.arrayIndices);
        QMap<int, int> elements;
        for (const int index : tasks) {
            const int task = indices.findTask(index);
            if (job.isManaged() && (task < 1 || task > total))
                return fail(Error::BadInput, tr("It has no task %1.").arg(index));
            elements[index] = usesIndices ? index : elementByTask[task];
        }
        return elements;
    }

    // Returns the state of each task. One that the scheduler does not list has ended.
    [[nodiscard]] Result<QMap<int, State>> readStates(const QMap<int, int>& elementByTask) const
    {
        return readElements().transform([&](const std::vector<JobElement>& elements) {
            QHash<int, State> byElement;
            for (const JobElement& element : elements)
                byElement[element.index] = element.state;
            QMap<int, State> states;
            for (const auto& [task, element] : elementByTask.asKeyValueRange())
                states[task] = byElement.value(element, State::Finished);
            return states;
        });
    }

    // An element that is cancelled before its start writes nothing, and accounting may omit it.
    [[nodiscard]] Result<> recordCancelledTasks(const std::vector<int>& cancelled) const
    {
        return readTaskTable(backend, job, context).and_then([&](const TaskTable& table) {
            const ArrayIndices indices(job.arrayIndices);
            std::vector<JournalEntry> entries;
            for (const int index : cancelled) {
                if (const int task = indices.findTask(index); !table.findEntry(task))
                    entries.push_back({.time = double(backend.now()),
                                       .first = task,
                                       .count = 1,
                                       .now = State::Failed,
                                       .host = "-",
                                       .cause = JournalEntry::Signal,
                                       .error = tr("Cancelled")});
            }
            return entries.empty() ? Result<>() : appendToJournal(backend, site, job, entries, context);
        });
    }

    [[nodiscard]] Result<> applyToTasks(const Action& action) const
    {
        const auto elementByTask = mapTasksToElements(action.tasks.toList());
        const auto before =
            elementByTask.and_then([this](const QMap<int, int>& map) { return readStates(map); });
        if (!before)
            return fail(before);
        std::vector<int> elements;
        for (const auto& [task, state] : before->asKeyValueRange()) {
            if (action.type == Action::Hold && !isWaiting({.state = state}))
                return fail(Error::Failed, tr("Task %1 is not waiting.").arg(task));
            if (!isApplied(action.type, state))
                elements.push_back(elementByTask->value(task));
        }
        if (elements.empty() && action.type != Action::Hold)
            return fail(Error::Failed, action.type == Action::Cancel
                                           ? tr("None of those tasks is waiting or running.")
                                           : tr("None of those tasks is held."));
        if (elements.empty())
            return {};
        const QString id = control.formatElementId(job.status.id, ArrayIndices(elements));
        const auto sent = backend.runQuery(
            site, site.scheduler().buildActionQuery(site.settings.scheduler, action.type, {id}, {}), context);
        return readStates(*elementByTask).and_then([&](const QMap<int, State>& after) -> Result<> {
            for (const auto& [task, state] : after.asKeyValueRange()) {
                if (!isApplied(action.type, state))
                    return sent ? fail(Error::Failed,
                                       tr("The scheduler accepted the request, but task %1 is %2.")
                                           .arg(task)
                                           .arg(stateName(state)))
                                : sent;
            }
            return action.type == Action::Cancel && job.isManaged()
                       ? recordCancelledTasks(action.tasks.toList())
                       : Result<>();
        });
    }

    // Returns the element whose settings an update changes: the first that waits, or else one that runs.
    [[nodiscard]] Result<JobElement> readTargetElement() const
    {
        return readElements().and_then([](std::vector<JobElement> elements) -> Result<JobElement> {
            std::erase_if(elements, [](const JobElement& element) { return !isActive(element.state); });
            if (elements.empty())
                return fail(Error::Failed, tr("It has already left the queue."));
            return *std::ranges::max_element(elements, {}, isWaiting);
        });
    }

    [[nodiscard]] Result<> update(const Action& action) const
    {
        const JobChanges& changes = action.changes;
        if (!action.mayShortenRunningJob && shortensRunningJob(changes, {std::make_shared<const Job>(job)}))
            return fail(Error::BadInput, tr("It is running now, and a lower time limit cannot be undone."),
                        tr("Repeat the update to confirm it."));
        const auto limit = changes.settings.job.timeLimit;
        if (limit && hasPackedTasks(job))
            return fail(Error::Failed,
                        tr("Each of its array elements runs several tasks, whose time limit is fixed."),
                        tr("Cancel it, and rerun it with another time limit."));
        const auto before = readTargetElement();
        if (before && !isWaiting(*before) && changes.settings != Profile{.job = {.timeLimit = limit}})
            return fail(Error::Failed, tr("It has started, so only its name and time limit can change."));
        const auto expected = before.and_then([&](const JobElement& element) {
            return control.translateChanges(site.settings.scheduler, changes, element);
        });
        if (!expected)
            return fail(expected);
        const auto sent = backend.runQuery(site, control.buildUpdateQuery(job.status.id, *expected), context);
        const auto after = readTargetElement();
        if (!after)
            return fail(after);
        QStringList unchanged;
        QStringList changed;
        for (const auto& [name, value] : expected->asKeyValueRange()) {
            if (after->settings.value(name, value) != value)
                unchanged << name;
            else if (before->settings.value(name, value) != value)
                changed << name;
        }
        if (unchanged.isEmpty()) {
            if (auto saved =
                    backend.jobs.updateJobs(job, [&](Job& current) { recordChanges(current, changes); });
                !saved || sent)
                return saved.transform([](const Job&) {});
        }
        Error error = sent.error_or(Error{
            Error::Failed,
            tr("The scheduler accepted the request, but did not change %1.").arg(unchanged.join(", "))});
        if (!changed.isEmpty())
            error.message += ' ' + (job.status.isArray() ? tr("For the waiting tasks, it did change %1.")
                                                         : tr("It did change %1."))
                                       .arg(changed.join(", "));
        if (job.status.started > 0 && limit && limit->count() > job.status.timeLimit)
            error.hint = tr("Only an administrator can raise the time limit of a running job.");
        return std::unexpected(error);
    }
};

} // namespace

Result<> applyElementAction(Backend& backend, const Site& site, const Action& action, const Job& job,
                            const OperationContext& context)
{
    const ElementControl* control = site.scheduler().getElementControl();
    if (!control)
        return fail(Error::Failed, tr("Batchdeck cannot act on single tasks under this scheduler (%1).")
                                       .arg(site.descriptor().title));
    const ElementAction elementAction{backend, site, *control, job, context};
    return action.type == Action::Update ? elementAction.update(action) : elementAction.applyToTasks(action);
}

} // namespace bd
