// A birth has a source, which is a batch, a parent or a contact, and a rank among that source's births in the step.
#include "effects/compiler/program.hpp"
#include "effects/step_data.hpp"
#include "ir/overloaded.hpp"

namespace weft::effects {
namespace {

using ir::make;
using ir::u32_constant;

ExprRef as_float(const ExprRef& whole) { return ir::convert(ir::f32_type(), whole); }

void define_contact(KernelWriter& k) {
  k.define("#contact", [&k] { return element("contacts", k["#source"]); });
  for (const std::string member : {"position", "normal", "velocity", "speed", "impulse"})
    k.define("contact." + member, [&k, member] { return field(k["#contact"], member); });
  k.define("instance", [] { return u32_constant(0); });
  k.define("#source_seed", [&k] { return field(k["#contact"], "seed"); });
  k.define("#origin", [&k] { return k["contact.position"]; });
  k.define("#moment", [] { return f32_constant(0); });
}

/// `#parent.NAME` is as the parent's step has left it, and `parent.NAME` as it was at the birth, where that is known.
void define_parent(KernelWriter& k) {
  Blueprint& parent = *k.blueprint.parent;
  for (const auto& entry : parent.columns) {
    const std::string& name = entry.first;
    const Column& column = entry.second;
    k.define("#parent." + name, [&] {
      return column.is_stored || !column.is_named() ? k.load(parent, "parent", name, k["#source"]) : column.initial;
    });
    if (column.is_named()) k.define("parent." + name, [&] { return k["#parent." + name]; });
  }
  k.define_life("parent.");
  k.define("instance", [&k] { return k["parent.instance"]; });
  k.define("#source_seed", [&k] { return k["#parent.#seed"]; });
  k.define("#origin", [&k] { return k["parent.position"]; });
}

void define_death(KernelWriter& k) {
  k.define("parent.age", [&k] { return k["parent.lifetime"]; });
  k.define("#moment", [&k] {
    return most_of(k.state("seconds") - (k["#parent.age"] - k["parent.lifetime"]), k["#parent.#delay"]);
  });
}

void define_collision(KernelWriter& k) {
  for (const std::string member : {"position", "normal", "velocity", "speed"})
    k.define("contact." + member, [&k, member] { return k["#parent.#hit_" + member]; });
  k.define("parent.position", [&k] { return k["contact.position"]; });
  k.define("#moved", [&k] { return k["#parent.#span"] - k["#parent.#hit_seconds_left"]; });
  k.define("parent.age", [&k] { return k["#parent.#start_age"] + k["#moved"]; });
  k.define("#moment", [&k] { return k["#parent.#delay"] + k["#moved"]; });
}

ExprRef of_trail(KernelWriter& k, std::string_view what) { return k["#parent." + k.blueprint.trail_column(what)]; }

/// The rate may change from step to step, so the parent carries what is left of an interval.
ExprRef count_trail(KernelWriter& k, const Trail& trail) {
  constexpr f32 rounding = 1e-3F;
  const ExprRef rate = k.keep(most_of(k.evaluate(trail.per_second, "spawn.rate"), f32_constant(0)));
  const ExprRef due = k.keep(rate * k["#parent.#span"] - of_trail(k, "wait"));
  ExprRef count = k.keep(library_call("to_u32", {make(Op::ceil, {due - f32_constant(rounding)})}));
  for (const auto& [what, value] : {std::pair{"first", of_trail(k, "births")},
                                    {"lead", of_trail(k, "wait")},
                                    {"rate", rate},
                                    {"births", of_trail(k, "births") + count},
                                    {"wait", as_float(count) - due}})
    k.store(*k.blueprint.parent, "parent", k.blueprint.trail_column(what), k.item, value);
  return count;
}

void define_trail_birth(KernelWriter& k) {
  k.define("index", [&k] { return of_trail(k, "first") + k["#rank"]; });
  k.define("#moved", [&k] {
    return most_of((of_trail(k, "lead") + as_float(k["#rank"])) / of_trail(k, "rate"), f32_constant(0));
  });
  k.define("parent.age", [&k] { return k["#parent.#start_age"] + k["#moved"]; });
  k.define("#moment", [&k] { return k["#parent.#delay"] + k["#moved"]; });
  k.define("parent.position", [&k] {
    const ExprRef share = make(Op::saturate, {k["#moved"] / most_of(k["#parent.#span"], f32_constant(1e-30F))});
    return k["#parent.#start_position"] + share * (k["#parent.position"] - k["#parent.#start_position"]);
  });
}

/// A parent dies once and has one trail, but may collide in any step.
ExprRef occasion(KernelWriter& k) {
  const bool recurs =
      k.blueprint.trigger_as<OnCollision>() != nullptr || k.blueprint.trigger_as<OnContact>() != nullptr;
  return recurs ? k.state("epoch") : u32_constant(no_epoch);
}

void define_trigger(KernelWriter& k) {
  if (k.blueprint.parent == nullptr) return define_contact(k);
  define_parent(k);
  if (k.blueprint.trigger_as<OnDeath>() != nullptr) define_death(k);
  if (k.blueprint.trigger_as<OnCollision>() != nullptr) define_collision(k);
}

/// What a spawner's own expression sees: its draws belong to the source.
void define_source(KernelWriter& k) {
  k.define("#moment", [] { return f32_constant(0); });
  k.define("#seed", [&k] { return k["#source_seed"]; });
  k.define("#epoch", [&k] { return occasion(k); });
  define_trigger(k);
  k.define_surroundings();
}

void define_batch(KernelWriter& k) {
  const auto batch = [&k](std::string_view member) { return field(element("batches", k["#source"]), member); };
  k.define("instance", [=] { return batch("instance"); });
  k.define("index", [=, &k] { return batch("first_index") + k["#rank"]; });
  k.define("#moment", [=, &k] { return batch("first_delay") + as_float(k["#rank"]) * batch("interval"); });
  k.define("#seed",
           [=, &k] { return library_call("numbered_seed", {batch("key"), batch("first_number") + k["#rank"]}); });
  k.define("#origin", [] { return ir::zero(floats_type(3)); });
  k.define("#frame", [=, &k] {
    return k.blueprint.space == Space::local ? batch("pose")
                                             : library_call("joined_poses", {k["#pose"], batch("pose")});
  });
  k.define("emitter.velocity", [=, &k] {
    const ExprRef frame = library_call("joined_poses", {k["#pose"], batch("pose")});
    return library_call("turned_back", {frame, library_call("velocity_of", {k["#state"]})});
  });
}

ExprRef point_of_shape(KernelWriter& k) {
  using enum Emitter::Shape;
  const Emitter& emit = k.blueprint.effect.emit;
  const u32 site = hash_of(k.blueprint.words() + "emit");
  const ExprRef dice = k.dice(site);
  const ExprRef on_surface = ir::bool_constant(emit.on_surface);
  const auto radius = [&] { return k.evaluate(emit.radius, "emit.radius"); };
  switch (emit.shape) {
    case circle: return library_call("circle_point", {dice, on_surface, radius()});
    case sphere: return library_call("sphere_point", {dice, on_surface, radius()});
    case cone: return library_call("cone_point", {dice, on_surface, radius(), k.evaluate(emit.height, "emit.height")});
    case box: return library_call("box_point", {dice, on_surface, k.evaluate(emit.size, "emit.size")});
    case point: return library_call("sphere_point", {dice, on_surface, f32_constant(0)});
    case mesh: break;
  }
  const ExprRef drawn =
      k.keep(library_call("drawn_facet", {k["#seed"], u32_constant(site), make(Op::size, {binding("facets")})}));
  const ExprRef entry = element("facets", drawn);
  const ExprRef taken =
      k.keep(either_of(is_below(ir::member(dice, 2), field(entry, "chance")), drawn, field(entry, "alias")));
  return library_call("facet_point", {dice, element("facets", taken), k.evaluate(emit.size, "emit.size")});
}

void define_attributes(KernelWriter& k) {
  for (const auto& [name, column] : k.blueprint.columns) {
    if (column.kind == Column::Kind::attribute || name == "hits" || name.starts_with("#trail"))
      k.define(name, [value = column.initial] { return value; });
  }
  k.define("id", [&k] { return ir::member(tallied("spawned"), 0) - tallied("born") + k.item; });
  k.define_life();
  k.define("#shape", [&k] { return point_of_shape(k); });
  for (const std::string member : {"position", "normal"})
    k.define("shape." + member, [&k, member] { return field(k["#shape"], member); });
  k.define("position", [&k] { return k["#origin"] + k["shape.position"]; });
  if (k.blueprint.parent != nullptr) k.define("ribbon", [&k] { return k["parent.id"]; });
  for (const Set& set : k.blueprint.effect.init) {
    k.define(set.attribute, [&] {
      return k.evaluate(set.value, "init." + set.attribute, k.blueprint.columns.at(set.attribute).type,
                        set.attribute == "color");
    });
  }
}

}  // namespace

const KernelInfo& compile_count(Blueprint& blueprint) {
  KernelWriter k(blueprint, "count_births");
  k.define("#source", [&] { return k.item; });
  define_source(k);
  const ExprRef none = u32_constant(0);
  const auto counted = [&](const ExprRef& happens, const Expr<f32>& count) {
    return either_of(happens, library_call("to_u32", {k.evaluate(count, "spawn.count")}), none);
  };
  const auto at_impact = [&](const auto& spawner) {
    return counted(is_below(f32_constant(0), k["contact.speed"]), spawner.count);
  };
  const ExprRef count =
      std::visit(Overloaded{[&](const OnDeath& death) {
                              return counted(make(Op::logical_not, {is_below(k["#parent.age"], k["parent.lifetime"])}),
                                             death.count);
                            },
                            [&](const OnCollision& collision) { return at_impact(collision); },
                            [&](const OnContact& contact) { return at_impact(contact); },
                            [&](const Trail& trail) { return count_trail(k, trail); },
                            [](const auto& /*no_trigger*/) { return u32_constant(0); }},
                 *blueprint.trigger());
  const ExprRef runs = is_below(f32_constant(0), k.state("seconds"));
  k.write(element("results", k.item), either_of(runs, least_of(count, u32_constant(most_births)), none));
  return k.finish();
}

const KernelInfo& compile_birth(Blueprint& blueprint) {
  KernelWriter k(blueprint, "bear_particles");
  k.define("#source", [&] { return element("sources", k.item); });
  k.define("#rank", [&] { return k.item - element("firsts", k["#source"]); });
  k.define("index", [&] { return k["#rank"]; });
  k.define_surroundings();
  if (blueprint.trigger() == nullptr) {
    define_batch(k);
  } else {
    define_trigger(k);
    if (blueprint.trigger_as<Trail>() != nullptr) define_trail_birth(k);
    const ExprRef site = u32_constant(hash_of(blueprint.effect.name));
    k.define("#seed",
             [&, site] { return library_call("child_seed", {k["#source_seed"], site, occasion(k), k["index"]}); });
  }
  k.define("#epoch", [] { return u32_constant(no_epoch); });
  define_attributes(k);

  const ExprRef slot = k.keep(tallied("old") + k.item);
  k["#shape"];  // Its expressions are checked even if nothing uses it.
  for (const auto& [name, column] : blueprint.columns) {
    if (!column.is_stored || column.kind == Column::Kind::passing) continue;
    ExprRef value = k[name];
    if (blueprint.trigger() == nullptr && (name == "position" || name == "velocity"))
      value = k.keep(library_call(name == "position" ? "placed_by" : "turned_by", {k["#frame"], value}));
    k.store(blueprint, "settled", name, slot, value);
  }
  k.store(blueprint, "moving", "#delay", slot, k.keep(least_of(k["#moment"], k.state("seconds"))));
  return k.finish();
}

}  // namespace weft::effects
