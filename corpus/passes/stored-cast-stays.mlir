// A memref that is stored must keep the type of the elements that it goes into.
// KEEPS: canonicalize
func.func @f(%m: memref<4xi8>, %table: memref<memref<?xi8>>) {
  %c = memref.cast %m : memref<4xi8> to memref<?xi8>
  memref.store %c, %table[] : memref<memref<?xi8>>
  return
}
