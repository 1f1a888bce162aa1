// Scalar operations whose meaning in StableHLO is not C++'s. Each is defined for all operands, so that a kernel may
// compute both sides of a selection, and none branches on its operands where a selection serves.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <type_traits>

namespace waferc {

using f16 = __half;
using bf16 = __nv_bfloat16;

template <class T>
constexpr int kBits = 8 * sizeof(T);

template <class T>
using Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
             std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// An unsigned type that is not promoted to int, in which arithmetic wraps.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class To, class From>
__device__ __forceinline__ To bitcast(From x) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(static_cast<void*>(&result), &x, sizeof result);
  return result;
}

// A float that rounds to a narrower one as `x` does: an inexact double becomes the odd one of its two neighbours.
template <class From>
__device__ __forceinline__ float before_narrowing(From x) {
  const float nearest = float(x);
  if constexpr (std::is_same_v<From, double>) {
    if (nearest < x || nearest > x) return bitcast<float>((bitcast<uint32_t>(nearest) - (fabsf(nearest) > fabs(x))) | 1);
  }
  return nearest;
}

// A float becomes an integer by truncating and saturating, with NaN as 0.
template <class To, class From>
__device__ __forceinline__ To convert(From x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (std::is_same_v<From, f16>) {
    return convert<To>(__half2float(x));
  } else if constexpr (std::is_same_v<From, bf16>) {
    return convert<To>(__bfloat162float(x));
  } else if constexpr (std::is_class_v<From>) {
    return convert<To>(x.real());
  } else if constexpr (std::is_same_v<To, f16>) {
    return __float2half_rn(before_narrowing(x));
  } else if constexpr (std::is_same_v<To, bf16>) {
    return __float2bfloat16_rn(before_narrowing(x));
  } else if constexpr (std::is_class_v<To>) {
    return To(float(x));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    constexpr To kMost = To(Bits<To>(~0ull) >> std::is_signed_v<To>), kLeast = To(~kMost);
    return x != x ? To(0) : x >= From(kMost) ? kMost : x <= From(kLeast) ? kLeast : To(x);
  } else {
    return To(x);
  }
}

template <class T>
__device__ __forceinline__ T add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T>
__device__ __forceinline__ T subtract(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T>
__device__ __forceinline__ T multiply(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
template <class T>
__device__ __forceinline__ T negate(T a) { return subtract(T(0), a); }

template <class T>
__device__ __forceinline__ bool is_negative(T a) {
  if constexpr (std::is_signed_v<T>) return a < 0;
  return false;
}

template <class T>
__device__ __forceinline__ T absolute(T a) { return is_negative(a) ? negate(a) : a; }

template <class T>
__device__ __forceinline__ T divide(T a, T b) {
  return b == 0 ? T(-1) : std::is_signed_v<T> && b == T(-1) ? negate(a) : T(a / b);
}

template <class T>
__device__ __forceinline__ T modulo(T a, T b) {
  return b == 0 ? a : std::is_signed_v<T> && b == T(-1) ? T(0) : T(a % b);
}

template <class T>
__device__ T power(T base, T exponent) {
  if (is_negative(exponent) && absolute(base) != 1) return 0;
  T result = 1;
  for (Bits<T> rest = absolute(exponent); rest != 0; rest >>= 1, base = multiply(base, base)) {
    if (rest & 1) result = multiply(result, base);
  }
  return result;
}

template <class T>
__device__ __forceinline__ T shift_left(T a, T by) { return Bits<T>(by) < kBits<T> ? T(Wrapping<T>(a) << by) : T(0); }
template <class T>
__device__ __forceinline__ T shift_right(T a, T by) { return Bits<T>(by) < kBits<T> ? T(Bits<T>(a) >> by) : T(0); }

template <class T>
__device__ __forceinline__ T shift_right_arithmetic(T a, T by) {
  return T(std::make_signed_t<T>(a) >> (Bits<T>(by) < kBits<T> ? int(by) : kBits<T> - 1));
}

template <class T>
__device__ __forceinline__ T popcount(T a) { return T(__popcll(Bits<T>(a))); }
template <class T>
__device__ __forceinline__ T leading_zeros(T a) { return T(__clzll(Bits<T>(a)) - (64 - kBits<T>)); }

// Zeros and NaN are their own sign.
template <class T>
__device__ __forceinline__ T sign(T a) { return a > 0 ? T(1) : is_negative(a) ? T(-1) : a; }

// Unlike fmin and fmax, these keep NaN; -0 is less than 0.
template <class T>
__device__ __forceinline__ T minimum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float>) {
      asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      return a;
    }
#endif
    return (a != a) | (a < b) | ((a == b) & bool(signbit(a))) ? a : b;
  }
  return a < b ? a : b;
}

template <class T>
__device__ __forceinline__ T maximum(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) return -minimum(-a, -b);
  return a < b ? b : a;
}

// The power is never positive, so a tiny result is not lost to its overflow.
__device__ __forceinline__ float logistic(float x) { return expf(fminf(x, 0.0f)) / (1.0f + expf(-fabsf(x))); }
__device__ __forceinline__ double logistic(double x) { return exp(fmin(x, 0.0)) / (1.0 + exp(-fabs(x))); }

template <class T>
__device__ __forceinline__ T next_after(T from, T to) {
  const double a = convert<double>(from), b = convert<double>(to);
  constexpr Bits<T> kSign = Bits<T>(1) << (kBits<T> - 1);
  const Bits<T> step = bitcast<Bits<T>>(from) + ((a < b) == (a > 0) ? 1 : -1);
  const Bits<T> least = (bitcast<Bits<T>>(to) & kSign) | 1;
  return a != a ? from : b != b || a == b ? to : bitcast<T>(a == 0 ? least : step);
}

}  // namespace waferc
