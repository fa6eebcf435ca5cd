#include <weft/formats/differentiable_scene.hpp>

#include "scenes/fdtd/fdtd_file.hpp"
#include "scenes/fdtd/keys/fdtd_keys.hpp"
#include "scenes/fdtd/named_results.hpp"
#include "scenes/jobs.hpp"

namespace weft::formats {
namespace {

FdtdFile fdtd_file_of(const SceneSource& source) {
  const Description description = describe_source(source);
  if (std::get<Entry::Table>(description.root.data).keys != keys::fdtd_scene().table.get())
    description.root.refuse("needs the key 'fdtd'");
  return make_fdtd(description);
}

/// Undoes the order of `s_parameter_records`.
std::vector<std::complex<double>> in_matrix_order(const Table& rows, const fdtd::SMatrix& matrix) {
  std::vector<std::complex<double>> values(matrix.values.size());
  const size_t series = matrix.excited.size() * matrix.ports.size();
  for (const Table::Column& column : rows.columns) {
    if ((column.name != "re" && column.name != "im") || column.values.size() != values.size())
      refuse_input("sensitivities", "those of the S-parameters must be whole columns 're' and 'im'");
    for (size_t row = 0; row < values.size(); ++row) {
      values[row % series * matrix.frequencies.size() + row / series] +=
          column.name == "re" ? std::complex(column.values[row]) : std::complex(0.0, column.values[row]);
    }
  }
  return values;
}

}  // namespace

struct DifferentiableScene::State {
  FdtdFile file;
  std::optional<fdtd::DifferentiableRun> run{};
};

DifferentiableScene::DifferentiableScene(const Device& device, const SceneSource& source,
                                         const std::function<bool()>& may_go_on)
    : state_(std::make_unique<State>(State{fdtd_file_of(source)})) {
  const fdtd::RunOptions options{[=](const fdtd::Progress&) { return may_go_on(); }};
  state_->file.origins.located([&] { state_->run.emplace(device, std::move(state_->file.scene), options); });
}

DifferentiableScene::DifferentiableScene(DifferentiableScene&&) noexcept = default;
DifferentiableScene& DifferentiableScene::operator=(DifferentiableScene&&) noexcept = default;
DifferentiableScene::~DifferentiableScene() = default;

const fdtd::Scene& DifferentiableScene::scene() const { return state_->run.value().scene(); }

NamedResults DifferentiableScene::results() const {
  return named_results(scene(), std::make_shared<const fdtd::Results>(state_->run.value().results()));
}

std::vector<std::string> DifferentiableScene::warnings() const {
  std::vector<std::string> lines;
  for (const auto& [place, text] : state_->file.warnings) lines.push_back(fmt::format("{}: {}", place, text));
  for (const auto& [place, text] : state_->run.value().results().notes)
    lines.push_back(fmt::format("{}: {}", state_->file.origins.place_of(place), text));
  return lines;
}

fdtd::Gradient DifferentiableScene::gradient(fdtd::Sensitivities sensitivities) {
  fdtd::DifferentiableRun& run = state_->run.value();
  if (const std::optional<fdtd::SMatrix>& matrix = run.results().s_parameters) {
    if (sensitivities.tables.contains("impedance"))
      refuse_input("sensitivities",
                   "the objective depends on the table of impedances; work them out from the S-parameters");
    if (const auto rows = sensitivities.tables.extract("s_parameters"))
      sensitivities.s_parameters = in_matrix_order(rows.mapped(), *matrix);
  }
  return state_->file.origins.located([&] { return run.gradient(sensitivities); });
}

}  // namespace weft::formats
