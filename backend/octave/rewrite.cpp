#include "backend/octave/rewrite.h"

#include "backend/octave/blocks.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace bd::octave {
namespace {

// Defines a script's functions, and those that forward to staged copies. `clear` may have removed them.
constexpr auto defineCall = "batchdeck_define_functions(mfilename('fullpath'));";

Error makeError(const RewriteError& rewriteError, const QString& file)
{
    return {Error::BadInput,
            tr("%1, line %2: %3").arg(file, QString::number(rewriteError.line), rewriteError.reason),
            rewriteError.hint};
}

class Rewriter {
public:
    Rewriter(const QByteArray& source, const Program& program, const QString& file, bool isStaged)
        : m_original(source), m_program(program), m_source(source, program), m_file(file),
          m_isStaged(isStaged)
    {
    }

    Rewritten run()
    {
        m_result.isScript = m_program.isScript();
        for (const Statement& statement : m_program.statements) {
            if (statement.keyword == "function")
                m_functions << m_program.text(statement.clauses[0].heading[0]);
        }
        rewriteScope(m_program.statements, {});
        m_needsRewrite |= m_result.isScript && (m_isStaged || !m_functions.isEmpty());
        if (!m_needsRewrite)
            return m_result;
        if (!m_result.isScript && m_isStaged)
            m_source.wrap(m_program.statements[0].clauses[0].heading[0], stagedPrefix);
        if (m_result.isScript)
            m_result.functions = extractFunctions() + '\n' + m_appended;
        m_result.code = m_source.getFullText(m_result.isScript ? defineCall : "") + '\n' + m_appended;
        return m_result;
    }

private:
    void rewriteScope(const Statements& statements, const std::vector<Expression>& heading)
    {
        Scope scope{analyzeUsage(m_program, statements)};
        for (const Expression& name : std::span(heading).subspan(heading.empty() ? 0 : 1))
            scope.parameters << m_program.text(name);
        scope.exposesAllVariables = heading.empty();
        for (const char* function : {"eval", "save", "exist", "who", "whos"})
            scope.exposesAllVariables |= scope.usage.byName.contains(function);
        for (const Use& use : scope.usage.byName.value("mfilename")) {
            if (m_isStaged)
                m_source.replace(*use.name, "batchdeck_mfilename");
        }
        for (const char* function : {"setenv", "putenv"}) {
            for (const Use& use :
                 scope.usage.assigns(function) ? Uses() : scope.usage.byName.value(function)) {
                m_source.replace(*use.name, "batchdeck_setenv");
                m_needsRewrite = true;
            }
        }
        if (!m_result.isScript && &statements == &m_program.statements[0].clauses[0].body) {
            for (const char* function : {"evalin", "assignin", "inputname", "isargout"})
                m_result.accessesCaller |= scope.usage.byName.contains(function);
        }
        rewriteStatements(statements, scope, false);
    }

    void rewriteStatements(const Statements& statements, const Scope& scope, bool isInBlock)
    {
        for (const Statement& statement : statements) {
            const bool isBlock = statement.keyword == "parfor" || statement.keyword == "spmd";
            for (const Clause& clause : statement.clauses) {
                if (statement.keyword == "function") {
                    rewriteScope(clause.body, clause.heading);
                    continue;
                }
                for (const Expression& part :
                     m_result.isScript || isInBlock ? Parts() : Parts(clause.heading))
                    captureFunctions(part, scope);
                rewriteStatements(clause.body, scope, isInBlock || isBlock);
            }
            if (isBlock && !isInBlock)
                replaceBlock(statement, scope);
            else if (!isInBlock && m_program.text(statement) == "clear")
                m_source.wrap(statement, clearsFunctions(statement) ? "batchdeck_check_spmd('loaded'); " : "",
                              QByteArray("; ") + defineCall);
        }
    }

    // Clearing functions also erases the record of which files were loaded.
    [[nodiscard]] bool clearsFunctions(const Statement& clear) const
    {
        static const QRegularExpression options(R"(\b(all|functions)\b|\s-[af]\b)");
        return QString::fromUtf8(m_source.text(clear)).contains(options);
    }

