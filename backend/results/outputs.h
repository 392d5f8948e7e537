#pragma once

#include "backend/model/task_list.h"
#include "backend/results/pool_results.h"
#include "backend/store/backend.h"
#include <QSet>

namespace bd {

// The outputs of a job's tasks or ranks: a command's standard output, or a function's return value. A job
// without tasks or ranks counts as one task.
class Outputs {
public:
    // Reads the outputs of `job`, except values larger than `maxValueSize` bytes, and a pool's results beyond
    // 256 times that size.
    [[nodiscard]] static Result<Outputs> read(Backend& backend, const Job& job, qint64 maxValueSize,
                                              const OperationContext& context, int maxTasks = INT_MAX);

    // Reads every output of `job`. Fails if they exceed the reply limit.
    [[nodiscard]] static Result<Outputs> readAll(Backend& backend, const Job& job,
                                                 const OperationContext& context);

    [[nodiscard]] int count() const { return m_table.total(); }
    [[nodiscard]] const TaskList& inputs() const { return m_inputs; }
    [[nodiscard]] State getState(int task) const { return m_table.getState(task); }

    // Returns the output of `task` for display, without a string's quotes or the final newline; for a failed
    // task, the reason.
    [[nodiscard]] QString text(int task) const;

    // The columns are the task, its input or parameters, its state and its output.
    [[nodiscard]] QStringList columnTitles() const;
    [[nodiscard]] QStringList row(int task) const;
    // Both call `write` once per chunk.
    void writeJson(const std::function<void(const QByteArray&)>& write) const;
    void writeCsv(const std::function<void(const QByteArray&)>& write) const;

private:
    struct File {
        QByteArray bytes;
        bool isJson = false;
    };
    struct Value {
        QByteArrayView bytes;
        bool isJson = false;
    };

    Result<> readFiles(Backend& backend, const Job& job, qint64 maxValueSize,
                       const OperationContext& context);
    Result<> readPoolResults(Backend& backend, const Job& job, qint64 maxBytes,
                             const OperationContext& context);
    // Returns nullopt if the value of `task` was too large to read.
    [[nodiscard]] std::optional<Value> getValue(int task) const;

    TaskList m_inputs;
    ArrayIndices m_indices;
    TaskTable m_table;
    QHash<int, File> m_files;
    PoolResults m_pool;
    QSet<int> m_oversizedTasks;
    bool m_hasRanks = false;
    bool m_hasReturnValues = false;
    QString m_jobStatusReason;
};

} // namespace bd
