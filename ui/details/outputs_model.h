#pragma once

#include "backend/results/outputs.h"

#include <QAbstractTableModel>

namespace bd {

class OutputsModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    // Returns the outputs, or null if none are set.
    [[nodiscard]] const std::shared_ptr<const Outputs>& outputs() const { return m_outputs; }
    void setOutputs(std::shared_ptr<const Outputs> outputs)
    {
        beginResetModel();
        m_outputs = std::move(outputs);
        m_titles = m_outputs ? m_outputs->columnTitles() : QStringList();
        for (QString& title : m_titles) {
            if (!m_outputs->inputs().parameterNames().contains(title))
                title[0] = title[0].toUpper();
        }
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() || !m_outputs ? 0 : m_outputs->count();
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : int(m_titles.size());
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override
    {
        return index.isValid() && role == Qt::DisplayRole
                   ? m_outputs->row(index.row() + 1).value(index.column()).left(300).simplified()
                   : QVariant();
    }
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_titles.value(section)
                                                                        : QVariant();
    }

private:
    std::shared_ptr<const Outputs> m_outputs;
    QStringList m_titles;
};

} // namespace bd
