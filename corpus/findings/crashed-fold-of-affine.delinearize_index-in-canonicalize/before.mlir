func.func @f() -> index {
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %0:2 = affine.delinearize_index %c0_0 into (%c0, %c0_1) : index, index
  return %0#0 : index
}
