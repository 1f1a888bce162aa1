// IEEE half precision, as storage with conversions.
#pragma once

#include <stdint.h>

struct __half {
  uint16_t bits;
};

float __half2float(__half x);
__half __float2half_rn(float x);
