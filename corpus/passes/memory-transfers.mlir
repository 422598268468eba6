// Transfers are marked in bounds, and those on tensors cancel.
// CHANGES: canonicalize
func.func @in_bounds(%m: memref<4x4xi8>, %pad: i8) {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %0 = vector.transfer_read %m[%two, %three], %pad : memref<4x4xi8>, vector<2x2xi8>
  vector.transfer_write %0, %m[%two, %three] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xi8>, memref<4x4xi8>
  return
}
func.func @writes_back(%t: tensor<?xi8>, %pad: i8, %i: index) -> tensor<?xi8> {
  %0 = vector.transfer_read %t[%i], %pad : tensor<?xi8>, vector<4xi8>
  %1 = vector.transfer_write %0, %t[%i] : vector<4xi8>, tensor<?xi8>
  return %1 : tensor<?xi8>
}
func.func @writes_elsewhere(%t: tensor<?xi8>, %pad: i8, %i: index, %j: index) -> tensor<?xi8> {
  %0 = vector.transfer_read %t[%i], %pad : tensor<?xi8>, vector<4xi8>
  %1 = vector.transfer_write %0, %t[%j] : vector<4xi8>, tensor<?xi8>
  return %1 : tensor<?xi8>
}
func.func @writes_back_padding(%t: tensor<?xi8>, %pad: i8, %i: index, %mask: vector<4xi1>) -> tensor<?xi8> {
  %0 = vector.transfer_read %t[%i], %pad, %mask : tensor<?xi8>, vector<4xi8>
  %1 = vector.transfer_write %0, %t[%i] : vector<4xi8>, tensor<?xi8>
  return %1 : tensor<?xi8>
}
func.func @whole_tensor(%a: tensor<2x3xi8>, %b: tensor<2x3xi8>, %pad: i8) -> tensor<2x3xi8> {
  %zero = arith.constant 0 : index
  %0 = vector.transfer_read %a[%zero, %zero], %pad : tensor<2x3xi8>, vector<2x3xi8>
  %1 = vector.transfer_write %0, %b[%zero, %zero] : vector<2x3xi8>, tensor<2x3xi8>
  return %1 : tensor<2x3xi8>
}
func.func @part_of_tensor(%a: tensor<4xi8>, %b: tensor<4xi8>, %pad: i8) -> tensor<4xi8> {
  %zero = arith.constant 0 : index
  %0 = vector.transfer_read %a[%zero], %pad : tensor<4xi8>, vector<3xi8>
  %1 = vector.transfer_write %0, %b[%zero] : vector<3xi8>, tensor<4xi8>
  return %1 : tensor<4xi8>
}
func.func @reads_written(%t: tensor<?xi8>, %v: vector<4xi8>, %pad: i8, %i: index) -> vector<4xi8> {
  %0 = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<4xi8>, tensor<?xi8>
  %1 = vector.transfer_read %0[%i], %pad {in_bounds = [true]} : tensor<?xi8>, vector<4xi8>
  return %1 : vector<4xi8>
}
func.func @reads_past_the_end(%t: tensor<?xi8>, %v: vector<4xi8>, %pad: i8, %i: index) -> vector<4xi8> {
  %0 = vector.transfer_write %v, %t[%i] : vector<4xi8>, tensor<?xi8>
  %1 = vector.transfer_read %0[%i], %pad : tensor<?xi8>, vector<4xi8>
  return %1 : vector<4xi8>
}
// UNLIKE MLIR, which overlooks the mask and gives the first tensor.
func.func @masked_write_back(%a: tensor<4xi8>, %b: tensor<4xi8>, %pad: i8, %mask: vector<4xi1>) -> tensor<4xi8> {
  %zero = arith.constant 0 : index
  %0 = vector.transfer_read %a[%zero], %pad : tensor<4xi8>, vector<4xi8>
  %1 = vector.mask %mask { vector.transfer_write %0, %b[%zero] : vector<4xi8>, tensor<4xi8> } : vector<4xi1> -> tensor<4xi8>
  return %1 : tensor<4xi8>
}
