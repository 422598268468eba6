// How proofs follow memory through loops, views and calls.

func.func private @look()
func.func private @take(memref<1xi32>)

// A value is forwarded from a store to a load, on every trip.
// EXPECT: proved
func.func @src_forward(%a: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
    %y = affine.load %a[%i] : memref<?xi32>
    affine.store %y, %a[%i + 1] : memref<?xi32>
  }
  return
}
func.func @tgt_forward(%a: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
    affine.store %x, %a[%i + 1] : memref<?xi32>
  }
  return
}

// A trip sees what the one before it stored.
// EXPECT: refuted value
func.func @src_stale(%a: memref<?xi32>) {
  affine.for %i = 0 to 1000 {
    %y = affine.load %a[0] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[0] : memref<?xi32>
  }
  return
}
func.func @tgt_stale(%a: memref<?xi32>) {
  %y = affine.load %a[0] : memref<?xi32>
  affine.for %i = 0 to 1000 {
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[0] : memref<?xi32>
  }
  return
}

// A store that differs only on a late trip is not proved.
// EXPECT: tested
func.func @src_late(%a: memref<?xi32>, %n: index, %x: i32, %y: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_late(%a: memref<?xi32>, %n: index, %x: i32, %y: i32) {
  affine.for %i = 0 to %n {
    %c = arith.constant 123456789 : index
    %is = arith.cmpi eq, %i, %c : index
    %v = arith.select %is, %y, %x : i32
    affine.store %v, %a[%i] : memref<?xi32>
  }
  return
}

// A loop that stores cannot go without a partner.
// EXPECT: refuted value
func.func @src_dropped_loop(%a: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_dropped_loop(%a: memref<?xi32>, %n: index, %x: i32) {
  return
}

// Hoisting a load over a store to another argument needs them to be apart.
// EXPECT: disputed value otherwise=proved
func.func @src_hoisted(%a: memref<?xi32>, %b: memref<1xi32>, %n: index) {
  %first = affine.load %b[0] : memref<1xi32>
  affine.for %i = 0 to %n {
    %y = affine.load %b[0] : memref<1xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_hoisted(%a: memref<?xi32>, %b: memref<1xi32>, %n: index) {
  %y = affine.load %b[0] : memref<1xi32>
  affine.for %i = 0 to %n {
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}

// Buffers of different element types are taken to be apart, and the proof says so.
// EXPECT: proved assumes=distinct-element-types
func.func @src_other_type(%a: memref<1xi32>, %b: memref<1xf32>, %x: i32) -> f32 {
  affine.store %x, %a[0] : memref<1xi32>
  %y = affine.load %b[0] : memref<1xf32>
  return %y : f32
}
func.func @tgt_other_type(%a: memref<1xi32>, %b: memref<1xf32>, %x: i32) -> f32 {
  %y = affine.load %b[0] : memref<1xf32>
  affine.store %x, %a[0] : memref<1xi32>
  return %y : f32
}

// A cell on the stack becomes a carried value.
// EXPECT: proved
func.func @src_promoted(%a: memref<?xi32>, %n: index, %x: i32) -> i32 {
  %s = memref.alloca() : memref<i32>
  affine.store %x, %s[] : memref<i32>
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %t = affine.load %s[] : memref<i32>
    %z = arith.addi %t, %y : i32
    affine.store %z, %s[] : memref<i32>
  }
  %r = affine.load %s[] : memref<i32>
  return %r : i32
}
func.func @tgt_promoted(%a: memref<?xi32>, %n: index, %x: i32) -> i32 {
  %r = affine.for %i = 0 to %n iter_args(%t = %x) -> i32 {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %t, %y : i32
    affine.yield %z : i32
  }
  return %r : i32
}

// Memory may hold less poison on each trip.
// EXPECT: proved
func.func @src_less_poison(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y overflow<nsw> : i32
    affine.store %z, %a[%i + 1] : memref<?xi32>
  }
  return
}
func.func @tgt_less_poison(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i + 1] : memref<?xi32>
  }
  return
}

// It may not hold more.
// EXPECT: refuted poison
func.func @src_more_poison(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i + 1] : memref<?xi32>
  }
  return
}
func.func @tgt_more_poison(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y overflow<nsw> : i32
    affine.store %z, %a[%i + 1] : memref<?xi32>
  }
  return
}

