func.func @f() -> vector<1xi64> {
  %cst = arith.constant dense<0> : vector<1xindex>
  %0 = vector.bitcast %cst : vector<1xindex> to vector<1xi64>
  return %0 : vector<1xi64>
}
