func.func @f(%arg0: vector<[1]x1xi8>, %arg1: vector<1xi8>) -> vector<[1]x1xi8> {
  %0 = vector.insert %arg1, %arg0 [0] : vector<1xi8> into vector<[1]x1xi8>
  return %0 : vector<[1]x1xi8>
}
