// The size of a result is computed from the operands of its op, which can then go.
// CHANGES: resolve-shaped-type-result-dims
func.func @matmul(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi8>) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi8>) -> tensor<?x?xi8>
  %0 = tensor.dim %r, %zero : tensor<?x?xi8>
  %1 = tensor.dim %r, %one : tensor<?x?xi8>
  return %0, %1 : index, index
}
func.func @second_result(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi8>) -> index {
  %zero = arith.constant 0 : index
  %r:2 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%a : tensor<?x?xi8>) outs(%b, %c : tensor<?x?xi8>, tensor<?x?xi8>) {
  ^bb0(%x: i8, %y: i8, %z: i8):
    linalg.yield %x, %x : i8, i8
  } -> (tensor<?x?xi8>, tensor<?x?xi8>)
  %0 = tensor.dim %r#1, %zero : tensor<?x?xi8>
  return %0 : index
}
func.func @chain(%a: tensor<?xi8>, %part: tensor<2xi8>, %x: i8, %n: index) -> index {
  %zero = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xi8>
  %filled = linalg.fill ins(%x : i8) outs(%empty : tensor<?xi8>) -> tensor<?xi8>
  %r = tensor.insert_slice %part into %filled[0] [2] [1] : tensor<2xi8> into tensor<?xi8>
  %0 = tensor.dim %r, %zero : tensor<?xi8>
  return %0 : index
}
func.func @pack(%a: tensor<?xi8>, %d: tensor<?x4xi8>, %x: i8) -> (index, index) {
  %zero = arith.constant 0 : index
  %p = linalg.pack %a padding_value(%x : i8) inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<?xi8> -> tensor<?x4xi8>
  %u = linalg.unpack %d inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<?x4xi8> -> tensor<?xi8>
  %0 = tensor.dim %p, %zero : tensor<?x4xi8>
  %1 = tensor.dim %u, %zero : tensor<?xi8>
  return %0, %1 : index, index
}
func.func @expand(%a: tensor<?xi8>, %n: index) -> index {
  %one = arith.constant 1 : index
  %r = tensor.expand_shape %a [[0, 1]] output_shape [2, %n] : tensor<?xi8> into tensor<2x?xi8>
  %0 = tensor.dim %r, %one : tensor<2x?xi8>
  return %0 : index
}
func.func @unknown_dimension(%a: tensor<?x?xi8>, %x: i8, %n: index) -> index {
  %r = linalg.fill ins(%x : i8) outs(%a : tensor<?x?xi8>) -> tensor<?x?xi8>
  %0 = tensor.dim %r, %n : tensor<?x?xi8>
  return %0 : index
}
// UNLIKE MLIR, which adds with `affine.apply`.
func.func @pad(%a: tensor<?xi8>, %x: i8, %n: index) -> index {
  %zero = arith.constant 0 : index
  %r = tensor.pad %a low[%n] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  %0 = tensor.dim %r, %zero : tensor<?xi8>
  return %0 : index
}
// UNLIKE MLIR, which adds with `affine.apply`.
func.func @concat(%a: tensor<?x?xi8>, %b: tensor<3x?xi8>) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = tensor.concat dim(0) %a, %b : (tensor<?x?xi8>, tensor<3x?xi8>) -> tensor<?x?xi8>
  %0 = tensor.dim %r, %zero : tensor<?x?xi8>
  %1 = tensor.dim %r, %one : tensor<?x?xi8>
  return %0, %1 : index, index
}
// UNLIKE MLIR, which leaves this op.
func.func @collapse(%m: memref<?x4xi8>) -> index {
  %zero = arith.constant 0 : index
  %r = memref.collapse_shape %m [[0, 1]] : memref<?x4xi8> into memref<?xi8>
  %0 = memref.dim %r, %zero : memref<?xi8>
  return %0 : index
}
