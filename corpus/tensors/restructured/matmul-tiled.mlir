// PASSES: --transform-interpreter
!T = tensor<?x?xf32>
func.func @f(%a: !T, %b: !T, %c: !T) -> !T {
  %r = linalg.matmul ins(%a, %b : !T, !T) outs(%c : !T) -> !T
  return %r : !T
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:3 = transform.structured.tile_using_for %op tile_sizes [2, 3, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
