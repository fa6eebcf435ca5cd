// An operation or a statement that a function does not know must stop it, and must not be taken for another.
#include "ir/arithmetic.hpp"
#include "ir/text/text.hpp"
#include "support/devices.hpp"

namespace weft::ir {
namespace {

TEST(UnknownCases, AreNotComputedAsSomeOtherOperation) {
  Word out = 0;
  EXPECT_FAILS(compute_scalar(Op::remainder, f32_type(), 1, 2, out), "internal error", "`%` is not arithmetic");
  EXPECT_FAILS(compute_scalar(Op::dot, u32_type(), 1, 2, out), "internal error", "`dot` is not arithmetic");
  const std::array<Word, 4> words{};
  const std::array matrix{Words{matrix_type(2, 2), words.data()}};
  EXPECT_FAILS(compute(Op::length, f32_type(), matrix, &out), "internal error", "not a function of matrices");
}

TEST(UnknownCases, AreNotSpelledAsSomeOtherType) {
  EXPECT_FAILS(short_name(array_type(u32_type(), 2)), "internal error", "no short name");
}

TEST(UnknownCases, AreNotReadAsSomeOtherWord) {
  EXPECT_FAILS(from_text("(binding texture t u32)"), "`texture` is no address space");
  EXPECT_FAILS(from_text("(workgroup_shared t u32)"), "`workgroup_shared` is no declaration");
  EXPECT_FAILS(from_text("(kernel k 1 1 1 ((let a 12)))"), "`12` does not end in f, i or u");
}

TEST(Contracts, StopABuilderThatIsGivenWhatCannotBe) {
  EXPECT_FAILS(member(zero(vector_type(f32_type(), 2)), 2), "internal error", "position < whole->type->part_count()");
  EXPECT_FAILS(constant(u32_type(), {1, 2}), "internal error", "words.size() == type->words");
}

}  // namespace
}  // namespace weft::ir
