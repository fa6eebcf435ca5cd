#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>
#include <weft/weft.hpp>

namespace weft::test {

/// Returns the devices that WEFT_TEST_DEVICES lists with commas, or by default host, checked and software.
std::vector<std::string> device_names();

/// Returns those among them that use WebGPU.
std::vector<std::string> webgpu_device_names();

/// Returns `cuda` if it is among them.
std::vector<std::string> cuda_device_names();

/// Returns those among them that can run long simulations.
std::vector<std::string> fast_device_names();

/// Whether the device of that name is a real card.
inline bool is_card(const std::string& name) { return name == "gpu" || name == "cuda"; }

/// Returns one device of that name for the whole run, so that its pipelines are made once.
const Device& shared_device(const std::string& name);

/// Whether the program has a suite that runs on devices, even one for which WEFT_TEST_DEVICES has left none.
inline bool has_suites_on_devices = false;

/// Gives a suite its devices as parameters.
template <class Names>
auto suite_devices(const Names& names) {
  has_suites_on_devices = true;
  return testing::ValuesIn(names);
}

/// A test that runs once for each device.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  /// A device of the same kind that no other test has used.
  static Device open_new(DeviceOptions options = {}) {
    options.name = GetParam();
    return Device::open(options);
  }

  Device device = shared_device(GetParam());
  Commands commands{device};
};

/// Matches a callable that throws a `weft::Error` with all these parts in its message.
template <class... Parts>
auto fails_with(const Parts&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace weft::test

/// WEFT_TEST_DEVICES may leave one suite with no device, but not all of them (see selection.hpp).
#define WEFT_TEST_ON(Suite, names)                      \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite); \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::weft::test::suite_devices(names), [](const auto& tested) { return tested.param; })

#define EXPECT_FAILS(statement, ...) EXPECT_THAT([&] { statement; }, ::weft::test::fails_with(__VA_ARGS__))
