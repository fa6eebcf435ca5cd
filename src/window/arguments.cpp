#include <CLI/CLI.hpp>
#include <weft/window.hpp>

#include "base/fail.hpp"

namespace weft {

WindowOptions with_arguments(WindowOptions options, int argc, const char* const* argv) {
  constexpr std::string_view usage = "--frames N, --out FILE.png, --size WIDTHxHEIGHT, --frame-rate R and --controls";
  CLI::App app;
  std::array size{options.size.x, options.size.y};
  app.add_option("--frames", options.frames)->check(CLI::Range(1, std::numeric_limits<int>::max()));
  app.add_option("--out", options.out);
  app.add_option("--size", size)->delimiter('x');
  app.add_option("--frame-rate", options.frame_rate);
  app.add_flag("--controls", options.writes_controls);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fail("the program takes {}", usage);
  } catch (const CLI::Error& error) {
    refuse_input("the arguments", "{}. It takes {}", error.what(), usage);
  }
  options.size = {size[0], size[1]};
  return options;
}

}  // namespace weft
