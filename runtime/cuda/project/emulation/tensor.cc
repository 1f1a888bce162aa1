// `ldmatrix` and `mma.m16n8k16`, with the layouts that PTX gives their fragments.
//
// A word holds two 16-bit elements, the earlier in its low half. Of an 8x8 matrix, lane `4 * row + pair` has that pair of that row.

#include <cuda_fp16.h>

#include "device.h"

namespace emulation {

void load_matrices(uint32_t (&pairs)[4], const uint16_t* row, bool transposed) {
  check_shared_vector(row);
  const Post* const rows = post({uint32_t(reinterpret_cast<const char*>(row) - dynamic_shared())});
  const unsigned group = threadIdx.x % 32 / 4, first = threadIdx.x % 4 * 2;
  for (unsigned matrix = 0; matrix < 4; ++matrix) {
    const auto element = [&](unsigned at) -> uint32_t {
      const char* const start = dynamic_shared() + rows[8 * matrix + (transposed ? at : group)][0];
      return reinterpret_cast<const uint16_t*>(start)[transposed ? group : at];
    };
    pairs[matrix] = element(first) | element(first + 1) << 16;
  }
}

// The words of `a` are its quarters, down and then across. Those of b are its halves, and hold its columns as rows.
void multiply_matrices(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1, bool is_bf16) {
  const Post* const lanes = post({a[0], a[1], a[2], a[3], b0, b1});
  const auto element = [&](unsigned row, unsigned word, unsigned term) {
    const uint32_t bits = lanes[4 * row + term % 8 / 2][word] >> term % 2 * 16 << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return is_bf16 ? value : __half2float(__half{uint16_t(bits >> 16)});
  };
  const unsigned row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
  for (unsigned term = 0; term < 16; ++term) {
    const float left[] = {element(row, term / 8 * 2, term), element(row, term / 8 * 2 + 1, term)};
    const float right[] = {element(column, 4 + term / 8, term), element(column + 1, 4 + term / 8, term)};
    for (unsigned at = 0; at < 4; ++at) sums[at] += left[at / 2] * right[at % 2];
  }
}

}  // namespace emulation
