#include "ir/passes/passes.hpp"

#include <fmt/core.h>

#include "ir/checked/checked.hpp"
#include "ir/optimize.hpp"
#include "ir/text/text.hpp"
#include "ir/wgsl/lower.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "support/devices.hpp"

namespace weft::ir {
namespace {

constexpr std::string_view declarations = "(binding mut_storage out (array u32 0)) (workgroup tile (array u32 100))";

Module kernel_of(std::string_view body, std::string_view globals = declarations) {
  return from_text(std::string(globals) + "(kernel test 64 1 1 (" + std::string(body) + "))");
}

/// The kernel's statements on one line.
std::string body_of(const Module& module) {
  std::istringstream text(to_text(module).substr(to_text(module).find("(kernel") + 21));
  std::string line;
  for (std::string word; text >> word;) line += (line.empty() || line.back() == '(' ? "" : " ") + word;
  return line.substr(0, line.size() - 2);
}

template <class Pass, class... Args>
std::string after(Pass pass, Module&& module, const Args&... args) {
  pass(module, args...);
  return body_of(module);
}

TEST(Passes, Specialize) {
  const Target target{.subgroup_size = 32, .bindings = {{.constant = 5}}};
  EXPECT_EQ(
      after(specialize, kernel_of("(let a (* n (subgroup_size))) (let b (has_subgroups))", "(binding constant n u32)"),
            target),
      "(let a 160u) (let b true)");
}

TEST(Passes, Simplify) {
  EXPECT_EQ(after(simplify, kernel_of("(var n 2u) (var i (+ (local_index) n)) (if (> n 1u) ((set ([] out i) n) "
                                      "(return)) ((set ([] out i) 0u))) (set ([] out 0u) 1u)")),
            "(let i (+ (local_index) 2u)) (set ([] out i) 2u) (return)");
}

TEST(Passes, RemoveUnused) {
  EXPECT_EQ(
      after(remove_unused,
            kernel_of("(var a 1u) (set a 2u) (let old (atomic_add ([] out 0u) 1u)) (if (> old 0u) ((let b a)) ())")),
      "(do (atomic_add ([] out 0u) 1u))");
}

TEST(Passes, MergeDeclarations) {
  EXPECT_EQ(after(merge_declarations, kernel_of("(var a 0u) (var b 0u) (set a (+ b 1u)) (set b a)")),
            "(var b 0u) (var a (+ b 1u)) (set b a)");
}

TEST(Passes, UnrollLoops) {
  const std::string start = "(var a (constant (array u32 2))) (var i 0u) ";
  EXPECT_EQ(after(unroll_loops, kernel_of(start + "(loop 1 (< i 2u) ((set ([] a i) i)) ((set i (+ i 1u))))"), Target{}),
            start + "(scope 1 ((set (. a 0) 0u) (set i 1u) (set (. a 1) 1u) (set i 2u)))");
  const std::string over_a_buffer = start + "(loop 1 (< i 2u) ((set ([] out i) i)) ((set i (+ i 1u))))";
  EXPECT_EQ(after(unroll_loops, kernel_of(over_a_buffer), Target{}), over_a_buffer);
  EXPECT_THAT(after(unroll_loops, kernel_of(over_a_buffer), Target{.unrolls_short_loops = true}),
              testing::HasSubstr("(set ([] out 1u) 1u)"));
}

TEST(Passes, NoPassUnrollsALoopAgainstTheUsersWish) {
  const std::string text =
      "(var a (constant (array u32 8))) (var i 0u) (nounroll 1 (< i 8u) ((set ([] a i) i)) ((set i (+ i 1u))))";
  EXPECT_EQ(after(unroll_loops, kernel_of(text), Target{.unrolls_short_loops = true}), text);
  EXPECT_EQ(after(unroll_partly, kernel_of(text)), text);
}

/// Each invocation hashes the values that its counter takes.
TEST(Passes, UnrollPartlyKeepsEveryIterationInItsOrder) {
  const auto hashes = [](const Module& module) {
    std::vector<u32> out(64, 1);
    const CheckedBinding binding{reinterpret_cast<std::byte*>(out.data()), 64};
    CheckedKernel(module).run({&binding, 1}, {1, 1, 1}, {});
    return out;
  };
  for (const auto& [start, end, step] :
       std::vector<std::array<std::string, 3>>{{"0u", "256u", "1u"},
                                               {"3u", "1000u", "7u"},
                                               {"(local_index)", "200u", "64u"},
                                               {"(. (local_id) 0)", "10u", "1u"},
                                               {"(as i32 (local_index))", "5000i", "9i"},
                                               {"5u", "(local_index)", "2u"},
                                               {"(+ 4294967200u (local_index))", "4294967290u", "5u"},
                                               {"-20i", "(- (as i32 (local_index)) 30i)", "3i"}}) {
    const std::string own = "([] out (local_index))";
    const std::string text = fmt::format(
        "(var i {1}) (loop 1 (< i {2}) ((let v (as u32 i)) (set {0} (+ (* {0} 31u) v))) ((set i (+ i {3})))) "
        "(set {0} (^ {0} (as u32 i)))",
        own, start, end, step);
    Module unrolled = kernel_of(text);
    unroll_partly(unrolled);
    EXPECT_NE(body_of(unrolled), body_of(kernel_of(text))) << text;
    EXPECT_EQ(hashes(unrolled), hashes(kernel_of(text))) << text;
  }
  for (const char* body :
       {"(set i (+ i 1u))", "(set n (- n 1u))", "(if (== i 3u) ((break 1)) ())", "(do (workgroup_barrier))"}) {
    const std::string text = fmt::format("(var n 90u) (var i 0u) (loop 1 (< i n) ({}) ((set i (+ i 1u))))", body);
    EXPECT_EQ(after(unroll_partly, kernel_of(text)), text);
  }
}

TEST(Passes, NarrowIntegers) {
  const auto narrowed = [](const std::string& body) {
    return after(narrow_integers, kernel_of("(let n (local_index)) " + body)).substr(22);
  };
  EXPECT_EQ(narrowed("(let i (+ (* (as u64 n) (as u64 n)) (constant u64 1))) (set ([] out i) n)"),
            "(let i (+ (* n n) 1u)) (set ([] out i) n)");
  EXPECT_EQ(narrowed("(let i (as i64 n)) (if (< (/ i (constant i64 2)) (constant i64 9)) ((return)) ())"),
            "(let i n) (if (< (/ i 2u) 9u) ((return)) ())");
  EXPECT_EQ(narrowed("(if (< (as u64 (as i32 n)) (constant u64 9)) ((return)) ())"), "(if (< n 9u) ((return)) ())");
  const auto loop_by = [](const std::string& step) {
    return "(var i (as u64 n)) (loop 1 (< i (as u64 (size out))) ((set ([] out i) n)) ((set i (+ i " + step + "))))";
  };
  EXPECT_EQ(narrowed(loop_by("(constant u64 1)")),
            "(var i n) (loop 1 (< i (size out)) ((set ([] out i) n)) ((set i (+ i 1u))))");
  EXPECT_THAT(narrowed(loop_by("(as u64 n)")), testing::EndsWith("((set i (+ i (min n (~ i))))))"));
  const std::string high_product = "(set ([] out n) (as u32 (>> (* (as u64 n) (as u64 n)) 32u)))";
  EXPECT_EQ(narrowed(high_product), high_product);
}

TEST(Passes, EmulateAtomicsByWhatMaySeeThem) {
  const auto lowered = [](const std::string& more) {
    return after(choose_stored_types,
                 kernel_of("(do (atomic_add ([] sums 0u) 1f)) " + more, "(binding mut_storage sums (array f32 0))"),
                 Target{});
  };
  EXPECT_THAT(lowered(""), testing::Not(testing::HasSubstr("atomic_compare_exchange")));
  EXPECT_THAT(lowered("(let seen (atomic_load ([] sums 1u)))"), testing::Not(testing::HasSubstr("atomic_exchange")));
}

TEST(Passes, WeakenBarriers) {
  EXPECT_EQ(
      after(weaken_barriers,
            kernel_of("(do (workgroup_barrier)) (set ([] out 0u) 1u) (do (workgroup_barrier)) (let a ([] out 1u))")),
      "(do (workgroup_memory_barrier)) (set ([] out 0u) 1u) (do (workgroup_barrier)) (let a ([] out 1u))");
}

TEST(Passes, ZeroWorkgroupMemory) {
  EXPECT_EQ(after(zero_workgroup_memory, kernel_of("(let a (. tile 3))")),
            "(var item (local_index)) (loop 1 (< item 100u) ((set ([] tile item) 0u)) ((set item (+ item 64u)))) (do "
            "(workgroup_memory_barrier)) (let a (. tile 3))");
}

TEST(Passes, LowerMessages) {
  EXPECT_THAT(after(lower_messages, kernel_of("(do (message 0u))", "(failure \"text\")"), Target{.first_message = 4}),
              testing::StartsWith("(tmp failed (atomic_exchange ([] weft_log 6u) 1u)) (if (== failed 0u) ((do "
                                  "(atomic_store ([] weft_log 2u) 5u))"));
}

TEST(Passes, LowerViews) {
  const std::string body = "(set ([] out (size out)) 1u) (let four (load4 out 1u))";
  EXPECT_THAT(after(lower_views, kernel_of(body), Target{.bindings = {{}}}),
              testing::StartsWith("(set ([] out (+ (. weft_views 0) (. weft_views 1))) 1u)"));
  EXPECT_THAT(after(lower_views, kernel_of(body), Target{.bindings = {{.quads = true}}}),
              testing::HasSubstr("(tmp quad ([] out (+ (>> (. weft_views 0) 2u) 1u)))"));
}

TEST(Passes, UnfoldGrid) {
  EXPECT_THAT(after(unfold_grid, kernel_of("(let a (global_id)) (let b (workgroup_count))")),
              testing::EndsWith("(let a thread_id) (let b (swizzle (. weft_grid 1) 0 1 2))"));
}

TEST(Passes, ChooseStoredTypes) {
  EXPECT_EQ(
      after(choose_stored_types,
            kernel_of("(set ([] points 0u) ([] points 1u))", "(binding mut_storage points (array vec3f 0))"), Target{}),
      "(set ([] points 0u) (make vec4f (swizzle ([] points 1u) 0 1 2) (constant f32)))");
  EXPECT_EQ(
      after(choose_stored_types, kernel_of("(do (atomic_add ([] out 0u) 1u)) (set ([] out 1u) ([] out 2u))"), Target{}),
      "(do (atomic_add ([] out 0u) 1u)) (tmp word (atomic_load ([] out 2u))) (do (atomic_store ([] out 1u) word))");
}

TEST(Passes, RelaxUniforms) {
  Module module = kernel_of("(let a ([] looked_up (local_index))) (let b (. taps 6))",
                            "(binding uniform looked_up (array f32 10)) (binding uniform roomy (array vec4f 10)) "
                            "(binding uniform taps (array f32 10))");
  relax_uniforms(module, {});
  EXPECT_EQ(module.bindings[0]->space, Space::storage);
  EXPECT_EQ(module.bindings[1]->space, Space::uniform);
  EXPECT_EQ(module.bindings[2]->space, Space::uniform);
  EXPECT_THAT(body_of(module), testing::EndsWith("(let b (bitcast f32 (. (. taps 1) 2)))"));
}

TEST(Passes, ReplaceOperations) {
  EXPECT_EQ(after(replace_operations, kernel_of("(let r (% a b))", "(binding constant a i32) (binding constant b i32)"),
                  Target{}),
            "(let r (- a (* b (/ a b))))");
}

TEST(Passes, LowerExits) {
  const auto lowered = [](std::string_view body) {
    return after(lower_exits, kernel_of(body, "(binding constant c bool)"));
  };
  EXPECT_EQ(lowered("(scope 1 ((if c ((break 1)) ()) (let a 1u)))"), "(if c () ((let a 1u)))");
  EXPECT_EQ(
      lowered("(scope 1 ((loop 2 c ((break 1)) ()) (let a 1u)))"),
      "(var done false) (scope 1 ((loop 2 c ((set done true) (break 2)) ()) (if done ((break 1)) ()) (let a 1u)))");
}

TEST(Passes, InlineTemporaries) {
  EXPECT_EQ(after(inline_temporaries,
                  kernel_of("(tmp a ([] out 0u)) (set ([] out 0u) 1u) (tmp b (+ a 1u)) (set ([] out 1u) b)")),
            "(tmp a ([] out 0u)) (set ([] out 0u) 1u) (set ([] out 1u) (+ a 1u))");
}

TEST(Passes, HideConstants) {
  EXPECT_EQ(after(hide_constants, kernel_of("(let a (/ (local_index) 0u)) (let b (constant f32 2139095040))")),
            "(let a (/ (local_index) (call at_run_time 0u))) (let b (bitcast f32 (call at_run_time 2139095040u)))");
}

TEST(Passes, FindDivergence) {
  const auto diverges = [](const std::string& condition, const std::string& call) {
    const Module module = kernel_of("(if " + condition + " ((do " + call + ")) ())");
    return !find_divergent_barriers(module).empty() || !find_divergent_subgroup_calls(module).empty();
  };
  EXPECT_FALSE(diverges("(< (. (workgroup_id) 0) (size out))", "(workgroup_barrier)"));
  EXPECT_TRUE(diverges("(== ([] out 0u) 0u)", "(workgroup_barrier)"));
  EXPECT_TRUE(diverges("(== (subgroup_id) 0u)", "(workgroup_barrier)"));
  EXPECT_FALSE(diverges("(== (subgroup_id) 0u)", "(subgroup_add 1u)"));
  EXPECT_TRUE(diverges("(== (subgroup_lane) 0u)", "(subgroup_add 1u)"));
}

TEST(Wgsl, KeepsNamesAndStructure) {
  const Shader shader = lower_to_wgsl(
      kernel_of("(var sum 0u) (var i 0u) (loop 1 (< i (local_index)) ((set sum (+ sum (| (<< i 1u) 1u)))) ((set "
                "i (+ i 1u)))) (let target (local_index)) (set ([] out (+ target 1u)) sum)"),
      {.standalone = true});
  EXPECT_EQ(shader.source, R"(@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(64, 1, 1)
fn test(@builtin(local_invocation_index) local_index: u32) {
  var sum = 0u;
  for (var i = 0u; i < local_index; i += 1u) {
    sum += (i << 1u) | 1u;
  }
  out[local_index + 1u] = sum;
}
)");
}

TEST(CheckedKernel, FindsFaultsAtEachWidth) {
  const auto run = [](const std::string& body) {
    const std::string start = "(var least (constant i64 9223372036854775808)) (var far (constant u64 4294967296)) ";
    CheckedKernel(kernel_of(start + body, "(workgroup tile (array u8 4))")).run({}, {1, 1, 1}, {});
  };
  EXPECT_FAILS(run("(let a (+ least least))"), "signed overflow: -9223372036854775808 + ");
  EXPECT_FAILS(run("(let a (% least (constant i64 18446744073709551615)))"), "signed overflow");
  EXPECT_FAILS(run("(let a (<< far 64u))"), "shift by 64 or more");
  EXPECT_FAILS(run("(let a (as i64 (neg (as f64 least))))"), "out-of-range cast");
  EXPECT_FAILS(run("(let a (as u8 (as f32 far)))"), "out-of-range cast");
  EXPECT_FAILS(run("(let a ([] tile far))"), "index 4294967296 is out of range");
}

/// weftc refuses such a kernel, so it is written in the IR.
TEST(CheckedKernel, FindsADivergentBarrier) {
  const CheckedKernel kernel(kernel_of("(if (> (local_index) 40u) ((return)) ()) (do (workgroup_barrier))", ""));
  EXPECT_FAILS(kernel.run({}, {1, 1, 1}, {}), "divergent barrier",
               "has ended instead of reaching this workgroup_barrier");
}

}  // namespace
}  // namespace weft::ir
