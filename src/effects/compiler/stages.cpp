// Compiles an effect's updates. A step of length dt is the leapfrog method, in its drift-kick-drift form:
//
//   x ← x + ½ dt v        v ← the forces of library/forces.hpp, applied to v        x ← x + ½ dt v
//
// That is exact under a constant acceleration, and keeps the energy of an orbit. Collisions and kills come after it.
#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "effects/compiler/collisions.hpp"
#include "effects/compiler/faults.hpp"
#include "effects/compiler/kills.hpp"
#include "effects/compiler/program.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {
namespace {

using ir::make;

/// A lifetime that ends within this fraction of a step after the step's end counts as ending in it. Otherwise rounding
/// would decide the common case of a lifetime that is a whole number of steps.
constexpr f32 early_death = 1e-3F;

/// Returns the updates in the order in which they run, with null for each half drift. One collision stands for them
/// all, at the place of the last, and it is one with bodies if there is any. No kill comes before it.
std::vector<const Update*> in_order(const std::vector<Update>& updates) {
  const auto end_of_forces = std::find_if(updates.rbegin(), updates.rend(), is_force).base();
  const auto end_of_collisions = std::find_if(updates.rbegin(), updates.rend(), is_collision).base();
  const auto bodies = std::ranges::find_if(updates, is_any_of<CollideWithBodies>);
  std::vector<const Update*> order{nullptr};
  std::vector<const Update*> later{nullptr};
  std::vector<const Update*> early_kills;
  for (auto update = updates.begin(); update != updates.end(); ++update) {
    if (update + 1 == end_of_collisions) {
      later.push_back(&*(bodies != updates.end() ? bodies : update));
      later.insert(later.end(), early_kills.begin(), early_kills.end());
    } else if (is_any_of<Kill>(*update)) {
      (update < end_of_collisions ? early_kills : later).push_back(&*update);
    } else if (!is_collision(*update)) {
      (update >= end_of_forces ? later : order).push_back(&*update);
    }
  }
  order.insert(order.end(), later.begin(), later.end());
  return order;
}

class StageWriter {
 public:
  /// `before` is what ended the last stage. The stage leaves the particle in `buffer`.
  StageWriter(KernelWriter& k, std::string_view buffer, const Update* before)
      : k_(k), buffer_(buffer), is_first_(before == nullptr) {
    k_.define_columns(buffer);
    k_.define("#time_in_step", [this] { return k_.state("seconds"); });
    k_.define("#epoch", [this] { return k_.state("epoch"); });
    k_.define("#is_old", [this] { return is_less(k_.item, step_count("old")); });
    // The old have had their step in its first round.
    k_.define("#waits", [this] {
      return make(Op::logical_and, {k_["#is_old"], is_less(ir::u32_constant(0), launch_param("is_continued"))});
    });
    k_.define_changing("dt", [this] { return k_["#span"]; });
    k_.define_instance();
    for (const char* column : {"#velocity_gain", "#decay"}) k_.use_initial_value(column);
    if (is_first_) {
      begin_step();
    } else if (is_any_of<CollideWithBodies>(*before)) {
      read_flight(k_);
      check("velocity");
    } else {
      WEFT_EXPECTS(is_any_of<RunKernel>(*before));
      for (const auto& [name, column] : k_.layout.columns) {
        if (column.is_stored && column.kind == Column::Kind::attribute) check(name);
      }
    }
  }

  void write(std::span<const Update* const> updates, const Update* ended_by) {
    const ExprRef runs =
        make(Op::logical_and, {is_less(f32_constant(0), k_.state("seconds")), make(Op::logical_not, {k_["#waits"]})});
    k_.only_if(runs, [&] {
      for (const Update* update : updates) {
        if (update == nullptr) drift_half_step();
        if (update != nullptr) apply(*update);
      }
    });
    if (ended_by == nullptr) {
      end_step();
    } else if (is_any_of<CollideWithBodies>(*ended_by)) {
      write_flight(k_);
    } else {
      WEFT_EXPECTS(is_any_of<RunKernel>(*ended_by));
      k_.layout.columns.at("#span").is_stored = true;
    }
    const bool keeps_delay = ended_by != nullptr || !k_.layout.effect.children.empty();
    for (const auto& [name, column] : k_.layout.columns) {
      if (column.is_stored && (is_first_ || k_.has_assigned(name)) && (name != "#delay" || keeps_delay))
        k_.store(k_.layout, buffer_, name, k_.item, k_[name]);
    }
  }

