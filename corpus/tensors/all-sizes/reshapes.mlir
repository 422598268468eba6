// PASSES: --canonicalize
!T = tensor<?x?xf32>
func.func @f(%a: !T, %half: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : !T
  %any = tensor.cast %a : !T to tensor<?x?xf32>
  %split = tensor.expand_shape %any [[0], [1, 2]] output_shape [%m, %half, 2] : tensor<?x?xf32> into tensor<?x?x2xf32>
  %flat = tensor.collapse_shape %split [[0, 1, 2]] : tensor<?x?x2xf32> into tensor<?xf32>
  %count = tensor.dim %flat, %c0 : tensor<?xf32>
  %row = tensor.expand_shape %flat [[0, 1]] output_shape [1, %count] : tensor<?xf32> into tensor<1x?xf32>
  %result = tensor.cast %row : tensor<1x?xf32> to tensor<?x?xf32>
  return %result : tensor<?x?xf32>
}
