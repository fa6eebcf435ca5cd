#include "rigid/characters/characters.hpp"

#include <weft/transfer.hpp>

#include "characters/foothold_kernels.weft.hpp"
#include "characters/walk_kernels.weft.hpp"
#include "rigid/step_phases.hpp"

namespace weft::rigid {

Characters::Characters(const Device& device)
    : characters_(device, "characters"),
      controls_(device, "characters' controls"),
      states_(device, "characters' states"),
      of_body_(device, "characters of bodies") {}

CharacterId Characters::add(const PreparedCharacter& prepared, BodyId body) {
  WEFT_EXPECTS(body && index_of(body.index) == none);
  const u32 index = free_.empty() ? static_cast<u32>(characters_.size()) : free_.extract(free_.begin()).value();
  Character character = prepared.character;
  character.body = body.index;
  characters_.set(index, character);
  controls_.set(index, prepared.control);
  states_.set(index, {.position = prepared.body.position, .body = body});
  of_body_.set(body.index, index);
  return {index, body};
}

void Characters::remove(u32 body) {
  const u32 index = index_of(body);
  WEFT_EXPECTS(index != none);
  characters_.set(index, {});
  controls_.set(index, {});
  states_.set(index, {});
  of_body_.set(body, none);
  free_.insert(index);
}

void Characters::upload() {
  characters_.upload();
  controls_.upload();
  states_.upload();
  of_body_.upload();
}

std::vector<View<u32>> Characters::changing_words() const {
  if (empty()) return {};
  return {characters_.view().as<u32>(), controls_.view().as<u32>(), states_.view().as<u32>()};
}

CharactersData Characters::save() const {
  return {characters_.view().read(), controls_.view().read(), states_.view().read()};
}

void Characters::assign(const CharactersData& data) {
  WEFT_EXPECTS(characters_.size() == 0);
  characters_.assign(data.characters);
  controls_.assign(data.controls);
  states_.assign(data.states);
  for (u32 i = 0; i < data.characters.size(); ++i) {
    if (data.characters[i].body == none) free_.insert(i);
    if (data.characters[i].body != none) of_body_.set(data.characters[i].body, i);
  }
  upload();
}

void Characters::record_travels(Commands& commands, const StepInputs& in, const View<u32>& travels) const {
  if (empty()) return;
  commands.dispatch_over(
      predict_characters,
      {in.params, in.work.counts, characters_.view(), controls_.view(), in.views.bodies, travels.as<FloatMax>()},
      characters_.view());
}

void Characters::record_marks(Commands& commands, const StepInputs& in) const {
  if (empty()) return;
  commands.dispatch_over(mark_characters, {characters_.view(), in.views.bodies, in.trees.broad_phase(in.views).proxies},
                         characters_.view());
}

void Characters::record_start(Commands& commands, const StepInputs& in) const {
  if (empty()) return;
  const Workspace& work = in.work;
  const View<Body>& bodies = in.views.bodies;
  const View<Character> characters = characters_.view();
  const BroadPhaseViews broad_phase = in.trees.broad_phase(in.views);
  const View<GraphEdge> edges = work.edges.first(work.capacity().contacts).first(work.count(&Counts::new_contacts));
  const auto footholds = commands.scratch<Foothold>(work.capacity().contacts);
  const auto last_footholds = commands.scratch<u32>(characters.size());
  zero(commands, last_footholds);
  commands.dispatch_over(
      shape_character_contacts,
      {in.params, broad_phase, bodies, of_body_.view(), characters, edges, work.manifolds, footholds, last_footholds},
      edges);
  commands.dispatch_over(plan_walks,
                         {in.params, work.counts, broad_phase, footholds, last_footholds, bodies, work.graph_nodes,
                          controls_.view(), characters, work.sums},
                         characters);
  commands.dispatch_over(start_walks, {work.counts, of_body_.view(), characters, work.graph_nodes, work.sums, bodies},
                         bodies);
}

void Characters::record_end(Commands& commands, const StepInputs& in) const {
  if (empty()) return;
  commands.dispatch_over(end_walks,
                         {in.params, in.work.counts, in.views.bodies, in.work.solver_bodies, in.work.poses,
                          characters_.view(), controls_.view(), states_.view()},
                         characters_.view());
}

}  // namespace weft::rigid
