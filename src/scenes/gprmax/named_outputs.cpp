#include "scenes/fdtd/named_results.hpp"
#include "scenes/gprmax/outputs.hpp"

namespace weft::formats::gprmax {

NamedResults named_outputs(const Model& model, size_t trace, const std::shared_ptr<const fdtd::Results>& results) {
  NamedResults named;
  Table::Column times{"time_s", {}};
  for (size_t n = 0; n <= results->steps; ++n) times.values.push_back(static_cast<double>(n) * model.time_step);
  const Traces traces = receiver_traces(model, trace, *results);
  for (size_t r = 0; r < traces.size(); ++r) {
    Table table{{times}};
    for (size_t i = 0; i < traces[r].size(); ++i)
      table.columns.push_back(
          {std::string(output_names[model.receivers[r].outputs[i]]), {traces[r][i].begin(), traces[r][i].end()}});
    named[fmt::format("rx{}", r + 1)] = records_of(table);
  }
  for (size_t i = 0, lines = 0; i < model.sources.size(); ++i) {
    if (model.sources[i].type == SourceType::line)
      named[fmt::format("tl{}", ++lines)] = records_of(results->table(Model::line_name(i)));
  }
  for (const View& view : model.snapshots) {
    const std::string name = named.contains(view.name) ? Model::snapshot_name(view) : view.name;
    named[name] = std::shared_ptr<const fdtd::Frames>(results, &results->frames(Model::snapshot_name(view)));
  }
  return named;
}

}  // namespace weft::formats::gprmax
