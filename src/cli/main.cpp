#include <dlfcn.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <weft/formats/scene_text.hpp>
#include <weft/formats/sweep.hpp>

#include "base/machine.hpp"
#include "cli/launch.hpp"
#include "cli/progress_bar.hpp"
#include "cli/signals.hpp"
#include "cli/viewer.hpp"
#include "files/text.hpp"

namespace weft::cli {
namespace {

enum Status { done, failed, bad_input };

struct Request {
  std::string file;
  std::string device;
  formats::JobOptions options;
  std::vector<std::string> sweeps;
  bool has_checkpoint_interval = false;
  std::optional<std::string> copy;  ///< Where `check` writes the scene.
};

/// With no control character but the line breaks.
void print_lines(std::ostream& stream, std::string_view text) {
  for (const std::string_view line : formats::split_lines(text)) stream << formats::valid_utf8(line) << '\n';
  stream << std::flush;
}

Device open_device(const Request& request, DeviceOptions options) {
  const char* from_environment = std::getenv("WEFT_DEVICE");
  const bool is_chosen = !request.device.empty() || (from_environment != nullptr && *from_environment != '\0');
  options.name = is_chosen ? request.device : "fastest";
  try {
    return Device::open(options);
  } catch (const Error& error) {
    throw InputError(request.device.empty() ? "WEFT_DEVICE" : "--device", error.what());
  }
}

/// The viewer's library lies beside Weft's others.
decltype(&weft_view) load_viewer() {
  Dl_info formats_library{};
  dladdr(reinterpret_cast<void*>(&formats::scene_schema), &formats_library);
  const formats::Path file = formats::Path(formats_library.dli_fname).replace_filename(WEFT_VIEWER);
  void* const library = dlopen(file.c_str(), RTLD_NOW);
  void* const entry = library != nullptr ? dlsym(library, "weft_view") : nullptr;
  if (entry == nullptr)
    refuse_input("weft view", "it cannot open a window here ({}). `weft run` draws pictures with no window", dlerror());
  return reinterpret_cast<decltype(&weft_view)>(entry);
}

enum class Action { run, check, view };

Status act_on(Request request, Action action, const Launch& launch) {
  request.options.team = launch.team();
  if (action == Action::view && launch.team() != nullptr && launch.team()->size() > 1)
    throw InputError("weft view", "it runs on one rank");
  const std::unique_ptr<formats::Job> job = request.sweeps.empty()
                                                ? formats::Job::open(request.file, request.options)
                                                : formats::open_sweep(request.file, request.sweeps, request.options);
  if (request.has_checkpoint_interval && !job->has_checkpoints())
    throw InputError("--checkpoint-every", "only an FDTD run writes checkpoints");
  DeviceOptions options = job->device_options();
  launch.share_machine(options);
  const Device device = open_device(request, options);
  bool has_started = false;
  ProgressBar bar;
  const auto line_to = [&](std::ostream& stream) {
    return [&](std::string_view line) {
      if (!launch.speaks()) return;
      bar.clear();
      print_lines(stream, line);
    };
  };
  const formats::Reporter reporter{line_to(std::cout), line_to(std::cerr),
                                   [&](const formats::Progress& progress) {
                                     if (!std::exchange(has_started, true)) catch_signals();
                                     if (launch.speaks()) bar.show(progress);
                                     return !is_interrupted();
                                   },
                                   take_checkpoint_request};
  if (action == Action::check) job->check(device, reporter);
  if (request.copy && launch.speaks()) {
    formats::write_scene(request.file, *request.copy, request.options);
    reporter.say("wrote:  " + *request.copy);
  }
  if (action == Action::view) load_viewer()(request.file, request.options, *job, device, reporter);
  if (action != Action::run) return done;
  if (launch.team() != nullptr && job->has_checkpoints()) prepare_for_launcher(launch.speaks());
  const formats::Outcome outcome = job->run(device, reporter);
  if (outcome.is_finished || !launch.speaks()) return done;
  const auto is_partial_result = [](const std::string& name) {
    return name.find(".partial") != std::string::npos && !name.ends_with(".json");
  };
  fail("interrupted; {}{}",
       std::ranges::any_of(outcome.files, is_partial_result) ? "the results so far are in the files marked .partial"
                                                             : "there are no results yet",
       outcome.checkpoint ? ", and --resume goes on from " + outcome.checkpoint->string() : "");
}

Status list_devices() {
  for (const char* name : {"gpu", "cuda", "software", "host", "checked"}) {
    try {
      const DeviceInfo info = Device::open(name).info();
      const bool has_limit = info.traits.runs_in_background;
      fmt::print("{:<9} {}{}\n", name, info.adapter,
                 has_limit ? fmt::format("; buffers of up to {}",
                                         detail::bytes_text(static_cast<double>(info.limits.binding_bytes)))
                           : "");
    } catch (const Error& error) {
      fmt::print("{:<9} none: {}\n", name, error.what());
    }
  }
  for (const char* name : {"auto", "fastest"})
    fmt::print("{:<9} {}\n", name, to_string(Device::open(name).info().kind));
  return done;
}

CLI::App* add_job_command(CLI::App& app, const std::string& name, const std::string& description, Request& request) {
  CLI::App* command = app.add_subcommand(name, description);
  formats::JobOptions& options = request.options;
  command->add_option("FILE", request.file, "A scene (.toml), a gprMax model (.in), or glTF with physics (.gltf, .glb)")
      ->required()
      ->type_name("");
  command
      ->add_option_function<std::string>(
          "--out", [&](const std::string& folder) { options.out = folder; },
          "The folder for the results. By default NAME_results, or a gprMax model's own")
      ->type_name("DIR");
  command
      ->add_option("--device", request.device,
                   "gpu, cuda, software, host, checked, auto or fastest. By default WEFT_DEVICE, or fastest")
      ->type_name("NAME");
  command->add_option("--duration", options.duration, "Replaces the file's duration, as 2e-9 or 2ns")
      ->type_name("SECONDS");
  command
      ->add_option("--set", options.overrides,
                   "Replaces a parameter or a value, as gap=2mm or fdtd.shapes[0].radius=3mm; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      ->add_option("--sweep", request.sweeps,
                   "Makes a run for each value of a parameter or a key, as gap=100nm,150nm; may be repeated")
      ->type_name("NAME=A,B,C")
      ->allow_extra_args(false);
  command->add_option("-n", options.traces, "The traces of a B-scan, which moves sources and receivers")
      ->type_name("TRACES")
      ->check(CLI::Range(1, 100'000).description(""));
  return command;
}

Status run_command(int argc, char** argv, const Launch& launch) {
  CLI::App app("Runs simulations on any GPU, or on the CPU.", "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.footer(
      "Examples:\n"
      "  weft run examples/fdtd/double_slit.toml --out slit\n"
      "  weft run examples/fdtd/b_scan.in -n 60\n"
      "  weft run scene.toml --sweep gap=100nm,150nm,200nm\n"
      "  weft view examples/effects/fireworks.toml\n"
      "  weft check scene.toml --set fdtd.cell=1mm\n\n"
      "Exit status: 0 done, 1 failed or interrupted while running, 2 bad input or usage.");
  Request request;
  CLI::App* run = add_job_command(app, "run", "Run a file, and write its results and summary.json", request);
  run->add_flag("--resume", request.options.resume,
                "Go on from an FDTD run's checkpoint, a B-scan's finished traces and a sweep's finished runs");
  run->add_flag("--discard-checkpoint", request.options.discard_checkpoint,
                "Remove an earlier run's checkpoint, and start afresh");
  run->add_option("--checkpoint-every", request.options.checkpoint_every,
                  "The wall time between checkpoints; 300 by default")
      ->type_name("SECONDS");
  CLI::App* check =
      add_job_command(app, "check", "Check a file, and print the size, steps and memory that a run needs", request);
  check->add_option("--write", request.copy, "Write the scene with its overrides, once it has passed the check")
      ->type_name("OUT.toml")
      ->excludes("--sweep");
  CLI::App* live =
      add_job_command(app, "view", "Show a file live in a window, and again whenever it is saved", request);
  for (const char* for_files : {"--out", "--sweep", "-n"}) live->remove_option(live->get_option(for_files));
  const CLI::App* devices = app.add_subcommand("devices", "List the devices on this machine")->footer("");
  CLI::App* schema = app.add_subcommand("schema", "Print a JSON Schema of scene files, for editors")->footer("");
  bool is_markdown = false;
  schema->add_flag("--markdown", is_markdown, "Print the reference of all keys instead");
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return !launch.speaks() || app.exit(error) == 0 ? done : bad_input;
  }
  request.has_checkpoint_interval = run->count("--checkpoint-every") != 0;
  if (run->parsed()) return act_on(request, Action::run, launch);
  if (check->parsed()) return act_on(request, Action::check, launch);
  if (live->parsed()) return act_on(request, Action::view, launch);
  if (!launch.speaks()) return done;
  if (devices->parsed()) return list_devices();
  if (schema->parsed()) {
    std::cout << (is_markdown ? formats::scene_key_reference() : formats::scene_schema()) << std::flush;
    if (!std::cout) fail("cannot write the schema");
    return done;
  }
  std::cerr << app.help();
  return bad_input;
}

/// The exit status of `work`, and what to say if it failed.
std::pair<int, std::string> outcome_of(const std::function<Status()>& work) {
  try {
    return {work(), {}};
  } catch (const TeamFailure&) {
    return {done, {}};
  } catch (const InputError& error) {
    return {bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {failed, "weft: out of memory"};
  } catch (const std::exception& error) {
    return {failed, std::string("weft: ") + error.what()};
  }
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  std::optional<weft::cli::Launch> launch;
  auto outcome = weft::cli::outcome_of([&] { return weft::cli::run_command(argc, argv, launch.emplace()); });
  if (launch) outcome = launch->conclude(outcome.first, outcome.second);
  if (!outcome.second.empty() && (!launch || launch->speaks())) weft::cli::print_lines(std::cerr, outcome.second);
  return outcome.first;
}
