// Views are arithmetic on an offset, sizes and strides.

// A subview folds into the index.
// EXPECT: proved
func.func @src_subview_folded(%m: memref<?x?xi8>, %row: index) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[%row, 1] [2, 2] [1, 2] : memref<?x?xi8> to memref<2x2xi8, strided<[?, 2], offset: ?>>
  %r = memref.load %v[%c1, %c1] : memref<2x2xi8, strided<[?, 2], offset: ?>>
  return %r : i8
}
func.func @tgt_subview_folded(%m: memref<?x?xi8>, %row: index) -> i8 {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %i = arith.addi %row, %c1 : index
  %r = memref.load %m[%i, %c3] : memref<?x?xi8>
  return %r : i8
}

// Its stride counts.
// EXPECT: refuted
func.func @src_subview_stride(%m: memref<?x?xi8>, %row: index) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[%row, 1] [2, 2] [1, 2] : memref<?x?xi8> to memref<2x2xi8, strided<[?, 2], offset: ?>>
  %r = memref.load %v[%c1, %c1] : memref<2x2xi8, strided<[?, 2], offset: ?>>
  return %r : i8
}
func.func @tgt_subview_stride(%m: memref<?x?xi8>, %row: index) -> i8 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i = arith.addi %row, %c1 : index
  %r = memref.load %m[%i, %c2] : memref<?x?xi8>
  return %r : i8
}

// It may drop unit dimensions.
// EXPECT: proved
func.func @src_rank_reduced(%m: memref<4x4xi8>) -> i8 {
  %c3 = arith.constant 3 : index
  %v = memref.subview %m[0, 2] [4, 1] [1, 1] : memref<4x4xi8> to memref<4xi8, strided<[4], offset: 2>>
  %r = memref.load %v[%c3] : memref<4xi8, strided<[4], offset: 2>>
  return %r : i8
}
func.func @tgt_rank_reduced(%m: memref<4x4xi8>) -> i8 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = memref.load %m[%c3, %c2] : memref<4x4xi8>
  return %r : i8
}

// A subview that leaves its source is UB, though the cell that is read exists.
// EXPECT: refuted ub
func.func @src_subview_outside(%m: memref<4xi8>, %i: index) -> i8 {
  %r = memref.load %m[%i] : memref<4xi8>
  return %r : i8
}
func.func @tgt_subview_outside(%m: memref<4xi8>, %i: index) -> i8 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[%i] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  %r = memref.load %v[%c0] : memref<2xi8, strided<[1], offset: ?>>
  return %r : i8
}

// O19: MLIR speculates it, so otherwise it is poison.
// EXPECT: disputed "O19"
func.func @src_subview_speculated(%m: memref<4xi8>, %i: index) {
  return
}
func.func @tgt_subview_speculated(%m: memref<4xi8>, %i: index) {
  %v = memref.subview %m[%i] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  return
}

// A view made in the function always aliases its source.
// EXPECT: refuted
func.func @src_view_aliases(%m: memref<4xi8>, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %v = memref.subview %m[%i] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  memref.store %one, %v[%c0] : memref<2xi8, strided<[1], offset: ?>>
  memref.store %two, %m[%c1] : memref<4xi8>
  return
}
func.func @tgt_view_aliases(%m: memref<4xi8>, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %v = memref.subview %m[%i] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  memref.store %two, %m[%c1] : memref<4xi8>
  memref.store %one, %v[%c0] : memref<2xi8, strided<[1], offset: ?>>
  return
}

// A transpose swaps the indices.
// EXPECT: proved
func.func @src_transposed(%m: memref<?x?xi8>, %i: index, %j: index) -> i8 {
  %v = memref.transpose %m (i, j) -> (j, i) : memref<?x?xi8> to memref<?x?xi8, strided<[1, ?]>>
  %r = memref.load %v[%i, %j] : memref<?x?xi8, strided<[1, ?]>>
  return %r : i8
}
func.func @tgt_transposed(%m: memref<?x?xi8>, %i: index, %j: index) -> i8 {
  %r = memref.load %m[%j, %i] : memref<?x?xi8>
  return %r : i8
}

