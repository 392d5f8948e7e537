#pragma once

#include "backend/launch/job_spec.h"
#include "ui/fields/field_form.h"
#include "ui/launcher/pool_form.h"
#include "ui/widgets.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QPlainTextEdit>

namespace bd {

// The job kind selector and the kind-specific fields: task inputs and ranks.
class KindForm : public QObject {
    Q_OBJECT

public:
    KindForm();

    // The parent form adds these widgets to its layout.
    QWidget* cards = nullptr;
    FormRows* inputs = new FormRows;
    FormRows* ranks = new FormRows;
    FormRows* profiling = new FormRows;

    PoolForm pool;

    [[nodiscard]] JobKind kind() const { return JobKind(m_kinds.checkedId()); }
    void setKind(JobKind kind) { m_kinds.button(int(kind))->click(); }
    [[nodiscard]] bool hasTasks() const
    {
        return kind() == JobKind::Tasks || (kind() == JobKind::Pool && m_source->currentIndex() != NoList);
    }
    void updateAvailableOptions(const Capabilities& capabilities);
    void load(const JobRequest& request);
    // Writes the fields to `request` and shows the rows that apply. Call it after PoolForm::store(). An error
    // without a message means that input is missing.
    Result<> store(JobRequest& request, const Profile& profile);
    // Updates the hints from `spec`, which is null if the request is invalid.
    void updateFromSpec(const JobSpec* spec);

Q_SIGNALS:
    void edited();

private:
    enum Source { Lines, Range, Grid, NoList };
    void makeCards();
    void makeInputs();
    void updateSources();
    Result<> storeInputs(JobRequest& request);
    void storeRanks(JobRequest& request, const Profile& profile);

    QButtonGroup m_kinds;
    QComboBox* m_source = new QComboBox;
    QLineEdit* m_each = makeLineEdit("jobEach", "meshes.txt");
    QLineEdit* m_range = makeLineEdit("jobRange", "1:100");
    QLineEdit* m_step = makeLineEdit("jobStep", "1");
    QPlainTextEdit* m_grid = new QPlainTextEdit;
    QLineEdit* m_ranks = makeLineEdit("jobRanks");
    QLineEdit* m_nodes = makeLineEdit("jobNodes", tr("Default"));
    QCheckBox* m_pvm = new QCheckBox(tr("Use PVM instead of MPI"));
    QPushButton* m_suggestion =
        makeButton("suggestPool", tr("This many tasks run faster in a pool. Switch to a pool"), "link");
    QCheckBox* m_profileCode = new QCheckBox(tr("Profile the code"));
    FormRows::Row m_ranksRow;
    FormRows::Row m_nodesRow;
    FormRows::Row m_pvmRow;
    FormRows::Row m_sourceRow;
    FormRows::Row m_suggestionRow;
    std::array<FormRows::Row, 3> m_sourceRows;
};

} // namespace bd
