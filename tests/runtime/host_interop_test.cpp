#include <weft/host.hpp>
#include <weft/transfer.hpp>

#include "support/devices.hpp"

namespace weft {
namespace {

TEST(HostInterop, AnAdoptedArrayIsSharedAndItsOverlapsAreSeen) {
  const Device device = Device::open("host");
  std::vector<u32> values{1, 2, 3, 4};
  const Buffer<u32> front = host::adopt(device, values.data(), 2);
  Commands commands(device);
  copy(commands, front, host::adopt(device, values.data() + 2, 2));
  commands.submit();
  EXPECT_EQ(values, std::vector<u32>({1, 2, 1, 2}));
  EXPECT_EQ(host::data(front.subspan(1)), &values[1]);
  EXPECT_THROW(copy(commands, front, host::adopt(device, values.data() + 1, 2)), Error);
}

TEST(HostInterop, OtherDevicesAndPartsOfWordsAreRefused) {
  alignas(4) std::array<u8, 8> bytes{};
  EXPECT_THROW(host::adopt(Device::open("checked"), bytes.data(), 8), Error);
  EXPECT_THROW(host::adopt(Device::open("host"), bytes.data(), 7), Error);
  EXPECT_THROW(host::adopt(Device::open("host"), bytes.data() + 1, 4), Error);
}

}  // namespace
}  // namespace weft
