// A beam search for the poles of a fit. The least squares have many local minima, so poles are added one at a time. To
// each of the few best models so far, each family of poles offers the member of a coarse grid that helps most, and then
// all the poles move downhill together. Each model is also tried without each of its poles. Nothing is random, so a
// table always gives the same fit.
#include "fdtd/fitting/pole_search.hpp"

#include <optional>

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

/// These were tuned on measured tables of gold, silver, aluminium, silicon and water.
constexpr size_t beam_width = 8;
constexpr size_t max_idle_rounds = 3;
constexpr int trial_iterations = 40;
constexpr int final_iterations = 200;

/// A pole that leaves the tolerance unmet must cut the error by this factor, or it is not worth its time.
constexpr double pole_gain = 0.8;

/// Above this relative error, a gain counts four times. The sharp edge of gold's absorption takes many poles, each of
/// which gains little.
constexpr double coarse_error = 0.005;

/// A resonance with little or no damping keeps this factor away from the band, so that sources hardly ring it.
constexpr double resonance_margin = 1.1;

using PoleFamily = std::vector<PoleShape>;

/// The logarithms of a parameter's bounds, and the number of values to try between them.
struct ParameterGrid {
  double least = 0;
  double most = 0;
  int count = 1;

  double value(int i) const { return least == most ? least : std::lerp(least, most, (i + 0.5) / count); }
};

ParameterGrid grid_between(double least, double most, int count) { return {std::log(least), std::log(most), count}; }

std::vector<PoleFamily> pole_families(const FitProblem& problem, double max_resonance) {
  using enum PoleShape::Kind;
  std::vector<PoleFamily> families;
  // The parameters start on their grids and stay between their ends, unless the frequency has wider bounds.
  const auto add = [&](PoleShape::Kind kind, ParameterGrid frequency, ParameterGrid damping,
                       std::optional<ParameterGrid> frequency_bounds = {}) {
    if (frequency.least > frequency.most) return;
    const ParameterGrid bounds = frequency_bounds.value_or(frequency);
    PoleFamily& family = families.emplace_back();
    for (int i = 0; i < frequency.count; ++i) {
      for (int j = 0; j < damping.count; ++j)
        family.push_back(
            {kind, {frequency.value(i), damping.value(j)}, {bounds.least, damping.least}, {bounds.most, damping.most}});
    }
  };
  const double low = problem.samples.front().frequency;
  const ParameterGrid undamped{-infinity, -infinity};
  const ParameterGrid damping = problem.is_lossless ? undamped : grid_between(1e-6, 10, 6);
  add(lorentz, grid_between(resonance_margin, max_resonance, 6), damping);
  add(lorentz, grid_between(low / 10, std::min(low / resonance_margin, max_resonance), 4), damping);
  add(drude, {}, problem.is_lossless ? undamped : grid_between(1e-6 * low, 10, 12));
  if (problem.is_lossless) return families;
  add(debye, grid_between(low / 10, 30, 8), {});
  // A resonance within the band must be too wide to hide between two samples.
  double gap = 0;
  for (size_t i = 1; i < problem.samples.size(); ++i)
    gap = std::max(gap, std::log(problem.samples[i].frequency / problem.samples[i - 1].frequency));
  add(lorentz, grid_between(low / resonance_margin, std::min(resonance_margin, max_resonance), 24),
      grid_between(std::clamp(2 * gap, 1e-4, 1.0), 4, 4), grid_between(low / 10, max_resonance, 1));
  return families;
}

/// Keeps the best few models, the best first.
std::vector<PoleModel> best_models(const FitProblem& problem, std::vector<PoleModel> models) {
  std::ranges::sort(models, {}, &PoleModel::rms_error);
  // Models with nearly the same error have found the same minimum.
  const auto is_same = [](const PoleModel& a, const PoleModel& b) { return b.rms_error < 1.01 * a.rms_error; };
  models.erase(std::unique(models.begin(), models.end(), is_same), models.end());
  models.resize(std::min(models.size(), beam_width));
  if (!models.empty()) models[0] = refine_poles(problem, models[0].poles, final_iterations);
  return models;
}

std::vector<PoleModel> with_another_pole(const FitProblem& problem, const std::vector<PoleModel>& beam,
                                         const std::vector<PoleFamily>& families) {
  std::vector<PoleModel> models;
  for (const PoleModel& model : beam) {
    for (const PoleFamily& family : families) {
      PoleModel best;
      for (const PoleShape& pole : family) {
        std::vector<PoleShape> poles = model.poles;
        poles.push_back(pole);
        if (PoleModel next = fit_strengths(problem, std::move(poles)); next.rms_error < best.rms_error)
          best = std::move(next);
      }
      if (best.rms_error < model.rms_error) models.push_back(refine_poles(problem, best.poles, trial_iterations));
    }
  }
  return best_models(problem, std::move(models));
}

std::vector<PoleModel> with_a_pole_less(const FitProblem& problem, const std::vector<PoleModel>& beam) {
  std::vector<PoleModel> models;
  for (const PoleModel& model : beam) {
    for (std::ptrdiff_t n = 0; n < std::ssize(model.poles); ++n) {
      std::vector<PoleShape> poles = model.poles;
      poles.erase(poles.begin() + n);
      models.push_back(refine_poles(problem, std::move(poles), trial_iterations));
    }
  }
  return best_models(problem, std::move(models));
}

/// Whether a pulse over the band may set a pole ringing, so that the fields take long to decay.
bool may_ring(const PoleShape& pole) {
  return pole.kind == PoleShape::Kind::lorentz && pole.frequency() < 1.5 && pole.damping() < 0.01 * pole.frequency();
}

/// A lower rank is better. Any model that meets the tolerance comes before all that do not.
std::array<double, 3> rank_of(const PoleModel& model) {
  const double poles = real(model.poles.size());
  const double ringing = real(std::ranges::count_if(model.poles, may_ring));
  if (model.max_error <= 1) return {poles, ringing, model.rms_error};
  const double coarseness = std::max(model.relative_error / coarse_error, 1.0);
  return {infinity, 0, model.rms_error * std::pow(coarseness, 3) / std::pow(pole_gain, poles + ringing / 4)};
}

}  // namespace

PoleModel search_poles(const FitProblem& problem, size_t max_poles, double max_resonance) {
  const std::vector<PoleFamily> families = pole_families(problem, max_resonance);
  std::vector<PoleModel> beam{fit_strengths(problem, {})};
  PoleModel best = beam[0];
  const auto improves = [&](const std::vector<PoleModel>& models) {
    const auto found = std::ranges::min_element(models, {}, rank_of);
    if (found == models.end() || !(rank_of(*found) < rank_of(best))) return false;
    best = *found;
    return true;
  };
  // A pole can drive out an earlier one, so there may be more rounds than poles.
  for (size_t round = 0, idle_rounds = 0; round < max_poles + 2 && idle_rounds < max_idle_rounds && best.max_error > 1;
       ++round) {
    std::erase_if(beam, [&](const PoleModel& model) { return model.poles.size() >= max_poles; });
    beam = with_another_pole(problem, beam, families);
    idle_rounds = improves(beam) ? 0 : idle_rounds + 1;
    // An early pole may have stood in for those that came later.
    std::vector<PoleModel> fewer = with_a_pole_less(problem, beam);
    while (improves(fewer)) fewer = with_a_pole_less(problem, fewer);
  }
  return best;
}

}  // namespace weft::fdtd