// Loops whose stores nobody sees may be restructured at will.
// EXPECT: proved
func.func @src_unseen(%x: f32) {
  %m = memref.alloc() : memref<5000x5000xf32>
  affine.for %i = 0 to 5000 {
    affine.for %j = 0 to 5000 {
      affine.store %x, %m[%i, %j] : memref<5000x5000xf32>
    }
  }
  affine.for %i = 0 to 5000 {
    affine.for %j = 0 to 5000 {
      %y = affine.load %m[%i, %j] : memref<5000x5000xf32>
    }
  }
  return
}
func.func @tgt_unseen(%x: f32) {
  %m = memref.alloc() : memref<5000x5000xf32>
  affine.for %i = 0 to 5000 {
    affine.for %j = 0 to 5000 {
      affine.store %x, %m[%i, %j] : memref<5000x5000xf32>
      %y = affine.load %m[%i, %j] : memref<5000x5000xf32>
    }
  }
  return
}

// They must still stay in bounds.
// EXPECT: refuted ub
func.func @src_unseen_overrun(%x: f32) {
  %m = memref.alloc() : memref<50x50xf32>
  affine.for %i = 0 to 50 {
    affine.for %j = 0 to 50 {
      affine.store %x, %m[%i, %j] : memref<50x50xf32>
    }
  }
  return
}
func.func @tgt_unseen_overrun(%x: f32) {
  %m = memref.alloc() : memref<50x50xf32>
  affine.for %i = 0 to 50 {
    affine.for %j = 0 to 50 {
      affine.store %x, %m[%i, %j + 1] : memref<50x50xf32>
    }
  }
  return
}

// A call on one trip sees a buffer that an earlier trip handed out.
// EXPECT: refuted value
func.func @src_exposed_late(%n: index, %x: i32, %y: i32) {
  %m = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to %n {
    affine.store %x, %m[0] : memref<1xi32>
    func.call @look() : () -> ()
    affine.store %y, %m[0] : memref<1xi32>
    func.call @take(%m) : (memref<1xi32>) -> ()
  }
  return
}
func.func @tgt_exposed_late(%n: index, %x: i32, %y: i32) {
  %m = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to %n {
    func.call @look() : () -> ()
    affine.store %y, %m[0] : memref<1xi32>
    func.call @take(%m) : (memref<1xi32>) -> ()
  }
  return
}

// It also sees the buffers that earlier trips made.
// EXPECT: refuted
func.func @src_left_behind(%n: index, %x: i32) {
  affine.for %i = 0 to %n {
    %m = memref.alloc() : memref<1xi32>
    func.call @take(%m) : (memref<1xi32>) -> ()
    affine.store %x, %m[0] : memref<1xi32>
  }
  return
}
func.func @tgt_left_behind(%n: index, %x: i32) {
  affine.for %i = 0 to %n {
    %m = memref.alloc() : memref<1xi32>
    func.call @take(%m) : (memref<1xi32>) -> ()
  }
  return
}

// A call cannot see or change a buffer that it was never given.
// EXPECT: proved
func.func @src_private(%x: i32) -> i32 {
  %m = memref.alloc() : memref<1xi32>
  affine.store %x, %m[0] : memref<1xi32>
  func.call @look() : () -> ()
  %y = affine.load %m[0] : memref<1xi32>
  return %y : i32
}
func.func @tgt_private(%x: i32) -> i32 {
  func.call @look() : () -> ()
  return %x : i32
}

// Buffers that a loop carries may change places.
// EXPECT: refuted value
func.func @src_swapped(%a: memref<1xi32>, %b: memref<1xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (memref<1xi32>, memref<1xi32>) {
    %v = memref.load %p[%c0] : memref<1xi32>
    %w = arith.addi %v, %x : i32
    memref.store %w, %q[%c0] : memref<1xi32>
    scf.yield %q, %p : memref<1xi32>, memref<1xi32>
  }
  return
}
func.func @tgt_swapped(%a: memref<1xi32>, %b: memref<1xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (memref<1xi32>, memref<1xi32>) {
    %v = memref.load %p[%c0] : memref<1xi32>
    %w = arith.addi %v, %x : i32
    memref.store %w, %q[%c0] : memref<1xi32>
    scf.yield %p, %q : memref<1xi32>, memref<1xi32>
  }
  return
}

