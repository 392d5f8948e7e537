#include "backend/services/actions/directory_users.h"

#include "core/shell_words.h"

#include <QRegularExpression>
#include <QSet>

namespace bd {
namespace {

constexpr qsizetype pathsPerCommand = 20;

QStringList extractTokens(const QString& text)
{
    static const QRegularExpression directoryName(R"(/job\d+-([a-z][a-z0-9]{11})(?![\w-]))");
    QStringList tokens;
    for (const auto& match : directoryName.globalMatch(text))
        tokens << match.captured(1);
    return tokens;
}

QStringList listUsedPaths(const Job& job)
{
    QStringList paths =
        job.isManaged() ? QStringList{job.directory, job.workdir} : QStringList{job.status.workdir};
    for (const QString& argument : splitShellArguments(job.command).value_or(ShellArguments()).list) {
        if (const QString value = argument.section('=', -1); value.startsWith('/'))
            paths << value;
    }
    paths.removeAll(QString());
    return paths;
}

} // namespace

Result<std::vector<DirectoryUser>> findWorkingDirectoryUsers(const JobStore& store)
{
    return store.findWorkingInJobDirectories().transform([](const JobStore::Jobs& jobs) {
        std::vector<DirectoryUser> users;
        for (const JobRef& job : jobs.list)
            users.push_back({job, extractTokens(job->isManaged() ? job->workdir : job->status.workdir)});
        return users;
    });
}

Result<std::vector<DirectoryUser>> findActiveUsers(Backend& backend, const Site& site,
                                                   const OperationContext& context)
{
    const auto sites = backend.jobs.findSitesOnHost(site);
    auto active = sites ? backend.jobs.findAllActiveJobs() : fail(sites);
    if (!active)
        return fail(active);
    std::erase_if(active->list, [&](const JobRef& job) { return !sites->contains(job->site); });
    QHash<QString, QStringList> tokensByPath;
    for (const JobRef& job : active->list) {
        for (const QString& path : listUsedPaths(*job))
            tokensByPath.insert(path, {});
    }
    const QStringList paths = tokensByPath.keys();
    std::vector<Command> commands;
    for (qsizetype index = 0; index < paths.size(); ++index) {
        if (index % pathsPerCommand == 0)
            commands.push_back({.script = loadShellScript("used_paths")});
        commands.back().arguments << remotePath(paths[index]);
    }
    const auto replies = commands.empty()
                             ? std::vector<Reply>()
                             : backend.connections.run(site.settings.connection, commands, context);
    if (!replies)
        return fail(replies);
    for (qsizetype index = 0; index < paths.size(); ++index)
        tokensByPath[paths[index]] = extractTokens(QString::fromUtf8(
            replies->at(index / pathsPerCommand).out.split('\0').value(index % pathsPerCommand)));

    std::vector<DirectoryUser> users;
    for (const JobRef& job : active->list) {
        DirectoryUser user{job, extractTokens(job->script + job->command), false};
        for (const QString& path : listUsedPaths(*job))
            user.tokens << tokensByPath[path];
        user.tokens.removeAll(job->token);
        if (!user.tokens.isEmpty())
            users.push_back(user);
    }
    return users;
}

} // namespace bd
