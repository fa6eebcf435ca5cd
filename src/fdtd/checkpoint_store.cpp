#include "fdtd/checkpoint_store.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "base/contract.hpp"
#include "base/files.hpp"

namespace weft::fdtd {
namespace {

namespace fs = std::filesystem;

constexpr u64 newest_version = 1;
constexpr size_t block_bytes = 1 << 20;

struct Header {
  std::array<char, 8> magic{'w', 'e', 'f', 't', 'c', 'k', 'p', 't'};
  u64 version = newest_version;
  u64 bytes = 0;
  u64 checksum = 0;
  u64 number = 0;
  u64 own_checksum = 0;

  u64 hash() const {
    Checksum sum;
    sum.add(std::as_bytes(std::span(this, 1)).first(offsetof(Header, own_checksum)));
    return sum.value;
  }
};

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

OpenFile open_file(const fs::path& file, const char* mode) { return {std::fopen(file.c_str(), mode), std::fclose}; }

/// The disk has refused a checkpoint. A run survives this error, but no other that occurs while it saves.
class CheckpointNotWritten : public Error {
 public:
  CheckpointNotWritten(const fs::path& file, std::string_view cause)
      : Error(fmt::format("cannot write the checkpoint {}: {}", file.string(), cause)) {}
};

class FileWriter : public Archive {
 public:
  explicit FileWriter(const fs::path& file) : path_(file), file_(open_file(file, "wb")) {
    check(file_ != nullptr && std::fseek(file_.get(), sizeof(Header), SEEK_SET) == 0);
  }

  bool is_loading() const override { return false; }

  void bytes(std::span<std::byte> values) override {
    while (!values.empty()) {
      const size_t count = std::min(values.size(), block_bytes - block_.size());
      if (count == block_bytes) {
        write_block(values.first(count));
      } else {
        block_.insert(block_.end(), values.data(), values.data() + count);
      }
      values = values.subspan(count);
      if (block_.size() == block_bytes) flush();
    }
  }

  void finish(u64 number) {
    flush();
    Header header{.bytes = written_, .checksum = sum_.value, .number = number};
    header.own_checksum = header.hash();
    check(std::fseek(file_.get(), 0, SEEK_SET) == 0 && std::fwrite(&header, sizeof(header), 1, file_.get()) == 1 &&
          std::fflush(file_.get()) == 0);
  }

  void wait_for_disk() const { check(::fsync(::fileno(file_.get())) == 0 || errno == EINVAL); }

 private:
  void check(bool has_succeeded) const {
    if (!has_succeeded) throw CheckpointNotWritten(path_, std::strerror(errno));
  }

  void write_block(std::span<const std::byte> block) {
    sum_.add(block);
    written_ += block.size();
    check(block.empty() || std::fwrite(block.data(), block.size(), 1, file_.get()) == 1);
  }

  void flush() {
    write_block(block_);
    block_.clear();
  }

  fs::path path_;
  OpenFile file_;
  std::vector<std::byte> block_;
  Checksum sum_;
  u64 written_ = 0;
};

/// Reads a checkpoint. It verifies the checksum of the whole file before it hands out any of it.
class FileReader : public Archive {
 public:
  explicit FileReader(const fs::path& file) : place_(file.string()), file_(open_file(file, "rb")) {
    detail::require_file(file, place_);
    const u64 size = fs::file_size(file);
    left_ = size;
    (*this)(header);
    if (header.magic != Header().magic) refuse_input(place_, "this is not a checkpoint");
    if (header.version > newest_version)
      refuse_input(place_, "it has format version {}, and this Weft reads up to {}: use a newer one", header.version,
                   newest_version);
    if (header.own_checksum != header.hash() || left_ > header.bytes) refuse_altered();
    require(header.bytes);
    Checksum sum;
    for (std::vector<std::byte> block; left_ > 0; sum.add(block)) {
      block.resize(std::min<u64>(left_, block_bytes));
      FileReader::bytes(block);
    }
    if (sum.value != header.checksum || std::fseek(file_.get(), sizeof(Header), SEEK_SET) != 0) refuse_altered();
    left_ = header.bytes;
  }

  bool is_loading() const override { return true; }

  void require(u64 count) final {
    if (count > left_) refuse_input(place_, "it has been cut off");
  }

  void bytes(std::span<std::byte> values) final {
    require(values.size());
    if (!values.empty() && std::fread(values.data(), values.size(), 1, file_.get()) != 1)
      refuse_input(place_, "cannot read it: {}", std::strerror(errno));
    left_ -= values.size();
  }

