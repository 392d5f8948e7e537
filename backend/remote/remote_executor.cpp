#include "backend/remote/remote_executor.h"

namespace bd {

Result<Reply> RemoteExecutor::runOne(const ConnectionSettings& settings, const Command& command,
                                     const OperationContext& context)
{
    return run(settings, {command}, context).transform([](std::vector<Reply> replies) {
        return std::move(replies.front());
    });
}

Result<Reply> RemoteExecutor::stream(const ConnectionSettings& settings, const Command& command,
                                     const std::function<void(const QByteArray&)>& handleChunk,
                                     const OperationContext& context)
{
    return shell(settings, context).and_then([&](const ShellLease& lease) {
        lease->begin(command, timeout, context.stop);
        auto chunk = lease->receive();
        for (; chunk && !chunk->isEmpty(); chunk = lease->receive())
            handleChunk(*chunk);
        return chunk.and_then([&](const QByteArray&) { return lease->end(); });
    });
}

QString formatHostLabel(const ConnectionSettings& settings)
{
    return settings.isLocal() ? tr("this computer") : settings.host;
}

} // namespace bd
