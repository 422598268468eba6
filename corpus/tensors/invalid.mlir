// ERROR: each dynamic size
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.empty() : tensor<?xi8>
  return
}
// -----
// ERROR: each element
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.from_elements %x : tensor<2xi8>
  return
}
// -----
// ERROR: index for each dimension
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.extract %t[%n, %n] : tensor<4xi8>
  return
}
// -----
// ERROR: shapes that agree
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.cast %t : tensor<4xi8> to tensor<5xi8>
  return
}
// -----
// ERROR: entries in `static_offsets`
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.extract_slice %t[0, 0] [2] [1] : tensor<4xi8> to tensor<2xi8>
  return
}
// -----
// ERROR: its sizes
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.extract_slice %t[0] [2] [1] : tensor<4xi8> to tensor<3xi8>
  return
}
// -----
// ERROR: in order
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.expand_shape %t [[1, 0]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  return
}
// -----
// ERROR: product of its group
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<4xi8> into tensor<2x3xi8>
  return
}
// -----
// ERROR: add up
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.concat dim(0) %t, %t : (tensor<4xi8>, tensor<4xi8>) -> tensor<9xi8>
  return
}
// -----
// ERROR: below the rank
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.concat dim(1) %t : (tensor<4xi8>) -> tensor<4xi8>
  return
}
// -----
// ERROR: padded shape
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<5xi8>
  return
}
// -----
// ERROR: its elements are
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<4xi8>
  return
}
// -----
// ERROR: one shape
func.func @f(%t: tensor<4xi8>, %x: i8, %n: index) {
  %r = bufferization.to_buffer %t : tensor<4xi8> to memref<5xi8>
  return
}
