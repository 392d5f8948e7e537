#pragma once

#include "backend/platform/local_files.h"

#include <libssh/libssh.h>
#include <memory>

namespace bd {

template <auto release>
struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};

using ChannelHandle = std::unique_ptr<ssh_channel_struct, Releaser<ssh_channel_free>>;
using EventHandle = std::unique_ptr<ssh_event_struct, Releaser<ssh_event_free>>;
using KeyHandle = std::unique_ptr<ssh_key_struct, Releaser<ssh_key_free>>;

// libssh closes the socket that it is given only on some code paths. It therefore gets a duplicate, which is
// closed here if it still refers to the same socket as the original.
struct SessionReleaser {
    int original = -1;
    int copy = -1;

    void operator()(ssh_session session) const
    {
        ssh_free(session);
        const auto originalStatus = getFileStatus(original);
        const auto copyStatus = getFileStatus(copy);
        const Fd closer(originalStatus && copyStatus && originalStatus->id == copyStatus->id ? copy : -1);
    }
};
using SessionHandle = std::unique_ptr<ssh_session_struct, SessionReleaser>;

} // namespace bd
