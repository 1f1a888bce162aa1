// Matrix products, by cuBLAS and cuBLASLt.
#pragma once

#include <cuda_runtime.h>

struct cublasContext;
struct cublasLtContext;

namespace waferc {

// A row-major matrix in each batch, perhaps stored as its transpose. Distances are in elements.
struct Matrix {
  const void* data;
  bool transposed;
  int leading;
  long long batch_stride;
};

enum class Math { kF32, kTf32, kF16, kBf16, kC64, kF64, kI8 };

// c[batches, m, n] = a[batches, m, k] b[batches, k, n]. Sums, and c, are f32 unless the operands are wider, or i32 for i8.
struct Product {
  Math math;
  int batches, m, n, k;
};

// What becomes of f32 sums as they are stored, in this order.
struct Epilogue {
  // One for each column, of c's type; or null.
  const void* bias;
  bool rectifies;
  // Whether c has the 16-bit type of the operands.
  bool narrows;
};

class Gemm {
 public:
  Gemm() = default;
  Gemm(const Gemm&) = delete;
  Gemm& operator=(const Gemm&) = delete;
  ~Gemm();

  void open(cudaStream_t stream);
  void operator()(const Product& product, const Matrix& a, const Matrix& b, void* c) const;
  void operator()(const Product& product, const Matrix& a, const Matrix& b, void* c, const Epilogue& epilogue) const;

 private:
  cudaStream_t stream_ = nullptr;
  cublasContext* handle_ = nullptr;
  cublasLtContext* light_handle_ = nullptr;
  void* workspace_ = nullptr;
};

}  // namespace waferc
