func.func @f(%arg0: vector<1x1xi1>, %arg1: vector<1x1xf32>, %arg2: vector<1xf32>) -> vector<1xf32> {
  %0 = vector.mask %arg0 { vector.multi_reduction <minnumf>, %arg1, %arg2 [0] : vector<1x1xf32> to vector<1xf32> } : vector<1x1xi1> -> vector<1xf32>
  return %0 : vector<1xf32>
}
