// PASSES: --one-shot-bufferize --convert-linalg-to-loops
!Input = tensor<?x6x?xf32>
!Filter = tensor<3x?x?xf32>
!Output = tensor<?x4x?xf32>
func.func @f(%a: !Input, %b: !Filter, %c: !Output) -> !Output {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : !Input, !Filter) outs(%c : !Output) -> !Output
  return %r : !Output
}
