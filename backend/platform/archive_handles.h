#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <memory>

namespace bd {

struct ArchiveDeleter {
    void operator()(archive* handle) const { archive_free(handle); }
    void operator()(archive_entry* entry) const { archive_entry_free(entry); }
};

using ArchiveHandle = std::unique_ptr<archive, ArchiveDeleter>;
using ArchiveEntryHandle = std::unique_ptr<archive_entry, ArchiveDeleter>;

} // namespace bd
