func.func @f(%arg0: i1, %arg1: i1, %arg2: i8, %arg3: i8) -> i8 {
  %0 = arith.andi %arg0, %arg1 : i1
  %1 = arith.select %0, %arg3, %arg2 : i8
  return %1 : i8
}
