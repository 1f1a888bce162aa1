module @jit_cluster attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<53x3xf32>) -> (tensor<4x3xf32> {jax.result_info = "result[0]"}, tensor<53xi32> {jax.result_info = "result[1]"}, tensor<i32> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.slice %arg0 [0:4, 0:3] : (tensor<53x3xf32>) -> tensor<4x3xf32>
    %cst = stablehlo.constant dense<0x7F800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:4 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %0, %iterArg_1 = %cst, %iterArg_2 = %c) : tensor<53x3xf32>, tensor<4x3xf32>, tensor<f32>, tensor<i32>
    cond {
      %cst_3 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
      %9 = stablehlo.compare GT, %iterArg_1, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %9 : tensor<i1>
    } do {
      %9 = stablehlo.broadcast_in_dim %iterArg, dims = [0, 2] : (tensor<53x3xf32>) -> tensor<53x1x3xf32>
      %10 = stablehlo.broadcast_in_dim %iterArg_0, dims = [1, 2] : (tensor<4x3xf32>) -> tensor<1x4x3xf32>
      %11 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<53x1x3xf32>) -> tensor<53x4x3xf32>
      %12 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x4x3xf32>) -> tensor<53x4x3xf32>
      %13 = stablehlo.subtract %11, %12 : tensor<53x4x3xf32>
      %14 = func.call @norm(%13) : (tensor<53x4x3xf32>) -> tensor<53x4xf32>
      %15 = func.call @argmin(%14) : (tensor<53x4xf32>) -> tensor<53xi32>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %16 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
      %17 = stablehlo.broadcast_in_dim %15, dims = [0] : (tensor<53xi32>) -> tensor<53x1xi32>
      %18 = "stablehlo.scatter"(%16, %17, %iterArg) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
      ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
        %39 = stablehlo.add %arg1, %arg2 : tensor<f32>
        stablehlo.return %39 : tensor<f32>
      }) : (tensor<4x3xf32>, tensor<53x1xi32>, tensor<53x3xf32>) -> tensor<4x3xf32>
      %c_4 = stablehlo.constant dense<0> : tensor<i32>
      %19 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<4xi32>
      %c_5 = stablehlo.constant dense<0> : tensor<i32>
      %20 = func.call @clip(%15, %c_5) : (tensor<53xi32>, tensor<i32>) -> tensor<53xi32>
      %c_6 = stablehlo.constant dense<0> : tensor<i32>
      %21 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<53xi32>
      %22 = stablehlo.compare LT, %20, %21, SIGNED : (tensor<53xi32>, tensor<53xi32>) -> tensor<53xi1>
      %c_7 = stablehlo.constant dense<4> : tensor<i32>
      %23 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<53xi32>
      %24 = stablehlo.add %20, %23 : tensor<53xi32>
      %25 = stablehlo.select %22, %24, %20 : tensor<53xi1>, tensor<53xi32>
      %26 = stablehlo.broadcast_in_dim %25, dims = [0] : (tensor<53xi32>) -> tensor<53x1xi32>
      %c_8 = stablehlo.constant dense<1> : tensor<i32>
      %27 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<53xi32>
      %28 = "stablehlo.scatter"(%19, %26, %27) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
      ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
        %39 = stablehlo.add %arg1, %arg2 : tensor<i32>
        stablehlo.return %39 : tensor<i32>
      }) : (tensor<4xi32>, tensor<53x1xi32>, tensor<53xi32>) -> tensor<4xi32>
      %c_9 = stablehlo.constant dense<1> : tensor<i32>
      %29 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<4xi32>
      %30 = stablehlo.maximum %28, %29 : tensor<4xi32>
      %31 = stablehlo.broadcast_in_dim %30, dims = [0] : (tensor<4xi32>) -> tensor<4x1xi32>
      %32 = stablehlo.convert %31 : (tensor<4x1xi32>) -> tensor<4x1xf32>
      %33 = stablehlo.broadcast_in_dim %32, dims = [0, 1] : (tensor<4x1xf32>) -> tensor<4x3xf32>
      %34 = stablehlo.divide %18, %33 : tensor<4x3xf32>
      %35 = stablehlo.subtract %34, %iterArg_0 : tensor<4x3xf32>
      %36 = stablehlo.abs %35 : tensor<4x3xf32>
      %cst_10 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %37 = stablehlo.reduce(%36 init: %cst_10) applies stablehlo.maximum across dimensions = [0, 1] : (tensor<4x3xf32>, tensor<f32>) -> tensor<f32>
      %c_11 = stablehlo.constant dense<1> : tensor<i32>
      %38 = stablehlo.add %iterArg_2, %c_11 : tensor<i32>
      stablehlo.return %iterArg, %34, %37, %38 : tensor<53x3xf32>, tensor<4x3xf32>, tensor<f32>, tensor<i32>
    }
    %2 = stablehlo.broadcast_in_dim %arg0, dims = [0, 2] : (tensor<53x3xf32>) -> tensor<53x1x3xf32>
    %3 = stablehlo.broadcast_in_dim %1#1, dims = [1, 2] : (tensor<4x3xf32>) -> tensor<1x4x3xf32>
    %4 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<53x1x3xf32>) -> tensor<53x4x3xf32>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<1x4x3xf32>) -> tensor<53x4x3xf32>
    %6 = stablehlo.subtract %4, %5 : tensor<53x4x3xf32>
    %7 = call @norm(%6) : (tensor<53x4x3xf32>) -> tensor<53x4xf32>
    %8 = call @argmin(%7) : (tensor<53x4xf32>) -> tensor<53xi32>
    return %1#1, %8, %1#3 : tensor<4x3xf32>, tensor<53xi32>, tensor<i32>
  }
  func.func private @norm(%arg0: tensor<53x4x3xf32>) -> tensor<53x4xf32> {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<53x4x3xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<53x4x3xf32>, tensor<f32>) -> tensor<53x4xf32>
    %2 = stablehlo.sqrt %1 : tensor<53x4xf32>
    return %2 : tensor<53x4xf32>
  }
  func.func private @argmin(%arg0: tensor<53x4xf32>) -> tensor<53xi32> {
    %0 = stablehlo.iota dim = 1 : tensor<53x4xi32>
    %cst = stablehlo.constant dense<0x7F800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [1] : (tensor<53x4xf32>, tensor<53x4xi32>, tensor<f32>, tensor<i32>) -> (tensor<53xf32>, tensor<53xi32>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
      %2 = stablehlo.compare LT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %4 = stablehlo.or %2, %3 : tensor<i1>
      %5 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %6 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %7 = stablehlo.and %5, %6 : tensor<i1>
      %8 = stablehlo.or %4, %7 : tensor<i1>
      %9 = stablehlo.select %4, %arg1, %arg3 : tensor<i1>, tensor<f32>
      %10 = stablehlo.select %8, %arg2, %arg4 : tensor<i1>, tensor<i32>
      stablehlo.return %9, %10 : tensor<f32>, tensor<i32>
    }
    return %1#1 : tensor<53xi32>
  }
  func.func private @clip(%arg0: tensor<53xi32>, %arg1: tensor<i32>) -> tensor<53xi32> {
    %0 = stablehlo.convert %arg1 : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<i32>) -> tensor<53xi32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<53xi32>
    return %2 : tensor<53xi32>
  }
}
