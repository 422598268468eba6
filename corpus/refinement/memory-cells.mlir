// Loads, stores, lifetimes and globals.

func.func private @use(memref<4xi8>)
func.func private @tick()
memref.global "private" constant @table : memref<2xi8> = dense<[1, 2]>
memref.global @counter : memref<4xi8> = dense<0>

// A load gives what was last stored.
// EXPECT: proved
func.func @src_forwarded(%m: memref<?xi8>, %i: index, %x: i8) -> i8 {
  memref.store %x, %m[%i] : memref<?xi8>
  %r = memref.load %m[%i] : memref<?xi8>
  return %r : i8
}
func.func @tgt_forwarded(%m: memref<?xi8>, %i: index, %x: i8) -> i8 {
  memref.store %x, %m[%i] : memref<?xi8>
  return %x : i8
}

// Not so at another index.
// EXPECT: refuted
func.func @src_forwarded_blindly(%m: memref<?xi8>, %i: index, %j: index, %x: i8) -> i8 {
  memref.store %x, %m[%i] : memref<?xi8>
  %r = memref.load %m[%j] : memref<?xi8>
  return %r : i8
}
func.func @tgt_forwarded_blindly(%m: memref<?xi8>, %i: index, %j: index, %x: i8) -> i8 {
  memref.store %x, %m[%i] : memref<?xi8>
  %r = memref.load %m[%j] : memref<?xi8>
  return %x : i8
}

// A store that is overwritten is dead.
// EXPECT: proved
func.func @src_overwritten(%m: memref<?xi8>, %i: index) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%i] : memref<?xi8>
  memref.store %two, %m[%i] : memref<?xi8>
  return
}
func.func @tgt_overwritten(%m: memref<?xi8>, %i: index) {
  %two = arith.constant 2 : i8
  memref.store %two, %m[%i] : memref<?xi8>
  return
}

// The final contents of an argument are observable.
// EXPECT: refuted
func.func @src_store_dropped(%m: memref<?xi8>, %i: index) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%i] : memref<?xi8>
  memref.store %two, %m[%i] : memref<?xi8>
  return
}
func.func @tgt_store_dropped(%m: memref<?xi8>, %i: index) {
  %one = arith.constant 1 : i8
  memref.store %one, %m[%i] : memref<?xi8>
  return
}

// Distinct indices are distinct cells, whatever the strides.
// EXPECT: proved
func.func @src_distinct_indices(%m: memref<2x2xi8, strided<[?, ?], offset: ?>>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%c0, %c1] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  memref.store %two, %m[%c1, %c0] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  %r = memref.load %m[%c0, %c1] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  return %r : i8
}
func.func @tgt_distinct_indices(%m: memref<2x2xi8, strided<[?, ?], offset: ?>>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%c0, %c1] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  memref.store %two, %m[%c1, %c0] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  %r = memref.load %m[%c0, %c1] : memref<2x2xi8, strided<[?, ?], offset: ?>>
  return %one : i8
}

// A load out of bounds is UB, even if it is unused.
// EXPECT: refuted ub
func.func @src_load_added(%m: memref<?xi8>, %i: index) {
  return
}
func.func @tgt_load_added(%m: memref<?xi8>, %i: index) {
  %r = memref.load %m[%i] : memref<?xi8>
  return
}

// Every index within the sizes of an argument may be read.
// EXPECT: proved
func.func @src_load_in_bounds(%m: memref<4xi8>) {
  return
}
func.func @tgt_load_in_bounds(%m: memref<4xi8>) {
  %c3 = arith.constant 3 : index
  %r = memref.load %m[%c3] : memref<4xi8>
  return
}

// Each index has its own bound.
// EXPECT: refuted ub
func.func @src_across_rows(%m: memref<2x2xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = memref.load %m[%c1, %c0] : memref<2x2xi8>
  return %r : i8
}
func.func @tgt_across_rows(%m: memref<2x2xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %r = memref.load %m[%c0, %c2] : memref<2x2xi8>
  return %r : i8
}

