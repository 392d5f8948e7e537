#pragma once

#include "backend/results/code_profile.h"

#include <QAbstractTableModel>

namespace bd {

// Table model with a row per function and lab.
class FunctionsModel : public QAbstractTableModel {
public:
    static constexpr int totalColumn = 3;

    void setProfile(std::shared_ptr<const CodeProfile> profile, std::optional<int> labFilter);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    std::shared_ptr<const CodeProfile> m_profile;
    std::vector<const CodeProfile::Function*> m_rows;
    int m_sortColumn = totalColumn;
    Qt::SortOrder m_order = Qt::DescendingOrder;
};

// Matrix model of the bytes sent from each row's lab to each column's lab.
class TrafficModel : public QAbstractTableModel {
    Q_DECLARE_TR_FUNCTIONS(bd::TrafficModel)

public:
    static constexpr int fractionRole = Qt::UserRole; // the cell's bytes as a fraction of the largest cell's

    void setProfile(std::shared_ptr<const CodeProfile> profile);
    [[nodiscard]] bool hasManyLabs() const { return m_labs.size() > 10; }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override { return rowCount(parent); }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const CodeProfile> m_profile;
    QList<int> m_labs;
    qint64 m_maxBytes = 1;
};

} // namespace bd
