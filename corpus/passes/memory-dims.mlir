// `dim` folds to a size that a type states, or that the op before it was given.
// CHANGES: canonicalize
func.func @memrefs(%m: memref<?x4xi8>, %bytes: memref<64xi8>, %a: index, %b: index) -> (index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %0 = memref.dim %m, %one : memref<?x4xi8>
  %new = memref.alloc(%a, %b) : memref<?x3x?xi8>
  %1 = memref.dim %new, %two : memref<?x3x?xi8>
  %part = memref.subview %m[0, 0] [1, %a] [1, 1] : memref<?x4xi8> to memref<?xi8, strided<[1]>>
  %2 = memref.dim %part, %zero : memref<?xi8, strided<[1]>>
  %view = memref.view %bytes[%zero][%b] : memref<64xi8> to memref<2x?xi8>
  %3 = memref.dim %view, %one : memref<2x?xi8>
  %cast = memref.cast %m : memref<?x4xi8> to memref<?x?xi8>
  %4 = memref.dim %cast, %zero : memref<?x?xi8>
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}
// UNLIKE MLIR, which leaves the size of a slice that drops a dimension.
func.func @tensors(%t: tensor<?x4xi8>, %a: index, %b: index) -> (index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = tensor.dim %t, %one : tensor<?x4xi8>
  %new = tensor.empty(%a, %b) : tensor<?x?xi8>
  %1 = tensor.dim %new, %one : tensor<?x?xi8>
  %part = tensor.extract_slice %t[0, 0] [1, %a] [1, 1] : tensor<?x4xi8> to tensor<?xi8>
  %2 = tensor.dim %part, %zero : tensor<?xi8>
  %cast = tensor.cast %t : tensor<?x4xi8> to tensor<?x?xi8>
  %3 = tensor.dim %cast, %zero : tensor<?x?xi8>
  return %0, %1, %2, %3 : index, index, index, index
}
func.func @no_such_dimension(%t: tensor<4xi8>) -> index {
  %one = arith.constant 1 : index
  %0 = tensor.dim %t, %one : tensor<4xi8>
  return %0 : index
}
