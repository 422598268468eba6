func.func @f(%arg0: i8) -> f4E2M1FN {
  %0 = arith.uitofp %arg0 : i8 to f8E8M0FNU
  %1 = arith.truncf %0 : f8E8M0FNU to f4E2M1FN
  return %1 : f4E2M1FN
}
