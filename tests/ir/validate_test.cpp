#include "ir/validate/validate.hpp"

#include <cstdlib>

#include "ir/optimize.hpp"
#include "ir/pass_manager.hpp"
#include "ir/passes/passes.hpp"
#include "ir/text/text.hpp"
#include "ir/wgsl/lower.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "support/devices.hpp"

namespace weft::ir {
namespace {

constexpr std::string_view sample_globals = R"(
  (struct Pair 8 (count u32 0) (weight f32 4))
  (print "{}" f32)
  (binding mut_storage out (array u32 0)) (binding storage in (array u32 0)) (binding mut_storage pairs (array Pair 0))
  (binding uniform x f32) (binding uniform v vec3f) (binding uniform m mat2x3f) (binding uniform i i32)
  (binding constant n u32) (binding constant c bool)
  (workgroup tile (array u32 4))
  (fn twice f32 (y f32) ((return (+ y y))))
  (implement exp twice)
)";

/// The reader of IR text checks no types, so this can make an invalid module.
Module sample(std::string_view body, std::string_view more_globals = "") {
  return from_text(
      std::string(sample_globals).append(more_globals).append("(kernel test 64 1 1 (").append(body).append("))"));
}

/// Returns the validator's error, or "valid".
std::string verdict(const Module& module, const std::vector<Invariant>& invariants = {}) {
  try {
    validate(module, "here", invariants);
    return "valid";
  } catch (const Error& error) {
    return error.what();
  }
}

ExprRef raw_expr(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

/// A kernel that declares a local with this value.
Module holding(const ExprRef& value) {
  Module module = sample("");
  add_local(module.entry.body, "held", value);
  return module;
}

#define EXPECT_INVALID(module, problem) EXPECT_THAT(verdict(module), testing::HasSubstr(problem))

/// Sets WEFT_VALIDATE_IR for as long as it lives. With null, it removes the variable.
class ValidationSetting {
 public:
  explicit ValidationSetting(const char* value) {
    if (const char* before = std::getenv(name)) before_ = before;
    set(value);
  }
  ValidationSetting(const ValidationSetting&) = delete;
  ValidationSetting& operator=(const ValidationSetting&) = delete;
  ~ValidationSetting() { set(before_ ? before_->c_str() : nullptr); }

 private:
  static constexpr const char* name = "WEFT_VALIDATE_IR";
  static int set(const char* value) { return value != nullptr ? setenv(name, value, 1) : unsetenv(name); }

  std::optional<std::string> before_;
};

TEST(Validator, AcceptsEachKindOfStatementAndOperand) {
  EXPECT_EQ(verdict(sample(R"(
    (var sum (+ (* m (make vec2f x)) (* x v)))
    (set (. sum 0) (select (call twice x) (exp (dot sum v)) (&& c (< i 3i))))
    (loop 1 (< (local_index) (size in)) ((if c ((break 1)) ((return)))) ((scope 2 ((break 2)))))
    (switch 3 i (case 1 2) ((break 3)) (case 3) () ((do (message 0u x))))
    (let old (atomic_compare_exchange (. ([] pairs i) 0) n 1u))
    (let shared (workgroup_uniform_load ([] tile n)))
    (do (store4 out (<< n 2u) (load4 in (bitcast u32 x))))
  )")),
            "valid");
}

TEST(Validator, HoldsOperandsToTheirRules) {
  for (const std::string value : {"(+ x n)",
                                  "(+ v (make vec2f x))",
                                  "(+ m x)",
                                  "(+ c c)",
                                  "(* m v)",
                                  "(* m n)",
                                  "(/ m x)",
                                  "(% x x)",
                                  "(neg n)",
                                  "(neg m)",
                                  "(~ x)",
                                  "(! n)",
                                  "(^ c c)",
                                  "(& x x)",
                                  "(<< i i)",
                                  "(== m m)",
                                  "(< c c)",
                                  "(< n i)",
                                  "(&& n n)",
                                  "(min v x)",
                                  "(min x)",
                                  "(abs x x)",
                                  "(select x x n)",
                                  "(select v v (make vec2<bool> c))",
                                  "(sign n)",
                                  "(dot x x)",
                                  "(normalize x)",
                                  "(cross (make vec2f x) (make vec2f x))",
                                  "(determinant m)",
                                  "(refract v v v)",
                                  "(fract i)",
                                  "(opaque n)",
                                  "(quantize_to_f16 (as f16 x))",
                                  "(extract_bits n i n)",
                                  "(pack2x16float v)",
                                  "(unpack4x_u8 i)",
                                  "(local_index n)",
                                  "(size tile)",
                                  "(load4 pairs n)",
                                  "(subgroup_add c)",
                                  "(subgroup_ballot n)",
                                  "(atomic_load ([] in n))",
                                  "(atomic_or (. ([] pairs n) 1) x)",
                                  "(count_one_bits (as u64 n))",
                                  "(fract (as f64 x))",
                                  "(neg (as u64 n))",
                                  "(+ (make vec2<u64> (as u64 n)) (as u64 n))",
                                  "(atomic_add ([] out n) i)",
                                  "(workgroup_uniform_load ([] out n))"}) {
    EXPECT_INVALID(sample("(let a " + value + ")"), "has operands that ops.def does not allow") << value;
  }
  EXPECT_INVALID(sample("(do (store4 out n v))"), "`store4` of (array<u32>, u32, vec3f) has operands");
}

TEST(Validator, ChecksStructuralOperations) {
  for (const std::string value :
       {"([] out x)", "([] v c)", "(make vec3f x x)", "(make vec2f x n)", "(make Pair x n)", "(make Pair n)",
        "(make (array u32 3) n n)", "(make mat2x3f v x)", "(make f32 n)", "(as vec3u x)", "(as u32 v)",
        "(bitcast u32 c)", "(bitcast vec2u x)", "(constant bool 2)", "(constant i8 256)"}) {
    EXPECT_INVALID(sample("(let a " + value + ")"), "is malformed") << value;
  }
  const ExprRef pair = zero(vector_type(f32_type(), 2));
  EXPECT_INVALID(holding(raw_expr({Op::member, f32_type(), {pair}, {2}})), "`.` of (vec2f) is malformed");
  EXPECT_INVALID(holding(raw_expr({Op::swizzle, pair->type, {pair}, {0, 2}})), "`swizzle` of (vec2f) is malformed");
  EXPECT_INVALID(holding(raw_expr({Op::constant, pair->type, {}, {0}})), "`constant` of () is malformed");
}

TEST(Validator, ChecksTheTypeOfEachResult) {
  const ExprRef one = u32_constant(1);
  EXPECT_INVALID(holding(raw_expr({Op::less, u32_type(), {one, one}})),
                 "`<` of (u32, u32) gives bool, and is marked as u32");
  const Module retyped = sample("(let a x)");
  retyped.bindings[3]->type = u32_type();
  EXPECT_INVALID(retyped, "`variable x` of () is malformed, or cannot give f32");
}

TEST(Validator, ChecksTheMembersOfExpressions) {
  EXPECT_INVALID(holding(raw_expr({Op::abs, f32_type(), {nullptr}})), "an expression is null");
  EXPECT_INVALID(holding(raw_expr({Op::variable, f32_type()})), "lacks its variable or function");
  EXPECT_INVALID(holding(raw_expr({Op::call, f32_type()})), "lacks its variable or function");
}

TEST(Validator, ChecksMessages) {
  for (const std::string message : {"(message 1u x)", "(message 0u n)", "(message 0u)", "(message n x)"})
    EXPECT_INVALID(sample("(do " + message + ")"), "`message` of (u32") << message;
}

TEST(Validator, ChecksTheTypesOfStatements) {
  EXPECT_INVALID(sample("(set ([] out 0u) x)"), "the value of an assignment is f32, where u32 is needed");
  EXPECT_INVALID(sample("(if n () ())"), "the condition of a branch is u32");
  EXPECT_INVALID(sample("(loop 1 (< v v) () ())"), "the condition of a loop is vec3<bool>");
  EXPECT_INVALID(sample("(switch 1 x ())"), "the selector of a switch is f32");
  EXPECT_INVALID(sample("(let a (workgroup_barrier))"), "the local 'a' cannot be of type none");
  EXPECT_INVALID(sample("(let a out)"), "array<u32> cannot be loaded or stored");
  EXPECT_INVALID(sample("(set ([] words 0u) n)", "(binding mut_storage words (array atomic<u32> 0))"),
                 "atomic<u32> cannot be loaded or stored");
  Module module = sample("(let a 1u)");
  module.entry.body[0].value = bool_constant(true);
  EXPECT_INVALID(module, "the value of a declaration is bool, where u32 is needed");
}

TEST(Validator, ChecksTheMembersOfStatements) {
  const auto changed = [](std::string_view body, const std::function<void(Stmt&)>& change) {
    Module module = sample(body);
    change(module.entry.body[0]);
    return module;
  };
  const std::string_view branch = "(if c () ())";
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.value = nullptr; }), "a branch lacks its value");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.target = stmt.value; }), "a branch must have no target");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.label = 1; }), "a branch must have no label");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.cases = {{1}}; }), "a branch must have no cases");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.unroll = Unroll::always; }),
                 "a branch must have no request to unroll");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.blocks.pop_back(); }), "a branch has 1 blocks, and needs 2");
  EXPECT_INVALID(changed(branch, [](Stmt& stmt) { stmt.location = 7; }), "there is no location 7");
  EXPECT_INVALID(changed("(let a n)", [](Stmt& stmt) { stmt.variable = nullptr; }), "a declaration lacks its variable");
  EXPECT_INVALID(sample("(switch 1 n (case 1) ())"), "a switch has 1 blocks, and needs 2");
  EXPECT_INVALID(sample("(switch 1 n (case 1 2) () (case 2) () ())"), "a switch has the case 2 twice");
  EXPECT_INVALID(sample("(switch 1 n (case) () ())"), "a case of a switch has no values");
}

