// Moving vectors to and from memrefs and tensors.

// A transfer pads what is past the end, as a masked load does.
// EXPECT: proved
func.func @src_padding(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_padding(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xi8>
  %left = arith.subi %n, %i : index
  %k = vector.create_mask %left : vector<2xi1>
  %pad = vector.broadcast %p : i8 to vector<2xi8>
  %r = vector.maskedload %m[%i], %k, %pad : memref<?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// `in_bounds` is a promise, which may be dropped but not added.
// EXPECT: proved
func.func @src_promise_dropped(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p {in_bounds = [true]} : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_promise_dropped(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: refuted ub
func.func @src_promise_added(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_promise_added(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p {in_bounds = [true]} : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_read_as_load(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p {in_bounds = [true]} : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_read_as_load(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.load %m[%i] : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// A dimension that the vector does not cover is never padded.
// EXPECT: refuted ub
func.func @src_uncovered(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<1x2xi8> {
  %r = vector.transfer_read %m[%i, %i], %p : memref<?x?xi8>, vector<1x2xi8>
  return %r : vector<1x2xi8>
}
func.func @tgt_uncovered(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<1x2xi8> {
  %row = vector.transfer_read %m[%i, %i], %p : memref<?x?xi8>, vector<2xi8>
  %r = vector.broadcast %row : vector<2xi8> to vector<1x2xi8>
  return %r : vector<1x2xi8>
}

// A mask lists its dimensions in the order of the base.
// EXPECT: proved
func.func @src_transposed(%m: memref<?x?xi8>, %i: index, %p: i8, %k: vector<2x3xi1>) -> vector<3x2xi8> {
  %r = vector.transfer_read %m[%i, %i], %p, %k {permutation_map = affine_map<(a, b) -> (b, a)>} : memref<?x?xi8>, vector<3x2xi8>
  return %r : vector<3x2xi8>
}
func.func @tgt_transposed(%m: memref<?x?xi8>, %i: index, %p: i8, %k: vector<2x3xi1>) -> vector<3x2xi8> {
  %v = vector.transfer_read %m[%i, %i], %p, %k : memref<?x?xi8>, vector<2x3xi8>
  %r = vector.transpose %v, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  return %r : vector<3x2xi8>
}

// EXPECT: refuted value
func.func @src_transposition_lost(%m: memref<2x2xi8>, %p: i8) -> vector<2x2xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %p {permutation_map = affine_map<(a, b) -> (b, a)>} : memref<2x2xi8>, vector<2x2xi8>
  return %r : vector<2x2xi8>
}
func.func @tgt_transposition_lost(%m: memref<2x2xi8>, %p: i8) -> vector<2x2xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %p : memref<2x2xi8>, vector<2x2xi8>
  return %r : vector<2x2xi8>
}

// EXPECT: proved
func.func @src_broadcast(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<2x2xi8> {
  %r = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, false], permutation_map = affine_map<(a, b) -> (0, b)>} : memref<?x?xi8>, vector<2x2xi8>
  return %r : vector<2x2xi8>
}
func.func @tgt_broadcast(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<2x2xi8> {
  %v = vector.transfer_read %m[%i, %i], %p : memref<?x?xi8>, vector<2xi8>
  %r = vector.broadcast %v : vector<2xi8> to vector<2x2xi8>
  return %r : vector<2x2xi8>
}

// An element that is masked off may be out of bounds, whatever `in_bounds` says.
// EXPECT: proved
func.func @src_masked_off(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %r = vector.broadcast %p : i8 to vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_masked_off(%m: memref<?xi8>, %i: index, %p: i8) -> vector<2xi8> {
  %k = vector.constant_mask [0] : vector<2xi1>
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0], %p, %k {in_bounds = [true]} : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_mask_op(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>) -> vector<2xi8> {
  %r = vector.mask %k { vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_mask_op(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p, %k : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: refuted
func.func @src_mask_op_lost(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>) -> vector<2xi8> {
  %r = vector.mask %k { vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_mask_op_lost(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>) -> vector<2xi8> {
  %r = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_passthru(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %r = vector.mask %k, %v { vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_passthru(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %read = vector.transfer_read %m[%i], %p, %k : memref<?xi8>, vector<2xi8>
  %r = arith.select %k, %read, %v : vector<2xi1>, vector<2xi8>
  return %r : vector<2xi8>
}

// The op in this mask has no model, so the mask must not be overlooked.
// EXPECT: unsupported "a masked op"
func.func @src_mask_without_model(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>, %l: vector<2xi1>) -> vector<2xi16> {
  %r = vector.mask %k { vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi16> } : vector<2xi1> -> vector<2xi16>
  return %r : vector<2xi16>
}
func.func @tgt_mask_without_model(%m: memref<?xi8>, %i: index, %p: i8, %k: vector<2xi1>, %l: vector<2xi1>) -> vector<2xi16> {
  %r = vector.mask %l { vector.transfer_read %m[%i], %p : memref<?xi8>, vector<2xi16> } : vector<2xi1> -> vector<2xi16>
  return %r : vector<2xi16>
}

// A negative index is UB (O19).
// EXPECT: proved
func.func @src_negative(%m: memref<4xi8>, %p: i8) -> vector<2xi8> {
  %i = arith.constant -1 : index
  %r = vector.transfer_read %m[%i], %p : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_negative(%m: memref<4xi8>, %p: i8) -> vector<2xi8> {
  %i = arith.constant -1 : index
  %r = vector.transfer_read %m[%i], %p {in_bounds = [true]} : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: disputed "O19"
func.func @src_negative_speculated(%m: memref<4xi8>, %p: i8) {
  return
}
func.func @tgt_negative_speculated(%m: memref<4xi8>, %p: i8) {
  %i = arith.constant -1 : index
  %r = vector.transfer_read %m[%i], %p : memref<4xi8>, vector<2xi8>
  return
}

// EXPECT: disputed "O19"
func.func @src_load_speculated(%m: memref<1xi8>) {
  return
}
func.func @tgt_load_speculated(%m: memref<1xi8>) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : memref<1xi8>, vector<2xi8>
  return
}

// It also lets a load go on in the next row, as the lowering does.
// EXPECT: disputed "O19"
func.func @src_load_across_rows(%m: memref<2x2xi8>) -> vector<2xi8> {
  %c1 = arith.constant 1 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xi8> into memref<4xi8>
  %r = vector.load %flat[%c1] : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_load_across_rows(%m: memref<2x2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = vector.load %m[%c0, %c1] : memref<2x2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// That is still not what a transfer pads with.
// EXPECT: refuted
func.func @src_load_for_padding(%m: memref<2x2xi8>, %p: i8) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = vector.transfer_read %m[%c0, %c1], %p : memref<2x2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_load_for_padding(%m: memref<2x2xi8>, %p: i8) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = vector.load %m[%c0, %c1] : memref<2x2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_load_of_higher_rank(%m: memref<i8>) -> vector<1xi8> {
  %r = vector.load %m[] : memref<i8>, vector<1xi8>
  return %r : vector<1xi8>
}
func.func @tgt_load_of_higher_rank(%m: memref<i8>) -> vector<1xi8> {
  %x = memref.load %m[] : memref<i8>
  %r = vector.broadcast %x : i8 to vector<1xi8>
  return %r : vector<1xi8>
}

// O19 does not excuse a store past the end of a memref.
// EXPECT: refuted ub
func.func @src_store_overruns(%m: memref<1xi8>, %v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] : vector<2xi8>, memref<1xi8>
  return
}
func.func @tgt_store_overruns(%m: memref<1xi8>, %v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  vector.store %v, %m[%c0] : memref<1xi8>, vector<2xi8>
  return
}

// EXPECT: proved
func.func @src_write_as_masked_store(%m: memref<?xi8>, %i: index, %v: vector<2xi8>) {
  vector.transfer_write %v, %m[%i] : vector<2xi8>, memref<?xi8>
  return
}
func.func @tgt_write_as_masked_store(%m: memref<?xi8>, %i: index, %v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xi8>
  %left = arith.subi %n, %i : index
  %k = vector.create_mask %left : vector<2xi1>
  vector.maskedstore %m[%i], %k, %v : memref<?xi8>, vector<2xi1>, vector<2xi8>
  return
}

// EXPECT: refuted
func.func @src_write_mask_lost(%m: memref<2xi8>, %k: vector<2xi1>, %v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0], %k : vector<2xi8>, memref<2xi8>
  return
}
func.func @tgt_write_mask_lost(%m: memref<2xi8>, %k: vector<2xi1>, %v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] : vector<2xi8>, memref<2xi8>
  return
}

// A read gives back what was written only where both are in bounds.
// EXPECT: proved
func.func @src_forwarded(%t: tensor<?xi8>, %i: index, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  %w = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<2xi8>, tensor<?xi8>
  %r = vector.transfer_read %w[%i], %p : tensor<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_forwarded(%t: tensor<?xi8>, %i: index, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  return %v : vector<2xi8>
}

// EXPECT: refuted
func.func @src_forwarded_past_end(%t: tensor<?xi8>, %i: index, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  %w = vector.transfer_write %v, %t[%i] : vector<2xi8>, tensor<?xi8>
  %r = vector.transfer_read %w[%i], %p : tensor<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_forwarded_past_end(%t: tensor<?xi8>, %i: index, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  return %v : vector<2xi8>
}

// EXPECT: proved
func.func @src_written_back(%t: tensor<?xi8>, %i: index, %p: i8) -> tensor<?xi8> {
  %v = vector.transfer_read %t[%i], %p : tensor<?xi8>, vector<2xi8>
  %r = vector.transfer_write %v, %t[%i] : vector<2xi8>, tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @tgt_written_back(%t: tensor<?xi8>, %i: index, %p: i8) -> tensor<?xi8> {
  return %t : tensor<?xi8>
}

// EXPECT: refuted value
func.func @src_padding_written_back(%t: tensor<2xi8>, %p: i8, %k: vector<2xi1>) -> tensor<2xi8> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %t[%c0], %p, %k : tensor<2xi8>, vector<2xi8>
  %r = vector.transfer_write %v, %t[%c0] : vector<2xi8>, tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt_padding_written_back(%t: tensor<2xi8>, %p: i8, %k: vector<2xi1>) -> tensor<2xi8> {
  return %t : tensor<2xi8>
}

// EXPECT: proved
func.func @src_scalable_read(%m: memref<?xi8>, %i: index, %p: i8) -> vector<[2]xi8> {
  %r = vector.transfer_read %m[%i], %p {in_bounds = [true]} : memref<?xi8>, vector<[2]xi8>
  return %r : vector<[2]xi8>
}
func.func @tgt_scalable_read(%m: memref<?xi8>, %i: index, %p: i8) -> vector<[2]xi8> {
  %r = vector.load %m[%i] : memref<?xi8>, vector<[2]xi8>
  return %r : vector<[2]xi8>
}

// EXPECT: proved
func.func @src_scalable_write(%m: memref<?xi8>, %i: index, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  vector.transfer_write %v, %m[%i], %k {in_bounds = [true]} : vector<[2]xi8>, memref<?xi8>
  return
}
func.func @tgt_scalable_write(%m: memref<?xi8>, %i: index, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  vector.maskedstore %m[%i], %k, %v : memref<?xi8>, vector<[2]xi1>, vector<[2]xi8>
  return
}

// EXPECT: refuted
func.func @src_scalable_mask_lost(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0], %k : vector<[2]xi8>, memref<?xi8>
  return
}
func.func @tgt_scalable_mask_lost(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] : vector<[2]xi8>, memref<?xi8>
  return
}

// EXPECT: refuted ub
func.func @src_scalable_promise_added(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0], %k : vector<[2]xi8>, memref<?xi8>
  return
}
func.func @tgt_scalable_promise_added(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0], %k {in_bounds = [true]} : vector<[2]xi8>, memref<?xi8>
  return
}

// EXPECT: refuted ub
func.func @src_scalable_read_added(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  return
}
func.func @tgt_scalable_read_added(%m: memref<?xi8>, %v: vector<[2]xi8>, %k: vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  %k0 = vector.constant_mask [2] : vector<[2]xi1>
  %r = vector.maskedload %m[%c0], %k0, %v : memref<?xi8>, vector<[2]xi1>, vector<[2]xi8> into vector<[2]xi8>
  return
}

// `vscale` may be more than 1, so this vector may run past the end.
// EXPECT: refuted ub
func.func @src_scalable_seems_in_bounds(%m: memref<2xi8>, %p: i8) -> vector<[2]xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0], %p : memref<2xi8>, vector<[2]xi8>
  return %r : vector<[2]xi8>
}
func.func @tgt_scalable_seems_in_bounds(%m: memref<2xi8>, %p: i8) -> vector<[2]xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0], %p {in_bounds = [true]} : memref<2xi8>, vector<[2]xi8>
  return %r : vector<[2]xi8>
}

// EXPECT: proved
func.func @src_large_transposed(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<128x64xi8> {
  %r = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, false], permutation_map = affine_map<(a, b) -> (b, a)>} : memref<?x?xi8>, vector<128x64xi8>
  return %r : vector<128x64xi8>
}
func.func @tgt_large_transposed(%m: memref<?x?xi8>, %i: index, %p: i8) -> vector<128x64xi8> {
  %v = vector.transfer_read %m[%i, %i], %p {in_bounds = [false, true]} : memref<?x?xi8>, vector<64x128xi8>
  %r = vector.transpose %v, [1, 0] : vector<64x128xi8> to vector<128x64xi8>
  return %r : vector<128x64xi8>
}

// EXPECT: proved
func.func @src_vector_elements(%m: memref<?xvector<2xi8>>, %i: index) -> vector<2xi8> {
  %r = vector.load %m[%i] : memref<?xvector<2xi8>>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_vector_elements(%m: memref<?xvector<2xi8>>, %i: index) -> vector<2xi8> {
  %r = memref.load %m[%i] : memref<?xvector<2xi8>>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_type_cast(%m: memref<2x2xi8>) -> vector<2x2xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.load %m[%c0, %c0] : memref<2x2xi8>, vector<2x2xi8>
  return %r : vector<2x2xi8>
}
func.func @tgt_type_cast(%m: memref<2x2xi8>) -> vector<2x2xi8> {
  %one = vector.type_cast %m : memref<2x2xi8> to memref<vector<2x2xi8>>
  %r = memref.load %one[] : memref<vector<2x2xi8>>
  return %r : vector<2x2xi8>
}

// EXPECT: proved
func.func @src_gather_of_step(%m: memref<?xi8>, %i: index, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %s = vector.step : vector<2xindex>
  %r = vector.gather %m[%i] [%s], %k, %v : memref<?xi8>, vector<2xindex>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_gather_of_step(%m: memref<?xi8>, %i: index, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %r = vector.maskedload %m[%i], %k, %v : memref<?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// An offset is signed.
// EXPECT: proved
func.func @src_gather_backwards(%m: memref<2xi8>, %v: vector<1xi8>) -> vector<1xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.load %m[%c0] : memref<2xi8>, vector<1xi8>
  return %r : vector<1xi8>
}
func.func @tgt_gather_backwards(%m: memref<2xi8>, %v: vector<1xi8>) -> vector<1xi8> {
  %c1 = arith.constant 1 : index
  %k = vector.constant_mask [1] : vector<1xi1>
  %s = arith.constant dense<-1> : vector<1xi8>
  %r = vector.gather %m[%c1] [%s], %k, %v : memref<2xi8>, vector<1xi8>, vector<1xi1>, vector<1xi8> into vector<1xi8>
  return %r : vector<1xi8>
}

// The vectoriser gathers from a whole tensor by offsets in its last dimension.
// EXPECT: proved
func.func @src_gather_across_rows(%t: tensor<2x2xi8>, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = vector.transfer_read %t[%c1, %c0], %p : tensor<2x2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_gather_across_rows(%t: tensor<2x2xi8>, %p: i8, %v: vector<2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %k = vector.constant_mask [2] : vector<2xi1>
  %s = arith.constant dense<[2, 3]> : vector<2xindex>
  %r = vector.gather %t[%c0, %c0] [%s], %k, %v : tensor<2x2xi8>, vector<2xindex>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_scatter_of_step(%t: tensor<?xi8>, %i: index, %k: vector<2xi1>, %v: vector<2xi8>) -> tensor<?xi8> {
  %s = vector.step : vector<2xindex>
  %r = vector.scatter %t[%i] [%s], %k, %v : tensor<?xi8>, vector<2xindex>, vector<2xi1>, vector<2xi8> -> tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @tgt_scatter_of_step(%t: tensor<?xi8>, %i: index, %k: vector<2xi1>, %v: vector<2xi8>) -> tensor<?xi8> {
  %r = vector.transfer_write %v, %t[%i], %k : vector<2xi8>, tensor<?xi8>
  return %r : tensor<?xi8>
}

// EXPECT: refuted ub
func.func @src_scatter_twice(%m: memref<1xi8>, %x: i8) {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<1xi8>
  return
}
func.func @tgt_scatter_twice(%m: memref<1xi8>, %x: i8) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : i8 to vector<2xi8>
  %k = vector.constant_mask [2] : vector<2xi1>
  %s = arith.constant dense<0> : vector<2xindex>
  vector.scatter %m[%c0] [%s], %k, %v : memref<1xi8>, vector<2xindex>, vector<2xi1>, vector<2xi8>
  return
}

// Packing shows only where a bit that is set follows one that is not.
// EXPECT: proved
func.func @src_expand_prefix(%m: memref<?xi8>, %i: index, %n: index, %v: vector<2xi8>) -> vector<2xi8> {
  %k = vector.create_mask %n : vector<2xi1>
  %r = vector.expandload %m[%i], %k, %v : memref<?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_expand_prefix(%m: memref<?xi8>, %i: index, %n: index, %v: vector<2xi8>) -> vector<2xi8> {
  %k = vector.create_mask %n : vector<2xi1>
  %r = vector.maskedload %m[%i], %k, %v : memref<?xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: refuted value
func.func @src_expand(%m: memref<2xi8>, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.expandload %m[%c0], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_expand(%m: memref<2xi8>, %k: vector<2xi1>, %v: vector<2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.maskedload %m[%c0], %k, %v : memref<2xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_compress(%m: memref<?xi8>, %i: index, %v: vector<2xi8>) {
  %k = arith.constant dense<[false, true]> : vector<2xi1>
  vector.compressstore %m[%i], %k, %v : memref<?xi8>, vector<2xi1>, vector<2xi8>
  return
}
func.func @tgt_compress(%m: memref<?xi8>, %i: index, %v: vector<2xi8>) {
  %x = vector.extract %v[1] : i8 from vector<2xi8>
  memref.store %x, %m[%i] : memref<?xi8>
  return
}

// An alignment is a promise too, but the compiler may know why it holds.
// EXPECT: proved
func.func @src_alignment_dropped(%m: memref<?xi8>, %i: index) -> vector<2xi8> {
  %r = vector.load %m[%i] {alignment = 16} : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_alignment_dropped(%m: memref<?xi8>, %i: index) -> vector<2xi8> {
  %r = vector.load %m[%i] : memref<?xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: unknown
func.func @src_alignment_added(%m: memref<4xi8>) -> vector<2xi8> {
  %c1 = arith.constant 1 : index
  %r = vector.load %m[%c1] : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_alignment_added(%m: memref<4xi8>) -> vector<2xi8> {
  %c1 = arith.constant 1 : index
  %r = vector.load %m[%c1] {alignment = 16} : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}

// Printing sees values, and neither sees nor changes memory.
// EXPECT: proved
func.func @src_print_between(%m: memref<i8>, %x: i8) -> i8 {
  memref.store %x, %m[] : memref<i8>
  vector.print %x : i8
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}
func.func @tgt_print_between(%m: memref<i8>, %x: i8) -> i8 {
  memref.store %x, %m[] : memref<i8>
  vector.print %x : i8
  return %x : i8
}

// EXPECT: refuted
func.func @src_print_other(%x: i8, %y: i8) {
  vector.print %x : i8
  return
}
func.func @tgt_print_other(%x: i8, %y: i8) {
  vector.print %y : i8
  return
}

// Other prints may give the same text, so they are not held against a rewrite.
// EXPECT: unknown "the events differ"
func.func @src_print_other_string() {
  vector.print str "yes"
  return
}
func.func @tgt_print_other_string() {
  vector.print str "no"
  return
}
