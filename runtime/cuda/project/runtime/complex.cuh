// Complex numbers. Anything beyond a product is computed in double precision, where no intermediate overflows.
#pragma once

#include <cuda/std/complex>

#include "scalar.cuh"

namespace waferc {

using c64 = cuda::std::complex<float>;
using c128 = cuda::std::complex<double>;

__device__ __forceinline__ c128 widen(c64 z) { return {z.real(), z.imag()}; }
__device__ __forceinline__ c64 narrow(c128 z) { return {float(z.real()), float(z.imag())}; }

// The library's product also tries to recover infinities, at the cost of a branch.
__device__ __forceinline__ c64 multiply(c64 a, c64 b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// By real part, then by imaginary.
__device__ __forceinline__ bool less(c64 a, c64 b) {
  return a.real() == b.real() ? a.imag() < b.imag() : a.real() < b.real();
}

__device__ __forceinline__ c64 minimum(c64 a, c64 b) { return less(a, b) ? a : b; }
__device__ __forceinline__ c64 maximum(c64 a, c64 b) { return less(b, a) ? a : b; }

// What the library lacks, or leaves open.
namespace cmath {

__device__ inline c128 divide(c128 a, c128 b) { return a * cuda::std::conj(b) / cuda::std::norm(b); }
__device__ inline c128 sign(c128 z) { return z == 0.0 ? z : z / cuda::std::abs(z); }
__device__ inline c128 rsqrt(c128 z) { return divide(1.0, cuda::std::sqrt(z)); }
__device__ inline c128 cbrt(c128 z) { return cuda::std::polar(::cbrt(cuda::std::abs(z)), cuda::std::arg(z) / 3); }
__device__ inline c128 expm1(c128 z) { return cuda::std::exp(z) - 1.0; }
__device__ inline c128 log1p(c128 z) { return cuda::std::log(z + 1.0); }
__device__ inline c128 logistic(c128 z) { return divide(1.0, cuda::std::exp(-z) + 1.0); }

__device__ inline c128 pow(c128 a, c128 b) {
  return b == 0.0 ? 1.0 : a == 0.0 && b.real() > 0 ? 0.0 : cuda::std::exp(b * cuda::std::log(a));
}

__device__ inline c128 atan2(c128 y, c128 x) {
  const c128 i(0, 1);
  return -i * cuda::std::log(divide(x + i * y, cuda::std::sqrt(x * x + y * y)));
}

}  // namespace cmath
}  // namespace waferc
