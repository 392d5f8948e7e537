#include "backend/octave/blocks.h"

#include "backend/octave/classes.h"

namespace bd::octave {
namespace {

// Renames a temporary, so that its name cannot resolve to a function while it is unassigned.
constexpr auto temporarySuffix = "_in_parfor";

class Splitter {
public:
    Splitter(const Program& program, const Statement& block, const Scope& scope, EditedSource& source)
        : m_program(program), m_block(block), m_clause(block.clauses[0]), m_scope(scope), m_source(source),
          m_body(analyzeUsage(program, m_clause.body))
    {
        checkTransparency(program, block, m_body, m_isVariable);
    }

    Block splitParfor()
    {
        const LoopVariables variables = classifyVariables(m_program, m_block, m_body, m_isVariable);
        QByteArrayList inputs = variables.broadcast;
        QByteArrayList sliced;
        for (const SlicedVariable& array : variables.sliced) {
            inputs << array.name;
            sliced << buildVariablePlan(array, sliced.size() + 1);
        }
        const Temporaries temporaries = prepareTemporaries(variables.temporaries);
        QByteArrayList reductions;
        for (const Reduction& reduction : variables.reductions) {
            inputs << reduction.name;
            reductions << buildVariablePlan(reduction, reductions.size() + 1);
        }
        const QByteArray& index = m_program.text(m_clause.heading[0]);
        QByteArrayList arguments = getHeadingParts(1);
        if (arguments.size() == 1)
            arguments << "Inf";
        return {buildDeclarations(m_body.byName.keys() << index) +
                    "batchdeck_assign_variables(batchdeck_parfor(",
                ", " + arguments.join(", ") + ", " + buildInputCapture(inputs) + ", " +
                    buildPlan({{"index", quoteString(index)},
                               {"sliced", formatCell(sliced)},
                               {"reductions", formatCell(reductions)},
                               {"kept", formatCellOfNames(temporaries.kept)},
                               {"kept_last", formatCellOfNames(temporaries.keptFromLast)}}) +
                    "));",
                buildPrologue(inputs) + "for " + index + " = batchdeck_range, " + temporaries.reset +
                    extractBody() + "end, " + temporaries.reset +
                    "batchdeck_out = batchdeck_capture_variables(builtin('who'), batchdeck_output_names);"};
    }

    Block splitSpmd()
    {
        QByteArrayList outputs = m_body.byName.keys();
        outputs.removeIf([this](const QByteArray& name) { return !m_body.assigns(name); });
        QByteArrayList inputs = m_body.byName.keys();
        inputs.removeIf([this](const QByteArray& name) {
            return m_body.alwaysAssigned.contains(name) &&
                   std::ranges::all_of(m_body.byName[name], [](const Use& use) {
                       return use.role == Use::Assigned || use.isDefinitelyAssigned;
                   });
        });
        return {buildDeclarations(outputs) + "batchdeck_assign_variables(batchdeck_spmd(",
                ", [" + getHeadingParts(0).join(", ") + "], " + buildInputCapture(inputs) + ", " +
                    buildPlan({}) + "));",
                buildPrologue(inputs) + extractBody() +
                    "batchdeck_out = batchdeck_capture_variables(builtin('who'), " +
                    formatCellOfNames(outputs) + ");"};
    }

private:
    struct Temporaries {
        QByteArrayList kept; // live after the loop, with the value from the last iteration that assigned them
        QByteArrayList keptFromLast;
        QByteArray reset; // code that runs between iterations
    };

    [[nodiscard]] QByteArrayList getHeadingParts(size_t first) const
    {
        QByteArrayList parts;
        for (const Expression& part : std::span(m_clause.heading).subspan(first))
            parts << '(' + m_source.text(part) + ')';
        return parts;
    }

    // Returns the block's code from the end of the heading to before its `end`.
    QByteArray extractBody()
    {
        for (const Statement* inner : m_body.blocks) {
            const Clause& clause = inner->clauses[0];
            m_source.replace(clause, "for " + m_source.text(clause.heading[0]) + " = (" +
                                         m_source.text(clause.heading[1]) + "), ");
            m_source.replace({inner->last, inner->last}, "end");
        }
        m_source.replace(m_clause, {});
        m_source.replace({m_block.last, m_block.last}, {});
        return m_source.text(m_block);
    }

    // A function with nested functions, and any function in MATLAB, can only be given variables that it
    // assigns somewhere.
    [[nodiscard]] QByteArray buildDeclarations(const QByteArrayList& names) const
    {
        QByteArray declared;
        for (const QByteArray& name : names)
            declared += m_isVariable(name) ? name + " = []; " : QByteArray();
        return "if false, " + declared + "end, ";
    }

    [[nodiscard]] QByteArray buildPrologue(const QByteArrayList& inputs) const
    {
        return buildDeclarations(inputs) + "batchdeck_assign_variables(batchdeck_in); ";
    }

    [[nodiscard]] QByteArray buildInputCapture(const QByteArrayList& names) const
    {
        QByteArray counts;
        for (const QByteArray count : {"nargin", "nargout"}) {
            if (m_body.byName.contains(count) && !m_body.byName[count].front().access)
                counts += ", " + quoteString(count) + ", " + count;
        }
        return "batchdeck_capture_variables(builtin('who'), " + formatCellOfNames(names) + counts + ')';
    }

