#pragma once

#include "backend/services/export.h"
#include "ui/banner.h"
#include "ui/services.h"

#include <QDialog>
#include <QTreeWidget>

namespace bd {

// A dialog with a checkbox for each profile and setting, next to a preview of the exported file.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    // Initially only `selectedProfile` is checked.
    ExportDialog(Services& services, const QString& selectedProfile, QWidget* parent);

private:
    void setExports(const std::vector<Result<Export>>& exports, const QString& selectedProfile);
    void refresh();

    std::vector<Export> m_exports;
    QTreeWidget* m_checkTree = new QTreeWidget;
    QPlainTextEdit* m_preview = makeCodeView("exportPreview", tr("The exported file"));
    Banner* m_omittedBanner = new Banner("exportBanner", {}, false);
    Banner* m_errorBanner = new Banner("exportProblem", {}, true);
    QPushButton* m_copy = makeButton("copyExport", tr("Copy"));
    QPushButton* m_save = makeButton("saveExport", tr("Save as…"), "primary");
    QByteArray m_yaml;
};

} // namespace bd
