// A birth has a source, which is a batch, a parent or a contact, and a rank among that source's births in the step.
#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "effects/compiler/faults.hpp"
#include "effects/compiler/parent.hpp"
#include "effects/compiler/program.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {
namespace {

using ir::make;
using ir::u32_constant;

void define_contact(KernelWriter& k) {
  k.define("#contact", [&k] { return element("contacts", k["#source"]); });
  for (const std::string member : {"position", "normal", "velocity", "speed", "impulse"})
    k.define("contact." + member, [&k, member] { return field(k["#contact"], member); });
  k.define("instance", [] { return u32_constant(0); });
  k.define("#source_seed", [&k] { return field(k["#contact"], "seed"); });
  k.define("#origin", [&k] { return k["contact.position"]; });
  k.define("#teleports", [] { return u32_constant(0); });
  k.define("#time_in_step", [] { return f32_constant(0); });
}

/// A parent dies once and has one trail, but may collide in any step.
ExprRef occasion(KernelWriter& k) {
  const bool recurs = k.layout.trigger_as<OnCollision>() != nullptr || k.layout.trigger_as<OnContact>() != nullptr;
  return recurs ? k.state("epoch") : u32_constant(no_epoch);
}

void define_trigger(KernelWriter& k) {
  if (k.layout.parent == nullptr) return define_contact(k);
  define_parent(k);
}

/// Defines what a spawner's own expression sees. Its random numbers belong to the source.
void define_source(KernelWriter& k) {
  k.define("#time_in_step", [] { return f32_constant(0); });
  k.define("#seed", [&k] { return k["#source_seed"]; });
  k.define("#epoch", [&k] { return occasion(k); });
  define_trigger(k);
  k.define_instance();
}

void define_batch(KernelWriter& k) {
  const auto batch = [&k](std::string_view member) { return field(element("batches", k["#source"]), member); };
  k.define("instance", [=] { return batch("instance"); });
  k.define("#row", [=] { return batch("row"); });
  k.define("#teleports", [=] { return batch("teleports"); });
  k.define("#spawner_pose", [&k] { return library_call("pose_of_batch", {element("batches", k["#source"])}); });
  k.define("index", [=, &k] { return batch("first_index") + k["#rank"]; });
  k.define("#time_in_step", [=, &k] { return batch("first_delay") + as_float(k["#rank"]) * batch("interval"); });
  k.define("#seed",
           [=, &k] { return library_call("numbered_seed", {batch("key"), batch("first_number") + k["#rank"]}); });
  k.define("#origin", [] { return ir::zero(floats_type(3)); });
  k.define("#world_frame",
           [&k] { return library_call("compose_poses", {k["#pose"], k.state("scale"), k["#spawner_pose"]}); });
  k.define("#frame", [&k] { return k[k.layout.space == Space::local ? "#spawner_pose" : "#world_frame"]; });
  k.define("emitter.velocity", [&k] {
    const ExprRef offset = field(k["#world_frame"], "position") - field(k["#pose"], "position");
    const ExprRef velocity = k["#velocity"] + library_call("swing_at", {k["#state"], offset});
    return library_call("inverse_transform_vector", {k["#world_frame"], velocity}) / k.state("scale");
  });
}

ExprRef point_on_mesh(KernelWriter& k, u32 site, const ExprRef& random_numbers) {
  const Emitter& emit = k.layout.effect.emit;
  const ExprRef drawn = k.emit_let(
      library_call("sample_triangle_index", {k["#seed"], u32_constant(site), make(Op::size, {binding("triangles")})}));
  const ExprRef entry = element("triangles", drawn);
  const ExprRef taken = k.emit_let(
      if_else(is_less(ir::member(random_numbers, 2), field(entry, "probability")), drawn, field(entry, "alias")));
  return library_call("triangle_point",
                      {random_numbers, element("triangles", taken), k.evaluate(emit.size, "emit.size")});
}

ExprRef point_of_shape(KernelWriter& k) {
  using enum Emitter::Shape;
  const Emitter& emit = k.layout.effect.emit;
  const u32 site = hash_of(k.layout.description() + "emit");
  const ExprRef random_numbers = k.random_numbers(site);
  const ExprRef on_surface = ir::bool_constant(emit.on_surface);
  const auto radius = [&] { return k.evaluate(emit.radius, "emit.radius"); };
  switch (emit.shape) {
    case circle: return library_call("circle_point", {random_numbers, on_surface, radius()});
    case sphere: return library_call("sphere_point", {random_numbers, on_surface, radius()});
    case cone:
      return library_call("cone_point", {random_numbers, on_surface, k.evaluate(emit.start_radius, "emit.start_radius"),
                                         radius(), k.evaluate(emit.height, "emit.height")});
    case box: return library_call("box_point", {random_numbers, on_surface, k.evaluate(emit.size, "emit.size")});
    case point: return library_call("sphere_point", {random_numbers, on_surface, f32_constant(0)});
    case mesh: return point_on_mesh(k, site, random_numbers);
  }
  internal_error("an emitter has the unknown shape {}", static_cast<int>(emit.shape));
}

/// `order` gets the attributes that `init` sets, each after those that it reads.
void define_attributes(KernelWriter& k, std::vector<std::string>& order) {
  for (const auto& [name, column] : k.layout.columns) {
    if (column.kind == Column::Kind::attribute || name == "hits" || name.starts_with("#trail"))
      k.define(name, [value = column.initial] { return value; });
  }
  k.define("id", [&k] { return step_count("first_id") + k.item; });
  k.define_life();
  k.define("#shape", [&k] {
    const Expr<vec3f>& axis = k.layout.effect.emit.axis;
    const ExprRef point = point_of_shape(k);
    return axis.text == Emitter().axis.text ? point
                                            : library_call("along_axis", {point, k.evaluate(axis, "emit.axis")});
  });
  for (const std::string member : {"position", "normal"})
    k.define("shape." + member, [&k, member] { return field(k["#shape"], member); });
  if (k.layout.trigger() != nullptr && k.layout.space == Space::world)
    k.define("shape.position", [&k] { return k.state("scale") * field(k["#shape"], "position"); });
  k.define("position", [&k] { return k["#origin"] + k["shape.position"]; });
  if (k.layout.parent != nullptr) k.define("ribbon", [&k] { return k["parent.id"]; });
  for (const Set& set : k.layout.effect.init) {
    k.define(set.attribute, [&] {
      CompiledExpr compiled = k.evaluate(set.value, "init." + set.attribute, k.layout.columns.at(set.attribute).type,
                                         set.attribute == "color");
      for (ExprRef& part : compiled.extended.parts) part = k.emit_let(part);
      k.define_extended(set.attribute, [extended = compiled.extended] { return extended; });
      order.push_back(set.attribute);
      return compiled.value;
    });
  }
}

}  // namespace

