func.func @f(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %0:3 = affine.delinearize_index %arg0 into (%c0, 2) : index, index, index
  return %0#2 : index
}