// The cells of an argument may be poison.
// EXPECT: refuted poison
func.func @src_poison_cell(%m: memref<4xi8>) -> i8 {
  %zero = arith.constant 0 : i8
  return %zero : i8
}
func.func @tgt_poison_cell(%m: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : memref<4xi8>
  %r = arith.subi %x, %x : i8
  return %r : i8
}

// O17: arguments of one element type may overlap.
// EXPECT: disputed "O17"
func.func @src_overlapping_arguments(%m: memref<4xi8>, %n: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%c0] : memref<4xi8>
  memref.store %two, %n[%c1] : memref<4xi8>
  return
}
func.func @tgt_overlapping_arguments(%m: memref<4xi8>, %n: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %two, %n[%c1] : memref<4xi8>
  memref.store %one, %m[%c0] : memref<4xi8>
  return
}

// `llvm.noalias` keeps an argument apart.
// EXPECT: proved
func.func @src_noalias(%m: memref<4xi8> {llvm.noalias}, %n: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%c0] : memref<4xi8>
  memref.store %two, %n[%c1] : memref<4xi8>
  return
}
func.func @tgt_noalias(%m: memref<4xi8> {llvm.noalias}, %n: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %two, %n[%c1] : memref<4xi8>
  memref.store %one, %m[%c0] : memref<4xi8>
  return
}

// Arguments of two element types are apart.
// EXPECT: proved
func.func @src_other_element_type(%m: memref<4xi8>, %n: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  memref.store %one, %m[%c0] : memref<4xi8>
  memref.store %x, %n[%c0] : memref<4xi32>
  return
}
func.func @tgt_other_element_type(%m: memref<4xi8>, %n: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  memref.store %x, %n[%c0] : memref<4xi32>
  memref.store %one, %m[%c0] : memref<4xi8>
  return
}

// So are the results of `distinct_objects`, though proofs cannot use that.
// EXPECT: tested
func.func @src_distinct_objects(%m: memref<4xi8>, %n: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %a, %b = memref.distinct_objects %m, %n : memref<4xi8>, memref<4xi8>
  memref.store %one, %a[%c0] : memref<4xi8>
  memref.store %two, %b[%c0] : memref<4xi8>
  %r = memref.load %a[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_distinct_objects(%m: memref<4xi8>, %n: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %a, %b = memref.distinct_objects %m, %n : memref<4xi8>, memref<4xi8>
  memref.store %one, %a[%c0] : memref<4xi8>
  memref.store %two, %b[%c0] : memref<4xi8>
  %r = memref.load %a[%c0] : memref<4xi8>
  return %one : i8
}

// A block that never escapes is not observable, and nor is a leak.
// EXPECT: proved
func.func @src_private_buffer(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  memref.store %x, %t[%c1] : memref<4xi8>
  %r = memref.load %t[%c1] : memref<4xi8>
  return %r : i8
}
func.func @tgt_private_buffer(%x: i8) -> i8 {
  return %x : i8
}

// O18: an uninitialised cell is poison, which anything refines.
// EXPECT: proved
func.func @src_uninitialised() -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  %r = memref.load %t[%c1] : memref<4xi8>
  return %r : i8
}
func.func @tgt_uninitialised() -> i8 {
  %two = arith.constant 2 : i8
  return %two : i8
}

// O18: otherwise it is any fixed value.
// EXPECT: disputed "O18"
func.func @src_uninitialised_cancels() -> i8 {
  %zero = arith.constant 0 : i8
  return %zero : i8
}
func.func @tgt_uninitialised_cancels() -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  %x = memref.load %t[%c1] : memref<4xi8>
  %r = arith.subi %x, %x : i8
  return %r : i8
}

// Either way it is not zero.
// EXPECT: refuted
func.func @src_initialisation_dropped() -> i8 {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %zero, %t[%c1] : memref<4xi8>
  %r = memref.load %t[%c1] : memref<4xi8>
  return %r : i8
}
func.func @tgt_initialisation_dropped() -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  %r = memref.load %t[%c1] : memref<4xi8>
  return %r : i8
}

// A use after `dealloc` is UB.
// EXPECT: refuted ub
func.func @src_use_after_free() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}
func.func @tgt_use_after_free() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}

// So is a second `dealloc`.
// EXPECT: refuted ub
func.func @src_double_free() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}
func.func @tgt_double_free() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}

