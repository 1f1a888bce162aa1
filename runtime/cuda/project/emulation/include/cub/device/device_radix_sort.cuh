// The part of CUB that generated programs use. As in CUB, the result may be in either half of a double buffer.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

template <class T>
struct DoubleBuffer {
  T* d_buffers[2];
  int selector = 0;

  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() const { return d_buffers[selector]; }
  T* Alternate() const { return d_buffers[selector ^ 1]; }
};

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, size_t& bytes, DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values,
                               int count, int first_bit, int end_bit, cudaStream_t stream) {
    if (!scratch) return bytes = count, cudaSuccess;
    void (*const sort)(char*, Key*, Key*, Value*, Value*, int, Key) =
        [](char* scratch, Key* keys, Key* sorted_keys, Value* values, Value* sorted_values, int count, Key mask) {
          std::vector<int> order(count);
          std::iota(order.begin(), order.end(), 0);
          std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return (keys[a] & mask) < (keys[b] & mask); });
          for (int at = 0; at < count; ++at) sorted_keys[at] = keys[order[at]], sorted_values[at] = values[order[at]];
          memset(scratch, 0xff, count), memset(keys, 0xff, count * sizeof(Key)), memset(values, 0xff, count * sizeof(Value));
        };
    const cudaLaunchConfig_t config{1, 1, 0, stream};
    const Key mask = Key(~Key{0}) >> (8 * sizeof(Key) - (end_bit - first_bit)) << first_bit;
    const cudaError_t status = cudaLaunchKernelEx(&config, sort, static_cast<char*>(scratch), keys.Current(),
                                                  keys.Alternate(), values.Current(), values.Alternate(), count, mask);
    keys.selector ^= 1, values.selector ^= 1;
    return status;
  }
};

}  // namespace cub
