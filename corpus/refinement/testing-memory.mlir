!strided = memref<?x?xi32, strided<[?, ?], offset: ?>>
memref.global @counter : memref<i32> = dense<0>
func.func private @look(memref<2xi32>)

// Before is defined only if one size is more than twice the other.
// EXPECT: refuted value
func.func @src_related_sizes(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %b, %zero : tensor<?xi32>
  %head = tensor.extract_slice %a[3] [%n] [2] : tensor<?xi32> to tensor<?xi32>
  %r = arith.addi %head, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @tgt_related_sizes(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : index
  %n = tensor.dim %b, %zero : tensor<?xi32>
  %head = tensor.extract_slice %a[3] [%n] [1] : tensor<?xi32> to tensor<?xi32>
  %r = arith.addi %head, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}

// The sizes are learnt from the cast, and only the cell that is read costs anything.
// EXPECT: refuted value "sizes [1000, 1100]"
func.func @src_cast_sizes(%m: memref<?x?xf64>) -> f64 {
  %c = memref.cast %m : memref<?x?xf64> to memref<1000x1100xf64>
  %x = affine.load %c[999, 998] : memref<1000x1100xf64>
  return %x : f64
}
func.func @tgt_cast_sizes(%m: memref<?x?xf64>) -> f64 {
  %x = affine.load %m[998, 999] : memref<?x?xf64>
  return %x : f64
}

// It shows only past a constant of the program.
// EXPECT: refuted value "%m[32]"
func.func @src_past_tile(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xi32>
  }
  return
}
func.func @tgt_past_tile(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to min affine_map<()[n] -> (n, 32)>()[%n] {
    affine.store %x, %m[%i] : memref<?xi32>
  }
  return
}

// EXPECT: refuted value "strides"
func.func @src_unit_stride(%m: !strided) -> index {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : !strided -> memref<i32>, index, index, index, index, index
  return %strides#1 : index
}
func.func @tgt_unit_stride(%m: !strided) -> index {
  %one = arith.constant 1 : index
  return %one : index
}

// EXPECT: refuted value "-0.0"
func.func @src_signed_zero(%t: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.subf %t, %t : tensor<?xf32>
  %r = arith.addf %t, %zero : tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt_signed_zero(%t: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.subf %t, %t : tensor<?xf32>
  %r = arith.subf %t, %zero : tensor<?xf32>
  return %r : tensor<?xf32>
}

// EXPECT: refuted value "@counter="
func.func @src_initial_value() -> i32 {
  %g = memref.get_global @counter : memref<i32>
  %x = memref.load %g[] : memref<i32>
  return %x : i32
}
func.func @tgt_initial_value() -> i32 {
  %zero = arith.constant 0 : i32
  return %zero : i32
}

// EXPECT: refuted value "@counter[0]"
func.func @src_global_store(%x: i32) {
  %g = memref.get_global @counter : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}
func.func @tgt_global_store(%x: i32) {
  return
}

// EXPECT: disputed points=O17 "@counter="
func.func @src_global_overlap(%m: memref<i32>, %x: i32) -> i32 {
  %g = memref.get_global @counter : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %y = memref.load %g[] : memref<i32>
  return %y : i32
}
func.func @tgt_global_overlap(%m: memref<i32>, %x: i32) -> i32 {
  %g = memref.get_global @counter : memref<i32>
  %y = memref.load %g[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %y : i32
}

// EXPECT: refuted value after_memory=freed
func.func @src_freed(%m: memref<2xi32>) {
  return
}
func.func @tgt_freed(%m: memref<2xi32>) {
  memref.dealloc %m : memref<2xi32>
  return
}

// A copy holds the same, but is another block.
// EXPECT: refuted value "new buffer"
func.func @src_returned_block(%m: memref<2xi32>) -> memref<2xi32> {
  return %m : memref<2xi32>
}
func.func @tgt_returned_block(%m: memref<2xi32>) -> memref<2xi32> {
  %c = memref.alloc() : memref<2xi32>
  memref.copy %m, %c : memref<2xi32> to memref<2xi32>
  return %c : memref<2xi32>
}

// EXPECT: refuted value "vscale="
func.func @src_vscale(%m: memref<2xi32>) -> index {
  %v = vector.vscale
  return %v : index
}
func.func @tgt_vscale(%m: memref<2xi32>) -> index {
  %one = arith.constant 1 : index
  return %one : index
}

// A call may change what it is handed.
// EXPECT: refuted value "events="
func.func @src_load_after_call(%m: memref<2xi32>) -> i32 {
  call @look(%m) : (memref<2xi32>) -> ()
  %x = affine.load %m[0] : memref<2xi32>
  return %x : i32
}
func.func @tgt_load_after_call(%m: memref<2xi32>) -> i32 {
  %x = affine.load %m[0] : memref<2xi32>
  call @look(%m) : (memref<2xi32>) -> ()
  return %x : i32
}

// EXPECT: refuted value
func.func @src_sink(%m: memref<2xi32>) {
  %x = affine.load %m[0] : memref<2xi32>
  "test.use"(%x) : (i32) -> ()
  return
}
func.func @tgt_sink(%m: memref<2xi32>) {
  %x = affine.load %m[1] : memref<2xi32>
  "test.use"(%x) : (i32) -> ()
  return
}

// The compiler may know that this op ignores its operand.
// EXPECT: unknown "toy.use"
func.func @src_other_op(%m: memref<2xi32>) {
  %x = affine.load %m[0] : memref<2xi32>
  "toy.use"(%x) : (i32) -> ()
  return
}
func.func @tgt_other_op(%m: memref<2xi32>) {
  %x = affine.load %m[1] : memref<2xi32>
  "toy.use"(%x) : (i32) -> ()
  return
}

// Events in another order are no counterexample, though each position has other operands.
// EXPECT: unknown
func.func @src_reordered(%m: memref<2x2xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %x = affine.load %m[%i, %j] : memref<2x2xi32>
      "test.use"(%x) : (i32) -> ()
    }
  }
  return
}
func.func @tgt_reordered(%m: memref<2x2xi32>) {
  affine.for %j = 0 to 2 {
    affine.for %i = 0 to 2 {
      %x = affine.load %m[%i, %j] : memref<2x2xi32>
      "test.use"(%x) : (i32) -> ()
    }
  }
  return
}