// A proof follows them.
// EXPECT: proved
func.func @src_swapped_alike(%a: memref<1xi32>, %b: memref<1xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (memref<1xi32>, memref<1xi32>) {
    %v = memref.load %p[%c0] : memref<1xi32>
    %w = arith.addi %v, %x : i32
    memref.store %w, %q[%c0] : memref<1xi32>
    scf.yield %q, %p : memref<1xi32>, memref<1xi32>
  }
  return
}
func.func @tgt_swapped_alike(%a: memref<1xi32>, %b: memref<1xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (memref<1xi32>, memref<1xi32>) {
    %v = memref.load %p[%c0] : memref<1xi32>
    %w = arith.addi %x, %v : i32
    memref.store %w, %q[%c0] : memref<1xi32>
    scf.yield %q, %p : memref<1xi32>, memref<1xi32>
  }
  return
}

// A load through a view is one at the sum of the indices.
// EXPECT: proved
func.func @src_folded_view(%m: memref<?x?xf32>, %o: index, %p: index, %h: index, %w: index, %i: index, %j: index) -> f32 {
  %v = memref.subview %m[%o, %p] [%h, %w] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %x = memref.load %v[%i, %j] : memref<?x?xf32, strided<[?, 1], offset: ?>>
  return %x : f32
}
func.func @tgt_folded_view(%m: memref<?x?xf32>, %o: index, %p: index, %h: index, %w: index, %i: index, %j: index) -> f32 {
  %k = arith.addi %o, %i : index
  %l = arith.addi %p, %j : index
  %x = memref.load %m[%k, %l] : memref<?x?xf32>
  return %x : f32
}

// A load from a slice of a copy is one from the original.
// EXPECT: proved
func.func @src_copied(%m: memref<?x?xf32>, %o: index, %p: index, %h: index, %w: index, %i: index, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  %new = memref.alloc(%rows, %columns) : memref<?x?xf32>
  memref.copy %m, %new : memref<?x?xf32> to memref<?x?xf32>
  %v = memref.subview %new[%o, %p] [%h, %w] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %x = memref.load %v[%i, %j] : memref<?x?xf32, strided<[?, 1], offset: ?>>
  return %x : f32
}
func.func @tgt_copied(%m: memref<?x?xf32>, %o: index, %p: index, %h: index, %w: index, %i: index, %j: index) -> f32 {
  %v = memref.subview %m[%o, %p] [%h, %w] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %x = memref.load %v[%i, %j] : memref<?x?xf32, strided<[?, 1], offset: ?>>
  return %x : f32
}

// A loop whose trips touch different cells may run in parallel.
// EXPECT: proved
func.func @src_parallel(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_parallel(%a: memref<?xi32>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %y = affine.load %a[%i] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}

// One whose trips depend on each other may not.
// EXPECT: refuted ub
func.func @src_race(%a: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i + 1] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_race(%a: memref<?xi32>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %y = affine.load %a[%i + 1] : memref<?xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : memref<?xi32>
  }
  return
}

// What the region of an unknown op stores last is seen, though no terminator follows.
// EXPECT: unknown
func.func @src_last_store(%a: memref<i32>, %x: i32, %y: i32) {
  "test.scope"() ({
    memref.store %x, %a[] : memref<i32>
  }) : () -> ()
  return
}
func.func @tgt_last_store(%a: memref<i32>, %x: i32, %y: i32) {
  "test.scope"() ({
    memref.store %y, %a[] : memref<i32>
  }) : () -> ()
  return
}

// A copy between arguments that may overlap is the same on both sides.
// EXPECT: proved
func.func @src_shared_copy(%a: memref<?xi32>, %b: memref<?xi32>, %i: index) -> i32 {
  memref.copy %a, %b : memref<?xi32> to memref<?xi32>
  %x = memref.load %a[%i] : memref<?xi32>
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func @tgt_shared_copy(%a: memref<?xi32>, %b: memref<?xi32>, %i: index) -> i32 {
  memref.copy %a, %b : memref<?xi32> to memref<?xi32>
  %x = memref.load %a[%i] : memref<?xi32>
  %one = arith.constant 1 : i32
  %y = arith.shli %x, %one : i32
  return %y : i32
}

func.func private @given_addr_escape(index)

// A call may be told the address of a block as an integer.
// EXPECT: tested
func.func @src_addr_escape(%x: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<4xi32>
  memref.store %x, %t[%c0] : memref<4xi32>
  %p = memref.extract_aligned_pointer_as_index %t : memref<4xi32> -> index
  call @given_addr_escape(%p) : (index) -> ()
  return
}
func.func @tgt_addr_escape(%x: i32) {
  %t = memref.alloc() : memref<4xi32>
  %p = memref.extract_aligned_pointer_as_index %t : memref<4xi32> -> index
  call @given_addr_escape(%p) : (index) -> ()
  return
}

// A reduction that is not associative may not be made parallel.
// EXPECT: tested
func.func @src_reduce_sub(%x: i32, %a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    %t = arith.subi %v, %s : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_reduce_sub(%x: i32, %a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%z) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    scf.reduce(%v : i32) {
    ^bb0(%s: i32, %w: i32):
      %t = arith.subi %w, %s : i32
      scf.reduce.return %t : i32
    }
  }
  return %r : i32
}

