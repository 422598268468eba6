func.func @f(%arg0: i8, %arg1: i8, %arg2: i8, %arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8, %arg7: i8, %arg8: i8, %arg9: i8) {
  %0 = arith.muli %arg8, %arg6 : i8
  %1 = arith.muli %arg7, %arg6 : i8
  %2 = arith.muli %arg9, %arg6 : i8
  scf.for %arg10 = %0 to %1 step %2  : i8 {
  }
  return
}
