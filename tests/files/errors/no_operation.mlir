// Integers have no square root.
// refuses: compile -o out.wafer

fabric.kernel "k" on [4, 1] (%x, %y) {
  %a = fabric.input "a" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %t = fabric.buffer "t" : tensor<4xi32>
  %xs = fabric.splat %x : i32
  fabric.copy %xs to %t
  fabric.map sqrt(%t) to %t
}

// check: no_operation.mlir:10:
// sameln: no operation `sqrt.i32`
