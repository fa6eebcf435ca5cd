#include "ir/wgsl/stage_interface.hpp"

#include <fmt/format.h>

#include "base/contract.hpp"

namespace weft::ir {
namespace {

std::string attributes(const Port& port, u32& location) {
  switch (port.kind) {
    // Two draws of one mesh then give the same depths, even if their fragment functions differ.
    case Port::Kind::position:
      return port.variable->space == Space::output ? "@builtin(position) @invariant" : "@builtin(position)";
    case Port::Kind::depth: return "@builtin(frag_depth)";
    case Port::Kind::flat: return fmt::format("@location({}) @interpolate(flat)", location++);
    case Port::Kind::smooth:
    case Port::Kind::color: return fmt::format("@location({})", location++);
  }
  internal_error("there is no port of kind {}", static_cast<int>(port.kind));
}

}  // namespace

StageInterface::StageInterface(const Module& module, Names& names) {
  const auto declared = [&](const Port& port) {
    return fmt::format("{}: {}", names.add(port.variable.get(), port.variable->name), short_name(port.variable->type));
  };
  u32 location = 0;
  for (const Port& port : module.inputs) parameters.push_back(attributes(port, location) + ' ' + declared(port));
  if (module.outputs.empty()) return;

  result_type = names.add(&module.outputs, "Output");
  result_struct = fmt::format("struct {} {{\n", result_type);
  std::vector<std::string> returned;
  location = 0;
  for (const Port& port : module.outputs) {
    const std::string member = declared(port);
    result_struct += fmt::format("  {} {},\n", attributes(port, location), member);
    first_lines += fmt::format("  var {};\n", member);
    returned.push_back(names.of(port.variable.get()));
  }
  result_struct += "}\n\n";
  last_line = fmt::format("  return {}({});\n", result_type, fmt::join(returned, ", "));
}

}  // namespace weft::ir
