#pragma once

#include <weft/effects/effect.hpp>
#include <weft/effects/snapshot.hpp>
#include <weft/effects/sprite.hpp>
#include <weft/effects/viewpoint.hpp>
#include <weft/rigid/world.hpp>

namespace weft::effects {

struct Settings {
  double time_step = 1.0 / 60;  ///< Beside a world, the world's is used.
  u32 seed = 0;
};

/// Names an instance until it is cleared, and no other ever. The default names none.
struct InstanceId {
  u32 index = rigid::none;  ///< What its particles have as their `instance`.
  std::uint64_t serial = 0;

  friend constexpr auto operator<=>(InstanceId, InstanceId) = default;
  constexpr explicit operator bool() const { return index != rigid::none; }
};

struct InstanceDef {
  Pose pose{};
  /// By default it comes from the system's seed, the effect's name, and how many instances that has had.
  std::optional<u32> seed{};
  std::vector<PropertyDef> properties{};  ///< Those that differ from the effect's.
  f32 scale = 1;
  rigid::BodyId body{};  ///< If it names one, the instance starts attached to it, and `pose` is in its frame.
};

/// `spawned` and `dropped` count from the effect's start.
struct Statistics {
  u32 alive = 0;
  std::uint64_t spawned = 0;
  std::uint64_t dropped = 0;  ///< Never born, as the effect was full.
};

/// In the world's space.
struct Particle {
  vec3f position;
  vec3f velocity;
  f32 age = 0;
  u32 id = 0;  ///< It counts its effect's births, and wraps after 2^32.
  u32 instance = 0;

  friend bool operator==(const Particle&, const Particle&) = default;
};

using weft::DrawArguments;

/// Returns whether the effect or a descendant collides with bodies or spawns from their contacts. Only a `System` that
/// was made with a world takes such an effect.
bool needs_world(const Effect& effect);

/// Returns the device memory that the effect and its descendants take at 60 steps a second. It compiles the effect, and
/// throws the `InputError` that `System::add` would for a mistake in it.
double device_bytes(const Effect& root);

/// Effects and their instances on a device. The same calls give the same particles, in the same order, on every run on
/// one device. Effects go by their names.
///
/// A call that is refused throws an `InputError`, and changes nothing. One thread at a time may use a system.
class System {
 public:
  explicit System(const Device& device, const Settings& settings = {});

  /// Its effects can meet the world's bodies, and take a step at the end of each of the world's. It keeps them alive,
  /// and the world's snapshots hold its instances and particles.
  explicit System(rigid::World& world, const Settings& settings = {});

  System(System&&) noexcept;
  System& operator=(System&&) noexcept;
  ~System();

  const Device& device() const;

  /// Checks and compiles an effect and its children. None has an instance yet.
  void add(const Effect& effect);
  /// With its children and its instances.
  void remove(std::string_view effect);
  /// In the order in which they were added, each before its children.
  std::vector<std::string> names() const;
  const Effect& effect(std::string_view name) const;

  /// Its clock starts with the next step. These calls do not wait for the device.
  InstanceId start(std::string_view effect, const InstanceDef& instance = {});
  /// Births are spread along the way to `pose`: through the next step, or through as many as usually lie between two
  /// moves. `emitter.velocity` is that way over the time that it took. Before its first step, an instance starts there.
  void move(InstanceId instance, const Pose& pose);
  /// The same, and `emitter.velocity` is `velocity` until the next move or teleport.
  void move(InstanceId instance, const Pose& pose, vec3f velocity);
  /// Nothing is born on the way, and the instance's ribbons break.
  void teleport(InstanceId instance, const Pose& pose);
  /// The instance rides on a body of the system's world, with no lag. Its pose, here and in `move` and `teleport`, is
  /// then in the body's frame. If the body is removed, the instance stops where it was.
  void attach(InstanceId instance, rigid::BodyId body, const Pose& pose = {});
  /// It stays where it is. These two wait for the device if it is attached.
  void detach(InstanceId instance);
  Pose pose(InstanceId instance);
  /// Scales the places and the velocities of its births and the sizes of its particles. In local space it scales all.
  void set_scale(InstanceId instance, f32 scale);
  void set(InstanceId instance, std::string_view property, const Value& value);
  /// Scales its time; 0 pauses it.
  void set_speed(InstanceId instance, f32 speed);
  /// More births at the next step's start. They see the instance's pose and properties as they are at this call, and
  /// `pose` is in the instance.
  void burst(InstanceId instance, u32 count, const Pose& pose = {});
  /// Its own spawners end. What lives goes on, and may have children.
  void stop(InstanceId instance);
  /// Its spawners begin anew with the next step, whether it was stopped or not. What lives goes on.
  void restart(InstanceId instance);
  /// Removes it and its particles, whose end spawns nothing.
  void clear(InstanceId instance);
  bool contains(InstanceId instance) const;
  /// From the oldest to the newest.
  std::vector<InstanceId> instances(std::string_view effect) const;

