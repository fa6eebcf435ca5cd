// Has NVRTC compile each kernel that WEFT_DUMP_CUDA has left in a folder. It needs no card.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <map>
#include <thread>
#include <weft/error.hpp>

#include "base/files.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace {

/// A kernel leaves a file `NAME-DIGEST.cu` for each of its variants, and the tests of effects generate hundreds. If
/// WEFT_MOST_VARIANTS is set, this takes only that many of each name, the longest first.
std::vector<std::filesystem::path> chosen_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(files, std::greater(), [](const auto& file) { return std::pair(file_size(file), file); });
  const char* const most = std::getenv("WEFT_MOST_VARIANTS");
  if (most == nullptr) return files;
  std::map<std::string, int> seen;
  std::erase_if(files, [&](const std::filesystem::path& file) {
    const std::string stem = file.stem().string();
    return ++seen[stem.substr(0, stem.rfind('-'))] > std::stoi(most);
  });
  return files;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw weft::Error("usage: weft-nvrtc-check FOLDER [NVRTC_OPTION...]");
  const std::vector<std::filesystem::path> files = chosen_files(argv[1]);
  const std::vector<std::string> options(argv + 2, argv + argc);
  const weft::detail::Nvrtc nvrtc(90, 13000);
  std::atomic<std::size_t> next = 0;
  std::atomic<int> failures = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        if (nvrtc.compile(weft::detail::read_file(files[i], 1 << 30), options).image.empty())
          throw weft::Error("no code");
      } catch (const weft::Error& error) {
        std::cerr << files[i].string() + ": " + error.what() + '\n';
        ++failures;
      }
    }
  };
  {
    std::vector<std::jthread> threads(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
  std::cout << nvrtc.identity() << "\nrefused " << failures << " of " << files.size() << " kernels\n";
  return failures == 0 && !files.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
