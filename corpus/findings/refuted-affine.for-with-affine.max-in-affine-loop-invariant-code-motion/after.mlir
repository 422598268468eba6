func.func @f(%arg0: index, %arg1: index, %arg2: f32, %arg3: index, %arg4: f32) {
  %0 = affine.max affine_map<()[s0] -> (s0 mod s0)>()[%arg3]
  affine.for %arg5 = 0 to %arg0 {
  }
  return
}
