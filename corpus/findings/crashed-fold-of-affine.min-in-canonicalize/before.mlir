func.func @f(%arg0: index) -> index {
  %c-9223372036854775808 = arith.constant -9223372036854775808 : index
  %c-1 = arith.constant -1 : index
  %0 = affine.min affine_map<()[s0, s1, s2] -> (s1 floordiv s2)>()[%arg0, %c-9223372036854775808, %c-1]
  return %0 : index
}
