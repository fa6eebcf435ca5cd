#pragma once

#include <functional>
#include <span>
#include <weft/commands.hpp>
#include <weft/rigid/agent_views.hpp>
#include <weft/rigid/body_def.hpp>
#include <weft/rigid/body_freedom.hpp>
#include <weft/rigid/buoyancy.hpp>
#include <weft/rigid/collision_query_views.hpp>
#include <weft/rigid/joints.hpp>
#include <weft/rigid/rope_span.hpp>
#include <weft/rigid/snapshot.hpp>

namespace weft::rigid {

namespace detail {
struct StepContext;
struct DeformableSource;
}  // namespace detail

class DeformableQueryViews;

struct Settings {
  vec3f gravity{0, -9.81F, 0};
  f32 time_step = 1.0F / 60;
  /// The least number of substeps in a step. A step that is longer than `time_step` takes more, in proportion.
  u32 substeps = 8;
  bool sleep = true;
  /// The contacts that there is room for at first, or 0 to go by the colliders. It changes no result.
  u32 contact_capacity = 0;
  /// An island of small, fast or heavily loaded bodies takes up to this many times `substeps`.
  u32 max_refinement = 64;
  /// Without it, and on `software`, every island has the batches and their refinement.
  bool direct_solver = true;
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
  f32 last_seconds = 0;                          ///< The length of the step before, or 0.
  bool is_rehearsal = false;  ///< Whether `World::compile` is recording it. Its commands then never run.
  vec3f gravity{};            ///< The world's, in this step.

  bool contains(BodyId body) const;

  /// Records the working out of how the joints let `bodies` move, as they are at this point of the step. The rows are
  /// those of locked axes, and of limits and drives that pushed. They leave out gears, racks and pulleys.
  std::pair<View<BodyFreedom>, View<JointRow>> freedoms() const;

  /// Controls that `before_step` writes act in this step.
  CharacterViews characters() const;
  VehicleViews vehicles() const;

  /// These are `World::collision_query`, recorded into `commands`, for the bodies as they are at this point of the
  /// step.
  CollisionQueryViews collision_query() const;
  CollisionQueryViews collision_query(const View<Body>& moving_bodies, f32 duration) const;
  /// This is `World::deformable_query` with no fluids. Each triangle also has its motion since the step began.
  DeformableQueryViews deformable_query() const;
};

/// It records commands, and does not use the world. It may be called again for one step, when that had to wait for
/// more room, but its commands run once. So it should record the same for the same `Step::index`.
using Callback = std::function<void(const Step&)>;
enum class CallbackId : std::uint64_t {};

/// It records commands that add to `loads`, which has an element for each of `Step::bodies`. They may run more than
/// once for a step, so they should write nothing else.
using Field = std::function<void(const Step&, const View<FieldLoad>& loads)>;

struct Event {
  enum class Kind : u32 { contact_began, contact_ended, sensor_entered, sensor_left, joint_broke, contact_persisted };

  Kind kind{};
  std::uint64_t step = 0;
  BodyId a;  ///< The sensor's body, or else the one with the lower index. Either may have been removed since.
  BodyId b;
  JointId joint;
  /// These four are for `contact_began` and `contact_persisted`. The point and the normal are those of the two
  /// colliders, or the triangle, that pushed hardest.
  vec3f point;
  vec3f normal;     ///< From `a` to `b`.
  f32 speed = 0;    ///< At which they were closing.
  f32 impulse = 0;  ///< Along the normals, over the whole step and all the colliders of the two bodies.

  friend bool operator==(const Event&, const Event&) = default;
};

/// Returns the enumerator's name.
constexpr std::string_view to_string(Event::Kind kind) {
  return std::array{"contact_began", "contact_ended", "sensor_entered",
                    "sensor_left",   "joint_broke",   "contact_persisted"}
      .at(static_cast<std::size_t>(kind));
}

/// A shape's place in a sweep or an overlap query.
struct Placement {
  Pose pose;
  vec3f path;  ///< For a sweep.
  u32 mask = ~0U;
  BodyId ignored{};  ///< The query leaves this body out.
};

/// A contact or a joint that gave way, because more was asked of it than the solver could hold.
struct Overload {
  std::uint64_t step = 0;
  BodyId a;  ///< Either may have been removed since. A joint to the world has only one.
  BodyId b;
  JointId joint;     ///< It names none for a contact.
  f32 distance = 0;  ///< A contact's overlap, or how far a joint was outside its limits.
  f32 angle = 0;     ///< The same for a joint's rotation.
  f32 severity = 0;  ///< How many times its tolerance that is.
};

struct Statistics {
  std::size_t bodies = 0;
  std::size_t joints = 0;
  u32 pairs = 0;  ///< Whose bounds overlapped in the last step.
  u32 contacts = 0;
  u32 awake_contacts = 0;
  u32 colors = 0;                    ///< The batches that the solver took those in.
  std::uint64_t repeated_steps = 0;  ///< That had to wait for more room.
  u32 substeps = 0;                  ///< The most that any island took in the last step.
  u32 direct_islands = 0;            ///< The islands that had the direct solver in it.
  /// The steps in which a contact or a joint gave way, and the worst of each kind, since the world was made or
  /// restored.
  std::uint64_t overloaded_steps = 0;
  std::optional<Overload> worst_contact;
  std::optional<Overload> worst_joint;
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

