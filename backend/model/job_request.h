#pragma once

#include "core/result.h"

#include <QMap>
#include <QStringList>
#include <variant>
#include <vector>

namespace bd {

// One entry of a job file's "tasks" list.
struct TaskRequest {
    QStringList command;
    QString function;
    QString arguments;

    bool operator==(const TaskRequest&) const = default;
};

// The unvalidated user input for a job: from the form, command-line flags or a job file.
struct JobRequest {
    QString name;        // defaults to the program's name
    QStringList command; // or a script's arguments
    QMap<QString, QStringList>
        fieldOverrides;       // by field key; they override the profile's values and extend its lists
    QString currentDirectory; // the working directory of bdeck, or the job file's directory
    QString profile;

    QString script;
    QString array; // overrides the script's array directive
    QString function;
    QString arguments;

    QString each;
    QString range;
    QString step;
    QStringList parameters;
    std::vector<TaskRequest> tasks;

    QString mpi;
    QString pvm;
    QString pool;
    QString on;
    bool open = false;
    bool console = false;
    bool profileCode = false;
    QString nodes;

    QStringList after;
    QStringList afterAny;
    bool hold = false;

    bool operator==(const JobRequest&) const = default;
};

// A flag of `bdeck submit` and key of a job file that does not correspond to a profile field.
struct JobOption {
    // A flag overrides all of the job file's options in the same group.
    enum Group { Ungrouped, Program, Inputs, Ranks };

    QString key;
    QString placeholder;
    QString help;
    std::variant<QString JobRequest::*, QStringList JobRequest::*, bool JobRequest::*> member;
    Group group = Ungrouped;

    [[nodiscard]] bool isList() const { return member.index() == 1; }
    [[nodiscard]] bool isSwitch() const { return member.index() == 2; }
    [[nodiscard]] QStringList get(const JobRequest& request) const;
    void set(JobRequest& request, const QStringList& values) const;
};
const std::vector<JobOption>& jobOptions();

bool hasRelativePaths(const JobRequest& request);

// Converts `line`, as typed in the form, to an argument list. With `inShell`, bash interprets it; otherwise
// only ~/ is expanded, and an unclosed quote is an error.
[[nodiscard]] Result<QStringList> parseCommandLine(const QString& line, bool inShell);

} // namespace bd
