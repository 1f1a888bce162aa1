// The part of CUDA that generated programs use, for a host compiler.
//
// What CUDA leaves undefined is an error here: the process ends with a message and status 70.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// A device runs one block at a time, on the thread that drives it.
#define __shared__ static __thread

struct uint3 {
  unsigned x, y, z;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern __thread uint3 threadIdx, blockIdx, blockDim, gridDim;

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2, cudaMemcpyDeviceToDevice = 3 };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
enum cudaStreamCaptureMode { cudaStreamCaptureModeThreadLocal = 1 };
enum cudaDataType {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_C_32F = 4,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14,
};
constexpr unsigned long long cudaGraphInstantiateFlagUseNodePriority = 8;
constexpr unsigned cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2, cudaHostAllocMapped = 2;

namespace emulation {

struct Stream;
struct Event;
struct Graph;

// Memory that a piece of work reads or writes.
struct Access {
  const void* start;
  size_t bytes;
  bool writes;
};

}  // namespace emulation

using cudaStream_t = emulation::Stream*;
using cudaEvent_t = emulation::Event*;
using cudaGraph_t = emulation::Graph*;
using cudaGraphExec_t = emulation::Graph*;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);

cudaError_t cudaMalloc(void** pointer, size_t bytes);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec);

namespace emulation {

// A kernel with its arguments, which are `bytes` bytes that may be copied.
struct Closure {
  void (*call)(const void* arguments);
  const void* arguments;
  size_t bytes;
  const void* kernel;
};

cudaError_t launch(const cudaLaunchConfig_t& config, Closure closure, const Access* accesses, size_t count);
void barrier(int line);
uint32_t shuffle(unsigned mask, uint32_t value, unsigned source_lane);
cudaError_t allow_shared_memory(const void* kernel, int bytes);
char* dynamic_shared();

// The instructions of PTX that `runtime/tensor.cuh` uses. A copy lands only when it is waited for, and null gives zeros.
void copy_async(void* to, const void* from);
void await_copies(unsigned pending);
void load_matrices(uint32_t (&pairs)[4], const uint16_t* row, bool transposed);
void multiply_matrices(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1, bool is_bf16);

// How far a kernel reaches from a pointer is not known, so its first byte stands for the buffer.
template <class T>
Access access(const T&) { return {}; }
template <class T>
Access access(T* const& pointer) { return {pointer, 1, true}; }
template <class T>
Access access(const T* const& pointer) { return {pointer, 1, false}; }

template <class... Params>
cudaError_t launch(const cudaLaunchConfig_t& config, void (*kernel)(Params...), Params... params) {
  const auto bound = [=] { kernel(params...); };
  const auto call = [](const void* arguments) { (*static_cast<decltype(&bound)>(arguments))(); };
  const Access accesses[] = {access(params)..., {}};
  return launch(config, Closure{call, &bound, sizeof bound, reinterpret_cast<const void*>(kernel)}, accesses, sizeof...(params));
}

}  // namespace emulation

template <class... Params, class... Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Params...), Args&&... args) {
  return emulation::launch<Params...>(*config, kernel, args...);
}

template <class... Params>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Params...), cudaFuncAttribute, int bytes) {
  return emulation::allow_shared_memory(reinterpret_cast<const void*>(kernel), bytes);
}

inline void __syncthreads(int line = __builtin_LINE()) { emulation::barrier(line); }

inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  static __thread int any;
  emulation::barrier(line), any = 0;
  emulation::barrier(line), any |= vote;
  return emulation::barrier(line), any;
}
inline void __syncwarp(unsigned mask = ~0u) { emulation::shuffle(mask, 0, 0); }

inline uint32_t __shfl_down_sync(unsigned mask, uint32_t value, unsigned delta, int width = 32) {
  const unsigned lane = (threadIdx.y * blockDim.x + threadIdx.x) % 32;
  return emulation::shuffle(mask, value, lane % width + delta < unsigned(width) ? lane + delta : lane);
}

inline uint32_t __shfl_xor_sync(unsigned mask, uint32_t value, unsigned flipped) {
  return emulation::shuffle(mask, value, (threadIdx.y * blockDim.x + threadIdx.x) % 32 ^ flipped);
}

// A device's threads take turns only at barriers and shuffles, so plain code is atomic.
template <class T>
T atomicCAS(T* address, T expected, T desired) {
  const T old = *address;
  if (old == expected) *address = desired;
  return old;
}

template <class T>
T atomicAdd(T* address, T value) {
  const T old = *address;
  *address = old + value;
  return old;
}

inline int atomicMax(int* address, int value) { return *address < value ? atomicCAS(address, *address, value) : *address; }

inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline float rsqrtf(float x) { return float(1 / sqrt(double(x))); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
double erfinv(double x);
inline float erfinvf(float x) { return float(erfinv(x)); }
// The C library's writes a global.
#define lgamma emulation::log_gamma
#define lgammaf(x) float(emulation::log_gamma(x))

namespace emulation {
double log_gamma(double x);
}
