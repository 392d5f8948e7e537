#include "ui/launcher/remote_browser.h"

#include "backend/remote/remote_directory.h"
#include "ui/theme.h"

namespace bd {

RemoteBrowser::RemoteBrowser(Services& services, const ConnectionSettings& connection, SelectionMode mode,
                             const QString& startDirectory, QWidget* parent)
    : QDialog(parent), m_services(services), m_connection(connection), m_mode(mode),
      m_accept(makeButton("chooseRemote", mode == Directory ? tr("Choose this directory") : tr("Choose"),
                          "primary"))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(
        (mode == Directory ? tr("A directory on %1") : tr("A file on %1")).arg(formatHostLabel(connection)));
    resize(520, 460);
    m_path->setObjectName("remotePath");
    m_path->setAccessibleName(tr("Directory"));
    m_entries->setObjectName("remoteEntries");
    m_entries->setAccessibleName(tr("Its contents"));
    m_entries->setUniformItemSizes(true);
    QPushButton* up = makeButton("remoteUp", tr("Up"));
    QPushButton* cancel = makeButton("cancelRemote", tr("Cancel"));
    for (QPushButton* button : {up, cancel, m_accept})
        button->setAutoDefault(false);
    setLayout(makeColumn({makePanel(makeRow({m_path, up})), m_banner, m_entries,
                          makePanel(makeRow({nullptr, cancel, m_accept}))},
                         {16, 16, 16, 16}, 10));

    connect(m_path, &QLineEdit::returnPressed, this, [this] { openDirectory(m_path->text()); });
    connect(up, &QPushButton::clicked, this, [this] { openDirectory(m_directory + "/.."); });
    connect(m_entries, &QListWidget::itemActivated, this, &RemoteBrowser::activateItem);
    connect(m_entries, &QListWidget::itemSelectionChanged, this, [this] { m_accept->setEnabled(true); });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        const QListWidgetItem* item = m_entries->selectedItems().value(0);
        if (m_mode == File)
            return item ? activateItem(item) : void();
        Q_EMIT chosen(item ? QDir::cleanPath(m_directory + '/' + item->text()) : m_directory);
        accept();
    });
    openDirectory(startDirectory.isEmpty() ? "~" : startDirectory);
}

void RemoteBrowser::activateItem(const QListWidgetItem* item)
{
    const QString path = QDir::cleanPath(m_directory + '/' + item->text());
    if (item->text().endsWith('/'))
        return openDirectory(path);
    Q_EMIT chosen(path);
    accept();
}

void RemoteBrowser::openDirectory(const QString& directory)
{
    m_accept->setEnabled(false);
    if (m_directory.isEmpty())
        m_banner->showMessage(Banner::Neutral,
                              {.message = tr("Querying %1…").arg(formatHostLabel(m_connection))});
    m_loader.start(
        [&services = m_services, connection = m_connection, directory](const std::stop_token& stop) {
            return listRemoteDirectory(services.backend.connections, connection, directory,
                                       {&services.prompter, stop});
        },
        [this, directory](const Result<RemoteDirectory>& listing) {
            if (!listing && listing.error().kind == Error::BadInput && m_directory.isEmpty() &&
                directory != "~")
                return openDirectory("~");
            if (!listing)
                return m_banner->showError(listing.error());
            m_banner->hide();
            m_path->setText(m_directory = listing->path);
            m_entries->clear();
            for (const QString& name : listing->directories)
                m_entries->addItem(new QListWidgetItem(Theme::icon("folder"), name + '/'));
            for (const QString& name : listing->files) {
                auto* item = new QListWidgetItem(Theme::icon("dot", "faint"), name, m_entries);
                item->setFlags(m_mode == File ? item->flags() : Qt::NoItemFlags);
            }
            m_accept->setEnabled(m_mode == Directory);
        });
}

} // namespace bd
