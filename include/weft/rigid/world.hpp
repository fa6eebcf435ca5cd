#pragma once

#include <functional>
#include <span>
#include <weft/commands.hpp>
#include <weft/rigid/body_def.hpp>
#include <weft/rigid/collision_query_views.hpp>
#include <weft/rigid/joints.hpp>
#include <weft/rigid/snapshot.hpp>

namespace weft::rigid {

namespace detail {
struct StepContext;
}

struct Settings {
  vec3f gravity{0, -9.81F, 0};
  f32 time_step = 1.0F / 60;
  /// Contacts and joints get stiffer as a substep gets shorter. The documented accuracy is for 480 a second.
  u32 substeps = 8;
  bool sleep = true;
  /// The contacts that there is room for at first, or 0 to go by the colliders. It changes no result.
  u32 contact_capacity = 0;
};

/// What a callback may use while it records its part of a step.
struct Step {
  Commands& commands;  ///< Do not submit it.
  std::uint64_t index;
  double time;  ///< At the step's start.
  f32 seconds;
  View<Body> bodies;  ///< With gaps whose motion is `absent`.
  /// To read: this step's in `after_step`, and the last one's in `before_step`. Their count is on the device.
  View<Contact> contacts;
  View<ContactPoints> points;                    ///< Those of each contact.
  bool is_repeat = false;                        ///< Whether this step has been recorded before.
  const detail::StepContext* context = nullptr;  ///< It is no part of the API.

  /// These are `World::collision_query`, recorded into `commands`, for the bodies as they are at this point of the
  /// step.
  CollisionQueryViews collision_query() const;
  CollisionQueryViews collision_query(const View<Body>& moving_bodies, f32 duration) const;
};

/// It records commands, and does not use the world. It may be called again for one step, when that had to wait for
/// more room, but its commands run once. So it should record the same for the same `Step::index`.
using Callback = std::function<void(const Step&)>;
enum class CallbackId : std::uint64_t {};

struct Event {
  enum class Kind : u32 { contact_began, contact_ended, sensor_entered, sensor_left, joint_broke };

  Kind kind{};
  std::uint64_t step = 0;
  BodyId a;  ///< The sensor's body, or else the one with the lower index. Either may have been removed since.
  BodyId b;
  JointId joint;
  vec3f point;    ///< These four are for `contact_began`.
  vec3f normal;   ///< From `a` to `b`.
  f32 speed = 0;  ///< At which they were closing.
  f32 impulse = 0;

