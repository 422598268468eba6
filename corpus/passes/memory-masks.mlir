// An op leaves a `vector.mask` that is all true, and a transfer drops such a mask.
// CHANGES: canonicalize
func.func @read(%m: memref<?xi8>, %pad: i8, %i: index) -> vector<4xi8> {
  %mask = arith.constant dense<true> : vector<4xi1>
  %0 = vector.mask %mask { vector.transfer_read %m[%i], %pad : memref<?xi8>, vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  return %0 : vector<4xi8>
}
func.func @no_results(%m: memref<?xi8>, %v: vector<4xi8>, %i: index) {
  %mask = vector.constant_mask [4] : vector<4xi1>
  vector.mask %mask { vector.transfer_write %v, %m[%i] : vector<4xi8>, memref<?xi8> } : vector<4xi1>
  return
}
func.func @created(%v: vector<4xi8>) -> i8 {
  %five = arith.constant 5 : index
  %mask = vector.create_mask %five : vector<4xi1>
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %0 : i8
}
func.func @not_all_true(%v: vector<4xi8>) -> i8 {
  %mask = vector.constant_mask [3] : vector<4xi1>
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %0 : i8
}
func.func @scalable(%v: vector<[4]xi8>) -> i8 {
  %four = arith.constant 4 : index
  %mask = vector.create_mask %four : vector<[4]xi1>
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<[4]xi8> into i8 } : vector<[4]xi1> -> i8
  return %0 : i8
}
func.func @empty(%mask: vector<4xi1>, %v: vector<4xi8>) -> vector<4xi8> {
  %0 = vector.mask %mask { vector.yield %v : vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  return %0 : vector<4xi8>
}
// UNLIKE MLIR, which makes this a select.
func.func @empty_with_passthru(%mask: vector<4xi1>, %v: vector<4xi8>, %w: vector<4xi8>) -> vector<4xi8> {
  %0 = vector.mask %mask, %w { vector.yield %v : vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  return %0 : vector<4xi8>
}
func.func @own_masks(%m: memref<?xi8>, %pad: i8, %i: index, %j: index) {
  %mask = vector.constant_mask [2] : vector<2xi1>
  %0 = vector.transfer_read %m[%i], %pad, %mask : memref<?xi8>, vector<2xi8>
  vector.transfer_write %0, %m[%j], %mask : vector<2xi8>, memref<?xi8>
  return
}
