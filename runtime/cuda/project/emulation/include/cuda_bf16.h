// bfloat16, as storage with conversions.
#pragma once

#include <stdint.h>

struct __nv_bfloat16 {
  uint16_t bits;
};

float __bfloat162float(__nv_bfloat16 x);
__nv_bfloat16 __float2bfloat16_rn(float x);
