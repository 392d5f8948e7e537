#include "backend/octave/classes.h"

namespace bd::octave {
namespace {

bool containsEnd(const Expression& expression)
{
    return expression.kind == Expression::End || std::ranges::any_of(expression.parts, containsEnd);
}

class Classifier {
public:
    Classifier(const Program& program, const Statement& loop, const Usage& body, const IsVariable& isVariable)
        : m_program(program), m_body(body), m_isVariable(isVariable),
          m_index(program.text(loop.clauses[0].heading[0]))
    {
    }

    LoopVariables run()
    {
        for (const auto& [name, uses] : m_body.byName.asKeyValueRange()) {
            if (m_body.assigns(name))
                classifyWritten(name, uses);
        }
        for (const auto& [name, uses] : m_body.byName.asKeyValueRange()) {
            if (name == m_index || m_body.assigns(name))
                continue;
            const auto sliced =
                m_isVariable(name) && !isReductionFunction(name) ? findSlices(name, uses) : std::nullopt;
            sliced ? m_variables.sliced.push_back(*sliced) : m_variables.broadcast.append(name);
        }
        return std::move(m_variables);
    }

private:
    [[noreturn]] void reject(const Use& use, const QString& reason, const QString& hint) const
    {
        throw RewriteError{m_program.line(*use.name),
                           tr("The variable “%1” cannot be classified in this parfor loop: %2.")
                               .arg(m_program.text(*use.name), reason),
                           hint};
    }

    [[nodiscard]] bool isReductionFunction(const QByteArray& function) const
    {
        return std::ranges::any_of(m_variables.reductions, [&](const Reduction& reduction) {
            return std::ranges::any_of(reduction.steps, [&](const Reduction::Step& step) {
                return step.formula.startsWith(function + '(');
            });
        });
    }

    void classifyWritten(const QByteArray& name, const Uses& uses)
    {
        for (const Use& use : uses) {
            if (use.role != Use::Read && name == m_index)
                reject(use, tr("it is the loop variable, and is assigned"), tr("Assign to a copy."));
            if (use.role != Use::Read && use.isInExpression)
                reject(use, tr("it is assigned inside an expression"),
                       tr("Move the assignment to a separate statement."));
        }
        if (auto reduction = findReduction(m_program, name, m_body, m_isVariable))
            m_variables.reductions.push_back(std::move(*reduction));
        else if (std::ranges::any_of(uses,
                                     [](const Use& use) { return use.role != Use::Read && !use.access; }))
            classifyTemporary(name, uses);
        else
            classifyOutput(name, uses);
    }

    void classifyTemporary(const QByteArray& name, const Uses& uses)
    {
        // In an inner loop, an earlier iteration may have assigned it.
        const Use& first = uses.front();
        const auto assigned = std::ranges::find(uses, Use::Assigned, &Use::role);
        if (first.role != Use::Assigned &&
            (!first.loop || assigned == uses.end() || assigned->loop != first.loop))
            reject(first, tr("it carries a value from one iteration to the next, and is not a reduction"),
                   tr("Assign it first in each iteration, or use it only as in %1 = %1 + VALUE, with one "
                      "operator.")
                       .arg(name));
        Temporary temporary{name};
        for (const Use& use : uses) {
            if (use.role == Use::Assigned || use.isDefinitelyAssigned)
                continue;
            temporary.mayBeUnassigned = true;
            // The run-time error that reveals this would be caught, or raised too late.
            if (use.isInTry || use.isInAnonymous)
                reject(use, tr("it may still have the value of an earlier iteration"),
                       tr("Assign it at the start of the loop."));
        }
        m_variables.temporaries.push_back(temporary);
    }

    void classifyOutput(const QByteArray& name, const Uses& uses)
    {
        std::optional<SlicedVariable> sliced;
        for (const Use& use : uses) {
            if (use.role != Use::Read && !use.indices())
                reject(use, tr("one of its fields is assigned, but it is not initialised in each iteration"),
                       tr("Start each iteration with %1 = struct(), or fill a separate array and store that "
                          "after the loop.")
                           .arg(name));
            if (!addSlice(sliced, name, use))
                reject(
                    use,
                    sliced
                        ? tr("it is assigned, and is not always indexed by %1 in the same way").arg(m_index)
                        : tr("it is assigned at an index other than the loop index %1").arg(m_index),
                    tr("Each iteration may use only its own slice, as in %1(%2) or %1(:, %2 + 1).")
                        .arg(name, m_index));
            if (isDeletion(use))
                reject(use, tr("deleting an element shifts the other elements"),
                       tr("Delete after the loop."));
        }
        if (sliced) {
            sliced->isOutput = true;
            sliced->isReadWhole = std::ranges::any_of(
                uses, [](const Use& use) { return use.role == Use::Read && use.access->parts.size() == 2; });
            m_variables.sliced.push_back(*sliced);
        }
    }

    [[nodiscard]] bool isDeletion(const Use& use) const
    {
        if (use.role == Use::Read || use.access->parts.size() != 2 ||
            use.indices()->kind != Expression::Round || !use.statement->keyword.isEmpty())
            return false;
        const Expression& value = use.statement->clauses[0].heading[0].parts.back();
        return (value.kind == Expression::Matrix && value.parts.empty()) ||
               (value.kind == Expression::Literal &&
                QByteArrayList{"''", "\"\""}.contains(m_program.text(value)));
    }

