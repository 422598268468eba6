func.func @f(%arg0: i0) -> i0 {
  %0 = arith.remsi %arg0, %arg0 : i0
  %1 = arith.muli %arg0, %0 : i0
  return %1 : i0
}
