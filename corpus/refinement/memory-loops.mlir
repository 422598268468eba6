// Loops over memory: affine ones, and parallel ones.

// A loop that keeps its shape is proved for all sizes.
// EXPECT: proved
func.func @src_lowered(%m: memref<?xi8>, %size: index) {
  affine.for %i = 0 to %size {
    %v = affine.load %m[%i] : memref<?xi8>
    affine.store %v, %m[%i + 1] : memref<?xi8>
  }
  return
}
func.func @tgt_lowered(%m: memref<?xi8>, %size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %size step %c1 {
    %v = memref.load %m[%i] : memref<?xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<?xi8>
  }
  return
}

// One trip fewer is refuted.
// EXPECT: refuted
func.func @src_trip_lost(%m: memref<?xi8>, %size: index) {
  affine.for %i = 0 to %size {
    %v = affine.load %m[%i] : memref<?xi8>
    affine.store %v, %m[%i + 1] : memref<?xi8>
  }
  return
}
func.func @tgt_trip_lost(%m: memref<?xi8>, %size: index) {
  affine.for %i = 1 to %size {
    %v = affine.load %m[%i] : memref<?xi8>
    affine.store %v, %m[%i + 1] : memref<?xi8>
  }
  return
}

// A counter is a whole number of steps from its start.
// EXPECT: proved
func.func @src_on_step(%m: memref<4xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 1 to %size step 4 {
    affine.store %one, %m[%i mod 4] : memref<4xi8>
  }
  return
}
func.func @tgt_on_step(%m: memref<4xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 1 to %size step 4 {
    affine.store %one, %m[1] : memref<4xi8>
  }
  return
}

// It need not be a multiple of twice the step.
// EXPECT: refuted
func.func @src_off_step(%m: memref<?xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 1 to %size step 4 {
    affine.store %one, %m[%i mod 8] : memref<?xi8>
  }
  return
}
func.func @tgt_off_step(%m: memref<?xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 1 to %size step 4 {
    affine.store %one, %m[1] : memref<?xi8>
  }
  return
}

// A store cannot leave a loop that may be empty.
// EXPECT: refuted
func.func @src_store_hoisted(%m: memref<4xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 0 to %size {
    affine.store %one, %m[0] : memref<4xi8>
  }
  return
}
func.func @tgt_store_hoisted(%m: memref<4xi8>, %size: index) {
  %one = arith.constant 1 : i8
  affine.store %one, %m[0] : memref<4xi8>
  return
}

// A static nest is run in full.
// EXPECT: proved
func.func @src_interchanged(%m: memref<5x5xi8>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 4 {
      %v = affine.load %m[%i - 1, %j - 1] : memref<5x5xi8>
      affine.store %v, %m[%i, %j] : memref<5x5xi8>
    }
  }
  return
}
func.func @tgt_interchanged(%m: memref<5x5xi8>) {
  affine.for %j = 1 to 4 {
    affine.for %i = 1 to 4 {
      %v = affine.load %m[%i - 1, %j - 1] : memref<5x5xi8>
      affine.store %v, %m[%i, %j] : memref<5x5xi8>
    }
  }
  return
}

// This interchange reverses a dependence.
// EXPECT: refuted
func.func @src_dependence_reversed(%m: memref<5x5xi8>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 4 {
      %v = affine.load %m[%i - 1, %j + 1] : memref<5x5xi8>
      affine.store %v, %m[%i, %j] : memref<5x5xi8>
    }
  }
  return
}
func.func @tgt_dependence_reversed(%m: memref<5x5xi8>) {
  affine.for %j = 1 to 4 {
    affine.for %i = 1 to 4 {
      %v = affine.load %m[%i - 1, %j + 1] : memref<5x5xi8>
      affine.store %v, %m[%i, %j] : memref<5x5xi8>
    }
  }
  return
}

// `affine.if` tests every constraint.
// EXPECT: proved
func.func @src_set(%m: memref<4xi8>, %i: index, %size: index) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  affine.if affine_set<(i)[n] : (i - 1 >= 0, n - i == 0)>(%i)[%size] {
    affine.store %one, %m[0] : memref<4xi8>
  } else {
    affine.store %two, %m[0] : memref<4xi8>
  }
  return
}
func.func @tgt_set(%m: memref<4xi8>, %i: index, %size: index) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %above = arith.cmpi sgt, %i, %c0 : index
  %equal = arith.cmpi eq, %i, %size : index
  %both = arith.andi %above, %equal : i1
  %v = arith.select %both, %one, %two : i8
  affine.store %v, %m[0] : memref<4xi8>
  return
}

