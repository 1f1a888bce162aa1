module @jit_attend attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["batch"=2, "ring"=4]> {stablehlo.mesh = {axes = [{name = "batch", size = 2 : i64}, {name = "ring", size = 4 : i64}]}}
  func.func public @main(%arg0: tensor<2x20x9xf32>, %arg1: tensor<2x20x9xf32>, %arg2: tensor<2x20x9xf32>) -> (tensor<2x20x9xf32> {jax.result_info = "result"}) {
    %0 = sdy.manual_computation(%arg0, %arg1, %arg2) in_shardings=[<@mesh, [{"batch"}, {"ring"}, {}]>, <@mesh, [{"batch"}, {"ring"}, {}]>, <@mesh, [{"batch"}, {"ring"}, {}]>] out_shardings=[<@mesh, [{"batch"}, {"ring"}, {}]>] manual_axes={"batch", "ring"} (%arg3: tensor<1x5x9xf32>, %arg4: tensor<1x5x9xf32>, %arg5: tensor<1x5x9xf32>) {
      %c = stablehlo.constant dense<1> : tensor<ui32>
      %c_0 = stablehlo.constant dense<4> : tensor<ui32>
      %1 = stablehlo.partition_id : tensor<ui32>
      %2 = stablehlo.divide %1, %c : tensor<ui32>
      %3 = stablehlo.remainder %2, %c_0 : tensor<ui32>
      %4 = stablehlo.convert %3 : (tensor<ui32>) -> tensor<i32>
      %5 = stablehlo.iota dim = 0 : tensor<5xi32>
      %6 = stablehlo.slice %arg3 [0:1, 0:5, 0:1] : (tensor<1x5x9xf32>) -> tensor<1x5x1xf32>
      %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x5x1xf32>
      %cst_1 = stablehlo.constant dense<1.000000e+30> : tensor<f32>
      %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<1x5x1xf32>
      %9 = stablehlo.subtract %7, %8 : tensor<1x5x1xf32>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<1x5x9xf32>
      %c_3 = stablehlo.constant dense<0> : tensor<i32>
      %c_4 = stablehlo.constant dense<0> : tensor<i32>
      %11:10 = stablehlo.while(%iterArg = %4, %iterArg_5 = %5, %iterArg_6 = %arg3, %iterArg_7 = %c_4, %iterArg_8 = %c_3, %iterArg_9 = %arg4, %iterArg_10 = %arg5, %iterArg_11 = %9, %iterArg_12 = %7, %iterArg_13 = %10) : tensor<i32>, tensor<5xi32>, tensor<1x5x9xf32>, tensor<i32>, tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>
      cond {
        %c_14 = stablehlo.constant dense<4> : tensor<i32>
        %14 = stablehlo.compare LT, %iterArg_7, %c_14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %14 : tensor<i1>
      } do {
        %14:6 = func.call @closed_call(%iterArg, %iterArg_5, %iterArg_6, %iterArg_8, %iterArg_9, %iterArg_10, %iterArg_11, %iterArg_12, %iterArg_13) : (tensor<i32>, tensor<5xi32>, tensor<1x5x9xf32>, tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>) -> (tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>)
        %c_14 = stablehlo.constant dense<1> : tensor<i32>
        %15 = stablehlo.add %iterArg_7, %c_14 : tensor<i32>
        stablehlo.return %iterArg, %iterArg_5, %iterArg_6, %15, %14#0, %14#1, %14#2, %14#3, %14#4, %14#5 : tensor<i32>, tensor<5xi32>, tensor<1x5x9xf32>, tensor<i32>, tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>
      }
      %12 = stablehlo.broadcast_in_dim %11#8, dims = [0, 1, 2] : (tensor<1x5x1xf32>) -> tensor<1x5x9xf32>
      %13 = stablehlo.divide %11#9, %12 : tensor<1x5x9xf32>
      sdy.return %13 : tensor<1x5x9xf32>
    } : (tensor<2x20x9xf32>, tensor<2x20x9xf32>, tensor<2x20x9xf32>) -> tensor<2x20x9xf32>
    return %0 : tensor<2x20x9xf32>
  }
  func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<5xi32>, %arg2: tensor<1x5x9xf32>, %arg3: tensor<i32>, %arg4: tensor<1x5x9xf32>, %arg5: tensor<1x5x9xf32>, %arg6: tensor<1x5x1xf32>, %arg7: tensor<1x5x1xf32>, %arg8: tensor<1x5x9xf32>) -> (tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>) {
    %c = stablehlo.constant dense<1> : tensor<i32>
    %0 = stablehlo.add %arg3, %c : tensor<i32>
    %c_0 = stablehlo.constant dense<5> : tensor<i32>
    %1 = stablehlo.multiply %arg0, %c_0 : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %arg1, dims = [0] : (tensor<5xi32>) -> tensor<5x1xi32>
    %3 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<i32>) -> tensor<5x1xi32>
    %4 = stablehlo.add %3, %2 : tensor<5x1xi32>
    %5 = stablehlo.convert %arg3 : tensor<i32>
    %6 = stablehlo.subtract %arg0, %5 : tensor<i32>
    %c_1 = stablehlo.constant dense<4> : tensor<i32>
    %7 = call @remainder(%6, %c_1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<5> : tensor<i32>
    %8 = stablehlo.multiply %7, %c_2 : tensor<i32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<i32>) -> tensor<5xi32>
    %10 = stablehlo.add %9, %arg1 : tensor<5xi32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [1] : (tensor<5xi32>) -> tensor<1x5xi32>
    %12 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<5x1xi32>) -> tensor<5x5xi32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<1x5xi32>) -> tensor<5x5xi32>
    %14 = stablehlo.compare GE, %12, %13, SIGNED : (tensor<5x5xi32>, tensor<5x5xi32>) -> tensor<5x5xi1>
    %15 = stablehlo.dot_general %arg2, %arg4, batching_dims = [0] x [0], contracting_dims = [2] x [2], precision = [DEFAULT, DEFAULT] : (tensor<1x5x9xf32>, tensor<1x5x9xf32>) -> tensor<1x5x5xf32>
    %cst = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %16 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x5x5xf32>
    %17 = stablehlo.divide %15, %16 : tensor<1x5x5xf32>
    %cst_3 = stablehlo.constant dense<-1.000000e+30> : tensor<f32>
    %18 = call @_where_0(%14, %17, %cst_3) : (tensor<5x5xi1>, tensor<1x5x5xf32>, tensor<f32>) -> tensor<1x5x5xf32>
    %cst_4 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %19 = stablehlo.reduce(%18 init: %cst_4) applies stablehlo.maximum across dimensions = [2] : (tensor<1x5x5xf32>, tensor<f32>) -> tensor<1x5xf32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1] : (tensor<1x5xf32>) -> tensor<1x5x1xf32>
    %21 = stablehlo.maximum %arg6, %20 : tensor<1x5x1xf32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [0, 1, 2] : (tensor<1x5x1xf32>) -> tensor<1x5x5xf32>
    %23 = stablehlo.subtract %18, %22 : tensor<1x5x5xf32>
    %24 = stablehlo.exponential %23 : tensor<1x5x5xf32>
    %25 = stablehlo.subtract %arg6, %21 : tensor<1x5x1xf32>
    %26 = stablehlo.exponential %25 : tensor<1x5x1xf32>
    %27 = stablehlo.multiply %arg7, %26 : tensor<1x5x1xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %28 = stablehlo.reduce(%24 init: %cst_5) applies stablehlo.add across dimensions = [2] : (tensor<1x5x5xf32>, tensor<f32>) -> tensor<1x5xf32>
    %29 = stablehlo.broadcast_in_dim %28, dims = [0, 1] : (tensor<1x5xf32>) -> tensor<1x5x1xf32>
    %30 = stablehlo.add %27, %29 : tensor<1x5x1xf32>
    %31 = stablehlo.broadcast_in_dim %26, dims = [0, 1, 2] : (tensor<1x5x1xf32>) -> tensor<1x5x9xf32>
    %32 = stablehlo.multiply %arg8, %31 : tensor<1x5x9xf32>
    %33 = stablehlo.reshape %24 : (tensor<1x5x5xf32>) -> tensor<5x5xf32>
    %34 = stablehlo.reshape %arg5 : (tensor<1x5x9xf32>) -> tensor<5x9xf32>
    %35 = stablehlo.dot_general %33, %34, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<5x5xf32>, tensor<5x9xf32>) -> tensor<5x9xf32>
    %36 = stablehlo.broadcast_in_dim %35, dims = [1, 2] : (tensor<5x9xf32>) -> tensor<1x5x9xf32>
    %37 = stablehlo.add %32, %36 : tensor<1x5x9xf32>
    %38 = "stablehlo.collective_permute"(%arg4) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4]]> : tensor<8x2xi64>}> : (tensor<1x5x9xf32>) -> tensor<1x5x9xf32>
    %39 = "stablehlo.collective_permute"(%arg5) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4]]> : tensor<8x2xi64>}> : (tensor<1x5x9xf32>) -> tensor<1x5x9xf32>
    return %0, %38, %39, %21, %30, %37 : tensor<i32>, tensor<1x5x9xf32>, tensor<1x5x9xf32>, tensor<1x5x1xf32>, tensor<1x5x1xf32>, tensor<1x5x9xf32>
  }
  func.func private @remainder(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.convert %arg1 : tensor<i32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.compare EQ, %0, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %2 = call @_where(%1, %c_0, %0) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = stablehlo.remainder %arg0, %2 : tensor<i32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %4 = stablehlo.compare NE, %3, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.compare LT, %3, %c_2, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.compare LT, %2, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %7 = stablehlo.compare NE, %5, %6, UNSIGNED : (tensor<i1>, tensor<i1>) -> tensor<i1>
    %8 = stablehlo.and %7, %4 : tensor<i1>
    %9 = stablehlo.add %3, %2 : tensor<i32>
    %10 = stablehlo.select %8, %9, %3 : tensor<i1>, tensor<i32>
    return %10 : tensor<i32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @_where_0(%arg0: tensor<5x5xi1>, %arg1: tensor<1x5x5xf32>, %arg2: tensor<f32>) -> tensor<1x5x5xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2] : (tensor<5x5xi1>) -> tensor<1x5x5xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<1x5x5xf32>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<1x5x5xi1>, tensor<1x5x5xf32>
    return %3 : tensor<1x5x5xf32>
  }
}
