#include "rigid/world/backup.hpp"

#include "base/contract.hpp"
#include "rigid/characters/characters.hpp"
#include "rigid/vehicles/vehicles.hpp"
#include "world/backup_kernels.weft.hpp"

namespace weft::rigid {
namespace {

std::vector<View<u32>> words_of_agents(const StepInputs& in) {
  std::vector<View<u32>> all = in.characters.changing_words();
  std::ranges::copy(in.vehicles.changing_words(), std::back_inserter(all));
  return all;
}

}  // namespace

Backup::Backup(const Device& device)
    : bodies_(device, 0, "rigid backup of bodies"),
      joints_(device, 0, "rigid backup of joints"),
      contacts_(device, 0, "rigid backup of contacts"),
      points_(device, 0, "rigid backup of contact points") {}

void Backup::record_bodies_and_joints(Commands& commands, const StepInputs& in) {
  const View<Body>& bodies = in.views.bodies;
  const View<Joint>& joints = in.joints.joints;
  reserve(bodies_, bodies.size());
  reserve(joints_, joints.size());
  const std::vector<View<u32>> agents = words_of_agents(in);
  while (agents_.size() < agents.size())
    agents_.emplace_back(commands.device(), 0, "rigid backup of characters and vehicles");
  for (size_t i = 0; i < agents.size(); ++i) reserve(agents_[i], agents[i].size());
  const auto scope = commands.only_if(in.work.count(&Counts::is_running));
  copy(commands, bodies, bodies_.first(bodies.size()));
  copy(commands, joints, joints_.first(joints.size()));
  for (size_t i = 0; i < agents.size(); ++i) copy(commands, agents[i], agents_[i].first(agents[i].size()));
}

void Backup::record_contacts(Commands& commands, const StepInputs& in) {
  const View<u32> count = in.work.count(&Counts::old_contacts);
  const auto record = [&]<class T>(const Buffer<T>& from, Buffer<T>& to) {
    reserve(to, from.size());
    copy(commands, from.first(count), to.first(from.size()).first(count));
  };
  record(in.work.contacts, contacts_);
  record(in.work.points, points_);
}

void Backup::record_check(Commands& commands, const StepInputs& in, StepStage stage) {
  commands.dispatch_over(check_bodies, {in.views.bodies, in.work.counters}, in.views.bodies);
  commands.dispatch_groups(stop_diverged_step, {stage, in.work.counters, in.work.counts, in.work.report}, 1);
}

void Backup::restore(const StepReport& report, const StepInputs& in) const {
  const View<Body>& bodies = in.views.bodies;
  const View<Joint>& joints = in.joints.joints;
  const Workspace& work = in.work;
  WEFT_EXPECTS(!report.is_done && bodies.size() <= bodies_.size());
  Commands commands(bodies.device());
  copy(commands, bodies_.first(bodies.size()), bodies);
  for (size_t i = 0; const View<u32>& words : words_of_agents(in))
    copy(commands, agents_[i++].first(words.size()), words);
  if (report.stage >= StepStage::solved) {
    copy(commands, joints_.first(joints.size()), joints);
    copy(commands, contacts_.first(report.old_contacts), work.contacts.first(report.old_contacts));
    copy(commands, points_.first(report.old_contacts), work.points.first(report.old_contacts));
    commands.write(work.count(&Counts::contacts), std::array{report.old_contacts});
    commands.write(work.event_count(), std::array{report.old_events});
  }
  if (report.stage == StepStage::solved) {
    // A force that stayed would spoil each further step, and no call takes one back.
    for (const size_t member : {offsetof(Body, force), offsetof(Body, torque)})
      zero(commands, Strided(bodies.as<vec3f>().subspan(member / sizeof(vec3f)), sizeof(Body) / sizeof(vec3f)));
  }
  commands.submit();
}

}  // namespace weft::rigid
