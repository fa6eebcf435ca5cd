// Weighted least squares for a passive permittivity at the frequencies x:
//
//   ε(x) = 1 + s₀ + i s₁ / x + Σ sₙ / (1 - i x / wₙ) + Σ sₙ / (wₙ² - x² - i x γₙ)
//
// The sums are over Debye poles, and over Lorentz poles, which are Drude poles where w is 0. Each term is passive if
// its strength s is not negative. For given w and γ, the strengths come from non-negative least squares (Lawson and
// Hanson, Solving Least Squares Problems, 1974, chapter 23). That leaves a problem in w and γ alone, which is variable
// projection. It takes Levenberg-Marquardt steps with Kaufman's Jacobian (BIT 15, 49, 1975): the derivative of the sum
// at fixed strengths, less the part that a change of the strengths could give.
#include "fdtd/fitting/pole_model.hpp"

#include <Eigen/Cholesky>
#include <optional>

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Columns = std::vector<Eigen::Index>;

/// The columns for ε∞ and the conductivity come before those of the poles.
constexpr Eigen::Index first_pole_column = 2;

/// Columns have the length 1. This much more on the diagonal keeps their Gram matrix regular where two coincide.
constexpr double gram_ridge = 1e-14;

/// The library's division guards against overflow, which cannot happen here, and takes most of a fit's time.
std::complex<double> reciprocal(double re, double im) { return std::complex(re, -im) * (1 / (re * re + im * im)); }

std::complex<double> pole_response(PoleShape::Kind kind, double w, double damping, double x) {
  return kind == PoleShape::Kind::debye ? reciprocal(1, -x / w) : reciprocal(w * w - x * x, -x * damping);
}

/// The derivative of a pole's response by one of its parameters.
std::complex<double> pole_derivative(PoleShape::Kind kind, double w, double damping, double x, size_t parameter) {
  const std::complex<double> response = pole_response(kind, w, damping, x);
  if (kind == PoleShape::Kind::debye) return response * response * std::complex(0.0, -x / w);
  return response * response * std::complex(parameter == 0 ? -2 * w * w : 0, x * damping);
}

MatrixXd solve_within(const MatrixXd& gram, const Columns& columns, const MatrixXd& right) {
  // The other columns get rows of the identity, and so solutions of zero.
  MatrixXd matrix = MatrixXd::Identity(gram.rows(), gram.cols());
  MatrixXd kept = MatrixXd::Zero(right.rows(), right.cols());
  for (const Eigen::Index i : columns) {
    kept.row(i) = right.row(i);
    for (const Eigen::Index j : columns) matrix(i, j) = gram(i, j);
  }
  return matrix.ldlt().solve(kept);
}

/// Minimises xᵀ G x - 2 bᵀ x over x ≥ 0. `positive` comes with a guess of the columns in use, and leaves with them.
VectorXd non_negative_solution(const MatrixXd& gram, const VectorXd& right, Columns& positive) {
  VectorXd x;
  do {
    x = solve_within(gram, positive, right);
  } while (std::erase_if(positive, [&](Eigen::Index i) { return !(x[i] > 0); }) != 0);
  for (Eigen::Index round = 0; round < 2 * right.size(); ++round) {
    VectorXd descent = right - gram * x;
    for (const Eigen::Index i : positive) descent[i] = 0;
    Eigen::Index steepest = 0;
    if (!(descent.maxCoeff(&steepest) > 1e-12 * right.norm())) break;
    positive.push_back(steepest);
    // Go towards the unconstrained solution, and drop the first column that reaches zero on the way.
    for (bool is_blocked = true; is_blocked;) {
      const VectorXd goal = solve_within(gram, positive, right);
      double share = 1;
      Eigen::Index blocking = -1;
      for (const Eigen::Index i : positive) {
        if (goal[i] < 0 && x[i] / (x[i] - goal[i]) <= share)
          std::tie(share, blocking) = std::pair(x[i] / (x[i] - goal[i]), i);
      }
      x = (x + share * (goal - x)).cwiseMax(0);
      is_blocked = std::erase(positive, blocking) != 0;
      if (is_blocked) x[blocking] = 0;
    }
  }
  return x;
}

/// The best strengths for some poles. Each sample has two rows, for the real and the imaginary part.
class StrengthFit {
 public:
  StrengthFit(const FitProblem& problem, std::vector<PoleShape> poles) : problem_(&problem), poles_(std::move(poles)) {
    basis_.resize(2 * std::ssize(problem.samples), first_pole_column + std::ssize(poles_));
    basis_.col(0) = weighted([](const FitSample&) { return std::complex(1.0); });
    basis_.col(1) =
        weighted([&](const FitSample& at) { return std::complex(0.0, problem.is_lossless ? 0 : 1 / at.frequency); });
    for (Eigen::Index column = first_pole_column; const PoleShape& pole : poles_) {
      basis_.col(column++) = weighted([&, w = pole.frequency(), damping = pole.damping()](const FitSample& at) {
        return pole_response(pole.kind, w, damping, at.frequency);
      });
    }
    lengths_.resize(basis_.cols());
    for (Eigen::Index i = 0; i < basis_.cols(); ++i) {
      lengths_[i] = basis_.col(i).norm();
      if (lengths_[i] == 0) continue;
      basis_.col(i) /= lengths_[i];
      positive_.push_back(i);
    }
    const VectorXd target = weighted([](const FitSample& at) { return at.permittivity - 1.0; });
    gram_ = dots(basis_, basis_);
    gram_.diagonal().array() += gram_ridge;
    solution_ = non_negative_solution(gram_, dots(basis_, target), positive_);
    residual_ = target - basis_ * solution_;
  }

