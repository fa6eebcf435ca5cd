// Joints in the soft step. The locked axes are solved together. Each limit and drive then acts along with whatever the
// locks need to keep still, so a motor feels the whole inertia of a long arm, and converges at once.
#pragma once

#include "rigid/solver/joint.hpp"
#include "rigid/solver/joint_rows.hpp"

namespace weft::rigid {

enum class JointPass : u32 { first_warm, warm, solve, relax };

struct JointLayout {
  Uniform<JointPass> pass;
  Uniform<bool32> is_split;
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<JointTurn> turns;
  Storage<Stance> stances;
  MutStorage<Joint> joints;
  MutStorage<Mover> movers;
  MutStorage<BodySums> sums;
};

/// The change of a rule's impulse that a spring and a damper ask for. A spring that the substep resolves is explicit,
/// and keeps its energy; a stiffer one turns implicit, and stays stable.
inline f32 spring_change(Rule rule, f32 rate, f32 mobility, f32 h) {
  const f32 scale = rule.has(Rule::per_mass) ? 1 / mobility : 1;
  const f32 stiffness = scale * rule.stiffness;
  const f32 damping = scale * rule.damping;
  const f32 resistance = h * (damping + min(4 * h * h * stiffness * mobility, 1.0F) * h * stiffness);
  return (h * (damping * rule.velocity - stiffness * rule.stretch) - resistance * rate - rule.impulse) /
         (1 + resistance * mobility);
}

/// The rule after one pass, with its measure at `value`.
inline Rule after_pass(Rule rule, f32 value, f32 rate, f32 mobility, bool relaxes, Softness softness, f32 h) {
  const bool is_two_sided = rule.lower == rule.upper;
  const f32 side = value < 0.5F * (rule.lower + rule.upper) ? 1 : -1;
  const f32 beyond = value - (side > 0 ? rule.lower : rule.upper);
  if (!relaxes) rule.stretch = beyond;
  f32 change = 0;
  if (!rule.has(Rule::rigid)) {
    change = is_two_sided || side * rule.stretch < 0 ? spring_change(rule, rate, mobility, h) : -rule.impulse;
  } else if (!is_two_sided && side * beyond > 0) {
    change = -(rate + beyond / h) / mobility;
  } else if (relaxes || rule.has(Rule::drives)) {
    change = (rule.velocity - rate) / mobility;
  } else {
    change = -((rate + softness.rate * beyond) / mobility + softness.give * rule.impulse) / (1 + softness.give);
  }
  const f32 most = h * rule.max_force;
  rule.impulse =
      clamp(rule.impulse + change, is_two_sided || side < 0 ? -most : 0, is_two_sided || side > 0 ? most : 0);
  return rule;
}

struct JointEnd {
  Mover mover;
  Quat rotation;  ///< The frame's.
  vec3f center;
  vec3f arm;
};

inline JointEnd end_of(const JointLayout& res, u32 body, Pose frame) {
  if (body == none) return {{}, frame.rotation, frame.position, {}};
  const Stance stance = res.stances[body];
  return {res.movers[body], stance.rotation * frame.rotation, stance.center, stance.rotation * frame.position};
}

inline void store_end(const JointLayout& res, u32 body, const Mover& before, Velocity after, f32 parts) {
  if (!before.mobility.is_pushed) return;
  if (*res.is_split) return add_change(res.sums[body], after - before.velocity, parts);
  res.movers[body].velocity = after;
  res.movers[body].coasting = after - (before.velocity - before.coasting);
}

inline void solve_joint(JointLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.turns.size() || res.counts[0].is_running == 0) return;
  const JointTurn turn = res.turns[ctx.global_id.x];
  Joint& joint = res.joints[turn.joint];
  const JointEnd a = end_of(res, joint.a, joint.frame_a);
  const JointEnd b = end_of(res, joint.b, joint.frame_b);
  if (joint.condition != Joint::whole || (!a.mover.mobility.is_pushed && !b.mover.mobility.is_pushed)) return;

