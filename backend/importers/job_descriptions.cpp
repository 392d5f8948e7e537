#include "backend/importers/job_descriptions.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace bd {
namespace {

constexpr auto multilineIgnoreCase =
    QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption;

void importCondorLine(DraftBuilder& draft, const QString& key, const QString& value)
{
    static const QHash<QString, QString> fields{{"request_cpus", "task.cpus"},
                                                {"request_memory", "task.memory"},
                                                {"request_gpus", "task.gpus"},
                                                {"accounting_group", "job.account"},
                                                {"notify_user", "job.email"},
                                                {"initialdir", "job.workdir"},
                                                {"allowed_execute_duration", "job.time_limit"}};
    static const QRegularExpression profileWideKey(
        R"(^(requirements|rank|request_\w+|accounting_group_user|concurrency_limits|my\.\w+)$)",
        QRegularExpression::CaseInsensitiveOption);
    const QString field = fields.value(key.toLower());
    const bool lacksUnit = value.toInt() > 0;
    if (value.contains("$("))
        draft.skip(key, tr("It contains a macro."));
    else if (!field.isEmpty())
        draft.set(field,
                  value + (lacksUnit && field == "task.memory"      ? "M"
                           : lacksUnit && field == "job.time_limit" ? "s"
                                                                    : ""),
                  key);
    else if (key.contains(profileWideKey))
        draft.set("scheduler.submit_arguments", key + '=' + value, key);
    else
        draft.skip(key, tr("It applies to a single job, or is set by Batchdeck."));
}

void importHpcPackAttributes(DraftBuilder& draft, const QXmlStreamAttributes& job)
{
    const auto value = [&](const char* name) { return job.value(name).toString(); };
    draft.set("scheduler.job_template", value("JobTemplate"), "JobTemplate");
    draft.set("job.account", value("Project"), "Project");
    draft.set("job.email", value("EmailAddress"), "EmailAddress");
    if (value("RuntimeSeconds").toInt() > 0)
        draft.set("job.time_limit", value("RuntimeSeconds") + 's', "RuntimeSeconds");
    if (value("UnitType").isEmpty() || value("UnitType") == "Core") {
        draft.set("job.min_workers", value("MinCores"), "MinCores");
        draft.set("job.max_workers", value("MaxCores"), "MaxCores");
    } else {
        draft.skip("UnitType " + value("UnitType"), tr("Only UnitType Core is supported."));
    }
    for (const auto& [name, option] : {std::pair("NodeGroups", "/nodegroup:"),
                                       {"RequestedNodes", "/requestednodes:"},
                                       {"SoftwareLicense", "/license:"}}) {
        if (!value(name).isEmpty())
            draft.set("scheduler.submit_arguments", option + value(name), name);
    }
}

} // namespace

std::vector<Draft> importCondorSubmitFile(const QString& text, const QString& name)
{
    static const QRegularExpression setting(R"(^[ \t]*(\+?[\w.]+)[ \t]*=(.*)$)", multilineIgnoreCase);
    DraftBuilder draft(name, tr("an HTCondor submit file"));
    draft.setScheduler("htcondor");
    const QString joined = QString(text).remove("\\\n");
    for (const auto& match : setting.globalMatch(joined))
        importCondorLine(draft, match.captured(1).replace('+', "MY."), match.captured(2).trimmed());
    return {draft.finish()};
}

bool isHpcPackJob(const QString& text)
{
    static const QRegularExpression root(R"(^\s*(<\?xml[^>]*>\s*)?<Job\s)");
    return text.contains(root);
}

Result<std::vector<Draft>> importHpcPackJob(const QString& text, const QString& name)
{
    DraftBuilder draft(name, tr("an HPC Pack job description"));
    draft.setScheduler("hpcpack");
    QXmlStreamReader reader(text.trimmed());
    if (reader.readNextStartElement())
        importHpcPackAttributes(draft, reader.attributes());
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"Task")
            draft.skip(reader.attributes().value("CommandLine").toString(),
                       tr("A profile does not store job commands."));
    }
    if (reader.hasError())
        return fail(
            Error::BadInput,
            tr("Its XML is invalid at line %1: %2").arg(reader.lineNumber()).arg(reader.errorString()));
    return std::vector{draft.finish()};
}

} // namespace bd