    // Octave serializes an anonymous function as its text and captured variables, so the file's local
    // functions that it calls must become variables.
    void captureFunctions(const Expression& expression, const Scope& scope)
    {
        if (expression.kind != Expression::Anonymous) {
            for (const Expression& part : expression.parts)
                captureFunctions(part, scope);
            return;
        }
        const Statements singleStatement{{expression, {}, {{expression, {expression}, {}}}}};
        const Usage usage = analyzeUsage(m_program, singleStatement);
        QByteArrayList variables;
        QByteArray handles;
        for (const QByteArray& name : m_functions.mid(1)) {
            if (!usage.byName.contains(name) || scope.usage.assigns(name) || scope.parameters.contains(name))
                continue;
            variables << name;
            handles += ", @" + name;
            for (const Use& use : usage.byName[name])
                m_source.wrap(*use.name, {}, use.indices() ? "" : "()");
        }
        if (!variables.isEmpty())
            m_source.wrap(expression, "feval(@(" + variables.join(", ") + ") ", handles + ')');
        m_needsRewrite |= !variables.isEmpty();
    }

    void replaceBlock(const Statement& statement, const Scope& scope)
    {
        m_needsRewrite = true;
        try {
            const Block block = splitBlock(m_program, statement, scope, m_source);
            // batchdeck_get_original_name.m recovers the block's original line numbers from this name.
            const qsizetype line = m_original.count('\n') + m_appended.count('\n') + 2;
            const QByteArray name =
                QString("batchdeck_%1_%2_%3_less%4")
                    .arg(statement.keyword,
                         QFileInfo(m_file).baseName().remove(QRegularExpression(R"(\W)")).left(24))
                    .arg(m_program.line(statement))
                    .arg(line - m_program.line(statement))
                    .toUtf8();
            m_appended += "function batchdeck_out = " + name + "(batchdeck_in), " + block.body +
                          (m_program.functionsHaveEnds || m_result.isScript ? " end\n" : "\n");
            m_source.replace(statement, (m_result.isScript ? defineCall : "") + block.callStart + '@' + name +
                                            block.callEnd);
        } catch (const RewriteError& rewriteError) {
            m_result.blockErrors.push_back(makeError(rewriteError, m_file));
            const QString message =
                tr("Line %1: %2 %3")
                    .arg(QString::number(rewriteError.line), rewriteError.reason, rewriteError.hint);
            m_source.replace(statement,
                             "error('batchdeck:refused', '%s', " + quoteString(message.toUtf8()) + ");");
        }
    }

    [[nodiscard]] QByteArray extractFunctions() const
    {
        QByteArray text = "1; ";
        qsizetype line = 1;
        for (const Statement& statement : m_program.statements) {
            if (statement.keyword != "function")
                continue;
            const QByteArray function = m_source.text(statement);
            text += QByteArray(m_program.line(statement) - line, '\n') + function + "; ";
            line = m_program.line(statement) + function.count('\n');
        }
        return text + QByteArray(m_original.count('\n') + 1 - line, '\n');
    }

    using Parts = std::span<const Expression>;

    const QByteArray& m_original;
    const Program& m_program;
    EditedSource m_source;
    const QString& m_file;
    bool m_isStaged;
    QByteArrayList m_functions;
    QByteArray m_appended;
    bool m_needsRewrite = false;
    Rewritten m_result;
};

} // namespace

Result<Rewritten> rewrite(const QByteArray& source, const QString& file, bool isStaged)
{
    QByteArray normalized = source.mid(source.startsWith("\xEF\xBB\xBF") ? 3 : 0);
    normalized.replace("\r\n", "\n").replace('\r', '\n');
    if (normalized.contains('\0'))
        return fail(Error::BadInput, tr("%1 is UTF-16 or not text, which Octave cannot read.").arg(file),
                    tr("Save it as UTF-8."));
    try {
        Tokens tokens = tokenize(normalized);
        if (std::ranges::any_of(tokens, [](const Token& token) { return token.is("classdef"); }))
            return fail(Error::BadInput,
                        tr("%1 defines a class, whose objects Octave cannot send.").arg(file));
        const Program program = parse(std::move(tokens));
        return Rewriter(normalized, program, file, isStaged).run();
    } catch (const RewriteError& rewriteError) {
        return std::unexpected(makeError(rewriteError, file));
    }
}

} // namespace bd::octave