// So is that of a stack block.
// EXPECT: refuted ub
func.func @src_stack_freed() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}
func.func @tgt_stack_freed() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloca() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}

// A private block may move to the stack.
// EXPECT: proved
func.func @src_moved_to_stack() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  memref.dealloc %t : memref<4xi8>
  return %r : i8
}
func.func @tgt_moved_to_stack() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloca() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}

// A returned one may not.
// EXPECT: refuted
func.func @src_returned_stack() -> memref<4xi8> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  return %t : memref<4xi8>
}
func.func @tgt_returned_stack() -> memref<4xi8> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloca() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  return %t : memref<4xi8>
}

// The caller sees whether its buffers are alive.
// EXPECT: refuted
func.func @src_argument_freed(%m: memref<4xi8>) {
  return
}
func.func @tgt_argument_freed(%m: memref<4xi8>) {
  memref.dealloc %m : memref<4xi8>
  return
}

// It also sees which block a result points into.
// EXPECT: refuted
func.func @src_returned_copy(%m: memref<4xi8>) -> memref<4xi8> {
  return %m : memref<4xi8>
}
func.func @tgt_returned_copy(%m: memref<4xi8>) -> memref<4xi8> {
  %t = memref.alloc() : memref<4xi8>
  memref.copy %m, %t : memref<4xi8> to memref<4xi8>
  return %t : memref<4xi8>
}

// A negative size is UB.
// EXPECT: refuted ub
func.func @src_negative_size(%size: index) {
  return
}
func.func @tgt_negative_size(%size: index) {
  %t = memref.alloc(%size) : memref<?xi8>
  return
}

// A stack block dies with its scope.
// EXPECT: refuted ub
func.func @src_scope_ended() -> i8 {
  %one = arith.constant 1 : i8
  return %one : i8
}
func.func @tgt_scope_ended() -> i8 {
  %one = arith.constant 1 : i8
  %t = memref.alloca_scope -> memref<i8> {
    %s = memref.alloca() : memref<i8>
    memref.store %one, %s[] : memref<i8>
    memref.alloca_scope.return %s : memref<i8>
  }
  %r = memref.load %t[] : memref<i8>
  return %r : i8
}

// It may live longer.
// EXPECT: proved
func.func @src_scope_inlined(%x: i8) -> i8 {
  %r = memref.alloca_scope -> i8 {
    %s = memref.alloca() : memref<i8>
    memref.store %x, %s[] : memref<i8>
    %v = memref.load %s[] : memref<i8>
    memref.alloca_scope.return %v : i8
  }
  return %r : i8
}
func.func @tgt_scope_inlined(%x: i8) -> i8 {
  return %x : i8
}

// Each trip of a loop is a scope too, so carrying a stack block out is never proved.
// EXPECT: unknown
func.func @src_trip_ended(%m: memref<i8>) -> i8 {
  %one = arith.constant 1 : i8
  return %one : i8
}
func.func @tgt_trip_ended(%m: memref<i8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %t = scf.for %i = %c0 to %c1 step %c1 iter_args(%old = %m) -> memref<i8> {
    %s = memref.alloca() : memref<i8>
    memref.store %one, %s[] : memref<i8>
    scf.yield %s : memref<i8>
  }
  %r = memref.load %t[] : memref<i8>
  return %r : i8
}

// `realloc` keeps the elements that fit.
// EXPECT: proved
func.func @src_realloc_keeps(%x: i8) -> i8 {
  return %x : i8
}
func.func @tgt_realloc_keeps(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  memref.store %x, %t[%c1] : memref<4xi8>
  %u = memref.realloc %t : memref<4xi8> to memref<8xi8>
  %r = memref.load %u[%c1] : memref<8xi8>
  return %r : i8
}

// It frees its source.
// EXPECT: refuted ub
func.func @src_realloc_frees(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  memref.store %x, %t[%c1] : memref<4xi8>
  %u = memref.realloc %t : memref<4xi8> to memref<8xi8>
  %r = memref.load %u[%c1] : memref<8xi8>
  return %r : i8
}
func.func @tgt_realloc_frees(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  memref.store %x, %t[%c1] : memref<4xi8>
  %u = memref.realloc %t : memref<4xi8> to memref<8xi8>
  %r = memref.load %t[%c1] : memref<4xi8>
  return %r : i8
}

