// Modes vary smoothly with the frequency. So a long list of frequencies is served by solves at 5, 9, 17 or 33 Chebyshev
// points of the second kind, each set of which holds the one before, until their interpolant has converged.
#include "fdtd/modes/mode_sweep.hpp"

#include <deque>
#include <mutex>

#include "fdtd/math/chebyshev.hpp"
#include "fdtd/structure/media.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::fdtd {
namespace {

/// So many further modes are solved for, as they may cross the wanted ones within the band.
constexpr size_t spare_modes = 2;

/// A factorisation for this many unknowns takes a minute and several gigabytes.
constexpr size_t max_unknowns = 1'000'000;

constexpr size_t max_cached_bytes = 256 << 20;

/// Returns the modes among `candidates` that continue those of a neighbouring frequency, with their signs.
std::vector<GuidedMode> continued(const std::vector<GuidedMode>& before, std::vector<GuidedMode> candidates,
                                  const std::vector<double>& areas) {
  std::vector<GuidedMode> next;
  for (const GuidedMode& mode : before) {
    const auto likeness = [&](const GuidedMode& other) {
      Complex product;
      double square = 0;
      for (size_t i = 0; i < areas.size(); ++i) {
        product += areas[i] * std::conj(mode.g[i]) * other.g[i];
        square += areas[i] * std::norm(other.g[i]);
      }
      return product / std::sqrt(square);
    };
    const auto best =
        std::ranges::max_element(candidates, {}, [&](const auto& each) { return std::abs(likeness(each)); });
    const double sign = likeness(*best).real() < 0 ? -1 : 1;
    next.push_back(std::move(*best));
    candidates.erase(best);
    for (const auto field : GuidedMode::fields) scale_by(next.back().*field, sign);
  }
  return next;
}

SectionStretch stretch_of(const YeeGrid& grid, const CrossSection& section, double frequency, double time_step,
                          const PmlSettings& pml) {
  SectionStretch stretch;
  for (u32 a = 0; a < 3; ++a) {
    for (const bool half : {false, true}) {
      for (const size_t node : section.line(a, half).nodes)
        stretch[a][half ? 1 : 0].push_back(
            a == section.normal ? 1 : pml_stretch(grid, a, node, half, frequency, time_step, pml));
    }
  }
  return stretch;
}

/// Gives `all` just the wanted frequencies, and solves for those that it lacks.
template <class ByFrequency, class Solve>
void solve_missing(ByFrequency& all, const std::vector<double>& wanted, detail::ThreadPool& pool, const Solve& solve) {
  ByFrequency earlier = std::exchange(all, {});
  for (const double frequency : wanted) all[frequency] = std::move(earlier[frequency]);
  pool.run(static_cast<u32>(wanted.size()), [&](u32 first, u32 end) {
    for (const double frequency : std::span(wanted).subspan(first, end - first)) {
      if (all.at(frequency).empty()) all.at(frequency) = solve(frequency);
    }
  });
}

/// The latest sweeps, for all threads.
class SweepCache {
 public:
  std::shared_ptr<const ModeSweep> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found != entries_.end() ? found->sweep : nullptr;
  }

  void add(std::string key, const std::shared_ptr<const ModeSweep>& sweep, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    entries_.push_front({key.size() + bytes, std::move(key), sweep});
    size_t kept = 0;
    std::erase_if(entries_,
                  [&](const Entry& each) { return (kept += each.bytes) > max_cached_bytes && each.sweep != sweep; });
  }

 private:
  struct Entry {
    size_t bytes;
    std::string key;
    std::shared_ptr<const ModeSweep> sweep;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace

ModeSweep::ByFrequency ModeSweep::tracked(const ByFrequency& solved, size_t count, const std::vector<double>& areas) {
  const auto middle = std::next(solved.begin(), std::ssize(solved) / 2);
  ByFrequency all{*middle};
  all.begin()->second.resize(count);
  for (auto at = std::next(middle); at != solved.end(); ++at)
    all.emplace(at->first, continued(all.rbegin()->second, at->second, areas));
  for (auto at = std::make_reverse_iterator(middle); at != solved.rend(); ++at)
    all.emplace(at->first, continued(all.begin()->second, at->second, areas));
  return all;
}

/// The last Chebyshev coefficient is an alternating sum of the values, and the error is smaller still.
bool ModeSweep::is_resolved() const {
  constexpr double max_last_coefficient = 3e-4;
  const std::vector<GuidedMode>& first = modes_.begin()->second;
  for (size_t mode = 0; mode < first.size(); ++mode) {
    for (const auto field : {&GuidedMode::e, &GuidedMode::g, &GuidedMode::area_e, &GuidedMode::area_g}) {
      ComplexVector last((first[mode].*field).size());
      for (size_t i = 0; const auto& each : modes_)
        add_scaled(last, barycentric_weight(i++, modes_.size()) / real(modes_.size() - 1), each.second[mode].*field);
      if (!(largest_magnitude(last) < max_last_coefficient * largest_magnitude(first[mode].*field))) return false;
    }
  }
  return true;
}

size_t ModeSweep::bytes() const {
  const std::vector<GuidedMode>& first = modes_.begin()->second;
  return modes_.size() * first.size() * 5 * first[0].e.size() * sizeof(Complex);
}

struct ModeSweep::Task {
  const YeeGrid& grid;
  const CrossSection& section;
  const SectionMedia& media;                      ///< These are of the part outside the PML.
  const std::optional<SectionMedia>& open_media;  ///< These are of the whole, if it runs into a PML.
  const PmlSettings& pml;
  const std::vector<double>& frequencies;
  size_t count;
  const Subject& subject;

