#include <weft/effects/force_field.hpp>

#include "base/input_checker.hpp"
#include "effects/expression/scope.hpp"
#include "effects/fields/field_compiler.hpp"
#include "fields/probe_kernels.weft.hpp"

namespace weft::effects {
namespace {

/// A large world is probed in parts, whose probes take 36 MB.
constexpr size_t most_probes = 1 << 18;

vec2f in_whole_seconds(double time) { return {std::floor(time), time - std::floor(time)}; }

void record_program(const rigid::Step& step, const View<rigid::FieldLoad>& loads, const FieldProgram& program,
                    ProbeParams params) {
  Commands& commands = step.commands;
  params.plan = program.plan;
  for (size_t first = 0; first < loads.size();) {
    const size_t bodies = std::min(loads.size() - first, most_probes / program.plan.count);
    const Buffer<FieldProbe> probes = commands.scratch<FieldProbe>(bodies * program.plan.count);
    const Buffer<vec3f> values = commands.scratch<vec3f>(probes.size());
    params.first_body = static_cast<u32>(first);
    commands.dispatch_over(place_probes, {params, step.bodies, loads, probes}, probes);

    const weft::detail::Arguments<FieldLayout> arguments{probes, values};
    weft::detail::ArgumentList list;
    arguments.weft_collect(list);
    weft::detail::record_dispatch(
        weft::detail::Internals::state(commands), *program.kernel, list,
        {weft::detail::Extent::Unit::items, decltype(field_bindings)::workgroup_size, &arguments.values.view});

    commands.dispatch_over(add_probed_forces, {params, step.bodies, values, loads}, loads.subspan(first, bodies));
    first += bodies;
  }
}

}  // namespace

rigid::CallbackId add_force_field(rigid::World& world, const ForceField& field) {
  return world.add_field(
      [programs = compile_field(field), groups = field.groups, seed = hash32(field.seed) ^ hash_of(field.name)](
          const rigid::Step& step, const View<rigid::FieldLoad>& loads) {
        // The time is that of the middle of a step.
        const ProbeParams params{.groups = groups,
                                 .seed = seed,
                                 .time = in_whole_seconds(step.time + double{step.seconds} / 2),
                                 .earlier_time = in_whole_seconds(step.time - double{step.last_seconds} / 2),
                                 .seconds = step.seconds,
                                 .epoch = static_cast<u32>(step.index)};
        for (const FieldProgram& program : programs) record_program(step, loads, program, params);
      },
      field.place.empty() ? InputChecker("force field", field.name).description() : field.place + ": the force field");
}

}  // namespace weft::effects
