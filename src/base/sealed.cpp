#include "base/sealed.hpp"

#include <bit>
#include <cstring>

#include "base/checksum.hpp"
#include "base/contract.hpp"
#include "base/fail.hpp"

namespace weft::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t version_at = 8;
constexpr std::size_t size_at = 12;
constexpr std::size_t checksum_at = 20;

template <class Number>
Number number_at(std::string_view bytes, std::size_t at) {
  Number number = 0;
  std::memcpy(&number, bytes.data() + at, sizeof(number));
  return number;
}

std::uint64_t checksum_of_rest(std::string_view bytes) {
  return checksum_of(std::as_bytes(std::span(bytes.substr(Seal::header_bytes))));
}

}  // namespace

std::string Seal::close(std::string bytes) const {
  WEFT_EXPECTS(magic.size() == version_at && bytes.size() >= header_bytes);
  const std::uint64_t size = bytes.size() - header_bytes;
  const std::uint64_t checksum = checksum_of_rest(bytes);
  magic.copy(bytes.data(), magic.size());
  std::memcpy(&bytes[version_at], &newest_version, sizeof(newest_version));
  std::memcpy(&bytes[size_at], &size, sizeof(size));
  std::memcpy(&bytes[checksum_at], &checksum, sizeof(checksum));
  return bytes;
}

void Seal::check(std::string_view bytes, const std::string& place) const {
  if (!bytes.starts_with(magic)) refuse_input(place, "this is not {}", kind);
  if (bytes.size() >= size_at && version_of(bytes) > newest_version)
    refuse_input(place, "its format is {}, which a newer Weft wrote; this one reads {}", version_of(bytes),
                 newest_version);
  if (bytes.size() < header_bytes) refuse_input(place, "it is cut off");
  const auto size = number_at<std::uint64_t>(bytes, size_at);
  if (bytes.size() - header_bytes < size)
    refuse_input(place, "it is cut off: it has {} of {} bytes", bytes.size(), size + header_bytes);
  if (version_of(bytes) == 0 || bytes.size() - header_bytes > size ||
      checksum_of_rest(bytes) != number_at<std::uint64_t>(bytes, checksum_at))
    refuse_input(place, "it has been altered: its checksum is wrong");
}

std::uint32_t Seal::version_of(std::string_view bytes) { return number_at<std::uint32_t>(bytes, version_at); }

}  // namespace weft::detail