// It is not the identity.
// EXPECT: refuted
func.func @src_not_transposed(%m: memref<?x?xi8>, %i: index, %j: index) -> i8 {
  %v = memref.transpose %m (i, j) -> (j, i) : memref<?x?xi8> to memref<?x?xi8, strided<[1, ?]>>
  %r = memref.load %v[%i, %j] : memref<?x?xi8, strided<[1, ?]>>
  return %r : i8
}
func.func @tgt_not_transposed(%m: memref<?x?xi8>, %i: index, %j: index) -> i8 {
  %v = memref.transpose %m (i, j) -> (j, i) : memref<?x?xi8> to memref<?x?xi8, strided<[1, ?]>>
  %r = memref.load %m[%i, %j] : memref<?x?xi8>
  return %r : i8
}

// Expanding is row-major.
// EXPECT: proved
func.func @src_expanded(%m: memref<?xi8>, %rows: index, %i: index) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.expand_shape %m [[0, 1]] output_shape [%rows, 4] : memref<?xi8> into memref<?x4xi8>
  %r = memref.load %v[%i, %c1] : memref<?x4xi8>
  return %r : i8
}
func.func @tgt_expanded(%m: memref<?xi8>, %rows: index, %i: index) -> i8 {
  %j = affine.apply affine_map<(i) -> (i * 4 + 1)>(%i)
  %r = memref.load %m[%j] : memref<?xi8>
  return %r : i8
}

// The new sizes must multiply to the old.
// EXPECT: refuted ub
func.func @src_expanded_wrongly(%m: memref<?xi8>, %rows: index) {
  return
}
func.func @tgt_expanded_wrongly(%m: memref<?xi8>, %rows: index) {
  %v = memref.expand_shape %m [[0, 1]] output_shape [%rows, 4] : memref<?xi8> into memref<?x4xi8>
  return
}

// So is collapsing.
// EXPECT: proved
func.func @src_collapsed(%m: memref<2x3xi8>) -> i8 {
  %c4 = arith.constant 4 : index
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x3xi8> into memref<6xi8>
  %r = memref.load %v[%c4] : memref<6xi8>
  return %r : i8
}
func.func @tgt_collapsed(%m: memref<2x3xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %r = memref.load %m[%c1, %c1] : memref<2x3xi8>
  return %r : i8
}

// Collapsing dimensions that are not contiguous is UB.
// EXPECT: refuted ub
func.func @src_collapsed_with_gaps(%m: memref<2x3xi8, strided<[?, 1]>>) {
  return
}
func.func @tgt_collapsed_with_gaps(%m: memref<2x3xi8, strided<[?, 1]>>) {
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x3xi8, strided<[?, 1]>> into memref<6xi8, strided<[1]>>
  return
}

// O23: the stride of a dynamic unit dimension does not count.
// EXPECT: proved
func.func @src_unit_collapsed(%m: memref<2x4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = memref.load %m[%c1, %c0] : memref<2x4xi8>
  return %r : i8
}
func.func @tgt_unit_collapsed(%m: memref<2x4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[0, 0] [2, %c1] [1, 1] : memref<2x4xi8> to memref<2x?xi8, strided<[4, 1]>>
  %w = memref.collapse_shape %v [[0, 1]] : memref<2x?xi8, strided<[4, 1]>> into memref<?xi8, strided<[?]>>
  %r = memref.load %w[%c1] : memref<?xi8, strided<[?]>>
  return %r : i8
}

// O23: otherwise the collapse is UB.
// EXPECT: disputed "O23"
func.func @src_unit_stride_taken(%m: memref<2x4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[0, 0] [2, %c1] [1, 1] : memref<2x4xi8> to memref<2x?xi8, strided<[4, 1]>>
  %w = memref.collapse_shape %v [[0, 1]] : memref<2x?xi8, strided<[4, 1]>> into memref<?xi8, strided<[?]>>
  %r = memref.load %w[%c1] : memref<?xi8, strided<[?]>>
  return %r : i8
}
func.func @tgt_unit_stride_taken(%m: memref<2x4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = memref.load %m[%c0, %c1] : memref<2x4xi8>
  return %r : i8
}

