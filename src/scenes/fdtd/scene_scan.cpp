// Trace 7 writes its probes to trace7.h5, from which a scan resumes, and each other result as NAME.trace7. At the end,
// each probe's traces are written side by side as NAME_merged.
#include "scenes/fdtd/scene_scan.hpp"

#include "files/hdf5.hpp"
#include "scenes/fdtd/b_scan.hpp"
#include "scenes/fdtd/result_files.hpp"

namespace weft::formats {
namespace {

/// A probe's sample is a double in its trace and in the merged table, and text of 16 bytes in a string that grows.
constexpr double bytes_of_scan_sample = 48;

/// Moves a source or a monitor. Returns false for one that has no place of its own, such as a plane wave.
template <class Part>
bool shift_part(Part& part, const fdtd::Point& step, size_t trace) {
  const auto shift = [&](fdtd::Point& point) {
    for (size_t a = 0; a < 3; ++a) point[a] += static_cast<double>(trace) * step[a];
    return true;
  };
  if constexpr (std::same_as<Part, fdtd::Current>) {
    return shift(part.region.min) && shift(part.region.max);
  } else if constexpr (requires { part.position; }) {
    return shift(part.position);
  } else {
    return false;
  }
}

std::vector<fdtd::Probe> probes_of(const fdtd::Scene& scene) {
  std::vector<fdtd::Probe> probes;
  for (const fdtd::Monitor& monitor : scene.monitors) {
    if (const auto* probe = std::get_if<fdtd::Probe>(&monitor)) probes.push_back(*probe);
  }
  return probes;
}

void set_trace(const FdtdFile& file, size_t trace, fdtd::PreparedScene& scene) {
  std::vector<fdtd::Source> sources = file.scene.sources;
  for (fdtd::Source& source : sources)
    std::visit([&](auto& each) { shift_part(each, file.source_step, trace); }, source);
  std::vector<fdtd::Monitor> monitors = file.scene.monitors;
  for (fdtd::Monitor& monitor : monitors)
    std::visit([&](auto& each) { shift_part(each, file.probe_step, trace); }, monitor);
  scene.set_sources(std::move(sources));
  scene.set_monitors(std::move(monitors));
}

void warn_of_what_stays(const FdtdFile& file, RunLog& log) {
  if (file.source_step == fdtd::Point{} && file.probe_step == fdtd::Point{})
    log.warn("-n", "the scene has no 'src_steps' or 'rx_steps' in [fdtd], so all its traces are the same");
  for (size_t i = 0; i < file.scene.sources.size() && file.source_step != fdtd::Point{}; ++i) {
    if (!std::visit([](auto source) { return shift_part(source, {}, 0); }, file.scene.sources[i]))
      log.warn(file.origins.place_of(fmt::format("sources[{}]", i)), "'src_steps' does not move this kind of source");
  }
  for (size_t i = 0; i < file.scene.ports.size() && file.source_step != fdtd::Point{}; ++i)
    log.warn(file.origins.place_of(fmt::format("ports[{}]", i)), "a port stays with the shapes, whatever 'src_steps'");
  const auto moves = [](const fdtd::Monitor& each) {
    return std::visit([](auto monitor) { return shift_part(monitor, {}, 0); }, each);
  };
  if (file.probe_step != fdtd::Point{} && std::ranges::none_of(file.scene.monitors, moves))
    log.warn(file.origins.place_of("rx_steps"), "'rx_steps' moves monitors that have a 'position', and there is none");
}

void check_traces(const FdtdFile& file, size_t traces, FdtdSession& session, fdtd::PreparedScene& scene) {
  warn_of_what_stays(file, session.log());
  session.check(scene);
  double columns = 0;
  for (const fdtd::Probe& probe : probes_of(file.scene)) columns += static_cast<double>(probe.components.size() + 1);
  // With a decay, the plan has only a bound on the steps.
  if (!file.scene.decay)
    session.reserve(bytes_of_scan_sample * columns * static_cast<double>(traces) *
                    static_cast<double>(session.plan().steps));
  for (size_t trace = 1; trace < traces; ++trace) {
    set_trace(file, trace, scene);
    try {
      session.check(scene);
    } catch (const InputError& error) {
      throw InputError(error.place(), fmt::format("in trace {}, {}", trace + 1, error.problem()));
    }
  }
}

class SceneScan : public BScan {
 public:
  SceneScan(const FdtdFile& file, fdtd::PreparedScene& scene, const JobOptions& options, FdtdSession& session)
      : BScan(options, session, nullptr), file_(file), scene_(scene), probes_(probes_of(file.scene)) {}

 private:
  const fdtd::PreparedScene& scene_of(size_t trace) override {
    set_trace(file_, trace, scene_);
    return scene_;
  }

  Words formats_for(const std::string& name) const {
    const auto found = file_.formats.find(name);
    return found == file_.formats.end() ? Words() : found->second;
  }

