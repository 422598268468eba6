// ERROR: an index for each dimension
func.func @f(%m: memref<4x4xi8>, %i: index, %p: i8) {
  %r = vector.transfer_read %m[%i], %p : memref<4x4xi8>, vector<2xi8>
  return
}
// -----
// ERROR: these types need a `permutation_map`
func.func @f(%t: tensor<4xi8>, %i: index, %p: i8) {
  %r = vector.transfer_read %t[%i], %p : tensor<4xi8>, vector<2x3xi8>
  return
}
// -----
// ERROR: a dimension of its own
func.func @f(%m: memref<4x4xi8>, %i: index, %p: i8) {
  %r = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(a, b) -> (a, a)>} : memref<4x4xi8>, vector<2x3xi8>
  return
}
// -----
// ERROR: an entry in `in_bounds`
func.func @f(%m: memref<4x4xi8>, %i: index, %p: i8) {
  %r = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, true]} : memref<4x4xi8>, vector<2xi8>
  return
}
// -----
// ERROR: cannot broadcast
func.func @f(%m: memref<4x4xi8>, %i: index, %v: vector<2xi8>) {
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (0)>} : vector<2xi8>, memref<4x4xi8>
  return
}
// -----
// ERROR: a mask of type vector<2x3xi1>
func.func @f(%m: memref<4x4xi8>, %i: index, %k: vector<2xi1>, %w: vector<2x3xi8>) {
  "vector.transfer_write"(%w, %m, %i, %i, %k) <{in_bounds = [true, true], operandSegmentSizes = array<i32: 1, 1, 2, 1>, permutation_map = affine_map<(a, b) -> (a, b)>}> : (vector<2x3xi8>, memref<4x4xi8>, index, index, vector<2xi1>) -> ()
  return
}
// -----
// ERROR: a memref that holds its vector
func.func @f(%m: memref<4x4xi8>, %i: index) {
  %r = vector.load %m[%i, %i] : memref<4x4xi8>, vector<2xi16>
  return
}
// -----
// ERROR: a power of 2
func.func @f(%m: memref<4x4xi8>, %i: index) {
  %r = vector.load %m[%i, %i] {alignment = 3} : memref<4x4xi8>, vector<2xi8>
  return
}
// -----
// ERROR: vectors of one shape
func.func @f(%m: memref<4x4xi8>, %i: index, %k: vector<2xi1>, %w: vector<2x3xi8>) {
  vector.maskedstore %m[%i, %i], %k, %w : memref<4x4xi8>, vector<2xi1>, vector<2x3xi8>
  return
}
// -----
// ERROR: must keep its static sizes
func.func @f(%m: memref<4x4xi8>) {
  %r = vector.type_cast %m : memref<4x4xi8> to memref<vector<4x2xi8>>
  return
}
// -----
// ERROR: one bound for each dimension
func.func @f(%i: index) {
  %r = vector.create_mask %i : vector<2x2xi1>
  return
}
// -----
// ERROR: within its dimension
func.func @f() {
  %r = vector.constant_mask [3] : vector<2xi1>
  return
}
// -----
// ERROR: at most one op
func.func @f(%p: i8, %k: vector<2xi1>) {
  vector.mask %k {
    vector.print %p : i8
    vector.print %p : i8
  } : vector<2xi1>
  return
}
// -----
// ERROR: lies within its vector
func.func @f(%v: vector<2xi8>) {
  %r = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<2xi8> to vector<2xi8>
  return
}
// -----
// ERROR: lies within its vector
func.func @f(%v: vector<2xi8>, %w: vector<2x3xi8>) {
  %r = vector.insert_strided_slice %v, %w {offsets = [0, 2], strides = [1]} : vector<2xi8> into vector<2x3xi8>
  return
}
// -----
// ERROR: cannot be inferred
func.func @f(%w: vector<2x3xi8>) {
  %r:2 = vector.deinterleave %w : vector<2x3xi8> -> vector<2x1xi8>
  return
}
// -----
// ERROR: that it does not reduce
func.func @f(%v: vector<2xi8>, %w: vector<2x3xi8>) {
  %r = vector.multi_reduction <add>, %w, %v [0] : vector<2x3xi8> to vector<2xi8>
  return
}
// -----
// ERROR: that it does not reduce
func.func @f(%v: vector<2xi8>) {
  %r:2 = vector.scan <add>, %v, %v {inclusive = true, reduction_dim = 1} : vector<2xi8>, vector<2xi8>
  return
}
// -----
// ERROR: three indexing maps
func.func @f(%p: i8, %v: vector<2xi8>) {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %p : vector<2xi8>, vector<2xi8> into i8
  return
}
// -----
// ERROR: a vector of rank 1
func.func @f(%v: vector<2xi8>, %w: vector<2x3xi8>) {
  %r = vector.outerproduct %w, %v : vector<2x3xi8>, vector<2xi8>
  return
}
