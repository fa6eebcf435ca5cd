#pragma once

#include <weft/formats.hpp>

namespace weft::cli {

/// Shows a job's file in a window until that is closed. `options` are for reading it again when it changes.
/// The command finds it by this name in the viewer's library.
extern "C" void weft_view(const std::filesystem::path& file, const formats::JobOptions& options, formats::Job& job,
                          const Device& device, const formats::Reporter& reporter);

}  // namespace weft::cli
