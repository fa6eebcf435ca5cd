// A condition on the position changes only where the path crosses one of its boundaries. The boundaries' values at the
// two ends of a straight segment tell where those crossings are, and the condition is then tested once between each
// crossing and the next.
#include "effects/compiler/kills.hpp"

#include "base/contract.hpp"

namespace weft::effects {
namespace {

using ir::make;

/// The condition is compiled once for each crossing, so its code grows as their square.
constexpr size_t max_boundaries = 64;

/// A particle at one moment of its step.
struct Waypoint {
  ExprRef position;
  ExprRef velocity;
  ExprRef seconds;  ///< The time for which it has moved in the step.
};

/// A straight part of the path.
struct Segment {
  Waypoint from;
  Waypoint to;
  bool is_before_bounce = false;

  Waypoint at(KernelWriter& k, const ExprRef& fraction) const {
    const auto between = [&](const ExprRef& first, const ExprRef& last) {
      return k.emit_let(first + fraction * (last - first));
    };
    return {between(from.position, to.position), between(from.velocity, to.velocity),
            between(from.seconds, to.seconds)};
  }
};

/// What a condition sees at a waypoint, or with none at the step's end. It collects the condition's boundaries.
class PathScope : public Scope {
 public:
  explicit PathScope(KernelWriter& k, std::optional<Waypoint> point = {}, bool is_before_bounce = false)
      : k_(k), point_(std::move(point)), is_before_bounce_(is_before_bounce) {}

  ExprRef find(const std::string& name) override {
    reads_position = reads_position || name == "position";
    if (!point_) return k_.find(name);
    if (name == "position") return point_->position;
    if (name == "velocity") return point_->velocity;
    if (name == "age") return age_after_span(k_) - (k_["#span"] - point_->seconds);
    if (name == "life") return life_of(find("age"), k_["lifetime"]);
    if (name == "time") return library_call("to_float", find_extended(name).parts);
    if (name == "emitter.position") return field(library_call("pose_at", {k_["#state"], moment()}), "position");
    return name == "hits" && is_before_bounce_ ? k_["#start_hits"] : k_.find(name);
  }

  Extended find_extended(const std::string& name) override {
    if (!point_) return k_.find_extended(name);
    return name == "time" ? k_.time_at(moment()) : Extended();
  }

  std::vector<std::string> names() const override { return k_.names(); }
  ExprRef random_numbers(u32 site) override { return k_.random_numbers(site); }
  ExprRef emit_let(ExprRef value) override { return k_.emit_let(std::move(value)); }
  ExprRef sample(const std::string& name, const ExprRef& point) override { return k_.sample(name, point); }
  void note(const Boundary& boundary) override { boundaries.push_back(boundary); }

  std::vector<Boundary> boundaries;
  bool reads_position = false;

 private:
  ExprRef moment() { return k_["#delay"] + point_.value().seconds; }

