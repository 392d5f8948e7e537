#pragma once

#include "backend/launch/job_spec.h"
#include "ui/fields/field_form.h"

#include <QComboBox>

namespace bd {

// Selects the pool for a job: a dedicated one, an existing open one, or a new one that stays open.
class PoolForm : public QObject {
    Q_OBJECT

public:
    PoolForm();

    // The parent form adds these widgets to its layout.
    FormRows* choice = new FormRows;
    FormRows* size = new FormRows;

    // Updates the list of open pools from the new and changed `jobs`.
    void updateOpenPools(const JobList& jobs);
    void load(const JobRequest& request);
    void choose(const QString& pool);
    // Writes the pool settings to `request` and shows the rows that apply.
    void store(JobRequest& request, const Profile& profile, bool isPool);
    // Updates the hints from `spec`, which is null if the request is invalid.
    void updateFromSpec(const JobSpec* spec);

Q_SIGNALS:
    void edited();

private:
    void updatePoolList(const Profile& profile);

    std::map<qint64, JobRef> m_openPools; // by number
    QString m_selectedPool;               // a pool's label, "open", or empty for a dedicated pool
    QComboBox* m_poolCombo = new QComboBox;
    QLineEdit* m_size = makeLineEdit("jobPoolSize");
    QLineEdit* m_nodes = makeLineEdit("jobPoolNodes", tr("Default"));
    FormRows::Row m_poolRow;
    FormRows::Row m_sizeRow;
    FormRows::Row m_nodesRow;
};

// Returns the placeholder for an empty rank or worker count field.
QString formatDefaultWorkerCount(const Profile& profile, bool isPool);
// Formats the number of interpreter instances that a .m job starts, since each MATLAB instance may use a
// licence.
QString formatInterpreterCount(const JobSpec& spec);

} // namespace bd
