module @jit_process attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3x90xf32>) -> (tensor<3x90xf32> {jax.result_info = "result[0]"}, tensor<8x17xcomplex<f32>> {jax.result_info = "result[1]"}, tensor<8x17xf32> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.iota dim = 0 : tensor<46xf32>
    %cst = stablehlo.constant dense<9.000000e+01> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<46xf32>
    %2 = stablehlo.divide %0, %1 : tensor<46xf32>
    %cst_0 = stablehlo.constant dense<2.100000e-01> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<46xf32>
    %4 = stablehlo.compare LT, %2, %3, FLOAT : (tensor<46xf32>, tensor<46xf32>) -> tensor<46xi1>
    %5 = stablehlo.convert %2 : (tensor<46xf32>) -> tensor<46xcomplex<f32>>
    %cst_1 = stablehlo.constant dense<(0.000000e+00,-6.28318548)> : tensor<complex<f32>>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<complex<f32>>) -> tensor<46xcomplex<f32>>
    %7 = stablehlo.multiply %6, %5 : tensor<46xcomplex<f32>>
    %cst_2 = stablehlo.constant dense<(2.500000e+00,0.000000e+00)> : tensor<complex<f32>>
    %8 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<complex<f32>>) -> tensor<46xcomplex<f32>>
    %9 = stablehlo.multiply %7, %8 : tensor<46xcomplex<f32>>
    %10 = stablehlo.exponential %9 : tensor<46xcomplex<f32>>
    %11 = stablehlo.convert %4 : (tensor<46xi1>) -> tensor<46xcomplex<f32>>
    %12 = stablehlo.multiply %11, %10 : tensor<46xcomplex<f32>>
    %13 = call @fft(%arg0) : (tensor<3x90xf32>) -> tensor<3x46xcomplex<f32>>
    %14 = stablehlo.broadcast_in_dim %12, dims = [1] : (tensor<46xcomplex<f32>>) -> tensor<1x46xcomplex<f32>>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1] : (tensor<1x46xcomplex<f32>>) -> tensor<3x46xcomplex<f32>>
    %16 = stablehlo.multiply %13, %15 : tensor<3x46xcomplex<f32>>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %17 = call @_pad(%16, %c) : (tensor<3x46xcomplex<f32>>, tensor<i32>) -> tensor<3x46xcomplex<f32>>
    %18 = call @fft_0(%17) : (tensor<3x46xcomplex<f32>>) -> tensor<3x90xf32>
    %19 = stablehlo.iota dim = 0 : tensor<17xi32>
    %20 = stablehlo.iota dim = 0 : tensor<8xi32>
    %21 = stablehlo.broadcast_in_dim %20, dims = [0] : (tensor<8xi32>) -> tensor<8x1xi32>
    %c_3 = stablehlo.constant dense<9> : tensor<i32>
    %22 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<8x1xi32>
    %23 = stablehlo.multiply %22, %21 : tensor<8x1xi32>
    %24 = stablehlo.broadcast_in_dim %19, dims = [1] : (tensor<17xi32>) -> tensor<1x17xi32>
    %25 = stablehlo.broadcast_in_dim %24, dims = [0, 1] : (tensor<1x17xi32>) -> tensor<8x17xi32>
    %26 = stablehlo.broadcast_in_dim %23, dims = [0, 1] : (tensor<8x1xi32>) -> tensor<8x17xi32>
    %27 = stablehlo.add %25, %26 : tensor<8x17xi32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %28 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<8x17xi32>
    %29 = stablehlo.compare LT, %27, %28, SIGNED : (tensor<8x17xi32>, tensor<8x17xi32>) -> tensor<8x17xi1>
    %c_5 = stablehlo.constant dense<90> : tensor<i32>
    %30 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<8x17xi32>
    %31 = stablehlo.add %27, %30 : tensor<8x17xi32>
    %32 = stablehlo.select %29, %31, %27 : tensor<8x17xi1>, tensor<8x17xi32>
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %33 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<8x17xi32>
    %34 = stablehlo.convert %33 : tensor<8x17xi32>
    %35 = stablehlo.broadcast_in_dim %34, dims = [0, 1] : (tensor<8x17xi32>) -> tensor<8x17x1xi32>
    %36 = stablehlo.broadcast_in_dim %32, dims = [0, 1] : (tensor<8x17xi32>) -> tensor<8x17x1xi32>
    %37 = stablehlo.concatenate %35, %36, dim = 2 : (tensor<8x17x1xi32>, tensor<8x17x1xi32>) -> tensor<8x17x2xi32>
    %38 = "stablehlo.gather"(%arg0, %37) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<3x90xf32>, tensor<8x17x2xi32>) -> tensor<8x17xf32>
    %39 = stablehlo.iota dim = 0 : tensor<17xf32>
    %cst_7 = stablehlo.constant dense<6.28318548> : tensor<f32>
    %40 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<17xf32>
    %41 = stablehlo.multiply %40, %39 : tensor<17xf32>
    %cst_8 = stablehlo.constant dense<1.600000e+01> : tensor<f32>
    %42 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<17xf32>
    %43 = stablehlo.divide %41, %42 : tensor<17xf32>
    %44 = stablehlo.cosine %43 : tensor<17xf32>
    %cst_9 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %45 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<17xf32>
    %46 = stablehlo.subtract %45, %44 : tensor<17xf32>
    %cst_10 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %47 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<17xf32>
    %48 = stablehlo.multiply %47, %46 : tensor<17xf32>
    %49 = stablehlo.broadcast_in_dim %48, dims = [1] : (tensor<17xf32>) -> tensor<1x17xf32>
    %50 = stablehlo.broadcast_in_dim %49, dims = [0, 1] : (tensor<1x17xf32>) -> tensor<8x17xf32>
    %51 = stablehlo.multiply %38, %50 : tensor<8x17xf32>
    %52 = call @fft_1(%51) : (tensor<8x17xf32>) -> tensor<8x17xcomplex<f32>>
    %53 = call @_roll_static(%52) : (tensor<8x17xcomplex<f32>>) -> tensor<8x17xcomplex<f32>>
    %54 = stablehlo.abs %53 : (tensor<8x17xcomplex<f32>>) -> tensor<8x17xf32>
    %55 = stablehlo.multiply %54, %54 : tensor<8x17xf32>
    %cst_11 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %56 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<8x17xf32>
    %57 = stablehlo.add %55, %56 : tensor<8x17xf32>
    %58 = stablehlo.log %57 : tensor<8x17xf32>
    %cst_12 = stablehlo.constant dense<0.434294492> : tensor<f32>
    %59 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<8x17xf32>
    %60 = stablehlo.multiply %58, %59 : tensor<8x17xf32>
    return %18, %53, %60 : tensor<3x90xf32>, tensor<8x17xcomplex<f32>>, tensor<8x17xf32>
  }
  func.func private @fft(%arg0: tensor<3x90xf32>) -> tensor<3x46xcomplex<f32>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [90] : (tensor<3x90xf32>) -> tensor<3x46xcomplex<f32>>
    return %0 : tensor<3x46xcomplex<f32>>
  }
  func.func private @_pad(%arg0: tensor<3x46xcomplex<f32>>, %arg1: tensor<i32>) -> tensor<3x46xcomplex<f32>> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<complex<f32>>
    %1 = stablehlo.pad %arg0, %0, low = [0, 0], high = [0, 0], interior = [0, 0] : (tensor<3x46xcomplex<f32>>, tensor<complex<f32>>) -> tensor<3x46xcomplex<f32>>
    return %1 : tensor<3x46xcomplex<f32>>
  }
  func.func private @fft_0(%arg0: tensor<3x46xcomplex<f32>>) -> tensor<3x90xf32> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [90] : (tensor<3x46xcomplex<f32>>) -> tensor<3x90xf32>
    return %0 : tensor<3x90xf32>
  }
  func.func private @fft_1(%arg0: tensor<8x17xf32>) -> tensor<8x17xcomplex<f32>> {
    %0 = stablehlo.convert %arg0 : (tensor<8x17xf32>) -> tensor<8x17xcomplex<f32>>
    %1 = stablehlo.fft %0, type = FFT, length = [17] : (tensor<8x17xcomplex<f32>>) -> tensor<8x17xcomplex<f32>>
    return %1 : tensor<8x17xcomplex<f32>>
  }
  func.func private @_roll_static(%arg0: tensor<8x17xcomplex<f32>>) -> tensor<8x17xcomplex<f32>> {
    %0 = stablehlo.slice %arg0 [0:8, 9:17] : (tensor<8x17xcomplex<f32>>) -> tensor<8x8xcomplex<f32>>
    %1 = stablehlo.slice %arg0 [0:8, 0:9] : (tensor<8x17xcomplex<f32>>) -> tensor<8x9xcomplex<f32>>
    %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<8x8xcomplex<f32>>, tensor<8x9xcomplex<f32>>) -> tensor<8x17xcomplex<f32>>
    return %2 : tensor<8x17xcomplex<f32>>
  }
}
