// Arnoldi's method finds the largest eigenvalues of T = (A - shift B)⁻¹ B, which are 1 / (value - shift). Spectra works
// with real matrices, so a complex T acts on the real and the imaginary parts, one after the other. That matrix has
// each eigenvalue of T and its conjugate. A Rayleigh-Ritz step with T itself then keeps the true ones.
#include "fdtd/modes/eigensolver.hpp"

#include <Spectra/GenEigsSolver.h>

#include <Eigen/Eigenvalues>
#include <Eigen/SparseLU>

namespace weft::fdtd {
namespace {

/// Up to this many unknowns, the Rayleigh-Ritz step takes the whole space.
constexpr Eigen::Index most_for_dense = 60;

class ShiftInverse {
 public:
  using Scalar = double;

  ShiftInverse(const SparseOperator& a, const SparseOperator& b, double shift) : b_(shift * b) {
    const SparseOperator shifted = a - b_;
    const auto has_no_loss = [](const SparseOperator& each) { return (each.coeffs().imag() == 0).all(); };
    is_real = has_no_loss(shifted) && has_no_loss(b_);
    if (is_real) real_factors_.compute(shifted.real());
    if (!is_real) complex_factors_.compute(shifted);
    is_regular = (is_real ? real_factors_.info() : complex_factors_.info()) == Eigen::Success;
  }

  bool is_real;
  bool is_regular;

  /// Returns `shift` T x, which has no unit.
  Eigen::VectorXcd operator()(const Eigen::VectorXcd& x) const {
    const Eigen::VectorXcd product = b_ * x;
    if (!is_real) return complex_factors_.solve(product);
    Eigen::VectorXcd result = Eigen::VectorXcd::Zero(x.size());
    result.real() = solve_real(product.real());
    if (!product.imag().isZero(0)) result.imag() = solve_real(product.imag());
    return result;
  }

  /// Spectra calls these three.
  Eigen::Index rows() const { return is_real ? b_.rows() : 2 * b_.rows(); }
  Eigen::Index cols() const { return rows(); }
  void perform_op(const double* in, double* out) const {
    const Eigen::VectorXcd y = (*this)(folded(Eigen::Map<const Eigen::VectorXd>(in, rows()).cast<Complex>()));
    Eigen::Map<Eigen::VectorXd> parts(out, rows());
    parts.head(y.size()) = y.real();
    if (!is_real) parts.tail(y.size()) = y.imag();
  }

  /// Joins the two parts. That cancels an eigenvector that belongs to a conjugate.
  Eigen::VectorXcd folded(const Eigen::VectorXcd& parts) const {
    if (is_real) return parts;
    return parts.head(b_.rows()) + imaginary_unit * parts.tail(b_.rows());
  }

 private:
  Eigen::VectorXd solve_real(const Eigen::VectorXd& right) const { return real_factors_.solve(right); }

  SparseOperator b_;
  Eigen::SparseLU<Eigen::SparseMatrix<double>> real_factors_;
  Eigen::SparseLU<SparseOperator> complex_factors_;
};

/// Returns orthonormal columns that span the dominant eigenvectors.
Eigen::MatrixXcd dominant_space(ShiftInverse& inverse, Eigen::Index unknowns, Eigen::Index count) {
  const Eigen::Index wanted = inverse.is_real ? count : 2 * count;
  const Eigen::Index krylov = 2 * wanted + 16;
  if (unknowns <= most_for_dense || inverse.rows() <= krylov) return Eigen::MatrixXcd::Identity(unknowns, unknowns);
  Spectra::GenEigsSolver<ShiftInverse> arnoldi(inverse, wanted, krylov);
  arnoldi.init();
  arnoldi.compute(Spectra::SortRule::LargestMagn, 300, 1e-10);
  const Eigen::MatrixXcd found = arnoldi.eigenvectors();
  Eigen::MatrixXcd space(unknowns, found.cols());
  Eigen::Index rank = 0;
  for (Eigen::Index i = 0; i < found.cols(); ++i) {
    Eigen::VectorXcd column = inverse.folded(found.col(i));
    for (int pass = 0; pass < 2; ++pass) {
      for (Eigen::Index j = 0; j < rank; ++j) column -= space.col(j).dot(column) * space.col(j);
    }
    if (column.norm() > 1e-3) space.col(rank++) = column.normalized();
  }
  return space.leftCols(rank);
}

std::vector<Eigenpair> eigenpairs_of(const Eigen::MatrixXcd& matrix) {
  const Eigen::ComplexEigenSolver<Eigen::MatrixXcd> solver(matrix);
  std::vector<Eigenpair> pairs;
  for (Eigen::Index i = 0; i < matrix.rows(); ++i)
    pairs.push_back({solver.eigenvalues()[i], solver.eigenvectors().col(i)});
  return pairs;
}

double falling_value(const Eigenpair& pair) { return -pair.value.real(); }

}  // namespace

std::vector<Eigenpair> eigenpairs_near(const SparseOperator& a, const SparseOperator& b, double shift, size_t count) {
  ShiftInverse inverse(a, b, shift);
  if (!inverse.is_regular || b.coeffs().isZero(0)) return {};
  const Eigen::MatrixXcd space = dominant_space(inverse, a.rows(), static_cast<Eigen::Index>(count));
  if (space.cols() == 0) return {};
  Eigen::MatrixXcd images(space.rows(), space.cols());
  for (Eigen::Index i = 0; i < space.cols(); ++i) images.col(i) = inverse(space.col(i));
  std::vector<Eigenpair> ritz = eigenpairs_of(space.adjoint() * images);
  std::ranges::sort(ritz, {}, [](const Eigenpair& pair) { return -std::abs(pair.value); });
  std::vector<Eigenpair> pairs;
  for (const auto& [value, weights] : ritz) {
    const Eigen::VectorXcd vector = space * weights;
    // The edges in conductors give T eigenvalues of 0.
    const bool is_true = std::abs(value) > 1e-13 * std::abs(ritz[0].value) &&
                         (images * weights - value * vector).norm() < 1e-5 * std::abs(value);
    if (!is_true || pairs.size() == count) continue;
    const bool is_real = inverse.is_real && std::abs(value.imag()) < 1e-7 * std::abs(value);
    pairs.push_back({shift + shift / (is_real ? Complex(value.real()) : value), vector});
  }
  std::ranges::stable_sort(pairs, {}, falling_value);
  return pairs;
}

std::vector<Eigenpair> dense_eigenpairs(const Eigen::MatrixXcd& a, const Eigen::MatrixXcd& b) {
  std::vector<Eigenpair> pairs = eigenpairs_of(b.partialPivLu().solve(a));
  std::ranges::stable_sort(pairs, {}, falling_value);
  return pairs;
}

}  // namespace weft::fdtd