    [[nodiscard]] std::optional<SlicedVariable> findSlices(const QByteArray& name, const Uses& uses) const
    {
        std::optional<SlicedVariable> sliced;
        const bool isSliced =
            std::ranges::all_of(uses, [&](const Use& use) { return addSlice(sliced, name, use); });
        return isSliced ? sliced : std::nullopt;
    }

    [[nodiscard]] bool isIndex(const Expression& part) const
    {
        return part.kind == Expression::Name && m_program.text(part) == m_index;
    }

    // Returns the sign and k if `index` is i, i + k, k + i or i - k.
    [[nodiscard]] std::optional<std::pair<QByteArray, QByteArray>> parseOffset(const Expression& index) const
    {
        if (isIndex(index))
            return std::pair("1", "0");
        if (index.kind != Expression::Chain || index.last != index.first + 2)
            return {};
        const QByteArray& sign = m_program.token(index.first + 1).text;
        const bool isFirst = isIndex(index.parts[0]);
        const Expression& other = index.parts[isFirst ? 1 : 0];
        const QByteArray& text = m_program.text(other);
        const bool isLoopInvariant = other.kind == Expression::Name
                                         ? text != m_index && !m_body.assigns(text)
                                         : other.kind == Expression::Literal && text.toInt() > 0;
        if (!isLoopInvariant || !isIndex(index.parts[isFirst ? 0 : 1]) ||
            !(sign == "+" || (sign == "-" && isFirst)))
            return {};
        return std::pair(sign == "+" ? "1" : "-1",
                         other.kind == Expression::Name ? '\'' + text + '\'' : text);
    }

    // Returns false unless `use` accesses the iteration's own slice, indexed as in the earlier uses.
    bool addSlice(std::optional<SlicedVariable>& sliced, const QByteArray& name, const Use& use) const
    {
        if (!use.indices() || use.isInAnonymous)
            return false;
        SlicedVariable found{name};
        for (const Expression& index : use.indices()->parts) {
            // c{:} may expand to any number of indices.
            if (index.kind == Expression::Access && index.parts.back().kind == Expression::Curly &&
                std::ranges::any_of(index.parts.back().parts, [](const Expression& part) {
                    return part.kind == Expression::Colon || part.kind == Expression::Chain;
                }))
                return false;
            if (const auto offset = found.loopIndices.empty() ? parseOffset(index) : std::nullopt) {
                std::tie(found.sign, found.offset) = *offset;
                found.loopIndices.push_back(&index);
                found.shape += 'i';
            } else {
                found.shape += index.kind == Expression::Colon ? ':' : containsEnd(index) ? 'm' : 'x';
            }
        }
        if (found.loopIndices.empty())
            return false;
        if (!sliced) {
            sliced = found;
            return true;
        }
        if (found.shape.size() != sliced->shape.size() ||
            found.shape.indexOf('i') != sliced->shape.indexOf('i') || found.sign != sliced->sign ||
            found.offset != sliced->offset)
            return false;
        for (qsizetype position = 0; position < found.shape.size(); ++position)
            sliced->shape[position] =
                found.shape[position] == sliced->shape[position] ? found.shape[position] : 'm';
        sliced->loopIndices.push_back(found.loopIndices[0]);
        return true;
    }

    const Program& m_program;
    const Usage& m_body;
    const IsVariable& m_isVariable;
    QByteArray m_index;
    LoopVariables m_variables;
};

bool accessesWorkspace(const Program& program, const QByteArray& function, const Use& use,
                       const IsVariable& isVariable)
{
    static const QByteArrayList workspaceFunctions =
        QByteArray("eval evalc evalin assignin clear clearvars save who whos run source inputname narginchk "
                   "nargoutchk isargout ans")
            .split(' ');
    if (function == "load")
        return use.statement->keyword.isEmpty() && use.statement->first == use.name->first;
    if (function != "exist" || !use.indices())
        return workspaceFunctions.contains(function);
    const std::vector<Expression>& arguments = use.indices()->parts;
    if (arguments.size() == 1 && arguments[0].kind == Expression::Literal)
        return isVariable(program.text(arguments[0]).mid(1, program.text(arguments[0]).size() - 2));
    return arguments.size() == 2 && program.text(arguments[1]).mid(1).startsWith("var");
}

} // namespace

LoopVariables classifyVariables(const Program& program, const Statement& loop, const Usage& body,
                                const IsVariable& isVariable)
{
    if (loop.clauses[0].heading[0].kind != Expression::Name)
        throw RewriteError{program.line(loop), tr("The variable of a parfor loop must be a plain name.")};
    return Classifier(program, loop, body, isVariable).run();
}

void checkTransparency(const Program& program, const Statement& block, const Usage& body,
                       const IsVariable& isVariable)
{
    const auto reject = [&](const Span& span, const QString& hint) {
        throw RewriteError{program.line(span),
                           tr("“%1” cannot be used inside %2.").arg(program.text(span), block.keyword), hint};
    };
    for (const Statement* exit : body.exits) {
        if (exit->keyword != "continue" || block.keyword != "parfor")
            reject(*exit, tr("Workers cannot exit the block early; use “if” instead."));
    }
    for (const Statement* inner : body.blocks) {
        if (inner->keyword != "parfor")
            reject(*inner, tr("Move it outside, or into a function."));
    }
    for (const auto& [name, uses] : body.byName.asKeyValueRange()) {
        for (const Use& use : uses) {
            if (!body.assigns(name) && accessesWorkspace(program, name, use, isVariable))
                reject(*use.name, name == "load"
                                      ? tr("Assign its result, as in data = load(FILE).")
                                      : tr("It hides which variables are used. Move it into a function."));
        }
    }
}

} // namespace bd::octave