  double cost() const { return residual_.squaredNorm(); }

  /// Returns the fit after one step downhill, if there is one. `restraint` is Marquardt's parameter.
  std::optional<StrengthFit> stepped(double& restraint) const {
    const MatrixXd derivatives = jacobian();
    const MatrixXd curvature = dots(derivatives, derivatives);
    const VectorXd descent = dots(derivatives, residual_);
    const Columns moving = movable_parameters(descent);
    if (moving.empty()) return {};
    for (; restraint < 1e4; restraint *= 5) {
      MatrixXd matrix = curvature;
      matrix.diagonal().array() += restraint * cost();
      const VectorXd step = solve_within(matrix, moving, descent);
      std::vector<PoleShape> poles = poles_;
      for (const Eigen::Index i : moving) {
        PoleShape& pole = poles[static_cast<size_t>(i / 2)];
        const auto p = static_cast<size_t>(i % 2);
        pole.parameters[p] = std::clamp(pole.parameters[p] + step[i], pole.least[p], pole.most[p]);
      }
      if (StrengthFit next(*problem_, std::move(poles)); next.cost() < cost()) {
        restraint /= 4;
        return next;
      }
    }
    return {};
  }

  PoleModel model() const {
    PoleModel model{.rms_error = std::sqrt(cost() / real(problem_->samples.size())), .max_error = 0};
    for (Eigen::Index i = 0; i < solution_.size(); ++i) {
      if (i >= first_pole_column && strength(i) == 0) continue;
      if (i >= first_pole_column) model.poles.push_back(poles_[static_cast<size_t>(i - first_pole_column)]);
      model.strengths.push_back(strength(i));
    }
    double sum = 0;
    for (Eigen::Index row = 0; const FitSample& sample : problem_->samples) {
      const double square = squared(residual_[row]) + squared(residual_[row + 1]);
      model.max_error = std::max(model.max_error, std::sqrt(square));
      sum += square * squared(sample.allowed_error) / std::norm(sample.permittivity);
      row += 2;
    }
    model.relative_error = std::sqrt(sum / real(problem_->samples.size()));
    return model;
  }

 private:
  /// Returns aᵀ b. For so few columns, that is quicker than a blocked product.
  static MatrixXd dots(const MatrixXd& a, const MatrixXd& b) { return a.transpose().lazyProduct(b); }

  template <class Value>
  VectorXd weighted(const Value& value) const {
    VectorXd column(basis_.rows());
    for (Eigen::Index row = 0; const FitSample& sample : problem_->samples) {
      const std::complex<double> entry = value(sample) * (1 / sample.allowed_error);
      column[row++] = entry.real();
      column[row++] = entry.imag();
    }
    return column;
  }

  double strength(Eigen::Index column) const {
    return solution_[column] > 0 ? solution_[column] / lengths_[column] : 0;
  }

  /// It has two columns for each pole.
  MatrixXd jacobian() const {
    MatrixXd derivatives(basis_.rows(), 2 * std::ssize(poles_));
    for (Eigen::Index i = 0; i < derivatives.cols(); ++i) {
      const PoleShape& pole = poles_[static_cast<size_t>(i / 2)];
      derivatives.col(i) = strength(first_pole_column + i / 2) *
                           weighted([&, w = pole.frequency(), damping = pole.damping()](const FitSample& at) {
                             return pole_derivative(pole.kind, w, damping, at.frequency, static_cast<size_t>(i % 2));
                           });
    }
    return derivatives - basis_.lazyProduct(solve_within(gram_, positive_, dots(basis_, derivatives)));
  }

  /// A parameter stays at a bound for as long as the descent pushes it there.
  Columns movable_parameters(const VectorXd& descent) const {
    Columns moving;
    for (Eigen::Index i = 0; i < descent.size(); ++i) {
      const PoleShape& pole = poles_[static_cast<size_t>(i / 2)];
      const auto p = static_cast<size_t>(i % 2);
      if ((descent[i] > 0 && pole.parameters[p] < pole.most[p]) ||
          (descent[i] < 0 && pole.parameters[p] > pole.least[p]))
        moving.push_back(i);
    }
    return moving;
  }

  const FitProblem* problem_;
  std::vector<PoleShape> poles_;
  MatrixXd basis_;
  VectorXd lengths_;  ///< Those that the columns had before they were scaled.
  MatrixXd gram_;
  Columns positive_;
  VectorXd solution_;
  VectorXd residual_;
};

}  // namespace

PoleModel fit_strengths(const FitProblem& problem, std::vector<PoleShape> poles) {
  return StrengthFit(problem, std::move(poles)).model();
}

PoleModel refine_poles(const FitProblem& problem, std::vector<PoleShape> poles, int iterations) {
  constexpr double least_gain = 1e-4;
  const bool has_poles = !poles.empty();
  StrengthFit fit(problem, std::move(poles));
  double restraint = 0.1;
  for (int i = 0; i < iterations && has_poles; ++i) {
    std::optional<StrengthFit> next = fit.stepped(restraint);
    if (!next) break;
    const bool has_settled = next->cost() > (1 - least_gain) * fit.cost();
    fit = std::move(*next);
    if (has_settled) break;
  }
  return fit.model();
}

}  // namespace weft::fdtd
