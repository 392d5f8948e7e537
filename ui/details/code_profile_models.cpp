#include "ui/details/code_profile_models.h"

#include "ui/widgets.h"

namespace bd {
namespace {

// The first two columns contain text; the others contain numbers.
QVariant getColumnAlignment(int column)
{
    return int((column < 2 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

} // namespace

void FunctionsModel::setProfile(std::shared_ptr<const CodeProfile> profile, std::optional<int> labFilter)
{
    beginResetModel();
    m_profile = std::move(profile);
    m_rows.clear();
    for (const CodeProfile::Function& function : m_profile->functions) {
        if (function.lab == labFilter.value_or(function.lab))
            m_rows.push_back(&function);
    }
    endResetModel();
    sort(m_sortColumn, m_order);
}

int FunctionsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(m_rows.size());
}

int FunctionsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(CodeProfile::columnTitles().size());
}

QVariant FunctionsModel::data(const QModelIndex& index, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return getColumnAlignment(index.column());
    if (role == Qt::ToolTipRole)
        return makePlainToolTip(m_rows.at(index.row())->name);
    return role == Qt::DisplayRole ? m_profile->row(*m_rows.at(index.row())).at(index.column()) : QVariant();
}

QVariant FunctionsModel::headerData(int section, Qt::Orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return getColumnAlignment(section);
    return role == Qt::DisplayRole ? CodeProfile::columnTitles().value(section) : QVariant();
}

void FunctionsModel::sort(int column, Qt::SortOrder order)
{
    m_sortColumn = column;
    m_order = order;
    const auto getSortKey = [column](const CodeProfile::Function* function) {
        const CodeProfile::Costs& costs = function->costs;
        const std::array<double, 8> numbers{
            0,          double(function->lab), double(costs.calls), costs.total,
            costs.self, costs.communicating,   costs.waiting,       double(costs.bytes)};
        return std::pair(numbers.at(column), column == 0 ? function->name : QString());
    };
    beginResetModel();
    order == Qt::AscendingOrder ? std::ranges::stable_sort(m_rows, std::less(), getSortKey)
                                : std::ranges::stable_sort(m_rows, std::greater(), getSortKey);
    endResetModel();
}

void TrafficModel::setProfile(std::shared_ptr<const CodeProfile> profile)
{
    beginResetModel();
    m_profile = std::move(profile);
    m_labs.clear();
    for (const auto& [lab, costs] : m_profile->labs)
        m_labs << lab;
    m_maxBytes = 1;
    for (const auto& [endpoints, sent] : m_profile->traffic)
        m_maxBytes = std::max(m_maxBytes, sent.bytes);
    endResetModel();
}

int TrafficModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(m_labs.size());
}

QVariant TrafficModel::data(const QModelIndex& index, int role) const
{
    const int from = m_labs.at(index.row());
    const int to = m_labs.at(index.column());
    const auto found = m_profile->traffic.find({from, to});
    if (found == m_profile->traffic.end())
        return {};
    const CodeProfile::Traffic& sent = found->second;
    if (role == Qt::ToolTipRole || role == Qt::AccessibleTextRole)
        return (sent.messages == 1 ? tr("%1 sent %2 to %3, in %L4 message")
                                   : tr("%1 sent %2 to %3, in %L4 messages"))
            .arg(m_profile->formatLabName(from), formatByteCount(sent.bytes), m_profile->formatLabName(to))
            .arg(sent.messages);
    if (role == fractionRole)
        return double(std::max<qint64>(sent.bytes, 1)) / double(m_maxBytes);
    return role == Qt::DisplayRole ? formatByteCount(sent.bytes) : QVariant();
}

QVariant TrafficModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole)
        return {};
    return hasManyLabs() && orientation == Qt::Horizontal ? QString::number(m_labs.value(section))
                                                          : m_profile->formatLabName(m_labs.value(section));
}

} // namespace bd