// Nor are they where only their answers would tell.
// EXPECT: unknown
func.func @src_reordered_source(%m: memref<2x2xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %x = "test.produce"() : () -> i32
      affine.store %x, %m[%i, %j] : memref<2x2xi32>
    }
  }
  return
}
func.func @tgt_reordered_source(%m: memref<2x2xi32>) {
  affine.for %j = 0 to 2 {
    affine.for %i = 0 to 2 {
      %x = "test.produce"() : () -> i32
      affine.store %x, %m[%i, %j] : memref<2x2xi32>
    }
  }
  return
}

// Every order gives the same here, so only the default makes this race wrong.
// EXPECT: disputed ub points=O21
func.func @src_harmless_race(%m: memref<i32>, %x: i32) {
  memref.store %x, %m[] : memref<i32>
  return
}
func.func @tgt_harmless_race(%m: memref<i32>, %x: i32) {
  affine.parallel (%i) = (0) to (2) {
    memref.store %x, %m[] : memref<i32>
  }
  return
}

// A run that never reaches the changed op says nothing of it.
// EXPECT: unknown "no run reached"
func.func @src_unreached(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 1000000000 to %n {
    affine.store %x, %m[0] : memref<?xi32>
  }
  return
}
func.func @tgt_unreached(%m: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 1000000000 to %n {
    affine.if affine_set<(i) : (i - 2000000000 >= 0)>(%i) {
      affine.store %x, %m[1] : memref<?xi32>
    }
    affine.store %x, %m[0] : memref<?xi32>
  }
  return
}

// Adding a half is wrong on two magnitudes only, which must reach a cell.
// EXPECT: refuted value
func.func @src_corner_in_a_cell(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %m[%i] : memref<?xf32>
    %size = math.absf %x : f32
    %y = math.round %size : f32
    affine.store %y, %m[%i] : memref<?xf32>
  }
  return
}
func.func @tgt_corner_in_a_cell(%m: memref<?xf32>, %n: index) {
  %half = arith.constant 0.5 : f32
  affine.for %i = 0 to %n {
    %x = affine.load %m[%i] : memref<?xf32>
    %size = math.absf %x : f32
    %sum = arith.addf %size, %half : f32
    %y = math.floor %sum : f32
    affine.store %y, %m[%i] : memref<?xf32>
  }
  return
}
