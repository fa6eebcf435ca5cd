#include "effects/compiler/parent.hpp"

#include "base/contract.hpp"
#include "effects/compiler/collisions.hpp"

namespace weft::effects {
namespace {

using ir::make;
using ir::u32_constant;

void define_death(KernelWriter& k) {
  k.define("parent.age", [&k] { return k["parent.lifetime"]; });
  k.define("#time_in_step", [&k] {
    return max_of(k.state("seconds") - (k["#parent.age"] - k["parent.lifetime"]), k["#parent.#delay"]);
  });
}

/// Returns the fraction of the parent's step that had passed at the birth, which is `#moved` seconds into it.
ExprRef moved_fraction(KernelWriter& k) {
  return make(Op::saturate, {k["#moved"] / max_of(k["#parent.#span"], f32_constant(1e-30F))});
}

/// Defines the parent for a birth within its step. What its updates change is taken to change evenly through the step.
void define_parent_between(KernelWriter& k) {
  const ParticleLayout& parent = *k.layout.parent;
  for (const auto& [name, column] : parent.columns) {
    if (!column.is_named() || !parent.changes(name) || !column.type->of_floats() || name == "lifetime") continue;
    k.define("parent." + name, [&k, own = name] {
      const ExprRef start = k["#parent.#start_" + own];
      return start + moved_fraction(k) * (k["#parent." + own] - start);
    });
  }
  k.define("parent.age", [&k] { return k["#parent.#start_age"] + k["#moved"]; });
  k.define("#time_in_step", [&k] { return k["#parent.#delay"] + k["#moved"]; });
}

void define_collision(KernelWriter& k) {
  define_parent_between(k);
  for (const std::string member : {"position", "normal", "velocity", "speed"})
    k.define("contact." + member, [&k, member] { return k["#parent.#hit_" + member]; });
  k.define("#moved", [&k] { return k["#parent.#hit_seconds"]; });
  k.define("parent.position", [&k] { return k["#parent.#hit_position"]; });
  if (has_radius(k.layout.parent->effect))
    k.define("contact.position",
             [&k] { return k["parent.position"] - k["#parent.#hit_radius"] * k["contact.normal"]; });
  k.define("parent.velocity", [&k] { return k["#parent.#hit_leaving"]; });
  k.define("parent.hits", [&k] { return k["#parent.#start_hits"] + u32_constant(1); });
}

ExprRef of_trail(KernelWriter& k, std::string_view what) { return k["#parent." + k.layout.trail_column(what)]; }

/// The parent's path is one arc, or one to its impact and another from there.
void define_parent_on_arc(KernelWriter& k) {
  const bool may_hit = collides(k.layout.parent->effect);
  k.define("#has_hit", [&k] { return is_less(f32_constant(0), k["#parent.#hit_speed"]); });
  k.define("#is_after_hit",
           [&k] { return make(Op::logical_and, {k["#has_hit"], is_less(k["#parent.#hit_seconds"], k["#moved"])}); });
  const auto define_ends = [&](const std::string& what, const KernelWriter::Maker& start, const std::string& arriving,
                               const std::string& leaving, const std::string& end) {
    k.define("#arc_from_" + what,
             [=, &k] { return may_hit ? if_else(k["#is_after_hit"], k["#parent." + leaving], start()) : start(); });
    k.define("#arc_to_" + what, [=, &k] {
      const ExprRef last = k["#parent." + end];
      return may_hit ? if_else(k["#is_after_hit"], last, if_else(k["#has_hit"], k["#parent." + arriving], last)) : last;
    });
  };
  const std::string first_velocity =
      k.layout.parent->changes("velocity") ? "#parent.#start_velocity" : "#parent.velocity";
  define_ends("position", [&k] { return k["#parent.#start_position"]; }, "#hit_position", "#hit_position", "position");
  define_ends("velocity", [=, &k] { return k[first_velocity]; }, "#hit_arriving", "#hit_leaving", "velocity");
  define_ends("seconds", [] { return f32_constant(0); }, "#hit_seconds", "#hit_seconds", "#span");

  k.define("#arc_seconds",
           [&k] { return max_of(k["#arc_to_seconds"] - k["#arc_from_seconds"], f32_constant(1e-30F)); });
  k.define("#arc_share",
           [&k] { return make(Op::saturate, {(k["#moved"] - k["#arc_from_seconds"]) / k["#arc_seconds"]}); });
  k.define("#arc_gain", [&k] { return k["#arc_to_velocity"] - k["#arc_from_velocity"]; });
  k.define("parent.velocity", [&k] { return k["#arc_from_velocity"] + k["#arc_share"] * k["#arc_gain"]; });
  k.define("parent.position", [&k] {
    return library_call("point_on_arc", {k["#arc_from_position"], k["#arc_to_position"], k["#arc_gain"],
                                         k["#arc_seconds"], k["#arc_share"]});
  });
  if (may_hit)
    k.define("parent.hits", [&k] { return if_else(k["#is_after_hit"], k["#parent.hits"], k["#parent.#start_hits"]); });
}

}  // namespace

void define_parent(KernelWriter& k) {
  WEFT_EXPECTS(k.layout.parent != nullptr);
  ParticleLayout& parent = *k.layout.parent;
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
  k.define("#teleports", [&k] { return k["#parent.#teleports"]; });
  if (k.layout.trigger_as<OnDeath>() != nullptr) define_death(k);
  if (k.layout.trigger_as<OnCollision>() != nullptr) define_collision(k);
}

/// The rate may change from step to step, so the parent carries what is left of an interval.
ExprRef count_trail(KernelWriter& k, const Trail& trail) {
  // A birth within a thousandth of an interval of the step's end belongs to the next step, so rounding does not decide.
  constexpr f32 rounding = 1e-3F;
  const ExprRef rate = k.emit_let(max_of(k.evaluate(trail.per_second, "spawn.rate"), f32_constant(0)));
  const ExprRef due = k.emit_let(rate * k["#parent.#span"] - of_trail(k, "wait"));
  ExprRef count = k.emit_let(library_call("to_u32", {make(Op::ceil, {due - f32_constant(rounding)})}));
  for (const auto& [what, value] : {std::pair{"first", of_trail(k, "births")},
                                    {"lead", of_trail(k, "wait")},
                                    {"rate", rate},
                                    {"births", of_trail(k, "births") + count},
                                    {"wait", as_float(count) - due}})
    k.store(*k.layout.parent, "parent", k.layout.trail_column(what), k.item, value);
  return count;
}

void define_trail_birth(KernelWriter& k) {
  k.define("index", [&k] { return of_trail(k, "first") + k["#rank"]; });
  k.define("#moved", [&k] {
    return max_of((of_trail(k, "lead") + as_float(k["#rank"])) / of_trail(k, "rate"), f32_constant(0));
  });
  define_parent_between(k);
  define_parent_on_arc(k);
  // A kill later in the step has cut the lifetime short.
  if (k.layout.parent->changes("lifetime") && !k.layout.parent->sets("lifetime"))
    k.define("parent.lifetime", [&k] { return k["#parent.#start_lifetime"]; });
}

}  // namespace weft::effects
