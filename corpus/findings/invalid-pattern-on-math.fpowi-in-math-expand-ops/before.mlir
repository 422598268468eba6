func.func @f(%arg0: index, %arg1: f32) -> f32 {
  %0 = math.fpowi %arg1, %arg0 : f32, index
  return %0 : f32
}
