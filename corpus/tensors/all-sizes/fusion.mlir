// PASSES: --linalg-fuse-elementwise-ops
!T = tensor<?x?xf32>
#id = affine_map<(i, j) -> (i, j)>
func.func @f(%a: !T, %b: !T, %c: !T) -> !T {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : !T
  %n = tensor.dim %a, %c1 : !T
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %out = tensor.cast %empty : tensor<?x?xf32> to !T
  %sum = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> (j, i)>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !T, !T) outs(%out : !T) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %r = arith.addf %x, %y : f32
    linalg.yield %r : f32
  } -> !T
  %product = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%sum, %c : !T, !T) outs(%out : !T) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %r = arith.mulf %x, %y : f32
    linalg.yield %r : f32
  } -> !T
  return %product : !T
}
