// The conversions and functions that CUDA has and the C library lacks.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

float __bfloat162float(__nv_bfloat16 x) {
  const uint32_t bits = uint32_t{x.bits} << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

__nv_bfloat16 __float2bfloat16_rn(float x) {
  if (isnan(x)) return {0x7fff};
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return {uint16_t((bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

float __half2float(__half x) {
  const int exponent = x.bits >> 10 & 31, fraction = x.bits & 1023;
  float magnitude = exponent == 0 ? ldexpf(fraction, -24) : ldexpf(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return x.bits >> 15 ? -magnitude : magnitude;
}

__half __float2half_rn(float x) {
  if (isnan(x)) return {0x7fff};
  const unsigned sign = signbit(x) ? 0x8000 : 0;
  const float magnitude = fabsf(x);
  if (magnitude >= 65520) return {uint16_t(sign | 0x7c00)};
  // The leading one of the digits carries into the exponent's field, also when rounding up makes one.
  const int exponent = magnitude < 0x1p-14f ? -14 : ilogbf(magnitude);
  return {uint16_t(sign | (((exponent + 14) << 10) + int(nearbyintf(ldexpf(magnitude, 10 - exponent)))))};
}

// Newton's method on erf, from a start that the tail's asymptote gives.
double erfinv(double x) {
  const double wanted = fabs(x);
  if (!(wanted < 1)) return wanted == 1 ? x * INFINITY : NAN;
  double y = wanted < 0.5 ? wanted : 0.9 * sqrt(-log(1 - wanted));
  for (int step = 0; step < 24; ++step) {
    const double excess = wanted < 0.5 ? erf(y) - wanted : (1 - wanted) - erfc(y);
    y -= excess * exp(y * y) / M_2_SQRTPI;
  }
  return copysign(y, x);
}

double emulation::log_gamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}
