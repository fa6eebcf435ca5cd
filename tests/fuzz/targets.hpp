// Each target gives bytes to one reader, which must take them or throw an `InputError`. What it takes is then stepped
// on `host`, so that the sanitizers see the kernels work on it.
#pragma once

#include <string>
#include <vector>
#include <weft/device.hpp>

namespace weft::fuzz {

struct Target {
  std::string_view name;
  void (*read)(std::string_view bytes);
  /// Inputs to start from, besides the files of the examples and the tests.
  std::vector<std::string> (*seeds)() = nullptr;
};

std::vector<Target> file_targets();
std::vector<Target> library_targets();
std::vector<Target> material_targets();
Target checkpoint_target();
Target deformable_target();
Target layout_target();

/// Mends a snapshot's size and checksum, as hardly any change would get past them.
std::string sealed_again(std::string_view given);

const Device& host();

/// A scene that is in order may still blow up, and say so.
template <class Steps>
void allow_blowing_up(const Steps& steps) {
  try {
    steps();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace weft::fuzz