// A cast to a size that the memref does not have is UB.
// EXPECT: refuted ub
func.func @src_cast_asserts(%m: memref<?xi8>) {
  return
}
func.func @tgt_cast_asserts(%m: memref<?xi8>) {
  %v = memref.cast %m : memref<?xi8> to memref<4xi8>
  return
}

// So is one to another offset.
// EXPECT: refuted ub
func.func @src_cast_offset(%m: memref<4xi8, strided<[1], offset: ?>>) {
  return
}
func.func @tgt_cast_offset(%m: memref<4xi8, strided<[1], offset: ?>>) {
  %v = memref.cast %m : memref<4xi8, strided<[1], offset: ?>> to memref<4xi8>
  return
}

// So afterwards the size is known.
// EXPECT: proved
func.func @src_cast_tells_size(%m: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.cast %m : memref<?xi8> to memref<4xi8>
  %r = memref.dim %m, %c0 : memref<?xi8>
  return %r : index
}
func.func @tgt_cast_tells_size(%m: memref<?xi8>) -> index {
  %c4 = arith.constant 4 : index
  return %c4 : index
}

// An unranked memref keeps its rank and its sizes.
// EXPECT: proved
func.func @src_unranked(%m: memref<?x?xi8>) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %d = memref.dim %m, %c1 : memref<?x?xi8>
  return %c2, %d : index, index
}
func.func @tgt_unranked(%m: memref<?x?xi8>) -> (index, index) {
  %c1 = arith.constant 1 : index
  %v = memref.cast %m : memref<?x?xi8> to memref<*xi8>
  %rank = memref.rank %v : memref<*xi8>
  %d = memref.dim %v, %c1 : memref<*xi8>
  return %rank, %d : index, index
}

// A cast to another rank is UB.
// EXPECT: refuted ub
func.func @src_wrong_rank(%m: memref<4xi8>) {
  return
}
func.func @tgt_wrong_rank(%m: memref<4xi8>) {
  %v = memref.cast %m : memref<4xi8> to memref<*xi8>
  %w = memref.cast %v : memref<*xi8> to memref<4x1xi8>
  return
}

// So is asking for a dimension that is not there.
// EXPECT: refuted ub
func.func @src_no_such_dimension(%m: memref<?x?xi8>, %i: index) {
  return
}
func.func @tgt_no_such_dimension(%m: memref<?x?xi8>, %i: index) {
  %d = memref.dim %m, %i : memref<?x?xi8>
  return
}

// `reinterpret_cast` starts from the base.
// EXPECT: proved
func.func @src_reinterpreted(%m: memref<4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[2] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: 2>>
  %w = memref.reinterpret_cast %v to offset: [0], sizes: [2], strides: [1] : memref<2xi8, strided<[1], offset: 2>> to memref<2xi8>
  %r = memref.load %w[%c1] : memref<2xi8>
  return %r : i8
}
func.func @tgt_reinterpreted(%m: memref<4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %r = memref.load %m[%c1] : memref<4xi8>
  return %r : i8
}

// It ignores the offset of its source.
// EXPECT: refuted
func.func @src_reinterpreted_offset(%m: memref<4xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[2] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: 2>>
  %w = memref.reinterpret_cast %v to offset: [0], sizes: [2], strides: [1] : memref<2xi8, strided<[1], offset: 2>> to memref<2xi8>
  %r = memref.load %w[%c1] : memref<2xi8>
  return %r : i8
}
func.func @tgt_reinterpreted_offset(%m: memref<4xi8>) -> i8 {
  %c3 = arith.constant 3 : index
  %r = memref.load %m[%c3] : memref<4xi8>
  return %r : i8
}

// An access within such a view may still be outside the block.
// EXPECT: refuted ub
func.func @src_past_the_block() {
  return
}
func.func @tgt_past_the_block() {
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i8
  %t = memref.alloc() : memref<4xi8>
  %w = memref.reinterpret_cast %t to offset: [0], sizes: [8], strides: [1] : memref<4xi8> to memref<8xi8>
  memref.store %one, %w[%c4] : memref<8xi8>
  return
}

