// SCCP takes the results that a partial fold replaces, and leaves the cast where it is.
// CHANGES: sccp
// UNLIKE MLIR, whose fold redirects the uses itself, so that SCCP learns nothing from it.
func.func @f(%m: memref<?x?xi8>) -> (index, index) {
  %c = memref.cast %m : memref<?x?xi8> to memref<4x?xi8>
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %c : memref<4x?xi8> -> memref<i8>, index, index, index, index, index
  %0 = arith.addi %s#0, %t#1 : index
  return %0, %s#1 : index, index
}
