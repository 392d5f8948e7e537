#include "ui/file_dialogs.h"

#include "core/files.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>

namespace bd {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, const QString& directory)
{
    auto* dialog = new QFileDialog(parent->window(), title, directory);
    dialog->setObjectName("fileDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

class DropFilter : public QObject {
public:
    DropFilter(QWidget* target, std::function<void(const QStringList&)> dropped)
        : QObject(target), m_dropped(std::move(dropped))
    {
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() != QEvent::DragEnter && event->type() != QEvent::DragMove &&
            event->type() != QEvent::Drop)
            return false;
        auto* drop = static_cast<QDropEvent*>(event);
        QStringList paths;
        for (const QUrl& url : drop->mimeData()->urls())
            paths << url.toLocalFile();
        if (paths.isEmpty() || paths.contains(QString()))
            return false;
        drop->setDropAction(Qt::CopyAction);
        drop->accept();
        if (event->type() == QEvent::Drop)
            m_dropped(paths);
        return true;
    }

private:
    std::function<void(const QStringList&)> m_dropped;
};

} // namespace

void chooseFile(QWidget* parent, const QString& title, const QString& directory,
                std::function<void(const QString&)> chosen)
{
    QFileDialog* dialog = makeFileDialog(parent, title, directory);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, std::move(chosen), Qt::QueuedConnection);
    dialog->open();
}

void chooseFiles(QWidget* parent, const QString& title, bool directory,
                 std::function<void(const QStringList&)> chosen)
{
    QFileDialog* dialog = makeFileDialog(parent, title, QDir::homePath());
    dialog->setFileMode(directory ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, std::move(chosen), Qt::QueuedConnection);
    dialog->open();
}

void acceptDroppedFiles(QWidget* target, std::function<void(const QStringList&)> dropped)
{
    target->setAcceptDrops(true);
    target->installEventFilter(new DropFilter(target, std::move(dropped)));
}

void chooseFileToSave(QWidget* parent, const QString& suggestedName,
                      std::function<void(const QString&)> chosen)
{
    QFileDialog* dialog = makeFileDialog(parent, tr("Save"), QDir::homePath());
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(suggestedName);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, std::move(chosen));
    dialog->open();
}

void saveToChosenFile(QWidget* parent, Background& background, const QString& suggestedName,
                      const std::function<QByteArray()>& content,
                      const std::function<void(const Result<>&)>& done)
{
    chooseFileToSave(parent, suggestedName, [parent, &background, content, done](const QString& path) {
        background.runAction(
            parent, [path, content](const std::stop_token&) { return writeAtomically(path, content()); },
            done);
    });
}

} // namespace bd
