// Tensors that became buffers, and buffers that became descriptors.

// The buffer of a tensor may be overwritten.
// EXPECT: proved
func.func @src_in_place(%t: tensor<?xi8>, %i: index, %x: i8) -> tensor<?xi8> {
  %r = tensor.insert %x into %t[%i] : tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @tgt_in_place(%t: memref<?xi8, strided<[?], offset: ?>>, %i: index, %x: i8) -> memref<?xi8, strided<[?], offset: ?>> {
  memref.store %x, %t[%i] : memref<?xi8, strided<[?], offset: ?>>
  return %t : memref<?xi8, strided<[?], offset: ?>>
}

// EXPECT: refuted value
func.func @src_read_only(%t: tensor<2xi8> {bufferization.writable = false}, %i: index, %x: i8) -> tensor<2xi8> {
  %r = tensor.insert %x into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt_read_only(%t: memref<2xi8>, %i: index, %x: i8) -> memref<2xi8> {
  memref.store %x, %t[%i] : memref<2xi8>
  return %t : memref<2xi8>
}

// A copy is missing.
// EXPECT: refuted value
func.func @src_old_value(%t: tensor<2xi8>, %i: index, %x: i8) -> (tensor<2xi8>, tensor<2xi8>) {
  %r = tensor.insert %x into %t[%i] : tensor<2xi8>
  return %r, %t : tensor<2xi8>, tensor<2xi8>
}
func.func @tgt_old_value(%t: memref<2xi8>, %i: index, %x: i8) -> (memref<2xi8>, memref<2xi8>) {
  memref.store %x, %t[%i] : memref<2xi8>
  return %t, %t : memref<2xi8>, memref<2xi8>
}

// The buffers of two tensors do not overlap.
// EXPECT: proved
func.func @src_distinct(%t: tensor<2xi8>, %u: tensor<2xi8>, %i: index, %x: i8) -> (tensor<2xi8>, i8) {
  %r = tensor.insert %x into %t[%i] : tensor<2xi8>
  %e = tensor.extract %u[%i] : tensor<2xi8>
  return %r, %e : tensor<2xi8>, i8
}
func.func @tgt_distinct(%t: memref<2xi8>, %u: memref<2xi8>, %i: index, %x: i8) -> (memref<2xi8>, i8) {
  memref.store %x, %t[%i] : memref<2xi8>
  %e = memref.load %u[%i] : memref<2xi8>
  return %t, %e : memref<2xi8>, i8
}

// EXPECT: refuted ub
func.func @src_freed_result(%x: i8) -> tensor<i8> {
  %r = tensor.from_elements %x : tensor<i8>
  return %r : tensor<i8>
}
func.func @tgt_freed_result(%x: i8) -> memref<i8> {
  %m = memref.alloc() : memref<i8>
  memref.store %x, %m[] : memref<i8>
  memref.dealloc %m : memref<i8>
  return %m : memref<i8>
}

// EXPECT: proved
func.func @src_out_parameter(%x: i8) -> memref<i8> {
  %m = memref.alloc() : memref<i8>
  memref.store %x, %m[] : memref<i8>
  return %m : memref<i8>
}
func.func @tgt_out_parameter(%x: i8, %out: memref<i8>) {
  memref.store %x, %out[] : memref<i8>
  return
}

// The counterexample has only the arguments of before.
// EXPECT: refuted arguments=
func.func @src_out_parameter_unwritten() -> tensor<i8> {
  %r = arith.constant dense<7> : tensor<i8>
  return %r : tensor<i8>
}
func.func @tgt_out_parameter_unwritten(%out: memref<i8>) { return }

// EXPECT: proved
func.func @src_dropped(%m: memref<i8>, %x: i8) -> (memref<i8>, i8) {
  memref.store %x, %m[] : memref<i8>
  return %m, %x : memref<i8>, i8
}
func.func @tgt_dropped(%m: memref<i8>, %x: i8) -> i8 {
  memref.store %x, %m[] : memref<i8>
  return %x : i8
}

// Only a result that is an argument may be dropped.
// EXPECT: unsupported "signature changed"
func.func @src_lost_result(%m: memref<i8>) -> memref<i8> {
  %r = memref.alloc() : memref<i8>
  return %r : memref<i8>
}
func.func @tgt_lost_result(%m: memref<i8>) { return }

// EXPECT: proved
func.func @src_descriptor(%m: memref<i8, strided<[], offset: ?>>) -> i8 {
  %r = memref.load %m[] : memref<i8, strided<[], offset: ?>>
  return %r : i8
}
func.func @tgt_descriptor(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> i8 {
  %p = "llvm.getelementptr"(%aligned, %offset) <{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
  %r = "llvm.load"(%p) : (!llvm.ptr) -> i8
  return %r : i8
}

// EXPECT: refuted
func.func @src_offset_ignored(%m: memref<i8, strided<[], offset: ?>>) -> i8 {
  %r = memref.load %m[] : memref<i8, strided<[], offset: ?>>
  return %r : i8
}
func.func @tgt_offset_ignored(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64) -> i8 {
  %r = "llvm.load"(%aligned) : (!llvm.ptr) -> i8
  return %r : i8
}

// EXPECT: proved
func.func @src_bare_pointer(%m: memref<i8>, %x: i8) {
  memref.store %x, %m[] : memref<i8>
  return
}
func.func @tgt_bare_pointer(%m: !llvm.ptr, %x: i8) {
  "llvm.store"(%x, %m) : (i8, !llvm.ptr) -> ()
  return
}

// EXPECT: proved
func.func @src_normalised(%m: memref<4xi8, strided<[2]>>, %x: i8) {
  %one = arith.constant 1 : index
  memref.store %x, %m[%one] : memref<4xi8, strided<[2]>>
  return
}
func.func @tgt_normalised(%m: memref<7xi8>, %x: i8) {
  %two = arith.constant 2 : index
  memref.store %x, %m[%two] : memref<7xi8>
  return
}

// EXPECT: proved
func.func @src_tiled(%m: memref<8xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>, %x: i8) {
  %six = arith.constant 6 : index
  memref.store %x, %m[%six] : memref<8xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return
}
func.func @tgt_tiled(%m: memref<2x4xi8>, %x: i8) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  memref.store %x, %m[%one, %two] : memref<2x4xi8>
  return
}
