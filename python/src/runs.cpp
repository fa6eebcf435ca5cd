// Whole runs. One thread makes a run without the GIL, while another looks at its `Watch`.
#include <atomic>

#include "devices.hpp"
#include "scenes.hpp"

namespace weft::python {
namespace {

using formats::KeptResults;

class Watch {
 public:
  formats::Reporter reporter() {
    const auto into = [this](std::vector<std::string>& lines) {
      return [this, &lines](std::string_view line) {
        const std::scoped_lock lock(mutex_);
        lines.emplace_back(line);
      };
    };
    return {into(lines_), into(warnings_), [this](const formats::Progress& progress) {
              if (!may_go_on()) return false;
              const std::scoped_lock lock(mutex_);
              progress_ = progress;
              return !must_stop_;
            }};
  }

  void add(KeptResults results) {
    const std::scoped_lock lock(mutex_);
    finished_.push_back(std::move(results));
    progress_ = {};
  }

  void stop() { must_stop_ = true; }

  nb::tuple progress() {
    const std::scoped_lock lock(mutex_);
    return nb::make_tuple(finished_.size(), progress_.stage, progress_.steps_done, progress_.steps, progress_.detail);
  }

  nb::list take_lines() { return take(lines_); }
  nb::list take_warnings() { return take(warnings_); }

  std::vector<KeptResults> results() {
    const std::scoped_lock lock(mutex_);
    return finished_;
  }

 private:
  nb::list take(std::vector<std::string>& lines) {
    std::vector<std::string> taken;
    {
      const std::scoped_lock lock(mutex_);
      taken.swap(lines);
    }
    nb::list texts;
    for (const std::string& line : taken) texts.append(text_of(line));
    return texts;
  }

  std::atomic<bool> must_stop_ = false;
  std::mutex mutex_;
  formats::Progress progress_;
  std::vector<std::string> lines_;
  std::vector<std::string> warnings_;
  std::vector<KeptResults> finished_;
};

void run_scenes(const DeviceHandle& handle, const std::vector<formats::SceneSource>& scenes, Watch& watch) {
  const Device device = handle.device();
  without_gil([&] {
    formats::run_in_memory(device, scenes, watch.reporter(),
                           [&](KeptResults results) { watch.add(std::move(results)); });
  });
}

void check_scene(const DeviceHandle& handle, const formats::SceneSource& scene, Watch& watch) {
  const Device device = handle.device();
  without_gil([&] { formats::check_in_memory(device, scene, watch.reporter()); });
}

nb::list plain_traces(const KeptResults& results) {
  nb::list traces;
  for (const formats::NamedResults& trace : results.traces) traces.append(plain_results(trace));
  return traces;
}

}  // namespace

void bind_runs(nb::module_& module) {
  using std::filesystem::path;
  nb::class_<KeptResults>(module, "KeptResults")
      .def_prop_ro("summary", [](const KeptResults& results) { return text_of(results.summary); })
      .def_ro("is_scan", &KeptResults::is_scan)
      .def("traces", &plain_traces)
      .def("save", [](const KeptResults& results, const path& folder, Watch& watch) {
        return without_gil([&] { return results.save(folder, watch.reporter()).files; });
      });
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("stop", &Watch::stop)
      .def("progress", &Watch::progress)
      .def("take_lines", &Watch::take_lines)
      .def("take_warnings", &Watch::take_warnings)
      .def("results", &Watch::results);
  module.def("run", &run_scenes);
  module.def("check", &check_scene);
  module.def("write_result_files", [](const path& folder, const std::map<std::string, nb::bytes>& given, Watch& watch) {
    std::map<std::string, std::string> files;
    for (const auto& [name, bytes] : given) files[name].assign(bytes.c_str(), bytes.size());
    return without_gil([&] { return formats::write_result_files(folder, files, watch.reporter()).files; });
  });
}

}  // namespace weft::python
