func.func @f(%arg0: vector<1xi8>) -> vector<1xi8> {
  %0 = vector.multi_reduction <mul>, %arg0, %arg0 [] : vector<1xi8> to vector<1xi8>
  return %0 : vector<1xi8>
}
