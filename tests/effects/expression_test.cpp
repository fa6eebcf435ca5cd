#include "effects_test.hpp"

namespace weft::effects {
namespace {

class Expressions : public WithSystem {
 protected:
  /// `x` is 0.5, `v` is (1, 2, 3), `n` is 7u and `k` is -7i. They are properties, so that nothing folds.
  static Effect effect_with(std::vector<Set> init) {
    return {.name = "a",
            .properties = {{"x", 0.5F}, {"v", vec3f(1, 2, 3)}, {"n", 7U}, {"k", -7}},
            .spawn = {Burst{1}},
            .init = std::move(init)};
  }

  void expect_values(const std::vector<std::pair<Expr<f32>, double>>& cases) {
    const auto result = [](size_t i) { return Attribute<f32>("r" + std::to_string(i)); };
    std::vector<Set> init;
    init.reserve(cases.size());
    for (const auto& [expr, value] : cases) init.emplace_back(result(init.size()), expr);
    play(effect_with(init));
    run(1);
    for (size_t i = 0; i < cases.size(); ++i)
      EXPECT_NEAR(values("a", result(i)).at(0), cases[i].second, 2e-6) << cases[i].first.text;
  }

  std::string refusal(const std::string& text) {
    try {
      system.add(effect_with({{t::velocity, text}}));
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  }
};

TEST_P(Expressions, OperatorsHaveTheirMeaning) {
  expect_values({{"1 + 2 * x - 1 / 4", 1.75},
                 {"-x * -2e+1", 10},
                 {"7.5 % (4 * x)", 1.5},
                 {"f32(n / 2)", 3},
                 {"f32(k % 4)", -3},
                 {"f32(n / (n - 7))", 7},
                 {"f32(n << 33)", 14},
                 {"f32(k >> 1)", -4},
                 {"f32(~n & 0xf)", 8},
                 {"f32(n & 1 == 1)", 1},
                 {"x > 1 ? 2 : x < 0 ? 3 : 4", 4},
                 {"f32(!(x >= 1) && n != 3 || false)", 1},
                 {"(v.zyx * [1, 10, 100]).y", 20},
                 {"v[n - 5]", 3},
                 {"v[n]", 3},
                 {"v[k + 8]", 2},
                 {"f32(k + (x > 1 ? 1 : select(2, -3, x > 0)))", -10},
                 {"f32(dot(vec2u(n, 1), vec2u(2)))", 16},
                 {"vec4(v.rg, x, 1).z", 0.5},
                 {"f32(all(v > 0) && !any(v == 5))", 1},
                 {"select(v, -v, v > 2).z", -3},
                 {"(mat2x2f(1, 2, 3, x) * [1, 10]).x", 31},
                 {"determinant(mat2x2f(v.xy, v.yz))", -1},
                 {"f32(u32(-x * 9))", 0},
                 {"f32(i32(-x * 9))", -4},
                 {"#ff8000.g", 0.2158605},
                 {"#00000080.a", 128.0 / 255}});
}

TEST_P(Expressions, FunctionsHaveTheirMeaning) {
  expect_values({{"sin(1000 * x)", std::sin(500)},
                 {"pow(-4 * x, 3)", -8},
                 {"atan2(-x, -x)", -0.75 * std::numbers::pi},
                 {"tanh(200 * x)", 1},
                 {"inverseSqrt(8 * x)", 0.5},
                 {"round(5 * x)", 2},
                 {"clamp(v, 1.5, 2.5).z", 2.5},
                 {"smoothstep(0, 2, x)", 0.15625},
                 {"mix(v, 0, x).y", 1},
                 {"length(normalize(0 * v))", 0},
                 {"cross(v, [0, 0, 1]).x", 2},
                 {"reflect(v, [0, 1, 0]).y", -2},
                 {"distance(v, 1)", std::sqrt(5)},
                 {"f32(count_one_bits(n) + max(n, 9))", 12},
                 {"f32(abs(k) * sign(k))", -7},
                 {"unpack4x8unorm(pack4x8unorm(vec4(v / 3, 1))).z", 1},
                 {"curve(x, 0, 5, 0.4, 1, 0.6, 3, 1, 0)", 2},
                 {"curve(x, 0.5, 1, 0.5, 2)", 2},
                 {"curve(-x, 0, 5, 1, 6)", 5},
                 {"gradient(x * x, 0, v, 9).z", 1.5},
                 {"rotate(v, [0, 2, 0], x * pi).x", 3},
                 {"hsv(x, 1, 2).b", 2},
                 {"f32(inside_box(v, 6.5))", 1},
                 {"f32(inside_sphere(v, 3.7))", 0},
                 {"r0 + r3", std::sin(500) + 1}});
}

TEST_P(Expressions, TheBuilderSaysTheSame) {
  const Expr<f32> x = "x";
  const Expr<vec3f> v = "v";
  const Expr<u32> n = "n";
  static_assert(std::same_as<decltype(x * v), Expr<vec3f>> && std::same_as<decltype(v < 1), Expr<vec3b>>);
  static_assert(!std::convertible_to<Expr<vec3f>, Expr<f32>> && !std::convertible_to<Expr<u32>, Expr<f32>>);
  static_assert(!detail::Operands<Expr<u32>, Expr<f32>> && !detail::Operands<Expr<u32>, double>);
  expect_values({{(1 + x) * (2 - -x), 3.75},
                 {(v + 1).z() / 2, 2},
                 {(n % 4).as<f32>(), 3},
                 {t::max(x, 2) + t::min(x, x), 2.5},
                 {t::dot(v, vec3f(1, 0, 1)), 4},
                 {t::select(1, 2, x < 1 && !(n == 2)), 2},
                 {t::curve(x, {{0, 1}, {1, x}}), 0.75},
                 {t::gradient<vec3f>(x, {v, {3, 0, 0}}).x(), 2},
                 {t::clamp(x, 1, 2) + t::length(Expr<vec2f>(3, 8 * x)), 6}});
}

TEST_P(Expressions, AMistakeHasItsColumn) {
  EXPECT_EQ(refusal("3 * on_spere()"),
            "the effect 'a': init.velocity, column 5: there is no function 'on_spere'. Did you mean 'on_sphere'?\n"
            "  3 * on_spere()\n      ^");
  for (const auto& [text, column, words] :
       std::vector<std::tuple<std::string, int, std::string>>{{"", 1, "a value is missing"},
                                                              {"v + v.xy", 5, "vec2f, where vec3f"},
                                                              {"v * (x", 7, "')'"},
                                                              {"2 x", 3, "operator"},
                                                              {"x < 1 ? 2 cm : 0", 11, "a unit"},
                                                              {"v * t", 5, "Did you mean 'time'"},
                                                              {"2x", 1, "not a number"},
                                                              {"x * n", 5, "f32()"},
                                                              {"n * 0.5", 5, "no u32"},
                                                              {"v.w", 3, "vec3f has no 'w'"},
                                                              {"x ^ 2", 3, "pow"},
                                                              {"x = 1", 3, "=="},
                                                              {"positon", 1, "'position'"},
                                                              {"parent.age", 1, "not known"},
                                                              {"2 * velocity", 5, "depends on itself"},
                                                              {"mix(v, v)", 1, "3 arguments"},
                                                              {"vec3(1, 2)", 1, "given 2"},
                                                              {"x < 1", 1, "bool, where vec3f"},
                                                              {"v / 1e99", 5, "finite"},
                                                              {"sqrt(-1)", 1, "finite"},
                                                              {"v[3]", 3, "last index"},
                                                              {"curve(x, 1, v, 0, v)", 16, "rising"},
                                                              {"#12345", 1, "#rrggbb"},
                                                              {"1 + é", 5, "character"},
                                                              {std::string(5000, '('), 102, "deep"}}) {
    EXPECT_THAT(refusal(text), testing::AllOf(testing::HasSubstr("column " + std::to_string(column) + ":"),
                                              testing::HasSubstr(words)));
  }
}

WEFT_TEST_ON(Expressions, test::device_names());

}  // namespace
}  // namespace weft::effects
