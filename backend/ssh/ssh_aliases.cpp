#include "backend/ssh/ssh_aliases.h"

#include "core/files.h"
#include "core/shell_words.h"

#include <QDir>
#include <QRegularExpression>

namespace bd {
namespace {

void collectAliases(const QString& path, QStringList& aliases, QStringList& visited)
{
    static const QRegularExpression entry(R"(^[ \t]*(host|include)[ \t=]+([^#\r\n]*))",
                                          QRegularExpression::CaseInsensitiveOption |
                                              QRegularExpression::MultilineOption);
    static const QRegularExpression pattern("[*?!]");
    QFile file(path);
    if (visited.contains(QFileInfo(path).canonicalFilePath()) || !QFileInfo(path).isFile() ||
        !file.open(QIODevice::ReadOnly))
        return;
    visited << QFileInfo(path).canonicalFilePath();
    for (const auto& match : entry.globalMatch(QString::fromUtf8(file.read(1 << 20)))) {
        for (const QString& argument :
             splitShellArguments(match.captured(2)).value_or(ShellArguments()).list) {
            if (match.captured(1).toLower() == "include") {
                const QFileInfo glob(resolveLocalPath(argument, resolveLocalPath(".ssh")));
                for (const QFileInfo& included :
                     glob.dir().entryInfoList({glob.fileName()}, QDir::Files | QDir::Hidden))
                    collectAliases(included.filePath(), aliases, visited);
            } else if (!argument.contains(pattern)) {
                aliases << argument;
            }
        }
    }
}

} // namespace

QStringList listSshAliases(const QString& path)
{
    QStringList aliases;
    QStringList visited;
    collectAliases(resolveLocalPath(path.isEmpty() ? ".ssh/config" : path), aliases, visited);
    aliases.removeDuplicates();
    return aliases;
}

} // namespace bd
