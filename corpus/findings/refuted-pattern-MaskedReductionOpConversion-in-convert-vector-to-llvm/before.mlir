func.func @f(%arg0: vector<2xi1>, %arg1: vector<2xf32>) -> f32 {
  %0 = vector.mask %arg0 { vector.reduction <maximumf>, %arg1 : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %0 : f32
}
