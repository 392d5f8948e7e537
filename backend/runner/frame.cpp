#include "frame.h"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace runner {
namespace {

constexpr size_t headerSize = 80;

} // namespace

void appendFrame(std::string& bytes, const Frame& frame)
{
    std::string header = frame.kind + ' ' + std::to_string(frame.a) + ' ' + std::to_string(frame.b);
    for (const std::string& part : frame.parts)
        header += ' ' + std::to_string(part.size());
    header.resize(headerSize - 1, ' ');
    bytes += header + '\n';
    for (const std::string& part : frame.parts)
        bytes += part;
}

Frames takeFrames(std::string& bytes)
{
    Frames frames;
    size_t offset = 0;
    while (bytes.size() - offset >= headerSize) {
        std::string header = bytes.substr(offset, headerSize);
        const size_t spaceIndex = header.find(' ');
        if (spaceIndex == std::string::npos || header.back() != '\n') {
            bytes.clear();
            throw std::runtime_error("Something wrote to descriptor 4, which the pool needs for itself");
        }
        std::array<int64_t, 5> numbers{};
        char* rest = &header[spaceIndex];
        for (int64_t& number : numbers)
            number = std::strtoll(rest, &rest, 10);
        if (bytes.size() - offset - headerSize < size_t(numbers[2] + numbers[3] + numbers[4]))
            break;
        Frame& frame = frames.emplace_back(Frame{header.substr(0, spaceIndex), numbers[0], numbers[1], {}});
        offset += headerSize;
        for (size_t part = 0; part < frame.parts.size(); offset += frame.parts[part++].size())
            frame.parts[part] = bytes.substr(offset, size_t(numbers[2 + part]));
    }
    bytes.erase(0, offset);
    return frames;
}

std::vector<std::string> splitTerminated(std::string_view text, char terminator)
{
    std::vector<std::string> pieces;
    for (size_t index = 0; (index = text.find(terminator)) != std::string_view::npos;
         text.remove_prefix(index + 1))
        pieces.emplace_back(text.substr(0, index));
    return pieces;
}

std::string joinTerminated(const std::vector<std::string>& pieces, char terminator)
{
    std::string text;
    for (const std::string& piece : pieces)
        text += piece + terminator;
    return text;
}

} // namespace runner
