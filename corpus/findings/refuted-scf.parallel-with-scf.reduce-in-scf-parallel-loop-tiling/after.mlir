func.func @f(%arg0: f32, %arg1: f32, %arg2: index, %arg3: index, %arg4: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = arith.muli %arg2, %c2 : index
  %1 = arith.muli %arg2, %c3 : index
  scf.parallel (%arg5, %arg6) = (%arg3, %arg3) to (%arg4, %arg4) step (%0, %1) {
    %2 = affine.min affine_map<(d0, d1, d2) -> (d0, d1 - d2)>(%0, %arg4, %arg5)
    %3 = affine.min affine_map<(d0, d1, d2) -> (d0, d1 - d2)>(%1, %arg4, %arg6)
    scf.parallel (%arg7, %arg8) = (%c0, %c0) to (%2, %3) step (%arg2, %arg2) {
      %4 = arith.addi %arg7, %arg5 : index
      %5 = arith.addi %arg8, %arg6 : index
      scf.reduce 
    }
    scf.reduce 
  }
  return
}
