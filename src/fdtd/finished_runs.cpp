#include "fdtd/finished_runs.hpp"

#include <set>

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

void persist_result(Archive& archive, Table& table) {
  u64 count = table.columns.size();
  archive(count);
  for (size_t i = 0; i < count; ++i) {
    if (i == table.columns.size()) table.columns.emplace_back();
    archive(table.columns[i].name, table.columns[i].values);
    archive.expect(table.columns[i].values.size() == table.rows());
  }
  archive.expect(count != 0);
}

template <class T>
void persist_result(Archive& archive, FieldSeries<T>& series) {
  Lattice& lattice = series.lattice;
  archive(lattice.origin, lattice.step, lattice.size, series.components, series.at, series.values);
  double count = real(series.components.size()) * real(series.at.size());
  for (size_t a = 0; a < 3; ++a) {
    archive(lattice.planes[a]);
    archive.expect(lattice.planes[a].empty() || lattice.planes[a].size() == lattice.size[a] + 1);
    count *= real(lattice.size[a]);
  }
  const auto is_known = [](Component each) { return each >= Component::ex && each <= Component::hz; };
  archive.expect(real(series.values.size()) == count && std::ranges::all_of(series.components, is_known));
}

void persist_monitors(Archive& archive, decltype(Results::monitors)& monitors) {
  std::vector<std::string> names;
  for (const auto& each : monitors) names.push_back(each.first);
  archive(names);
  for (const std::string& name : names) {
    auto& result = monitors[name];
    u64 kind = result.index();
    archive(kind);
    if (archive.is_loading() && kind == 1) result = Frames();
    if (archive.is_loading() && kind == 2) result = Phasors();
    archive.expect(kind == result.index());
    std::visit([&](auto& each) { persist_result(archive, each); }, result);
  }
}

}  // namespace

Results summed_up(std::span<const Results> runs) {
  Results all{.ending = runs[0].ending};
  std::set<std::pair<std::string, std::string>> noted;
  for (const Results& own : runs) {
    if (own.level > all.level || own.ending == Ending::unfinished) all.ending = own.ending;
    all.level = std::max(all.level, own.level);
    all.steps += own.steps;
    all.seconds += own.seconds;
    for (const Note& note : own.notes) {
      if (noted.emplace(note.place, note.text).second) all.notes.push_back(note);
    }
  }
  return all;
}

void persist_run(Archive& archive, Results& results) {
  u64 notes = results.notes.size();
  archive(results.ending, results.steps, results.seconds, results.level, notes);
  archive.expect(results.ending >= Ending::duration && results.ending <= Ending::steady);
  for (size_t i = 0; i < notes; ++i) {
    if (i == results.notes.size()) results.notes.emplace_back();
    archive(results.notes[i].place, results.notes[i].text);
  }
  persist_monitors(archive, results.monitors);
}

}  // namespace weft::fdtd
