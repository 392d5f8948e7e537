#pragma once

#include "backend/importers/draft.h"
#include "ui/services.h"

namespace bd {

// Imports profiles from files, drops on `page` or the clipboard, with one dialog per profile.
class ProfileImporter : public QObject {
    Q_OBJECT

public:
    ProfileImporter(Services& services, QWidget* page);

    void importFiles(const QStringList& paths);
    void importFromDialog();
    void importFromClipboard();

Q_SIGNALS:
    void imported(const bd::StoredProfile& stored, const QString& notice);
    void failed(const bd::Error& error);

private:
    void loadDrafts(const std::function<Result<std::vector<Draft>>()>& source);
    void showNextDraft(std::vector<Draft> drafts);

    Services& m_services;
    QWidget* m_page;
};

} // namespace bd
