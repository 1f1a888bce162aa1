// An annotation of sharding that GPUs cannot follow is refused at its op.
// refuses: compile --target cuda -o project
// check: gspmd_order.mlir:6
// sameln: puts its devices in an order that is not a transpose of a mesh
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.custom_call @Sharding(%a) {mhlo.sharding = "{devices=[4]0,1,3,2}"} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
