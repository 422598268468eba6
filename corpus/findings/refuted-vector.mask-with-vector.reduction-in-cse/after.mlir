func.func @f(%arg0: vector<2xi8>, %arg1: vector<2xi1>) -> (i8, i8) {
  %0 = vector.reduction <minsi>, %arg0 : vector<2xi8> into i8
  %1 = vector.mask %arg1 { vector.yield %0 : i8 } : vector<2xi1> -> i8
  return %0, %1 : i8, i8
}
