#include "backend/importers/importers.h"

#include "backend/importers/aiida.h"
#include "backend/importers/dask.h"
#include "backend/importers/job_descriptions.h"
#include "backend/importers/job_scripts.h"
#include "backend/importers/matlab_files.h"
#include "backend/profiles/fields.h"
#include "backend/profiles/profile_yaml.h"
#include "backend/schedulers/directives.h"
#include "core/files.h"

#include <QRegularExpression>
#include <span>

namespace bd {
namespace {

Result<std::vector<Draft>> importYaml(const YamlEntry& root, const QString& path)
{
    const bool isBatchdeckFormat =
        root.child("format") || root.child("profiles") ||
        (root.child("scheduler") && root.child("scheduler")->shape == YamlEntry::Mapping);
    if (!isBatchdeckFormat && isAiidaComputer(root))
        return importAiida(root, path);
    if (!isBatchdeckFormat && isDaskJobqueue(root))
        return importDask(root);
    if (!isBatchdeckFormat && !root.child("name")) {
        return fail(Error::BadInput, tr("It contains no supported settings."),
                    tr("Give an exported profile, MATLAB’s .mlsettings, .settings or .conf, dask’s "
                       "jobqueue.yaml, an AiiDA computer, a job script with directives, an HTCondor submit "
                       "file or HPC Pack’s job XML."));
    }
    return profilesFromTree(root).transform([](const std::vector<Profile>& profiles) {
        std::vector<Draft> drafts;
        std::ranges::transform(profiles, std::back_inserter(drafts),
                               [](const Profile& profile) { return Draft{profile}; });
        return drafts;
    });
}

Result<std::vector<Draft>> importByContent(const QByteArray& bytes, const QString& path)
{
    static const QRegularExpression matlabKey(
        R"(^[ \t]*(NumWorkers|PluginScriptsLocation|ClusterHost)[ \t]*=)",
        QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption);
    if (bytes.size() > yamlSizeLimit)
        return fail(Error::BadInput, tr("The file is larger than the limit of 1 MiB."));
    if (bytes.startsWith("PK\3\4"))
        return importMatlabArchive(bytes);
    if (bytes.startsWith("MATLAB "))
        return fail(Error::BadInput, tr("It is a MAT-file."),
                    tr("Export the profile from MATLAB as .mlsettings."));
    const auto text = decodeText(bytes);
    const QString start = text.value_or(QString()).trimmed().left(2);
    const QString name = QFileInfo(path).completeBaseName();
    if (start.startsWith('<'))
        return isHpcPackJob(*text) ? importHpcPackJob(*text, name) : importMatlabXml(*text);
    if (text && start != "#!" && isCondorSubmitFile(*text))
        return importCondorSubmitFile(*text, name);
    if (text && (start == "#!" || !parseDirectives(*text).type.isEmpty()))
        return importJobScript(*text, name);
    if (text && text->contains(matlabKey))
        return importMatlabConf(*text, name);
    if (!text)
        return fail(text);
    return readYaml(bytes).and_then([&](const YamlEntry& root) { return importYaml(root, path); });
}

} // namespace

Result<std::vector<Draft>> importFile(const QString& path)
{
    return readFile(path, yamlSizeLimit).and_then([&](const QByteArray& bytes) {
        return importBytes(bytes, path).transform_error([&](Error error) {
            error.message = tr("%1 cannot be imported. %2").arg(path, error.message);
            return error;
        });
    });
}

Result<std::vector<Draft>> importBytes(const QByteArray& bytes, const QString& path)
{
    auto drafts = importByContent(bytes, path);
    if (drafts && drafts->size() > maxImportedProfiles)
        return fail(Error::BadInput,
                    tr("It contains more than the limit of %1 profiles.").arg(maxImportedProfiles));
    QStringList names;
    for (Draft& draft : drafts ? std::span(*drafts) : std::span<Draft>()) {
        const QString baseName = draft.profile.name.left(60);
        for (int copy = 2; names.contains(draft.profile.name, Qt::CaseInsensitive); ++copy)
            draft.profile.name = baseName + '-' + QString::number(copy);
        names << draft.profile.name;
    }
    return drafts;
}

Draft completeDraft(Draft draft, const Profile& existing)
{
    // A file without a host has no connection settings to import.
    if (draft.missing.removeOne("connection.host"))
        draft.profile.connection = existing.connection;
    if (draft.missing.removeOne("scheduler.type"))
        draft.profile.scheduler.type = existing.scheduler.type;
    return draft;
}

} // namespace bd
