func.func @f(%arg0: vector<2x3xi8>) -> vector<1xi8> {
  %0 = vector.extract %arg0[0, 0] : vector<1xi8> from vector<2x3xi8>
  %1 = vector.extract %0[0] : vector<1xi8> from vector<1xi8>
  return %1 : vector<1xi8>
}
