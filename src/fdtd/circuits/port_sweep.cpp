#include "fdtd/circuits/port_sweep.hpp"

#include <set>

#include "fdtd/finished_runs.hpp"
#include "fdtd/modes/mode_port.hpp"

namespace weft::fdtd {
namespace {

void append_s_column(SMatrix& matrix, const Table& column) {
  for (size_t port = 0; port < matrix.ports.size(); ++port) {
    for (size_t f = 0; f < column.rows(); ++f)
      matrix.values.emplace_back(column.columns[1 + 2 * port].values[f], column.columns[2 + 2 * port].values[f]);
  }
}

}  // namespace

std::vector<size_t> Scene::excited_ports() const {
  if (!s_parameters) return {};
  const std::set<std::string_view> wanted(s_parameters->excite.begin(), s_parameters->excite.end());
  std::vector<size_t> excited;
  const std::vector<std::string> names = port_names();
  for (size_t i = 0; i < names.size(); ++i) {
    if (wanted.empty() || wanted.contains(names[i])) excited.push_back(i);
  }
  return excited;
}

std::vector<std::string> Scene::result_names(const std::string& monitor) const {
  std::vector<std::string> names;
  const std::vector<std::string> of_ports = s_parameters ? port_names() : names;
  for (const size_t port : excited_ports()) names.push_back(monitor + '_' + of_ports[port]);
  return names.size() > 1 ? names : std::vector{monitor};
}

PortSweep::PortSweep(const Scene& scene)
    : matrix_{.frequencies = scene.s_parameters.value().frequencies,
              .ports = scene.port_names(),
              .excited = scene.excited_ports()} {
  for (const PortChannel& channel : port_channels(scene)) {
    const auto* lumped = std::get_if<LumpedPort>(&scene.ports[channel.port]);
    matrix_.resistances.push_back(lumped != nullptr ? lumped->resistance : 0);
  }
  for (const Monitor& monitor : scene.monitors) result_names_[name_of(monitor)] = scene.result_names(name_of(monitor));
  for (const Source& source : scene.sources) {
    if (const auto* line = std::get_if<TransmissionLine>(&source))
      result_names_[line->name] = scene.result_names(line->name);
  }
  ByteArchive names;
  names(matrix_.ports, matrix_.excited);
  for (auto& each : result_names_) names(each.second);
  fingerprint_ = detail::checksum_of(std::as_bytes(std::span(names.saved)));
}

Results PortSweep::joined() && {
  WEFT_EXPECTS(!done_.empty() && done_.size() <= runs());
  Results all = summed_up(done_);
  for (size_t run = 0; run < done_.size(); ++run) {
    for (auto& [name, result] : done_[run].monitors) {
      if (name == s_column_name) append_s_column(matrix_, std::get<Table>(result));
      if (name != s_column_name) all.monitors.emplace(result_names_.at(name)[run], std::move(result));
    }
  }
  matrix_.excited.resize(done_.size());
  // Only rank 0 has the values.
  if (!matrix_.values.empty()) all.s_parameters = std::move(matrix_);
  return all;
}

void PortSweep::persist(Archive& archive) {
  u64 count = done_.size();
  archive(count);
  archive.expect(count < runs());
  done_.resize(count);
  for (Results& results : done_) {
    persist_run(archive, results);
    archive.expect(results.monitors.empty() || results.monitors.size() == result_names_.size() + 1);
    for (const auto& [name, result] : results.monitors) {
      const auto* column = std::get_if<Table>(&result);
      archive.expect(name != s_column_name ? result_names_.contains(name)
                                           : column != nullptr && column->rows() == matrix_.frequencies.size() &&
                                                 column->columns.size() == 1 + 2 * matrix_.ports.size());
    }
  }
}

}  // namespace weft::fdtd
