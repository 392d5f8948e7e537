#pragma once

#include "backend/store/backend.h"

#include <map>

namespace bd {

// Profiler data of a parallel or pool job. Each lab writes task-output/profile/NOUN.NUMBER.prof, whose lines
// have tab-separated fields; Open MPI's monitoring also writes E lines.
//   L SECONDS COMMUNICATING WAITING BYTES
//   F FUNCTION CALLS TOTAL SELF COMMUNICATING WAITING BYTES
//   E FROM TO BYTES MESSAGES
struct CodeProfile {
    // In seconds. All but `self` include the functions that were called.
    struct Costs {
        qint64 calls = 0;
        double total = 0;
        double self = 0;
        double communicating = 0;
        double waiting = 0;
        qint64 bytes = 0; // sent

        [[nodiscard]] double computing() const { return std::max(total - communicating - waiting, 0.0); }
    };
    struct Function {
        int lab = 0;
        QString name;
        Costs costs;
    };
    struct Traffic {
        qint64 bytes = 0;
        qint64 messages = 0;
    };

    QString noun; // lab, worker or rank
    std::map<int, Costs> labs;
    std::vector<Function> functions;                // by descending total time
    std::map<std::pair<int, int>, Traffic> traffic; // from, to

    // Parses `lines`, each of which starts with its file name and a colon.
    static CodeProfile parse(const QByteArray& lines);
    [[nodiscard]] static Result<CodeProfile> read(Backend& backend, const Job& job,
                                                  const OperationContext& context);

    [[nodiscard]] bool hasTimes() const { return !functions.empty(); }
    [[nodiscard]] QString formatLabName(int lab) const;
    static QStringList columnTitles();
    [[nodiscard]] QStringList row(const Function& function) const;
};

bool canHaveCodeProfile(const Job& job);
QString formatMissingProfileReason(const Job& job);

} // namespace bd