  /// Returns what would add a copy of the body as it is now. Its mass and inertia are there only if they were given.
  BodyDef definition(BodyId body);

  /// Changes. Each leaves the body as `add` would make it from its `definition` with that change, and is refused if
  /// that would be. It keeps its handle, its pose and its joints, and each of its points keeps its velocity unless it
  /// becomes static. It wakes, and so does what touches it.
  void set_motion(BodyId body, Motion motion);
  /// It sets all four of these members of `BodyDef`, so what is left out comes from the colliders again.
  void set_mass(BodyId body, std::optional<f32> mass, std::optional<vec3f> center_of_mass = {},
                std::optional<vec3f> inertia = {}, Quat inertia_rotation = {});
  /// `collider` is a place in `BodyDef::colliders`. Without it, these two change all the body's colliders.
  void set_material(BodyId body, const Material& material, std::optional<std::size_t> collider = {});
  void set_filter(BodyId body, Filter filter, std::optional<std::size_t> collider = {});
  void set_colliders(BodyId body, std::vector<Collider> colliders);
  void set_collider(BodyId body, std::size_t collider, const Collider& replacement);
  /// Returns the new collider's place, which is the last.
  std::size_t add_collider(BodyId body, const Collider& collider);
  /// The colliders after it move down by one place.
  void remove_collider(BodyId body, std::size_t collider);

  /// These three wake nothing, and change no motion. In the next step, a contact that has come to be reported begins,
  /// and one that has ceased to be ends.
  void set_reports_contacts(BodyId body, bool reports);
  void set_reports_persisting_contacts(BodyId body, bool reports);
  void set_min_contact_impulse(BodyId body, f32 impulse);

  /// Pushes. They wake what they touch. Only a dynamic body takes impulses and forces; a force lasts for one step.
  /// With no `point` in the world, they act at the centre of mass.
  void apply_impulse(BodyId body, vec3f impulse, std::optional<vec3f> point = {});
  void apply_angular_impulse(BodyId body, vec3f impulse);
  void apply_force(BodyId body, vec3f force, std::optional<vec3f> point = {});
  void apply_torque(BodyId body, vec3f torque);
  void set_velocity(BodyId body, vec3f velocity, vec3f angular_velocity = {});
  void set_pose(BodyId body, const Pose& pose);
  void wake(BodyId body);
  /// Stops a dynamic body and puts it to sleep. An island sleeps only as a whole, so the next step wakes it again if it
  /// touches or is joined to a body that is awake. A static body or a joint that is added before that step does not.
  void sleep(BodyId body);
  /// These three are queued as pushes are, and wake the body.
  void set_damping(BodyId body, f32 linear, f32 angular);
  void set_gravity_scale(BodyId body, f32 scale);
  void set_can_sleep(BodyId body, bool can_sleep);
  /// Gives a kinematic body the velocities that take it to `pose` in the next step, which lasts `Settings::time_step`
  /// or `seconds`. It turns the shorter way. It keeps those velocities afterwards, so call this before each step: a
  /// body that is there already stops, and lets what lies on it sleep.
  void move_to(BodyId body, const Pose& pose, std::optional<f32> seconds = {});
  /// Replaces one of the joint's drives, and keeps its axes. It wakes the joint's bodies only if that is a change.
  void set_drive(JointId joint, std::size_t index, const Drive& drive);
  void set_gravity(vec3f gravity);

  /// Characters and vehicles. Each goes when its body is removed. Removing a character removes its body too, and
  /// removing a vehicle takes only the wheels away.
  CharacterId add_character(const CharacterDef& character);
  VehicleId add_vehicle(const VehicleDef& vehicle);
  void remove(CharacterId character);
  void remove(VehicleId vehicle);
  bool contains(CharacterId character) const;
  bool contains(VehicleId vehicle) const;
  /// These give the character or the vehicle that a body is, such as one from a hit or from a snapshot.
  std::optional<CharacterId> find_character(BodyId body) const;
  std::optional<VehicleId> find_vehicle(BodyId body) const;
  /// These three set their controls, and are queued as pushes are.
  void walk(CharacterId character, vec3f velocity);
  void jump(CharacterId character, f32 speed);
  void drive(VehicleId vehicle, const VehicleControl& control);
  CharacterState read(CharacterId character);
  VehicleState read(VehicleId vehicle);
  std::vector<WheelState> read_wheels(VehicleId vehicle);
  /// The bodies that show its wheels. A wheel that is not visible has none.
  std::vector<BodyId> wheel_bodies(VehicleId vehicle) const;
  /// For your own kernels, or to read many at once. Ask again after adding one, and after `restore`.
  CharacterViews characters();
  VehicleViews vehicles();