  const bool warms = *res.pass <= JointPass::warm;
  const bool relaxes = *res.pass == JointPass::relax;
  const f32 carry = *res.pass == JointPass::first_warm ? res.step->carry : 1;
  const f32 h = res.step->substep;
  const Softness softness = relaxes ? Softness() : res.step->joint;
  const vec3f apart = (b.center - a.center) + (b.mover.moved.linear - a.mover.moved.linear) + (b.arm - a.arm);
  const JointFrames frames{a.arm + apart, b.arm, apart, a.rotation, inverse(a.rotation) * b.rotation};
  TwoBodies bodies = TwoBodies{a.mover.velocity, b.mover.velocity, a.mover.mobility, b.mover.mobility}.split(
      {turn.split_a, turn.split_b});

  Locks locks{};
  LockValues impulses{};
  LockValues changes{};
  WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
    const Measure lock = (joint.locks >> i & 1) != 0 ? frames.lock(i, (joint.locks & 7) == 7) : Measure();
    locks.rows[i] = lock.row;
    impulses[i] =
        carry * (i < 3 ? dot(lock.row.linear, joint.linear_impulse) : dot(lock.row.on_b, joint.angular_impulse));
    changes[i] = -bodies.rate(lock.row) - softness.rate * lock.value;
  }
  if (warms) {
    changes = impulses;
  } else {
    locks.factor(bodies);
    changes = locks.solve(changes);
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      changes[i] = (changes[i] - softness.give * impulses[i]) / (1 + softness.give);
      impulses[i] += changes[i];
    }
  }
  bodies.push(locks.added_to({}, changes), 1);

  vec3f linear;
  vec3f angular;
  for (u32 r = 0; r < joint.rule_count; ++r) {
    Rule rule = joint.rules[r];
    if ((rule.axes & ~joint.locks) == 0) continue;
    const Measure measure = frames.measure(rule.axes, rule.twist);
    // A motor forgets its turns, which would only cost it precision.
    rule.twist = rule.has(Rule::drives) && rule.stiffness == 0 ? 0 : measure.value;
    if (warms) {
      rule.impulse *= carry;
      bodies.push(measure.row, rule.impulse);
    } else {
      LockValues reactions{};
      WEFT_UNROLL for (u32 i = 0; i < 6; ++i) reactions[i] = -bodies.mobility(locks.rows[i], measure.row);
      reactions = locks.solve(reactions);
      const Row row = locks.added_to(measure.row, reactions);
      const f32 mobility = bodies.mobility(row, row);
      const f32 before = rule.impulse;
      if (mobility > 1e-9F * bodies.mobility(measure.row, measure.row) + 1e-30F)
        rule = after_pass(rule, measure.value, bodies.rate(measure.row), mobility, relaxes, softness, h);
      bodies.push(row, rule.impulse - before);
      WEFT_UNROLL for (u32 i = 0; i < 6; ++i) impulses[i] += (rule.impulse - before) * reactions[i];
    }
    joint.rules[r] = rule;
    linear += rule.impulse * measure.row.linear;
    if (rule.axes >= 8) angular += rule.impulse * measure.row.on_b;
  }

  joint.linear_impulse = locks.added_to({}, impulses).linear;
  joint.angular_impulse = locks.added_to({}, {0, 0, 0, impulses[3], impulses[4], impulses[5]}).on_b;
  if (relaxes) {
    const vec3f force = (linear + joint.linear_impulse) / h;
    const vec3f torque = (angular + joint.angular_impulse) / h;
    joint.force = force;
    joint.torque = torque;
    if (length(force) > joint.breaking_force || length(torque) > joint.breaking_torque)
      joint.condition = Joint::breaking;
  }
  store_end(res, joint.a, a.mover, bodies.a, turn.split_a);
  store_end(res, joint.b, b.mover, bodies.b, turn.split_b);
}

struct BreakLayout {
  Uniform<StepParams> step;
  MutStorage<Joint> joints;
  MutStorage<Marks> marks;
  EventLog events;
};

inline void finish_break(BreakLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::breaking) return;
  Joint& joint = res.joints[i];
  joint.condition = Joint::broken;
  joint.force = {};
  joint.torque = {};
  if (joint.a != none) res.marks[joint.a].flags.fetch_or(Marks::disturbed);
  if (joint.b != none) res.marks[joint.b].flags.fetch_or(Marks::disturbed);
  res.events.add(
      {.key = {i}, .kind = EventRecord::broke, .body_a = joint.a, .body_b = joint.b, .step = res.step->index});
}

inline constexpr Compute<solve_joint, 64> solve_joints;
inline constexpr Compute<finish_break, 64> finish_breaks;

}  // namespace weft::rigid
