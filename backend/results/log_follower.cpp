#include "backend/results/log_follower.h"

namespace bd {

void LogFollower::addFiles(const LogFiles& files, const std::vector<LogKind>& kinds)
{
    for (const LogKind kind : kinds) {
        if (files.at(kind).isEmpty())
            continue;
        m_requests.push_back(m_tailSize ? LogRequest{files.at(kind), 0, *m_tailSize, true}
                                        : LogRequest{files.at(kind)});
        m_kinds.push_back(kind);
    }
}

Result<> LogFollower::skipToLastLines(Backend& backend, const Site& site, int lineCount,
                                      const OperationContext& context)
{
    for (LogRequest& request : m_requests) {
        const auto offset = findLastLinesOffset(backend, site, request.path, lineCount, context);
        if (!offset)
            return fail(offset);
        request.from = *offset;
    }
    return {};
}

Result<std::vector<LogFollower::Chunk>> LogFollower::readNext(Backend& backend, const Site& site,
                                                              const OperationContext& context)
{
    return readLogs(backend, site, m_requests, context)
        .transform([this](const std::vector<LogChunk>& pieces) {
            std::vector<Chunk> chunks;
            m_hasMore = false;
            for (size_t index = 0; index < pieces.size(); ++index) {
                const LogChunk& piece = pieces[index];
                m_requests[index].from = piece.end();
                m_hasFoundFile |= piece.exists;
                m_hasMore |= piece.end() < piece.size && !piece.bytes.isEmpty();
                chunks.push_back({m_kinds[index], piece});
            }
            return chunks;
        });
}

} // namespace bd