  Header header;

 private:
  [[noreturn]] void refuse_altered() const { refuse_input(place_, "it has been altered: its checksum is wrong"); }
  void reject() final { refuse_input(place_, "it has been altered: its parts do not fit one another"); }

  std::string place_;
  OpenFile file_;
  u64 left_ = 0;
};

void rename_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) throw CheckpointNotWritten(to, error.message());
}

}  // namespace

CheckpointStore::CheckpointStore(const Checkpoints& checkpoints, Communicator communicator)
    : communicator_(communicator), file_(checkpoints.file) {
  if (!(checkpoints.every >= 0)) refuse_input("checkpoints", "they cannot be {} s apart", checkpoints.every);
  if (communicator.rank() != 0) file_ += fmt::format(".{}", communicator.rank());
}

std::optional<std::string> CheckpointStore::save(u64 number, const Persist& persist) {
  WEFT_EXPECTS(number > 0);
  if (number == number_) return {};
  const auto failures_in = [&](const auto& work) {
    std::vector<std::string> failures;
    try {
      work();
    } catch (const CheckpointNotWritten& error) {
      failures.emplace_back(error.what());
    }
    return communicator_.all_gather(failures);
  };
  std::error_code ignored;
  std::vector<std::string> failures = failures_in([&] {
    fs::create_directories(file_.parent_path(), ignored);
    FileWriter writer(with_ending(".part"));
    persist(writer);
    writer.finish(number);
    rename_file(with_ending(".part"), with_ending(".next"));
    writer.wait_for_disk();
  });
  if (!failures.empty()) {
    for (const char* ending : {".part", ".next"}) ::unlink(with_ending(ending).c_str());
    return failures[0];
  }
  number_ = number;
  failures = failures_in([&] { rename_file(with_ending(".next"), file_); });
  return failures.empty() ? std::nullopt : std::optional(failures[0]);
}

std::optional<Note> CheckpointStore::save_or_report(u64 number, const Persist& persist,
                                                    const Checkpoints& checkpoints) {
  const std::optional<std::string> failure = save(number, persist);
  if (!failure) return {};
  Note note{"checkpoints", *failure + ". The run goes on without it, and an earlier one is left whole"};
  if (checkpoints.on_failure) checkpoints.on_failure(note);
  return note;
}

bool CheckpointStore::load(const Persist& persist) {
  std::map<u64, std::pair<fs::path, std::unique_ptr<FileReader>>> own;
  std::vector<u64> numbers;
  for (const fs::path& file : {file_, with_ending(".next")}) {
    if (std::error_code missing; !fs::exists(file, missing)) continue;
    std::unique_ptr<FileReader> reader;
    try {
      reader = std::make_unique<FileReader>(file);
    } catch (const InputError&) {
      if (file == file_) throw;
      continue;
    }
    const u64 number = reader->header.number;
    if (!own.contains(number)) numbers.push_back(number);
    own[number] = {file, std::move(reader)};
  }
  // Rank 0 removes its file first when a run ends, so a checkpoint is meant to exist only if rank 0 has one.
  const bool is_meant = communicator_.all_gather(std::vector<u32>{fs::exists(file_)})[0] != 0;
  const std::vector<u64> all = communicator_.all_gather(numbers);
  for (const u64 number : numbers) {
    if (static_cast<size_t>(std::ranges::count(all, number)) == communicator_.size())
      number_ = std::max(number_, number);
  }
  if (number_ == 0 && is_meant)
    refuse_input(file_.string(), "the ranks' checkpoints do not belong together, or are for fewer ranks than {}",
                 communicator_.size());
  if (number_ == 0) return false;
  persist(*own.at(number_).second);
  // The next checkpoint will be written as NAME.next, so this one must have its final name by then.
  if (own.at(number_).first != file_) rename_file(own.at(number_).first, file_);
  return true;
}

void CheckpointStore::remove() {
  std::error_code ignored;
  for (const char* ending : {".part", ".next", ""}) fs::remove(with_ending(ending), ignored);
}

bool is_checkpoint(const fs::path& file) {
  if (std::error_code missing; !fs::is_regular_file(file, missing)) return false;
  Header header;
  std::ifstream stream(file, std::ios::binary);
  stream.read(header.magic.data(), std::ssize(header.magic));
  // The header is written last.
  return stream.is_open() && (header.magic == Header().magic || header.magic == decltype(header.magic){});
}

}  // namespace weft::fdtd
