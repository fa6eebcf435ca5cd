// Usage: weft-fuzz --target=NAME CORPUS_FOLDER [libFuzzer's flags and more folders]; or --list.
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/targets.hpp"

namespace weft::fuzz {
namespace {

Target chosen;

/// Weft refuses what does not fit in `ulimit -m`. So large scenes cost no time, and a large allocation is a fault.
void pretend_to_have_little_memory() {
  constexpr rlim_t bytes = 48 << 20;
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_RSS, &limit);
}

/// False if there is nothing to fuzz.
bool choose(const std::vector<std::string>& arguments) {
  std::vector<Target> targets = file_targets();
  std::ranges::copy(library_targets(), std::back_inserter(targets));
  std::ranges::copy(material_targets(), std::back_inserter(targets));
  targets.push_back(checkpoint_target());
  targets.push_back(deformable_target());
  targets.push_back(layout_target());
  for (const Target& target : targets) {
    if (arguments.size() > 2 && arguments[1] == "--target=" + std::string(target.name)) chosen = target;
  }
  if (chosen.read == nullptr) {
    for (const Target& target : targets) std::cout << target.name << '\n';
    return false;
  }
  if (chosen.seeds != nullptr && std::filesystem::is_directory(arguments[2])) {
    int number = 0;
    for (const std::string& seed : chosen.seeds())
      std::ofstream(arguments[2] + "/seed" + std::to_string(++number), std::ios::binary) << seed;
  }
  return true;
}

}  // namespace

const Device& host() {
  static const Device device = Device::open({.name = "host", .threads = 1});
  return device;
}

}  // namespace weft::fuzz

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's names and types
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::vector<std::string> arguments(*words, *words + *count);
  if (!weft::fuzz::choose(arguments)) std::exit(arguments.back() == "--list" ? 0 : 2);
  weft::fuzz::pretend_to_have_little_memory();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    weft::fuzz::chosen.read({reinterpret_cast<const char*>(bytes), size});
  } catch (const weft::InputError& error) {
    if (error.place().empty()) throw;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
