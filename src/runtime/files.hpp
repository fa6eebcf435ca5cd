// Reading and writing whole files, for the modules that keep any.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace weft::detail {

/// Throws an `InputError` at `place`, which is where the file was named, unless it is a file that can be read.
void require_file(const std::filesystem::path& file, const std::string& place);

/// Throws an `InputError`, also for a file of over `most_bytes`.
std::string read_file(const std::filesystem::path& file, std::uintmax_t most_bytes);

/// Puts the bytes on the disk under a new hidden name in `folder`, and gives that. `meant` is for the error.
std::filesystem::path write_temporary(const std::filesystem::path& folder, std::string_view bytes,
                                      const std::filesystem::path& meant);

/// A failure leaves an earlier file of that name whole.
void replace_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace weft::detail
