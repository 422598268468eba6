func.func @f(%arg0: vector<[1]x1xi8>, %arg1: vector<1xi8>) -> vector<[1]x1xi8> {
  %0 = ub.poison : vector<[1]x1xi8>
  %1 = vector.insert %arg1, %0 [0] : vector<1xi8> into vector<[1]x1xi8>
  return %1 : vector<[1]x1xi8>
}
