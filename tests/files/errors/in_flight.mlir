// Memory that a transfer is reading is written.
// refuses: compile -o out.wafer

fabric.kernel "k" on [4, 1] (%x, %y) {
  %a = fabric.input "a" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %ring = fabric.link "ring" around [1, 0]
  fabric.copy %a to %b
  fabric.copy %b to %ring async
  fabric.copy %ring to %b
}

// check: in_flight.mlir:10) shares address 16
// sameln: in_flight.mlir:9)