 private:
  /// Unless it is held, an old particle is in `persistent`, and a newborn one in `working` already.
  void load_particle() {
    const bool is_held = buffer_ == "held";
    std::vector<std::string> stored;
    for (const auto& [name, column] : k_.layout.columns) {
      if (column.is_stored ? !is_held : column.kind == Column::Kind::transient) k_.use_initial_value(name);
      if (column.is_persistent()) stored.push_back(name);
    }
    if (is_held) return;
    k_.preload(
        k_["#is_old"],
        [&] {
          for (const std::string& name : stored) k_.assign(name, k_.load(k_.layout, "persistent", name, k_.item));
        },
        [&] {
          stored.emplace_back("#delay");
          for (const std::string& name : stored) k_.assign(name, k_.load(k_.layout, "working", name, k_.item));
        });
  }

  void begin_step() {
    load_particle();
    const ExprRef zero = f32_constant(0);
    // A birth that has a fault gives its code, negated, for a delay.
    k_.assign("#fault", max_of(zero - k_["#delay"], zero));
    k_.assign("#delay", if_else(k_["#waits"], k_.state("seconds"), max_of(k_["#delay"], zero)));
    const ExprRef rest = k_.emit_let(k_.state("seconds") - k_["#delay"]);
    const ExprRef lifetime = k_["lifetime"];
    k_.assign("#span", max_of(min_of(lifetime - k_["age"], rest), zero));
    for (const auto& [name, column] : k_.layout.columns) {
      if (k_.layout.columns.contains("#start_" + name)) k_.assign("#start_" + name, k_[name]);
    }
    if (has_any_of<Kill>(k_.layout.effect)) {
      for (const auto& [copy, original] : {std::pair{"#path_position", "position"},
                                           {"#segment_position", "position"},
                                           {"#segment_velocity", "velocity"},
                                           {"#segment_seconds", "#span"}})
        k_.assign(copy, k_[original]);
    }
    const ExprRef age = k_.emit_let(library_call("advance_age", {k_["age"], ir::member(k_.state("time"), 1), rest}));
    const ExprRef lives = is_less(age + f32_constant(early_death) * rest, lifetime);
    k_.assign("age", if_else(lives, age, max_of(age, lifetime)));
    kill_at(k_, is_less(ir::u32_constant(0), k_.state("is_cleared")), k_["age"]);
  }

  void end_step() {
    check("position");
    k_.only_if(is_less(f32_constant(0), k_["#fault"]), [&] {
      k_.assign("age", f32_constant(faulty_age));
      k_.assign("lifetime", k_["#fault"]);
    });
  }

  void check(const std::string& attribute) {
    k_.assign("#fault", first_fault(k_.layout, k_["#fault"], attribute, k_[attribute], FaultTime::update));
  }

  void drift_half_step() {
    if (has_applied_) check("velocity");
    k_.assign("position", k_["position"] + f32_constant(0.5F) * k_["#span"] * k_["velocity"]);
  }

  template <class T>
  ExprRef value(const Expr<T>& expr, const char* key) {
    return k_.evaluate(expr, key_ + key);
  }

  /// The instance's pose in the particles' space, when the forces act.
  ExprRef pose_of_instance() {
    return library_call("pose_at", {k_["#state"], k_["#delay"] + f32_constant(0.5F) * k_["#span"]});
  }

  ExprRef origin_of(const Expr<vec3f>& origin) {
    if (is_given(origin)) return value(origin, "origin");
    return k_.layout.space == Space::local ? ir::zero(floats_type(3)) : field(pose_of_instance(), "position");
  }

  ExprRef axis_of(const AccelerateTangentially& update) {
    if (is_given(update.axis)) return value(update.axis, "axis");
    ExprRef up = ir::construct(floats_type(3), {f32_constant(0), f32_constant(1), f32_constant(0)});
    if (is_given(update.origin) || k_.layout.space == Space::local) return up;
    return library_call("transform_vector", {pose_of_instance(), up});
  }

  /// An empty text in a scene is a mistake, and has a place.
  static bool is_given(const Formula& formula) { return !formula.text.empty() || !formula.place.empty(); }

  ExprRef applied(std::string_view force, const ExprRef& velocity, std::vector<ExprRef> values) {
    const ExprRef time = k_.find_extended("time").parts.at(0);
    values.insert(values.begin(),
                  ir::construct(library_parameter(force, 0), {k_["position"], velocity, k_["#span"], time}));
    return k_.emit_let(library_call(force, std::move(values)));
  }

  ExprRef after_drag(const ExprRef& change) { return library_call("drag_factor", {k_["#decay"]}) * change; }

