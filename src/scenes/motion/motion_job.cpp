#include <chrono>
#include <nlohmann/json.hpp>

#include "base/machine.hpp"
#include "scenes/jobs.hpp"
#include "scenes/motion/agents.hpp"
#include "scenes/motion/overload_warnings.hpp"
#include "scenes/motion/scene_deformables.hpp"
#include "scenes/motion/vehicle_warnings.hpp"
#include "scenes/motion/writers.hpp"
#include "scenes/results/run_log.hpp"

namespace weft::formats {
namespace {

using Kind = OutputRequest::Kind;
using Clock = std::chrono::steady_clock;

size_t moving_bodies(const MotionScene& scene) {
  return scene.bodies.size() -
         static_cast<size_t>(std::ranges::count(scene.bodies, rigid::Motion::fixed, &rigid::BodyDef::motion));
}

double particle_capacity(const effects::Effect& effect) {
  double capacity = effect.capacity;
  for (const effects::Effect& child : effect.children) capacity += particle_capacity(child);
  return capacity;
}

double particle_capacity(const MotionScene& scene) {
  double capacity = 0;
  for (const SceneEffect& each : scene.effects) capacity += particle_capacity(each.effect);
  return capacity;
}

/// Outputs that are held in memory until the end must fit in it, and in their formats.
void check_outputs(const MotionFile& file) {
  const MotionScene& scene = file.scene;
  const double memory = 0.4 * static_cast<double>(detail::main_memory_bytes());
  for (const OutputRequest& request : file.outputs) {
    const auto require = [&](double bytes, double most, std::string_view way_out) {
      if (bytes > most)
        refuse_input(request.place, "{} would take {}, and the most is {}. {}", in_quotes(request.name),
                     detail::bytes_text(bytes), detail::bytes_text(most), way_out);
    };
    const double keys = 2 + static_cast<double>(scene.steps) / static_cast<double>(file.every);
    if (request.kind == Kind::gltf)
      require((28 * keys + 1000) * static_cast<double>(moving_bodies(scene) + wheel_count(scene)),
              std::min(memory / 4, 2e9), "Raise output.every");
    if (request.kind == Kind::gif)
      require(3.0 * scene.picture.width * scene.picture.height * frame_count(file), memory,
              "Lower picture.size or output.frame_rate");
  }
}

class MotionJob : public KeepableJob {
 public:
  MotionJob(MotionFile file, Path source, Path out)
      : file_(std::move(file)), source_(std::move(source)), out_(std::move(out)) {}

  void check(const Device& device, const Reporter& reporter) override {
    check_run(device, reporter);
    OutputFolder::check(out_);
  }

  void check_run(const Device& device, const Reporter& reporter) override {
    RunLog log(device.info(), reporter);
    introduce(device, log);
    std::optional<Stage> stage;
    set_up(stage, device);
  }

  Outcome run(const Device& device, const Reporter& reporter) override {
    RunLog log(device.info(), reporter);
    introduce(device, log);
    const std::unique_ptr<OutputFolder> folder = log.open_folder(out_, owner());
    MotionOutput output(folder.get());
    const auto [totals, details] = run_into(output, device, log);
    return log.finish(*folder, totals, details);
  }

  KeptResults keep(const Device& device, const Reporter& reporter) override {
    RunLog log(device.info(), reporter);
    introduce(device, log);
    const auto output = std::make_shared<MotionOutput>(nullptr);
    const auto ended = run_into(*output, device, log);
    const auto save = [output, ended, owner = owner(), info = device.info(), warnings = log.warnings()](
                          const Path& path, const Reporter& to) {
      RunLog own(info, to);
      for (const std::string& line : warnings) own.pass_on(line);
      const std::unique_ptr<OutputFolder> folder = own.open_folder(path, owner);
      output->save(*folder);
      return own.finish(*folder, ended.first, ended.second);
    };
    return {ended.first.is_finished, {output->results()}, log.summary(ended.first, ended.second), save};
  }

  std::vector<Path> inputs() const override { return file_.inputs; }

  std::unique_ptr<Player> play(const Device& device, const Reporter& reporter) override {
    RunLog log(device.info(), reporter);
    introduce(device, log);
    return play_motion(device, file_);
  }