    [[nodiscard]] QByteArray buildPlan(QList<std::pair<QByteArray, QByteArray>> fields) const
    {
        // Any of these may be a script, which could assign variables that the analysis cannot see.
        QByteArrayList commands;
        for (const auto& [name, uses] : m_body.byName.asKeyValueRange()) {
            if (std::ranges::any_of(
                    uses, [](const Use& use) { return use.statement->first == use.statement->last; }))
                commands << name;
        }
        fields << std::pair("commands", formatCellOfNames(commands));
        QByteArrayList arguments;
        for (const auto& [name, value] : fields)
            arguments << quoteString(name) << '{' + value + '}';
        return "struct(" + arguments.join(", ") + ')';
    }

    QByteArray buildVariablePlan(const SlicedVariable& array, qsizetype number)
    {
        for (const Expression* index : array.loopIndices)
            m_source.wrap(*index, {}, "-batchdeck_before" + QByteArray::number(number));
        return "struct('name', " + quoteString(array.name) + ", 'is_output', " +
               (array.isOutput ? "true" : "false") + ", 'is_read_whole', " +
               (array.isReadWhole ? "true" : "false") + ", 'shape', " + quoteString(array.shape) +
               ", 'sign', " + array.sign + ", 'offset', " + array.offset + ')';
    }

    // Integers saturate and round at each step, so their steps are recorded for the driver to replay in
    // order. In an inner loop, even the check for integers would cost too much.
    QByteArray buildVariablePlan(const Reduction& reduction, qsizetype number)
    {
        const bool isArithmetic = reduction.start == Reduction::Zero || reduction.start == Reduction::One;
        const bool isRecorded =
            reduction.start == Reduction::Nothing ||
            (isArithmetic && std::ranges::none_of(reduction.steps, &Reduction::Step::isInInnerLoop));
        QByteArrayList formulas;
        for (const Reduction::Step& step : isRecorded ? reduction.steps : std::vector<Reduction::Step>())
            formulas << recordStep(reduction, step, QByteArray::number(number), formulas.size() + 1);
        return "struct('name', " + quoteString(reduction.name) + ", 'start', " +
               quoteString(std::array{"zero", "one", "empty", "same", "nothing"}.at(reduction.start)) +
               ", 'merge', @(batchdeck_x, batchdeck_1) " +
               (reduction.merge.isEmpty() ? "[]" : reduction.merge) + ", 'formulas', {" +
               formatCell(formulas) + "})";
    }

    // Rewrites `step` to record its operands. Returns its formula as an anonymous function.
    QByteArray recordStep(const Reduction& reduction, const Reduction::Step& step, const QByteArray& number,
                          qsizetype formula)
    {
        const QByteArray recordingFlag = "batchdeck_is_recording" + number;
        QByteArray text;
        QByteArray condition = recordingFlag;
        QByteArray operands;
        for (int count = 0; const Expression* operand : step.operands) {
            const QByteArray name = "batchdeck_" + QByteArray::number(++count);
            text += name + " = (" + m_source.text(*operand) + "); ";
            condition += " || isinteger(" + name + ')';
            operands += ", " + name;
        }
        m_source.replace(*step.statement,
                         text + "if " + condition + ", " + recordingFlag + " = true; batchdeck_steps" +
                             number + "{end + 1} = {" + QByteArray::number(formula) + operands + "}; else, " +
                             reduction.name + " = " +
                             QByteArray(step.formula).replace("batchdeck_x", reduction.name) + "; end");
        return "@(batchdeck_x" + operands + ") " + step.formula;
    }

    Temporaries prepareTemporaries(const std::vector<Temporary>& temporaries)
    {
        Temporaries result;
        std::vector<std::pair<const Statement*, QByteArray>> changes;
        for (const auto& [name, mayBeUnassigned] : temporaries) {
            const Uses& uses = m_body.byName[name];
            const bool isLiveAfterLoop = m_scope.exposesAllVariables || m_scope.parameters.contains(name) ||
                                         m_scope.usage.byName.value(name).size() > uses.size();
            if (isLiveAfterLoop)
                (m_body.alwaysAssigned.contains(name) ? result.keptFromLast : result.kept) << name;
            if (!mayBeUnassigned)
                continue;
            const QByteArray localName = name + temporarySuffix;
            result.reset += "if exist('" + localName + "', 'var'), " + name + " = " + localName + "; clear " +
                            localName + "; end, ";
            for (const Use& use : uses) {
                m_source.replace(*use.name, localName);
                if (use.role == Use::Changed && !use.isDefinitelyAssigned)
                    changes.emplace_back(use.statement, localName);
            }
        }
        // An indexed assignment would create the undefined variable, so read it first, which fails.
        for (const auto& [statement, localName] : changes)
            m_source.wrap(*statement, localName + "; ");
        return result;
    }

    const Program& m_program;
    const Statement& m_block;
    const Clause& m_clause;
    const Scope& m_scope;
    EditedSource& m_source;
    Usage m_body;
    IsVariable m_isVariable = [this](const QByteArray& name) {
        return m_scope.usage.assigns(name) || m_scope.parameters.contains(name);
    };
};

} // namespace

Block splitBlock(const Program& program, const Statement& block, const Scope& scope, EditedSource& source)
{
    Splitter splitter(program, block, scope, source);
    return block.keyword == "parfor" ? splitter.splitParfor() : splitter.splitSpmd();
}

} // namespace bd::octave
