func.func @f(%arg0: vector<3x3xi8>) -> vector<1x3xi8> {
  %cst = arith.constant dense<0> : vector<1x3xi8>
  return %cst : vector<1x3xi8>
}
