// The first PE receives nothing, and so reads an element that only the others have written.
// refuses: compile -o out.wafer

fabric.kernel "k" on [4, 1] (%x, %y) {
  %a = fabric.input "a" : tensor<4xf32, #dist.layout<x = split 0 by 1, y = owner 0>>
  %b = fabric.output "b" : tensor<4xf32, #dist.layout<x = split 0 by 1, y = owner 0>>
  %padded = fabric.buffer "padded" : tensor<2xf32>
  %halo = fabric.view %padded[0 for 1]
  %own = fabric.view %padded[1 for 1]
  %east = fabric.link "east" by [1, 0]
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  fabric.copy %a to %own
  %has_west = arith.cmpi sgt, %x, %zero : i32
  scf.if %has_west {
    fabric.copy %east to %halo
  }
  %has_east = arith.cmpi slt, %x, %three : i32
  scf.if %has_east {
    fabric.copy %a to %east
  }
  fabric.map add(%halo, %own) to %b
}

// check: read_on_an_edge.mlir:22:
// sameln: PE (0, 0) reads element 0 of `padded` before anything has written it
