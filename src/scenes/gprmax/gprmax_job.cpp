#include "scenes/fdtd/field_job.hpp"
#include "scenes/gprmax/scan.hpp"

namespace weft::formats {
namespace {

class GprMaxJob : public FieldJob {
 public:
  GprMaxJob(const Path& file, const JobOptions& options)
      : model_(file, options.overrides, cache_bytes_for(options)),
        stem_(file.stem().string()),
        traces_(options.traces),
        options_(options),
        views_out_(options.out.value_or(file.has_parent_path() ? file.parent_path() : ".")),
        out_(views_out_) {
    if (stem_.size() > longest_result_name)
      refuse_input(file.string(), "the results take the model's name, which can have {} bytes at most, and has {}",
                   longest_result_name, stem_.size());
    if (const gprmax::Command* folder = model_.commands.find("output_dir")) {
      if (folder->rest.empty()) folder->refuse("needs the name of a folder");
      if (!options.out) out_ /= folder->rest;
    }
    if (const gprmax::Command* messages = model_.commands.find("messages")) {
      messages->require_words({1}, "y or n");
      is_quiet_ = messages->choice(0, {"y", "n"}) == 1;
    }
    if (const gprmax::Command* threads = model_.commands.find("num_threads")) {
      threads->require_words({1}, "a count");
      device_.threads = static_cast<u32>(threads->count(0, 1, 1024));
    }
    if (traces_ > 1 && model_.source_step == gprmax::Cell{} && model_.receiver_step == gprmax::Cell{})
      model_.commands.warnings.emplace_back("-n",
                                            "the model has no #src_steps or #rx_steps, so all its traces are the same");
    for (const gprmax::Source& source : model_.sources) {
      if (traces_ > 1 && model_.source_step != gprmax::Cell{} && model_.cell_of(source, 1) == source.cell)
        model_.commands.warnings.emplace_back(source.command->place,
                                              "#src_steps moves only dipoles, so this source stays where it is");
    }
  }

  DeviceOptions device_options() const override { return device_; }

  std::vector<Path> inputs() const override { return model_.commands.inputs; }

  std::unique_ptr<Player> play(const Device& device, const Reporter& reporter) override {
    model_.set_trace(0);
    fdtd::PreparedScene scene(model_.scene);
    FdtdSession(device, reporter, model_.origins).check(scene);
    return play_fdtd(device, std::move(scene));
  }

  void check(const Device& device, const Reporter& reporter) override {
    check_run(device, reporter);
    check_folders(out_, views_out_);
  }

  void check_run(const Device& device, const Reporter& reporter) override {
    FdtdSession session(device, reporter, model_.origins, options_, model_.output_bytes(traces_));
    check_traces(session);
    if (traces_ == 1) session.check(model_.prepared());
  }

 private:
  Outcome perform(const FdtdTask& task, const Reporter& given, const std::optional<Path>& given_out) override {
    const Path out = given_out.value_or(out_);
    const Path views_out = given_out.value_or(views_out_);
    Reporter reporter = given;
    if (is_quiet_) reporter.say = nullptr;
    if (traces_ == 1 && options_.resume && task.record == nullptr) {
      const fdtd::Checkpoints checkpoints{.file = CheckpointFiles(out, stem_).path(0), .resume = true};
      model_.match_checkpoint(*task.device, {.team = options_.team, .checkpoints = checkpoints});
    }
    FdtdSession session(task, reporter, model_.origins, options_, model_.output_bytes(traces_));
    check_traces(session);
    if (task.writes()) check_folders(out, views_out);
    const std::set<size_t> checkpointed = session.open(out, owner(Producer::model), stem_);
    std::unique_ptr<OutputFolder> views;
    if (std::error_code missing;
        session.folder() != nullptr && has_views() && !std::filesystem::equivalent(out, views_out, missing))
      views = session.log().open_folder(views_out, owner(Producer::views));
    gprmax::Scan scan(model_, stem_, options_, session, views.get());
    const bool is_finished = scan.run(checkpointed);
    if (is_finished && session.folder() != nullptr) write_geometry_objects(views ? *views : *session.folder());

    std::vector<std::string> elsewhere;
    for (const std::string& name : views ? views->commit(is_finished).files : std::vector<std::string>())
      elsewhere.push_back((std::filesystem::proximate(views_out, out) / name).string());
    return session.finish(elsewhere);
  }

  NamedResults named(size_t trace, const std::shared_ptr<const fdtd::Results>& results) const override {
    return gprmax::named_outputs(model_, trace, results);
  }

  bool has_views() const {
    return !model_.snapshots.empty() || !model_.geometry_views.empty() || !model_.geometry_objects.empty();
  }

  void write_geometry_objects(OutputFolder& folder) const {
    for (const gprmax::View& view : model_.geometry_objects) {
      const gprmax::GeometryObjectsFiles files = gprmax::geometry_objects_files(model_, view);
      folder.write(view.name + ".h5", files.cells);
      folder.write(view.name + "_materials.txt", files.materials);
    }
  }

  void check_folders(const Path& out, const Path& views_out) const {
    OutputFolder::check(out);
    if (has_views()) OutputFolder::check(views_out);
    for (size_t trace = 0; trace < traces_ && !model_.snapshots.empty(); ++trace)
      OutputFolder::check(views_out / gprmax::snapshot_folder(stem_, trace, traces_));
  }

  ResultOwner owner(Producer producer) const {
    ResultOwner owner{producer, stem_, model_.commands.inputs, {stem_ + ".out"}};
    for (const gprmax::View& view : model_.geometry_views) owner.chosen_names.insert(view.name);
    for (const gprmax::View& view : model_.geometry_objects)
      owner.chosen_names.insert({view.name, view.name + "_materials"});
    owner.fingerprint = traces_ > 1 ? gprmax::fingerprint_of(model_.commands) : fingerprint;
    return owner;
  }

  /// A check sets up a whole run, so the later traces are checked together, as one scene with all their sources.
  void check_traces(FdtdSession& session) {
    for (const auto& [place, text] : model_.commands.warnings) session.log().warn(place, text);
    for (size_t trace = 0; trace < traces_; ++trace) model_.set_trace(trace);
    if (traces_ == 1) return;
    model_.set_trace(0);
    session.check(model_.prepared());
    for (size_t trace = 1; trace < traces_; ++trace) {
      for (size_t i = 0; i < model_.sources.size(); ++i) {
        if (model_.cell_of(model_.sources[i], trace) == model_.sources[i].cell) continue;
        model_.origins.set("sources", model_.scene.sources.size(), model_.sources[i].command->place);
        model_.scene.sources.push_back(gprmax::scene_source(model_, i, trace));
      }
    }
    session.check(model_.prepared());
  }

  gprmax::Model model_;
  std::string stem_;
  size_t traces_;
  JobOptions options_;
  /// For snapshots and geometry files, which gprMax leaves beside the model whatever its #output_dir.
  Path views_out_;
  Path out_;
  bool is_quiet_ = false;
  DeviceOptions device_;
};

}  // namespace

std::unique_ptr<KeepableJob> make_gprmax_job(const Path& file, const JobOptions& options) {
  return std::make_unique<GprMaxJob>(file, options);
}

}  // namespace weft::formats
