// The header of a snapshot: eight bytes that name its kind, its format's version as a u32, and the size and the
// checksum of the rest as u64s, all little-endian.
#pragma once

#include <cstdint>
#include <string>

namespace weft::detail {

struct Seal {
  static constexpr std::size_t header_bytes = 28;

  std::string_view magic;
  std::uint32_t newest_version;
  std::string_view kind;  ///< Such as "a snapshot of rigid bodies".

  /// Writes the header over the first `header_bytes` of the bytes.
  std::string close(std::string bytes) const;

  /// Throws an `InputError` at `place` for bytes that are of another kind, cut off, altered or from a newer Weft.
  void check(std::string_view bytes, const std::string& place) const;

  /// The bytes must have passed `check`.
  static std::uint32_t version_of(std::string_view bytes);
};

}  // namespace weft::detail
