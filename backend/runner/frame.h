#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The message format between the runner's processes. docs/pool-protocol.md lists the kinds of frame.
namespace runner {

inline constexpr int protocolVersion = 2;

// Encoded as an 80-byte header line, "KIND A B SIZE SIZE SIZE", followed by the three parts. The fixed length
// lets Octave and bash read it without lookahead.
struct Frame {
    std::string kind;
    int64_t a = 0;
    int64_t b = 0;
    std::array<std::string, 3> parts;
};
using Frames = std::vector<Frame>;

void appendFrame(std::string& bytes, const Frame& frame);
// Removes the complete frames from the start of `bytes`, and returns them. Throws on a malformed header.
Frames takeFrames(std::string& bytes);

// Splits `text` into the pieces that end with `terminator`. An unterminated remainder is ignored.
std::vector<std::string> splitTerminated(std::string_view text, char terminator);
std::string joinTerminated(const std::vector<std::string>& pieces, char terminator);

} // namespace runner
