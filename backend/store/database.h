#pragma once

#include "core/result.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace bd {

class Transaction;

// A prepared statement. Bind its parameters in order, and read its rows with next().
class Statement {
public:
    Statement(Transaction& transaction, sqlite3_stmt* handle) : m_transaction(transaction), m_handle(handle)
    {
    }
    Q_DISABLE_COPY_MOVE(Statement)
    ~Statement();

    void reset();
    void bind(qint64 number);
    void bind(const QString& text);
    void bind(const std::optional<int>& number);
    void bind(int number) { bind(qint64(number)); }
    // Steps to the next row. Returns false at the end or after an error.
    bool next();

    [[nodiscard]] bool isNull(int column) const;
    [[nodiscard]] qint64 number(int column) const;
    // Returns the text in `column`. It shares memory with the previous row's text if they are equal.
    [[nodiscard]] QString text(int column);

private:
    Transaction& m_transaction;
    sqlite3_stmt* m_handle;
    int m_boundCount = 0;
    std::vector<std::pair<std::string, QString>> m_lastTexts;
};

// A transaction on the job store's file. It has its own connection, so any thread can create one. After the
// first error, statements do nothing and commit() returns that error.
class Transaction {
public:
    enum Mode { Read, Write };
    // Returns the number of the last file in resources/migrations.
    static int getSchemaVersion();

    Transaction(const QString& path, Mode mode);
    Q_DISABLE_COPY_MOVE(Transaction)
    ~Transaction();

    // Returns the cached statement for `sql` with `values` bound. It is valid until the next call with the
    // same `sql`.
    template <typename... Values>
    Statement& query(std::string_view sql, const Values&... values)
    {
        Statement& statement = getStatement(sql);
        (statement.bind(values), ...);
        return statement;
    }
    template <typename... Values>
    void run(std::string_view sql, const Values&... values)
    {
        query(sql, values...).next();
    }
    // Runs `sql` and returns the first column of the first row, or 0 if there is no row.
    template <typename... Values>
    qint64 number(std::string_view sql, const Values&... values)
    {
        Statement& statement = query(sql, values...);
        const qint64 first = statement.next() ? statement.number(0) : 0;
        statement.reset();
        return first;
    }
    // Returns the number of rows that the last statement changed.
    [[nodiscard]] int changedRows() const;
    [[nodiscard]] Result<> commit();

private:
    friend Statement;
    Statement& getStatement(std::string_view sql);
    void applyMigrations();
    // Records an error unless the SQLite `status` is a success code. Returns false if any error is recorded.
    bool checkStatus(int status);

    QString m_path;
    sqlite3* m_database = nullptr;
    std::map<std::string, Statement, std::less<>> m_statements;
    std::optional<Error> m_error;
};

} // namespace bd