TEST(Validator, KeepsEffectsOutOfExpressions) {
  const std::string problem = "the effect `atomic_load` is not the whole value";
  EXPECT_INVALID(sample("(let a (+ n (atomic_load ([] out 0u))))"), problem);
  EXPECT_INVALID(sample("(var a n) (set a (atomic_load ([] out 0u)))"), problem);
  EXPECT_INVALID(sample("(switch 1 (atomic_load ([] out 0u)) ())"), problem);
  EXPECT_INVALID(sample("(do (+ x x))"), "`+` is evaluated, and has no effect");
}

TEST(Validator, ChecksScopes) {
  const std::string problem = "'a' is used where it is not declared";
  EXPECT_INVALID(sample("(if c ((let a n)) ()) (let b a)"), problem);
  EXPECT_INVALID(sample("(if c ((let a n)) ((let b a)))"), problem);
  EXPECT_INVALID(sample("(loop 1 c ((let a n)) ((let b a)))"), problem);
  EXPECT_INVALID(sample("(let b a)", "(fn f u32 (a u32) ((return a)))"), problem);

  Module reordered = sample("(let a n) (let b a)");
  std::swap(reordered.entry.body[0], reordered.entry.body[1]);
  EXPECT_INVALID(reordered, problem);
  Module copied = sample("(if c ((let a n)) ())");
  copied.entry.body[0].blocks[1] = copied.entry.body[0].blocks[0];
  EXPECT_INVALID(copied, "'a' is declared twice");
  Module unbound = sample("(let b c)");
  unbound.bindings.pop_back();
  EXPECT_INVALID(unbound, "'c' is used where it is not declared");
  EXPECT_INVALID(sample("(uniform a n)"), "'a' is declared as a local, and is none");
}

