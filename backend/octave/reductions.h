#pragma once

#include "backend/octave/uses.h"

namespace bd::octave {

// A variable that a loop only accumulates into, as in x = x + f(i).
struct Reduction {
    struct Step {
        const Statement* statement = nullptr;
        std::vector<const Expression*> operands;
        // Computes the new value from batchdeck_x and the operands, which are batchdeck_1, batchdeck_2…
        QByteArray formula;
        bool isInInnerLoop = false;
    };
    // The initial value of a worker's partial result.
    enum Start { Zero, One, Empty, Same, Nothing };

    QByteArray name;
    Start start = Nothing;
    QByteArray merge; // combines batchdeck_x with a partial result, batchdeck_1
    std::vector<Step> steps;
};

// Returns nullopt unless all uses of `name` are reduction steps of one kind. `isVariable` distinguishes a
// user's variable `max` from the function.
std::optional<Reduction> findReduction(const Program& program, const QByteArray& name, const Usage& loop,
                                       const IsVariable& isVariable);

} // namespace bd::octave
