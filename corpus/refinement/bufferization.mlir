// The ops that pass between tensors and buffers.

// EXPECT: proved
func.func @src_through_a_buffer(%t: tensor<?xi8>) -> tensor<?xi8> {
  %m = bufferization.to_buffer %t read_only : tensor<?xi8> to memref<?xi8>
  %a = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  return %a : tensor<?xi8>
}
func.func @tgt_through_a_buffer(%t: tensor<?xi8>) -> tensor<?xi8> {
  return %t : tensor<?xi8>
}

// EXPECT: refuted value
func.func @src_contents_at_the_time(%m: memref<?xi8>, %x: i8, %i: index) -> tensor<?xi8> {
  %t = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  memref.store %x, %m[%i] : memref<?xi8>
  return %t : tensor<?xi8>
}
func.func @tgt_contents_at_the_time(%m: memref<?xi8>, %x: i8, %i: index) -> tensor<?xi8> {
  memref.store %x, %m[%i] : memref<?xi8>
  %t = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  return %t : tensor<?xi8>
}

// EXPECT: proved
func.func @src_materialized(%t: tensor<?xi8>, %m: memref<?xi8>, %i: index) -> i8 {
  bufferization.materialize_in_destination %t in writable %m : (tensor<?xi8>, memref<?xi8>) -> ()
  %x = memref.load %m[%i] : memref<?xi8>
  return %x : i8
}
func.func @tgt_materialized(%t: tensor<?xi8>, %m: memref<?xi8>, %i: index) -> i8 {
  bufferization.materialize_in_destination %t in writable %m : (tensor<?xi8>, memref<?xi8>) -> ()
  %x = tensor.extract %t[%i] : tensor<?xi8>
  return %x : i8
}

// EXPECT: refuted
func.func @src_not_materialized(%t: tensor<?xi8>, %m: memref<?xi8>) {
  bufferization.materialize_in_destination %t in writable %m : (tensor<?xi8>, memref<?xi8>) -> ()
  return
}
func.func @tgt_not_materialized(%t: tensor<?xi8>, %m: memref<?xi8>) {
  return
}

// EXPECT: proved
func.func @src_copied_allocation(%t: tensor<?xi8>) -> tensor<?xi8> {
  %a = bufferization.alloc_tensor() copy(%t) : tensor<?xi8>
  return %a : tensor<?xi8>
}
func.func @tgt_copied_allocation(%t: tensor<?xi8>) -> tensor<?xi8> {
  return %t : tensor<?xi8>
}

// EXPECT: proved
func.func @src_retained_buffer(%m: memref<?xi8>, %c: i1) -> i1 {
  %owned = bufferization.dealloc (%m : memref<?xi8>) if (%c) retain (%m : memref<?xi8>)
  return %owned : i1
}
func.func @tgt_retained_buffer(%m: memref<?xi8>, %c: i1) -> i1 {
  return %c : i1
}

// EXPECT: proved
func.func @src_freed_once(%m: memref<?xi8>) {
  %true = arith.constant true
  bufferization.dealloc (%m, %m : memref<?xi8>, memref<?xi8>) if (%true, %true)
  return
}
func.func @tgt_freed_once(%m: memref<?xi8>) {
  memref.dealloc %m : memref<?xi8>
  return
}

// EXPECT: refuted
func.func @src_freed_without_its_condition(%m: memref<?xi8>, %c: i1) {
  bufferization.dealloc (%m : memref<?xi8>) if (%c)
  return
}
func.func @tgt_freed_without_its_condition(%m: memref<?xi8>, %c: i1) {
  memref.dealloc %m : memref<?xi8>
  return
}

// A promise about the caller's buffer may be kept or dropped, but not added.
// EXPECT: tested
func.func @src_adds_restrict(%m: memref<2xi8>) -> tensor<2xi8> {
  %t = bufferization.to_tensor %m : memref<2xi8> to tensor<2xi8>
  return %t : tensor<2xi8>
}
func.func @tgt_adds_restrict(%m: memref<2xi8>) -> tensor<2xi8> {
  %t = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  return %t : tensor<2xi8>
}

// EXPECT: proved
func.func @src_keeps_restrict(%m: memref<2xi8>) -> tensor<2xi8> {
  %unused = bufferization.to_tensor %m : memref<2xi8> to tensor<2xi8>
  %t = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  return %t : tensor<2xi8>
}
func.func @tgt_keeps_restrict(%m: memref<2xi8>) -> tensor<2xi8> {
  %t = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  return %t : tensor<2xi8>
}
