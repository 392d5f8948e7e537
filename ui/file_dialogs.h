#pragma once

#include "core/result.h"
#include "ui/background.h"

#include <QWidget>

// These functions do not block, and do not call their callback if the user cancels.
namespace bd {

void chooseFile(QWidget* parent, const QString& title, const QString& directory,
                std::function<void(const QString&)> chosen);
// Lets the user select several files, or one directory if `directory` is true, and passes the paths to
// `chosen`.
void chooseFiles(QWidget* parent, const QString& title, bool directory,
                 std::function<void(const QStringList&)> chosen);
void chooseFileToSave(QWidget* parent, const QString& suggestedName,
                      std::function<void(const QString&)> chosen);
void saveToChosenFile(QWidget* parent, Background& background, const QString& suggestedName,
                      const std::function<QByteArray()>& content,
                      const std::function<void(const Result<>&)>& done);

void acceptDroppedFiles(QWidget* target, std::function<void(const QStringList&)> dropped);

} // namespace bd
