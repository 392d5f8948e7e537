#include "ui/transfers.h"

#include "backend/presentation/job_formatting.h"
#include "ui/widgets.h"

#include <QProgressBar>
#include <QTimer>

namespace bd {

Transfers::Transfers(Services& services) : m_services(services), m_rows(makeColumn({}))
{
    setLayout(m_rows);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QWidget* Transfers::addRow(const QString& title, const std::shared_ptr<Progress>& progress)
{
    constexpr int steps = 1000;
    auto* bar = new QProgressBar;
    bar->setAccessibleName(title);
    bar->setTextVisible(false);
    bar->setMaximum(0);
    QLabel* amount = makeLabel({}, "muted");
    amount->setObjectName("transferAmount");
    amount->setMinimumWidth(fontMetrics().horizontalAdvance("0000 MiB of 0000 MiB"));
    QPushButton* cancel = makeButton("cancelTransfer", tr("Cancel"));
    QWidget* row = makePanel(makeRow({makeLabel(title), bar, amount, cancel}, {16, 6, 16, 6}));
    m_rows->addWidget(row);
    // The row stays hidden at first, so that a short operation does not shift the layout.
    row->hide();

    auto* updateTimer = new QTimer(row);
    connect(updateTimer, &QTimer::timeout, row, [=] {
        const qint64 done = progress->done;
        const qint64 total = progress->total;
        bar->setMaximum(total > 0 ? steps : 0);
        bar->setValue(total > 0 ? int(std::min(done, total) * steps / total) : 0);
        amount->setText(done > 0 ? formatTransferProgress(done, total) : QString());
        row->show();
    });
    updateTimer->start(250);
    connect(cancel, &QPushButton::clicked, row, [progress, cancel] {
        progress->stop.request_stop();
        cancel->setEnabled(false);
    });
    return row;
}

} // namespace bd
