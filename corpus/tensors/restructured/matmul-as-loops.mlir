// PASSES: --one-shot-bufferize --convert-linalg-to-loops
!T = tensor<?x?xf32>
func.func @f(%a: !T, %b: !T, %c: !T) -> !T {
  %r = linalg.matmul ins(%a, %b : !T, !T) outs(%c : !T) -> !T
  return %r : !T
}
