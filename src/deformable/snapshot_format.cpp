#include "deformable/snapshot_format.hpp"

#include "base/archive.hpp"
#include "base/fail.hpp"
#include "base/sealed.hpp"

namespace weft::deformable {
namespace {

constexpr weft::detail::Seal seal{"WEFTDEFO", 2, "a snapshot of cloths, soft bodies and fluids"};

struct SavedMember {
  Id id;
  Member member;
};

struct SavedSolver {
  std::string bytes;
};

struct SavedContents {
  std::vector<SavedMember> members;
  SavedSolver solids;
  SavedSolver fluids;
};

struct ContentsLayout {
  using Length = u32;
  static constexpr bool copies_structs = false;

  static void fields(auto& io, SavedMember& m) { io(m.id.serial, m.member.kind, m.member.name); }
  static void fields(auto& io, SavedSolver& s) {
    u64 size = s.bytes.size();
    io(size);
    io.require(size);
    s.bytes.resize(size);
    io.bytes(std::as_writable_bytes(std::span(s.bytes)));
  }
  static void fields(auto& io, SavedContents& c) { io(c.members, c.solids, c.fluids); }
};

/// Returns whether the solvers have just the members that are listed, each in the solver of its kind.
bool members_fit(const Contents& contents) {
  std::size_t count = 0;
  for (const Solver* solver : contents.solvers()) {
    for (const Id id : solver->ids()) {
      const auto found = contents.members.find(id);
      if (!id || found == contents.members.end() || found->second.kind > Kind::fluid ||
          &contents.solver_of(found->second.kind) != solver)
        return false;
      ++count;
    }
  }
  return count == contents.members.size();
}

}  // namespace

std::string encode_snapshot(const Contents& contents) {
  SavedContents saved{{}, {contents.solids->save()}, {contents.fluids->save()}};
  for (const auto& [id, member] : contents.members) saved.members.push_back({id, member});
  weft::detail::ByteArchive<ContentsLayout> archive;
  archive.saved.resize(weft::detail::Seal::header_bytes);
  archive(saved);
  return seal.close(std::move(archive.saved));
}

Contents decode_snapshot(const Device& device, std::string_view bytes,
                         const rigid::SnapshotPart::HandleMap& handle_of) {
  const std::string place = "the snapshot";
  const auto refuse = [&place] { refuse_input(place, "it has been altered: its deformables do not fit together"); };
  seal.check(bytes, place);
  weft::detail::ByteArchive<ContentsLayout> archive(bytes.substr(weft::detail::Seal::header_bytes), refuse);
  SavedContents saved;
  archive(saved);
  Contents contents{
      {},
      open_solid_solver(device, saved.solids.bytes, weft::detail::Seal::version_of(bytes), place, handle_of),
      open_fluid_solver(device, saved.fluids.bytes, place, handle_of)};
  contents.fluids->meet(*contents.solids);
  for (const auto& [id, member] : saved.members) contents.members[id] = member;
  if (!archive.rest().empty() || !members_fit(contents)) refuse();
  return contents;
}

}  // namespace weft::deformable
