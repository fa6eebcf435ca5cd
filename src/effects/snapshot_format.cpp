#include "effects/snapshot_format.hpp"

#include "base/archive.hpp"
#include "base/sealed.hpp"

namespace weft::effects {
namespace {

constexpr weft::detail::Seal seal{"WEFTEFFS", 2, "a snapshot of effects"};

/// The fields of each type in a snapshot. A change to any of them makes a new version of the format.
struct SavedFields {
  using Length = u64;
  static constexpr bool copies_structs = false;

  static void fields(auto& io, vec2u& v) { io(v.x, v.y); }
  static void fields(auto& io, vec3f& v) { io(v.x, v.y, v.z); }
  static void fields(auto& io, Pose& p) { io(p.position, p.rotation.x, p.rotation.y, p.rotation.z, p.rotation.w); }
  static void fields(auto& io, Odometer& o) { io(o.wait, o.births); }
  static void fields(auto& io, Moves& m) { io(m.pose, m.velocity, m.teleported_to, m.count, m.teleports); }
  static void fields(auto& io, Mount& m) {
    io(m.scale, m.is_attached, m.body.index, m.body.serial);
    io.expect(m.scale >= least_scale && m.scale <= greatest_scale && (m.is_attached || !m.body));
  }
  static void fields(auto& io, CycleState& c) {
    io(c.begun, c.start, c.end, c.wait, c.births);
    io.expect(c.start >= 0 && c.start < 1e10 && c.end >= 0 && std::abs(c.wait) <= 2);
  }
  static void fields(auto& io, Progress& p) {
    io(p.clock, p.path, p.epoch, p.births, p.spawning.clock, p.spawning.cycles, p.spawning.restarts, p.has_odometers);
  }
  static void fields(auto& io, PendingBurst& b) {
    io(b.run.count, b.run.pose, b.instance_pose, b.teleports, b.properties, b.mount);
    io.expect(b.run.count <= ~0U);
  }
  static void fields(auto& io, Instance& i) {
    io(i.serial, i.key, i.moves, i.progress, i.speed, i.last_birth_pass, i.is_stopped, i.bursts, i.mount, i.has_anchor,
       i.restarts);
    io.expect(i.speed >= 0 && i.speed <= greatest_speed && i.serial < u64{1} << 62 &&
              (i.serial != 0 || i.bursts.empty()));
  }
  static void fields(auto& io, PoolState& p) {
    io(p.name, p.signature, p.counters.spawned, p.counters.dropped, p.counters.alive, p.counters.pass, p.words);
    if (io.version >= 2) io(p.loads);
  }
  static void fields(auto& io, SavedLoad& s) {
    BodyLoad& l = s.carried.load;
    io(s.body, s.carried.serial, s.carried.last_mass, l.force, l.torque, l.inertia, l.mass);
    io.expect(l.mass >= 0 && l.inertia.x >= 0 && l.inertia.y >= 0 && l.inertia.z >= 0);
  }
  static void fields(auto& io, TreeState& t) {
    RegistryState& r = t.registry;
    io(r.instances, r.properties, r.started, r.passes, r.births, t.pools, t.anchors, t.odometers);
    io.expect(!t.pools.empty() && r.births < u64{1} << 62);
  }
};

[[noreturn]] void refuse_as_altered(const std::string& place) {
  refuse_input(place, "it has been altered: its parts do not fit together");
}

class SnapshotReader : public weft::detail::ByteArchive<SavedFields> {
 public:
  SnapshotReader(std::string_view bytes, const std::string& place)
      : ByteArchive(bytes, [&place] { refuse_as_altered(place); }), place_(place) {}

 private:
  void reject() override { refuse_as_altered(place_); }

  const std::string& place_;
};

}  // namespace

std::string encode_snapshot(std::vector<TreeState> trees) {
  weft::detail::ByteArchive<SavedFields> archive;
  archive.saved.resize(weft::detail::Seal::header_bytes);
  archive.version = seal.newest_version;
  archive(trees);
  return seal.close(std::move(archive.saved));
}

void check_snapshot_header(std::string_view bytes, const std::string& place) { seal.check(bytes, place); }

std::vector<TreeState> decode_snapshot(std::string_view bytes, const std::string& place) {
  SnapshotReader reader(bytes.substr(weft::detail::Seal::header_bytes), place);
  reader.version = weft::detail::Seal::version_of(bytes);
  std::vector<TreeState> trees;
  reader(trees);
  reader.expect(reader.rest().empty());
  std::set<u64> serials;
  for (const TreeState& tree : trees) {
    for (const Instance& each : tree.registry.instances)
      reader.expect(each.serial == 0 || serials.insert(each.serial).second);
  }
  return trees;
}

Snapshot Snapshot::from_bytes(std::string bytes, const std::string& place) {
  check_snapshot_header(bytes, place);
  return Snapshot(std::move(bytes));
}

}  // namespace weft::effects
