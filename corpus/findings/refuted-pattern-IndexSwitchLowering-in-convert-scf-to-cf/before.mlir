func.func @f(%arg0: index, %arg1: i8, %arg2: i8) -> i8 {
  %0 = scf.index_switch %arg0 -> i8 
  case 1 {
    scf.yield %arg2 : i8
  }
  default {
    scf.yield %arg1 : i8
  }
  return %0 : i8
}
