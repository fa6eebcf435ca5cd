// The first line of each .wgsl file says which kernel of which header it is, so that a later run can tell its own old
// files from another header's.
#include "weftc/output/export_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "weftc/output/files.hpp"
#include "weftc/output/standalone.hpp"

namespace weft::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view origin_mark = "// weftc: ";

/// Locks a folder, because a build runs weftc on several headers at once.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    ::flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

struct Export {
  std::string name;
  std::string qualified_name;  ///< The name with its namespaces, such as `fluid.step`.
  std::string header;          ///< The header's path, relative to the folder.
  std::string stem{};          ///< The name of its two files, without their endings.
};

Export export_of(const Kernel& kernel, const fs::path& folder) {
  std::string qualified = kernel.expression.substr(2);
  if (const std::size_t arguments = qualified.find('<'); arguments != std::string::npos)
    qualified.replace(qualified.rfind(':', arguments) + 1, std::string::npos, kernel.name);
  for (std::size_t at = 0; (at = qualified.find("::")) != std::string::npos;) qualified.replace(at, 2, ".");
  return {kernel.name, qualified, fs::proximate(kernel.header, folder).generic_string()};
}

std::string origin_line(const Export& exported) {
  const nlohmann::json origin{exported.name, exported.qualified_name, exported.header};
  return fmt::format("{}{}\n", origin_mark, origin.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

/// Returns the kernels in the folder whose headers still exist.
std::vector<Export> earlier_exports(const fs::path& folder) {
  std::vector<Export> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::string line;
    if (entry.path().extension() == ".wgsl") std::getline(std::ifstream(entry.path()), line);
    if (!line.starts_with(origin_mark)) continue;
    const auto origin = nlohmann::json::parse(line.substr(origin_mark.size()), nullptr, false);
    if (!origin.is_array() || origin.size() != 3 || !std::ranges::all_of(origin, &nlohmann::json::is_string)) continue;
    const Export exported{origin[0], origin[1], origin[2], entry.path().stem().string()};
    if (fs::exists(folder / exported.header)) found.push_back(exported);
  }
  return found;
}

/// Moves another header's kernel out of the way, so that nobody loads it in the belief that it is `own`.
void tell_apart(const fs::path& folder, const Export& own, Export& other) {
  if (other.qualified_name == own.qualified_name) {
    fail("{} and {} both have a kernel '{}' for the folder {}: give one another name, a namespace, or another folder",
         fs::weakly_canonical(folder / own.header).string(), fs::weakly_canonical(folder / other.header).string(),
         own.qualified_name, folder.string());
  }
  if (other.stem == other.qualified_name) return;
  fmt::print(stderr, "weftc: note: two kernels are named '{}', so their files are {}.* and {}.*\n", own.name,
             other.qualified_name, own.qualified_name);
  for (const char* ending : {".json", ".wgsl"}) {
    const fs::path file = folder / (other.stem + ending);
    if (fs::exists(file)) fs::rename(file, folder / (other.qualified_name + ending));
  }
  other.stem = other.qualified_name;
}

}  // namespace

void export_kernels(const fs::path& folder, std::span<const Kernel> kernels, const ir::Target& target) {
  fs::create_directories(folder);
  const FolderLock lock(folder);
  std::vector<Export> earlier = earlier_exports(folder);
  for (const Kernel& kernel : kernels) {
    const Export own = export_of(kernel, folder);
    bool shares_name = std::ranges::count(kernels, kernel.name, &Kernel::name) > 1;
    for (Export& other : earlier) {
      if (other.name != own.name || other.header == own.header) continue;
      tell_apart(folder, own, other);
      shares_name = true;
    }
    const std::string& stem = shares_name ? own.qualified_name : own.name;
    const Standalone files = standalone_kernel(kernel.ir, target);
    write_file(folder / (stem + ".wgsl"), origin_line(own) + files.wgsl);
    write_file(folder / (stem + ".json"), files.description.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  }
}

}  // namespace weft::compiler
