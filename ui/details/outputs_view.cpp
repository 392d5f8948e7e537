#include "ui/details/outputs_view.h"

#include "backend/results/logs.h"
#include "core/files.h"
#include "ui/details/outputs_model.h"
#include "ui/file_dialogs.h"

#include <QImageReader>

namespace bd {
namespace {

constexpr qint64 maxOutputBytes = qint64(4) << 20;
// Qt allocates state for every table row, so rows beyond this limit are available only in the CSV file.
constexpr int maxRows = 100'000;
constexpr qint64 maxImageBytes = qint64(32) << 20;
constexpr qint64 maxPreviewLength = 64'000;

} // namespace

OutputsView::OutputsView(Services& services, JobActions& actions)
    : m_services(services), m_model(new OutputsModel(this))
{
    m_results->setModel(m_model);
    m_files->setObjectName("outputFiles");
    m_files->setAccessibleName(tr("Files"));
    m_files->setUniformItemSizes(true);
    m_files->setTextElideMode(Qt::ElideMiddle);
    m_files->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_image->setObjectName("outputImage");
    m_image->setAlignment(Qt::AlignCenter);
    m_image->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_preview->addWidget(m_text);
    m_preview->addWidget(m_image);
    m_status->setObjectName("outputsStatus");

    QHBoxLayout* bar = makeRow({m_status, m_refresh, m_csv, m_fetchOne,
                                makeActionButton(actions.fetch(), "fetchAll", tr("Fetch all"))});
    bar->insertLayout(0, makeChips(m_sectionButtons, "outputsChip", {tr("Results"), tr("Files")}));
    bar->setStretchFactor(m_status, 1);
    QHBoxLayout* body = makeRow({});
    body->addWidget(m_results, 3);
    body->addWidget(m_files, 1);
    body->addWidget(m_preview, 2);
    QVBoxLayout* layout = makeColumn({}, {16, 6, 16, 10}, 6);
    layout->addLayout(bar);
    layout->addLayout(body, 1);
    setLayout(layout);

    connect(&m_sectionButtons, &QButtonGroup::idClicked, this, [this] { m_hasUserSelection = true; });
    connect(&m_sectionButtons, &QButtonGroup::idToggled, this, &OutputsView::updatePage);
    connect(m_results->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &OutputsView::updatePage);
    connect(m_files, &QListWidget::currentRowChanged, this, &OutputsView::updatePage);
    connect(m_csv, &QPushButton::clicked, this, &OutputsView::saveCsv);
    connect(m_fetchOne, &QPushButton::clicked, this,
            [this, &actions] { actions.fetch(m_job, m_writtenFiles.at(m_files->currentRow())); });
    connect(m_refresh, &QPushButton::clicked, this, [this] {
        m_isStale = true;
        m_saveResult.reset();
        reloadIfStale();
    });
}

void OutputsView::setJob(const Job& job)
{
    const bool isDifferentJob = job.key != m_job.key;
    m_isStale |= isDifferentJob || job.status.state != m_job.status.state || job.site != m_job.site;
    m_job = job;
    if (isDifferentJob) {
        m_hasUserSelection = false;
        m_saveResult.reset();
        m_loader.cancel();
        handleReadResult(ReadResult());
    }
    reloadIfStale();
}

void OutputsView::reloadIfStale()
{
    if (!isVisible() || m_job.directory.isEmpty() || !std::exchange(m_isStale, false))
        return;
    m_status->setText(tr("Loading…"));
    m_loader.start(
        [&services = m_services, job = m_job](const std::stop_token& stop) {
            const OperationContext context{&services.unattended, stop};
            return listWrittenFiles(services.backend, job, context)
                .and_then([&](const WrittenFiles& written) {
                    return Outputs::read(services.backend, job,
                                         maxOutputBytes / std::min(std::max(job.partCount(), 1), 64), context,
                                         maxRows)
                        .transform([&](Outputs outputs) {
                            return ReadResult{std::make_shared<const Outputs>(std::move(outputs)), written};
                        });
                });
        },
        [this](const Result<ReadResult>& read) { handleReadResult(read); });
}

void OutputsView::handleReadResult(const Result<ReadResult>& read)
{
    const ReadResult content = read.value_or(ReadResult());
    const int resultRow = m_results->currentIndex().row();
    const int fileRow = m_files->currentRow();
    m_writtenFiles.clear();
    m_files->clear();
    m_model->setOutputs(content.outputs);
    for (int column = 0; column + 1 < m_model->columnCount(); ++column)
        m_results->resizeColumnToContents(column);
    for (const WrittenFile& written : m_writtenFiles = content.written.files)
        m_files->addItem(written.name + "  ·  " + locale().formattedDataSize(written.size, 0));
    m_files->setCurrentRow(std::clamp(fileRow, 0, std::max(m_files->count() - 1, 0)));
    m_results->selectRow(std::max(resultRow, 0));
    m_sectionButtons.button(Files)->setText(
        m_writtenFiles.empty() ? tr("Files") : tr("Files %L1").arg(m_writtenFiles.size()));
    if (!m_hasUserSelection)
        m_sectionButtons
            .button(!m_writtenFiles.empty() && m_job.partCount() == 0 && content.outputs->text(1).isEmpty()
                        ? Files
                        : Results)
            ->setChecked(true);
    m_status->setText(
        !read                          ? read.error().text()
        : isActive(m_job.status.state) ? tr("The job has not ended yet")
        : content.written.isTruncated  ? tr("The file list is incomplete; Fetch all downloads every file")
        : m_job.partCount() > maxRows  ? tr("Showing the first %L1; the CSV file has all rows").arg(maxRows)
                                       : QString());
    setStyleProperty(m_status, "invalid", !read);
    if (read)
        showSaveResult();
    m_refresh->setVisible(!read || isActive(m_job.status.state));
    updatePage();
}

void OutputsView::updatePage()
{
    const bool showsFiles = m_sectionButtons.checkedId() == Files;
    const Outputs* outputs = m_model->outputs().get();
    const int fileRow = m_files->currentRow() < int(m_writtenFiles.size()) ? m_files->currentRow() : -1;
    m_results->setVisible(!showsFiles && m_job.partCount() > 0);
    m_files->setVisible(showsFiles && !m_writtenFiles.empty());
    m_csv->setVisible(!showsFiles);
    m_csv->setEnabled(outputs);
    m_fetchOne->setVisible(showsFiles);
    m_fetchOne->setEnabled(fileRow >= 0);
    const int task = std::max(m_results->currentIndex().row(), 0) + 1;
    if (!outputs)
        previewText({});
    else if (!showsFiles)
        previewText(outputs->text(task), outputs->getState(task) == State::Finished
                                             ? tr("No output.")
                                             : tr("There is no result yet."));
    else if (fileRow < 0)
        previewText({}, tr("The job has written no files besides its logs."));
    else
        previewFile(m_writtenFiles[fileRow]);
}

void OutputsView::previewText(const QString& text, const QString& placeholder)
{
    m_previewLoader.cancel();
    m_text->setPlaceholderText(placeholder);
    m_text->setPlainText(text.size() > maxPreviewLength ? text.left(maxPreviewLength) + "\n…" : text);
    m_text->viewport()->update();
    m_preview->setCurrentWidget(m_text);
}

void OutputsView::previewFile(const WrittenFile& file)
{
    const bool isImage =
        QImageReader::supportedImageFormats().contains(QFileInfo(file.name).suffix().toLower().toUtf8()) &&
        file.size <= maxImageBytes;
    previewText({}, tr("Loading…"));
    m_previewLoader.start(
        [&services = m_services, job = m_job, file, isImage](const std::stop_token& stop) {
            const LogRequest request{file.directory + '/' + file.name, 0,
                                     isImage ? maxImageBytes : maxPreviewLength * 4};
            return services.backend.findSite(job)
                .and_then([&](const Site& site) {
                    return services.backend.runQuery(site, buildLogQuery(request),
                                                     {&services.unattended, stop});
                })
                .transform([&](const LogChunk& piece) {
                    return std::pair(piece.bytes, isImage ? QImage::fromData(piece.bytes) : QImage());
                });
        },
        [this](const Result<std::pair<QByteArray, QImage>>& read) {
            if (!read)
                return previewText({}, read.error().text());
            const auto& [bytes, image] = *read;
            if (image.isNull())
                return bytes.contains('\0')
                           ? previewText({}, tr("It is neither text nor an image. Fetch it to open it."))
                           : previewText(QString::fromUtf8(bytes), tr("It is empty."));
            const QSize availableSize = m_preview->size() * devicePixelRatio();
            QPixmap pixmap = QPixmap::fromImage(image.scaled(availableSize.boundedTo(image.size()),
                                                             Qt::KeepAspectRatio, Qt::SmoothTransformation));
            pixmap.setDevicePixelRatio(devicePixelRatio());
            m_image->setPixmap(pixmap);
            m_image->setAccessibleDescription(
                tr("Image, %1 × %2 pixels").arg(image.width()).arg(image.height()));
            m_preview->setCurrentWidget(m_image);
        });
}

void OutputsView::saveCsv()
{
    chooseFileToSave(this, m_job.label() + ".csv", [this, job = m_job](const QString& path) {
        m_services.background.runAction(
            this,
            [&services = m_services, job, path](const std::stop_token& stop) {
                // Read again, because the table omits large values.
                return Outputs::readAll(services.backend, job, {&services.prompter, stop})
                    .and_then([&](const Outputs& outputs) {
                        QByteArray csv = "\xEF\xBB\xBF";
                        outputs.writeCsv([&](const QByteArray& line) { csv += line; });
                        return writeAtomically(path, csv);
                    });
            },
            [this, path](const Result<>& saved) {
                m_saveResult = saved.transform([&] { return path; });
                showSaveResult();
            });
    });
}

void OutputsView::showSaveResult()
{
    if (!m_saveResult)
        return;
    m_status->setText(*m_saveResult ? tr("Saved %1").arg(**m_saveResult) : m_saveResult->error().text());
    setStyleProperty(m_status, "invalid", !*m_saveResult);
}

} // namespace bd
