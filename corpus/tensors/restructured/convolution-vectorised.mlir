// PASSES: --transform-interpreter
!Input = tensor<?x6x?xf32>
!Filter = tensor<3x?x?xf32>
!Output = tensor<?x4x?xf32>
func.func @f(%a: !Input, %b: !Filter, %c: !Output) -> !Output {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : !Input, !Filter) outs(%c : !Output) -> !Output
  return %r : !Output
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:4 = transform.structured.tile_using_for %op tile_sizes [1, 0, 1, 1, 1]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %tiled : !transform.any_op
    transform.yield
  }
}