// Nor may a sum that promises not to overflow, which it may in another order.
// EXPECT: tested
func.func @src_reduce_nsw(%x: i32, %a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    %t = arith.addi %v, %s overflow<nsw> : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt_reduce_nsw(%x: i32, %a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%z) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    scf.reduce(%v : i32) {
    ^bb0(%s: i32, %w: i32):
      %t = arith.addi %w, %s overflow<nsw> : i32
      scf.reduce.return %t : i32
    }
  }
  return %r : i32
}

// What an atomic counter gives depends on the order of the trips.
// EXPECT: tested
func.func @src_atomic_order(%x: i32, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %rare = arith.cmpi eq, %x, %k : i32
  %t = memref.alloca() : memref<1xi64>
  %z64 = arith.constant 0 : i64
  %o64 = arith.constant 1 : i64
  memref.store %z64, %t[%c0] : memref<1xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %old = memref.atomic_rmw addi %o64, %t[%c0] : (i64, memref<1xi64>) -> i64
    %ii = arith.index_cast %i : index to i64
    %w = arith.select %rare, %ii, %ii : i64
    memref.store %w, %a[%i] : memref<?xi64>
  }
  return
}
func.func @tgt_atomic_order(%x: i32, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %rare = arith.cmpi eq, %x, %k : i32
  %t = memref.alloca() : memref<1xi64>
  %z64 = arith.constant 0 : i64
  %o64 = arith.constant 1 : i64
  memref.store %z64, %t[%c0] : memref<1xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %old = memref.atomic_rmw addi %o64, %t[%c0] : (i64, memref<1xi64>) -> i64
    %ii = arith.index_cast %i : index to i64
    %w = arith.select %rare, %old, %ii : i64
    memref.store %w, %a[%i] : memref<?xi64>
  }
  return
}

// The rows of a new buffer may overlap, unless its strides rule that out.
// EXPECT: tested
func.func @src_alloc_stride(%x: i32, %a: memref<?x?xi32>, %i: index, %j: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x?xi32>
  %m = memref.dim %a, %c1 : memref<?x?xi32>
  %t = memref.alloc(%n,%m) : memref<?x?xi32>
  memref.copy %a, %t : memref<?x?xi32> to memref<?x?xi32>
  %v = memref.load %t[%i,%j] : memref<?x?xi32>
  return %v : i32
}
func.func @tgt_alloc_stride(%x: i32, %a: memref<?x?xi32>, %i: index, %j: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x?xi32>
  %m = memref.dim %a, %c1 : memref<?x?xi32>
  %t = memref.alloc(%n,%m) : memref<?x?xi32, strided<[77777,1]>>
  memref.copy %a, %t : memref<?x?xi32> to memref<?x?xi32, strided<[77777,1]>>
  %v = memref.load %t[%i,%j] : memref<?x?xi32, strided<[77777,1]>>
  return %v : i32
}

func.func private @given_alloca_align(!llvm.ptr)

// A block that a call is given must stay as aligned as it was.
// EXPECT: tested
func.func @src_alloca_align(%x: i32) {
  %o = llvm.mlir.constant(1 : i64) : i64
  %t = llvm.alloca %o x i32 {alignment = 64} : (i64) -> !llvm.ptr
  call @given_alloca_align(%t) : (!llvm.ptr) -> ()
  return
}
func.func @tgt_alloca_align(%x: i32) {
  %o = llvm.mlir.constant(1 : i64) : i64
  %t = llvm.alloca %o x i32 {alignment = 1} : (i64) -> !llvm.ptr
  call @given_alloca_align(%t) : (!llvm.ptr) -> ()
  return
}