// The metadata rebuilds the view.
// EXPECT: proved
func.func @src_metadata(%m: memref<?xi8, strided<[?], offset: ?>>, %i: index) -> i8 {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xi8, strided<[?], offset: ?>> -> memref<i8>, index, index, index
  %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<i8> to memref<?xi8, strided<[?], offset: ?>>
  %r = memref.load %v[%i] : memref<?xi8, strided<[?], offset: ?>>
  return %r : i8
}
func.func @tgt_metadata(%m: memref<?xi8, strided<[?], offset: ?>>, %i: index) -> i8 {
  %r = memref.load %m[%i] : memref<?xi8, strided<[?], offset: ?>>
  return %r : i8
}

// A subview has the pointer of its source.
// EXPECT: proved
func.func @src_aligned_pointer(%m: memref<4xi8>, %i: index) -> index {
  %v = memref.subview %m[%i] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  %p = memref.extract_aligned_pointer_as_index %v : memref<2xi8, strided<[1], offset: ?>> -> index
  return %p : index
}
func.func @tgt_aligned_pointer(%m: memref<4xi8>, %i: index) -> index {
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xi8> -> index
  return %p : index
}

// `view` shifts by bytes, and a whole cell may be read as another type.
// EXPECT: proved
func.func @src_viewed_bytes(%x: i32) -> f32 {
  %r = arith.bitcast %x : i32 to f32
  return %r : f32
}
func.func @tgt_viewed_bytes(%x: i32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<16xi8>
  %a = memref.view %t[%c4][] : memref<16xi8> to memref<2xi32>
  %b = memref.view %t[%c8][] : memref<16xi8> to memref<1xf32>
  memref.store %x, %a[%c1] : memref<2xi32>
  %r = memref.load %b[%c0] : memref<1xf32>
  return %r : f32
}

// `reshape` reads its sizes from a buffer.
// EXPECT: proved
func.func @src_reshaped(%m: memref<6xi8>) -> i8 {
  %c4 = arith.constant 4 : index
  %r = memref.load %m[%c4] : memref<6xi8>
  return %r : i8
}
func.func @tgt_reshaped(%m: memref<6xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %s = memref.alloca() : memref<2xindex>
  memref.store %c2, %s[%c0] : memref<2xindex>
  memref.store %c3, %s[%c1] : memref<2xindex>
  %v = memref.reshape %m(%s) : (memref<6xi8>, memref<2xindex>) -> memref<?x?xi8>
  %r = memref.load %v[%c1, %c1] : memref<?x?xi8>
  return %r : i8
}

// A cast between memory spaces keeps the cells.
// EXPECT: proved
func.func @src_memory_space(%m: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  memref.store %one, %m[%c1] : memref<4xi8>
  return
}
func.func @tgt_memory_space(%m: memref<4xi8>) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %v = memref.memory_space_cast %m : memref<4xi8> to memref<4xi8, 1>
  memref.store %one, %v[%c1] : memref<4xi8, 1>
  return
}

// Arguments in two spaces may still be casts of one buffer.
// EXPECT: disputed "O17"
func.func @src_spaces_apart(%m: memref<4xi8>, %n: memref<4xi8, 1>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %one, %m[%c0] : memref<4xi8>
  memref.store %two, %n[%c0] : memref<4xi8, 1>
  return
}
func.func @tgt_spaces_apart(%m: memref<4xi8>, %n: memref<4xi8, 1>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  memref.store %two, %n[%c0] : memref<4xi8, 1>
  memref.store %one, %m[%c0] : memref<4xi8>
  return
}

