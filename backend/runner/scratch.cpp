#include "scratch.h"

#include "system.h"

#include <cstdlib>
#include <unistd.h>

namespace runner {

ScratchDirectory::ScratchDirectory()
    : m_path((getEnvironmentVariable("TMPDIR").empty() ? "/tmp" : getEnvironmentVariable("TMPDIR")) +
             "/batchdeck.XXXXXX")
{
    if (!mkdtemp(m_path.data()))
        throwSystemError("make the directory " + m_path);
}

ScratchDirectory::~ScratchDirectory()
{
    for (const std::string& name : listDirectory(m_path))
        unlink((m_path + '/' + name).c_str());
    rmdir(m_path.c_str());
}

std::string ScratchDirectory::take(const std::string& name) const
{
    const std::string file = m_path + '/' + name;
    std::string bytes = readFile(file);
    unlink(file.c_str());
    return bytes;
}

void ScratchDirectory::writeInputFile(const std::string& bytes) const
{
    const std::string file = m_path + "/in.mat";
    unlink(file.c_str());
    appendToFile(file, bytes);
}

} // namespace runner