EffectKernel compile_count(ParticleLayout& layout) {
  WEFT_EXPECTS(layout.trigger() != nullptr);
  KernelWriter k(layout, "count_births");
  k.define("#source", [&] { return k.item; });
  define_source(k);
  const ExprRef none = u32_constant(0);
  const auto births_if = [&](const ExprRef& happens, const Expr<f32>& count) {
    return if_else(happens, library_call("to_u32", {k.evaluate(count, "spawn.count")}), none);
  };
  const auto at_impact = [&](const auto& spawner) {
    return births_if(is_less(f32_constant(0), k["contact.speed"]), spawner.count);
  };
  const ExprRef count = std::visit(
      Overloaded{[&](const OnDeath& death) {
                   return births_if(make(Op::logical_not, {is_less(k["#parent.age"], k["parent.lifetime"])}),
                                    death.count);
                 },
                 [&](const OnCollision& collision) { return at_impact(collision); },
                 [&](const OnContact& contact) { return at_impact(contact); },
                 [&](const Trail& trail) { return count_trail(k, trail); },
                 [](const auto& /*no_trigger*/) -> ExprRef { internal_error("a rate or a burst is no trigger"); }},
      *layout.trigger());
  ExprRef runs = is_less(f32_constant(0), k.state("seconds"));
  if (layout.parent != nullptr)
    runs = make(Op::logical_and, {runs, is_less(k["#parent.age"], f32_constant(faulty_age))});
  k.write(element("results", k.item), if_else(runs, min_of(count, u32_constant(max_births)), none));
  return k.finish();
}

EffectKernel compile_birth(ParticleLayout& layout) {
  KernelWriter k(layout, "spawn_particles");
  k.define("#source",
           [&] { return element("sources", min_of(k.item, make(Op::size, {binding("sources")}) - u32_constant(1))); });
  k.define("#rank", [&] { return launch_param("first_birth") + k.item - element("firsts", k["#source"]); });
  k.define("index", [&] { return k["#rank"]; });
  k.define_instance();
  if (layout.trigger() == nullptr) {
    define_batch(k);
  } else {
    define_trigger(k);
    if (layout.trigger_as<Trail>() != nullptr) define_trail_birth(k);
    const ExprRef site = u32_constant(hash_of(layout.effect.name));
    k.define("#seed",
             [&, site] { return library_call("child_seed", {k["#source_seed"], site, occasion(k), k["index"]}); });
  }
  k.define("#epoch", [] { return u32_constant(no_epoch); });
  std::vector<std::string> checked;
  define_attributes(k, checked);

  const ExprRef slot = k.emit_let(step_count("old") + k.item);
  k["#shape"];  // Its expressions are checked even if nothing uses it.
  for (const auto& [name, column] : layout.columns) {
    if (!column.is_persistent()) continue;
    ExprRef value = k[name];
    if (layout.trigger() == nullptr && (name == "position" || name == "velocity")) {
      if (layout.space == Space::world) value = k.state("scale") * value;
      value =
          k.emit_let(library_call(name == "position" ? "transform_point" : "transform_vector", {k["#frame"], value}));
    }
    k.store(layout, "working", name, slot, value);
  }
  if (std::ranges::count(checked, "position") == 0) checked.emplace_back("position");
  const ExprRef zero = f32_constant(0);
  ExprRef fault = zero;
  for (const std::string& name : checked)
    fault = k.emit_let(first_fault(layout, fault, name, k[name], FaultTime::birth));
  const ExprRef delay = max_of(min_of(k["#time_in_step"], k.state("seconds")), zero);
  k.store(layout, "working", "#delay", slot, k.emit_let(if_else(is_less(zero, fault), zero - fault, delay)));
  return k.finish();
}

}  // namespace weft::effects
