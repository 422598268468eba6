func.func @f(%arg0: i8) -> f4E2M1FN {
  %0 = arith.uitofp %arg0 : i8 to f4E2M1FN
  return %0 : f4E2M1FN
}