// A smaller buffer may stay where it is.
// EXPECT: proved
func.func @src_realloc_in_place(%x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<4xi8>
  memref.store %x, %t[%c1] : memref<4xi8>
  %u = memref.realloc %t : memref<4xi8> to memref<2xi8>
  %r = memref.load %u[%c1] : memref<2xi8>
  return %r : i8
}
func.func @tgt_realloc_in_place(%x: i8) -> i8 {
  return %x : i8
}

// A constant global has its initial value.
// EXPECT: proved
func.func @src_constant_global() -> i8 {
  %c1 = arith.constant 1 : index
  %g = memref.get_global @table : memref<2xi8>
  %r = memref.load %g[%c1] : memref<2xi8>
  return %r : i8
}
func.func @tgt_constant_global() -> i8 {
  %two = arith.constant 2 : i8
  return %two : i8
}

// Writing to it is UB.
// EXPECT: refuted ub
func.func @src_constant_written() {
  return
}
func.func @tgt_constant_written() {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %g = memref.get_global @table : memref<2xi8>
  memref.store %two, %g[%c1] : memref<2xi8>
  return
}

// A mutable global may hold anything on entry.
// EXPECT: refuted
func.func @src_mutable_global() -> i8 {
  %c1 = arith.constant 1 : index
  %g = memref.get_global @counter : memref<4xi8>
  %r = memref.load %g[%c1] : memref<4xi8>
  return %r : i8
}
func.func @tgt_mutable_global() -> i8 {
  %zero = arith.constant 0 : i8
  return %zero : i8
}

// Its final contents are observable.
// EXPECT: refuted
func.func @src_global_store_dropped() {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %g = memref.get_global @counter : memref<4xi8>
  memref.store %two, %g[%c1] : memref<4xi8>
  return
}
func.func @tgt_global_store_dropped() {
  return
}

// Two handles of a global are one block.
// EXPECT: proved
func.func @src_two_handles() -> i8 {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %g = memref.get_global @counter : memref<4xi8>
  %h = memref.get_global @counter : memref<4xi8>
  memref.store %two, %g[%c1] : memref<4xi8>
  %r = memref.load %h[%c1] : memref<4xi8>
  return %r : i8
}
func.func @tgt_two_handles() -> i8 {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i8
  %g = memref.get_global @counter : memref<4xi8>
  %h = memref.get_global @counter : memref<4xi8>
  memref.store %two, %g[%c1] : memref<4xi8>
  %r = memref.load %h[%c1] : memref<4xi8>
  return %two : i8
}

// An event may change a block that has escaped.
// EXPECT: refuted
func.func @src_event_writes() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  func.call @use(%t) : (memref<4xi8>) -> ()
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_event_writes() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  func.call @use(%t) : (memref<4xi8>) -> ()
  %r = memref.load %t[%c0] : memref<4xi8>
  return %one : i8
}

// It also sees its contents.
// EXPECT: refuted
func.func @src_event_reads() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  func.call @use(%t) : (memref<4xi8>) -> ()
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_event_reads() -> i8 {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %two, %t[%c0] : memref<4xi8>
  func.call @use(%t) : (memref<4xi8>) -> ()
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}

