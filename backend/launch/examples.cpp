#include "backend/launch/examples.h"

#include "backend/formats/job_file.h"
#include "backend/model/command.h"
#include "core/files.h"
#include "core/yaml_entries.h"

namespace bd {
namespace {

QList<std::pair<QString, QString>> listExamples()
{
    return {{"command", tr("Batch: a command")},
            {"script", tr("Batch: a job script")},
            {"octave", tr("Batch: an Octave function")},
            {"tasks", tr("Tasks: a command over a range")},
            {"python", tr("Tasks: a Python function over a grid")},
            {"mpi", tr("Parallel: an MPI program")},
            {"labs", tr("Parallel: a matrix product on Octave labs")},
            {"pvm", tr("Parallel: a PVM program")},
            {"pool", tr("Pool: a million calls of a Python function")},
            {"driver", tr("Pool: a Python driver function")},
            {"parfor", tr("Pool: a sine wave by parfor")},
            {"spmd", tr("Pool: a reduction by spmd")}};
}

} // namespace

QStringList listExampleNames()
{
    QStringList names;
    for (const auto& [name, title] : listExamples())
        names << name;
    return names;
}

QString getExampleTitle(const QString& name)
{
    return listExamples().value(listExampleNames().indexOf(name)).second;
}

Result<JobRequest> loadExampleRequest(const QString& name, const QString& dataDirectory)
{
    if (name == listExampleNames().first())
        return JobRequest{.name = "example",
                          .command = {"bash", "-c", loadShellScript("example").text.trimmed()}};
    if (!listExampleNames().contains(name))
        return fail(Error::BadInput, tr("There is no example “%1”.").arg(name),
                    tr("The examples are: %1.").arg(listExampleNames().join(", ")));
    const QDir directory(dataDirectory + "/examples/" + name);
    for (const QFileInfo& file : QDir(":/examples/" + name).entryInfoList()) {
        const auto copy = [&](const QByteArray& bytes) {
            return writeAtomically(directory.filePath(file.fileName()), bytes);
        };
        if (auto copied = directory.exists(file.fileName())
                              ? Result<>()
                              : readFile(file.filePath(), yamlSizeLimit).and_then(copy);
            !copied)
            return fail(copied);
    }
    return readJobFile(directory.filePath("job.yaml"));
}

} // namespace bd