  KernelWriter& k_;
  std::optional<Waypoint> point_;
  bool is_before_bounce_;
};

/// Returns the fractions of a segment at which the condition may change, with the segment's start among them.
std::vector<ExprRef> crossings_on(KernelWriter& k, const CompileRequest& condition, const Segment& segment) {
  PathScope start(k, segment.from, segment.is_before_bounce);
  PathScope end(k, segment.to, segment.is_before_bounce);
  compile(condition, start);
  compile(condition, end);
  std::vector<ExprRef> fractions{f32_constant(0)};
  for (size_t i = 0; i < start.boundaries.size(); ++i) {
    const Boundary& first = start.boundaries[i];
    const Boundary& last = end.boundaries.at(i);
    WEFT_EXPECTS(first.kind == last.kind);
    if (first.kind == Boundary::Kind::zero) {
      fractions.push_back(k.emit_let(library_call("zero_crossing", {first.offset, last.offset})));
      continue;
    }
    WEFT_EXPECTS(first.kind == Boundary::Kind::sphere || first.kind == Boundary::Kind::box);
    const ExprRef both =
        k.emit_let(library_call(first.kind == Boundary::Kind::sphere ? "sphere_crossings" : "box_crossings",
                                {first.offset, last.offset, last.size}));
    fractions.insert(fractions.end(), {ir::member(both, 0), ir::member(both, 1)});
  }
  return fractions;
}

/// Returns the least fraction of the segment from which the condition holds, or 2 if it never does.
ExprRef first_fraction_on(KernelWriter& k, const CompileRequest& condition, const Segment& segment) {
  const std::vector<ExprRef> fractions = crossings_on(k, condition, segment);
  ExprRef first = f32_constant(2);
  for (const ExprRef& fraction : fractions) {
    ExprRef next = f32_constant(1);
    for (const ExprRef& other : fractions)
      next = k.emit_let(if_else(is_less(fraction, other), min_of(next, other), next));
    PathScope middle(k, segment.at(k, k.emit_let(f32_constant(0.5F) * (fraction + next))), segment.is_before_bounce);
    first = k.emit_let(if_else(compile(condition, middle).value, min_of(first, fraction), first));
  }
  return first;
}

/// Where `condition` holds, the particle's step ends at `point`, and what came after that has not happened.
void cut_path(KernelWriter& k, const ExprRef& condition, const Waypoint& point, bool is_before_bounce) {
  const ExprRef lost = k.emit_let(k["#span"] - point.seconds);
  kill_at(k, condition, k.emit_let(age_after_span(k) - lost));
  k.only_if(condition, [&] {
    k.assign("position", point.position);
    if (k.layout.changes("velocity")) k.assign("velocity", point.velocity);
    k.assign("#span", point.seconds);
    k.assign("#segment_seconds", max_of(k["#segment_seconds"] - lost, f32_constant(0)));
    if (!is_before_bounce) return;
    k.assign("#segment_position", point.position);
    if (!k.layout.effect.children.empty()) k.assign("#hit_speed", f32_constant(0));
  });
}

}  // namespace

void kill_at(KernelWriter& k, const ExprRef& condition, const ExprRef& age) {
  if (k.layout.sets("age") || k.layout.sets("lifetime"))
    k.assign("#death", if_else(condition, min_of(k["#death"], age), k["#death"]));
  k.assign("lifetime", if_else(condition, min_of(k["lifetime"], age), k["lifetime"]));
}

ExprRef age_after_span(KernelWriter& k) { return min_of(k["age"], k["lifetime"]); }

void apply_kill(KernelWriter& k, const Kill& update, const std::string& key) {
  const Effect& effect = k.layout.effect;
  const CompileRequest condition{update.when, k.layout.description(), key, ir::bool_type()};
  PathScope at_end(k);
  const ExprRef holds_at_end = k.emit_let(compile(condition, at_end).value);
  const std::vector<Boundary>& boundaries = at_end.boundaries;

  // A straight path cannot enter a half-space and leave it again, and only a child shows where in a step a particle
  // died.
  const bool is_half_space = boundaries.size() == 1 && boundaries[0].kind == Boundary::Kind::zero;
  if (!at_end.reads_position || boundaries.empty() || (is_half_space && effect.children.empty() && !collides(effect)))
    return kill_at(k, holds_at_end, k["age"]);
  if (boundaries.size() > max_boundaries)
    k.layout.refuse("its {} has {} volumes and comparisons, and may have {}. Split it into several kills", key,
                    boundaries.size(), max_boundaries);

  const auto sweep = [&](const Segment& segment, const ExprRef& is_open) {
    const ExprRef fraction = first_fraction_on(k, condition, segment);
    const ExprRef dies = k.emit_let(make(Op::logical_and, {is_open, is_less(fraction, f32_constant(2))}));
    cut_path(k, dies, segment.at(k, fraction), segment.is_before_bounce);
    return dies;
  };
  const Waypoint end{k.emit_let(k["position"]), k.emit_let(k["velocity"]), k.emit_let(k["#span"])};
  const Waypoint turn{k.emit_let(k["#segment_position"]), k.emit_let(k["#segment_velocity"]),
                      k.emit_let(k["#span"] - k["#segment_seconds"])};
  ExprRef lives = ir::bool_constant(true);
  if (collides(effect)) {
    const ExprRef from = k.emit_let(k[k.layout.sets("position") ? "#path_position" : "#start_position"]);
    const ExprRef velocity = k.emit_let(k["#start_velocity"]);
    const Segment before{{from, velocity, f32_constant(0)}, {turn.position, velocity, turn.seconds}, true};
    lives = make(Op::logical_not, {sweep(before, is_less(f32_constant(0), turn.seconds))});
  }
  lives = make(Op::logical_and, {lives, make(Op::logical_not, {sweep({turn, end}, lives)})});
  kill_at(k, make(Op::logical_and, {lives, holds_at_end}), k["age"]);
}

}  // namespace weft::effects
