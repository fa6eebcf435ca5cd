#pragma once

#include "formats/files/text.hpp"

namespace weft::formats {

/// In lower case, with no dot.
std::string ending_of(const Path& file);

/// Throws an `InputError` at `place`, which is where the file was named, unless it is a file that can be read.
void require_file(const Path& file, const std::string& place);

std::string read_bytes(const Path& file);

/// UTF-8, with no byte-order mark.
std::string read_text(const Path& file);

/// `file:line`, with lines counted from 1.
std::string place_in(const Path& file, size_t line);

}  // namespace weft::formats
