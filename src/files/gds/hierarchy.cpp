#include "files/gds/hierarchy.hpp"

#include <algorithm>

namespace weft::formats::gds {

std::string short_list(const std::vector<std::string>& words) {
  const size_t shown = std::min<size_t>(words.size(), 20);
  std::string list = fmt::format("{}", fmt::join(std::span(words).first(shown), ", "));
  if (shown < words.size()) list += fmt::format(" and {} more", words.size() - shown);
  return list;
}

Hierarchy::Hierarchy(const Library& library, const Path& file) : file_(file.string()) {
  if (library.cells.empty()) refuse_input(file_, "the layout has no cells");
  std::vector<const Cell*> all;
  for (const Cell& cell : library.cells) {
    if (!cells_.emplace(cell.name, &cell).second)
      refuse_input(file_, "the layout has two cells named {}", in_quotes(cell.name));
    all.push_back(&cell);
  }
  bottom_up(all);
}

const Cell* Hierarchy::find(std::string_view name) const {
  const auto found = cells_.find(name);
  return found == cells_.end() ? nullptr : found->second;
}

const Cell& Hierarchy::choose(std::string_view name) const {
  if (const Cell* named = find(name)) return *named;
  std::set<std::string_view> placed;
  for (const auto& [own_name, cell] : cells_) {
    for (const Reference& reference : cell->references) placed.insert(reference.name);
  }
  const Cell* top = nullptr;
  std::vector<std::string> tops;
  std::vector<std::string> others;
  for (const auto& [own_name, cell] : cells_) {
    const bool is_top = !placed.contains(own_name);
    (is_top ? tops : others).push_back(in_quotes(own_name));
    if (is_top) top = cell;
  }
  if (!name.empty()) {
    tops.insert(tops.end(), others.begin(), others.end());
    refuse_input(file_, "the layout has no cell {}. It has {}", in_quotes(name), short_list(tops));
  }
  if (tops.size() != 1)
    refuse_input(file_, "the layout has {} top cells, so 'cell_name' must choose one: {}", tops.size(),
                 short_list(tops));
  return *top;
}

std::vector<const Cell*> Hierarchy::cells_under(const Cell& top) const {
  std::vector<const Cell*> cells = bottom_up({&top});
  for (const Cell* cell : cells) {
    for (const Reference& reference : cell->references) {
      if (find(reference.name) == nullptr)
        refuse_input(file_, "the cell {} places the cell {}, which is not in the file", in_quotes(cell->name),
                     in_quotes(reference.name));
    }
  }
  return cells;
}

/// This search keeps a stack of its own, as a file may nest its cells to any depth.
std::vector<const Cell*> Hierarchy::bottom_up(const std::vector<const Cell*>& roots) const {
  std::vector<const Cell*> order;
  std::map<const Cell*, bool> is_finished;
  std::vector<std::pair<const Cell*, size_t>> open;  // Each has the count of its references that have been followed.
  const auto enter = [&](const Cell* cell) {
    const auto [entry, is_new] = is_finished.try_emplace(cell, false);
    if (is_new) open.emplace_back(cell, 0);
    if (is_new || entry->second) return;
    std::vector<std::string> loop;
    for (const auto& [holder, followed] : open) {
      if (holder == cell || !loop.empty()) loop.push_back(in_quotes(holder->name));
    }
    if (loop.size() == 1) refuse_input(file_, "the layout has a loop: the cell {} places itself", loop[0]);
    refuse_input(file_, "the layout has a loop of cells that place each other: {}", short_list(loop));
  };
  for (const Cell* root : roots) {
    for (enter(root); !open.empty();) {
      auto& [cell, followed] = open.back();
      if (followed == cell->references.size()) {
        is_finished[cell] = true;
        order.push_back(cell);
        open.pop_back();
      } else if (const Cell* placed = find(cell->references[followed++].name)) {
        enter(placed);
      }
    }
  }
  return order;
}

}  // namespace weft::formats::gds
