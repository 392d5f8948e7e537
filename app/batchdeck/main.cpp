#include "ui/main_window.h"

#include "backend/platform/memory.h"
#include "ui/desktop/single_instance.h"
#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char** argv)
{
    // Otherwise glibc never returns the buffers of a large queue listing to the system.
    bd::preferReleasingMemory();
    const QApplication application(argc, argv);
    QApplication::setApplicationName("batchdeck");
    QApplication::setDesktopFileName("org.batchdeck.Batchdeck");
    QApplication::setApplicationVersion(BATCHDECK_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription(bd::tr("The Batchdeck window. Its command line is bdeck."));
    parser.addHelpOption();
    parser.addVersionOption();
    const QCommandLineOption verbose("verbose",
                                     bd::tr("Print the detailed diagnostic log on standard error"));
    parser.addOption(verbose);
    parser.addPositionalArgument("FILE", bd::tr("Profiles to import"), "[FILE...]");
    parser.process(application);
    QStringList files;
    for (const QString& file : parser.positionalArguments())
        files << QFileInfo(file).absoluteFilePath();

    bd::Backend backend;
    bd::startLogging(backend.jobs.directory(), parser.isSet(verbose));
    const bd::SingleInstance instance(backend.jobs.directory(), files);
    if (instance.isAnotherRunning())
        return 0;
    bd::MainWindow window(backend);
    QObject::connect(&instance, &bd::SingleInstance::activationRequested, &window,
                     &bd::MainWindow::openFiles);
    // The window may be hidden in the tray when one of its dialogs closes.
    QApplication::setQuitOnLastWindowClosed(false);
    QObject::connect(&window, &bd::MainWindow::ended, &application, [] { QApplication::exit(); });
    window.show();
    if (!files.isEmpty())
        window.openFiles(files);
    return QApplication::exec();
}
