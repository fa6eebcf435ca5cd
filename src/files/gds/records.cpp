// A real has eight bytes: a sign bit, 7 bits of a power of 16 with 64 added to it, and a fraction of 56 bits.
#include "files/gds/records.hpp"

#include <cmath>

#include "base/contract.hpp"

namespace weft::formats::gds {

RecordReader::RecordReader(std::string_view bytes, const Path& file) : bytes_(bytes), file_(file.string()) {
  if (bytes.empty()) refuse_input(file_, "the file is empty");
  if (bytes.starts_with("\x1f\x8b")) refuse_input(file_, "the file is compressed with gzip; unpack it first");
  if (bytes.starts_with("%SEMI-OASIS")) refuse_input(file_, "the file is OASIS; save the layout as GDSII");
  constexpr std::string_view header("\0\6\0\2", 4);
  if (!header.starts_with(bytes.substr(0, 4)))
    refuse_input(file_, "the file is not GDSII, as it does not start with a HEADER record");
}

RecordType RecordReader::next() {
  start_ = end_;
  const std::string_view rest = bytes_.substr(start_);
  if (rest.size() < 4) refuse("the file is cut off: it has no ENDLIB record");
  data_ = rest;
  const size_t length = unsigned_16();
  if (length < 4 || length % 2 != 0) refuse("the file is damaged: a record has a length of {} bytes", length);
  if (length > rest.size()) refuse("the file is cut off: a record of {} bytes has only {}", length, rest.size());
  data_ = rest.substr(4, length - 4);
  end_ = start_ + length;
  return static_cast<RecordType>(static_cast<unsigned char>(rest[2]));
}

std::uint64_t RecordReader::bits(size_t index, size_t bytes) const {
  if ((index + 1) * bytes > data_.size()) refuse("the file is damaged: a record is too short for its values");
  std::uint64_t value = 0;
  for (const char byte : data_.substr(index * bytes, bytes)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::uint16_t RecordReader::unsigned_16(size_t index) const { return static_cast<std::uint16_t>(bits(index, 2)); }

std::int32_t RecordReader::signed_32(size_t index) const { return static_cast<std::int32_t>(bits(index, 4)); }

double RecordReader::real(size_t index) const {
  const std::uint64_t all = bits(index, 8);
  const int power = static_cast<int>(all >> 56 & 0x7f) - 64;
  const double size = std::ldexp(static_cast<double>(all << 8 >> 8), 4 * power - 56);
  return all >> 63 != 0 ? -size : size;
}

void RecordWriter::append(std::uint64_t bits, size_t count) {
  while (count-- > 0) bytes += static_cast<char>(bits >> (8 * count) & 0xff);
}

void RecordWriter::begin(RecordType type, DataType data_type, size_t data_bytes) {
  WEFT_EXPECTS(data_bytes + 4 <= 0xffff);
  append(data_bytes + 4, 2);
  append(static_cast<std::uint64_t>(type), 1);
  append(static_cast<std::uint64_t>(data_type), 1);
}

void RecordWriter::add(RecordType type) { begin(type, DataType::none, 0); }

void RecordWriter::add_16(RecordType type, std::initializer_list<std::uint16_t> values) {
  begin(type, DataType::signed_16, 2 * values.size());
  for (const std::uint16_t value : values) append(value, 2);
}

void RecordWriter::add_32(RecordType type, std::span<const std::int32_t> values) {
  begin(type, DataType::signed_32, 4 * values.size());
  for (const std::int32_t value : values) append(static_cast<std::uint32_t>(value), 4);
}

void RecordWriter::add_reals(RecordType type, std::initializer_list<double> values) {
  begin(type, DataType::real, 8 * values.size());
  for (const double value : values) {
    int exponent = 0;
    std::frexp(value, &exponent);
    const auto power = static_cast<int>(std::ceil(exponent / 4.0));
    WEFT_EXPECTS(std::isfinite(value) && power >= -64 && power < 64);
    append((value < 0 ? 0x80U : 0U) | static_cast<unsigned>(power + 64), 1);
    append(static_cast<std::uint64_t>(std::ldexp(std::abs(value), 56 - 4 * power)), 7);
  }
}

void RecordWriter::add_text(RecordType type, std::string_view text) {
  const size_t padding = text.size() % 2;
  begin(type, DataType::text, text.size() + padding);
  bytes.append(text).append(padding, '\0');
}

}  // namespace weft::formats::gds
