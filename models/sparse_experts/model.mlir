module @jit_layer attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<192x64xf32>, %arg1: tensor<192xi32>, %arg2: tensor<12x64x8xf32>, %arg3: tensor<12x8x64xf32>) -> (tensor<192x64xf32> {jax.result_info = "result"}) {
    %0 = call @_one_hot(%arg1) : (tensor<192xi32>) -> tensor<192x12xi32>
    %1 = call @cumsum(%0) : (tensor<192x12xi32>) -> tensor<192x12xi32>
    %2 = stablehlo.multiply %1, %0 : tensor<192x12xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.reduce(%2 init: %c) applies stablehlo.add across dimensions = [1] : (tensor<192x12xi32>, tensor<i32>) -> tensor<192xi32>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %4 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %5 = stablehlo.subtract %3, %4 : tensor<192xi32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<12x24x64xf32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %7 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %8 = stablehlo.compare LT, %arg1, %7, SIGNED : (tensor<192xi32>, tensor<192xi32>) -> tensor<192xi1>
    %c_2 = stablehlo.constant dense<12> : tensor<i32>
    %9 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %10 = stablehlo.add %arg1, %9 : tensor<192xi32>
    %11 = stablehlo.select %8, %10, %arg1 : tensor<192xi1>, tensor<192xi32>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %12 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %13 = stablehlo.compare LT, %5, %12, SIGNED : (tensor<192xi32>, tensor<192xi32>) -> tensor<192xi1>
    %c_4 = stablehlo.constant dense<24> : tensor<i32>
    %14 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %15 = stablehlo.add %5, %14 : tensor<192xi32>
    %16 = stablehlo.select %13, %15, %5 : tensor<192xi1>, tensor<192xi32>
    %17 = stablehlo.broadcast_in_dim %11, dims = [0] : (tensor<192xi32>) -> tensor<192x1xi32>
    %18 = stablehlo.broadcast_in_dim %16, dims = [0] : (tensor<192xi32>) -> tensor<192x1xi32>
    %19 = stablehlo.concatenate %17, %18, dim = 1 : (tensor<192x1xi32>, tensor<192x1xi32>) -> tensor<192x2xi32>
    %20 = "stablehlo.scatter"(%6, %19, %arg0) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>, unique_indices = false}> ({
    ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
      %49 = stablehlo.add %arg4, %arg5 : tensor<f32>
      stablehlo.return %49 : tensor<f32>
    }) : (tensor<12x24x64xf32>, tensor<192x2xi32>, tensor<192x64xf32>) -> tensor<12x24x64xf32>
    %21 = stablehlo.dot_general %20, %arg2, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<12x24x64xf32>, tensor<12x64x8xf32>) -> tensor<12x24x8xf32>
    %22 = call @relu(%21) : (tensor<12x24x8xf32>) -> tensor<12x24x8xf32>
    %23 = stablehlo.dot_general %22, %arg3, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<12x24x8xf32>, tensor<12x8x64xf32>) -> tensor<12x24x64xf32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %25 = stablehlo.compare LT, %arg1, %24, SIGNED : (tensor<192xi32>, tensor<192xi32>) -> tensor<192xi1>
    %c_6 = stablehlo.constant dense<12> : tensor<i32>
    %26 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %27 = stablehlo.add %arg1, %26 : tensor<192xi32>
    %28 = stablehlo.select %25, %27, %arg1 : tensor<192xi1>, tensor<192xi32>
    %c_7 = stablehlo.constant dense<0> : tensor<i32>
    %29 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %30 = stablehlo.compare LT, %5, %29, SIGNED : (tensor<192xi32>, tensor<192xi32>) -> tensor<192xi1>
    %c_8 = stablehlo.constant dense<24> : tensor<i32>
    %31 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<192xi32>
    %32 = stablehlo.add %5, %31 : tensor<192xi32>
    %33 = stablehlo.select %30, %32, %5 : tensor<192xi1>, tensor<192xi32>
    %34 = stablehlo.broadcast_in_dim %28, dims = [0] : (tensor<192xi32>) -> tensor<192x1xi32>
    %35 = stablehlo.broadcast_in_dim %33, dims = [0] : (tensor<192xi32>) -> tensor<192x1xi32>
    %36 = stablehlo.concatenate %34, %35, dim = 1 : (tensor<192x1xi32>, tensor<192x1xi32>) -> tensor<192x2xi32>
    %c_9 = stablehlo.constant dense<[11, 23]> : tensor<2xi32>
    %c_10 = stablehlo.constant dense<0> : tensor<i32>
    %37 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<192x2xi32>
    %38 = stablehlo.compare GE, %36, %37, SIGNED : (tensor<192x2xi32>, tensor<192x2xi32>) -> tensor<192x2xi1>
    %39 = stablehlo.broadcast_in_dim %c_9, dims = [1] : (tensor<2xi32>) -> tensor<1x2xi32>
    %40 = stablehlo.broadcast_in_dim %39, dims = [0, 1] : (tensor<1x2xi32>) -> tensor<192x2xi32>
    %41 = stablehlo.compare LE, %36, %40, SIGNED : (tensor<192x2xi32>, tensor<192x2xi32>) -> tensor<192x2xi1>
    %42 = stablehlo.and %38, %41 : tensor<192x2xi1>
    %c_11 = stablehlo.constant dense<true> : tensor<i1>
    %43 = stablehlo.reduce(%42 init: %c_11) applies stablehlo.and across dimensions = [1] : (tensor<192x2xi1>, tensor<i1>) -> tensor<192xi1>
    %44 = "stablehlo.gather"(%23, %36) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 64>}> : (tensor<12x24x64xf32>, tensor<192x2xi32>) -> tensor<192x64xf32>
    %45 = stablehlo.broadcast_in_dim %43, dims = [0] : (tensor<192xi1>) -> tensor<192x64xi1>
    %cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %46 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<192x64xf32>
    %47 = stablehlo.select %45, %44, %46 : tensor<192x64xi1>, tensor<192x64xf32>
    %48 = stablehlo.add %arg0, %47 : tensor<192x64xf32>
    return %48 : tensor<192x64xf32>
  }
  func.func private @_one_hot(%arg0: tensor<192xi32>) -> tensor<192x12xi32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<192xi32>) -> tensor<192x1xi32>
    %1 = stablehlo.iota dim = 1 : tensor<1x12xi32>
    %2 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<192x1xi32>) -> tensor<192x12xi32>
    %3 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x12xi32>) -> tensor<192x12xi32>
    %4 = stablehlo.compare EQ, %2, %3, SIGNED : (tensor<192x12xi32>, tensor<192x12xi32>) -> tensor<192x12xi1>
    %5 = stablehlo.convert %4 : (tensor<192x12xi1>) -> tensor<192x12xi32>
    return %5 : tensor<192x12xi32>
  }
  func.func private @cumsum(%arg0: tensor<192x12xi32>) -> tensor<192x12xi32> {
    %0 = call @cumsum_0(%arg0) : (tensor<192x12xi32>) -> tensor<192x12xi32>
    return %0 : tensor<192x12xi32>
  }
  func.func private @cumsum_0(%arg0: tensor<192x12xi32>) -> tensor<192x12xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[191, 0], [0, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 192, 1>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }) : (tensor<192x12xi32>, tensor<i32>) -> tensor<192x12xi32>
    return %1 : tensor<192x12xi32>
  }
  func.func private @relu(%arg0: tensor<12x24x8xf32>) -> tensor<12x24x8xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<12x24x8xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<12x24x8xf32>
    return %1 : tensor<12x24x8xf32>
  }
}
