func.func @f(%arg0: f8E8M0FNU, %arg1: f32) -> f4E2M1FN {
  %0 = arith.scaling_truncf %arg0, %arg1 : f8E8M0FNU, f32 to f4E2M1FN
  return %0 : f4E2M1FN
}
