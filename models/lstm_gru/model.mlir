module @jit_apply attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<6xf32>, %arg1: tensor<6x6xf32>, %arg2: tensor<6x6xf32>, %arg3: tensor<6x6xf32>, %arg4: tensor<6xf32>, %arg5: tensor<5x6xf32>, %arg6: tensor<6xf32>, %arg7: tensor<5x6xf32>, %arg8: tensor<6xf32>, %arg9: tensor<5x6xf32>, %arg10: tensor<10xf32>, %arg11: tensor<10x10xf32>, %arg12: tensor<10xf32>, %arg13: tensor<10x10xf32>, %arg14: tensor<10xf32>, %arg15: tensor<10x10xf32>, %arg16: tensor<10xf32>, %arg17: tensor<10x10xf32>, %arg18: tensor<5x10xf32>, %arg19: tensor<5x10xf32>, %arg20: tensor<5x10xf32>, %arg21: tensor<5x10xf32>, %arg22: tensor<3x7x5xf32>, %arg23: tensor<3xi32>) -> (tensor<3x10xf32> {jax.result_info = "result[0][0][0]"}, tensor<3x10xf32> {jax.result_info = "result[0][0][1]"}, tensor<3x6xf32> {jax.result_info = "result[0][1]"}, tensor<3x7x16xf32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %c_0 = stablehlo.constant dense<32> : tensor<i32>
    %0 = stablehlo.shift_right_logical %c, %c_0 : tensor<i32>
    %1 = stablehlo.convert %0 : (tensor<i32>) -> tensor<ui32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<ui32>) -> tensor<1xui32>
    %c_1 = stablehlo.constant dense<-1> : tensor<i32>
    %3 = stablehlo.and %c, %c_1 : tensor<i32>
    %4 = stablehlo.convert %3 : (tensor<i32>) -> tensor<ui32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<ui32>) -> tensor<1xui32>
    %6 = stablehlo.concatenate %2, %5, dim = 0 : (tensor<1xui32>, tensor<1xui32>) -> tensor<2xui32>
    %7 = call @_threefry_split(%6) : (tensor<2xui32>) -> tensor<2x2xui32>
    %8 = stablehlo.slice %7 [0:1, 0:2] : (tensor<2x2xui32>) -> tensor<1x2xui32>
    %9 = stablehlo.reshape %8 : (tensor<1x2xui32>) -> tensor<2xui32>
    %10 = stablehlo.slice %7 [1:2, 0:2] : (tensor<2x2xui32>) -> tensor<1x2xui32>
    %11 = stablehlo.reshape %10 : (tensor<1x2xui32>) -> tensor<2xui32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %14 = stablehlo.transpose %arg22, dims = [1, 0, 2] : (tensor<3x7x5xf32>) -> tensor<7x3x5xf32>
    %15 = stablehlo.concatenate %arg15, %arg11, %arg13, %arg17, dim = 1 : (tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>) -> tensor<10x40xf32>
    %16 = stablehlo.concatenate %arg14, %arg10, %arg12, %arg16, dim = 0 : (tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>) -> tensor<40xf32>
    %17 = stablehlo.reshape %16 : (tensor<40xf32>) -> tensor<1x40xf32>
    %18 = stablehlo.concatenate %arg20, %arg18, %arg19, %arg21, dim = 1 : (tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>) -> tensor<5x40xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %19 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<7x3x10xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<7x3x10xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<7x3x10xf32>
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %22:19 = stablehlo.while(%iterArg = %14, %iterArg_34 = %arg15, %iterArg_35 = %arg11, %iterArg_36 = %arg13, %iterArg_37 = %arg17, %iterArg_38 = %arg14, %iterArg_39 = %arg10, %iterArg_40 = %arg12, %iterArg_41 = %arg16, %iterArg_42 = %arg20, %iterArg_43 = %arg18, %iterArg_44 = %arg19, %iterArg_45 = %arg21, %iterArg_46 = %c_6, %iterArg_47 = %12, %iterArg_48 = %13, %iterArg_49 = %19, %iterArg_50 = %20, %iterArg_51 = %21) : tensor<7x3x5xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<i32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<7x3x10xf32>, tensor<7x3x10xf32>, tensor<7x3x10xf32>
    cond {
      %c_52 = stablehlo.constant dense<7> : tensor<i32>
      %117 = stablehlo.compare LT, %iterArg_46, %c_52, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %117 : tensor<i1>
    } do {
      %117 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_46) : (tensor<7x3x5xf32>, tensor<i32>) -> tensor<3x5xf32>
      %118:5 = func.call @closed_call_0(%iterArg_34, %iterArg_35, %iterArg_36, %iterArg_37, %iterArg_38, %iterArg_39, %iterArg_40, %iterArg_41, %iterArg_42, %iterArg_43, %iterArg_44, %iterArg_45, %iterArg_47, %iterArg_48, %117) : (tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x5xf32>) -> (tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>)
      %119 = func.call @dynamic_update_index_in_dim(%iterArg_49, %118#2, %iterArg_46) : (tensor<7x3x10xf32>, tensor<3x10xf32>, tensor<i32>) -> tensor<7x3x10xf32>
      %120 = func.call @dynamic_update_index_in_dim(%iterArg_50, %118#3, %iterArg_46) : (tensor<7x3x10xf32>, tensor<3x10xf32>, tensor<i32>) -> tensor<7x3x10xf32>
      %121 = func.call @dynamic_update_index_in_dim(%iterArg_51, %118#4, %iterArg_46) : (tensor<7x3x10xf32>, tensor<3x10xf32>, tensor<i32>) -> tensor<7x3x10xf32>
      %c_52 = stablehlo.constant dense<1> : tensor<i32>
      %122 = stablehlo.add %iterArg_46, %c_52 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_34, %iterArg_35, %iterArg_36, %iterArg_37, %iterArg_38, %iterArg_39, %iterArg_40, %iterArg_41, %iterArg_42, %iterArg_43, %iterArg_44, %iterArg_45, %122, %118#0, %118#1, %119, %120, %121 : tensor<7x3x5xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<i32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<7x3x10xf32>, tensor<7x3x10xf32>, tensor<7x3x10xf32>
    }
    %23 = stablehlo.transpose %22#18, dims = [1, 0, 2] : (tensor<7x3x10xf32>) -> tensor<3x7x10xf32>
    %c_7 = stablehlo.constant dense<1> : tensor<i32>
    %24 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %25 = stablehlo.subtract %arg23, %24 : tensor<3xi32>
    %26 = stablehlo.iota dim = 0 : tensor<3xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %27 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %28 = stablehlo.compare LT, %25, %27, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_9 = stablehlo.constant dense<7> : tensor<i32>
    %29 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %30 = stablehlo.add %25, %29 : tensor<3xi32>
    %31 = stablehlo.select %28, %30, %25 : tensor<3xi1>, tensor<3xi32>
    %c_10 = stablehlo.constant dense<0> : tensor<i32>
    %32 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %33 = stablehlo.compare LT, %26, %32, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_11 = stablehlo.constant dense<3> : tensor<i32>
    %34 = stablehlo.broadcast_in_dim %c_11, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %35 = stablehlo.add %26, %34 : tensor<3xi32>
    %36 = stablehlo.select %33, %35, %26 : tensor<3xi1>, tensor<3xi32>
    %37 = stablehlo.broadcast_in_dim %31, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %38 = stablehlo.broadcast_in_dim %36, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %39 = stablehlo.concatenate %37, %38, dim = 1 : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x2xi32>
    %40 = "stablehlo.gather"(%22#16, %39) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 10>}> : (tensor<7x3x10xf32>, tensor<3x2xi32>) -> tensor<3x10xf32>
    %41 = stablehlo.iota dim = 0 : tensor<3xi32>
    %c_12 = stablehlo.constant dense<0> : tensor<i32>
    %42 = stablehlo.broadcast_in_dim %c_12, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %43 = stablehlo.compare LT, %25, %42, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_13 = stablehlo.constant dense<7> : tensor<i32>
    %44 = stablehlo.broadcast_in_dim %c_13, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %45 = stablehlo.add %25, %44 : tensor<3xi32>
    %46 = stablehlo.select %43, %45, %25 : tensor<3xi1>, tensor<3xi32>
    %c_14 = stablehlo.constant dense<0> : tensor<i32>
    %47 = stablehlo.broadcast_in_dim %c_14, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %48 = stablehlo.compare LT, %41, %47, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_15 = stablehlo.constant dense<3> : tensor<i32>
    %49 = stablehlo.broadcast_in_dim %c_15, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %50 = stablehlo.add %41, %49 : tensor<3xi32>
    %51 = stablehlo.select %48, %50, %41 : tensor<3xi1>, tensor<3xi32>
    %52 = stablehlo.broadcast_in_dim %46, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %53 = stablehlo.broadcast_in_dim %51, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %54 = stablehlo.concatenate %52, %53, dim = 1 : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x2xi32>
    %55 = "stablehlo.gather"(%22#17, %54) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 10>}> : (tensor<7x3x10xf32>, tensor<3x2xi32>) -> tensor<3x10xf32>
    %56 = stablehlo.broadcast_in_dim %arg23, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %57 = stablehlo.iota dim = 0 : tensor<7xi32>
    %c_16 = stablehlo.constant dense<-1> : tensor<i32>
    %58 = stablehlo.broadcast_in_dim %c_16, dims = [] : (tensor<i32>) -> tensor<7xi32>
    %59 = stablehlo.multiply %58, %57 : tensor<7xi32>
    %c_17 = stablehlo.constant dense<6> : tensor<i32>
    %60 = stablehlo.broadcast_in_dim %c_17, dims = [] : (tensor<i32>) -> tensor<7xi32>
    %61 = stablehlo.add %60, %59 : tensor<7xi32>
    %62 = stablehlo.reshape %61 : (tensor<7xi32>) -> tensor<1x7xi32>
    %63 = stablehlo.broadcast_in_dim %62, dims = [0, 1] : (tensor<1x7xi32>) -> tensor<3x7xi32>
    %64 = stablehlo.broadcast_in_dim %56, dims = [0, 1] : (tensor<3x1xi32>) -> tensor<3x7xi32>
    %65 = stablehlo.add %63, %64 : tensor<3x7xi32>
    %c_18 = stablehlo.constant dense<7> : tensor<i32>
    %66 = call @remainder(%65, %c_18) : (tensor<3x7xi32>, tensor<i32>) -> tensor<3x7xi32>
    %67 = stablehlo.reshape %66 : (tensor<3x7xi32>) -> tensor<3x7x1xi32>
    %68 = call @take_along_axis(%arg22, %67) : (tensor<3x7x5xf32>, tensor<3x7x1xi32>) -> tensor<3x7x5xf32>
    %c_19 = stablehlo.constant dense<0> : tensor<i32>
    %c_20 = stablehlo.constant dense<32> : tensor<i32>
    %69 = stablehlo.shift_right_logical %c_19, %c_20 : tensor<i32>
    %70 = stablehlo.convert %69 : (tensor<i32>) -> tensor<ui32>
    %71 = stablehlo.broadcast_in_dim %70, dims = [] : (tensor<ui32>) -> tensor<1xui32>
    %c_21 = stablehlo.constant dense<-1> : tensor<i32>
    %72 = stablehlo.and %c_19, %c_21 : tensor<i32>
    %73 = stablehlo.convert %72 : (tensor<i32>) -> tensor<ui32>
    %74 = stablehlo.broadcast_in_dim %73, dims = [] : (tensor<ui32>) -> tensor<1xui32>
    %75 = stablehlo.concatenate %71, %74, dim = 0 : (tensor<1xui32>, tensor<1xui32>) -> tensor<2xui32>
    %cst_22 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %76 = stablehlo.broadcast_in_dim %cst_22, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %77 = stablehlo.transpose %68, dims = [1, 0, 2] : (tensor<3x7x5xf32>) -> tensor<7x3x5xf32>
    %78 = stablehlo.reshape %arg6 : (tensor<6xf32>) -> tensor<1x6xf32>
    %79 = stablehlo.reshape %arg8 : (tensor<6xf32>) -> tensor<1x6xf32>
    %80 = stablehlo.reshape %arg4 : (tensor<6xf32>) -> tensor<1x6xf32>
    %81 = stablehlo.reshape %arg0 : (tensor<6xf32>) -> tensor<1x6xf32>
    %cst_23 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %82 = stablehlo.broadcast_in_dim %cst_23, dims = [] : (tensor<f32>) -> tensor<7x3x6xf32>
    %cst_24 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %83 = stablehlo.broadcast_in_dim %cst_24, dims = [] : (tensor<f32>) -> tensor<7x3x6xf32>
    %c_25 = stablehlo.constant dense<0> : tensor<i32>
    %84:15 = stablehlo.while(%iterArg = %77, %iterArg_34 = %arg7, %iterArg_35 = %arg6, %iterArg_36 = %arg2, %iterArg_37 = %arg9, %iterArg_38 = %arg8, %iterArg_39 = %arg3, %iterArg_40 = %arg5, %iterArg_41 = %arg4, %iterArg_42 = %arg1, %iterArg_43 = %arg0, %iterArg_44 = %c_25, %iterArg_45 = %76, %iterArg_46 = %82, %iterArg_47 = %83) : tensor<7x3x5xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<6xf32>, tensor<i32>, tensor<3x6xf32>, tensor<7x3x6xf32>, tensor<7x3x6xf32>
    cond {
      %c_48 = stablehlo.constant dense<7> : tensor<i32>
      %117 = stablehlo.compare LT, %iterArg_44, %c_48, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %117 : tensor<i1>
    } do {
      %117 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_44) : (tensor<7x3x5xf32>, tensor<i32>) -> tensor<3x5xf32>
      %118:3 = func.call @closed_call_1(%iterArg_34, %iterArg_35, %iterArg_36, %iterArg_37, %iterArg_38, %iterArg_39, %iterArg_40, %iterArg_41, %iterArg_42, %iterArg_43, %iterArg_45, %117) : (tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<6xf32>, tensor<3x6xf32>, tensor<3x5xf32>) -> (tensor<3x6xf32>, tensor<3x6xf32>, tensor<3x6xf32>)
      %119 = func.call @dynamic_update_index_in_dim_2(%iterArg_46, %118#1, %iterArg_44) : (tensor<7x3x6xf32>, tensor<3x6xf32>, tensor<i32>) -> tensor<7x3x6xf32>
      %120 = func.call @dynamic_update_index_in_dim_2(%iterArg_47, %118#2, %iterArg_44) : (tensor<7x3x6xf32>, tensor<3x6xf32>, tensor<i32>) -> tensor<7x3x6xf32>
      %c_48 = stablehlo.constant dense<1> : tensor<i32>
      %121 = stablehlo.add %iterArg_44, %c_48 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_34, %iterArg_35, %iterArg_36, %iterArg_37, %iterArg_38, %iterArg_39, %iterArg_40, %iterArg_41, %iterArg_42, %iterArg_43, %121, %118#0, %119, %120 : tensor<7x3x5xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<5x6xf32>, tensor<6xf32>, tensor<6x6xf32>, tensor<6xf32>, tensor<i32>, tensor<3x6xf32>, tensor<7x3x6xf32>, tensor<7x3x6xf32>
    }
    %85 = stablehlo.transpose %84#14, dims = [1, 0, 2] : (tensor<7x3x6xf32>) -> tensor<3x7x6xf32>
    %c_26 = stablehlo.constant dense<1> : tensor<i32>
    %86 = stablehlo.broadcast_in_dim %c_26, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %87 = stablehlo.subtract %arg23, %86 : tensor<3xi32>
    %88 = stablehlo.iota dim = 0 : tensor<3xi32>
    %c_27 = stablehlo.constant dense<0> : tensor<i32>
    %89 = stablehlo.broadcast_in_dim %c_27, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %90 = stablehlo.compare LT, %87, %89, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_28 = stablehlo.constant dense<7> : tensor<i32>
    %91 = stablehlo.broadcast_in_dim %c_28, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %92 = stablehlo.add %87, %91 : tensor<3xi32>
    %93 = stablehlo.select %90, %92, %87 : tensor<3xi1>, tensor<3xi32>
    %c_29 = stablehlo.constant dense<0> : tensor<i32>
    %94 = stablehlo.broadcast_in_dim %c_29, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %95 = stablehlo.compare LT, %88, %94, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
    %c_30 = stablehlo.constant dense<3> : tensor<i32>
    %96 = stablehlo.broadcast_in_dim %c_30, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %97 = stablehlo.add %88, %96 : tensor<3xi32>
    %98 = stablehlo.select %95, %97, %88 : tensor<3xi1>, tensor<3xi32>
    %99 = stablehlo.broadcast_in_dim %93, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %100 = stablehlo.broadcast_in_dim %98, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %101 = stablehlo.concatenate %99, %100, dim = 1 : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x2xi32>
    %102 = "stablehlo.gather"(%84#13, %101) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 6>}> : (tensor<7x3x6xf32>, tensor<3x2xi32>) -> tensor<3x6xf32>
    %103 = stablehlo.broadcast_in_dim %arg23, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
    %104 = stablehlo.iota dim = 0 : tensor<7xi32>
    %c_31 = stablehlo.constant dense<-1> : tensor<i32>
    %105 = stablehlo.broadcast_in_dim %c_31, dims = [] : (tensor<i32>) -> tensor<7xi32>
    %106 = stablehlo.multiply %105, %104 : tensor<7xi32>
    %c_32 = stablehlo.constant dense<6> : tensor<i32>
    %107 = stablehlo.broadcast_in_dim %c_32, dims = [] : (tensor<i32>) -> tensor<7xi32>
    %108 = stablehlo.add %107, %106 : tensor<7xi32>
    %109 = stablehlo.reshape %108 : (tensor<7xi32>) -> tensor<1x7xi32>
    %110 = stablehlo.broadcast_in_dim %109, dims = [0, 1] : (tensor<1x7xi32>) -> tensor<3x7xi32>
    %111 = stablehlo.broadcast_in_dim %103, dims = [0, 1] : (tensor<3x1xi32>) -> tensor<3x7xi32>
    %112 = stablehlo.add %110, %111 : tensor<3x7xi32>
    %c_33 = stablehlo.constant dense<7> : tensor<i32>
    %113 = call @remainder(%112, %c_33) : (tensor<3x7xi32>, tensor<i32>) -> tensor<3x7xi32>
    %114 = stablehlo.reshape %113 : (tensor<3x7xi32>) -> tensor<3x7x1xi32>
    %115 = call @take_along_axis_3(%85, %114) : (tensor<3x7x6xf32>, tensor<3x7x1xi32>) -> tensor<3x7x6xf32>
    %116 = stablehlo.concatenate %23, %115, dim = 2 : (tensor<3x7x10xf32>, tensor<3x7x6xf32>) -> tensor<3x7x16xf32>
    return %40, %55, %102, %116 : tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x6xf32>, tensor<3x7x16xf32>
  }
  func.func private @_threefry_split(%arg0: tensor<2xui32>) -> tensor<2x2xui32> {
    %0 = stablehlo.slice %arg0 [0:1] : (tensor<2xui32>) -> tensor<1xui32>
    %1 = stablehlo.reshape %0 : (tensor<1xui32>) -> tensor<ui32>
    %2 = stablehlo.slice %arg0 [1:2] : (tensor<2xui32>) -> tensor<1xui32>
    %3 = stablehlo.reshape %2 : (tensor<1xui32>) -> tensor<ui32>
    %4 = stablehlo.iota dim = 0 : tensor<2xui64>
    %c = stablehlo.constant dense<1> : tensor<ui64>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui64>) -> tensor<2xui64>
    %6 = stablehlo.multiply %5, %4 : tensor<2xui64>
    %c_0 = stablehlo.constant dense<32> : tensor<ui64>
    %7 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui64>) -> tensor<2xui64>
    %8 = stablehlo.shift_right_logical %6, %7 : tensor<2xui64>
    %9 = stablehlo.convert %6 : (tensor<2xui64>) -> tensor<2xui32>
    %10 = stablehlo.convert %8 : (tensor<2xui64>) -> tensor<2xui32>
    %11:2 = call @threefry2x32(%1, %3, %10, %9) : (tensor<ui32>, tensor<ui32>, tensor<2xui32>, tensor<2xui32>) -> (tensor<2xui32>, tensor<2xui32>)
    %12 = stablehlo.broadcast_in_dim %11#0, dims = [0] : (tensor<2xui32>) -> tensor<2x1xui32>
    %13 = stablehlo.broadcast_in_dim %11#1, dims = [0] : (tensor<2xui32>) -> tensor<2x1xui32>
    %14 = stablehlo.concatenate %12, %13, dim = 1 : (tensor<2x1xui32>, tensor<2x1xui32>) -> tensor<2x2xui32>
    return %14 : tensor<2x2xui32>
  }
  func.func private @threefry2x32(%arg0: tensor<ui32>, %arg1: tensor<ui32>, %arg2: tensor<2xui32>, %arg3: tensor<2xui32>) -> (tensor<2xui32>, tensor<2xui32>) {
    %c = stablehlo.constant dense<[13, 15, 26, 6]> : tensor<4xui32>
    %c_0 = stablehlo.constant dense<[17, 29, 16, 24]> : tensor<4xui32>
    %0 = stablehlo.xor %arg0, %arg1 : tensor<ui32>
    %c_1 = stablehlo.constant dense<466688986> : tensor<ui32>
    %1 = stablehlo.xor %0, %c_1 : tensor<ui32>
    %2 = stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %3 = stablehlo.add %arg2, %2 : tensor<2xui32>
    %4 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %5 = stablehlo.add %arg3, %4 : tensor<2xui32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %6:9 = stablehlo.while(%iterArg = %c_3, %iterArg_4 = %c_2, %iterArg_5 = %3, %iterArg_6 = %5, %iterArg_7 = %arg1, %iterArg_8 = %1, %iterArg_9 = %arg0, %iterArg_10 = %c, %iterArg_11 = %c_0) : tensor<i32>, tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    cond {
      %c_12 = stablehlo.constant dense<5> : tensor<i32>
      %7 = stablehlo.compare LT, %iterArg, %c_12, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %7 : tensor<i1>
    } do {
      %7:8 = func.call @closed_call(%iterArg_4, %iterArg_5, %iterArg_6, %iterArg_7, %iterArg_8, %iterArg_9, %iterArg_10, %iterArg_11) : (tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>) -> (tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>)
      %c_12 = stablehlo.constant dense<1> : tensor<i32>
      %8 = stablehlo.add %iterArg, %c_12 : tensor<i32>
      stablehlo.return %8, %7#0, %7#1, %7#2, %7#3, %7#4, %7#5, %7#6, %7#7 : tensor<i32>, tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
    }
    return %6#2, %6#3 : tensor<2xui32>, tensor<2xui32>
  }
  func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<2xui32>, %arg2: tensor<2xui32>, %arg3: tensor<ui32>, %arg4: tensor<ui32>, %arg5: tensor<ui32>, %arg6: tensor<4xui32>, %arg7: tensor<4xui32>) -> (tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>) {
    %c = stablehlo.constant dense<1> : tensor<i32>
    %0 = stablehlo.add %arg0, %c : tensor<i32>
    %1 = stablehlo.slice %arg6 [0:1] : (tensor<4xui32>) -> tensor<1xui32>
    %2 = stablehlo.reshape %1 : (tensor<1xui32>) -> tensor<ui32>
    %3 = stablehlo.add %arg1, %arg2 : tensor<2xui32>
    %4 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %5 = stablehlo.shift_left %arg2, %4 : tensor<2xui32>
    %c_0 = stablehlo.constant dense<32> : tensor<ui32>
    %6 = stablehlo.subtract %c_0, %2 : tensor<ui32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %8 = stablehlo.shift_right_logical %arg2, %7 : tensor<2xui32>
    %9 = stablehlo.or %5, %8 : tensor<2xui32>
    %10 = stablehlo.xor %3, %9 : tensor<2xui32>
    %11 = stablehlo.slice %arg6 [1:2] : (tensor<4xui32>) -> tensor<1xui32>
    %12 = stablehlo.reshape %11 : (tensor<1xui32>) -> tensor<ui32>
    %13 = stablehlo.add %3, %10 : tensor<2xui32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %15 = stablehlo.shift_left %10, %14 : tensor<2xui32>
    %c_1 = stablehlo.constant dense<32> : tensor<ui32>
    %16 = stablehlo.subtract %c_1, %12 : tensor<ui32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %18 = stablehlo.shift_right_logical %10, %17 : tensor<2xui32>
    %19 = stablehlo.or %15, %18 : tensor<2xui32>
    %20 = stablehlo.xor %13, %19 : tensor<2xui32>
    %21 = stablehlo.slice %arg6 [2:3] : (tensor<4xui32>) -> tensor<1xui32>
    %22 = stablehlo.reshape %21 : (tensor<1xui32>) -> tensor<ui32>
    %23 = stablehlo.add %13, %20 : tensor<2xui32>
    %24 = stablehlo.broadcast_in_dim %22, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %25 = stablehlo.shift_left %20, %24 : tensor<2xui32>
    %c_2 = stablehlo.constant dense<32> : tensor<ui32>
    %26 = stablehlo.subtract %c_2, %22 : tensor<ui32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %28 = stablehlo.shift_right_logical %20, %27 : tensor<2xui32>
    %29 = stablehlo.or %25, %28 : tensor<2xui32>
    %30 = stablehlo.xor %23, %29 : tensor<2xui32>
    %31 = stablehlo.slice %arg6 [3:4] : (tensor<4xui32>) -> tensor<1xui32>
    %32 = stablehlo.reshape %31 : (tensor<1xui32>) -> tensor<ui32>
    %33 = stablehlo.add %23, %30 : tensor<2xui32>
    %34 = stablehlo.broadcast_in_dim %32, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %35 = stablehlo.shift_left %30, %34 : tensor<2xui32>
    %c_3 = stablehlo.constant dense<32> : tensor<ui32>
    %36 = stablehlo.subtract %c_3, %32 : tensor<ui32>
    %37 = stablehlo.broadcast_in_dim %36, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %38 = stablehlo.shift_right_logical %30, %37 : tensor<2xui32>
    %39 = stablehlo.or %35, %38 : tensor<2xui32>
    %40 = stablehlo.xor %33, %39 : tensor<2xui32>
    %41 = stablehlo.broadcast_in_dim %arg3, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %42 = stablehlo.add %33, %41 : tensor<2xui32>
    %43 = stablehlo.broadcast_in_dim %arg4, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %44 = stablehlo.add %40, %43 : tensor<2xui32>
    %c_4 = stablehlo.constant dense<1> : tensor<i32>
    %45 = stablehlo.add %arg0, %c_4 : tensor<i32>
    %46 = stablehlo.convert %45 : (tensor<i32>) -> tensor<ui32>
    %47 = stablehlo.broadcast_in_dim %46, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %48 = stablehlo.add %44, %47 : tensor<2xui32>
    return %0, %42, %48, %arg4, %arg5, %arg3, %arg7, %arg6 : tensor<i32>, tensor<2xui32>, tensor<2xui32>, tensor<ui32>, tensor<ui32>, tensor<ui32>, tensor<4xui32>, tensor<4xui32>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<7x3x5xf32>, %arg1: tensor<i32>) -> tensor<3x5xf32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.dynamic_slice %arg0, %arg1, %c, %c_0, sizes = [1, 3, 5] : (tensor<7x3x5xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x3x5xf32>
    %1 = stablehlo.reshape %0 : (tensor<1x3x5xf32>) -> tensor<3x5xf32>
    return %1 : tensor<3x5xf32>
  }
  func.func private @closed_call_0(%arg0: tensor<10x10xf32>, %arg1: tensor<10x10xf32>, %arg2: tensor<10x10xf32>, %arg3: tensor<10x10xf32>, %arg4: tensor<10xf32>, %arg5: tensor<10xf32>, %arg6: tensor<10xf32>, %arg7: tensor<10xf32>, %arg8: tensor<5x10xf32>, %arg9: tensor<5x10xf32>, %arg10: tensor<5x10xf32>, %arg11: tensor<5x10xf32>, %arg12: tensor<3x10xf32>, %arg13: tensor<3x10xf32>, %arg14: tensor<3x5xf32>) -> (tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>) {
    %0 = stablehlo.concatenate %arg0, %arg1, %arg2, %arg3, dim = 1 : (tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>, tensor<10x10xf32>) -> tensor<10x40xf32>
    %1 = stablehlo.concatenate %arg4, %arg5, %arg6, %arg7, dim = 0 : (tensor<10xf32>, tensor<10xf32>, tensor<10xf32>, tensor<10xf32>) -> tensor<40xf32>
    %2 = stablehlo.dot_general %arg13, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x10xf32>, tensor<10x40xf32>) -> tensor<3x40xf32>
    %3 = stablehlo.reshape %1 : (tensor<40xf32>) -> tensor<1x40xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<1x40xf32>) -> tensor<3x40xf32>
    %5 = stablehlo.add %2, %4 : tensor<3x40xf32>
    %6 = stablehlo.slice %5 [0:3, 0:10] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %7 = stablehlo.slice %5 [0:3, 10:20] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %8 = stablehlo.slice %5 [0:3, 20:30] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %9 = stablehlo.slice %5 [0:3, 30:40] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %10 = stablehlo.concatenate %arg8, %arg9, %arg10, %arg11, dim = 1 : (tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>, tensor<5x10xf32>) -> tensor<5x40xf32>
    %11 = stablehlo.dot_general %arg14, %10, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x5xf32>, tensor<5x40xf32>) -> tensor<3x40xf32>
    %12 = stablehlo.slice %11 [0:3, 0:10] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %13 = stablehlo.slice %11 [0:3, 10:20] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %14 = stablehlo.slice %11 [0:3, 20:30] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %15 = stablehlo.slice %11 [0:3, 30:40] : (tensor<3x40xf32>) -> tensor<3x10xf32>
    %16 = stablehlo.add %6, %12 : tensor<3x10xf32>
    %17 = stablehlo.negate %16 : tensor<3x10xf32>
    %18 = stablehlo.exponential %17 : tensor<3x10xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %19 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %20 = stablehlo.add %19, %18 : tensor<3x10xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %22 = stablehlo.divide %21, %20 : tensor<3x10xf32>
    %23 = stablehlo.add %7, %13 : tensor<3x10xf32>
    %24 = stablehlo.negate %23 : tensor<3x10xf32>
    %25 = stablehlo.exponential %24 : tensor<3x10xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %27 = stablehlo.add %26, %25 : tensor<3x10xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %28 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %29 = stablehlo.divide %28, %27 : tensor<3x10xf32>
    %30 = stablehlo.add %8, %14 : tensor<3x10xf32>
    %31 = stablehlo.tanh %30 : tensor<3x10xf32>
    %32 = stablehlo.add %9, %15 : tensor<3x10xf32>
    %33 = stablehlo.negate %32 : tensor<3x10xf32>
    %34 = stablehlo.exponential %33 : tensor<3x10xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %35 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %36 = stablehlo.add %35, %34 : tensor<3x10xf32>
    %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %37 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<3x10xf32>
    %38 = stablehlo.divide %37, %36 : tensor<3x10xf32>
    %39 = stablehlo.multiply %29, %arg12 : tensor<3x10xf32>
    %40 = stablehlo.multiply %22, %31 : tensor<3x10xf32>
    %41 = stablehlo.add %39, %40 : tensor<3x10xf32>
    %42 = stablehlo.tanh %41 : tensor<3x10xf32>
    %43 = stablehlo.multiply %38, %42 : tensor<3x10xf32>
    return %41, %43, %41, %43, %43 : tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>, tensor<3x10xf32>
  }
  func.func private @dynamic_update_index_in_dim(%arg0: tensor<7x3x10xf32>, %arg1: tensor<3x10xf32>, %arg2: tensor<i32>) -> tensor<7x3x10xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<3x10xf32>) -> tensor<1x3x10xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c, %c_0 : (tensor<7x3x10xf32>, tensor<1x3x10xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<7x3x10xf32>
    return %1 : tensor<7x3x10xf32>
  }
  func.func private @remainder(%arg0: tensor<3x7xi32>, %arg1: tensor<i32>) -> tensor<3x7xi32> {
    %0 = stablehlo.convert %arg1 : tensor<i32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.compare EQ, %0, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %2 = call @_where(%1, %c_0, %0) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i32>) -> tensor<3x7xi32>
    %4 = stablehlo.remainder %arg0, %3 : tensor<3x7xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<3x7xi32>
    %6 = stablehlo.compare NE, %4, %5, SIGNED : (tensor<3x7xi32>, tensor<3x7xi32>) -> tensor<3x7xi1>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %7 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<3x7xi32>
    %8 = stablehlo.compare LT, %4, %7, SIGNED : (tensor<3x7xi32>, tensor<3x7xi32>) -> tensor<3x7xi1>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %9 = stablehlo.compare LT, %2, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %10 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<i1>) -> tensor<3x7xi1>
    %11 = stablehlo.compare NE, %8, %10, UNSIGNED : (tensor<3x7xi1>, tensor<3x7xi1>) -> tensor<3x7xi1>
    %12 = stablehlo.and %11, %6 : tensor<3x7xi1>
    %13 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i32>) -> tensor<3x7xi32>
    %14 = stablehlo.add %4, %13 : tensor<3x7xi32>
    %15 = stablehlo.select %12, %14, %4 : tensor<3x7xi1>, tensor<3x7xi32>
    return %15 : tensor<3x7xi32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @take_along_axis(%arg0: tensor<3x7x5xf32>, %arg1: tensor<3x7x1xi32>) -> tensor<3x7x5xf32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %c_0 = stablehlo.constant dense<7> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<3x7x1xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<3x7x1xi1>, tensor<3x7x1xi32>
    %c_1 = stablehlo.constant dense<6> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %6 = stablehlo.compare GE, %4, %5, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %7 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<3x7x1xi32>
    %9 = stablehlo.compare LE, %4, %8, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %10 = stablehlo.and %6, %9 : tensor<3x7x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %11 = stablehlo.reduce(%10 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<3x7x1xi1>, tensor<i1>) -> tensor<3x7xi1>
    %12 = "stablehlo.gather"(%arg0, %4) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 5>}> : (tensor<3x7x5xf32>, tensor<3x7x1xi32>) -> tensor<3x7x5xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<3x7xi1>) -> tensor<3x7x5xi1>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x7x5xf32>
    %15 = stablehlo.select %13, %12, %14 : tensor<3x7x5xi1>, tensor<3x7x5xf32>
    return %15 : tensor<3x7x5xf32>
  }
  func.func private @closed_call_1(%arg0: tensor<5x6xf32>, %arg1: tensor<6xf32>, %arg2: tensor<6x6xf32>, %arg3: tensor<5x6xf32>, %arg4: tensor<6xf32>, %arg5: tensor<6x6xf32>, %arg6: tensor<5x6xf32>, %arg7: tensor<6xf32>, %arg8: tensor<6x6xf32>, %arg9: tensor<6xf32>, %arg10: tensor<3x6xf32>, %arg11: tensor<3x5xf32>) -> (tensor<3x6xf32>, tensor<3x6xf32>, tensor<3x6xf32>) {
    %0 = stablehlo.dot_general %arg11, %arg0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x5xf32>, tensor<5x6xf32>) -> tensor<3x6xf32>
    %1 = stablehlo.reshape %arg1 : (tensor<6xf32>) -> tensor<1x6xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x6xf32>) -> tensor<3x6xf32>
    %3 = stablehlo.add %0, %2 : tensor<3x6xf32>
    %4 = stablehlo.dot_general %arg10, %arg2, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x6xf32>, tensor<6x6xf32>) -> tensor<3x6xf32>
    %5 = stablehlo.add %3, %4 : tensor<3x6xf32>
    %6 = stablehlo.negate %5 : tensor<3x6xf32>
    %7 = stablehlo.exponential %6 : tensor<3x6xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %9 = stablehlo.add %8, %7 : tensor<3x6xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %11 = stablehlo.divide %10, %9 : tensor<3x6xf32>
    %12 = stablehlo.dot_general %arg11, %arg3, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x5xf32>, tensor<5x6xf32>) -> tensor<3x6xf32>
    %13 = stablehlo.reshape %arg4 : (tensor<6xf32>) -> tensor<1x6xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<1x6xf32>) -> tensor<3x6xf32>
    %15 = stablehlo.add %12, %14 : tensor<3x6xf32>
    %16 = stablehlo.dot_general %arg10, %arg5, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x6xf32>, tensor<6x6xf32>) -> tensor<3x6xf32>
    %17 = stablehlo.add %15, %16 : tensor<3x6xf32>
    %18 = stablehlo.negate %17 : tensor<3x6xf32>
    %19 = stablehlo.exponential %18 : tensor<3x6xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %21 = stablehlo.add %20, %19 : tensor<3x6xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %22 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %23 = stablehlo.divide %22, %21 : tensor<3x6xf32>
    %24 = stablehlo.dot_general %arg11, %arg6, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x5xf32>, tensor<5x6xf32>) -> tensor<3x6xf32>
    %25 = stablehlo.reshape %arg7 : (tensor<6xf32>) -> tensor<1x6xf32>
    %26 = stablehlo.broadcast_in_dim %25, dims = [0, 1] : (tensor<1x6xf32>) -> tensor<3x6xf32>
    %27 = stablehlo.add %24, %26 : tensor<3x6xf32>
    %28 = stablehlo.dot_general %arg10, %arg8, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x6xf32>, tensor<6x6xf32>) -> tensor<3x6xf32>
    %29 = stablehlo.reshape %arg9 : (tensor<6xf32>) -> tensor<1x6xf32>
    %30 = stablehlo.broadcast_in_dim %29, dims = [0, 1] : (tensor<1x6xf32>) -> tensor<3x6xf32>
    %31 = stablehlo.add %28, %30 : tensor<3x6xf32>
    %32 = stablehlo.multiply %11, %31 : tensor<3x6xf32>
    %33 = stablehlo.add %27, %32 : tensor<3x6xf32>
    %34 = stablehlo.tanh %33 : tensor<3x6xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %35 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<3x6xf32>
    %36 = stablehlo.subtract %35, %23 : tensor<3x6xf32>
    %37 = stablehlo.multiply %36, %34 : tensor<3x6xf32>
    %38 = stablehlo.multiply %23, %arg10 : tensor<3x6xf32>
    %39 = stablehlo.add %37, %38 : tensor<3x6xf32>
    return %39, %39, %39 : tensor<3x6xf32>, tensor<3x6xf32>, tensor<3x6xf32>
  }
  func.func private @dynamic_update_index_in_dim_2(%arg0: tensor<7x3x6xf32>, %arg1: tensor<3x6xf32>, %arg2: tensor<i32>) -> tensor<7x3x6xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<3x6xf32>) -> tensor<1x3x6xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c, %c_0 : (tensor<7x3x6xf32>, tensor<1x3x6xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<7x3x6xf32>
    return %1 : tensor<7x3x6xf32>
  }
  func.func private @take_along_axis_3(%arg0: tensor<3x7x6xf32>, %arg1: tensor<3x7x1xi32>) -> tensor<3x7x6xf32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %c_0 = stablehlo.constant dense<7> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<3x7x1xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<3x7x1xi1>, tensor<3x7x1xi32>
    %c_1 = stablehlo.constant dense<6> : tensor<1xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<3x7x1xi32>
    %6 = stablehlo.compare GE, %4, %5, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %7 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<3x7x1xi32>
    %9 = stablehlo.compare LE, %4, %8, SIGNED : (tensor<3x7x1xi32>, tensor<3x7x1xi32>) -> tensor<3x7x1xi1>
    %10 = stablehlo.and %6, %9 : tensor<3x7x1xi1>
    %c_3 = stablehlo.constant dense<true> : tensor<i1>
    %11 = stablehlo.reduce(%10 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<3x7x1xi1>, tensor<i1>) -> tensor<3x7xi1>
    %12 = "stablehlo.gather"(%arg0, %4) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 6>}> : (tensor<3x7x6xf32>, tensor<3x7x1xi32>) -> tensor<3x7x6xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<3x7xi1>) -> tensor<3x7x6xi1>
    %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<3x7x6xf32>
    %15 = stablehlo.select %13, %12, %14 : tensor<3x7x6xi1>, tensor<3x7x6xf32>
    return %15 : tensor<3x7x6xf32>
  }
}
