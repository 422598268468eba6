func.func @f(%arg0: i1, %arg1: i1, %arg2: i8, %arg3: i8) -> i8 {
  %0 = scf.if %arg0 -> (i8) {
    %1 = scf.if %arg1 -> (i8) {
      scf.yield %arg3 : i8
    } else {
      scf.yield %arg2 : i8
    }
    scf.yield %1 : i8
  } else {
    scf.yield %arg2 : i8
  }
  return %0 : i8
}
