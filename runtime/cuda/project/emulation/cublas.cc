// Column-major matrix products, with the rules of cuBLAS and cuBLASLt for arguments. TF32 really drops its digits.

#include <cublasLt.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <complex>

#include "device.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  bool has_workspace = false;
};

struct cublasLtContext {};

namespace {

using Complex = std::complex<float>;

size_t width_of(cudaDataType type) {
  if (type == CUDA_R_8I) return 1;
  return type == CUDA_C_32F || type == CUDA_R_64F ? 8 : type == CUDA_R_32F || type == CUDA_R_32I ? 4 : 2;
}

float to_tf32(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  if (isfinite(x)) bits = (bits + 0x1000) & ~0x1fffu;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// A batch of matrices, as the product sees them.
struct Operand {
  const void* data;
  cudaDataType type;
  bool transposed;
  int rows, columns, leading;
  long long stride;

  bool valid() const { return leading >= std::max(1, transposed ? columns : rows); }

  bool is_word_aligned() const { return (uintptr_t(data) | leading | stride) % 4 == 0; }

  size_t offset(int batch, int row, int column) const {
    return batch * stride + (transposed ? size_t(row) * leading + column : size_t(column) * leading + row);
  }

  emulation::Access access(int batches, bool writes) const {
    return {data, (offset(batches - 1, rows - 1, columns - 1) + 1) * width_of(type), writes};
  }

  void read(size_t at, bool tf32, float& value) const {
    if (type == CUDA_R_16F) {
      value = __half2float(static_cast<const __half*>(data)[at]);
    } else if (type == CUDA_R_16BF) {
      value = __bfloat162float(static_cast<const __nv_bfloat16*>(data)[at]);
    } else {
      value = static_cast<const float*>(data)[at];
      if (tf32) value = to_tf32(value);
    }
  }

  void read(size_t at, bool, double& value) const { value = static_cast<const double*>(data)[at]; }

  // Sums of integers wrap.
  void read(size_t at, bool, uint32_t& value) const { value = static_cast<const int8_t*>(data)[at]; }

  void read(size_t at, bool tf32, Complex& value) const {
    value = static_cast<const Complex*>(data)[at];
    if (tf32) value = {to_tf32(value.real()), to_tf32(value.imag())};
  }

  template <class T>
  std::vector<T> by_columns(int batch, bool tf32) const {
    std::vector<T> packed(size_t(rows) * columns);
    for (size_t at = 0; at < packed.size(); ++at) read(offset(batch, at % rows, at / rows), tf32, packed[at]);
    return packed;
  }
};

template <class T>
void multiply(const Operand& a, const Operand& b, const Operand& c, int batches, T alpha, T beta, bool tf32) {
  for (int batch = 0; batch < batches; ++batch) {
    const std::vector<T> left = a.by_columns<T>(batch, tf32), right = b.by_columns<T>(batch, tf32);
    for (int column = 0; column < c.columns; ++column) {
      std::vector<T> sums(c.rows);
      for (size_t k = 0; k < size_t(b.rows); ++k) {
        const T factor = right[size_t(column) * b.rows + k], *terms = &left[k * c.rows];
        for (int row = 0; row < c.rows; ++row) sums[row] += terms[row] * factor;
      }
      T* out = static_cast<T*>(const_cast<void*>(c.data)) + c.offset(batch, 0, column);
      for (int row = 0; row < c.rows; ++row) {
        const T product = alpha == T(1) ? sums[row] : alpha * sums[row];
        out[row] = beta == T(0) ? product : product + beta * out[row];
      }
    }
  }
}

template <class T>
std::function<void()> product(Operand a, Operand b, Operand c, int batches, const void* alpha, const void* beta,
                              bool tf32) {
  return [=, alpha = *static_cast<const T*>(alpha), beta = *static_cast<const T*>(beta)] {
    multiply(a, b, c, batches, alpha, beta, tf32);
  };
}

// What a product reads and writes, which may not overlap.
std::vector<emulation::Access> accesses_of(const Operand& a, const Operand& b, const Operand& c, int batches) {
  const emulation::Access written = c.access(batches, true);
  for (const emulation::Access read : {a.access(batches, false), b.access(batches, false)}) {
    if (read.start < static_cast<const char*>(c.data) + written.bytes &&
        c.data < static_cast<const char*>(read.start) + read.bytes) {
      emulation::violation("a matrix product overwrites its own operand");
    }
  }
  return {a.access(batches, false), b.access(batches, false), written};
}

// An attribute is refused unless it has its own size.
template <class T>
cublasStatus_t set(T& attribute, const void* value, size_t bytes) {
  if (bytes != sizeof attribute) return CUBLAS_STATUS_INVALID_VALUE;
  memcpy(&attribute, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

Operand operand_of(const void* data, const cublasLtMatrixLayoutOpaque_t& layout, cublasOperation_t op) {
  const bool turns = op == CUBLAS_OP_T;
  const int rows = turns ? layout.columns : layout.rows, columns = turns ? layout.rows : layout.columns;
  return {data, layout.type, turns, rows, columns, layout.leading, layout.stride};
}

// Applies an epilogue to dense f32 sums. Its ReLU loses a NaN.
void store(const std::vector<float>& sums, const Operand& out, const cublasLtMatmulDescOpaque_t& matmul) {
  void* const data = const_cast<void*>(out.data);
  Operand biases = out;
  biases.data = matmul.bias;
  for (size_t at = 0; at < sums.size(); ++at) {
    const size_t row = at % out.rows, to = out.offset(at / out.rows / out.columns, row, at / out.rows % out.columns);
    float sum = sums[at], bias;
    if (matmul.epilogue & CUBLASLT_EPILOGUE_BIAS) biases.read(row, false, bias), sum += bias;
    if (matmul.epilogue & CUBLASLT_EPILOGUE_RELU) sum = fmaxf(sum, 0);
    if (out.type == CUDA_R_16F) static_cast<__half*>(data)[to] = __float2half_rn(sum);
    if (out.type == CUDA_R_16BF) static_cast<__nv_bfloat16*>(data)[to] = __float2bfloat16_rn(sum);
    if (out.type == CUDA_R_32F) static_cast<float*>(data)[to] = sum;
  }
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "an unsupported value or parameter was passed to the function"
                                               : "the requested functionality is not supported";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (emulation::current_device().captures > 0) emulation::violation("cuBLAS starts during a capture");
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

// As in cuBLAS, a new stream takes the workspace away.
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  *handle = {stream, false};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  handle->has_workspace = emulation::current_device().find(workspace, bytes);
  return handle->has_workspace ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                                          int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
                                          long long a_stride, const void* b, cudaDataType b_type, int ldb,
                                          long long b_stride, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_stride, int batches, cublasComputeType_t compute,
                                          cublasGemmAlgo_t) {
  const Operand left{a, a_type, op_a == CUBLAS_OP_T, m, k, lda, a_stride};
  const Operand right{b, b_type, op_b == CUBLAS_OP_T, k, n, ldb, b_stride};
  const Operand out{c, c_type, false, m, n, ldc, c_stride};
  const bool tf32 = compute == CUBLAS_COMPUTE_32F_FAST_TF32, complex = a_type == CUDA_C_32F;
  const bool wide = a_type == CUDA_R_64F, whole = a_type == CUDA_R_8I;
  if (m < 1 || n < 1 || k < 1 || batches < 1 || !left.valid() || !right.valid() || !out.valid()) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (a_type != b_type || c_type != (complex || wide ? a_type : whole ? CUDA_R_32I : CUDA_R_32F) ||
      (tf32 && width_of(a_type) == 2) || wide != (compute == CUBLAS_COMPUTE_64F) ||
      whole != (compute == CUBLAS_COMPUTE_32I)) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  // These are the rules of its integer tensor-core kernels.
  if (whole && !(left.transposed && !right.transposed && left.is_word_aligned() && right.is_word_aligned() &&
                 m % 4 == 0 && k % 4 == 0)) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  if (handle->stream && handle->stream->graph && !handle->has_workspace) {
    emulation::violation("cuBLAS would allocate its workspace during a capture");
  }
  const auto work = complex ? product<Complex> : wide ? product<double> : whole ? product<uint32_t> : product<float>;
  emulation::submit(handle->stream, "a matrix product",
                    accesses_of(left, right, out, batches),
                    work(left, right, out, batches, alpha, beta, tf32));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  if (emulation::current_device().captures > 0) emulation::violation("cuBLASLt starts during a capture");
  *handle = new cublasLtContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t matmul, cublasComputeType_t compute, cudaDataType scale) {
  *matmul = {compute, scale, {CUBLAS_OP_N, CUBLAS_OP_N}, CUBLASLT_EPILOGUE_DEFAULT, nullptr};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmul, cublasLtMatmulDescAttributes_t name,
                                              const void* value, size_t bytes) {
  if (name == CUBLASLT_MATMUL_DESC_EPILOGUE) return set(matmul->epilogue, value, bytes);
  if (name == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return set(matmul->bias, value, bytes);
  return set(matmul->ops[name], value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, uint64_t rows,
                                        uint64_t columns, int64_t leading) {
  *layout = {type, int(rows), int(columns), int(leading), 1, 0};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name,
                                                const void* value, size_t bytes) {
  return name == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT ? set(layout->batches, value, bytes) : set(layout->stride, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference) {
  *preference = {{256, 256, 256, 256}, 7, 0};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name, const void* value,
                                                    size_t bytes) {
  if (name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) return set(preference->workspace_bytes, value, bytes);
  if (name == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) return set(preference->reductions, value, bytes);
  return set(preference->alignments[name], value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t matmul, cublasLtMatrixLayout_t a,
                                              cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                              cublasLtMatrixLayout_t d, cublasLtMatmulPreference_t preference, int,
                                              cublasLtMatmulHeuristicResult_t* results, int* found) {
  const bool is_narrow = width_of(a->type) == 2;
  *found = a->type == b->type && c->type == d->type && (is_narrow || a->type == CUDA_R_32F) &&
           (d->type == a->type || d->type == CUDA_R_32F) && matmul->scale == CUDA_R_32F && d->batches <= 65535 &&
           (matmul->compute == CUBLAS_COMPUTE_32F || (matmul->compute == CUBLAS_COMPUTE_32F_FAST_TF32 && !is_narrow));
  results->algo = *preference;
  return *found ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t matmul, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const Operand left = operand_of(a, *a_layout, matmul->ops[0]), right = operand_of(b, *b_layout, matmul->ops[1]);
  const Operand out = operand_of(d, *d_layout, CUBLAS_OP_N);
  const int batches = d_layout->batches;
  const bool has_bias = matmul->epilogue & CUBLASLT_EPILOGUE_BIAS;
  if (!left.valid() || !right.valid() || !out.valid() || left.columns != right.rows || left.rows != out.rows ||
      right.columns != out.columns || a_layout->batches != batches || b_layout->batches != batches ||
      (has_bias && !matmul->bias) || workspace_bytes < algorithm->workspace_bytes ||
      !emulation::current_device().find(workspace, workspace_bytes)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (*static_cast<const float*>(beta) != 0) emulation::violation("only a beta of 0 is emulated for cuBLASLt");
  const uint32_t* alignment = algorithm->alignments;
  for (const void* start : {a, b, c, static_cast<const void*>(d)}) {
    if (uintptr_t(start) % *alignment++ != 0) emulation::violation("a matrix is less aligned than cuBLASLt was told");
  }
  std::vector<emulation::Access> accesses = accesses_of(left, right, out, batches);
  if (has_bias) accesses.push_back({matmul->bias, out.rows * width_of(out.type), false});
  emulation::submit(stream, "a matrix product", accesses, [=, matmul = *matmul, alpha = *static_cast<const float*>(alpha)] {
    std::vector<float> sums(size_t(batches) * out.rows * out.columns);
    const Operand dense{sums.data(), CUDA_R_32F, false, out.rows, out.columns, out.rows, 1LL * out.rows * out.columns};
    multiply(left, right, dense, batches, alpha, 0.0f, matmul.compute == CUBLAS_COMPUTE_32F_FAST_TF32);
    store(sums, out, matmul);
  });
  return CUBLAS_STATUS_SUCCESS;
}
