// PASSES: --linalg-fold-unit-extent-dims
!T = tensor<1x?x1x?xf32>
#id = affine_map<(b, i, c, j) -> (b, i, c, j)>
func.func @f(%a: !T, %b: !T) -> !T {
  %sum = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : !T) outs(%b : !T) {
  ^bb0(%x: f32, %y: f32):
    %r = arith.addf %x, %y : f32
    linalg.yield %r : f32
  } -> !T
  return %sum : !T
}
