func.func @f(%arg0: f6E3M2FN) -> f6E3M2FN {
  %0 = math.ceil %arg0 fastmath<ninf> : f6E3M2FN
  return %0 : f6E3M2FN
}
