#include <numeric>
#include <random>

#include "support/devices.hpp"
#include "weftc/devices/widths_kernels.weft.hpp"

namespace weft::test {
namespace {

std::vector<widths::Operands> edges_and_random_operands() {
  std::vector<u64> edges{0, 3, 10, 1'000'000'007, 0x0123456789abcdef};
  for (const u32 bit : {0U, 7U, 15U, 24U, 31U, 32U, 53U, 63U}) {
    const u64 power = u64{1} << bit;
    edges.insert(edges.end(), {power, power - 1, power + 1, -power, ~power});
  }
  // These lie at and just past the middle between two floats.
  edges.insert(edges.end(), {0x8000008000000000, 0x8000008000000001, 0x4000004000000001, 0x0000010000010001});
  std::vector<widths::Operands> all;
  for (const u64 a : edges) {
    for (const u64 b : edges) all.push_back({a, b});
  }
  std::mt19937_64 random(1);
  const auto draw = [&] {
    const u64 bits = random();
    return bits >> random() % 64;
  };
  for (u32 i = 0; i < 1000; ++i) all.push_back({i % 2 == 0 ? random() : draw(), draw()});
  return all;
}

template <class T>
std::vector<T> random_elements(std::size_t count) {
  std::mt19937 random(2);
  std::vector<T> elements(count);
  for (std::byte& byte : std::as_writable_bytes(std::span(elements))) byte = static_cast<std::byte>(random());
  return elements;
}

class Widths : public OnDevice {
 protected:
  /// With WebGPU's default limits, a device has no integers of 64 bits, and little workgroup memory.
  std::vector<Device> devices() const {
    static auto& lesser = *new std::map<std::string, Device>;
    if (!lesser.contains(GetParam())) lesser.emplace(GetParam(), open_new({.default_limits = true}));
    if (GetParam() == "host" || GetParam() == "checked") return {device};
    return {device, lesser.at(GetParam())};
  }

  template <auto Function, class Kernel>
  static void expect_as_on_host(const Device& on, Kernel kernel) {
    static const std::vector<widths::Operands> operands = edges_and_random_operands();
    const Buffer<decltype(Function({}))> out(on, operands.size());
    Commands list(on);
    list.dispatch_over(kernel, {Buffer(on, operands), out}, out);
    list.submit();
    const auto results = out.read();
    for (std::size_t i = 0; i < operands.size(); ++i)
      ASSERT_EQ(results[i], Function(operands[i])) << std::hex << "of " << operands[i].a << " and " << operands[i].b;
  }

  /// Maps views that start and end within words, and expects the elements around them to stay.
  template <class In, class Out, class Kernel>
  void expect_mapped(Out (*function)(In), Kernel kernel) {
    const std::vector<In> given = random_elements<In>(1001);
    const Buffer in(device, given);
    for (const auto& [from, to, count] :
         {std::array<u32, 3>{0, 0, 1001}, {1, 2, 1}, {2, 3, 6}, {3, 1, 997}, {341, 259, 130}, {1000, 1000, 1}}) {
      std::vector<Out> expected = random_elements<Out>(given.size());
      const Buffer out(device, expected);
      commands.dispatch_threads(kernel, {in.subspan(from, count), out.subspan(to, count)}, count);
      commands.submit();
      std::transform(given.begin() + from, given.begin() + from + count, expected.begin() + to, function);
      EXPECT_EQ(out.read(), expected) << count << " from " << from << " to " << to;
    }
  }
};
WEFT_TEST_ON(Widths, device_names());

TEST_P(Widths, ShortIntegersComputeAsInCpp) {
  expect_as_on_host<widths::arithmetic<i8>>(device, widths::of_i8);
  expect_as_on_host<widths::arithmetic<u8>>(device, widths::of_u8);
  expect_as_on_host<widths::arithmetic<i16>>(device, widths::of_i16);
  expect_as_on_host<widths::arithmetic<u16>>(device, widths::of_u16);
}

TEST_P(Widths, LongIntegersComputeAsInCpp) {
  for (const Device& on : devices()) {
    expect_as_on_host<widths::arithmetic<long long>>(on, widths::of_i64);
    expect_as_on_host<widths::arithmetic<u64>>(on, widths::of_u64);
  }
}

TEST_P(Widths, DoublesComputeAsInCpp) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  expect_as_on_host<widths::with_doubles>(device, widths::of_doubles);
}

TEST_P(Widths, ADeviceWithNoDoublesSaysWhereTheFirstIs) {
  const Device lesser = open_new({.f64 = false});
  EXPECT_FALSE(lesser.supports(Feature::f64));
  const Buffer<widths::Operands> in(lesser, 1);
  const Buffer<std::array<f64, 14>> out(lesser, 1);
  EXPECT_FAILS(Commands(lesser).dispatch_over(widths::of_doubles, {in, out}, out), "needs the feature 'f64'",
               "widths_kernels.hpp:", "the first double is here", "0.5f");
}

TEST_P(Widths, ViewsOfShortElementsStartAndEndAnywhere) {
  expect_mapped(widths::rotated, widths::rotate_colours);
  expect_mapped(widths::grey, widths::to_grey);
  expect_mapped(widths::sample, widths::to_samples);
}

TEST_P(Widths, AViewThatIsReadMayShareAWordWithOneThatIsWritten) {
  std::vector<widths::Rgb> expected = random_elements<widths::Rgb>(14);
  const Buffer both(device, expected);
  commands.dispatch_threads(widths::rotate_colours, {both.first(7), both.subspan(7)}, 7);
  commands.submit();
  std::transform(expected.begin(), expected.begin() + 7, expected.begin() + 7, widths::rotated);
  EXPECT_EQ(both.read(), expected);
}

TEST_P(Widths, StructsMixAllWidths) {
  std::vector<widths::Record> records = random_elements<widths::Record>(71);
  for (widths::Record& record : records) {
    record.kind = record.height % 2 == 0 ? widths::Kind::none : widths::Kind::some;
    record.position = vec3f(record.height, 1, 2);
  }
  const auto edited = [&](const Device& on) {
    const Buffer all(on, records);
    const Buffer<widths::Tallied> tally(on, 2);
    Commands list(on);
    list.dispatch_threads(widths::edit_records, {records[0], u8{200}, all.subspan(1), tally}, 70);
    list.submit();
    const widths::Tallied odd = tally.read()[1];
    return std::tuple(all.read(), odd.mark, odd.least.load(), odd.sum.load(), odd.total.load());
  };
  for (const Device& on : devices()) EXPECT_EQ(edited(on), edited(shared_device("host")));
}

TEST_P(Widths, BytesInWorkgroupMemoryTakeOneByteEachIfTheyMust) {
  std::vector<u8> expected = random_elements<u8>(6001);
  const std::vector<u8> given = expected;
  const u32 sum = std::accumulate(given.begin(), given.end(), 0U);
  std::transform(given.rbegin(), given.rend(), expected.begin(), [&](u8 byte) { return static_cast<u8>(byte + sum); });
  for (const Device& on : devices()) {
    const Buffer<u8> out(on, given.size());
    Commands list(on);
    list.dispatch_groups(widths::reverse_bytes, {Buffer(on, given), out}, 1);
    list.submit();
    EXPECT_EQ(out.read(), expected);
  }
}

TEST_P(Widths, ConstantsThatDifferInOneWordHaveTheirOwnPipelines) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  const Buffer<f64> out(device, 9);
  const i64 far = -(i64{1} << 40);
  commands.dispatch_groups(widths::store_constants, {1.0, i64{0}, widths::Kind::none, out.subspan(0, 3)}, 1);
  commands.dispatch_groups(widths::store_constants, {2.0, i64{0}, widths::Kind::none, out.subspan(3, 3)}, 1);
  commands.dispatch_groups(widths::store_constants, {2.0, i64{0}, widths::Kind::some, out.subspan(6, 3)}, 1);
  commands.dispatch_groups(widths::store_constants, {2.0, far, widths::Kind::some, out.subspan(6, 3)}, 1);
  commands.submit();
  EXPECT_THAT(out.read(), testing::ElementsAre(1, 0, -1, 2, 0, -1, 2, -0x1p40, 100));
}

TEST_P(Widths, PrintShowsAllDigits) {
  if (!device.supports(Feature::f64)) GTEST_SKIP() << "the device has no doubles";
  std::string printed;
  const Device own = open_new({.print = [&](std::string_view line) { printed = line; }});
  Commands list(own);
  list.dispatch_groups(widths::print_widths, {i64{-5'000'000'003}, 1.0 / 3}, 1);
  list.submit();
  own.wait();
  EXPECT_EQ(printed, "-5000000003 0xfffffffed5fa0dfd -3 3581 -3 0.3333333333333333");
}

TEST_P(Widths, DoublesCrossLanes) {
  if (!device.supports(Feature::f64) || !device.supports(Feature::subgroups)) GTEST_SKIP() << "the device lacks one";
  std::vector<f64> given;
  for (const i32 word : random_elements<i32>(128)) given.push_back(word * 1025.0);
  const Buffer<widths::LaneResults> out(device, given.size());
  commands.dispatch_groups(widths::doubles_across_lanes, {Buffer(device, given), out}, 1);
  commands.submit();
  for (u32 i = 0; const widths::LaneResults& found : out.read()) {
    const std::span lanes = std::span(given).subspan(i - found.lane, found.width);
    const auto sum = [](std::span<f64> part) { return std::accumulate(part.begin(), part.end(), 0.0); };
    f64 product = 1;
    for (const f64 value : lanes.first(found.lane + 1)) product *= value < 0 ? -2 : 0.5;
    EXPECT_THAT(found.values, testing::ElementsAre(sum(lanes), sum(lanes.first(found.lane)), std::ranges::min(lanes),
                                                   std::ranges::max(lanes), product, given[i ^ 1]));
    ++i;
  }
}

}  // namespace
}  // namespace weft::test
