#include "formats/files/output_folder.hpp"

#include <cstring>

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

/// It leaves room in a file's name for a component, a number and an ending.
constexpr size_t longest_name = 200;

std::string with_before_ending(std::string_view name, std::string_view mark) {
  const size_t dot = std::min(name.rfind('.'), name.size());
  return fmt::format("{}{}{}", name.substr(0, dot), mark, name.substr(dot));
}

}  // namespace

void require_plain_name(std::string_view name, const std::string& place) {
  if (name.find_first_of("/\\") != std::string_view::npos || name == "." || name == "..")
    refuse_input(place, "the name {} is a path; a name cannot hold / or \\, or be . or ..", in_quotes(name));
  if (name.empty() || name.size() > longest_name)
    refuse_input(place, "a name must have 1 to {} bytes, and this has {}", longest_name, name.size());
  if (valid_utf8(name) != name || name.find('\t') != std::string_view::npos)
    refuse_input(place, "the name {} has a control character, or is not UTF-8", in_quotes(name));
}

std::string partial_name(std::string_view name) { return with_before_ending(name, ".partial"); }

std::string numbered_name(std::string_view name, size_t number) {
  return with_before_ending(name, fmt::format("_{:05}", number));
}

void OutputFolder::check(const Path& folder) {
  if (folder.empty()) refuse_input("--out", "the folder for the results has an empty name");
  std::error_code error;
  Path existing = fs::absolute(folder, error);
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (!fs::is_directory(existing, error))
    refuse_input(folder.string(), "cannot put results here: '{}' is not a folder", existing.string());
  if (::access(existing.c_str(), W_OK | X_OK) != 0)
    refuse_input(folder.string(), "cannot put results here: {}", std::strerror(errno));
}

OutputFolder::OutputFolder(Path folder, std::vector<Path> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)) {
  check(folder_);
  std::error_code error;
  is_new_ = fs::create_directories(folder_, error);
  if (error) refuse_input(folder_.string(), "cannot make this folder for the results: {}", error.message());
}

OutputFolder::~OutputFolder() {
  staged_.clear();
  std::error_code ignored;
  if (is_new_ && fs::is_empty(folder_, ignored)) fs::remove(folder_, ignored);
}

std::string OutputFolder::free_name(const std::string& name) {
  for (int copy = 1;; ++copy) {
    std::string free = copy == 1 ? name : with_before_ending(name, fmt::format("-{}", copy));
    std::error_code missing;
    const auto is_it = [&](const Path& input) { return fs::equivalent(input, folder_ / free, missing); };
    if (std::ranges::none_of(inputs_, is_it) && !fs::is_directory(folder_ / free, missing) &&
        taken_.insert(lower_case(free)).second)
      return free;
  }
}

detail::TemporaryFile& OutputFolder::open(const std::string& name, std::string_view bytes) {
  auto file = std::make_unique<detail::TemporaryFile>(folder_, folder_ / name);
  file->append(bytes);
  return *staged_.emplace_back(std::move(file), free_name(name)).temporary;
}

std::string OutputFolder::write(const std::string& name, std::string_view bytes) {
  open(name, bytes).close();
  return staged_.back().name;
}

void OutputFolder::write_unmarked(const std::string& name, std::string_view bytes) {
  write(name, bytes);
  staged_.back().takes_mark = false;
}

std::vector<std::string> OutputFolder::names(bool is_finished) const {
  std::vector<std::string> names;
  for (const Staged& file : staged_)
    names.push_back(is_finished || !file.takes_mark ? file.name : partial_name(file.name));
  return names;
}

Outcome OutputFolder::commit(bool is_finished) {
  Outcome outcome{is_finished, folder_, names(is_finished)};
  std::error_code error;
  for (const std::string& name : outcome.files) {
    const Path inner = (folder_ / name).parent_path();
    fs::create_directories(inner, error);
    if (error)
      fail("cannot make the folder {}: {}. No earlier result has been changed", inner.string(), error.message());
  }
  for (const Staged& file : staged_) file.temporary->close();
  for (size_t i = 0; i < staged_.size(); ++i) staged_[i].temporary->rename_to(folder_ / outcome.files[i]);
  staged_.clear();
  return outcome;
}

}  // namespace weft::formats
