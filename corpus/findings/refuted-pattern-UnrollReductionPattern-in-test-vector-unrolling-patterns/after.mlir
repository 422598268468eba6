func.func @f(%arg0: vector<4xi8>, %arg1: i8) -> i8 {
  %0 = vector.extract_strided_slice %arg0 {offsets = [0], sizes = [2], strides = [1]} : vector<4xi8> to vector<2xi8>
  %1 = vector.reduction <minsi>, %0 : vector<2xi8> into i8
  %2 = vector.extract_strided_slice %arg0 {offsets = [2], sizes = [2], strides = [1]} : vector<4xi8> to vector<2xi8>
  %3 = vector.reduction <minsi>, %2 : vector<2xi8> into i8
  %4 = arith.minsi %1, %3 : i8
  return %4 : i8
}
