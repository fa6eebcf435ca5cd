#include "ir/optimize.hpp"

#include "ir/passes/passes.hpp"

namespace weft::ir {
namespace {

/// A standalone shader keeps its constants as overrides.
void run_specialization(PassManager& passes, const Target& target) {
  using enum Invariant;
  passes.run(WEFT_PASS(specialize, target), target.standalone
                                                ? std::vector{subgroups_specialized}
                                                : std::vector{subgroups_specialized, constants_substituted});
}

}  // namespace

void optimize(PassManager& passes, const Target& target) {
  run_specialization(passes, target);
  for (bool has_unrolled = true; has_unrolled;) {
    passes.run(WEFT_PASS(simplify));
    passes.run(WEFT_PASS(remove_unused));
    passes.run(WEFT_PASS(merge_declarations));
    passes.run(WEFT_PASS(simplify));  // The two passes above leave more locals that never change.
    passes.run(WEFT_PASS(narrow_integers));
    passes.run(WEFT_PASS(inline_temporaries));
    passes.run({"unroll_loops", [&](Module& module) { has_unrolled = unroll_loops(module, target); }});
  }
}

void fold_constants(Module& module, const Target& target) {
  PassManager passes(module);
  run_specialization(passes, target);
  passes.run(WEFT_PASS(simplify));
}

void optimize(Module& module, const Target& target) {
  PassManager passes(module);
  optimize(passes, target);
}

void clean_up(PassManager& passes) {
  passes.run(WEFT_PASS(simplify));
  passes.run(WEFT_PASS(remove_unused));
  passes.run(WEFT_PASS(inline_temporaries));
}

}  // namespace weft::ir