// A promise of alignment may be dropped.
// EXPECT: proved
func.func @src_alignment_dropped(%m: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %v = memref.assume_alignment %m, 16 : memref<4xi8>
  %r = memref.load %v[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_alignment_dropped(%m: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %r = memref.load %m[%c0] : memref<4xi8>
  return %r : i8
}

// A new one is never proved.
// EXPECT: tested
func.func @src_alignment_invented(%m: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %r = memref.load %m[%c0] : memref<4xi8>
  return %r : i8
}
func.func @tgt_alignment_invented(%m: memref<4xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %v = memref.assume_alignment %m, 16 : memref<4xi8>
  %r = memref.load %v[%c0] : memref<4xi8>
  return %r : i8
}

// A copy has every element, at any size.
// EXPECT: proved
func.func @src_copied(%m: memref<?xi8>, %i: index) -> i8 {
  %r = memref.load %m[%i] : memref<?xi8>
  return %r : i8
}
func.func @tgt_copied(%m: memref<?xi8>, %i: index) -> i8 {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xi8>
  %t = memref.alloc(%size) : memref<?xi8>
  memref.copy %m, %t : memref<?xi8> to memref<?xi8>
  %r = memref.load %t[%i] : memref<?xi8>
  return %r : i8
}

// It does not see later stores.
// EXPECT: refuted
func.func @src_copy_is_snapshot(%m: memref<?xi8>, %i: index) -> i8 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %size = memref.dim %m, %c0 : memref<?xi8>
  %t = memref.alloc(%size) : memref<?xi8>
  memref.copy %m, %t : memref<?xi8> to memref<?xi8>
  memref.store %one, %m[%i] : memref<?xi8>
  %r = memref.load %t[%i] : memref<?xi8>
  return %r : i8
}
func.func @tgt_copy_is_snapshot(%m: memref<?xi8>, %i: index) -> i8 {
  %one = arith.constant 1 : i8
  memref.store %one, %m[%i] : memref<?xi8>
  return %one : i8
}

// Copying between different sizes is UB.
// EXPECT: refuted ub
func.func @src_copy_sizes(%m: memref<?xi8>) {
  return
}
func.func @tgt_copy_sizes(%m: memref<?xi8>) {
  %t = memref.alloc() : memref<4xi8>
  memref.copy %m, %t : memref<?xi8> to memref<4xi8>
  return
}

// A copy onto itself does nothing.
// EXPECT: proved
func.func @src_copy_to_itself(%m: memref<?xi8>) {
  return
}
func.func @tgt_copy_to_itself(%m: memref<?xi8>) {
  memref.copy %m, %m : memref<?xi8> to memref<?xi8>
  return
}

// One between views that overlap in part is UB.
// EXPECT: refuted ub
func.func @src_copy_overlaps() {
  return
}
func.func @tgt_copy_overlaps() {
  %t = memref.alloc() : memref<4xi8>
  %a = memref.subview %t[0] [3] [1] : memref<4xi8> to memref<3xi8, strided<[1]>>
  %b = memref.subview %t[1] [3] [1] : memref<4xi8> to memref<3xi8, strided<[1], offset: 1>>
  memref.copy %a, %b : memref<3xi8, strided<[1]>> to memref<3xi8, strided<[1], offset: 1>>
  return
}

// A layout that is a map may move into the subscripts.
// EXPECT: proved
func.func @src_layout_normalized(%i: index, %j: index, %x: i8) -> i8 {
  %t = memref.alloc() : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  affine.store %x, %t[%i] : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %r = affine.load %t[%j] : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return %r : i8
}
func.func @tgt_layout_normalized(%i: index, %j: index, %x: i8) -> i8 {
  %t = memref.alloc() : memref<4x4xi8>
  affine.store %x, %t[%i floordiv 4, %i mod 4] : memref<4x4xi8>
  %r = affine.load %t[%j floordiv 4, %j mod 4] : memref<4x4xi8>
  return %r : i8
}

// The new buffer must hold every result of the map.
// EXPECT: refuted ub
func.func @src_layout_too_small(%i: index, %j: index, %x: i8) -> i8 {
  %t = memref.alloc() : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  affine.store %x, %t[%i] : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  %r = affine.load %t[%j] : memref<16xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  return %r : i8
}
func.func @tgt_layout_too_small(%i: index, %j: index, %x: i8) -> i8 {
  %t = memref.alloc() : memref<3x4xi8>
  affine.store %x, %t[%i floordiv 4, %i mod 4] : memref<3x4xi8>
  %r = affine.load %t[%j floordiv 4, %j mod 4] : memref<3x4xi8>
  return %r : i8
}
