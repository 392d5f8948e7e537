#include "backend/launch/payload/signatures.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace bd {
namespace {

// Returns the names in the argument list `list`, without default values and annotations.
QStringList splitArgumentNames(QString list)
{
    static const QRegularExpression nested(R"("[^"]*"|'[^']*'|([(\[{](?:[^][(){}]++|(?1))*+[)\]}]))");
    static const QRegularExpression suffixOrSpace(R"([:=][^,]*|\s+)");
    QStringList names = list.remove(nested).remove(suffixOrSpace).split(',', Qt::SkipEmptyParts);
    names.removeAll("/");
    names.removeAll("*");
    return names;
}

// Returns the argument names; empty for a function that is decorated, defined twice or takes **kwargs.
QStringList parsePythonSignature(const FunctionCall& call, QString source)
{
    static const QRegularExpression commentsAndDocstrings(R"(#[^\n]*|("""|''')(?s:.*?)\1)");
    static const QRegularExpression definition(R"(^def\s+(\w+)\s*(\((?:[^()]++|(?2))*+\)))",
                                               QRegularExpression::MultilineOption);
    static const QRegularExpression decorator("^@", QRegularExpression::MultilineOption);
    source.remove(commentsAndDocstrings);
    QMultiHash<QString, QString> signatures;
    qsizetype previousEnd = 0;
    for (const auto& match : definition.globalMatch(source)) {
        const bool isDecorated =
            source.mid(previousEnd, match.capturedStart() - previousEnd).contains(decorator);
        signatures.insert(match.captured(1), isDecorated ? QString() : match.captured(2).mid(1).chopped(1));
        previousEnd = match.capturedEnd();
    }
    const QString name = !call.name.isEmpty()          ? call.name
                         : signatures.size() == 1      ? signatures.keys().first()
                         : signatures.contains("main") ? "main"
                                                       : QFileInfo(call.file).completeBaseName();
    const QStringList names = splitArgumentNames(signatures.value(name));
    return signatures.count(name) == 1 && names.filter("**").isEmpty() ? names : QStringList();
}

QStringList parseOctaveSignature(QString source)
{
    static const QRegularExpression comments(
        R"((?ms)^\s*[%#]\{\s*$.*?^\s*[%#]\}\s*$|[%#][^\n]*|\.\.\.[^\n]*\n)");
    static const QRegularExpression definition(R"(\A\s*function\b[^(\n]*\(([^)]*)\))");
    return splitArgumentNames(definition.match(source.remove(comments)).captured(1));
}

} // namespace

Result<> checkParameterBinding(const FunctionCall& call, const QByteArray& source,
                               const QStringList& parameterNames)
{
    const QString text = QString::fromUtf8(source);
    const QStringList arguments =
        call.language == "python" ? parsePythonSignature(call, text) : parseOctaveSignature(text);
    if (std::ranges::all_of(parameterNames, [&](const QString& name) { return arguments.contains(name); }))
        return {};
    for (qsizetype index = 0; index < parameterNames.size(); ++index) {
        const QString& name = parameterNames[index];
        if (arguments.contains(name, Qt::CaseInsensitive) &&
            arguments.value(index).compare(name, Qt::CaseInsensitive) != 0)
            return fail(Error::BadInput,
                        tr("The parameters (%1) match the function’s arguments (%2) only in part, and by "
                           "position %3 would be passed as another argument.")
                            .arg(parameterNames.join(", "), arguments.join(", "), name),
                        tr("Give each parameter the name of an argument."));
    }
    return {};
}

} // namespace bd
