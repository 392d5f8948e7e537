#include "backend/octave/edited_source.h"
#include "backend/octave/rewrite.h"

namespace bd::octave {
namespace {

// Returns the number of loops replaced.
int replaceParenthesizedLoops(const Program& program, const Statements& statements, EditedSource& source)
{
    int count = 0;
    for (const Statement& statement : statements) {
        if (statement.keyword == "parfor" && program.token(statement.first + 1).is("(") &&
            statement.clauses[0].heading.size() == 2) {
            source.replace({statement.first, statement.first}, "for");
            if (program.token(statement.last).is("endparfor"))
                source.replace({statement.last, statement.last}, "end");
            ++count;
        }
        for (const Clause& clause : statement.clauses)
            count += replaceParenthesizedLoops(program, clause.body, source);
    }
    return count;
}

} // namespace

Rewritten rewriteForSerialRun(const QByteArray& source, bool isStaged)
{
    const QByteArray normalized = source.mid(source.startsWith("\xEF\xBB\xBF") ? 3 : 0).replace("\r\n", "\n");
    try {
        const Program program = parse(tokenize(normalized));
        EditedSource edited(normalized, program);
        if (replaceParenthesizedLoops(program, program.statements, edited) == 0)
            return {};
        if (isStaged && !program.isScript())
            edited.wrap(program.statements[0].clauses[0].heading[0], stagedPrefix);
        return {.code = edited.getFullText({}) + '\n',
                .functions = "1;\n",
                .isScript = isStaged && program.isScript()};
    } catch (const RewriteError&) {
        return {}; // Octave reports the syntax error, if it ever loads the file
    }
}

} // namespace bd::octave