 private:
  /// Returns the totals, and the further members of the summary.
  std::pair<RunLog::Totals, nlohmann::ordered_json> run_into(MotionOutput& output, const Device& device,
                                                             RunLog& log) const {
    std::optional<Stage> stage;
    set_up(stage, device);

    // A run repeats exactly, so a first one can tell where an animation's camera must stand.
    std::optional<render::Framing> framing;
    bool goes_on = true;
    if (!file_.scene.camera && (file_.wants(Kind::gif) || file_.wants(Kind::frames))) {
      goes_on = rehearse(*stage, log, framing.emplace());
      stage.emplace(device, file_);
    }
    const std::vector<std::unique_ptr<Writer>> writers = writers_for(output, device, framing);
    RunLog::Totals totals;
    if (goes_on) totals.seconds = perform(*stage, log, writers);
    totals.steps = stage->steps();
    totals.is_finished = totals.steps == file_.scene.steps;
    totals.speed = quantity_text(totals.seconds / std::max(static_cast<double>(totals.steps), 1.0), "s a step", 3);
    for (const auto& writer : writers) writer->finish(*stage);
    return {totals, details(*stage, log)};
  }

  ResultOwner owner() const {
    ResultOwner owner{producer_of(source_), source_.filename(), file_.inputs, {}, fingerprint};
    for (const OutputRequest& request : file_.outputs) {
      if (request.is_chosen) owner.chosen_names.insert(request.name);
    }
    return owner;
  }

  /// No estimate knows what a GPU has free, or what else fills the address space.
  void set_up(std::optional<Stage>& stage, const Device& device) const {
    try {
      stage.emplace(device, file_);
    } catch (const OutOfMemory& error) {
      refuse_input(file_.place, "the scene is too large for the device: {}", error.what());
    } catch (const std::bad_alloc&) {
      refuse_input(file_.place, "the scene needs more memory than the {} that the machine has",
                   detail::bytes_text(static_cast<double>(detail::main_memory_bytes())));
    }
  }

  void introduce(const Device& device, RunLog& log) const {
    const MotionScene& scene = file_.scene;
    if (!scene.bodies.empty())
      log.say("bodies", fmt::format("{} that move and {} static, with {} joints", moving_bodies(scene),
                                    scene.bodies.size() - moving_bodies(scene), scene.joints.size()));
    if (scene.has_deformables()) log.say("meshes", DeformableCounts(scene).text(scene));
    if (!scene.characters.empty()) log.say("characters", fmt::format("{} of those bodies", scene.characters.size()));
    if (!scene.vehicles.empty())
      log.say("vehicles", fmt::format("{} of those bodies, on {} wheels", scene.vehicles.size(), wheel_count(scene)));
    if (!scene.effects.empty())
      log.say("effects", fmt::format("a capacity of {:.0f} particles", particle_capacity(scene)));
    log.say(
        "steps",
        fmt::format("{} of {}{}", scene.steps, quantity_text(1 / scene.rate, "s"),
                    scene.bodies.empty() ? "" : fmt::format(", each in {} substeps or more", scene.world.substeps)));
    const double bytes = Stage::likely_bytes(file_);
    log.say_memory(bytes);
    for (const MotionFile::Warning& warning : file_.warnings) log.warn(warning.place, warning.text);
    if (scene.bodies.size() > rigid::max_bodies(device))
      refuse_input(file_.place, "the device holds {} bodies at most", rigid::max_bodies(device));
    double in_main_memory = device.info().traits.has_own_memory ? 0 : bytes / 0.8;
    for (const rigid::BodyDef& body : scene.bodies) in_main_memory += Stage::host_bytes(body);
    if (const auto memory = static_cast<double>(detail::main_memory_bytes()); in_main_memory > memory)
      refuse_input(file_.place, "the scene needs {} of memory, and the machine has {}",
                   detail::bytes_text(in_main_memory), detail::bytes_text(memory));
    check_outputs(file_);
  }

