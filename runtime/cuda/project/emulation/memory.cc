// Devices and their memory. Fresh memory holds NaNs, so that reading it shows.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "device.h"

namespace emulation {
namespace {

constexpr int kMostDevices = 4096;
constexpr size_t kAlignment = 256;

thread_local Device* current = nullptr;

int device_count() {
  const char* count = getenv("WAFERC_EMULATED_GPUS");
  return count ? atoi(count) : kMostDevices;
}

cudaError_t allocate(void** pointer, size_t bytes, bool pinned) {
  Device& device = current_device();
  if (device.captures > 0) violation("memory is allocated during a capture");
  if (posix_memalign(pointer, kAlignment, bytes) != 0) return cudaErrorMemoryAllocation;
  memset(*pointer, 0xff, bytes);
  device.allocations[static_cast<char*>(*pointer)] = {bytes, pinned};
  return cudaSuccess;
}

cudaError_t release(void* pointer) {
  if (pointer && current_device().allocations.erase(static_cast<char*>(pointer)) == 0) {
    violation("memory is freed that this device did not allocate");
  }
  free(pointer);
  return cudaSuccess;
}

}  // namespace

void violation(const std::string& rule) {
  const std::string place = current ? " on device " + std::to_string(current->number) : "";
  fprintf(stderr, "error: emulation%s: %s\n", place.c_str(), rule.c_str());
  _exit(70);
}

Device& current_device() {
  if (!current) violation("a thread calls CUDA before cudaSetDevice");
  return *current;
}

const Device::Allocation* Device::find(const void* start, size_t bytes) const {
  const char* first = static_cast<const char*>(start);
  auto found = allocations.upper_bound(first);
  if (found == allocations.begin()) return nullptr;
  --found;
  return first + bytes <= found->first + found->second.bytes ? &found->second : nullptr;
}

}  // namespace emulation

using namespace emulation;

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidDevice: return "invalid device ordinal";
    case cudaErrorNotReady: return "device not ready";
  }
  return "unrecognized error code";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int number) {
  static std::mutex mutex;
  static std::map<int, Device> devices;
  if (number < 0 || number >= device_count()) return cudaErrorInvalidDevice;
  const std::lock_guard<std::mutex> lock(mutex);
  current = &devices[number];
  current->number = number;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, false); }
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) { return allocate(pointer, bytes, true); }
cudaError_t cudaFree(void* pointer) { return release(pointer); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer); }

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const Device& device = current_device();
  const auto on_device = [&](const void* start) {
    const Device::Allocation* allocation = device.find(start, bytes);
    return allocation && !allocation->pinned;
  };
  if (on_device(from) != (kind != cudaMemcpyHostToDevice) || on_device(to) != (kind != cudaMemcpyDeviceToHost)) {
    violation("a copy's ends are not where its kind says, or reach past their allocation");
  }
  if (to < static_cast<const char*>(from) + bytes && from < static_cast<char*>(to) + bytes) {
    violation("a copy's ends overlap");
  }
  std::vector<Access> accesses;
  if (device.find(from, bytes)) accesses.push_back({from, bytes, false});
  if (device.find(to, bytes)) accesses.push_back({to, bytes, true});
  submit(stream, "a copy", std::move(accesses), [=] { memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  submit(stream, "a memset", {{to, bytes, true}}, [=] { memset(to, value, bytes); });
  return cudaSuccess;
}
