#include "scenes/description/toml.hpp"
#include "scenes/fdtd/b_scan.hpp"
#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/field_job.hpp"
#include "scenes/fdtd/named_results.hpp"
#include "scenes/fdtd/result_files.hpp"
#include "scenes/fdtd/scene_scan.hpp"

namespace weft::formats {
namespace {

/// Refuses the keys whose meaning would be lost, and gives warnings for those that merely have nothing to act on.
std::vector<fdtd::Note> check_unused_keys(const Entry& table, const fdtd::Scene& scene) {
  if (!scene.reference_shapes.empty() && !has_normalizing_run(scene))
    table["reference_shapes"].refuse(
        "are for the normalising run of a 'transmission' monitor, and the scene has none. Add one, or remove them");
  const auto has_pml = [](const auto& faces) {
    return std::ranges::count(faces, fdtd::Boundary::pml, &fdtd::Face::type) != 0;
  };
  std::vector<fdtd::Note> warnings;
  for (const std::string_view key : {"pml_cells", "pml_inside", "pml_shift", "pml_terms"}) {
    if (table.has(key) && std::ranges::none_of(std::span(scene.faces).first(scene.dimensions()), has_pml))
      warnings.push_back({table[key].place(), fmt::format("'{}' is for a PML, and no face has one", key)});
  }
  return warnings;
}

class FdtdJob : public FieldJob {
 public:
  FdtdJob(const Description& description, Path out, JobOptions options)
      : file_(make_fdtd(description)),
        out_(std::move(out)),
        options_(std::move(options)),
        warnings_(check_unused_keys(description.root["fdtd"], file_.scene)) {
    if (options_.traces > 1 && file_.scene.s_parameters)
      description.root["fdtd"]["s_parameters"].refuse("excites ports, which a B-scan cannot move: leave out -n");
    if (options_.traces > 1 && file_.inputs.at(0) != scene_in_memory)
      scan_fingerprint_ = scan_fingerprint(toml_text(description.root, file_.inputs[0].parent_path()),
                                           std::span(file_.inputs).subspan(1));
  }

  void check(const Device& device, const Reporter& reporter) override {
    check_run(device, reporter);
    OutputFolder::check(out_);
  }

  void check_run(const Device& device, const Reporter& reporter) override {
    FdtdSession session(device, reporter, file_.origins, options_);
    warn(session);
    if (options_.traces > 1) check_scan(file_, options_, session);
    if (options_.traces == 1) session.check(fdtd::PreparedScene(std::cref(file_.scene), 0));
  }

  std::unique_ptr<StackableRun> stackable(const Device& device, const Reporter& reporter, Destination destination,
                                          double cache_bytes) override {
    if (options_.traces > 1) return nullptr;
    return std::make_unique<SingleRun>(*this, device, reporter, destination, cache_bytes);
  }

  std::unique_ptr<Player> play(const Device& device, const Reporter& reporter) override {
    fdtd::PreparedScene scene(file_.scene);
    FdtdSession(device, reporter, file_.origins).check(scene);
    return play_fdtd(device, std::move(scene));
  }

  std::vector<Path> inputs() const override { return file_.inputs; }

 private:
  class SingleRun : public StackableRun {
   public:
    SingleRun(FdtdJob& job, const Device& device, const Reporter& reporter, Destination destination, double cache_bytes)
        : job_(job),
          record_(destination == Destination::memory ? std::make_shared<FdtdRecord>(device.info()) : nullptr),
          session_({&device, record_.get()}, reporter, job.file_.origins, job.options_),
          scene_(std::cref(job.file_.scene), cache_bytes) {
      job.warn(session_);
      session_.check(scene_);
      if (!record_) OutputFolder::check(job.out_);
    }

    const fdtd::PreparedScene& scene() override { return scene_; }
    InputError located(const InputError& error) const override { return session_.located(error); }

    fdtd::RunOptions options() override {
      if (session_.folder() == nullptr) session_.open(job_.out_, job_.owner(), "run");
      return session_.start(scene_);
    }

    JobEnd finish(fdtd::Results results) override {
      const Outcome outcome = job_.conclude(session_, scene_, *session_.take(std::move(results)));
      return {outcome, record_ ? std::optional(job_.kept(record_)) : std::nullopt};
    }

   private:
    FdtdJob& job_;
    std::shared_ptr<FdtdRecord> record_;
    FdtdSession session_;
    fdtd::PreparedScene scene_;
  };

  Outcome perform(const FdtdTask& task, const Reporter& reporter, const std::optional<Path>& out) override {
    FdtdSession session(task, reporter, file_.origins, options_);
    warn(session);
    if (options_.traces > 1) return run_scan(file_, options_, session, out.value_or(out_), owner());
    session.open(out.value_or(out_), owner(), "run");
    // The grid's coefficients are kept only if they serve several runs.
    const fdtd::PreparedScene scene(
        std::cref(file_.scene), file_.scene.excited_ports().size() > 1 ? fdtd::PreparedScene::default_cache_bytes : 0);
    return conclude(session, scene, *session.run(scene));
  }

  Outcome conclude(FdtdSession& session, const fdtd::PreparedScene& scene, const fdtd::Results& results) {
    OutputFolder* const folder = session.folder();
    if (folder != nullptr)
      write_results(*folder, scene, results,
                    [&](const std::string&, const std::string& monitor) { return file_.formats[monitor]; });
    if (folder != nullptr && results.ending != fdtd::Ending::unfinished) {
      for (const std::string& name : file_.geometry_files) write_geometry(*folder, scene, name);
      if (file_.grid_file) write_grid(*folder, scene, *file_.grid_file);
    }
    return session.finish();
  }

  NamedResults named(size_t /*trace*/, const std::shared_ptr<const fdtd::Results>& results) const override {
    return named_results(file_.scene, results);
  }

  void warn(FdtdSession& session) const {
    session.report_fits(file_.fits);
    for (const auto& [place, text] : file_.warnings) session.log().warn(place, text);
    for (const auto& [place, text] : warnings_) session.log().warn(place, text);
  }

  ResultOwner owner() const {
    ResultOwner owner{producer_of(file_.inputs.at(0)),
                      file_.inputs.at(0).filename(),
                      file_.inputs,
                      {file_.geometry_files.begin(), file_.geometry_files.end()},
                      options_.traces > 1 ? scan_fingerprint_ : fingerprint};
    const auto add_results = [&](const std::string& name) {
      for (const std::string& each : file_.scene.result_names(name)) owner.chosen_names.insert(each);
    };
    for (const fdtd::Monitor& monitor : file_.scene.monitors) add_results(fdtd::name_of(monitor));
    if (file_.grid_file) owner.chosen_names.insert(*file_.grid_file);
    for (const fdtd::Source& source : file_.scene.sources) {
      if (const auto* line = std::get_if<fdtd::TransmissionLine>(&source)) add_results(line->name);
    }
    for (const fdtd::Port& port : file_.scene.ports) {
      if (!file_.scene.s_parameters) add_results(fdtd::port_name(port));
    }
    return owner;
  }

  FdtdFile file_;
  Path out_;
  JobOptions options_;
  std::vector<fdtd::Note> warnings_;
  std::uint64_t scan_fingerprint_ = 0;
};

}  // namespace

std::unique_ptr<KeepableJob> make_fdtd_job(const Description& description, const Path& out, const JobOptions& options) {
  return std::make_unique<FdtdJob>(description, out, options);
}

}  // namespace weft::formats
