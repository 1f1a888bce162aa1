// A stable sort of values by their keys, by CUB's radix sort.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "rank.h"

namespace waferc {

// Only a key's lowest `bits` are compared. The scratch takes the sorted keys, and the rest of it is CUB's.
template <class Key, class Value>
void sort_pairs(Rank& rank, int count, int bits, const Key* keys, const Value* values, Value* sorted, char* scratch,
                size_t scratch_bytes) {
  static_assert(sizeof(Value) == sizeof(uint32_t));
  const auto sort = [&](void* room, size_t& bytes) {
    CHECK(cub::DeviceRadixSort::SortPairs(room, bytes, keys, reinterpret_cast<Key*>(scratch),
                                          reinterpret_cast<const uint32_t*>(values), reinterpret_cast<uint32_t*>(sorted),
                                          count, 0, bits, rank.stream()));
  };
  const size_t taken = (count * sizeof(Key) + 255) / 256 * 256;
  size_t needed = 0, left = scratch_bytes - taken;
  sort(nullptr, needed);
  if (needed > left) fail("CUB needs %zu bytes to sort, and %zu were planned\n  help: please report this", needed, left);
  sort(scratch + taken, left);
}

}  // namespace waferc
