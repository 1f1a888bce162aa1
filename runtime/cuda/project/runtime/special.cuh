// The special functions that CUDA lacks, with CHLO's values at their poles. They are summed in double precision.
#pragma once

#include "scalar.cuh"

namespace waferc {

// By reflection, the recurrence up to 10, and the asymptotic series.
__device__ inline double digamma(double x) {
  if (x <= 0 && x == floor(x)) return NAN;
  double sum = 0;
  if (x < 0) {
    sum = -M_PI / tan(M_PI * (x - rint(x)));
    x = 1 - x;
  }
  for (; x < 10; x += 1) sum -= 1 / x;
  const double w = 1 / (x * x);
  return sum + log(x) - 0.5 / x - w * (1.0 / 12 - w * (1.0 / 120 - w * (1.0 / 252 - w * (1.0 / 240 - w / 132))));
}

// Hurwitz's, by the Euler-Maclaurin formula.
__device__ inline double zeta(double s, double q) {
  if (s == 1) return INFINITY;
  if (!(s > 1) || q != q) return NAN;
  if (q <= 0 && q == floor(q)) return fmod(s, 2.0) == 0 ? INFINITY : NAN;
  if (q < 0 && s != floor(s)) return NAN;
  // The terms of a negative q are a difference of two tails.
  const double shift = q < 0 ? ceil(-q) : 0, sign = fmod(s, 2.0) == 0 ? 1 : -1;
  const auto tail = [s](double from) {
    double sum = 0;
    for (int k = 0; k < 12; ++k, from += 1) sum += pow(from, -s);
    const double last = pow(from, -s);
    if (last == 0) return sum + pow(from, 1 - s) / (s - 1);
    const double bernoulli[] = {1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160};
    double factor = s / from * last;
    for (int k = 0; k < 5; ++k) {
      sum += bernoulli[k] * factor;
      factor *= (s + 2 * k + 1) * (s + 2 * k + 2) / (from * from);
    }
    return sum + last * (from / (s - 1) + 0.5);
  };
  return tail(q + shift) + (q < 0 ? sign * (tail(1 - (q + shift)) - tail(1 - q)) : 0);
}

__device__ inline double polygamma(double order, double x) {
  if (order == 0) return digamma(x);
  if (!(order > 0) || order != floor(order)) return NAN;
  return (fmod(order, 2.0) == 0 ? -1 : 1) * tgamma(order + 1) * zeta(order + 1, x);
}

// exp(-|x|) I1(x), by its power series or, for large x, its asymptotic one.
__device__ inline double bessel_i1e(double x) {
  const double size = fabs(x);
  const bool small = size < 20;
  double term = small ? size / 2 * exp(-size) : 1 / sqrt(2 * M_PI * size), sum = term;
  for (int k = 1; k < (small ? 50 : 12); ++k) {
    term *= small ? size * size / (4 * k * (k + 1)) : ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * size);
    sum += term;
  }
  return copysign(sum, x);
}

}  // namespace waferc