TEST(Validator, ChecksAssignability) {
  EXPECT_INVALID(sample("(let a n) (set a 1u)"), "'a' is written, and is immutable");
  EXPECT_INVALID(sample("(set ([] in 0u) 1u)"), "'in' is written, and is immutable");
  EXPECT_INVALID(sample("(set (. v 0) x)"), "'v' is written, and is immutable");
  EXPECT_INVALID(sample("(do (store4 in n (load4 out n)))"), "'in' is written, and is immutable");
  EXPECT_INVALID(sample("(set ([] t n) n)", "(table t (constant (array u32 2) 1 2))"), "'t' is written");
  EXPECT_INVALID(sample("(var a v) (set (swizzle a 0 1) (make vec2f x))"),
                 "`swizzle` is assigned to, and is not a place");
}

TEST(Validator, ChecksBreaksAndReturns) {
  EXPECT_INVALID(sample("(scope 1 ()) (break 1)"), "a break names the label 1, which is not around it");
  EXPECT_INVALID(sample("(loop 1 c () ((break 1)))"), "not around it within the step of its loop");
  EXPECT_INVALID(sample("(scope 1 ((loop 2 c () ((break 1)))))"), "not around it within the step of its loop");
  EXPECT_INVALID(sample("(scope 1 ((let a (call f n))))", "(fn f u32 (p u32) ((break 1)))"), "not around it");
  EXPECT_INVALID(sample("(loop 1 c () ((if c ((return)) ())))"), "a return is in the step of a loop");
  EXPECT_INVALID(sample("(scope 1 ()) (scope 1 ())"), "two statements have the label 1");
  EXPECT_INVALID(sample("(scope 0 ())"), "a scope lacks its label");
  EXPECT_INVALID(sample("(return n)"), "what is returned is u32, where none is needed");
  EXPECT_INVALID(sample("(let a (call f n))", "(fn f u32 (p u32) ((return)))"), "what is returned is none, where u32");
  Module module = sample("(scope 2 ())");
  module.last_label = 1;
  EXPECT_INVALID(module, "the label 2 is not one that the module has given out");
}

