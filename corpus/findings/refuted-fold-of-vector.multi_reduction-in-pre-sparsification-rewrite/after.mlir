func.func @f(%arg0: vector<1xi8>) -> vector<1xi8> {
  return %arg0 : vector<1xi8>
}
