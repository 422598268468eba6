func.func @f(%arg0: vector<1xi8>, %arg1: tensor<1x1xi8>, %arg2: vector<1xi1>) -> tensor<1x1xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %arg0, %arg1[%c0, %c0], %arg2 {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>} : vector<1xi8>, tensor<1x1xi8>
  return %0 : tensor<1x1xi8>
}
