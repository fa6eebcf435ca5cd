#pragma once

#include <map>
#include <weft/fdtd.hpp>

#include "scenes/gprmax/commands.hpp"

namespace weft::formats::gprmax {

/// gprMax numbers the materials of fractal boxes and of geometry files in 16 bits.
inline constexpr size_t max_materials = 32'767;

/// The materials that some commands define, in their order.
class Materials {
 public:
  struct Entry {
    fdtd::Material material;
    std::string place;
  };

  /// `entries` starts with `built_in`.
  Materials(const std::vector<Command>& commands, std::vector<Entry> built_in);

  std::vector<Entry> entries;

  /// Adds a material under its own name, and returns false if that name is taken.
  bool add(Entry entry);

  /// Returns null if no material has that name.
  Entry* find(const std::string& name);

  /// Returns the material that a word of a command names.
  Entry& named(const Command& command, size_t word);

 private:
  void add(const Command& command);
  void add_poles(const Command& command);

  std::map<std::string, size_t> numbers_;
};

/// Returns the lines that define a material, with all the digits of its values.
std::string commands_for(const fdtd::Material& material);

}  // namespace weft::formats::gprmax
