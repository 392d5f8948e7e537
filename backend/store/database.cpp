#include "backend/store/database.h"
#include "core/files.h"

#include <QDir>
#include <QResource>
#include <sqlite3.h>

namespace bd {
namespace {

// Element N migrates the store from version N to version N + 1.
const QFileInfoList& listMigrations()
{
    static const QFileInfoList migrations = QDir(":/migrations").entryInfoList(QDir::Files, QDir::Name);
    return migrations;
}

} // namespace

Statement::~Statement()
{
    sqlite3_finalize(m_handle);
}

void Statement::reset()
{
    sqlite3_reset(m_handle);
    m_boundCount = 0;
}

void Statement::bind(qint64 number)
{
    sqlite3_bind_int64(m_handle, ++m_boundCount, number);
}

void Statement::bind(const QString& text)
{
    const QByteArray bytes = text.toUtf8();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
    sqlite3_bind_text(m_handle, ++m_boundCount, bytes.constData(), int(bytes.size()),
                      bytes.isEmpty() ? SQLITE_STATIC : SQLITE_TRANSIENT);
}

void Statement::bind(const std::optional<int>& number)
{
    number ? bind(*number) : void(sqlite3_bind_null(m_handle, ++m_boundCount));
}

bool Statement::next()
{
    const int status = m_transaction.m_error ? SQLITE_DONE : sqlite3_step(m_handle);
    return m_transaction.checkStatus(status) && status == SQLITE_ROW;
}

bool Statement::isNull(int column) const
{
    return sqlite3_column_type(m_handle, column) == SQLITE_NULL;
}

qint64 Statement::number(int column) const
{
    return sqlite3_column_int64(m_handle, column);
}

QString Statement::text(int column)
{
    const auto* start = static_cast<const char*>(sqlite3_column_blob(m_handle, column));
    const std::string_view bytes(start, sqlite3_column_bytes(m_handle, column));
    m_lastTexts.resize(std::max<size_t>(m_lastTexts.size(), column + 1));
    auto& [lastBytes, lastText] = m_lastTexts[column];
    if (bytes != lastBytes) {
        lastBytes = bytes;
        lastText = QString::fromUtf8(start, qsizetype(bytes.size()));
    }
    return lastText;
}

Transaction::Transaction(const QString& path, Mode mode) : m_path(path)
{
    // The directory is private, because job scripts contain the user's environment variables.
    makePrivateDirectory(QFileInfo(path).path());
    // No write-ahead log: home directories are often on NFS, where it does not work.
    // Memory statistics are off, because they take a lock for each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    checkStatus(sqlite3_open_v2(QFile::encodeName(path), &m_database,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr));
    sqlite3_busy_timeout(m_database, 30000);
    if (number("PRAGMA user_version") != getSchemaVersion())
        applyMigrations();
    // A read transaction that is upgraded to a write would fail immediately instead of waiting for the lock.
    run(mode == Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction()
{
    m_statements.clear();
    sqlite3_close(m_database);
}

int Transaction::getSchemaVersion()
{
    return int(listMigrations().size());
}

// All pending migrations and the new version number are one transaction, so an error or a kill leaves the
// store unchanged.
void Transaction::applyMigrations()
{
    run("BEGIN IMMEDIATE");
    // Another process may have migrated the store while this one waited for the lock.
    const qint64 version = number("PRAGMA user_version");
    if (version > getSchemaVersion()) {
        m_error = {Error::Failed, tr("The job store %1 is from a newer Batchdeck.").arg(m_path),
                   tr("Update Batchdeck to use it.")};
    }
    for (qint64 index = std::max<qint64>(version, 0); index < getSchemaVersion() && !m_error; ++index) {
        const QByteArray sql = QResource(listMigrations()[index].filePath()).uncompressedData() +
                               "PRAGMA user_version = " + QByteArray::number(index + 1);
        checkStatus(sqlite3_exec(m_database, sql, nullptr, nullptr, nullptr));
    }
    run("COMMIT");
}

Statement& Transaction::getStatement(std::string_view sql)
{
    auto found = m_statements.find(sql);
    if (found == m_statements.end()) {
        sqlite3_stmt* handle = nullptr;
        if (!m_error)
            checkStatus(sqlite3_prepare_v2(m_database, sql.data(), int(sql.size()), &handle, nullptr));
        found = m_statements.try_emplace(std::string(sql), *this, handle).first;
    }
    found->second.reset();
    return found->second;
}

bool Transaction::checkStatus(int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !m_error) {
        m_error = {
            Error::Failed, tr("The job store %1 cannot be used: %2.").arg(m_path, sqlite3_errmsg(m_database)),
            tr("Check that its disk has free space, and that you own the file and it is not corrupt.")};
    }
    return !m_error;
}

int Transaction::changedRows() const
{
    return m_error ? 0 : sqlite3_changes(m_database);
}

Result<> Transaction::commit()
{
    for (auto& [sql, statement] : m_statements)
        statement.reset();
    run("COMMIT");
    return m_error ? std::unexpected(*m_error) : Result<>();
}

} // namespace bd
