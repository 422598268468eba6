// PASSES: --linalg-generalize-named-ops
!T = tensor<?x?xf32>
func.func @f(%a: !T, %b: !T, %c: !T) -> !T {
  %product = linalg.matmul ins(%a, %b : !T, !T) outs(%c : !T) -> !T
  %sum = linalg.add ins(%product, %c : !T, !T) outs(%c : !T) -> !T
  return %sum : !T
}