  std::vector<std::unique_ptr<Writer>> writers_for(MotionOutput& output, const Device& device,
                                                   const std::optional<render::Framing>& framing) const {
    std::vector<std::unique_ptr<Writer>> writers;
    for (const OutputRequest& request : file_.outputs) {
      const Assignment task{file_, request.name, output};
      if (request.kind == Kind::bodies) writers.push_back(write_bodies(task));
      if (request.kind == Kind::trajectory) writers.push_back(write_trajectory(task));
      if (request.kind == Kind::joints) writers.push_back(write_joints(task));
      if (request.kind == Kind::events) writers.push_back(write_events(task));
      if (request.kind == Kind::gltf) writers.push_back(write_gltf_animation(task));
      if (request.kind >= Kind::vertex_csv && request.kind <= Kind::vertex_series)
        writers.push_back(write_vertices(task, request.kind));
      if (request.kind >= Kind::particle_csv) writers.push_back(write_particles(task, request.kind));
    }
    writers.push_back(write_pictures(file_, output, device, framing));
    return writers;
  }

  bool report(const RunLog& log, const Stage& stage, const char* phase) const {
    const auto bodies = static_cast<double>(file_.scene.bodies.size());
    const bool counts_steps = !file_.scene.effects.empty() || file_.scene.has_deformables();
    return log.goes_on(
        {phase, stage.steps(), file_.scene.steps, counts_steps ? 1 : bodies, counts_steps ? "step" : "body"});
  }

  bool rehearse(Stage& stage, const RunLog& log, render::Framing& framing) const {
    constexpr std::uint64_t looks = 24;
    const std::uint64_t steps = file_.scene.steps;
    for (; report(log, stage, "framing"); stage.step()) {
      if ((steps - stage.steps()) % (steps / looks + 1) == 0 || stage.steps() == 0) framing.include(stage.subject());
      if (stage.steps() == steps) return true;
    }
    return false;
  }

  /// Gives the seconds that the steps took.
  double perform(Stage& stage, const RunLog& log, const std::vector<std::unique_ptr<Writer>>& writers) const {
    std::chrono::duration<double> spent{};
    const auto timed = [&](void (Stage::*work)()) {
      const Clock::time_point start = Clock::now();
      (stage.*work)();
      spent += Clock::now() - start;
    };
    for (;; timed(&Stage::step)) {
      const bool ends = !report(log, stage, "") || stage.steps() == file_.scene.steps;
      for (const auto& writer : writers) {
        if (!writer->wants(stage.steps())) continue;
        timed(&Stage::wait);
        writer->see(stage);
      }
      if (ends) break;
    }
    timed(&Stage::wait);
    return spent.count();
  }

  static nlohmann::ordered_json details(Stage& stage, RunLog& log) {
    nlohmann::ordered_json all{{"time_s", stage.time()}};
    if (!stage.file.scene.bodies.empty()) {
      const rigid::Statistics statistics = stage.world.statistics();
      warn_of_overloads(stage.file, statistics, log);
      warn_of_stranded_vehicles(stage, log);
      const auto is_asleep = [](const rigid::Body& body) -> bool { return body.is_asleep; };
      all["rigid"] = {{"bodies", statistics.bodies},
                      {"asleep", std::ranges::count_if(stage.bodies(), is_asleep)},
                      {"joints", statistics.joints},
                      {"contacts", statistics.contacts},
                      {"substeps", stage.file.scene.world.substeps}};
    }
    for (const deformable::Id id : stage.deformable_ids()) {
      const deformable::Kind kind = stage.deformables->kind(id);
      const deformable::Vertices read = stage.deformables->read(id);
      nlohmann::ordered_json& own =
          all[std::string(deformable_lists[static_cast<u32>(kind)])][stage.deformables->name(id)];
      own[kind == deformable::Kind::fluid ? "particles" : "vertices"] = read.positions.size();
      if (kind == deformable::Kind::cloth) own["triangles"] = read.triangles.size();
      if (kind == deformable::Kind::soft_body) own["tetrahedra"] = read.tetrahedra.size();
    }
    for (const std::string& name : stage.system.names()) {
      const auto [alive, spawned, dropped] = stage.system.statistics(name);
      all["effects"][name] = {{"spawned", spawned}, {"alive", alive}, {"dropped", dropped}};
      if (dropped != 0)
        log.warn(
            stage.system.effect(name).place,
            fmt::format("the effect {} was full, and dropped {} births; raise its capacity", in_quotes(name), dropped));
    }
    return all;
  }

  MotionFile file_;
  Path source_;
  Path out_;
};

}  // namespace

std::unique_ptr<KeepableJob> make_motion_job(Description& description, const Path& out) {
  return std::make_unique<MotionJob>(make_motion(description), description.inputs[0], out);
}

}  // namespace weft::formats
