#pragma once

#include "backend/results/outputs.h"
#include "backend/results/result_files.h"
#include "ui/background_slot.h"
#include "ui/jobs/job_actions.h"

#include <QListWidget>
#include <QStackedWidget>
#include <QTableView>

namespace bd {

class OutputsModel;

// Shows a job's results next to their inputs, and its output files, each with a preview.
class OutputsView : public QWidget {
    Q_OBJECT

public:
    OutputsView(Services& services, JobActions& actions);

    void setJob(const Job& job);

protected:
    void showEvent(QShowEvent*) override { reloadIfStale(); }

private:
    enum Section { Results, Files };
    struct ReadResult {
        std::shared_ptr<const Outputs> outputs;
        WrittenFiles written;
    };

    void reloadIfStale();
    void handleReadResult(const Result<ReadResult>& read);
    void updatePage();
    void previewFile(const WrittenFile& file);
    void previewText(const QString& text, const QString& placeholder = {});
    void saveCsv();
    void showSaveResult();

    Services& m_services;
    Job m_job;
    bool m_isStale = true;
    bool m_hasUserSelection = false;
    BackgroundSlot m_loader{m_services.background, this};
    BackgroundSlot m_previewLoader{m_services.background, this};
    std::optional<Result<QString>> m_saveResult; // The CSV file's path; kept across automatic reloads.
    std::vector<WrittenFile> m_writtenFiles;
    QButtonGroup m_sectionButtons;
    OutputsModel* m_model;
    QTableView* m_results = makeTable("outputsTable", tr("Results"));
    QListWidget* m_files = new QListWidget;
    QStackedWidget* m_preview = new QStackedWidget;
    QPlainTextEdit* m_text = makeCodeView("outputText", tr("Preview"));
    QLabel* m_image = makeLabel();
    ElidedLabel* m_status = new ElidedLabel("hint");
    QPushButton* m_refresh = makeButton("refreshOutputs", tr("Refresh"));
    QPushButton* m_csv = makeButton("saveOutputs", tr("Save as CSV"));
    QPushButton* m_fetchOne = makeButton("fetchFile", tr("Fetch this file"));
};

} // namespace bd