// An inequality includes 0.
// EXPECT: refuted
func.func @src_set_boundary(%m: memref<4xi8>, %i: index, %size: index) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  affine.if affine_set<(i)[n] : (i - 1 >= 0, n - i == 0)>(%i)[%size] {
    affine.store %one, %m[0] : memref<4xi8>
  } else {
    affine.store %two, %m[0] : memref<4xi8>
  }
  return
}
func.func @tgt_set_boundary(%m: memref<4xi8>, %i: index, %size: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %above = arith.cmpi sgt, %i, %c1 : index
  %equal = arith.cmpi eq, %i, %size : index
  %both = arith.andi %above, %equal : i1
  %v = arith.select %both, %one, %two : i8
  affine.store %v, %m[0] : memref<4xi8>
  return
}

// `test.value_with_bounds` is an input within its bounds.
// EXPECT: proved
func.func @src_bounded_input() -> index {
  %i = test.value_with_bounds {min = 0 : index, max = 4 : index}
  %r = affine.min affine_map<(i) -> (i, 4)>(%i)
  return %r : index
}
func.func @tgt_bounded_input() -> index {
  %i = test.value_with_bounds {min = 0 : index, max = 4 : index}
  %r = affine.min affine_map<(i) -> (i, 4)>(%i)
  return %i : index
}

// They are included.
// EXPECT: refuted
func.func @src_bound_included() -> index {
  %i = test.value_with_bounds {min = 0 : index, max = 4 : index}
  %r = affine.min affine_map<(i) -> (i, 4)>(%i)
  return %r : index
}
func.func @tgt_bound_included() -> index {
  %i = test.value_with_bounds {min = 0 : index, max = 4 : index}
  %r = affine.min affine_map<(i) -> (i, 3)>(%i)
  return %r : index
}

// A vector lies along the last dimensions.
// EXPECT: proved
func.func @src_vector_load(%m: memref<3x3xi8>) -> i8 {
  %r = affine.load %m[1, 1] : memref<3x3xi8>
  return %r : i8
}
func.func @tgt_vector_load(%m: memref<3x3xi8>) -> i8 {
  %v = affine.vector_load %m[0, 1] : memref<3x3xi8>, vector<2x2xi8>
  %r = vector.extract %v[1, 0] : i8 from vector<2x2xi8>
  return %r : i8
}

// All its elements are stored.
// EXPECT: refuted
func.func @src_vector_store(%m: memref<4xi8>, %v: vector<2xi8>) {
  affine.vector_store %v, %m[1] : memref<4xi8>, vector<2xi8>
  return
}
func.func @tgt_vector_store(%m: memref<4xi8>, %v: vector<2xi8>) {
  %x = vector.extract %v[0] : i8 from vector<2xi8>
  affine.store %x, %m[1] : memref<4xi8>
  return
}

// O21: iterations that keep to their own cells may run in parallel.
// EXPECT: proved
func.func @src_parallelized(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.for %i = %c0 to %c3 step %c1 {
    %v = memref.load %m[%i] : memref<4xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<4xi8>
  }
  return
}
func.func @tgt_parallelized(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = memref.load %m[%i] : memref<4xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<4xi8>
  }
  return
}

// O21: a race is UB.
// EXPECT: refuted
func.func @src_race_introduced(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}
func.func @tgt_race_introduced(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}

// In `scf.forall` too.
// EXPECT: refuted
func.func @src_race_in_forall(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}
func.func @tgt_race_in_forall(%m: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (3) {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}

// And in `affine.parallel`.
// EXPECT: refuted
func.func @src_race_in_affine(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}
func.func @tgt_race_in_affine(%m: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  affine.parallel (%i) = (0) to (3) {
    %v = memref.load %m[%i] : memref<4xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<4xi8>
  }
  return
}

// A race is found when the size is open.
// EXPECT: refuted
func.func @src_race_of_any_size(%m: memref<?xi8>, %size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %size step %c1 {
    %v = memref.load %m[%i] : memref<?xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<?xi8>
  }
  return
}
func.func @tgt_race_of_any_size(%m: memref<?xi8>, %size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %v = memref.load %m[%i] : memref<?xi8>
    %j = arith.addi %i, %c1 : index
    memref.store %v, %m[%j] : memref<?xi8>
  }
  return
}

// A parallel loop may run in order.
// EXPECT: proved
func.func @src_serialized(%m: memref<?xi8>, %size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %v = memref.load %m[%i] : memref<?xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<?xi8>
  }
  return
}
func.func @tgt_serialized(%m: memref<?xi8>, %size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  scf.for %i = %c0 to %size step %c1 {
    %v = memref.load %m[%i] : memref<?xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<?xi8>
  }
  return
}

// Or in any other order.
// EXPECT: proved
func.func @src_reversed(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = memref.load %m[%i] : memref<4xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<4xi8>
  }
  return
}
func.func @tgt_reversed(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.for %k = %c0 to %c3 step %c1 {
    %i = arith.subi %c2, %k : index
    %v = memref.load %m[%i] : memref<4xi8>
    %w = arith.addi %v, %one : i8
    memref.store %w, %m[%i] : memref<4xi8>
  }
  return
}

