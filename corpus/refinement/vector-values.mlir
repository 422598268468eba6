// Masks, slices, reductions and contractions, on fixed and scalable vectors.

// A bound is signed, and may be past the end.
// EXPECT: proved
func.func @src_mask_bounds() -> vector<2x2xi1> {
  %r = vector.constant_mask [2, 1] : vector<2x2xi1>
  return %r : vector<2x2xi1>
}
func.func @tgt_mask_bounds() -> vector<2x2xi1> {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r = vector.create_mask %c9, %c1 : vector<2x2xi1>
  return %r : vector<2x2xi1>
}

// EXPECT: proved
func.func @src_mask_negative() -> vector<2xi1> {
  %r = arith.constant dense<false> : vector<2xi1>
  return %r : vector<2xi1>
}
func.func @tgt_mask_negative() -> vector<2xi1> {
  %n = arith.constant -1 : index
  %r = vector.create_mask %n : vector<2xi1>
  return %r : vector<2xi1>
}

// EXPECT: proved
func.func @src_mask_scaled() -> vector<[2]xi1> {
  %r = vector.constant_mask [2] : vector<[2]xi1>
  return %r : vector<[2]xi1>
}
func.func @tgt_mask_scaled() -> vector<[2]xi1> {
  %c2 = arith.constant 2 : index
  %vscale = vector.vscale
  %n = arith.muli %vscale, %c2 : index
  %r = vector.create_mask %n : vector<[2]xi1>
  return %r : vector<[2]xi1>
}

// EXPECT: refuted value
func.func @src_mask_not_scaled() -> vector<[2]xi1> {
  %r = vector.constant_mask [2] : vector<[2]xi1>
  return %r : vector<[2]xi1>
}
func.func @tgt_mask_not_scaled() -> vector<[2]xi1> {
  %c2 = arith.constant 2 : index
  %r = vector.create_mask %c2 : vector<[2]xi1>
  return %r : vector<[2]xi1>
}

// EXPECT: proved
func.func @src_vscale_positive() -> i1 {
  %c0 = arith.constant 0 : index
  %vscale = vector.vscale
  %r = arith.cmpi sgt, %vscale, %c0 : index
  return %r : i1
}
func.func @tgt_vscale_positive() -> i1 {
  %r = arith.constant true
  return %r : i1
}

// EXPECT: proved
func.func @src_step_wraps() -> i8 {
  %s = vector.step : vector<258xi8>
  %r = vector.extract %s[257] : i8 from vector<258xi8>
  return %r : i8
}
func.func @tgt_step_wraps() -> i8 {
  %r = arith.constant 1 : i8
  return %r : i8
}

