func.func @f(%arg0: index) -> index {
  %c1 = arith.constant 1 : index
  %low, %high = arith.mulsi_extended %c1, %arg0 : index
  return %high : index
}