  friend bool operator==(const Event&, const Event&) = default;
};

/// A shape's place in a sweep or an overlap query.
struct Placement {
  Pose pose;
  vec3f path;  ///< For a sweep.
  u32 mask = ~0U;
};

struct Statistics {
  std::size_t bodies = 0;
  std::size_t joints = 0;
  u32 pairs = 0;  ///< Whose bounds overlapped in the last step.
  u32 contacts = 0;
  u32 awake_contacts = 0;
  u32 colors = 0;                    ///< The batches that the solver took those in.
  std::uint64_t repeated_steps = 0;  ///< That had to wait for more room.
};

/// Bodies and joints on a device. The same calls give the same bits on every run on one device.
///
/// A call that is refused throws an `InputError` that names the body or the joint, and changes nothing. Steps and
/// pushes are queued; every other call first waits for them. One thread at a time may use a world.
class World {
 public:
  explicit World(const Device& device, const Settings& settings = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  /// Returns a second handle to this world, which keeps it alive.
  World share();

  const Device& device() const;
  const Settings& settings() const;

  /// A joint's bodies must be in this world. Calls other than `contains` refuse a handle that is stale.
  BodyId add(const BodyDef& body);
  JointId add(const JointDef& joint);
  /// Its joints go too, and what rested on it wakes.
  void remove(BodyId body);
  void remove(JointId joint);
  bool contains(BodyId body) const;
  bool contains(JointId joint) const;
  const std::string& name(BodyId body) const;

  /// Pushes. They wake what they touch. Only a dynamic body takes impulses and forces; a force lasts for one step.
  /// With no `point` in the world, they act at the centre of mass.
  void apply_impulse(BodyId body, vec3f impulse, std::optional<vec3f> point = {});
  void apply_angular_impulse(BodyId body, vec3f impulse);
  void apply_force(BodyId body, vec3f force, std::optional<vec3f> point = {});
  void apply_torque(BodyId body, vec3f torque);
  void set_velocity(BodyId body, vec3f velocity, vec3f angular_velocity = {});
  void set_pose(BodyId body, const Pose& pose);
  void wake(BodyId body);
  /// Replaces one of the joint's drives, and keeps its axes.
  void set_drive(JointId joint, std::size_t index, const Drive& drive);
  void set_gravity(vec3f gravity);

  /// Submits a step of `Settings::time_step`, or of `seconds`; one of 0 does nothing. It waits only if several are
  /// queued already.
  void step();
  void step(f32 seconds);

  /// Waits until all steps are complete. If a body has stopped being finite, or the device has no room for the
  /// contacts, this or a later `step` throws, the queued steps are dropped, and the world stays as it was before them.
  /// Their pushes stay too, but for those that a body could not bear. A kernel's failed assertion is thrown here in the
  /// same way, but drops nothing: its step runs to the end and counts.
  void wait();

  /// Of the steps so far, queued ones included.
  std::uint64_t steps() const;
  double time() const;

  /// These join each step, in the order in which they were given.
  CallbackId before_step(Callback callback);
  CallbackId after_step(Callback callback);
  void remove(CallbackId callback);

  /// As they are after the last step and the pushes since. For many bodies, read `bodies()` once.
  Body read(BodyId body);
  JointState read(JointId joint);

  /// Indexed by `BodyId::index`: read it, or bind it in your own kernel. Ask again after `add`, `step` or `restore`.
  View<Body> bodies();
  /// Those of the last step.
  View<Contact> contacts();

  /// Since the last call, by step and in a fixed order. Contacts count between bodies, not between their parts.
  std::vector<Event> take_events();

  Statistics statistics();

  /// The first hit of each ray. The second form only records; submit `commands` before the world changes.
  std::vector<Hit> cast(std::span<const Ray> rays);
  void cast(Commands& commands, const View<Ray>& rays, const View<Hit>& hits);
  /// The first hit of a convex shape along each path, with a fraction of 0 if it starts in a collider.
  std::vector<Hit> sweep(const Shape& shape, std::span<const Placement> placements);
  /// The bodies that a convex shape overlaps in each place, by rising index. These two also pass over sensors.
  std::vector<std::vector<BodyId>> overlap(const Shape& shape, std::span<const Placement> placements);

  /// Records the update of the world's trees to where the bodies are now, and returns the bindings for a kernel's
  /// `CollisionQuery`. Submit `commands` before the world changes.
  CollisionQueryViews collision_query(Commands& commands);
  /// Here `moving_bodies` stands in for `bodies()`, and must leave the static ones where they are. Each bounding box
  /// also holds its collider's motion through `duration` seconds, so `for_each_leaf` finds what will cross a ray.
  CollisionQueryViews collision_query(Commands& commands, const View<Body>& moving_bodies, f32 duration);

  /// Reads all colliders back, in the order of their indices in a `ContactKey` or a `BvhLeaf`. A mesh on a body that
  /// moves gives one for each of its convex pieces.
  std::vector<ColliderInfo> colliders();

  Snapshot snapshot();
  /// On the same device, later steps give the same bits as they did after the snapshot was taken. Handles from that
  /// time hold again, and later ones are stale. The callbacks stay, and queued steps that cannot run are no error.
  ///
  /// With a snapshot of another world, a handle from this one holds only if both worlds made its body or joint by the
  /// same calls. A body or joint whose handle this world has used for something else gets a new one.
  void restore(const Snapshot& snapshot);

 private:
  struct State;
  explicit World(std::shared_ptr<State> state);
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace weft::rigid
