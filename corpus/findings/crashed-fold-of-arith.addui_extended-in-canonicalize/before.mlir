func.func @f(%arg0: i8) -> i8 {
  %0 = ub.poison : i8
  %sum, %overflow = arith.addui_extended %0, %arg0 : i8, i1
  return %sum : i8
}
