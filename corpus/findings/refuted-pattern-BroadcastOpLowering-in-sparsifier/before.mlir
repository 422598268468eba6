func.func @f(%arg0: vector<i8>) -> vector<1x[1]x1xi8> {
  %0 = vector.broadcast %arg0 : vector<i8> to vector<1x[1]x1xi8>
  return %0 : vector<1x[1]x1xi8>
}
