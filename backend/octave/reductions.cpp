#include "backend/octave/reductions.h"

namespace bd::octave {
namespace {

constexpr auto accumulator = "batchdeck_x";
constexpr auto partialResult = "batchdeck_1";

// Parses one statement as a reduction with a single step.
class StepReader {
public:
    StepReader(const Program& program, const QByteArray& name, const Usage& loop,
               const IsVariable& isVariable)
        : m_program(program), m_name(name), m_loop(loop), m_isVariable(isVariable)
    {
    }

    std::optional<Reduction> read(const Use& target)
    {
        const Statement& statement = *target.statement;
        if (!statement.keyword.isEmpty() || target.isInExpression)
            return {};
        const Expression& assignment = statement.clauses[0].heading[0];
        if (!isReductionVariable(assignment.parts[0]))
            return {};
        m_step = {.statement = &statement, .isInInnerLoop = target.loop != nullptr};
        if (target.role == Use::Changed)
            return readUpdate(assignment);
        const Expression& value = assignment.parts[1];
        return value.kind == Expression::Chain    ? readChain(value)
               : value.kind == Expression::Matrix ? readConcatenation(value)
               : value.kind == Expression::Access ? readCall(value)
                                                  : std::nullopt;
    }

private:
    [[nodiscard]] bool isReductionVariable(const Expression& part) const
    {
        return part.first == part.last && m_program.text(part) == m_name;
    }
    // Returns true if the variable is the first of `parts`, false if it is the last, and nullopt otherwise.
    [[nodiscard]] std::optional<bool> isVariableFirst(const std::vector<Expression>& parts) const
    {
        if (parts.size() < 2 || !(isReductionVariable(parts.front()) || isReductionVariable(parts.back())))
            return {};
        return isReductionVariable(parts.front());
    }
    QByteArray addOperand(const Expression& part)
    {
        if (isReductionVariable(part))
            return accumulator;
        m_step.operands.push_back(&part);
        return "batchdeck_" + QByteArray::number(m_step.operands.size());
    }
    static QByteArray joinOperands(bool isFirst, const QByteArray& separator)
    {
        return isFirst ? accumulator + separator + partialResult : partialResult + separator + accumulator;
    }
    Reduction makeReduction(Reduction::Start start, const QByteArray& merge)
    {
        return {m_name, start, merge, {m_step}};
    }

    std::optional<Reduction> makeOperatorReduction(const QByteArray& sign, bool isFirst)
    {
        if (sign == "+" || sign == "-")
            return makeReduction(Reduction::Zero, joinOperands(true, " + "));
        if (sign == "*" || sign == ".*")
            return makeReduction(Reduction::One, joinOperands(isFirst || sign == ".*", ' ' + sign + ' '));
        if (QByteArrayList{"&", "|", "&&", "||"}.contains(sign))
            return makeReduction(Reduction::Same, joinOperands(true, ' ' + sign + ' '));
        return {};
    }

    std::optional<Reduction> readUpdate(const Expression& assignment)
    {
        const int target = assignment.parts[0].first;
        const QByteArray sign =
            m_program.token(target == assignment.first ? target + 1 : assignment.first).text.chopped(1);
        m_step.formula = accumulator + (' ' + sign + ' ') +
                         (assignment.parts.size() > 1 ? addOperand(assignment.parts[1]) : QByteArray("1"));
        return makeOperatorReduction(sign, true);
    }

    std::optional<Reduction> readChain(const Expression& chain)
    {
        const QByteArray sign = m_program.token(chain.parts[1].first - 1).text;
        const bool isAdditive = sign == "+" || sign == "-";
        for (const Expression& part : chain.parts) {
            const bool isFirst = part.first == chain.first;
            const QByteArray before = isFirst ? QByteArray() : m_program.token(part.first - 1).text;
            if (isAdditive ? isReductionVariable(part) && before == "-" : !isFirst && before != sign)
                return {};
            m_step.formula += (isFirst ? QByteArray() : ' ' + before + ' ') + addOperand(part);
        }
        // Matrix multiplication is not commutative.
        const std::optional<bool> isFirst = isVariableFirst(chain.parts);
        if (!m_step.formula.contains(accumulator) || (sign == "*" && !isFirst))
            return {};
        return makeOperatorReduction(sign, isFirst == true);
    }

    std::optional<Reduction> readConcatenation(const Expression& matrix)
    {
        const bool isOneRow = matrix.parts.size() == 1;
        const std::optional<bool> isFirst = isVariableFirst(isOneRow ? matrix.parts[0].parts : matrix.parts);
        if (!isFirst)
            return {};
        return makeReduction(Reduction::Empty, '[' + joinOperands(*isFirst, isOneRow ? ", " : "; ") + ']');
    }

    // A user's function has no known properties, so the driver calls it on each value in order.
    std::optional<Reduction> readCall(const Expression& call)
    {
        const QByteArray& function = m_program.text(call);
        const Expression& arguments = call.parts[1];
        const std::optional<bool> isFirst = isVariableFirst(arguments.parts);
        if (call.parts.size() != 2 || call.parts[0].kind != Expression::Name || !isFirst ||
            arguments.kind != Expression::Round || arguments.parts.size() != 2 || m_loop.assigns(function) ||
            arguments.parts[*isFirst ? 1 : 0].kind == Expression::Colon)
            return {};
        addOperand(arguments.parts[*isFirst ? 1 : 0]);
        m_step.formula = function + '(' + joinOperands(*isFirst, ", ") + ')';
        const bool isKnown = (function == "min" || function == "max") && !m_isVariable(function);
        return isKnown ? makeReduction(Reduction::Same, function + '(' + joinOperands(true, ", ") + ')')
                       : makeReduction(Reduction::Nothing, {});
    }

    const Program& m_program;
    const QByteArray& m_name;
    const Usage& m_loop;
    const IsVariable& m_isVariable;
    Reduction::Step m_step;
};

} // namespace

std::optional<Reduction> findReduction(const Program& program, const QByteArray& name, const Usage& loop,
                                       const IsVariable& isVariable)
{
    const Uses& uses = *loop.byName.constFind(name);
    std::optional<Reduction> combined;
    size_t matchedUseCount = 0;
    for (const Use& use : uses) {
        if (use.role == Use::Read)
            continue;
        const auto stepReduction = StepReader(program, name, loop, isVariable).read(use);
        if (!stepReduction || (combined && combined->merge != stepReduction->merge))
            return {};
        combined ? combined->steps.push_back(stepReduction->steps[0]) : void(combined = stepReduction);
        matchedUseCount += use.role == Use::Assigned ? 2 : 1;
    }
    return matchedUseCount == uses.size() ? combined : std::nullopt;
}

} // namespace bd::octave