// It cannot touch a block that has not.
// EXPECT: proved
func.func @src_event_cannot_reach() -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  memref.store %one, %t[%c0] : memref<4xi8>
  func.call @tick() : () -> ()
  %r = memref.load %t[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_event_cannot_reach() -> i8 {
  %one = arith.constant 1 : i8
  func.call @tick() : () -> ()
  return %one : i8
}

// An op that no tool knows is an event too.
// EXPECT: refuted
func.func @src_unknown_sink(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : memref<4xi8>
  "test.use"(%x) : (i8) -> ()
  return
}
func.func @tgt_unknown_sink(%m: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  %x = memref.load %m[%c1] : memref<4xi8>
  "test.use"(%x) : (i8) -> ()
  return
}

// Both atomic ops give what the cell held.
// EXPECT: proved
func.func @src_atomic_expanded(%m: memref<4xi8>, %x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %old = memref.atomic_rmw maxs %x, %m[%c1] : (i8, memref<4xi8>) -> i8
  return %old : i8
}
func.func @tgt_atomic_expanded(%m: memref<4xi8>, %x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %old = memref.generic_atomic_rmw %m[%c1] : memref<4xi8> {
  ^bb0(%held: i8):
    %new = arith.maxsi %held, %x : i8
    memref.atomic_yield %new : i8
  }
  return %old : i8
}

// The kind matters.
// EXPECT: refuted
func.func @src_atomic_kind(%m: memref<4xi8>, %x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %old = memref.atomic_rmw maxs %x, %m[%c1] : (i8, memref<4xi8>) -> i8
  return %old : i8
}
func.func @tgt_atomic_kind(%m: memref<4xi8>, %x: i8) -> i8 {
  %c1 = arith.constant 1 : index
  %old = memref.generic_atomic_rmw %m[%c1] : memref<4xi8> {
  ^bb0(%held: i8):
    %new = arith.maxui %held, %x : i8
    memref.atomic_yield %new : i8
  }
  return %old : i8
}

// A prefetch does nothing, at any index.
// EXPECT: proved
func.func @src_prefetch(%m: memref<4xi8>, %i: index) {
  return
}
func.func @tgt_prefetch(%m: memref<4xi8>, %i: index) {
  memref.prefetch %m[%i], read, locality<3>, data : memref<4xi8>
  return
}

// A DMA is a copy, in runs on the side of the slower space.
// EXPECT: proved
func.func @src_dma(%m: memref<2x4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = memref.load %m[%c1, %c2] : memref<2x4xi8>
  return %r : i8
}
func.func @tgt_dma(%m: memref<2x4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<2x2xi8, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0, %c1], %t[%c0, %c0], %c4, %tag[%c0], %c4, %c2 : memref<2x4xi8>, memref<2x2xi8, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %r = memref.load %t[%c1, %c1] : memref<2x2xi8, 1>
  return %r : i8
}

// The stride matters.
// EXPECT: refuted
func.func @src_dma_stride(%m: memref<2x4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<2x2xi8, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0, %c1], %t[%c0, %c0], %c4, %tag[%c0], %c4, %c2 : memref<2x4xi8>, memref<2x2xi8, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %r = memref.load %t[%c1, %c1] : memref<2x2xi8, 1>
  return %r : i8
}
func.func @tgt_dma_stride(%m: memref<2x4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<2x2xi8, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0, %c1], %t[%c0, %c0], %c4, %tag[%c0], %c3, %c2 : memref<2x4xi8>, memref<2x2xi8, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %r = memref.load %t[%c1, %c1] : memref<2x2xi8, 1>
  return %r : i8
}

// EXPECT: tested
func.func @src_dma_not_awaited(%m: memref<4xi8>, %tag: memref<1xi32>) -> i8 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<4xi8, 1>
  memref.dma_start %m[%c0], %t[%c0], %c4, %tag[%c0] : memref<4xi8>, memref<4xi8, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %v = memref.load %t[%c0] : memref<4xi8, 1>
  return %v : i8
}
func.func @tgt_dma_not_awaited(%m: memref<4xi8>, %tag: memref<1xi32>) -> i8 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<4xi8, 1>
  memref.dma_start %m[%c0], %t[%c0], %c4, %tag[%c0] : memref<4xi8>, memref<4xi8, 1>, memref<1xi32>
  %v = memref.load %t[%c0] : memref<4xi8, 1>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  return %v : i8
}

// A callee may free the buffer, so an access may not be added after the call.
func.func private @may_free(memref<i8>)
// EXPECT: tested
func.func @src_access_after_call(%m: memref<i8>) {
  call @may_free(%m) : (memref<i8>) -> ()
  return
}
func.func @tgt_access_after_call(%m: memref<i8>) {
  call @may_free(%m) : (memref<i8>) -> ()
  %v = memref.load %m[] : memref<i8>
  memref.store %v, %m[] : memref<i8>
  return
}
