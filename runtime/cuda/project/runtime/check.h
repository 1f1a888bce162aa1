// Every status is checked. A failure is an exception, which the C interface turns into a status again.
#pragma once

#include <cuda_runtime.h>
#include <nccl.h>

#define CHECK(call) check((call), #call, __FILE__, __LINE__)
// For destructors, which have nobody to throw to.
#define REPORT(call) ::waferc::report([&] { CHECK(call); })

namespace waferc {

[[noreturn]] void fail(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Prints the exception that is being handled.
void warn() noexcept;

template <class Call>
void report(Call call) noexcept {
  try {
    call();
  } catch (...) {
    warn();
  }
}

inline void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status != cudaSuccess) fail("%s:%d: %s: %s", file, line, call, cudaGetErrorString(status));
}

// A call on a non-blocking communicator may still be in progress: Rank then polls it.
inline void check(ncclResult_t status, const char* call, const char* file, int line) {
  if (status != ncclSuccess && status != ncclInProgress) {
    fail("%s:%d: %s: %s: %s", file, line, call, ncclGetErrorString(status), ncclGetLastError(nullptr));
  }
}

}  // namespace waferc
