#include <chrono>
#include <iostream>

#include "timing.hpp"

namespace bench {
namespace {

void warm(weft::Commands& commands, double seconds) {
  if (!device().info().traits.is_wide) return;
  constexpr std::size_t words = 32 << 20;
  static const weft::Buffer<weft::u32> from(device(), words);
  static const weft::Buffer<weft::u32> to(device(), words);
  static const double seconds_each = [] {
    weft::Commands trial(device());
    weft::copy(trial, from, to);
    {
      const auto scope = trial.time("copies");
      for (int i = 0; i < 100; ++i) weft::copy(trial, from, to);
    }
    trial.submit();
    return device().timings().back().seconds / 100;
  }();
  for (int i = 0; i < static_cast<int>(seconds / seconds_each) + 1; ++i) weft::copy(commands, from, to);
}

}  // namespace

const weft::Device& device() {
  static const weft::Device opened = weft::Device::open();
  return opened;
}

void measure_on_device(benchmark::State& state, const Recording& prepare, const Recording& work,
                       const std::function<bool()>& is_right) {
  device().trim();
  const auto repeat = [&](double warming_seconds) {
    weft::Commands commands(device());
    warm(commands, warming_seconds);
    if (prepare) prepare(commands);
    {
      const auto scope = commands.time("work");
      work(commands);
    }
    commands.submit();
    return device().timings().back().seconds;
  };
  measure(state, repeat, is_right);
  state.counters["scratch_bytes"] = static_cast<double>(device().memory_use().scratch_bytes);
}

double wall_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench

int main(int argc, char** argv) try {
  const weft::DeviceInfo& info = bench::device().info();
  benchmark::AddCustomContext("device", std::string(to_string(info.kind)));
  benchmark::AddCustomContext("adapter", info.adapter);
  bench::add_runtime_benchmarks();
  bench::add_ordinary_benchmarks();
  bench::add_primitive_benchmarks();
  bench::add_family_benchmarks();
  bench::add_fdtd_benchmarks();
  bench::add_solid_benchmarks();
  bench::add_rigid_benchmarks();
  bench::add_agent_benchmarks();
  bench::add_effects_benchmarks();
  bench::add_fluid_benchmarks();
  return bench::run_all(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
