// The part of CUB that generated programs use. As in CUB, the scratch must hold a copy of the keys and of the values.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, size_t& bytes, const Key* keys, Key* sorted_keys, const Value* values,
                               Value* sorted_values, int count, int first_bit, int end_bit, cudaStream_t stream) {
    const size_t needed = count * (sizeof(Key) + sizeof(Value) + 1);
    if (!scratch) return bytes = needed, cudaSuccess;
    void (*const sort)(char*, size_t, const Key*, Key*, const Value*, Value*, int, Key) =
        [](char* scratch, size_t bytes, const Key* keys, Key* sorted_keys, const Value* values, Value* sorted_values,
           int count, Key mask) {
          memset(scratch, 0xff, bytes);
          std::vector<int> order(count);
          std::iota(order.begin(), order.end(), 0);
          std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return (keys[a] & mask) < (keys[b] & mask); });
          for (int at = 0; at < count; ++at) sorted_keys[at] = keys[order[at]], sorted_values[at] = values[order[at]];
        };
    const cudaLaunchConfig_t config{1, 1, 0, stream};
    const Key mask = Key(~Key{0}) >> (8 * sizeof(Key) - (end_bit - first_bit)) << first_bit;
    return cudaLaunchKernelEx(&config, sort, static_cast<char*>(scratch), needed, keys, sorted_keys, values,
                              sorted_values, count, mask);
  }
};

}  // namespace cub
