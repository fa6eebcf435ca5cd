// A GDSII file is a stream of records (Calma, GDSII Stream Format Manual, release 6.0, 1987). Each has two bytes for
// its whole length, one for its type and one for the type of its data. All numbers start with their highest byte.
#pragma once

#include <cstdint>
#include <span>

#include "files/text.hpp"

namespace weft::formats::gds {

/// The types that matter here, by the manual's names.
enum class RecordType : std::uint8_t {
  header = 0x00,
  bgnlib = 0x01,
  libname = 0x02,
  units = 0x03,
  endlib = 0x04,
  bgnstr = 0x05,
  strname = 0x06,
  endstr = 0x07,
  boundary = 0x08,
  path = 0x09,
  sref = 0x0a,
  aref = 0x0b,
  text = 0x0c,
  layer = 0x0d,
  datatype = 0x0e,
  width = 0x0f,
  xy = 0x10,
  endel = 0x11,
  sname = 0x12,
  colrow = 0x13,
  node = 0x15,
  strans = 0x1a,
  mag = 0x1b,
  angle = 0x1c,
  pathtype = 0x21,
  box = 0x2d,
  boxtype = 0x2e,
  bgnextn = 0x30,
  endextn = 0x31,
};

/// Goes through a file's records. Its errors are `InputError`s that give the present record's place.
class RecordReader {
 public:
  /// Refuses bytes that do not start as GDSII does.
  RecordReader(std::string_view bytes, const Path& file);

  /// Goes to the next record, and refuses a file that ends before it does.
  RecordType next();

  size_t data_bytes() const { return data_.size(); }

  /// These return one of the record's values, and refuse a record that is too short for it.
  std::uint16_t unsigned_16(size_t index = 0) const;
  std::int32_t signed_32(size_t index = 0) const;
  double real(size_t index = 0) const;
  std::string_view text() const { return data_.substr(0, data_.find('\0')); }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(file_, "at byte {}, {}", start_, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  std::uint64_t bits(size_t index, size_t bytes) const;

  std::string_view bytes_;
  std::string file_;
  size_t start_ = 0;
  size_t end_ = 0;
  std::string_view data_;
};

/// Appends records to `bytes`.
class RecordWriter {
 public:
  std::string bytes;

  void add(RecordType type);
  void add_16(RecordType type, std::initializer_list<std::uint16_t> values);
  void add_32(RecordType type, std::span<const std::int32_t> values);
  void add_reals(RecordType type, std::initializer_list<double> values);
  void add_text(RecordType type, std::string_view text);

 private:
  enum class DataType { none = 0, signed_16 = 2, signed_32 = 3, real = 5, text = 6 };

  void begin(RecordType type, DataType data_type, size_t data_bytes);
  void append(std::uint64_t bits, size_t count);
};

}  // namespace weft::formats::gds
