#include <numbers>

#include "base/contract.hpp"
#include "files/hdf5.hpp"
#include "scenes/fdtd/b_scan.hpp"
#include "scenes/gprmax/outputs.hpp"

namespace weft::formats::gprmax {
namespace {

std::int64_t integer(size_t count) { return static_cast<std::int64_t>(count); }
std::string receiver_path(size_t receiver) { return fmt::format("/rxs/rx{}", receiver + 1); }

void add_header(Hdf5Writer& file, const Model& model, size_t iterations) {
  const std::vector<std::pair<std::string, Hdf5Writer::Attribute>> attributes{{"gprMax", "3.1.7"},
                                                                              {"Generator", "Weft " WEFT_VERSION},
                                                                              {"Title", model.title},
                                                                              {"Iterations", integer(iterations)},
                                                                              {"nx_ny_nz", model.grid.size},
                                                                              {"dx_dy_dz", model.grid.step},
                                                                              {"dt", model.time_step},
                                                                              {"nsrc", integer(model.sources.size())},
                                                                              {"nrx", integer(model.receivers.size())},
                                                                              {"srcsteps", model.source_step},
                                                                              {"rxsteps", model.receiver_step}};
  for (const auto& [name, value] : attributes) file.set_attribute("/", name, value);
}

void add_sources(Hdf5Writer& file, const Model& model, size_t trace, const fdtd::Results& results) {
  size_t lines = 0;
  for (size_t i = 0; i < model.sources.size(); ++i) {
    const Source& source = model.sources[i];
    const bool is_line = source.type == SourceType::line;
    const std::string path = is_line ? fmt::format("/tls/tl{}", ++lines) : fmt::format("/srcs/src{}", i + 1);
    file.set_attribute(path, "Position", model.grid.metres(model.cell_of(source, trace)));
    if (!is_line) {
      file.set_attribute(path, "Type", std::string(source.type_name()));
      continue;
    }
    file.set_attribute(path, "Resistance", source.resistance);
    file.set_attribute(path, "dl", std::numbers::sqrt3 * fdtd::speed_of_light * model.time_step);
    for (const auto& [name, column] :
         {std::pair("Vinc", "incident_v"), {"Iinc", "incident_a"}, {"Vtotal", "total_v"}, {"Itotal", "total_a"}}) {
      const std::vector<double>& values = results.table(Model::line_name(i))[column];
      file.add(path + '/' + name, std::vector<float>(values.begin(), values.end()), {values.size()});
    }
  }
}

/// A row for each iteration, with a value for each trace.
std::vector<float> merged(const std::vector<Traces>& scan, size_t receiver, size_t output) {
  std::vector<float> values;
  for (size_t n = 0; n < scan[0][receiver][output].size(); ++n) {
    for (const Traces& traces : scan) values.push_back(traces[receiver][output][n]);
  }
  return values;
}

}  // namespace

Traces receiver_traces(const Model& model, size_t trace, const fdtd::Results& results) {
  Traces traces;
  for (const Receiver& receiver : model.receivers) {
    auto& outputs = traces.emplace_back();
    for (const size_t output : receiver.outputs) {
      std::vector<double> sums(results.steps + 1);
      for (const LoopSegment& node : model.nodes_of(model.cell_of(receiver, trace), output)) {
        const std::vector<double>& values =
            results.table(Model::probe_name(node.cell, node.component)).columns.back().values;
        for (size_t n = 0; n < sums.size(); ++n) sums[n] += node.length * values[n];
      }
      outputs.emplace_back(sums.begin(), sums.end());
    }
  }
  return traces;
}

std::string trace_file(const Model& model, size_t trace, const fdtd::Results& results, const Traces& traces) {
  Hdf5Writer file;
  add_header(file, model, results.steps + 1);
  if (results.ending == fdtd::Ending::unfinished) file.set_attribute("/", "partial", std::int64_t{1});
  add_sources(file, model, trace, results);
  for (size_t r = 0; r < model.receivers.size(); ++r) {
    const Receiver& receiver = model.receivers[r];
    file.set_attribute(receiver_path(r), "Name", receiver.name);
    file.set_attribute(receiver_path(r), "Position", model.grid.metres(model.cell_of(receiver, trace)));
    for (size_t i = 0; i < receiver.outputs.size(); ++i)
      file.add(fmt::format("{}/{}", receiver_path(r), output_names[receiver.outputs[i]]), traces[r][i],
               {traces[r][i].size()});
  }
  return file.bytes();
}

Traces read_traces(const Model& model, const Path& file) {
  const Hdf5Reader reader(file);
  Traces traces(model.receivers.size());
  for (size_t r = 0; r < traces.size(); ++r) {
    for (const size_t output : model.receivers[r].outputs) {
      const std::vector<double> values =
          reader.read<double>(fmt::format("{}/{}", receiver_path(r), output_names[output])).values;
      if (values.size() != model.iterations)
        refuse_input(file.string(), "it has {} iterations, and the model has {}", values.size(), model.iterations);
      traces[r].emplace_back(values.begin(), values.end());
    }
  }
  return traces;
}

std::string merged_file(const Model& model, const std::vector<Traces>& scan) {
  WEFT_EXPECTS(!scan.empty());
  Hdf5Writer file;
  add_header(file, model, model.iterations);
  for (size_t r = 0; r < model.receivers.size(); ++r) {
    const std::vector<size_t>& outputs = model.receivers[r].outputs;
    for (size_t i = 0; i < outputs.size(); ++i)
      file.add(fmt::format("{}/{}", receiver_path(r), output_names[outputs[i]]), merged(scan, r, i),
               {model.iterations, scan.size()});
  }
  return file.bytes();
}

Image scan_picture(const Model& model, const std::vector<Traces>& scan) {
  WEFT_EXPECTS(!scan.empty() && !model.receivers.empty());
  std::vector<Radargram> radargrams;
  for (const size_t output : model.receivers[0].outputs) {
    radargrams.push_back({{std::string(output_names[output]), std::array{"V/m", "A/m", "A"}[output / 3]},
                          merged(scan, 0, radargrams.size())});
  }
  return formats::scan_picture(radargrams, scan.size(), model.time_step, model.title.empty() ? "B-scan" : model.title);
}

}  // namespace weft::formats::gprmax
