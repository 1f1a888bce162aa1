// A net passes its waypoints in order, and the router finds the rest of its way.
// succeeds: opt --passes legalize,partition,place,route

fabric.kernel "k" on [4, 3] (%x, %y) {
  %a = fabric.input "a" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %b = fabric.output "b" : tensor<16xf32, #dist.layout<x = split 0 by 4, y = owner 0>>
  %n = fabric.nets "n" colors [17] {
    fabric.net [0, 0] to [[2, 0]] waypoints [[0, 2], [2, 2]]
  }
  fabric.copy %a to %b
}

// check: fabric.channel named
// check: color 17 north -> [east] on x 0 to 1, y 2 to 3
// check: color 17 west -> [north] on x 2 to 3, y 2 to 3
