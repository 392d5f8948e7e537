#pragma once

#include "ui/background_slot.h"
#include "ui/banner.h"
#include "ui/services.h"

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>

namespace bd {

// A dialog that selects a directory or a file on a cluster.
class RemoteBrowser : public QDialog {
    Q_OBJECT

public:
    enum SelectionMode { Directory, File };
    RemoteBrowser(Services& services, const ConnectionSettings& connection, SelectionMode mode,
                  const QString& startDirectory, QWidget* parent);

Q_SIGNALS:
    // `path` starts with ~ if it is in the home directory.
    void chosen(const QString& path);

private:
    void openDirectory(const QString& directory);
    void activateItem(const QListWidgetItem* item);

    Services& m_services;
    ConnectionSettings m_connection;
    SelectionMode m_mode;
    QString m_directory;
    BackgroundSlot m_loader{m_services.background, this};
    QLineEdit* m_path = new QLineEdit;
    QListWidget* m_entries = new QListWidget;
    Banner* m_banner = new Banner("browserBanner", {}, false);
    QPushButton* m_accept;
};

} // namespace bd
