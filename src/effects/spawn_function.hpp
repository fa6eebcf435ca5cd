// One of a spawner's numbers, which the host works out.
#pragma once

#include "effects/compiler/particle_layout.hpp"
#include "ir/lanes/lane_program.hpp"

namespace weft::effects {

/// What a spawner's expressions see of an instance.
struct SpawnInput {
  u32 seed = 0;
  std::span<const u32> properties;
  std::string& fault;  ///< If it is empty, a value that is no number describes itself here.
};

class SpawnFunction {
 public:
  /// `key` is such as "spawn[1].rate". An expression's value is kept from `least` to `most`.
  SpawnFunction(const Varying& given, const ParticleLayout& layout, std::string key, double least, double most);

  /// It gives `least` for a NaN, and for an infinity that `most` does not allow.
  double operator()(const SpawnInput& input, double time, u64 cycle) const;

  bool reads_time() const { return reads_time_; }

 private:
  double constant_ = 0;
  bool reads_time_ = false;
  std::shared_ptr<const ir::LaneProgram> program_;
  std::string key_;
  double least_;
  double most_;
};

}  // namespace weft::effects