// Atomic updates do not race, though proofs do not try their orders.
// EXPECT: tested
func.func @src_atomics(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.for %i = %c0 to %c3 step %c1 {
    %old = memref.atomic_rmw addi %one, %m[%c0] : (i8, memref<4xi8>) -> i8
  }
  return
}
func.func @tgt_atomics(%m: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %old = memref.atomic_rmw addi %one, %m[%c0] : (i8, memref<4xi8>) -> i8
  }
  return
}

// A nest has each combination of its counters.
// EXPECT: proved
func.func @src_two_dimensions(%m: memref<4x5xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %one = arith.constant 1 : i8
  scf.for %i = %c1 to %c4 step %c2 {
    scf.for %j = %c0 to %c5 step %c3 {
      memref.store %one, %m[%i, %j] : memref<4x5xi8>
    }
  }
  return
}
func.func @tgt_two_dimensions(%m: memref<4x5xi8>) {
  %one = arith.constant 1 : i8
  scf.forall (%i, %j) = (1, 0) to (4, 5) step (2, 3) {
    memref.store %one, %m[%i, %j] : memref<4x5xi8>
  }
  return
}

// One empty range empties it.
// EXPECT: proved
func.func @src_empty_dimension(%m: memref<4x5xi8>) {
  return
}
func.func @tgt_empty_dimension(%m: memref<4x5xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i8
  scf.parallel (%i, %j) = (%c0, %c2) to (%c2, %c2) step (%c1, %c1) {
    memref.store %one, %m[%i, %j] : memref<4x5xi8>
  }
  return
}

// A step of 0 is UB.
// EXPECT: refuted ub
func.func @src_zero_step(%step: index) {
  return
}
func.func @tgt_zero_step(%step: index) {
  %c0 = arith.constant 0 : index
  scf.parallel (%i) = (%c0) to (%c0) step (%step) {
  }
  return
}

// A reduction starts from its initial value.
// EXPECT: proved
func.func @src_reduced(%m: memref<?xi8>, %x: i8, %size: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%size) step (%c1) init (%x) -> i8 {
    %v = memref.load %m[%i] : memref<?xi8>
    scf.reduce(%v : i8) {
    ^bb0(%total: i8, %item: i8):
      %sum = arith.addi %total, %item : i8
      scf.reduce.return %sum : i8
    }
  }
  return %r : i8
}
func.func @tgt_reduced(%m: memref<?xi8>, %x: i8, %size: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %size step %c1 iter_args(%total = %x) -> i8 {
    %v = memref.load %m[%i] : memref<?xi8>
    %sum = arith.addi %total, %v : i8
    scf.yield %sum : i8
  }
  return %r : i8
}

// Losing that is refuted.
// EXPECT: refuted
func.func @src_start_lost(%m: memref<4xi8>, %x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%x) -> i8 {
    %v = memref.load %m[%i] : memref<4xi8>
    scf.reduce(%v : i8) {
    ^bb0(%total: i8, %item: i8):
      %sum = arith.addi %total, %item : i8
      scf.reduce.return %sum : i8
    }
  }
  return %r : i8
}
func.func @tgt_start_lost(%m: memref<4xi8>, %x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i8
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%total = %zero) -> i8 {
    %v = memref.load %m[%i] : memref<4xi8>
    %sum = arith.addi %total, %v : i8
    scf.yield %sum : i8
  }
  return %r : i8
}

// O20: a float sum in another order differs only by rounding.
// EXPECT: disputed "O20"
func.func @src_sum_reordered(%m: memref<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%x) -> f32 {
    %v = memref.load %m[%i] : memref<4xf32>
    scf.reduce(%v : f32) {
    ^bb0(%total: f32, %item: f32):
      %sum = arith.addf %total, %item : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r : f32
}
func.func @tgt_sum_reordered(%m: memref<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%total = %x) -> f32 {
    %j = arith.subi %c2, %i : index
    %v = memref.load %m[%j] : memref<4xf32>
    %sum = arith.addf %total, %v : f32
    scf.yield %sum : f32
  }
  return %r : f32
}

// O20: a lost term shows without rounding.
// EXPECT: refuted
func.func @src_term_lost(%m: memref<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%x) -> f32 {
    %v = memref.load %m[%i] : memref<4xf32>
    scf.reduce(%v : f32) {
    ^bb0(%total: f32, %item: f32):
      %sum = arith.addf %total, %item : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r : f32
}
func.func @tgt_term_lost(%m: memref<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%total = %x) -> f32 {
    %v = memref.load %m[%i] : memref<4xf32>
    %sum = arith.addf %total, %v : f32
    scf.yield %sum : f32
  }
  return %r : f32
}