  /// Compiles, on all cores, the kernels that steps of the present bodies, joints, fields and callbacks may come to
  /// need, so that no later step waits for them. It changes no result.
  void compile();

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

  /// A force field acts after the callbacks of `before_step`. Unlike a force that those add, it lets bodies sleep.
  /// `effects::add_force_field` makes one from expressions. Adding or removing a field wakes all bodies. If the
  /// field gives a value that is not finite, the error begins with `description`.
  CallbackId add_field(Field field, std::string description = "a force field");

  /// These count from the next step, and do not wait. A change wakes all bodies. Snapshots hold the fluids.
  BuoyancyId add_buoyancy(const Buoyancy& fluid);
  void set_buoyancy(BuoyancyId id, const Buoyancy& fluid);
  void remove(BuoyancyId id);

  /// As they are after the last step and the pushes since. For many bodies, read `bodies()` once.
  Body read(BodyId body);
  JointState read(JointId joint);
  std::vector<JointState> read(std::span<const JointId> joints);

  /// Indexed by `BodyId::index`: read it, or bind it in your own kernel. Ask again after `add`, `step` or `restore`.
  View<Body> bodies();
  /// Those of the last step.
  View<Contact> contacts();

  /// Since the last call, by step and in a fixed order. Contacts count between bodies, not between their parts.
  std::vector<Event> take_events();

  Statistics statistics();

  /// Queries. Each leaves out the bodies in `ignored`, where a stale handle is no error and stands for no body. They
  /// also meet the cloths, soft bodies and fluids of a `deformable::System` whose groups are in the mask.
  ///
  /// The first hit of each ray. The second form only records; submit `commands` before the world changes.
  std::vector<Hit> cast(std::span<const Ray> rays, std::span<const BodyId> ignored = {});
  void cast(Commands& commands, const View<Ray>& rays, const View<Hit>& hits, std::span<const BodyId> ignored = {});
  /// The first hit of a convex shape along each path, with a fraction of 0 if it starts in a collider.
  std::vector<Hit> sweep(const Shape& shape, std::span<const Placement> placements,
                         std::span<const BodyId> ignored = {});
  /// The bodies that a convex shape overlaps in each place, by rising index. These two also pass over sensors.
  std::vector<std::vector<BodyId>> overlap(const Shape& shape, std::span<const Placement> placements,
                                           std::span<const BodyId> ignored = {});
  /// The same for cloths, soft bodies and fluids, by rising handle.
  std::vector<std::vector<DeformableId>> overlap_deformables(const Shape& shape, std::span<const Placement> placements);
  /// All the hits of each ray or path: one for each collider, where it is first met. They come by rising fraction, and
  /// then by the body's index and the collider's place.
  std::vector<std::vector<Hit>> cast_all(std::span<const Ray> rays, std::span<const BodyId> ignored = {});
  std::vector<std::vector<Hit>> sweep_all(const Shape& shape, std::span<const Placement> placements,
                                          std::span<const BodyId> ignored = {});

  /// Records the update of the world's trees to where the bodies are now, and returns the bindings for a kernel's
  /// `CollisionQuery`. Submit `commands` before the world changes.
  CollisionQueryViews collision_query(Commands& commands);
  /// Here `moving_bodies` stands in for `bodies()`, and must leave the static ones where they are. Each bounding box
  /// also holds its collider's motion through `duration` seconds, so `for_each_leaf` finds what will cross a ray.
  CollisionQueryViews collision_query(Commands& commands, const View<Body>& moving_bodies, f32 duration);

  /// Records the building of a tree over the cloths, the soft bodies and the fluids whose groups are in `mask`, and
  /// returns the bindings for a kernel's `DeformableQuery`. Submit `commands` before the world changes.
  DeformableQueryViews deformable_query(Commands& commands, u32 mask = ~0U);

  /// A `deformable::System` joins the world's steps and queries with this. It is no part of the API.
  CallbackId add_deformables(detail::DeformableSource source);

  /// Reads all colliders back, in the order of their indices in a `ContactKey` or a `BvhLeaf`. A mesh on a body that
  /// moves gives one for each of its convex pieces.
  std::vector<ColliderInfo> colliders();

  /// The ropes of all pulleys, to draw, by their joints' indices. The first form records into scratch memory; submit
  /// `commands` before the world changes.
  View<RopeSpan> rope_spans(Commands& commands);
  std::vector<RopeSpan> rope_spans();

  /// Parts are matched with a snapshot's by their names, and those of one name by their order. A part that finds no
  /// match stays as it is. `remove` takes the handle.
  CallbackId add_snapshot_part(std::string name, SnapshotPart part);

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
