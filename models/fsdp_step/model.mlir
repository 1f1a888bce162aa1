module @jit_step attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["fsdp"=4, "tensor"=2]> {stablehlo.mesh = {axes = [{name = "fsdp", size = 4 : i64}, {name = "tensor", size = 2 : i64}]}}
  func.func public @main(%arg0: tensor<12x20xf32>, %arg1: tensor<20x8xf32>, %arg2: tensor<16x12xf32>, %arg3: tensor<16x8xf32>) -> (tensor<12x20xf32> {jax.result_info = "result[0][0]"}, tensor<20x8xf32> {jax.result_info = "result[0][1]"}, tensor<f32> {jax.result_info = "result[1]"}) {
    %0:15 = sdy.manual_computation(%arg0, %arg1, %arg2, %arg3) in_shardings=[<@mesh, [{"fsdp"}, {"tensor"}]>, <@mesh, [{"tensor"}, {"fsdp"}]>, <@mesh, [{"fsdp"}, {}]>, <@mesh, [{"fsdp"}, {}]>] out_shardings=[<@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp"}, {}]>, <@mesh, [{"fsdp"}]>, <@mesh, [{}]>, <@mesh, []>] manual_axes={"fsdp", "tensor"} (%arg4: tensor<3x10xf32>, %arg5: tensor<10x2xf32>, %arg6: tensor<4x12xf32>, %arg7: tensor<4x8xf32>) {
      %4 = "stablehlo.all_gather"(%arg4) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, 7]]> : tensor<2x4xi64>, use_global_device_ids}> : (tensor<3x10xf32>) -> tensor<12x10xf32>
      %5 = "stablehlo.all_gather"(%arg5) <{all_gather_dim = 1 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, 7]]> : tensor<2x4xi64>, use_global_device_ids}> : (tensor<10x2xf32>) -> tensor<10x8xf32>
      %6 = stablehlo.dot_general %arg6, %4, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x12xf32>, tensor<12x10xf32>) -> tensor<4x10xf32>
      %7 = stablehlo.multiply %6, %6 : tensor<4x10xf32>
      %8 = stablehlo.multiply %7, %6 : tensor<4x10xf32>
      %9 = stablehlo.multiply %6, %6 : tensor<4x10xf32>
      %cst_0 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
      %10 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %11 = stablehlo.multiply %10, %9 : tensor<4x10xf32>
      %cst_1 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
      %12 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %13 = stablehlo.multiply %12, %8 : tensor<4x10xf32>
      %14 = stablehlo.add %6, %13 : tensor<4x10xf32>
      %cst_2 = stablehlo.constant dense<0.797884583> : tensor<f32>
      %15 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %16 = stablehlo.multiply %15, %14 : tensor<4x10xf32>
      %17 = stablehlo.tanh %16 : tensor<4x10xf32>
      %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %18 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %19 = stablehlo.subtract %18, %17 : tensor<4x10xf32>
      %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %20 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %21 = stablehlo.add %20, %17 : tensor<4x10xf32>
      %cst_5 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
      %22 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %23 = stablehlo.multiply %22, %21 : tensor<4x10xf32>
      %24 = stablehlo.multiply %6, %23 : tensor<4x10xf32>
      %25 = stablehlo.dot_general %24, %5, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x10xf32>, tensor<10x8xf32>) -> tensor<4x8xf32>
      %26 = "stablehlo.all_reduce"(%25) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3], [4, 5], [6, 7]]> : tensor<4x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg8: tensor<f32>, %arg9: tensor<f32>):
        %40 = stablehlo.add %arg8, %arg9 : tensor<f32>
        stablehlo.return %40 : tensor<f32>
      }) : (tensor<4x8xf32>) -> tensor<4x8xf32>
      %27 = stablehlo.subtract %26, %arg7 : tensor<4x8xf32>
      %28 = stablehlo.multiply %27, %27 : tensor<4x8xf32>
      %cst_6 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
      %29 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<4x8xf32>
      %30 = stablehlo.multiply %29, %27 : tensor<4x8xf32>
      %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %31 = stablehlo.reduce(%28 init: %cst_7) applies stablehlo.add across dimensions = [0, 1] : (tensor<4x8xf32>, tensor<f32>) -> tensor<f32>
      %cst_8 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
      %32 = stablehlo.divide %31, %cst_8 : tensor<f32>
      %33 = "stablehlo.all_reduce"(%32) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, 7]]> : tensor<2x4xi64>, use_global_device_ids}> ({
      ^bb0(%arg8: tensor<f32>, %arg9: tensor<f32>):
        %40 = stablehlo.add %arg8, %arg9 : tensor<f32>
        stablehlo.return %40 : tensor<f32>
      }) : (tensor<f32>) -> tensor<f32>
      %cst_9 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %34 = stablehlo.divide %33, %cst_9 : tensor<f32>
      %35 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<1xf32>
      %36 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<1xf32>
      %37 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<1xf32>
      %38 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<1xf32>
      %cst_10 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
      %39 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<1xf32>
      sdy.return %arg6, %11, %35, %36, %17, %19, %37, %23, %6, %5, %24, %30, %38, %39, %34 : tensor<4x12xf32>, tensor<4x10xf32>, tensor<1xf32>, tensor<1xf32>, tensor<4x10xf32>, tensor<4x10xf32>, tensor<1xf32>, tensor<4x10xf32>, tensor<4x10xf32>, tensor<10x8xf32>, tensor<4x10xf32>, tensor<4x8xf32>, tensor<1xf32>, tensor<1xf32>, tensor<f32>
    } : (tensor<12x20xf32>, tensor<20x8xf32>, tensor<16x12xf32>, tensor<16x8xf32>) -> (tensor<32x12xf32>, tensor<32x10xf32>, tensor<8xf32>, tensor<8xf32>, tensor<32x10xf32>, tensor<32x10xf32>, tensor<8xf32>, tensor<32x10xf32>, tensor<32x10xf32>, tensor<80x8xf32>, tensor<32x10xf32>, tensor<16x8xf32>, tensor<4xf32>, tensor<1xf32>, tensor<f32>)
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %1:2 = sdy.manual_computation(%cst, %0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %0#7, %0#8, %0#9, %0#10, %0#11, %0#12, %0#13) in_shardings=[<@mesh, []>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp", "tensor"}, {}]>, <@mesh, [{"fsdp"}, {}]>, <@mesh, [{"fsdp"}]>, <@mesh, [{}]>] out_shardings=[<@mesh, [{"fsdp"}, {"tensor"}]>, <@mesh, [{"tensor"}, {"fsdp"}]>] manual_axes={"fsdp", "tensor"} (%arg4: tensor<f32>, %arg5: tensor<4x12xf32>, %arg6: tensor<4x10xf32>, %arg7: tensor<1xf32>, %arg8: tensor<1xf32>, %arg9: tensor<4x10xf32>, %arg10: tensor<4x10xf32>, %arg11: tensor<1xf32>, %arg12: tensor<4x10xf32>, %arg13: tensor<4x10xf32>, %arg14: tensor<10x8xf32>, %arg15: tensor<4x10xf32>, %arg16: tensor<4x8xf32>, %arg17: tensor<1xf32>, %arg18: tensor<1xf32>) {
      %4 = stablehlo.reshape %arg7 : (tensor<1xf32>) -> tensor<f32>
      %5 = stablehlo.reshape %arg8 : (tensor<1xf32>) -> tensor<f32>
      %6 = stablehlo.reshape %arg11 : (tensor<1xf32>) -> tensor<f32>
      %7 = stablehlo.reshape %arg17 : (tensor<1xf32>) -> tensor<f32>
      %8 = stablehlo.reshape %arg18 : (tensor<1xf32>) -> tensor<f32>
      %9 = stablehlo.divide %arg4, %8 : tensor<f32>
      %10 = stablehlo.divide %9, %7 : tensor<f32>
      %11 = stablehlo.broadcast_in_dim %10, dims = [] : (tensor<f32>) -> tensor<4x8xf32>
      %12 = stablehlo.multiply %11, %arg16 : tensor<4x8xf32>
      %13 = stablehlo.dot_general %12, %arg15, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x8xf32>, tensor<4x10xf32>) -> tensor<8x10xf32>
      %14 = stablehlo.transpose %13, dims = [1, 0] : (tensor<8x10xf32>) -> tensor<10x8xf32>
      %15 = stablehlo.dot_general %12, %arg14, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x8xf32>, tensor<10x8xf32>) -> tensor<4x10xf32>
      %16 = stablehlo.multiply %arg13, %15 : tensor<4x10xf32>
      %17 = stablehlo.multiply %15, %arg12 : tensor<4x10xf32>
      %18 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %19 = stablehlo.multiply %18, %16 : tensor<4x10xf32>
      %20 = stablehlo.multiply %19, %arg10 : tensor<4x10xf32>
      %21 = stablehlo.multiply %20, %arg9 : tensor<4x10xf32>
      %22 = stablehlo.add %20, %21 : tensor<4x10xf32>
      %23 = stablehlo.broadcast_in_dim %5, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %24 = stablehlo.multiply %23, %22 : tensor<4x10xf32>
      %25 = stablehlo.add %17, %24 : tensor<4x10xf32>
      %26 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<f32>) -> tensor<4x10xf32>
      %27 = stablehlo.multiply %26, %24 : tensor<4x10xf32>
      %28 = stablehlo.multiply %27, %arg6 : tensor<4x10xf32>
      %29 = stablehlo.add %25, %28 : tensor<4x10xf32>
      %30 = stablehlo.dot_general %29, %arg5, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x10xf32>, tensor<4x12xf32>) -> tensor<10x12xf32>
      %31 = stablehlo.transpose %30, dims = [1, 0] : (tensor<10x12xf32>) -> tensor<12x10xf32>
      %32 = "stablehlo.reduce_scatter"(%14) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, 7]]> : tensor<2x4xi64>, scatter_dimension = 1 : i64, use_global_device_ids}> ({
      ^bb0(%arg19: tensor<f32>, %arg20: tensor<f32>):
        %34 = stablehlo.add %arg19, %arg20 : tensor<f32>
        stablehlo.return %34 : tensor<f32>
      }) : (tensor<10x8xf32>) -> tensor<10x2xf32>
      %33 = "stablehlo.reduce_scatter"(%31) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, 7]]> : tensor<2x4xi64>, scatter_dimension = 0 : i64, use_global_device_ids}> ({
      ^bb0(%arg19: tensor<f32>, %arg20: tensor<f32>):
        %34 = stablehlo.add %arg19, %arg20 : tensor<f32>
        stablehlo.return %34 : tensor<f32>
      }) : (tensor<12x10xf32>) -> tensor<3x10xf32>
      sdy.return %33, %32 : tensor<3x10xf32>, tensor<10x2xf32>
    } : (tensor<f32>, tensor<32x12xf32>, tensor<32x10xf32>, tensor<8xf32>, tensor<8xf32>, tensor<32x10xf32>, tensor<32x10xf32>, tensor<8xf32>, tensor<32x10xf32>, tensor<32x10xf32>, tensor<80x8xf32>, tensor<32x10xf32>, tensor<16x8xf32>, tensor<4xf32>, tensor<1xf32>) -> (tensor<12x20xf32>, tensor<20x8xf32>)
    %2 = stablehlo.subtract %arg0, %1#0 : tensor<12x20xf32>
    %3 = stablehlo.subtract %arg1, %1#1 : tensor<20x8xf32>
    return %2, %3, %0#14 : tensor<12x20xf32>, tensor<20x8xf32>, tensor<f32>
  }
}