// `affine.parallel` starts from the neutral element.
// EXPECT: proved
func.func @src_neutral_start(%m: memref<4xi8>, %from: index, %to: index) -> i8 {
  %r = affine.parallel (%i) = (max(0, symbol(%from))) to (min(4, symbol(%to))) reduce ("muli") -> i8 {
    %v = affine.load %m[%i] : memref<4xi8>
    affine.yield %v : i8
  }
  return %r : i8
}
func.func @tgt_neutral_start(%m: memref<4xi8>, %from: index, %to: index) -> i8 {
  %one = arith.constant 1 : i8
  %r = affine.for %i = max affine_map<()[s] -> (0, s)>()[%from] to min affine_map<()[s] -> (4, s)>()[%to] iter_args(%total = %one) -> i8 {
    %v = affine.load %m[%i] : memref<4xi8>
    %next = arith.muli %total, %v : i8
    affine.yield %next : i8
  }
  return %r : i8
}

// That of a product is not 0.
// EXPECT: refuted
func.func @src_wrong_start(%m: memref<4xi8>, %from: index, %to: index) -> i8 {
  %r = affine.parallel (%i) = (max(0, symbol(%from))) to (min(4, symbol(%to))) reduce ("muli") -> i8 {
    %v = affine.load %m[%i] : memref<4xi8>
    affine.yield %v : i8
  }
  return %r : i8
}
func.func @tgt_wrong_start(%m: memref<4xi8>, %from: index, %to: index) -> i8 {
  %zero = arith.constant 0 : i8
  %r = affine.for %i = max affine_map<()[s] -> (0, s)>()[%from] to min affine_map<()[s] -> (4, s)>()[%to] iter_args(%total = %zero) -> i8 {
    %v = affine.load %m[%i] : memref<4xi8>
    %next = arith.muli %total, %v : i8
    affine.yield %next : i8
  }
  return %r : i8
}

// Each iteration writes its own slice of a shared tensor.
// EXPECT: proved
func.func @src_shared_tensor(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    %next = tensor.insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<4xi8>
    scf.yield %next : tensor<4xi8>
  }
  return %r : tensor<4xi8>
}
func.func @tgt_shared_tensor(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %r : tensor<4xi8>
}

// Two such loops run in step, at any size.
// EXPECT: proved
func.func @src_shared_in_step(%t: tensor<?xi8>, %s: tensor<1xi8>, %size: index) -> tensor<?xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (%size) shared_outs(%out = %t) -> tensor<?xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<?xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}
func.func @tgt_shared_in_step(%t: tensor<?xi8>, %s: tensor<1xi8>, %size: index) -> tensor<?xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (%size) shared_outs(%out = %t) -> tensor<?xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<?xi8> to tensor<1xi8>
    %new = arith.addi %s, %old : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}

// Only if they write the same slices.
// EXPECT: refuted
func.func @src_shared_out_of_step(%t: tensor<?xi8>, %s: tensor<1xi8>, %size: index) -> tensor<?xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (%size) shared_outs(%out = %t) -> tensor<?xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<?xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}
func.func @tgt_shared_out_of_step(%t: tensor<?xi8>, %s: tensor<1xi8>, %size: index) -> tensor<?xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (%size) shared_outs(%out = %t) -> tensor<?xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<?xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%j] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}

// Which slice matters.
// EXPECT: refuted
func.func @src_other_slice(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %r : tensor<4xi8>
}
func.func @tgt_other_slice(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%j] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%j] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %r : tensor<4xi8>
}

// Two that update one element race.
// EXPECT: refuted
func.func @src_shared_element(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[0] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    %next = tensor.insert_slice %new into %out[0] [1] [1] : tensor<1xi8> into tensor<4xi8>
    scf.yield %next : tensor<4xi8>
  }
  return %r : tensor<4xi8>
}
func.func @tgt_shared_element(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[0] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[0] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %r : tensor<4xi8>
}

// So does one that reads what another writes.
// EXPECT: refuted
func.func @src_reads_neighbour(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    %next = tensor.insert_slice %new into %out[%j] [1] [1] : tensor<1xi8> into tensor<4xi8>
    scf.yield %next : tensor<4xi8>
  }
  return %r : tensor<4xi8>
}
func.func @tgt_reads_neighbour(%t: tensor<4xi8>, %s: tensor<1xi8>) -> tensor<4xi8> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi8> {
    %j = arith.addi %i, %c1 : index
    %old = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi8> to tensor<1xi8>
    %new = arith.addi %old, %s : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%j] [1] [1] : tensor<1xi8> into tensor<4xi8>
    }
  }
  return %r : tensor<4xi8>
}
