func.func @f(%arg0: vector<1x1xi1>, %arg1: vector<1x1xf32>, %arg2: vector<1xf32>) -> vector<1xf32> {
  %0 = vector.shape_cast %arg0 : vector<1x1xi1> to vector<1xi1>
  %1 = vector.shape_cast %arg1 : vector<1x1xf32> to vector<1xf32>
  %2 = arith.minnumf %arg2, %1 : vector<1xf32>
  %3 = arith.select %0, %2, %1 : vector<1xi1>, vector<1xf32>
  return %3 : vector<1xf32>
}
