func.func @f(%arg0: i8, %arg1: i1, %arg2: i8) -> i8 {
  %0:4 = scf.while (%arg3 = %arg2, %arg4 = %arg0) : (i8, i8) -> (i8, i8, i8, i8) {
    %1 = scf.if %arg1 -> (i8) {
      scf.yield %arg4 : i8
    } else {
      scf.yield %arg3 : i8
    }
    scf.condition(%arg1) %arg3, %arg0, %1, %1 : i8, i8, i8, i8
  } do {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8):
    %1 = arith.addi %arg5, %arg6 : i8
    scf.yield %arg0, %1 : i8, i8
  }
  return %0#3 : i8
}
