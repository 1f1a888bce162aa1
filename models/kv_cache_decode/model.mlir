module @jit_decode attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<41x24xf32>, %arg1: tensor<24x41xf32>, %arg2: tensor<3x24x24xf32>, %arg3: tensor<2x16x3x8xf32>, %arg4: tensor<16xi32>, %arg5: tensor<i32>) -> (tensor<i32> {jax.result_info = "result[0]"}, tensor<2x16x3x8xf32> {jax.result_info = "result[1]"}, tensor<16xi32> {jax.result_info = "result[2]"}) {
    %0:7 = stablehlo.while(%iterArg = %arg5, %iterArg_0 = %arg0, %iterArg_1 = %arg2, %iterArg_2 = %arg1, %iterArg_3 = %arg5, %iterArg_4 = %arg3, %iterArg_5 = %arg4) : tensor<i32>, tensor<41x24xf32>, tensor<3x24x24xf32>, tensor<24x41xf32>, tensor<i32>, tensor<2x16x3x8xf32>, tensor<16xi32>
    cond {
      %c = stablehlo.constant dense<5> : tensor<i32>
      %1 = stablehlo.add %iterArg, %c : tensor<i32>
      %2 = stablehlo.compare LT, %iterArg_3, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_6 = stablehlo.constant dense<0> : tensor<i32>
      %3 = stablehlo.compare LT, %iterArg_3, %c_6, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_7 = stablehlo.constant dense<16> : tensor<i32>
      %4 = stablehlo.add %iterArg_3, %c_7 : tensor<i32>
      %5 = stablehlo.select %3, %4, %iterArg_3 : tensor<i1>, tensor<i32>
      %6 = stablehlo.dynamic_slice %iterArg_5, %5, sizes = [1] : (tensor<16xi32>, tensor<i32>) -> tensor<1xi32>
      %7 = stablehlo.reshape %6 : (tensor<1xi32>) -> tensor<i32>
      %c_8 = stablehlo.constant dense<0> : tensor<i32>
      %8 = stablehlo.compare NE, %7, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %9 = stablehlo.and %2, %8 : tensor<i1>
      stablehlo.return %9 : tensor<i1>
    } do {
      %c = stablehlo.constant dense<0> : tensor<i32>
      %1 = stablehlo.compare LT, %iterArg_3, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_6 = stablehlo.constant dense<16> : tensor<i32>
      %2 = stablehlo.add %iterArg_3, %c_6 : tensor<i32>
      %3 = stablehlo.select %1, %2, %iterArg_3 : tensor<i1>, tensor<i32>
      %4 = stablehlo.dynamic_slice %iterArg_5, %3, sizes = [1] : (tensor<16xi32>, tensor<i32>) -> tensor<1xi32>
      %5 = stablehlo.reshape %4 : (tensor<1xi32>) -> tensor<i32>
      %c_7 = stablehlo.constant dense<0> : tensor<i32>
      %6 = stablehlo.compare LT, %5, %c_7, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_8 = stablehlo.constant dense<41> : tensor<i32>
      %7 = stablehlo.add %5, %c_8 : tensor<i32>
      %8 = stablehlo.select %6, %7, %5 : tensor<i1>, tensor<i32>
      %c_9 = stablehlo.constant dense<0> : tensor<i32>
      %c_10 = stablehlo.constant dense<0> : tensor<i32>
      %9 = stablehlo.compare LT, %c_9, %c_10, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_11 = stablehlo.constant dense<0> : tensor<i32>
      %c_12 = stablehlo.constant dense<24> : tensor<i32>
      %10 = stablehlo.add %c_11, %c_12 : tensor<i32>
      %c_13 = stablehlo.constant dense<0> : tensor<i32>
      %11 = stablehlo.select %9, %10, %c_13 : tensor<i1>, tensor<i32>
      %12 = stablehlo.dynamic_slice %iterArg_0, %8, %11, sizes = [1, 24] : (tensor<41x24xf32>, tensor<i32>, tensor<i32>) -> tensor<1x24xf32>
      %13 = stablehlo.reshape %12 : (tensor<1x24xf32>) -> tensor<24xf32>
      %14 = stablehlo.dot_general %13, %iterArg_1, contracting_dims = [0] x [1], precision = [DEFAULT, DEFAULT] : (tensor<24xf32>, tensor<3x24x24xf32>) -> tensor<3x24xf32>
      %15 = stablehlo.reshape %14 : (tensor<3x24xf32>) -> tensor<3x3x8xf32>
      %16 = stablehlo.slice %15 [0:1, 0:3, 0:8] : (tensor<3x3x8xf32>) -> tensor<1x3x8xf32>
      %17 = stablehlo.reshape %16 : (tensor<1x3x8xf32>) -> tensor<3x8xf32>
      %18 = stablehlo.slice %15 [1:2, 0:3, 0:8] : (tensor<3x3x8xf32>) -> tensor<1x3x8xf32>
      %19 = stablehlo.reshape %18 : (tensor<1x3x8xf32>) -> tensor<3x8xf32>
      %20 = stablehlo.slice %15 [2:3, 0:3, 0:8] : (tensor<3x3x8xf32>) -> tensor<1x3x8xf32>
      %21 = stablehlo.reshape %20 : (tensor<1x3x8xf32>) -> tensor<3x8xf32>
      %22 = stablehlo.broadcast_in_dim %19, dims = [1, 2] : (tensor<3x8xf32>) -> tensor<1x3x8xf32>
      %23 = stablehlo.broadcast_in_dim %21, dims = [1, 2] : (tensor<3x8xf32>) -> tensor<1x3x8xf32>
      %24 = stablehlo.concatenate %22, %23, dim = 0 : (tensor<1x3x8xf32>, tensor<1x3x8xf32>) -> tensor<2x3x8xf32>
      %25 = stablehlo.broadcast_in_dim %24, dims = [0, 2, 3] : (tensor<2x3x8xf32>) -> tensor<2x1x3x8xf32>
      %c_14 = stablehlo.constant dense<0> : tensor<i32>
      %26 = stablehlo.compare LT, %iterArg_3, %c_14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_15 = stablehlo.constant dense<16> : tensor<i32>
      %27 = stablehlo.add %iterArg_3, %c_15 : tensor<i32>
      %28 = stablehlo.select %26, %27, %iterArg_3 : tensor<i1>, tensor<i32>
      %c_16 = stablehlo.constant dense<0> : tensor<i32>
      %c_17 = stablehlo.constant dense<0> : tensor<i32>
      %c_18 = stablehlo.constant dense<0> : tensor<i32>
      %29 = stablehlo.dynamic_update_slice %iterArg_4, %25, %c_16, %28, %c_17, %c_18 : (tensor<2x16x3x8xf32>, tensor<2x1x3x8xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2x16x3x8xf32>
      %30 = stablehlo.slice %29 [0:1, 0:16, 0:3, 0:8] : (tensor<2x16x3x8xf32>) -> tensor<1x16x3x8xf32>
      %31 = stablehlo.reshape %30 : (tensor<1x16x3x8xf32>) -> tensor<16x3x8xf32>
      %32 = stablehlo.dot_general %17, %31, batching_dims = [0] x [1], contracting_dims = [1] x [2], precision = [DEFAULT, DEFAULT] : (tensor<3x8xf32>, tensor<16x3x8xf32>) -> tensor<3x16xf32>
      %cst = stablehlo.constant dense<2.82842708> : tensor<f32>
      %33 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x16xf32>
      %34 = stablehlo.divide %32, %33 : tensor<3x16xf32>
      %35 = stablehlo.iota dim = 0 : tensor<16xi32>
      %36 = stablehlo.broadcast_in_dim %iterArg_3, dims = [] : (tensor<i32>) -> tensor<16xi32>
      %37 = stablehlo.compare LE, %35, %36, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
      %cst_19 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %38 = func.call @_where(%37, %34, %cst_19) : (tensor<16xi1>, tensor<3x16xf32>, tensor<f32>) -> tensor<3x16xf32>
      %cst_20 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %39 = stablehlo.reduce(%38 init: %cst_20) applies stablehlo.maximum across dimensions = [1] : (tensor<3x16xf32>, tensor<f32>) -> tensor<3xf32>
      %cst_21 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %40 = stablehlo.broadcast_in_dim %cst_21, dims = [] : (tensor<f32>) -> tensor<3xf32>
      %41 = stablehlo.maximum %40, %39 : tensor<3xf32>
      %42 = stablehlo.broadcast_in_dim %41, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
      %43 = stablehlo.broadcast_in_dim %42, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x16xf32>
      %44 = stablehlo.subtract %38, %43 : tensor<3x16xf32>
      %45 = stablehlo.exponential %44 : tensor<3x16xf32>
      %cst_22 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %46 = stablehlo.reduce(%45 init: %cst_22) applies stablehlo.add across dimensions = [1] : (tensor<3x16xf32>, tensor<f32>) -> tensor<3xf32>
      %47 = stablehlo.broadcast_in_dim %46, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
      %48 = stablehlo.broadcast_in_dim %47, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x16xf32>
      %49 = stablehlo.divide %45, %48 : tensor<3x16xf32>
      %50 = stablehlo.slice %29 [1:2, 0:16, 0:3, 0:8] : (tensor<2x16x3x8xf32>) -> tensor<1x16x3x8xf32>
      %51 = stablehlo.reshape %50 : (tensor<1x16x3x8xf32>) -> tensor<16x3x8xf32>
      %52 = stablehlo.dot_general %49, %51, batching_dims = [0] x [1], contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x16xf32>, tensor<16x3x8xf32>) -> tensor<3x8xf32>
      %53 = stablehlo.reshape %52 : (tensor<3x8xf32>) -> tensor<24xf32>
      %54 = stablehlo.add %13, %53 : tensor<24xf32>
      %c_23 = stablehlo.constant dense<1> : tensor<i32>
      %55 = stablehlo.add %iterArg_3, %c_23 : tensor<i32>
      %c_24 = stablehlo.constant dense<1> : tensor<i32>
      %56 = stablehlo.add %iterArg_3, %c_24 : tensor<i32>
      %57 = stablehlo.dot_general %54, %iterArg_2, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<24xf32>, tensor<24x41xf32>) -> tensor<41xf32>
      %58 = func.call @argmax(%57) : (tensor<41xf32>) -> tensor<i32>
      %c_25 = stablehlo.constant dense<0> : tensor<i32>
      %59 = stablehlo.compare LT, %56, %c_25, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %c_26 = stablehlo.constant dense<16> : tensor<i32>
      %60 = stablehlo.add %56, %c_26 : tensor<i32>
      %61 = stablehlo.select %59, %60, %56 : tensor<i1>, tensor<i32>
      %62 = stablehlo.broadcast_in_dim %61, dims = [] : (tensor<i32>) -> tensor<1xi32>
      %63 = "stablehlo.scatter"(%iterArg_5, %62, %58) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
      ^bb0(%arg6: tensor<i32>, %arg7: tensor<i32>):
        stablehlo.return %arg7 : tensor<i32>
      }) : (tensor<16xi32>, tensor<1xi32>, tensor<i32>) -> tensor<16xi32>
      stablehlo.return %iterArg, %iterArg_0, %iterArg_1, %iterArg_2, %55, %29, %63 : tensor<i32>, tensor<41x24xf32>, tensor<3x24x24xf32>, tensor<24x41xf32>, tensor<i32>, tensor<2x16x3x8xf32>, tensor<16xi32>
    }
    return %0#4, %0#5, %0#6 : tensor<i32>, tensor<2x16x3x8xf32>, tensor<16xi32>
  }
  func.func private @_where(%arg0: tensor<16xi1>, %arg1: tensor<3x16xf32>, %arg2: tensor<f32>) -> tensor<3x16xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<16xi1>) -> tensor<3x16xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<3x16xf32>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<3x16xi1>, tensor<3x16xf32>
    return %3 : tensor<3x16xf32>
  }
  func.func private @argmax(%arg0: tensor<41xf32>) -> tensor<i32> {
    %0 = stablehlo.iota dim = 0 : tensor<41xi32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [0] : (tensor<41xf32>, tensor<41xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
      %2 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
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
    return %1#1 : tensor<i32>
  }
}