// In a parallel loop, a later trip may have UB before an earlier one aborts.
// EXPECT: tested
func.func @src_assert_parallel(%x: i32, %a: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %a[%i] : memref<?xi32>
    %ok = arith.cmpi ne, %v, %k : i32
    cf.assert %ok, "a"
    %q = arith.divui %k, %v : i32
  }
  return
}
func.func @tgt_assert_parallel(%x: i32, %a: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %a[%i] : memref<?xi32>
    %ok = arith.cmpi ne, %v, %k : i32
    cf.assert %ok, "a"
    %q = arith.divui %k, %v : i32
  }
  return
}

// One atomic update may not become two.
// EXPECT: tested
func.func @src_par_split_atomic(%x: i32, %a: memref<1xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = arith.index_cast %i : index to i32
    %o = memref.atomic_rmw addi %v, %a[%c0] : (i32, memref<1xi32>) -> i32
  }
  return
}
func.func @tgt_par_split_atomic(%x: i32, %a: memref<1xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = arith.index_cast %i : index to i32
    %o = memref.atomic_rmw addi %z, %a[%c0] : (i32, memref<1xi32>) -> i32
    %s = arith.addi %o, %v : i32
    %p = memref.atomic_rmw assign %s, %a[%c0] : (i32, memref<1xi32>) -> i32
  }
  return
}

// The body of a structured op runs even if it has no output.
// EXPECT: unknown
func.func @src_body_no_outs(%x: i32, %a: memref<?xi32>) {
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  linalg.generic {indexing_maps=[affine_map<(i)->(i)>],iterator_types=["parallel"]} ins(%a: memref<?xi32>) {
  ^bb0(%q: i32):
    linalg.yield
  }
  return
}
func.func @tgt_body_no_outs(%x: i32, %a: memref<?xi32>) {
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  %h0 = arith.muli %x, %k : i32
  %h1 = arith.addi %h0, %x : i32
  %h2 = arith.addi %h1, %x : i32
  %k2 = arith.constant 987654321 : i32
  linalg.generic {indexing_maps=[affine_map<(i)->(i)>],iterator_types=["parallel"]} ins(%a: memref<?xi32>) {
  ^bb0(%q: i32):
    %d = arith.subi %h2, %k2 : i32
    %dead = arith.divui %k, %d : i32
    linalg.yield
  }
  return
}

// A slice whose step is 0 has one cell at several indices.
// EXPECT: refuted value
func.func @src_subview_zero_step(%x: i32, %a: memref<4xi32>, %b: memref<4xi32> {llvm.noalias}) -> i32 {
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  %v = memref.load %b[%c1] : memref<4xi32>
  return %v : i32
}
func.func @tgt_subview_zero_step(%x: i32, %a: memref<4xi32>, %b: memref<4xi32> {llvm.noalias}) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  %h0 = arith.muli %x, %k : i32
  %h1 = arith.addi %h0, %x : i32
  %h2 = arith.addi %h1, %x : i32
  %k2 = arith.constant 987654321 : i32
  %rare = arith.cmpi eq, %h2, %k2 : i32
  %t = memref.alloc() : memref<4xi32>
  %st = arith.select %rare, %c0, %c1 : index
  %s = memref.subview %t[0] [4] [%st] : memref<4xi32> to memref<4xi32, strided<[?]>>
  memref.copy %b, %s : memref<4xi32> to memref<4xi32, strided<[?]>>
  %v = memref.load %s[%c1] : memref<4xi32, strided<[?]>>
  return %v : i32
}

// A buffer that is `read_only` may not be written.
// EXPECT: unknown
func.func @src_to_buffer_write(%x: i32, %t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  %v = tensor.extract %t[%c0] : tensor<4xi32>
  return %v : i32
}
func.func @tgt_to_buffer_write(%x: i32, %t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 123456789 : i32
  %one = arith.constant 1 : i32
  %odd = arith.ori %x, %one : i32
  %nopoison = arith.divui %k, %odd : i32
  %h0 = arith.muli %x, %k : i32
  %h1 = arith.addi %h0, %x : i32
  %h2 = arith.addi %h1, %x : i32
  %k2 = arith.constant 987654321 : i32
  %rare = arith.cmpi eq, %h2, %k2 : i32
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  scf.if %rare {
    memref.store %x, %m[%c0] : memref<4xi32>
  }
  %v = tensor.extract %t[%c0] : tensor<4xi32>
  return %v : i32
}
