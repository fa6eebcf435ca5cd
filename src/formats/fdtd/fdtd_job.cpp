#include "formats/fdtd/fdtd_session.hpp"
#include "formats/fdtd/result_files.hpp"
#include "formats/fdtd/scene_reader.hpp"
#include "formats/jobs.hpp"

namespace weft::formats {
namespace {

class FdtdJob : public Job {
 public:
  FdtdJob(SceneFile& file, Path out, const JobOptions& options)
      : file_(read_fdtd(file)),
        out_(std::move(out)),
        options_(run_options(options, (out_ / "run") += checkpoint_ending)) {}

  void check(const Device& device, const Reporter& reporter) override {
    FdtdSession(device, reporter, file_.origins, options_).check(file_.scene);
    OutputFolder::check(out_);
  }

  Outcome run(const Device& device, const Reporter& reporter) override {
    FdtdSession session(device, reporter, file_.origins, options_);
    std::optional<OutputFolder> folder;
    if (session.writes()) folder.emplace(out_, file_.inputs);
    const fdtd::Results results = session.run(file_.scene);
    if (folder)
      write_results(*folder, file_.scene, results, [&](const std::string& name) { return file_.formats[name]; });
    if (folder && results.ending != fdtd::Ending::unfinished) {
      for (const std::string& name : file_.geometry_files) write_geometry(*folder, file_.scene, name);
    }
    return session.finish(folder);
  }

  std::unique_ptr<Player> play(const Device& device, const Reporter& reporter) override {
    FdtdSession(device, reporter, file_.origins).check(file_.scene);
    return play_fdtd(device, file_.scene);
  }

  std::vector<Path> inputs() const override { return file_.inputs; }

 private:
  FdtdFile file_;
  Path out_;
  fdtd::RunOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_fdtd_job(SceneFile& file, const Path& out, const JobOptions& options) {
  return std::make_unique<FdtdJob>(file, out, options);
}

}  // namespace weft::formats
