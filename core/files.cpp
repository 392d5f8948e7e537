#include "core/files.h"

#include <QDir>
#include <QSaveFile>
#include <QStringDecoder>

namespace bd {

QString resolveLocalPath(const QString& path, const QString& base)
{
    return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : QDir(base).filePath(path);
}

bool isRelativePath(const QString& path)
{
    return !path.isEmpty() && !path.startsWith('/') && !path.startsWith('~');
}

Result<QByteArray> readFile(const QString& path, qint64 limit)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return fail(Error::BadInput, tr("Cannot read %1: %2.").arg(path, file.errorString()));
    return file.read(limit + 1);
}

Result<QString> decodeText(const QByteArray& bytes)
{
    QStringDecoder decoder(QStringDecoder::encodingForData(bytes).value_or(QStringDecoder::Utf8));
    QString text = decoder(bytes);
    if (decoder.hasError() || text.contains(QChar(0)))
        return fail(Error::BadInput, tr("It is not UTF-8 text."), tr("Save it as UTF-8."));
    return text.replace("\r\n", "\n").replace('\r', '\n');
}

Result<> writeAtomically(const QString& path, const QByteArray& bytes)
{
    QDir().mkpath(QFileInfo(path).path());
    QSaveFile file(path);
    if (file.open(QIODevice::WriteOnly) && file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) &&
        file.write(bytes) == bytes.size() && file.commit())
        return {};
    return fail(Error::Failed, tr("Cannot write %1: %2.").arg(path, file.errorString()));
}

void makePrivateDirectory(const QString& path)
{
    if (QFileInfo::exists(path))
        return;
    QDir().mkpath(QFileInfo(path).path());
    QDir().mkdir(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
}

} // namespace bd
