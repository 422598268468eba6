// PASSES: --test-tensor-transform-patterns=test-fold-consecutive-insert-extract-slice
!T = tensor<?x?xf32>
func.func @f(%a: !T, %i: index, %j: index, %m: index, %n: index, %k: index) -> tensor<?x?xf32> {
  %outer = tensor.extract_slice %a[%i, 1] [%m, %n] [1, 2] : !T to tensor<?x?xf32>
  %inner = tensor.extract_slice %outer[%j, %i] [%k, %k] [3, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  return %inner : tensor<?x?xf32>
}
