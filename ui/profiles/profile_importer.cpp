#include "ui/profiles/profile_importer.h"

#include "backend/services/export.h"
#include "ui/file_dialogs.h"
#include "ui/profiles/import_dialog.h"

#include "backend/importers/importers.h"
#include <QApplication>
#include <QClipboard>

namespace bd {

ProfileImporter::ProfileImporter(Services& services, QWidget* page)
    : QObject(page), m_services(services), m_page(page)
{
    acceptDroppedFiles(page, [this](const QStringList& paths) { importFiles(paths); });
}

void ProfileImporter::importFromDialog()
{
    chooseFile(m_page, tr("Import profiles"), QDir::homePath(),
               [this](const QString& path) { importFiles({path}); });
}

void ProfileImporter::importFromClipboard()
{
    loadDrafts([bytes = QApplication::clipboard()->text().toUtf8()] {
        return importBytes(bytes, {}).transform_error([](Error error) {
            error.message = tr("The clipboard contains no profile. %1").arg(error.message);
            return error;
        });
    });
}

void ProfileImporter::importFiles(const QStringList& paths)
{
    loadDrafts([paths]() -> Result<std::vector<Draft>> {
        std::vector<Draft> allDrafts;
        for (const QString& path : paths) {
            auto drafts = importFile(path);
            if (!drafts)
                return drafts;
            allDrafts.insert(allDrafts.end(), drafts->begin(), drafts->end());
        }
        return allDrafts;
    });
}

void ProfileImporter::loadDrafts(const std::function<Result<std::vector<Draft>>()>& source)
{
    m_services.background.run(
        this,
        [source, &store = m_services.backend.profiles](const std::stop_token& stop) {
            return source().transform([&](std::vector<Draft> drafts) {
                for (Draft& draft : drafts)
                    draft.profile = restoreSshAlias(draft.profile, store, stop);
                return drafts;
            });
        },
        [this](const Result<std::vector<Draft>>& drafts) {
            drafts ? showNextDraft(*drafts) : Q_EMIT failed(drafts.error());
        });
}

void ProfileImporter::showNextDraft(std::vector<Draft> drafts)
{
    if (drafts.empty())
        return;
    auto* dialog =
        new ImportDialog(drafts.front(), int(drafts.size()) - 1, m_services.monitor.profiles(), m_page);
    drafts.erase(drafts.begin());
    connect(dialog, &ImportDialog::skipped, this, [this, drafts] { showNextDraft(drafts); });
    connect(dialog, &QDialog::accepted, this, [this, dialog, drafts] {
        m_services.background.runAction(
            this,
            [&backend = m_services.backend, profile = dialog->profile(), original = dialog->original()](
                const std::stop_token&) { return backend.saveProfile(original, profile); },
            [this, drafts, dropsCommands = dialog->dropsCommands()](Result<Backend::Saved> saved) {
                if (saved && dropsCommands)
                    saved->notice =
                        (saved->notice + ' ' + tr("The settings that you did not trust were omitted."))
                            .trimmed();
                m_services.monitor.reloadProfiles();
                saved ? Q_EMIT imported(saved->stored, saved->notice) : Q_EMIT failed(saved.error());
                showNextDraft(drafts);
            });
    });
    dialog->open();
}

} // namespace bd
