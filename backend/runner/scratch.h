#pragma once

#include <string>

namespace runner {

// A private temporary directory for exchanging values with Octave or MATLAB, which save and load only files.
class ScratchDirectory {
public:
    ScratchDirectory();
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    [[nodiscard]] const std::string& path() const { return m_path; }
    // Returns the contents of the file `name`, and deletes it.
    [[nodiscard]] std::string take(const std::string& name) const;
    // Writes `bytes` to the file "in.mat", replacing any earlier one.
    void writeInputFile(const std::string& bytes) const;

private:
    std::string m_path;
};

} // namespace runner
