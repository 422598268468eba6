func.func @f(%arg0: vector<4xi8>, %arg1: i8) -> i8 {
  %0 = vector.reduction <minsi>, %arg0, %arg1 : vector<4xi8> into i8
  return %0 : i8
}