// EXPECT: proved
func.func @src_slice(%v: vector<4xi8>) -> vector<2xi8> {
  %r = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_slice(%v: vector<4xi8>) -> vector<2xi8> {
  %r = vector.shuffle %v, %v [1, 2] : vector<4xi8>, vector<4xi8>
  return %r : vector<2xi8>
}

// EXPECT: refuted value
func.func @src_slice_moved(%v: vector<4xi8>) -> vector<2xi8> {
  %r = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_slice_moved(%v: vector<4xi8>) -> vector<2xi8> {
  %r = vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]} : vector<4xi8> to vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_slice_of_lower_rank(%v: vector<[2]xi8>, %w: vector<3x[2]xi8>) -> vector<3x[2]xi8> {
  %r = vector.insert_strided_slice %v, %w {offsets = [1, 0], strides = [1]} : vector<[2]xi8> into vector<3x[2]xi8>
  return %r : vector<3x[2]xi8>
}
func.func @tgt_slice_of_lower_rank(%v: vector<[2]xi8>, %w: vector<3x[2]xi8>) -> vector<3x[2]xi8> {
  %r = vector.insert %v, %w [1] : vector<[2]xi8> into vector<3x[2]xi8>
  return %r : vector<3x[2]xi8>
}

// EXPECT: proved
func.func @src_interleave(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<4xi8> {
  %r = vector.interleave %a, %b : vector<2xi8> -> vector<4xi8>
  return %r : vector<4xi8>
}
func.func @tgt_interleave(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<4xi8> {
  %r = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi8>, vector<2xi8>
  return %r : vector<4xi8>
}

// EXPECT: proved
func.func @src_deinterleave(%v: vector<[4]xi8>) -> vector<[4]xi8> {
  %a, %b = vector.deinterleave %v : vector<[4]xi8> -> vector<[2]xi8>
  %r = vector.interleave %a, %b : vector<[2]xi8> -> vector<[4]xi8>
  return %r : vector<[4]xi8>
}
func.func @tgt_deinterleave(%v: vector<[4]xi8>) -> vector<[4]xi8> {
  return %v : vector<[4]xi8>
}

// EXPECT: refuted value
func.func @src_deinterleave_swapped(%v: vector<[4]xi8>) -> vector<[4]xi8> {
  %a, %b = vector.deinterleave %v : vector<[4]xi8> -> vector<[2]xi8>
  %r = vector.interleave %b, %a : vector<[2]xi8> -> vector<[4]xi8>
  return %r : vector<[4]xi8>
}
func.func @tgt_deinterleave_swapped(%v: vector<[4]xi8>) -> vector<[4]xi8> {
  return %v : vector<[4]xi8>
}

// The position of a scalable part is scaled.
// EXPECT: proved
func.func @src_scalable_halves(%a: vector<[2]xi8>, %v: vector<[4]xi8>) -> vector<[2]xi8> {
  %w = vector.scalable.insert %a, %v[2] : vector<[2]xi8> into vector<[4]xi8>
  %r = vector.scalable.extract %w[0] : vector<[2]xi8> from vector<[4]xi8>
  return %r : vector<[2]xi8>
}
func.func @tgt_scalable_halves(%a: vector<[2]xi8>, %v: vector<[4]xi8>) -> vector<[2]xi8> {
  %r = vector.scalable.extract %v[0] : vector<[2]xi8> from vector<[4]xi8>
  return %r : vector<[2]xi8>
}

// EXPECT: refuted poison
func.func @src_scalable_overrun(%a: vector<4xi8>, %v: vector<[2]xi8>) -> vector<4xi8> {
  return %a : vector<4xi8>
}
func.func @tgt_scalable_overrun(%a: vector<4xi8>, %v: vector<[2]xi8>) -> vector<4xi8> {
  %w = vector.scalable.insert %a, %v[0] : vector<4xi8> into vector<[2]xi8>
  %r = vector.scalable.extract %w[0] : vector<4xi8> from vector<[2]xi8>
  return %r : vector<4xi8>
}

// EXPECT: proved
func.func @src_scalable_transposes(%v: vector<[2]x3xi8>) -> vector<[2]x3xi8> {
  %t = vector.transpose %v, [1, 0] : vector<[2]x3xi8> to vector<3x[2]xi8>
  %r = vector.transpose %t, [1, 0] : vector<3x[2]xi8> to vector<[2]x3xi8>
  return %r : vector<[2]x3xi8>
}
func.func @tgt_scalable_transposes(%v: vector<[2]x3xi8>) -> vector<[2]x3xi8> {
  return %v : vector<[2]x3xi8>
}

// EXPECT: proved
func.func @src_scalable_shape_cast(%v: vector<[2]xi8>) -> vector<1x[2]xi8> {
  %r = vector.shape_cast %v : vector<[2]xi8> to vector<1x[2]xi8>
  return %r : vector<1x[2]xi8>
}
func.func @tgt_scalable_shape_cast(%v: vector<[2]xi8>) -> vector<1x[2]xi8> {
  %r = vector.broadcast %v : vector<[2]xi8> to vector<1x[2]xi8>
  return %r : vector<1x[2]xi8>
}

// EXPECT: proved
func.func @src_scalable_bitcasts(%v: vector<[2]xi16>) -> vector<[2]xi16> {
  %b = vector.bitcast %v : vector<[2]xi16> to vector<[4]xi8>
  %r = vector.bitcast %b : vector<[4]xi8> to vector<[2]xi16>
  return %r : vector<[2]xi16>
}
func.func @tgt_scalable_bitcasts(%v: vector<[2]xi16>) -> vector<[2]xi16> {
  return %v : vector<[2]xi16>
}

// EXPECT: refuted value
func.func @src_large_transpose(%v: vector<128x128xi8>) -> vector<128x128xi8> {
  %r = vector.transpose %v, [1, 0] : vector<128x128xi8> to vector<128x128xi8>
  return %r : vector<128x128xi8>
}
func.func @tgt_large_transpose(%v: vector<128x128xi8>) -> vector<128x128xi8> {
  return %v : vector<128x128xi8>
}

// A pointer in a vector has no model, so its offset must not be overlooked.
// EXPECT: unknown
func.func @src_pointers(%p: !llvm.ptr, %q: !llvm.ptr) -> !llvm.ptr {
  %v = vector.from_elements %p : vector<1x!llvm.ptr>
  %r = vector.extract %v[0] : !llvm.ptr from vector<1x!llvm.ptr>
  return %r : !llvm.ptr
}
func.func @tgt_pointers(%p: !llvm.ptr, %q: !llvm.ptr) -> !llvm.ptr {
  %v = vector.broadcast %q : !llvm.ptr to vector<1x!llvm.ptr>
  %r = vector.to_elements %v : vector<1x!llvm.ptr>
  return %r : !llvm.ptr
}

// EXPECT: proved
func.func @src_retired(%x: i8, %v: vector<2xi8>, %i: i32) -> i8 {
  %w = vector.insertelement %x, %v[%i : i32] : vector<2xi8>
  %r = vector.extractelement %w[%i : i32] : vector<2xi8>
  return %r : i8
}
func.func @tgt_retired(%x: i8, %v: vector<2xi8>, %i: i32) -> i8 {
  %s = vector.splat %x : vector<2xi8>
  %r = vector.extract %s[1] : i8 from vector<2xi8>
  return %r : i8
}

// An element that is masked off takes no part.
// EXPECT: proved
func.func @src_masked_sum(%v: vector<2xi8>, %k: vector<2xi1>, %c: i8) -> i8 {
  %r = vector.mask %k { vector.reduction <add>, %v, %c : vector<2xi8> into i8 } : vector<2xi1> -> i8
  return %r : i8
}
func.func @tgt_masked_sum(%v: vector<2xi8>, %k: vector<2xi1>, %c: i8) -> i8 {
  %z = arith.constant dense<0> : vector<2xi8>
  %w = arith.select %k, %v, %z : vector<2xi1>, vector<2xi8>
  %r = vector.reduction <add>, %w, %c : vector<2xi8> into i8
  return %r : i8
}

// EXPECT: refuted value
func.func @src_masked_maximum(%v: vector<2xf32>, %k: vector<2xi1>) -> f32 {
  %r = vector.mask %k { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}
func.func @tgt_masked_maximum(%v: vector<2xf32>, %k: vector<2xi1>) -> f32 {
  %z = arith.constant dense<0.0> : vector<2xf32>
  %w = arith.select %k, %v, %z : vector<2xi1>, vector<2xf32>
  %r = vector.reduction <maximumf>, %w : vector<2xf32> into f32
  return %r : f32
}

// MLIR drops this mask, and its documents do not say whether it may.
// EXPECT: unknown "masked off"
func.func @src_all_masked_off(%v: vector<1xi8>, %k: vector<1xi1>) -> i8 {
  %r = vector.mask %k { vector.reduction <add>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %r : i8
}
func.func @tgt_all_masked_off(%v: vector<1xi8>, %k: vector<1xi1>) -> i8 {
  %r = vector.extract %v[0] : i8 from vector<1xi8>
  return %r : i8
}

// EXPECT: proved
func.func @src_scalable_reduction(%v: vector<[2]xi8>, %c: i8) -> i8 {
  %r = vector.reduction <xor>, %v, %c : vector<[2]xi8> into i8
  return %r : i8
}
func.func @tgt_scalable_reduction(%v: vector<[2]xi8>, %c: i8) -> i8 {
  %r = vector.multi_reduction <xor>, %v, %c [0] : vector<[2]xi8> to i8
  return %r : i8
}

// Floats are added in order. Another order is disputed (O20), and a lost term is wrong.
// EXPECT: proved
func.func @src_sum_in_order(%v: vector<2xf32>, %c: f32) -> f32 {
  %r = vector.reduction <add>, %v, %c : vector<2xf32> into f32
  return %r : f32
}
func.func @tgt_sum_in_order(%v: vector<2xf32>, %c: f32) -> f32 {
  %x0 = vector.extract %v[0] : f32 from vector<2xf32>
  %x1 = vector.extract %v[1] : f32 from vector<2xf32>
  %s = arith.addf %c, %x0 : f32
  %r = arith.addf %s, %x1 : f32
  return %r : f32
}

// EXPECT: disputed "O20"
func.func @src_sum_reordered(%v: vector<2xf8E4M3>, %c: f8E4M3) -> f8E4M3 {
  %r = vector.reduction <add>, %v, %c : vector<2xf8E4M3> into f8E4M3
  return %r : f8E4M3
}
func.func @tgt_sum_reordered(%v: vector<2xf8E4M3>, %c: f8E4M3) -> f8E4M3 {
  %x0 = vector.extract %v[0] : f8E4M3 from vector<2xf8E4M3>
  %x1 = vector.extract %v[1] : f8E4M3 from vector<2xf8E4M3>
  %s = arith.addf %c, %x1 : f8E4M3
  %r = arith.addf %s, %x0 : f8E4M3
  return %r : f8E4M3
}

// EXPECT: refuted value
func.func @src_sum_loses_term(%v: vector<2xf32>, %c: f32) -> f32 {
  %r = vector.reduction <add>, %v, %c : vector<2xf32> into f32
  return %r : f32
}
func.func @tgt_sum_loses_term(%v: vector<2xf32>, %c: f32) -> f32 {
  %x0 = vector.extract %v[0] : f32 from vector<2xf32>
  %x1 = vector.extract %v[1] : f32 from vector<2xf32>
  %r = arith.addf %c, %x0 : f32
  return %r : f32
}

// EXPECT: proved
func.func @src_dimensions(%v: vector<2x2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <maxsi>, %v, %c [0] : vector<2x2xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_dimensions(%v: vector<2x2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %x0 = vector.extract %v[0] : vector<2xi8> from vector<2x2xi8>
  %x1 = vector.extract %v[1] : vector<2xi8> from vector<2x2xi8>
  %s = arith.maxsi %c, %x0 : vector<2xi8>
  %r = arith.maxsi %s, %x1 : vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: refuted value
func.func @src_other_dimension(%v: vector<2x2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %c [0] : vector<2x2xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_other_dimension(%v: vector<2x2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %c [1] : vector<2x2xi8> to vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_contract_as_outer_products(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.contract {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x2xi8>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_contract_as_outer_products(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %x0 = vector.extract %a[0] : vector<2xi8> from vector<2x2xi8>
  %x1 = vector.extract %a[1] : vector<2xi8> from vector<2x2xi8>
  %y0 = vector.extract %b[0] : i8 from vector<2xi8>
  %y1 = vector.extract %b[1] : i8 from vector<2xi8>
  %s = vector.outerproduct %x0, %y0, %c : vector<2xi8>, i8
  %r = vector.outerproduct %x1, %y1, %s : vector<2xi8>, i8
  return %r : vector<2xi8>
}

// EXPECT: refuted value
func.func @src_contract_transposed(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.contract {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x2xi8>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_contract_transposed(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>) -> vector<2xi8> {
  %r = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x2xi8>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}

// EXPECT: proved
func.func @src_contract_unit_batch(%a: vector<1x2xi8>, %b: vector<1x2xi8>, %c: i8) -> i8 {
  %r = vector.contract {indexing_maps = [affine_map<(b, k) -> (b, k)>, affine_map<(b, k) -> (b, k)>, affine_map<(b, k) -> ()>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<1x2xi8>, vector<1x2xi8> into i8
  return %r : i8
}
func.func @tgt_contract_unit_batch(%a: vector<1x2xi8>, %b: vector<1x2xi8>, %c: i8) -> i8 {
  %p = arith.muli %a, %b : vector<1x2xi8>
  %r = vector.multi_reduction <add>, %p, %c [0, 1] : vector<1x2xi8> to i8
  return %r : i8
}

// A large contraction is run as a loop.
// EXPECT: refuted
func.func @src_contract_large(%a: vector<17x17xi8>, %b: vector<17x17xi8>, %c: vector<17x17xi8>) -> vector<17x17xi8> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<17x17xi8>, vector<17x17xi8> into vector<17x17xi8>
  return %r : vector<17x17xi8>
}
func.func @tgt_contract_large(%a: vector<17x17xi8>, %b: vector<17x17xi8>, %c: vector<17x17xi8>) -> vector<17x17xi8> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<17x17xi8>, vector<17x17xi8> into vector<17x17xi8>
  return %r : vector<17x17xi8>
}

// The mask of a contraction has a bit for each iteration.
// EXPECT: proved
func.func @src_contract_masked(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>, %k: vector<2x2xi1>) -> vector<2xi8> {
  %r = vector.mask %k { vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x2xi8>, vector<2xi8> into vector<2xi8> } : vector<2x2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}
func.func @tgt_contract_masked(%a: vector<2x2xi8>, %b: vector<2xi8>, %c: vector<2xi8>, %k: vector<2x2xi1>) -> vector<2xi8> {
  %w = vector.broadcast %b : vector<2xi8> to vector<2x2xi8>
  %p = arith.muli %a, %w : vector<2x2xi8>
  %r = vector.mask %k { vector.multi_reduction <add>, %p, %c [1] : vector<2x2xi8> to vector<2xi8> } : vector<2x2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}

// Narrow integers are extended by their sign.
// EXPECT: proved
func.func @src_contract_extsi(%a: vector<2xi4>, %b: vector<2xi4>, %c: i8) -> i8 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<2xi4>, vector<2xi4> into i8
  return %r : i8
}
func.func @tgt_contract_extsi(%a: vector<2xi4>, %b: vector<2xi4>, %c: i8) -> i8 {
  %x = arith.extsi %a : vector<2xi4> to vector<2xi8>
  %y = arith.extsi %b : vector<2xi4> to vector<2xi8>
  %p = arith.muli %x, %y : vector<2xi8>
  %r = vector.reduction <add>, %p, %c : vector<2xi8> into i8
  return %r : i8
}

// EXPECT: refuted value
func.func @src_contract_extui(%a: vector<2xi4>, %b: vector<2xi4>, %c: i8) -> i8 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<2xi4>, vector<2xi4> into i8
  return %r : i8
}
func.func @tgt_contract_extui(%a: vector<2xi4>, %b: vector<2xi4>, %c: i8) -> i8 {
  %x = arith.extui %a : vector<2xi4> to vector<2xi8>
  %y = arith.extui %b : vector<2xi4> to vector<2xi8>
  %p = arith.muli %x, %y : vector<2xi8>
  %r = vector.reduction <add>, %p, %c : vector<2xi8> into i8
  return %r : i8
}

// An outer product is fused, which a contraction may be (O20).
// EXPECT: proved
func.func @src_outer_product_fused(%a: vector<2xf32>, %b: f32, %c: vector<2xf32>) -> vector<2xf32> {
  %r = vector.outerproduct %a, %b, %c : vector<2xf32>, f32
  return %r : vector<2xf32>
}
func.func @tgt_outer_product_fused(%a: vector<2xf32>, %b: f32, %c: vector<2xf32>) -> vector<2xf32> {
  %w = vector.broadcast %b : f32 to vector<2xf32>
  %r = vector.fma %a, %w, %c : vector<2xf32>
  return %r : vector<2xf32>
}

// EXPECT: refuted value
func.func @src_fma_unfused(%a: vector<2xf32>, %b: vector<2xf32>, %c: vector<2xf32>) -> vector<2xf32> {
  %r = vector.fma %a, %b, %c : vector<2xf32>
  return %r : vector<2xf32>
}
func.func @tgt_fma_unfused(%a: vector<2xf32>, %b: vector<2xf32>, %c: vector<2xf32>) -> vector<2xf32> {
  %p = arith.mulf %a, %b : vector<2xf32>
  %r = arith.addf %p, %c : vector<2xf32>
  return %r : vector<2xf32>
}

// EXPECT: disputed "O20"
func.func @src_contract_fused(%a: vector<1xf8E4M3>, %b: vector<1xf8E4M3>, %c: f8E4M3) -> f8E4M3 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<1xf8E4M3>, vector<1xf8E4M3> into f8E4M3
  return %r : f8E4M3
}
func.func @tgt_contract_fused(%a: vector<1xf8E4M3>, %b: vector<1xf8E4M3>, %c: f8E4M3) -> f8E4M3 {
  %x0 = vector.extract %a[0] : f8E4M3 from vector<1xf8E4M3>
  %y0 = vector.extract %b[0] : f8E4M3 from vector<1xf8E4M3>
  %r = math.fma %x0, %y0, %c : f8E4M3
  return %r : f8E4M3
}

// Only an exclusive scan starts from its initial value.
// EXPECT: proved
func.func @src_scan_inclusive(%v: vector<2xi8>, %c: vector<i8>) -> (vector<2xi8>, vector<i8>) {
  %r:2 = vector.scan <add>, %v, %c {inclusive = true, reduction_dim = 0} : vector<2xi8>, vector<i8>
  return %r#0, %r#1 : vector<2xi8>, vector<i8>
}
func.func @tgt_scan_inclusive(%v: vector<2xi8>, %c: vector<i8>) -> (vector<2xi8>, vector<i8>) {
  %x0 = vector.extract %v[0] : i8 from vector<2xi8>
  %x1 = vector.extract %v[1] : i8 from vector<2xi8>
  %s = arith.addi %x0, %x1 : i8
  %r = vector.from_elements %x0, %s : vector<2xi8>
  %last = vector.broadcast %s : i8 to vector<i8>
  return %r, %last : vector<2xi8>, vector<i8>
}

// EXPECT: proved
func.func @src_scan_exclusive(%v: vector<2xi8>, %c: vector<i8>) -> (vector<2xi8>, vector<i8>) {
  %r:2 = vector.scan <add>, %v, %c {inclusive = false, reduction_dim = 0} : vector<2xi8>, vector<i8>
  return %r#0, %r#1 : vector<2xi8>, vector<i8>
}
func.func @tgt_scan_exclusive(%v: vector<2xi8>, %c: vector<i8>) -> (vector<2xi8>, vector<i8>) {
  %x0 = vector.extract %v[0] : i8 from vector<2xi8>
  %x1 = vector.extract %v[1] : i8 from vector<2xi8>
  %start = vector.extract %c[] : i8 from vector<i8>
  %s = arith.addi %start, %x0 : i8
  %r = vector.from_elements %start, %s : vector<2xi8>
  %last = vector.broadcast %s : i8 to vector<i8>
  return %r, %last : vector<2xi8>, vector<i8>
}

// A constant mask spares the proof a choice that the interpreter still makes.
// EXPECT: refuted value
func.func @src_constant_mask(%v: vector<2xf32>) -> f32 {
  %m = arith.constant dense<[true, false]> : vector<2xi1>
  %r = vector.mask %m { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}
func.func @tgt_constant_mask(%v: vector<2xf32>) -> f32 {
  %m = arith.constant dense<[true, false]> : vector<2xi1>
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %kept = arith.select %m, %v, %zeros : vector<2xi1>, vector<2xf32>
  %r = vector.reduction <maximumf>, %kept : vector<2xf32> into f32
  return %r : f32
}

// A product of one element may be lowered to a multiplication, which chooses the bits of a NaN.
// EXPECT: proved
func.func @src_single_product(%v: vector<1xf32>) -> f32 {
  %r = vector.reduction <mul>, %v : vector<1xf32> into f32
  return %r : f32
}
func.func @tgt_single_product(%v: vector<1xf32>) -> f32 {
  %one = arith.constant 1.0 : f32
  %x = vector.extract %v[0] : f32 from vector<1xf32>
  %r = arith.mulf %one, %x : f32
  return %r : f32
}