TEST(Validator, ChecksCallsAndFunctions) {
  EXPECT_INVALID(sample("(let a (call twice n))"), "`call twice` of (u32) is malformed");
  EXPECT_INVALID(sample("(let a (call twice x x))"), "`call twice` of (f32, f32) is malformed");
  const std::string_view calls = "(let a (call f n))";
  EXPECT_INVALID(sample(calls, "(fn f u32 (p u32) ((return (local_index))))"),
                 "in function 'f': only the entry may use `local_index`");
  EXPECT_INVALID(sample(calls, "(fn f u32 (p u32) ((return ([] in p))))"), "only the entry may use 'in'");
  EXPECT_INVALID(sample(calls, "(fn f none (p u32) ())"), "a function cannot return none");
  const Module module = sample("(let a (call twice x))");
  module.implementations.at({Op::exp})->parameters[0]->space = Space::var;
  EXPECT_INVALID(module, "the parameter 'y' is not a `let`");
}

TEST(Validator, FindsRecursion) {
  const Module module = sample("(let a (call outer x))", "(fn outer f32 (p f32) ((return (call twice p))))");
  const FunctionRef outer = module.entry.body[0].value->function;
  const FunctionRef inner = outer->body[0].value->function;
  inner->body[0].value = call(outer, {use(inner->parameters[0])});
  EXPECT_INVALID(module, "'outer' is recursive");
  inner->body.clear();  // The two functions would otherwise keep each other alive.

  EXPECT_INVALID(sample("(let a (sin x))", "(fn f f32 (p f32) ((return (sin p)))) (implement sin f)"),
                 "'f' is recursive");
}

TEST(Validator, ChecksImplementations) {
  EXPECT_INVALID(sample("(let a (sin x))"), "`sin` has no implementation");
  EXPECT_INVALID(sample("(let a (pow x x))", "(implement pow twice)"), "`pow` is not a function of 2 f32");
}

TEST(Validator, ChecksTheModule) {
  const auto changed = [](const std::function<void(Module&)>& change) {
    Module module = sample("(let a ([] t n))", "(table t (constant (array u32 2) 1 2))");
    change(module);
    return module;
  };
  EXPECT_INVALID(changed([](Module& module) { module.workgroup_size[1] = 0; }), "its workgroup has no invocations");
  EXPECT_INVALID(changed([](Module& module) { module.entry.result = u32_type(); }), "has parameters or a result");
  EXPECT_INVALID(changed([](Module& module) { module.bindings.push_back(module.bindings[0]); }),
                 "'out' is declared twice");
  EXPECT_INVALID(changed([](Module& module) { module.workgroup_memory->space = Space::var; }),
                 "cannot be workgroup memory");
  EXPECT_INVALID(changed([](Module& module) { used_tables(module)[0]->contents = nullptr; }),
                 "does not hold a constant");
  for (const std::string binding : {"var b u32", "constant b vec2u", "uniform b (array u32 0)"})
    EXPECT_INVALID(sample("", "(binding " + binding + ")"), "no binding can have") << binding;
}

TEST(Validator, SaysWhereInTheSource) {
  EXPECT_EQ(verdict(sample("(@1 let a n) (set a n)", R"((file "k.hpp") (at 0 12 5 "k" 0 0))")),
            "internal error: the IR of kernel 'test' is invalid here, at k.hpp:12:5: 'a' is written, and is immutable");
}

