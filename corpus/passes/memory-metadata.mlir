// `extract_strided_metadata` folds in part: what its type states is replaced, and the rest is kept.
// CHANGES: canonicalize
func.func @static(%m: memref<2x3xi8, strided<[8, 2], offset: 5>>) -> (index, index, index, index, index) {
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %m : memref<2x3xi8, strided<[8, 2], offset: 5>> -> memref<i8>, index, index, index, index, index
  return %o, %s#0, %s#1, %t#0, %t#1 : index, index, index, index, index
}
func.func @partial(%m: memref<4x?xi8>) -> (memref<i8>, index, index, index, index, index) {
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %m : memref<4x?xi8> -> memref<i8>, index, index, index, index, index
  return %b, %o, %s#0, %s#1, %t#0, %t#1 : memref<i8>, index, index, index, index, index
}
// Both types have something to say.
func.func @of_cast(%m: memref<4x?xi8>) -> (index, index, index, index, index) {
  %c = memref.cast %m : memref<4x?xi8> to memref<?x8xi8, strided<[?, ?], offset: ?>>
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %c : memref<?x8xi8, strided<[?, ?], offset: ?>> -> memref<i8>, index, index, index, index, index
  return %o, %s#0, %s#1, %t#0, %t#1 : index, index, index, index, index
}
// UNLIKE MLIR, which gives the stride of the source. With one row, that need not be the row's length.
func.func @stride_of_one_row(%m: memref<1x?xi8, strided<[?, 1]>>) -> index {
  %c = memref.cast %m : memref<1x?xi8, strided<[?, 1]>> to memref<1x?xi8>
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %c : memref<1x?xi8> -> memref<i8>, index, index, index, index, index
  return %t#0 : index
}
