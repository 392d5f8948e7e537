#include "backend/results/job_archive.h"

namespace bd {

Result<Reply> receiveJobArchive(Backend& backend, const Job& job, const Command& command,
                                const OperationContext& context,
                                const std::function<Result<>(ArchiveStream&)>& handleEntry)
{
    if (!job.isManaged() || job.directory.isEmpty())
        return fail(
            Error::BadInput,
            job.isManaged()
                ? tr("%1 has not been submitted.").arg(job.label())
                : tr("%1 was not submitted with Batchdeck, so it has no job directory.").arg(job.label()));
    return backend.findSite(job).and_then([&](const Site& site) {
        return ArchiveStream::receive(backend.connections, site.settings.connection, command, context,
                                      handleEntry);
    });
}

} // namespace bd
