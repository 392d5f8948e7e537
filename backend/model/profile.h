#pragma once

#include "core/units.h"

#include <QStringList>

namespace bd {

struct ConnectionSettings {
    QString transport;
    QString host;
    std::optional<int> port;
    QString user;
    QString identityFile;
    QString sshConfig;
    QString jump;
    QString setup;
    bool isWindows = false; // not a field: withDefaults() derives it from the scheduler type

    [[nodiscard]] bool isLocal() const { return transport == "local" || host.isEmpty(); }
    bool operator==(const ConnectionSettings&) const = default;
};

// The commands and patterns that define a generic scheduler; see docs/schedulers.md.
struct SchedulerTemplates {
    QString submit;
    QString idPattern;
    QString list;
    QString rowPattern;
    QString ignorePattern;
    QStringList states; // WORD=state
    std::optional<Seconds> listDelay;
    QString cancel;
    QString hold;
    QString release;
    QString idVariable;
    QString taskVariable;
    QStringList rankVariables;

    bool operator==(const SchedulerTemplates&) const = default;
};

struct SchedulerSettings {
    QString type;
    QString storage;
    std::optional<int> maxWorkers;
    std::optional<Seconds> pollInterval;
    QStringList submitArguments;
    QString mpiLauncher;
    QString memoryOption; // Slurm
    // Grid Engine
    QString parallelEnvironment;
    QString sharedEnvironment;
    QString memoryResource;
    QString gpuResource;
    // HPC Pack
    QString headNode;
    QString version;
    QString jobTemplate;
    QString jobFile;
    QString programDirectory;

    SchedulerTemplates templates;

    bool operator==(const SchedulerSettings&) const = default;
};

struct JobSettings {
    QString queue;
    QString account;
    std::optional<Seconds> timeLimit;
    std::optional<int> minWorkers;
    std::optional<int> maxWorkers;
    std::optional<Seconds> poolIdle;
    QString workdir;
    QString email;
    QStringList attachedFiles;
    QStringList paths;
    QStringList modules;
    QString conda;
    QStringList environment; // NAME=value
    QString setup;
    QString python;
    QString matlab;

    bool operator==(const JobSettings&) const = default;
};

struct TaskSettings {
    std::optional<int> cpus;
    std::optional<Size> memory;
    QString gpus; // N or TYPE:N
    std::optional<Seconds> timeout;
    std::optional<int> retries;
    std::optional<bool> captureOutput;

    [[nodiscard]] int gpuCount() const { return gpus.section(':', -1).toInt(); }
    bool operator==(const TaskSettings&) const = default;
};

// Shell code that runs on the user's computer.
struct CallbackSettings {
    QString jobQueued;
    QString jobRunning;
    QString taskRunning;
    QString taskFinished;
    QString jobFailed;
    QString jobFinished;

    bool operator==(const CallbackSettings&) const = default;
};

// A key of the file that this version does not use. It is written back when the profile is saved.
struct UnknownEntry {
    QString section;
    QString key;
    QString yaml;

    [[nodiscard]] QString dottedKey() const { return section.isEmpty() ? key : section + '.' + key; }

    bool operator==(const UnknownEntry&) const = default;
};

// Holds only what the user set; withDefaults() in fields.h fills in the rest.
struct Profile {
    QString name;
    QString description;
    ConnectionSettings connection;
    SchedulerSettings scheduler;
    JobSettings job;
    TaskSettings task;
    CallbackSettings callbacks;
    QList<UnknownEntry> unknown;

    bool operator==(const Profile&) const = default;
};

// Returns the profile "local": this computer, with no scheduler. It exists without a file.
Profile makeBuiltInProfile();

} // namespace bd
