#include "ui/profiles/export_dialog.h"

#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "ui/file_dialogs.h"

#include <QApplication>
#include <QClipboard>

namespace bd {

ExportDialog::ExportDialog(Services& services, const QString& selectedProfile, QWidget* parent)
    : QDialog(parent)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Export profiles"));
    resize(820, 520);
    m_checkTree->setObjectName("exportTicks");
    m_checkTree->setAccessibleName(tr("What to export"));
    m_checkTree->setHeaderHidden(true);
    m_checkTree->setSelectionMode(QAbstractItemView::NoSelection);
    QPushButton* cancel = makeButton("cancelExport", tr("Cancel"));
    QVBoxLayout* layout = makeColumn(
        {makeLabel(tr("Export profiles"), "title"),
         makeLabel(tr("Only settings that are known to be harmless are included, unless you tick others."),
                   "muted"),
         m_omittedBanner, m_errorBanner},
        {20, 16, 20, 16}, 8);
    layout->insertLayout(2, makeRow({m_checkTree, m_preview}), 1);
    layout->addLayout(makeRow({nullptr, cancel, m_copy, m_save}));
    setLayout(layout);
    m_save->setDefault(true);
    refresh();

    connect(m_checkTree, &QTreeWidget::itemChanged, this, &ExportDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(QString::fromUtf8(m_yaml));
        accept();
    });
    connect(m_save, &QPushButton::clicked, this, [this, &services, selectedProfile] {
        saveToChosenFile(
            this, services.background, selectedProfile + ".batchdeck", [yaml = m_yaml] { return yaml; },
            [this](const Result<>& saved) { saved ? accept() : m_errorBanner->showError(saved.error()); });
    });
    services.background.run(
        this,
        [profiles = services.monitor.profiles()](const std::stop_token& stop) {
            std::vector<Result<Export>> exports;
            for (const StoredProfile& stored : profiles) {
                if (!stored.profile)
                    continue;
                exports.push_back(Export::create(*stored.profile, stop).transform_error([&](Error error) {
                    error.message = tr("%1 cannot be exported. %2").arg(stored.name, error.message);
                    return error;
                }));
            }
            return exports;
        },
        [this, selectedProfile](const std::vector<Result<Export>>& exports) {
            setExports(exports, selectedProfile);
        });
}

void ExportDialog::setExports(const std::vector<Result<Export>>& exports, const QString& selectedProfile)
{
    const auto toCheckState = [](bool on) { return on ? Qt::Checked : Qt::Unchecked; };
    for (const Result<Export>& profileExport : exports) {
        if (!profileExport) {
            m_errorBanner->showError(profileExport.error());
            continue;
        }
        auto* profile = new QTreeWidgetItem({profileExport->name()});
        profile->setCheckState(0, toCheckState(profileExport->name() == selectedProfile));
        for (const Export::Item& item : profileExport->items) {
            const Field* field = findField(item.key);
            (new QTreeWidgetItem(
                 profile, {(field ? field->label : item.key) + ": " + item.values.join(' ').simplified()}))
                ->setCheckState(0, toCheckState(item.included));
        }
        m_exports.push_back(*profileExport);
        m_checkTree->addTopLevelItem(profile);
        profile->setExpanded(profileExport->name() == selectedProfile);
    }
    refresh();
}

void ExportDialog::refresh()
{
    std::vector<Profile> profiles;
    QStringList notices;
    for (int index = 0; Export & profileExport : m_exports) {
        const QTreeWidgetItem* profile = m_checkTree->topLevelItem(index++);
        for (int child = 0; child < profile->childCount(); ++child)
            profileExport.items[child].included = profile->child(child)->checkState(0) == Qt::Checked;
        if (profile->checkState(0) == Qt::Checked) {
            profiles.push_back(profileExport.result());
            notices << profileExport.notice();
        }
    }
    m_yaml = profiles.empty() ? QByteArray() : profilesToYaml(profiles);
    m_preview->setPlainText(QString::fromUtf8(m_yaml));
    const QString notice = notices.join(' ').simplified();
    notice.isEmpty() ? m_omittedBanner->hide()
                     : m_omittedBanner->showMessage(Banner::Neutral, {.hint = notice});
    m_copy->setEnabled(!profiles.empty());
    m_save->setEnabled(!profiles.empty());
}

} // namespace bd
