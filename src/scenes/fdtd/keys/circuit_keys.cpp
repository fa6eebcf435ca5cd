#include <weft/fdtd/circuits.hpp>

#include "scenes/fdtd/keys/fdtd_keys.hpp"

namespace weft::formats::keys {
namespace {

// clang-format off
SharedKeys terminal_keys() {
  static const SharedKeys keys = shared({"Terminals", "A lumped port or element lies on a line, a face or a box", {
    required("from", point(), "One end, or one corner"),
    required("to", point(), "The other end, or the opposite corner. It is a port's positive side"),
    optional("axis", axis(), "The direction of the current. By default it is the one in which the part joins conductors"),
  }});
  return keys;
}

}  // namespace

ValueType fdtd_port() {
  return typed({"Port", "Each entry of `[[fdtd.ports]]` is a [port](fdtd-circuits.md#ports)", {
    required("name", text(), "It names the port in results"),
  }}, {
    {"lumped", "A resistance, with a generator in series while it is excited", {
      optional("resistance", number(quantities::resistance), fdtd::LumpedPort().resistance,
               "Its own resistance, to which its S-parameters are referred"),
      optional("frequencies", series("Range of frequencies", quantities::frequency),
               "In a scene with no S-parameters, it gives what it receives at these frequencies, and not in every step"),
    }, {terminal_keys()}},
    {"mode", "A plane across a guide, whose [modes](fdtd-modes.md#mode-ports) are the port's waves", {
      required("direction", signed_axis(), "The way into the device"),
      optional("modes", whole(1, 64), fdtd::ModePort().modes, "The number of its modes. The second is `NAME@1`"),
    }, {box_keys()}},
  });
}

ValueType fdtd_element() {
  using fdtd::Topology;
  return table({"Element", "Each entry of `[[fdtd.elements]]` has one or more of a resistor, an inductor and a capacitor", {
    optional("name", text(), "It names the element in messages"),
    optional("resistance", number(quantities::resistance), "The resistor's value"),
    optional("inductance", number(quantities::inductance), "The inductor's value"),
    optional("capacitance", number(quantities::capacitance), "The capacitor's value"),
    optional("topology", choice<Topology>({{"series", Topology::series}, {"parallel", Topology::parallel}}),
             fdtd::LumpedElement().topology, "How those that it has are joined"),
  }, {terminal_keys()}});
}

ValueType fdtd_s_parameters() {
  return table({"S-parameters", "The table `[fdtd.s_parameters]` makes one run for each excited port", {
    optional("excite", one_or_list(text()), "The names of the ports that are excited. By default all are"),
  }, {spectrum_keys()}});
}
// clang-format on

}  // namespace weft::formats::keys
