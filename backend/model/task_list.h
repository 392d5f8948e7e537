#pragma once

#include "core/result.h"

#include <QStringList>
#include <vector>

namespace bd {

// The inputs of a job's tasks, in the format of .batchdeck/inputs: a header line with the type and then,
// except for a range, one line per task. Each field ends with byte 31. Backslash, newline and byte 31 are
// escaped by a backslash followed by a backslash, "n" and "0037" respectively.
class TaskList {
public:
    enum Type { None, Lines, Range, Grid, Distinct };

    TaskList() = default;
    // For a grid, `header` is the parameter names.
    explicit TaskList(Type type, QStringList header = {});
    // Returns a range. Its header is FIRST STEP COUNT, followed by WIDTH if the numbers are zero-padded.
    static TaskList fromRange(qint64 first, qint64 step, int count, int width = 0);
    static TaskList decode(QByteArray bytes);

    void add(const QStringList& fields);

    [[nodiscard]] Type type() const { return m_type; }
    [[nodiscard]] int count() const
    {
        return m_type == Range ? m_header.value(2).toInt() : int(m_lineOffsets.size());
    }
    [[nodiscard]] QStringList parameterNames() const { return m_type == Grid ? m_header : QStringList(); }
    // Tasks are numbered from 1.
    [[nodiscard]] QStringList getFields(int task) const;
    [[nodiscard]] QString toDisplayString(int task) const;
    [[nodiscard]] const QByteArray& encoded() const { return m_encoded; }

private:
    void appendLine(const QStringList& fields);

    Type m_type = None;
    QStringList m_header;
    QByteArray m_encoded;
    std::vector<qsizetype> m_lineOffsets;
};

} // namespace bd
