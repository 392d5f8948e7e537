#pragma once

#include "ui/services.h"
#include "ui/sidebar.h"
#include "ui/theme.h"

#include <QLabel>
#include <QMainWindow>
#include <QPushButton>
#include <QStackedWidget>
#include <QSystemTrayIcon>

namespace bd {

class Banner;
class ClusterPage;
class JobsModel;
class JobsPage;
class LauncherPage;
class ProfilesPage;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Backend& backend);
    ~MainWindow() override;

    void bringToFront();
    // Shows the window and offers to import the profiles in `paths`.
    void openFiles(const QStringList& paths);

Q_SIGNALS:
    // Emitted when the window closes, but not when it hides in the tray.
    void ended();

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void connectPages();
    void addMenus();
    void updateTrayIcon();
    void saveDiagnostics();
    void addSettingToggle(QMenu* menu, const char* setting, const QString& text);
    void quit();
    void addThemeMenu(QMenu* menu);
    void showPage(Page page, const QString& site = {});
    void prepareClusterPage();
    void updateStatus();

    Theme m_theme;
    Services m_services;
    JobsModel* m_model;
    Banner* m_notice;
    Sidebar* m_sidebar;
    QStackedWidget* m_pages;
    JobsPage* m_jobs;
    ProfilesPage* m_profiles;
    LauncherPage* m_launcher;
    ClusterPage* m_cluster = nullptr; // created when first shown
    QSystemTrayIcon* m_tray = nullptr;
    QLabel* m_counts;
    QPushButton* m_olderJobsButton;
    QString m_addedProfile;
    bool m_isQuitting = false;
    bool m_isQuitConfirmed = false;
};

} // namespace bd
