#pragma once

#include <memory>
#include <string>
#include <vector>

namespace weft::detail {

/// NVIDIA's run-time compiler, set up for one architecture. It needs neither a driver nor a card, and threads may
/// share it.
class Nvrtc {
 public:
  /// `architecture` is a compute capability, such as 90. `driver_version` is CUDA's, such as 13000: a driver cannot
  /// load the code of a later major version. Throws with the cause if no NVRTC that fits both is installed.
  Nvrtc(int architecture, int driver_version);

  struct Compiled {
    std::string image;   ///< What the driver loads: a cubin, or PTX if the card is newer than the compiler.
    std::string report;  ///< The assembler's account of the registers and the memory that it used.
  };

  /// `options` come after Weft's own.
  Compiled compile(const std::string& source, const std::vector<std::string>& options = {}) const;

  /// The version and the options. With the source, they determine the result.
  const std::string& identity() const { return identity_; }

 private:
  struct Api;

  bool choose_architecture(int architecture);

  std::shared_ptr<const Api> api_;
  bool gives_ptx_ = false;
  std::vector<std::string> options_;
  std::string identity_;
};

}  // namespace weft::detail