  const CrossSection& inner() const { return section.without_pml ? *section.without_pml : section; }
  SectionStretch stretch(double frequency) const { return stretch_of(grid, section, frequency, media.time_step, pml); }

  std::string key() const {
    std::string key = media.key();
    if (open_media) {
      key += open_media->key();
      for (const auto& axis : stretch(frequencies[0])) {
        for (const Complex& factor : axis[1]) append_bytes(key, factor);
      }
    }
    append_bytes(key, count);
    for (const double frequency : frequencies) append_bytes(key, frequency);
    return key;
  }

  std::vector<GuidedMode> boxed_modes(double frequency) const {
    std::vector<GuidedMode> modes = solve_modes(inner(), media, frequency, count + spare_modes);
    if (modes.size() < count)
      subject.refuse("needs {} mode{}, and its plane has only {} at {:g} Hz. Is it too small, or in a conductor?",
                     count, count == 1 ? "" : "s", modes.size(), frequency);
    return modes;
  }

  std::vector<GuidedMode> open_modes(double frequency, const std::vector<GuidedMode>& boxed) const {
    std::vector<GuidedMode> modes;
    for (const GuidedMode& each : boxed) {
      std::optional<GuidedMode> mode = continue_through_pml(section, *open_media, stretch(frequency), frequency, each);
      if (!mode)
        subject.refuse(
            "has a mode {} that only the rim of its plane guides, at {:g} Hz. Ask for fewer modes, or keep "
            "the plane inside the guide's walls",
            modes.size(), frequency);
      modes.push_back(std::move(*mode));
    }
    return modes;
  }
};

ModeSweep ModeSweep::solved(const Task& task, u32 threads) {
  detail::ThreadPool pool(std::min(threads, static_cast<u32>(max_unknowns / task.section.edge_count())));
  const std::vector<double>& frequencies = task.frequencies;
  ModeSweep sweep;
  ByFrequency unsorted;
  for (size_t points = 5;; points = 2 * points - 1) {
    const bool is_direct = points >= frequencies.size() || points > 33;
    const std::vector<double> wanted =
        is_direct ? frequencies : chebyshev_points({frequencies.front(), frequencies.back()}, points);
    solve_missing(unsorted, wanted, pool, [&](double frequency) { return task.boxed_modes(frequency); });
    ByFrequency boxed = tracked(unsorted, task.count, task.inner().areas());
    if (task.open_media) {
      solve_missing(sweep.modes_, wanted, pool,
                    [&](double frequency) { return task.open_modes(frequency, boxed.at(frequency)); });
    } else {
      sweep.modes_ = std::move(boxed);
    }
    if (is_direct || sweep.is_resolved()) return sweep;
  }
}

std::shared_ptr<const ModeSweep> ModeSweep::of(const Structure& structure, const CrossSection& section,
                                               std::vector<double> frequencies, size_t count, double time_step,
                                               const Subject& subject, u32 threads, const PmlSettings& pml) {
  if (section.edge_count() > max_unknowns)
    subject.refuse("has {} edges in its plane, and the mode solver takes at most {}: make the plane smaller",
                   section.edge_count(), max_unknowns);
  std::ranges::sort(frequencies);
  frequencies.erase(std::ranges::unique(frequencies).begin(), frequencies.end());
  if (frequencies.back() >= 0.49 / time_step)
    subject.refuse("asks for {:g} Hz, which is too high for a time step of {:g} s", frequencies.back(), time_step);
  const CrossSection& inner = section.without_pml ? *section.without_pml : section;
  const SectionMedia media(structure, inner, time_step, threads);
  if (media.has_tilted_crystal)
    subject.refuse("crosses a crystal that has no principal axis along the guide, whose modes it cannot find");
  std::optional<SectionMedia> open_media;
  if (section.without_pml) open_media.emplace(structure, section, time_step, threads);
  const Task task{structure.grid, section, media, open_media, pml, frequencies, count, subject};
  static SweepCache cache;
  std::string key = task.key();
  if (std::shared_ptr<const ModeSweep> known = cache.find(key)) return known;
  const auto sweep = std::make_shared<const ModeSweep>(solved(task, threads));
  cache.add(std::move(key), sweep, sweep->bytes());
  return sweep;
}

GuidedMode ModeSweep::at(double frequency, size_t mode) const {
  if (const auto found = modes_.find(frequency); found != modes_.end()) return found->second[mode];
  std::vector<double> points;
  for (const auto& each : modes_) points.push_back(each.first);
  const std::vector<double> weights = lagrange_weights(points, frequency);
  GuidedMode sum;
  for (size_t i = 0; i < points.size(); ++i) {
    const GuidedMode& known = modes_.at(points[i])[mode];
    for (const auto field : GuidedMode::fields) {
      (sum.*field).resize((known.*field).size());
      add_scaled(sum.*field, weights[i], known.*field);
    }
    sum.wavenumber += weights[i] * known.wavenumber * known.wavenumber;
    sum.group_index += weights[i] * known.group_index * known.wavenumber;
  }
  // K² and K dK/dk stay smooth near a cutoff, as K does not.
  sum.wavenumber = std::sqrt(sum.wavenumber);
  if (sum.wavenumber.real() + sum.wavenumber.imag() < 0) sum.wavenumber = -sum.wavenumber;
  sum.group_index /= sum.wavenumber;
  return sum;
}

}  // namespace weft::fdtd
