#include "backend/model/command.h"

#include <QFile>
#include <QRegularExpression>

namespace bd {

Script loadShellScript(const QString& name)
{
    Script script(loadScriptWithoutComments(":/shell/" + name + ".sh"));
    script.name = name;
    return script;
}

QString loadScriptWithoutComments(const QString& resource)
{
    static const QRegularExpression commentsAndIndents(R"(^\s*#.*\n|^\s+)",
                                                       QRegularExpression::MultilineOption);
    QFile file(resource);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()).remove(commentsAndIndents)
                                          : QString();
}

} // namespace bd
