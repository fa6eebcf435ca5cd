#include "fdtd/solver/archive.hpp"

#include <cstring>

namespace weft::fdtd {

void Checksum::add(std::span<const std::byte> bytes) {
  u64 sum = value;
  const auto mix_in = [&](const std::byte* from, size_t count) {
    u64 word = 0;
    std::memcpy(&word, from, count);
    sum = (std::rotl(sum, 29) ^ word) * 0x9e3779b97f4a7c15 + 1;
  };
  size_t at = 0;
  for (; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) mix_in(&bytes[at], sizeof(u64));
  if (at < bytes.size()) mix_in(&bytes[at], bytes.size() - at);
  value = sum;
}

}  // namespace weft::fdtd
