func.func @f(%arg0: i1, %arg1: i8) -> i8 {
  %0 = scf.if %arg0 -> (i8) {
    %1:4 = scf.execute_region -> (i8, i8, i8, i8) {
      ub.unreachable
    ^bb1(%2: i8, %3: i8):  // no predecessors
      scf.yield %2, %3, %3, %3 : i8, i8, i8, i8
    }
    scf.yield %1#3 : i8
  } else {
    scf.yield %arg1 : i8
  }
  return %0 : i8
}
