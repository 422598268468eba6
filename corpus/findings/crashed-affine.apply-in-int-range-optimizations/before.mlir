func.func @f() -> index {
  %c0 = arith.constant 0 : index
  %0 = affine.apply affine_map<()[s0] -> (s0 floordiv s0)>()[%c0]
  return %0 : index
}