  void write_trace(size_t trace, const fdtd::Results& results) override {
    const bool is_finished = results.ending != fdtd::Ending::unfinished;
    Hdf5Writer file;
    mark_result(file, {folder(), scene_, "", {}, is_finished});
    file.set_attribute("/", "steps", static_cast<std::int64_t>(results.steps));
    for (const fdtd::Probe& probe : probes_) {
      const Table& table = tables_[trace][probe.name] = results.table(probe.name);
      const auto moved = std::ranges::find(scene_.scene().monitors, probe.name, fdtd::name_of);
      file.set_attribute(probe.name, "position_m", std::get<fdtd::Probe>(*moved).position);
      for (const Table::Column& column : table.columns) file.add(probe.name + '/' + column.name, column.values);
    }
    const size_t before = folder().staged_files();
    for (const auto& [name, result] : results.monitors) {
      if (tables_[trace].contains(name)) continue;
      const ResultTarget target{folder(),          scene_,      fmt::format("{}.trace{}", name, trace + 1),
                                formats_for(name), is_finished, name};
      std::visit([&](const auto& each) { write_result(target, each); }, result);
    }
    file.set_attribute("/", "other_files", static_cast<std::int64_t>(folder().staged_files() - before));
    folder().write(fmt::format("trace{}.h5", trace + 1), file.bytes());
  }

  std::optional<std::uint64_t> read_trace(size_t trace, const std::vector<std::string>& files,
                                          size_t /*views*/) override {
    const auto own =
        std::ranges::find_if(files, [](const std::string& name) { return name.find(".trace") == std::string::npos; });
    if (own == files.end()) return {};
    const Hdf5Reader file(folder().path() / *own);
    if (file.attribute("other_files") != std::vector{static_cast<double>(files.size() - 1)}) return {};
    for (const fdtd::Probe& probe : probes_) {
      Words columns{"time_s", "time_h_s"};
      for (const fdtd::Component component : probe.components) columns.push_back(to_string(component));
      Table& table = tables_[trace][probe.name];
      for (const std::string_view column : columns) {
        if (const std::string path = fmt::format("{}/{}", probe.name, column); file.has(path))
          table.columns.push_back({std::string(column), file.read<double>(path).values});
      }
    }
    return static_cast<std::uint64_t>(file.attribute("steps").at(0));
  }

  void write_merged(size_t count) override {
    for (const fdtd::Probe& probe : probes_) {
      const Table table = merged(probe, count);
      const std::string name = probe.name + "_merged";
      Words formats = formats_for(probe.name);
      std::erase(formats, "svg");
      write_result({folder(), scene_, name, formats.empty() ? Words{"csv"} : formats, true}, table);
      folder().write(name + ".png", png_bytes(scan_picture(radargrams(probe, table, count), count,
                                                           session().plan().time_step, probe.name)));
    }
  }

  /// A trace that its decay has ended before the longest goes on with zeros.
  Table merged(const fdtd::Probe& probe, size_t count) const {
    const auto table_of = [&](size_t trace) -> const Table& { return tables_.at(trace).at(probe.name); };
    size_t longest = 0;
    for (size_t trace = 0; trace < count; ++trace)
      longest = table_of(trace).rows() > table_of(longest).rows() ? trace : longest;
    Table table;
    for (const Table::Column& column : table_of(longest).columns) {
      if (column.name.starts_with("time")) table.columns.push_back(column);
    }
    for (const fdtd::Component component : probe.components) {
      for (size_t trace = 0; trace < count; ++trace) {
        table.columns.push_back(
            {fmt::format("{}_{}", to_string(component), trace + 1), table_of(trace)[to_string(component)]});
        table.columns.back().values.resize(table.rows());
      }
    }
    return table;
  }

  static std::vector<Radargram> radargrams(const fdtd::Probe& probe, const Table& merged, size_t count) {
    std::vector<Radargram> all;
    std::span columns = std::span(merged.columns).last(probe.components.size() * count);
    for (const fdtd::Component component : probe.components) {
      Radargram& radargram =
          all.emplace_back(Radargram{{std::string(to_string(component)), is_electric(component) ? "V/m" : "A/m"}});
      for (size_t row = 0; row < merged.rows(); ++row) {
        for (const Table::Column& column : columns.first(count))
          radargram.rows.push_back(static_cast<float>(column.values[row]));
      }
      columns = columns.subspan(count);
    }
    return all;
  }

  const FdtdFile& file_;
  fdtd::PreparedScene& scene_;
  std::vector<fdtd::Probe> probes_;
  std::map<size_t, std::map<std::string, Table>> tables_;  ///< By trace, and then by probe.
};

}  // namespace

void check_scan(const FdtdFile& file, const JobOptions& options, FdtdSession& session) {
  fdtd::PreparedScene scene(file.scene, cache_bytes_for(options));
  check_traces(file, options.traces, session, scene);
}

Outcome run_scan(const FdtdFile& file, const JobOptions& options, FdtdSession& session, const Path& out,
                 ResultOwner owner) {
  fdtd::PreparedScene scene(file.scene, cache_bytes_for(options));
  check_traces(file, options.traces, session, scene);
  for (const fdtd::Probe& probe : probes_of(file.scene)) owner.chosen_names.insert(probe.name + "_merged");
  const std::set<size_t> checkpointed = session.open(out, std::move(owner), "run");
  if (SceneScan(file, scene, options, session).run(checkpointed) && session.folder() != nullptr) {
    for (const std::string& name : file.geometry_files) write_geometry(*session.folder(), scene, name);
    if (file.grid_file) write_grid(*session.folder(), scene, *file.grid_file);
  }
  return session.finish();
}

}  // namespace weft::formats
