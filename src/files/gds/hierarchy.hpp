#pragma once

#include <map>

#include "files/gds/library.hpp"

namespace weft::formats::gds {

/// Which cells of a library place which. It refers to the library, and its errors are `InputError`s at the file.
class Hierarchy {
 public:
  /// Refuses two cells of one name, and cells that place each other in a loop.
  Hierarchy(const Library& library, const Path& file);

  /// Returns the cell with a name, or with none the one top cell.
  const Cell& choose(std::string_view name) const;

  /// Returns a cell and all that it places at any depth, each after those that it places itself. Refuses a reference
  /// among them to a cell that the library lacks.
  std::vector<const Cell*> cells_under(const Cell& top) const;

  /// Returns null if the library has no such cell.
  const Cell* find(std::string_view name) const;

 private:
  std::vector<const Cell*> bottom_up(const std::vector<const Cell*>& roots) const;

  std::string file_;
  std::map<std::string_view, const Cell*> cells_;
};

/// Joins words for a message. Of a long list, it gives the first ones and the count of the rest.
std::string short_list(const std::vector<std::string>& words);

}  // namespace weft::formats::gds
