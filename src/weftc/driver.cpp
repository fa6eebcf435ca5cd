#include "weftc/driver.hpp"

#include <clang/Basic/Version.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/CompilerInstance.h>
#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>

#include "weftc/output/export_folder.hpp"
#include "weftc/output/files.hpp"
#include "weftc/output/header.hpp"
#include "weftc/output/library.hpp"
#include "weftc/output/typescript.hpp"

namespace weft::compiler {
namespace {

namespace fs = std::filesystem;

/// Weft's headers lie beside an installed weftc, and in the source tree for one that was just built.
fs::path own_include_folder() {
  static int anchor = 0;
  const fs::path program = llvm::sys::fs::getMainExecutable("weftc", &anchor);
  const fs::path installed = (program.parent_path() / WEFT_INCLUDE_FROM_BIN).lexically_normal();
  return fs::exists(installed / "weft" / "kernel.hpp") ? installed : WEFT_SOURCE_INCLUDE;
}

/// Clang's own headers lie where they did at the build, or else beside the library that has been loaded, as conda has
/// them.
std::string clang_resources() {
  Dl_info library{};
  if (fs::exists(WEFT_CLANG_RESOURCES "/include/stddef.h") ||
      dladdr(reinterpret_cast<void*>(&clang::getClangFullVersion), &library) == 0)
    return WEFT_CLANG_RESOURCES;
  return fs::path(library.dli_fname).parent_path() / "clang" / fs::path(WEFT_CLANG_RESOURCES).filename();
}

std::unique_ptr<clang::ASTUnit> parse(const Job& job) {
  std::vector<std::string> words{WEFT_CLANG_DRIVER, "-xc++-header", "-std=c++20",
                                 "-fsyntax-only",   "-w",           "-DWEFT_COMPILER"};
  words.insert(words.end(), job.clang_flags.begin(), job.clang_flags.end());
  // The checks of a hardened standard library call functions that a GPU does not have.
  words.insert(words.end(), {"-U_GLIBCXX_ASSERTIONS", "-U_GLIBCXX_DEBUG", "-I" + own_include_folder().string(),
                             job.source.string()});
  std::vector<const char*> args;
  std::ranges::transform(words, std::back_inserter(args), &std::string::c_str);
  const std::string resources = clang_resources();
  const auto options = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  options->ShowPresumedLoc = true;  // Clang's errors follow a #line, as those of weftc do.
  const auto diagnostics = clang::CompilerInstance::createDiagnostics(options.get());
  auto unit =
      clang::ASTUnit::LoadFromCommandLine(args.data(), args.data() + args.size(),
                                          std::make_shared<clang::PCHContainerOperations>(), diagnostics, resources);
  return diagnostics->hasErrorOccurred() ? nullptr : std::move(unit);
}

std::string dependency_rule(const Job& job, const clang::SourceManager& sources) {
  const auto escaped = [](const fs::path& path) {
    std::string text;
    for (const char c : fs::absolute(path).generic_string())
      text += c == ' ' || c == '#' ? std::string{'\\', c} : c == '$' ? "$$" : std::string{c};
    return text;
  };
  std::set<std::string> files;
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
    files.insert(escaped(fs::weakly_canonical(file->first.getName().str())));
  return fmt::format("{}: \\\n  {}\n", escaped(job.stamp.empty() ? job.header : job.stamp),
                     fmt::join(files, " \\\n  "));
}

}  // namespace

bool run_job(const Job& job) {
  const std::unique_ptr<clang::ASTUnit> unit = parse(job);
  if (!unit) return false;
  clang::ASTContext& context = unit->getASTContext();
  std::vector<Kernel> kernels = find_kernels(context);
  if (kernels.empty()) {
    fmt::print(stderr,
               "{}: warning: no kernel is declared here; name one with `inline constexpr weft::Compute<function, 64> "
               "name;`, or "
               "instantiate a template of kernels, as with `inline constexpr auto scatter_32 = scatter<32>;`\n",
               job.source.string());
  }

  Diagnostics diagnostics;
  const auto print = llvm::make_scope_exit([&] { diagnostics.print(); });
  for (Kernel& kernel : kernels) compile(context, kernel, diagnostics);
  if (diagnostics.count() != 0) return false;

  if (!job.wgsl_dir.empty()) export_kernels(job.wgsl_dir, kernels, job.target);
  if (!job.typescript.empty()) write_typescript(job.typescript, context, kernels);
  if (!job.depfile.empty()) write_file(job.depfile, dependency_rule(job, unit->getSourceManager()));
  if (!job.header.empty()) update_file(job.header, generated_header(context, job.source, kernels, job.always_widens));
  if (!job.library_dir.empty())
    write_library(job.library_dir, fs::proximate(job.header, job.library_dir), context, kernels);
  if (!job.stamp.empty()) write_file(job.stamp, "");
  return true;
}

}  // namespace weft::compiler
