#include "scenes/gprmax/scan.hpp"

namespace weft::formats::gprmax {
namespace {

std::string trace_number(size_t trace, size_t traces) { return traces == 1 ? "" : std::to_string(trace + 1); }

}  // namespace

std::uint64_t fingerprint_of(const Commands& commands) {
  std::string text;
  for (const Command& command : commands.all) {
    if (command.name != "messages" && command.name != "num_threads" && command.name != "output_dir")
      text += fmt::format("\n{} {}", command.name, fmt::join(command.words, " "));
  }
  return scan_fingerprint(text, std::span(commands.inputs).subspan(1));
}

std::string snapshot_folder(const std::string& stem, size_t trace, size_t traces) {
  return stem + "_snaps" + trace_number(trace, traces);
}

const fdtd::PreparedScene& Scan::scene_of(size_t trace) {
  model_.set_trace(trace);
  return model_.prepared();
}

std::optional<std::uint64_t> Scan::read_trace(size_t trace, const std::vector<std::string>& files, size_t views) {
  const auto out = std::ranges::find_if(files, [](const std::string& name) { return name.ends_with(".out"); });
  if (out == files.end() || files.size() + views != 1 + model_.snapshots.size() + model_.geometry_views.size())
    return {};
  received_[trace] = read_traces(model_, folder().path() / *out);
  return model_.iterations - 1;
}

void Scan::write_trace(size_t trace, const fdtd::Results& results) {
  const std::string number = trace_number(trace, traces());
  received_[trace] = receiver_traces(model_, trace, results);
  folder().write(stem_ + number + ".out", trace_file(model_, trace, results, received_[trace]));
  for (const View& view : model_.snapshots) {
    const fdtd::Frames& frames = results.frames(Model::snapshot_name(view));
    if (!frames.at.empty())
      views().write(fmt::format("{}/{}.vti", snapshot_folder(stem_, trace, traces()), view.name),
                    snapshot_file(model_, view, frames));
  }
  for (const View& view : model_.geometry_views)
    views().write(view.name + number + (view.is_fine ? ".vtp" : ".vti"), geometry_file(model_, view, trace));
}

void Scan::write_merged(size_t count) {
  if (model_.receivers.empty()) return;
  std::vector<Traces> scan;
  while (scan.size() < count) scan.push_back(std::move(received_.at(scan.size())));
  folder().write(stem_ + "_merged.out", merged_file(model_, scan));
  folder().write(stem_ + "_merged.png", png_bytes(scan_picture(model_, scan)));
}

}  // namespace weft::formats::gprmax
