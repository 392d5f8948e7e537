#pragma once

#include "backend/model/profile.h"

#include <QHash>
#include <variant>

namespace bd {

// Describes one setting of a profile. The file format, the forms, `bdeck profile` and the flags of `bdeck
// submit` are all generated from the table of fields.
struct Field {
    enum Type {
        Text,
        Choice,
        Switch,
        Script,      // multi-line shell code
        CommandLine, // a program on the cluster and its first arguments; not interpreted by a shell
        LocalFile,   // on this computer
        RemotePath,  // on the cluster; ~ and $USER expand there
        Number,
        Duration,
        TimeLimit, // a duration in which a number without a unit means minutes
        Memory,
        // The remaining types are lists.
        List,
        LocalFiles, // files, directories and patterns
        RemotePaths,
        Variables, // NAME=value items; a mapping in the file
    };
    using Member = std::variant<QString*, std::optional<bool>*, std::optional<int>*, std::optional<Seconds>*,
                                std::optional<Size>*, QStringList*>;

    QString key;
    QString label;
    QString help;
    Type type = Text;
    Member (*member)(Profile&) = nullptr;
    QString defaultValue;
    QString unsetDescription; // describes the behavior without a value, if there is no default value
    QStringList choices;      // for Choice
    QStringList schedulers;   // that it applies to, from their descriptors; empty for all
    bool remoteOnly = false;
    bool personal = false;   // exported only on request, and preserved when an import updates the profile
    bool needsTrust = false; // it runs a command or reads a local file, so an import shows it first
    QString flag;            // its flag in `bdeck submit`, if a job may override it
    Result<> (*check)(const QString&) = nullptr;
    int minValue = 1;                    // for Number
    QString heading;                     // starts a group in the profile's form
    QHash<QString, QStringList> presets; // default values by scheduler, from their descriptors

    [[nodiscard]] QString section() const { return key.contains('.') ? key.section('.', 0, 0) : QString(); }
    [[nodiscard]] QString shortKey() const { return key.section('.', -1); }
    [[nodiscard]] bool isList() const { return type >= List; }
    [[nodiscard]] bool isRemotePath() const { return type == RemotePath || type == RemotePaths; }
    [[nodiscard]] bool appliesTo(const Profile& profile) const;
    [[nodiscard]] QStringList getDefaults(const Profile& profile) const;

    // Values are passed as text: no item when unset, one for a scalar, any number for a list. set() validates
    // them, and leaves `profile` unchanged if it fails.
    [[nodiscard]] QStringList get(const Profile& profile) const;
    [[nodiscard]] Result<> set(Profile& profile, const QStringList& values) const;

    // The value as one line, as typed in a form or after KEY=. List items are shell-quoted where needed.
    [[nodiscard]] QString line(const Profile& profile) const;
    [[nodiscard]] Result<QStringList> fromLine(const QString& line) const;
    [[nodiscard]] Result<> setLine(Profile& profile, const QString& line) const;

    // Returns a duration or size for display, such as "2 hours" or "2 GiB"; empty for other types.
    [[nodiscard]] QString toDisplayString(const Profile& profile) const;
};

// The accessor of a Field for the member `path` of Profile.
#define PROFILE_MEMBER(path) [](Profile& profile) -> Field::Member { return &profile.path; }

struct FieldProblem {
    QString key;
    Error error;
};

} // namespace bd