  /// Accelerations and drags act together, in whatever order they come, so a terminal speed is the same at any step
  /// rate.
  void push(std::string_view force, std::vector<ExprRef> values) {
    const ExprRef change = applied(force, ir::zero(floats_type(3)), std::move(values));
    k_.assign("velocity", k_["velocity"] + after_drag(change));
    k_.assign("#velocity_gain", k_["#velocity_gain"] + change);
  }

  void drag(const ExprRef& rate, const ExprRef& wind) {
    const ExprRef unpushed = applied("apply_drag", k_["velocity"] - after_drag(k_["#velocity_gain"]), {rate, wind});
    k_.assign("#decay", k_["#decay"] + rate * k_["#span"]);
    k_.assign("velocity", unpushed + after_drag(k_["#velocity_gain"]));
  }

  void set(const Set& update) {
    const std::string& name = update.attribute;
    const TypeRef type = k_.layout.columns.at(name).type;
    const ExprRef given = k_.evaluate(update.value, key_ + name, type, name == "color").value;
    if (name == "position" && has_any_of<Kill>(k_.layout.effect)) {
      // The particle jumps there, and so passes through no volume in between.
      for (const char* start : {"#path_position", "#segment_position"})
        k_.assign(start, k_[start] + given - k_["position"]);
    }
    k_.assign(name, given);
    check(name);
    if (name == "velocity") k_.assign("#velocity_gain", ir::zero(type));
    if (name != "age" && name != "lifetime") return;
    // What has been killed stays dead.
    const ExprRef is_killed = is_less(k_["#death"], k_.layout.columns.at("#death").initial);
    k_.assign("lifetime", min_of(k_["lifetime"], k_["#death"]));
    k_.assign("age", if_else(is_killed, max_of(k_["age"], k_["#death"]), k_["age"]));
  }

  void apply(const Update& update) {
    key_ = k_.layout.key_of(update);
    has_applied_ = true;
    const Overloaded each{
        [&](const Accelerate& u) { push("apply_acceleration", {value(u.value, "value")}); },
        [&](const AccelerateRadially& u) {
          push("apply_radial_acceleration", {value(u.value, "value"), origin_of(u.origin)});
        },
        [&](const AccelerateTangentially& u) {
          push("apply_tangential_acceleration", {value(u.value, "value"), origin_of(u.origin), axis_of(u)});
        },
        [&](const Drag& u) {
          const ExprRef rate = value(u.value, "value");
          drag(rate, value(u.wind, "wind"));
        },
        [&](const Attract& u) {
          push("apply_attractor",
               {value(u.position, "position"), value(u.strength, "strength"), value(u.radius, "radius")});
        },
        [&](const ConformToSphere& u) {
          k_.assign("velocity", applied("apply_conform_to_sphere", k_["velocity"],
                                        {value(u.center, "center"), value(u.radius, "radius"),
                                         value(u.acceleration, "acceleration"), value(u.max_speed, "max_speed"),
                                         value(u.reach, "reach")}));
        },
        [&](const Turbulence& u) {
          push("apply_turbulence", {value(u.strength, "strength"), value(u.size, "size"), value(u.rate, "rate")});
        },
        [&](const Kill& u) { apply_kill(k_, u, key_ + "when"); },
        [&](const Set& u) { set(u); },
        [&](const OneOf<CollideWithPlane, CollideWithDepth> auto& /*with_the_others*/) { collide_with_planes(k_); },
        [](const OneOf<CollideWithBodies, RunKernel> auto& /*ends_a_stage*/) {
          internal_error("an update that ends a stage is within one");
        }};
    std::visit(each, update);
  }

  KernelWriter& k_;
  std::string_view buffer_;
  bool is_first_;
  bool has_applied_ = false;
  std::string key_;
};

}  // namespace

std::vector<Stage> compile_stages(ParticleLayout& layout) {
  const std::vector<const Update*> order = in_order(layout.effect.update);
  const auto ends_a_stage = [](const Update* update) {
    return update != nullptr && is_any_of<CollideWithBodies, RunKernel>(*update);
  };
  std::vector<Stage> stages;
  for (auto first = order.begin();; ++first) {
    const auto last = std::find_if(first, order.end(), ends_a_stage);
    const Update* const ended_by = last == order.end() ? nullptr : *last;
    KernelWriter k(layout, "update_particles");
    StageWriter(k, "working", stages.empty() ? nullptr : stages.back().ended_by).write({first, last}, ended_by);
    stages.push_back({k.finish(), ended_by});
    if (last == order.end()) return stages;
    first = last;
  }
}

void write_held_updates(KernelWriter& k) {
  StageWriter(k, "held", nullptr).write(in_order(k.layout.effect.update), nullptr);
}

}  // namespace weft::effects