TEST(Validator, ChecksEachInvariantOnlyOnceItHolds) {
  const std::vector<std::pair<Invariant, std::string_view>> cases{
      {Invariant::subgroups_specialized, "(let a (has_subgroups))"},
      {Invariant::constants_substituted, "(let a n)"},
      {Invariant::float_functions_lowered, "(let a (exp x))"},
      {Invariant::messages_lowered, "(do (message 0u x))"},
      {Invariant::view_sizes_lowered, "(let a (size in))"},
      {Invariant::quads_lowered, "(let a (load4 in n))"},
      {Invariant::quads_lowered, "(do (store4 out n tile))"},
      {Invariant::grid_unfolded, "(let a (global_id))"},
      {Invariant::atomics_typed, "(let a (atomic_load ([] out n)))"},
      {Invariant::short_integers_widened, "(let a (as u8 n))"},
      {Invariant::long_integers_split, "(let a (as i64 n))"},
      {Invariant::operations_replaced, "(let a (% i i))"},
      {Invariant::operations_replaced, "(let a (max x x))"},
      {Invariant::operations_replaced, "(let a (subgroup_elect))"},
      {Invariant::opaque_lowered, "(let a (opaque x))"},
      {Invariant::exits_lowered, "(scope 1 ((loop 2 c ((break 1)) ())))"},
      {Invariant::constants_finite, "(let a (constant Pair 1 2139095040))"}};
  for (const auto& [invariant, body] : cases) {
    EXPECT_EQ(verdict(sample(body)), "valid") << body;
    EXPECT_THAT(verdict(sample(body), {invariant}), testing::HasSubstr(", although ")) << body;
  }
}

/// It forgets that the value of a declaration may be used.
void drop_all_declarations(Module& module) {
  std::erase_if(module.entry.body, [](const Stmt& stmt) { return stmt.kind == StmtKind::declare; });
}

constexpr std::string_view uses_a_local = "(let a (+ n 1u)) (set ([] out 0u) a)";

TEST(PassManager, NamesThePassThatBrokeARule) {
  const ValidationSetting on("1");
  Module module = sample(uses_a_local);
  PassManager passes(module);
  passes.run(WEFT_PASS(simplify));
  EXPECT_FAILS(passes.run(WEFT_PASS(drop_all_declarations)), "internal error", "kernel 'test'",
               "after the pass `drop_all_declarations`", "'a' is used where it is not declared");
}

TEST(PassManager, NamesAPassThatFailsToEstablishItsInvariant) {
  const ValidationSetting on("1");
  Module module = sample("(do (message 0u x))");
  EXPECT_FAILS(PassManager(module).run(WEFT_PASS(simplify), {Invariant::messages_lowered}), "after the pass `simplify`",
               "`message` is left");
}

TEST(PassManager, HoldsLaterPassesToAnInvariant) {
  const ValidationSetting on("1");
  Module module = sample("(do (message 0u x)) (loop 1 c () ())");
  PassManager passes(module);
  passes.run(WEFT_PASS(lower_messages, Target{}), {Invariant::messages_lowered});
  EXPECT_FAILS(passes.run(WEFT_PASS(watch_loop_limit)), "after the pass `watch_loop_limit`", "`message` is left");
}

TEST(PassManager, EachPipelineValidatesItsInput) {
  const ValidationSetting on("1");
  const Target target{.standalone = true};
  Module module = sample("(set ([] out 0u) x)");
  EXPECT_FAILS(fold_constants(module, target), "before the first pass", "the value of an assignment");
  EXPECT_FAILS(optimize(module, target), "before the first pass", "the value of an assignment");
  EXPECT_FAILS(lower_to_wgsl(module, target), "before the first pass", "the value of an assignment");
}

TEST(PassManager, ValidatesNothingWhenTurnedOff) {
  const ValidationSetting off("0");
  Module module = sample(uses_a_local);
  PassManager(module).run(WEFT_PASS(drop_all_declarations));
  EXPECT_INVALID(module, "'a' is used where it is not declared");
}

TEST(PassManager, ValidatesInTestsAndByDefaultInDebugBuilds) {
  EXPECT_TRUE(is_validation_on());
  const ValidationSetting unset(nullptr);
#ifdef NDEBUG
  EXPECT_FALSE(is_validation_on());
#else
  EXPECT_TRUE(is_validation_on());
#endif
}

}  // namespace
}  // namespace weft::ir
