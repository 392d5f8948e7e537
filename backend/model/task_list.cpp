#include "backend/model/task_list.h"

#include "core/shell_words.h"

namespace bd {
namespace {

constexpr char fieldTerminator = '\x1f';

const QStringList& getTypeNames()
{
    static const QStringList names{"none", "lines", "range", "grid", "distinct"};
    return names;
}

QStringList parseFields(const QByteArray& bytes, qsizetype start)
{
    QStringList fields;
    QByteArray field;
    for (qsizetype index = start; index < bytes.size() && bytes[index] != '\n'; ++index) {
        if (bytes[index] == fieldTerminator) {
            fields << QString::fromUtf8(std::exchange(field, {}));
        } else if (bytes[index] != '\\' || index + 1 == bytes.size()) {
            field += bytes[index];
        } else {
            ++index;
            field += bytes[index] == 'n' ? '\n' : bytes[index] == '0' ? fieldTerminator : bytes[index];
            index += bytes[index] == '0' ? 3 : 0;
        }
    }
    return fields;
}

} // namespace

TaskList::TaskList(Type type, QStringList header) : m_type(type), m_header(std::move(header))
{
    appendLine(QStringList{getTypeNames().at(type)} + m_header);
}

TaskList TaskList::fromRange(qint64 first, qint64 step, int count, int width)
{
    QStringList header{QString::number(first), QString::number(step), QString::number(count)};
    if (width > 0)
        header << QString::number(width);
    return TaskList(Range, header);
}

TaskList TaskList::decode(QByteArray bytes)
{
    TaskList list;
    list.m_header = parseFields(bytes, 0);
    list.m_type = Type(std::max<qsizetype>(getTypeNames().indexOf(list.m_header.value(0)), None));
    list.m_header = list.m_header.mid(1);
    for (qsizetype end = bytes.indexOf('\n'); end >= 0 && end + 1 < bytes.size();
         end = bytes.indexOf('\n', end + 1))
        list.m_lineOffsets.push_back(end + 1);
    list.m_encoded = std::move(bytes);
    return list;
}

void TaskList::appendLine(const QStringList& fields)
{
    for (const QString& field : fields)
        m_encoded += field.toUtf8()
                         .replace('\\', R"(\\)")
                         .replace('\n', R"(\n)")
                         .replace(fieldTerminator, R"(\0037)") +
                     fieldTerminator;
    m_encoded += '\n';
}

void TaskList::add(const QStringList& fields)
{
    m_lineOffsets.push_back(m_encoded.size());
    appendLine(fields);
}

QStringList TaskList::getFields(int task) const
{
    if (task < 1 || task > count())
        return {};
    if (m_type == Range)
        return {QString("%1").arg(m_header[0].toLongLong() + (task - 1) * m_header[1].toLongLong(),
                                  std::min(m_header.value(3).toInt(), 16), 10, QChar('0'))};
    return parseFields(m_encoded, m_lineOffsets[task - 1]);
}

QString TaskList::toDisplayString(int task) const
{
    QStringList fields = getFields(task);
    // A distinct task's first field says whether the others are a command, or a file, function and arguments.
    if (m_type == Distinct)
        return fields.value(0) == "command"
                   ? joinShellArguments(fields.mid(1))
                   : QString(fields.mid(1, 2).join(':') + ' ' + fields.value(3)).trimmed();
    for (qsizetype index = 0; m_type == Grid && index < fields.size(); ++index)
        fields[index].prepend(m_header.value(index) + '=');
    return fields.join(' ');
}

} // namespace bd
