#include <CLI/CLI.hpp>

#include "weftc/driver.hpp"

int main(int argc, char** argv) try {
  weft::compiler::Job job;
  CLI::App app("Compiles the kernels of a C++ header for Weft. With no output named, it only checks them.", "weftc");
  app.set_version_flag("--version", WEFT_VERSION);
  app.add_option("header", job.source, "The kernel header")->required()->check(CLI::ExistingFile);
  app.add_option("flags", job.clang_flags, "After --: flags for Clang, such as -I and -D");
  auto* output = app.add_option("-o,--output", job.header, "The C++ header to write");
  app.add_option("--depfile", job.depfile, "A Makefile rule to write, with all files that were read")->needs(output);
  app.add_option("--stamp", job.stamp, "A file to touch, as that rule's target: an unchanged header is not rewritten")
      ->needs(output);
  app.add_flag("--always-wide", job.always_widens,
               "Run kernels in the lanes of the CPU's vectors even where that is not likely to pay")
      ->needs(output);
  app.add_option("--library-dir", job.library_dir,
                 "A folder for a shared library's source and its description, which Python's weft.compile loads")
      ->needs(output);
  auto* folder = app.add_option("--wgsl-dir", job.wgsl_dir, "A folder for each kernel's standalone .wgsl and .json");
  app.add_flag("--for-naga", job.target.for_naga, "Write that WGSL for wgpu, which refuses `enable subgroups`")
      ->needs(folder);
  app.add_flag("!--no-subgroups", job.target.subgroups, "Write that WGSL with has_subgroups() false")->needs(folder);
  app.add_option("--typescript", job.typescript, "A TypeScript module to write, with the kernels and their types");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return weft::compiler::run_job(job) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "weftc: error: %s\n", error.what());
  return 1;
}
