#include "backend/octave/uses.h"

#include <QScopedValueRollback>

namespace bd::octave {
namespace {

// The names that are definitely assigned at a program point; nullopt for an unreachable point.
using AssignedNames = std::optional<QSet<QByteArray>>;

AssignedNames mergeBranches(const AssignedNames& first, const AssignedNames& second)
{
    return first && second ? *first & *second : first ? first : second;
}

class UsageAnalyzer {
public:
    explicit UsageAnalyzer(const Program& program) : m_program(program) {}

    Usage run(const Statements& statements)
    {
        walk(statements);
        m_usage.alwaysAssigned = mergeBranches(m_assigned, m_assignedAtExits).value_or(QSet<QByteArray>());
        return std::move(m_usage);
    }

private:
    void recordUse(Use::Role role, const Expression& name, const Expression* access)
    {
        const QByteArray& text = m_program.text(name);
        if (m_parameters.contains(text))
            return;
        Use use = m_context;
        use.role = role;
        use.name = &name;
        use.access = access;
        use.isDefinitelyAssigned = !m_assigned || m_assigned->contains(text);
        m_usage.byName[text].push_back(use);
        if (role == Use::Assigned && m_assigned)
            m_assigned->insert(text);
    }

    void readAccessors(const Expression& access)
    {
        for (const Expression& step : std::span(access.parts).subspan(1))
            read(step);
    }

    void write(const Expression& target, Use::Role role)
    {
        if (target.kind == Expression::Name) {
            recordUse(role, target, nullptr);
        } else if (target.kind == Expression::Access && target.parts[0].kind == Expression::Name) {
            readAccessors(target);
            recordUse(Use::Changed, target.parts[0], &target);
        } else {
            for (const Expression& part : target.parts)
                write(part, role);
        }
    }

    void assign(const Expression& assignment)
    {
        const Expression& target = assignment.parts[0];
        if (assignment.parts.size() > 1)
            read(assignment.parts[1]);
        write(target, m_program.token(target.last + 1).is("=") ? Use::Assigned : Use::Changed);
    }

    void read(const Expression& expression)
    {
        if (expression.kind == Expression::Name) {
            recordUse(Use::Read, expression, nullptr);
        } else if (expression.kind == Expression::Access && expression.parts[0].kind == Expression::Name) {
            recordUse(Use::Read, expression.parts[0], &expression);
            readAccessors(expression);
        } else if (expression.kind == Expression::Assignment) {
            const QScopedValueRollback inside(m_context.isInExpression, true);
            assign(expression);
        } else if (expression.kind == Expression::Anonymous) {
            const QScopedValueRollback inside(m_context.isInAnonymous, true);
            const QScopedValueRollback parameters(m_parameters);
            for (const Expression& parameter : std::span(expression.parts).first(expression.parts.size() - 1))
                m_parameters << m_program.text(parameter);
            read(expression.parts.back());
        } else if (expression.kind != Expression::Handle) {
            for (const Expression& part : expression.parts)
                read(part);
        }
    }

    void readHeading(const Statement& statement, const Clause& clause)
    {
        m_context.statement = &statement;
        for (const Expression& part : clause.heading)
            read(part);
    }

    void walkBranches(const Statement& statement)
    {
        const AssignedNames before = m_assigned;
        AssignedNames after;
        bool isExhaustive = false;
        for (const Clause& clause : statement.clauses) {
            const QByteArray& keyword = m_program.text(clause);
            const QScopedValueRollback inTry(m_context.isInTry, m_context.isInTry || keyword == "try");
            m_assigned = before;
            m_context.statement = &statement;
            if (keyword == "catch" && !clause.heading.empty())
                write(clause.heading[0], Use::Assigned);
            else
                readHeading(statement, clause);
            walk(clause.body);
            if (keyword != "switch")
                after = mergeBranches(after, m_assigned);
            isExhaustive = keyword == "else" || keyword == "otherwise" || keyword == "catch";
        }
        m_assigned = isExhaustive ? after : before;
    }

    void walkLoop(const Statement& statement)
    {
        const Clause& clause = statement.clauses[0];
        const bool hasVariable = statement.keyword.endsWith("for");
        for (const Expression& part : std::span(clause.heading).subspan(hasVariable))
            read(part);
        if (hasVariable)
            write(clause.heading[0], Use::Assigned);
        const QScopedValueRollback loop(m_context.loop, m_context.loop ? m_context.loop : &statement);
        const QScopedValueRollback assignedGuard(m_assigned);
        walk(clause.body);
        if (statement.keyword == "do")
            readHeading(statement, statement.clauses.back());
    }

    void walkSimple(const Statement& statement)
    {
        const QByteArray& keyword = statement.keyword;
        for (const Expression& part : statement.clauses[0].heading) {
            if (part.kind == Expression::Assignment)
                assign(part);
            else
                keyword.isEmpty() ? read(part) : write(part, Use::Assigned);
        }
        const bool isJump = keyword == "break" || keyword == "continue";
        if (keyword == "return" || (isJump && !m_context.loop)) {
            m_usage.exits.push_back(&statement);
            m_assignedAtExits = mergeBranches(m_assignedAtExits, m_assigned);
        }
        if (isJump || keyword == "return")
            m_assigned.reset();
    }

    void walk(const Statements& statements)
    {
        for (const Statement& statement : statements) {
            const QByteArray& keyword = statement.keyword;
            m_context.statement = &statement;
            if (QByteArrayList{"parfor", "spmd", "global", "persistent"}.contains(keyword))
                m_usage.blocks.push_back(&statement);
            if (QByteArrayList{"for", "parfor", "while", "do"}.contains(keyword))
                walkLoop(statement);
            else if (QByteArrayList{"if", "switch", "try", "unwind_protect", "spmd"}.contains(keyword))
                walkBranches(statement);
            else if (keyword != "function")
                walkSimple(statement);
        }
    }

    const Program& m_program;
    Usage m_usage;
    Use m_context;
    AssignedNames m_assigned = QSet<QByteArray>();
    AssignedNames m_assignedAtExits;
    QByteArrayList m_parameters; // of the enclosing anonymous functions
};

} // namespace

bool Usage::assigns(const QByteArray& name) const
{
    const auto uses = byName.constFind(name);
    return uses != byName.constEnd() &&
           std::ranges::any_of(*uses, [](const Use& use) { return use.role != Use::Read; });
}

Usage analyzeUsage(const Program& program, const Statements& statements)
{
    return UsageAnalyzer(program).run(statements);
}

} // namespace bd::octave