  template <class T>
  void set(InstanceId instance, const Property<T>& property, const std::type_identity_t<T>& value) {
    set(instance, property.text, Value(value));
  }

  /// Expressions see the first as `camera`, and `Effect::visible_radius` goes by them all.
  void set_cameras(std::vector<Viewpoint> cameras);
  /// Records a copy of the depths that the first camera now sees, for `CollideWithDepth`. They and that camera hold
  /// until the next such call. It waits only for a world's queued steps. Submit `commands` before the next step.
  void set_depth(Commands& commands, const weft::Texture<Depth32>& depth);
  /// The same from rows of depths, starting at the top.
  void set_depth(Commands& commands, const View<f32>& depths, vec2u size);

  /// These two wait for the device. The system must have the effects, with the attributes and the properties that they
  /// had; one that it lacks is passed over. On the same device, later steps give the same bits as they did after the
  /// snapshot was taken. Handles from that time hold again, and later ones are stale.
  Snapshot snapshot();
  void restore(const Snapshot& snapshot);

  /// Compiles, on all cores, the kernels that steps of the present effects need, so that no later step waits for them.
  /// Beside a world, it is `World::compile`. Each `RunKernel` records commands that never run. It changes no result.
  void compile();

  /// Submits a step, of at most 10 s, and reads nothing back. Beside a world, it steps that. If a callback or a
  /// `RunKernel` throws, the step is not taken, and its bursts wait for the next.
  void step();
  void step(double seconds);
  /// Only records, and cannot step a world. Submit `commands` before any call but those that record into it.
  void step(Commands& commands, double seconds);

  /// Whether no particle of it or of its children lives, and none will be born. It waits for the device.
  bool is_finished(InstanceId instance);
  /// Instances that had finished at some earlier call. It never waits, so call it once a frame, and `clear` them.
  std::vector<InstanceId> poll_finished();

  /// These two wait for the device. A particle ends if an attribute of it is not finite, and the first of these calls
  /// after that throws an `InputError` that names the attribute.
  Statistics statistics(std::string_view effect);
  std::vector<Particle> read(std::string_view effect);

  /// This and those below wait only for a world's queued steps. Submit `commands` before the next step.
  Particles particles(std::string_view effect);

  /// For drawing. Each fills the start of its view, with an element for each particle for which it has room, and gives
  /// that part. `order` gets the particles' indices from far to near along `forward`, with ties by id.
  View<u32> sort_by_depth(Commands& commands, std::string_view effect, vec3f forward, const View<u32>& order);
  View<Sprite> write_sprites(Commands& commands, std::string_view effect, const View<Sprite>& sprites);
  /// The same, and the look's expressions see `seen_from` as `camera`.
  View<Sprite> write_sprites(Commands& commands, std::string_view effect, const View<Sprite>& sprites,
                             const Viewpoint& seen_from);
  /// The index of the next particle of each one's ribbon, or `rigid::none`.
  View<u32> link_ribbons(Commands& commands, std::string_view effect, const View<u32>& next);

  /// An instance of `vertices` for each particle, into one element.
  void write_draw_arguments(Commands& commands, std::string_view effect, u32 vertices,
                            const View<DrawArguments>& arguments);

 private:
  struct State;
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace weft::effects
