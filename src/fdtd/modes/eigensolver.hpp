#pragma once

#include <Eigen/SparseCore>

#include "fdtd/math/complex.hpp"

namespace weft::fdtd {

using SparseOperator = Eigen::SparseMatrix<Complex>;

struct Eigenpair {
  Complex value;
  Eigen::VectorXcd vector;
};

/// Solves `a x = value b x` for about `count` eigenvalues that lie nearest to `shift`. `b` may be singular. It returns
/// them by falling real part, and leaves out any that did not converge.
std::vector<Eigenpair> eigenpairs_near(const SparseOperator& a, const SparseOperator& b, double shift, size_t count);

/// Solves the same problem for small dense matrices, where `b` is regular.
std::vector<Eigenpair> dense_eigenpairs(const Eigen::MatrixXcd& a, const Eigen::MatrixXcd& b);

}  // namespace weft::fdtd
