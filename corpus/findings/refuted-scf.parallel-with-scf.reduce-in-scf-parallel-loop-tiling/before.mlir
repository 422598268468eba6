func.func @f(%arg0: f32, %arg1: f32, %arg2: index, %arg3: index, %arg4: index) {
  scf.parallel (%arg5, %arg6) = (%arg3, %arg3) to (%arg4, %arg4) step (%arg2, %arg2) {
    scf.reduce 
  }
  return
}
