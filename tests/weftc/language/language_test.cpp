#include "support/devices.hpp"
#include "weftc/language/cancellation_kernels.weft.hpp"
#include "weftc/language/control_flow_kernels.weft.hpp"
#include "weftc/language/cooperation_kernels.weft.hpp"
#include "weftc/language/graphics_kernels.weft.hpp"
#include "weftc/language/integer_widths_kernels.weft.hpp"
#include "weftc/language/numbers_kernels.weft.hpp"
#include "weftc/language/objects_kernels.weft.hpp"
#include "weftc/language/references_kernels.weft.hpp"

namespace weft::test {
namespace {

class Language : public OnDevice {
 protected:
  template <class Kernel>
  static std::vector<cases::Check> run(const Device& on, Kernel kernel) {
    const Buffer<u32> zero(on, 1);
    const Buffer<cases::Tally> tally(on, 1);
    const Buffer<cases::Check> checks(on, 4096);
    const Buffer<i32> scratch(on, cases::scratch_words);
    Commands list(on);
    list.dispatch_groups(kernel, {zero, tally, checks, scratch}, 1);
    list.submit();
    const cases::Tally counted = tally.read()[0];
    EXPECT_EQ(counted.finished.load(), Kernel::workgroup_size.x);
    return checks.first(counted.checks.load()).read();
  }

  static void judge(const std::vector<cases::Check>& checks, std::size_t count_in_plain_cpp) {
    EXPECT_GT(checks.size(), 0U);
    EXPECT_EQ(checks.size(), count_in_plain_cpp);
    for (const cases::Check& check : checks) {
      const auto actual = std::bit_cast<f32>(check.actual);
      const auto expected = std::bit_cast<f32>(check.expected);
      if (check.tolerance == 0) {
        EXPECT_EQ(check.actual, check.expected)
            << "line " << check.line << "; as floats " << actual << " and " << expected;
      } else {
        EXPECT_NEAR(actual, expected, check.tolerance * std::max(1.0F, std::abs(expected))) << "line " << check.line;
      }
    }
  }
};
WEFT_TEST_ON(Language, device_names());

#define LANGUAGE_TEST(name) \
  TEST_P(Language, name) { judge(run(device, cases::name), run(shared_device("host"), cases::name).size()); }

LANGUAGE_TEST(branches)
LANGUAGE_TEST(short_circuits)
LANGUAGE_TEST(switches)
LANGUAGE_TEST(falling_through)
LANGUAGE_TEST(loops)
LANGUAGE_TEST(a_loops_body_and_step_have_temporaries_of_their_own)
LANGUAGE_TEST(locals_start_afresh_in_loops)
LANGUAGE_TEST(range_for)
LANGUAGE_TEST(early_returns)
LANGUAGE_TEST(effects_keep_their_order)
LANGUAGE_TEST(unrolling)

LANGUAGE_TEST(workgroup_memory_starts_zeroed)
LANGUAGE_TEST(atomics)
LANGUAGE_TEST(a_store_that_changes_its_own_index)
LANGUAGE_TEST(barriers_in_helpers)
LANGUAGE_TEST(barriers_order_buffers)
LANGUAGE_TEST(subgroup_folds)
LANGUAGE_TEST(subgroup_moves)
LANGUAGE_TEST(one_subgroup_alone)

LANGUAGE_TEST(signed_distances)
LANGUAGE_TEST(marching)
LANGUAGE_TEST(colors)
LANGUAGE_TEST(cameras)
LANGUAGE_TEST(noises)
LANGUAGE_TEST(cellular_noise_has_no_seams)

LANGUAGE_TEST(integer_arithmetic)
LANGUAGE_TEST(conversions)
LANGUAGE_TEST(min_max_and_clamp)
LANGUAGE_TEST(special_floats)
LANGUAGE_TEST(cmath_where_wgsl_differs)
LANGUAGE_TEST(cmath)
LANGUAGE_TEST(fast_functions)
LANGUAGE_TEST(vector_forms_of_cmath)
LANGUAGE_TEST(float_parts)
LANGUAGE_TEST(numeric_built_ins)
LANGUAGE_TEST(vectors)
LANGUAGE_TEST(matrices)
LANGUAGE_TEST(bits)
LANGUAGE_TEST(packing)
LANGUAGE_TEST(halves)

LANGUAGE_TEST(promotions)
LANGUAGE_TEST(low_words_of_converted_floats)
LANGUAGE_TEST(switches_and_tables_of_other_widths)
LANGUAGE_TEST(long_counters_and_indices)
LANGUAGE_TEST(long_and_short_integers_across_lanes)
LANGUAGE_TEST(float_and_long_atomics)
LANGUAGE_TEST(operators_on_atomics)

LANGUAGE_TEST(kahan_sums)
LANGUAGE_TEST(error_free_sums)
LANGUAGE_TEST(error_free_products)
LANGUAGE_TEST(roundings_that_algebra_would_drop)

LANGUAGE_TEST(overloads_and_default_arguments)
LANGUAGE_TEST(classes)
LANGUAGE_TEST(default_members_and_designated_initialisers)
LANGUAGE_TEST(inheritance)
LANGUAGE_TEST(templates)
LANGUAGE_TEST(constants_and_tables)
LANGUAGE_TEST(enums)
LANGUAGE_TEST(structured_bindings)
LANGUAGE_TEST(default_members_beside_a_reference)
LANGUAGE_TEST(constants_that_a_kernel_makes)
LANGUAGE_TEST(arrays)
LANGUAGE_TEST(widening_to_index_and_compare)
LANGUAGE_TEST(names_that_wgsl_reserves)

LANGUAGE_TEST(references_as_parameters)
LANGUAGE_TEST(references_may_alias)
LANGUAGE_TEST(references_keep_their_object)
LANGUAGE_TEST(references_as_results)
LANGUAGE_TEST(bindings_in_helpers_and_structs)
LANGUAGE_TEST(lambdas)
LANGUAGE_TEST(constant_and_nested_closures)
LANGUAGE_TEST(bundles_keep_their_identity)
LANGUAGE_TEST(quads)

}  // namespace
}  // namespace weft::test
