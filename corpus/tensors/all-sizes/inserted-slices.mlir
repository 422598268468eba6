// PASSES: --fold-tensor-subset-ops
!T = tensor<?x?xf32>
func.func @f(%a: !T, %row: tensor<?xf32>, %b: tensor<1x?xf32>, %i: index, %j: index, %n: index) -> !T {
  %inner = tensor.insert_slice %row into %b[0, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<1x?xf32>
  %outer = tensor.insert_slice %inner into %a[%i, %j] [1, %n] [1, 1] : tensor<1x?xf32> into !T
  return %outer : !T
}
