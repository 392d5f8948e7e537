#pragma once

#include "backend/results/log_follower.h"
#include "ui/background_slot.h"
#include "ui/details/log_text.h"
#include "ui/services.h"
#include "ui/widgets.h"
#include <QButtonGroup>
#include <QCheckBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QStackedWidget>
#include <QTimer>

namespace bd {

// A spin box that selects a task or rank. Its value is 1-based, even when it displays 0-based ranks.
class TaskChooser : public QSpinBox {
    Q_DECLARE_TR_FUNCTIONS(bd::TaskChooser)

public:
    // Displays the ranks or array indices of `job`. The value remains the 1-based task number.
    void setNumbering(const Job& job)
    {
        const bool hasRanks = job.kind == JobKind::Parallel;
        m_indices = ArrayIndices(hasRanks ? QString("0-%1").arg(job.ranks - 1) : job.arrayIndices);
        setPrefix(hasRanks ? tr("Rank ") : tr("Task "));
    }

protected:
    [[nodiscard]] QString textFromValue(int value) const override
    {
        return QString::number(m_indices.getIndex(value));
    }
    [[nodiscard]] int valueFromText(const QString& text) const override
    {
        return text == specialValueText()
                   ? 0
                   : m_indices.findTask(text.mid(text.startsWith(prefix()) ? prefix().size() : 0).toInt());
    }
    QValidator::State validate(QString& text, int& position) const override
    {
        if (m_indices.isEmpty() || text == specialValueText())
            return QSpinBox::validate(text, position);
        return valueFromText(text) > 0 ? QValidator::Acceptable : QValidator::Intermediate;
    }

private:
    ArrayIndices m_indices;
};

// Shows the logs of a job or of one task, and follows them while the view is visible and the job is active.
class LogView : public QWidget {
    Q_OBJECT

public:
    explicit LogView(Services& services);

    void setJob(const Job& job);

protected:
    void showEvent(QShowEvent*) override { readNextChunk(); }

private:
    struct ReadResult {
        LogFiles files;
        LogFollower follower;
        std::vector<LogFollower::Chunk> chunks;
    };

    [[nodiscard]] LogText& currentLog() { return m_logs[std::max(m_chips.checkedId(), 0)]; }
    // Runs `work(site, context)` in `slot` and passes the result to `done`.
    template <typename Work, typename Done>
    void runOnSite(BackgroundSlot& slot, const Work& work, const Done& done);
    void resetView();
    void readNextChunk();
    void handleReadResult(const Result<ReadResult>& read);
    void updateSearch();
    void findPrevious();
    void searchWholeLog();
    void updateStatusLabels();

    Services& m_services;
    Job m_job;
    std::optional<LogFiles> m_files; // unset until resolved
    LogFollower m_follower;
    std::vector<LogText> m_logs; // by LogKind
    QButtonGroup m_chips;
    TaskChooser* m_task = new TaskChooser;
    QCheckBox* m_follow = new QCheckBox(tr("Follow"));
    QLineEdit* m_search = new QLineEdit;
    QPushButton* m_searchAll = makeButton("searchWholeLog", tr("Search the whole log"), "link");
    QStackedWidget* m_views = new QStackedWidget;
    LogText m_matches{makeCodeView("logMatches", tr("Matching lines"))};
    ElidedLabel* m_status = new ElidedLabel("hint");
    QTimer m_timer;
    BackgroundSlot m_loader{m_services.background, this};
    BackgroundSlot m_searcher{m_services.background, this};
    int m_matchCount = 0;
    bool m_hasUserSelection = false;
    int m_readsAfterEnd = 0;
    std::optional<Error> m_error;
};

} // namespace bd
