#pragma once

#include <weft/weft.hpp>

#include "workloads.hpp"

namespace bench {

/// The one that WEFT_DEVICE names.
const weft::Device& device();

using Recording = std::function<void(weft::Commands&)>;

/// Times `work` by the device's timestamps. `prepare` runs before each repeat, untimed.
void measure_on_device(benchmark::State& state, const Recording& prepare, const Recording& work,
                       const std::function<bool()>& is_right);

double wall_seconds(const std::function<void()>& work);

void add_runtime_benchmarks();
void add_ordinary_benchmarks();
void add_primitive_benchmarks();
void add_family_benchmarks();
void add_fdtd_benchmarks();
void add_solid_benchmarks();
void add_rigid_benchmarks();
void add_agent_benchmarks();
void add_effects_benchmarks();
void add_fluid_benchmarks();

}  // namespace bench
