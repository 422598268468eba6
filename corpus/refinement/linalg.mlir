// Structured ops on tensors.

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#out = affine_map<(i, j, k) -> (i, j)>
!v = tensor<?xi32>
!t = tensor<?x?xi32>
!u = tensor<?x?x?xi32>

// A named op is its generic form, at all sizes.
// EXPECT: proved
func.func @src_matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#lhs, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: i32, %y: i32, %s: i32):
    %p = arith.muli %x, %y : i32
    %n = arith.addi %s, %p : i32
    linalg.yield %n : i32
  } -> !t
  return %r : !t
}

// EXPECT: refuted
func.func @src_matmul_transposed(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_matmul_transposed(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i)>, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: i32, %y: i32, %s: i32):
    %p = arith.muli %x, %y : i32
    %n = arith.addi %s, %p : i32
    linalg.yield %n : i32
  } -> !t
  return %r : !t
}

// The region that a tool prints for a named op is not believed.
// EXPECT: unknown "linalg.add"
func.func @src_false_region(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.sub ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_false_region(%a: !t, %b: !t, %c: !t) -> !t {
  %r = "linalg.add"(%a, %b, %c) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i32, %y: i32, %o: i32):
    %d = arith.subi %x, %y : i32
    linalg.yield %d : i32
  }) : (!t, !t, !t) -> !t
  return %r : !t
}

// EXPECT: refuted
func.func @src_unsigned_cast(%a: tensor<?xi8>, %c: !v) -> !v {
  %r = linalg.copy ins(%a : tensor<?xi8>) outs(%c : !v) -> !v
  return %r : !v
}
func.func @tgt_unsigned_cast(%a: tensor<?xi8>, %c: !v) -> !v {
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<?xi8>) outs(%c : !v) -> !v
  return %r : !v
}

// EXPECT: refuted
func.func @src_stride_is_not_dilation(%a: !u, %b: !u, %c: !u) -> !u {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%a, %b : !u, !u) outs(%c : !u) -> !u
  return %r : !u
}
func.func @tgt_stride_is_not_dilation(%a: !u, %b: !u, %c: !u) -> !u {
  %r = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>} ins(%a, %b : !u, !u) outs(%c : !u) -> !u
  return %r : !u
}

// EXPECT: proved
func.func @src_fusion(%a: !t, %b: !t, %c: !t) -> !t {
  %t = linalg.transpose ins(%a : !t) outs(%c : !t) permutation = [1, 0]
  %r = linalg.add ins(%t, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_fusion(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#ji, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  } -> !t
  return %r : !t
}

// Sizes that disagree with the maps are UB, so a copy may be dropped but not added.
// EXPECT: proved
func.func @src_drop_copy(%a: !v, %b: !v) -> !v {
  %r = linalg.copy ins(%a : !v) outs(%b : !v) -> !v
  return %r : !v
}
func.func @tgt_drop_copy(%a: !v, %b: !v) -> !v {
  return %a : !v
}

// EXPECT: refuted ub
func.func @src_add_copy(%a: !v, %b: !v) -> !v {
  return %a : !v
}
func.func @tgt_add_copy(%a: !v, %b: !v) -> !v {
  %r = linalg.copy ins(%a : !v) outs(%b : !v) -> !v
  return %r : !v
}

// A window may not leave its input, even if nothing uses the result.
// EXPECT: refuted ub
func.func @src_window(%a: !v, %b: !v) -> !v {
  return %a : !v
}
func.func @tgt_window(%a: !v, %b: !v) -> !v {
  %r = linalg.conv_1d ins(%a, %b : !v, !v) outs(%a : !v) -> !v
  return %a : !v
}

// UB in a body happens only if there is an iteration.
// EXPECT: proved
func.func @src_no_iteration(%a: tensor<0xi32>) -> tensor<0xi32> {
  return %a : tensor<0xi32>
}
func.func @tgt_no_iteration(%a: tensor<0xi32>) -> tensor<0xi32> {
  %r = linalg.div ins(%a, %a : tensor<0xi32>, tensor<0xi32>) outs(%a : tensor<0xi32>) -> tensor<0xi32>
  return %r : tensor<0xi32>
}

// EXPECT: refuted ub
func.func @src_body_divides(%a: !v) -> !v {
  return %a : !v
}
func.func @tgt_body_divides(%a: !v) -> !v {
  %r = linalg.div ins(%a, %a : !v, !v) outs(%a : !v) -> !v
  return %a : !v
}

// A reduction of one step is that step.
// EXPECT: proved
func.func @src_unit_reduction(%a: tensor<?x1xi32>, %c: !v) -> !v {
  %r = linalg.reduce { arith.subi } ins(%a : tensor<?x1xi32>) outs(%c : !v) dimensions = [1]
  return %r : !v
}
func.func @tgt_unit_reduction(%a: tensor<?x1xi32>, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, 0)>, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<?x1xi32>) outs(%c : !v) {
  ^bb0(%x: i32, %o: i32):
    %d = arith.subi %o, %x : i32
    linalg.yield %d : i32
  } -> !v
  return %r : !v
}

// Outputs accumulate together: the position of the maximum needs the maximum so far.
// EXPECT: proved
func.func @src_argmax(%a: !t, %m: !v, %at: !v) -> !v {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !t) outs(%m, %at : !v, !v) {
  ^bb0(%x: i32, %best: i32, %old: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sgt, %x, %best : i32
    %max = arith.maxsi %x, %best : i32
    %new = arith.select %wins, %here, %old : i32
    linalg.yield %max, %new : i32, i32
  } -> (!v, !v)
  return %r#1 : !v
}
func.func @tgt_argmax(%a: !t, %m: !v, %at: !v) -> !v {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !t) outs(%m, %at : !v, !v) {
  ^bb0(%x: i32, %best: i32, %old: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi slt, %best, %x : i32
    %max = arith.maxsi %x, %best : i32
    %new = arith.select %wins, %here, %old : i32
    linalg.yield %max, %new : i32, i32
  } -> (!v, !v)
  return %r#1 : !v
}

// EXPECT: refuted
func.func @src_argmax_tie(%a: !t, %m: !v, %at: !v) -> !v {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !t) outs(%m, %at : !v, !v) {
  ^bb0(%x: i32, %best: i32, %old: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sgt, %x, %best : i32
    %max = arith.maxsi %x, %best : i32
    %new = arith.select %wins, %here, %old : i32
    linalg.yield %max, %new : i32, i32
  } -> (!v, !v)
  return %r#1 : !v
}
func.func @tgt_argmax_tie(%a: !t, %m: !v, %at: !v) -> !v {
  %r:2 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !t) outs(%m, %at : !v, !v) {
  ^bb0(%x: i32, %best: i32, %old: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi sge, %x, %best : i32
    %max = arith.maxsi %x, %best : i32
    %new = arith.select %wins, %here, %old : i32
    linalg.yield %max, %new : i32, i32
  } -> (!v, !v)
  return %r#1 : !v
}

// An output's map may add loops up. Each element then takes the iterations that reach it.
// EXPECT: proved
func.func @src_scatter() -> tensor<3xi32> {
  %a = arith.constant dense<[[1, 2], [4, 8]]> : tensor<2x2xi32>
  %c = arith.constant dense<16> : tensor<3xi32>
  %r = linalg.generic {indexing_maps = [#ij, affine_map<(i, j) -> (i + j)>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<2x2xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %o: i32):
    %s = arith.addi %o, %x : i32
    linalg.yield %s : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
func.func @tgt_scatter() -> tensor<3xi32> {
  %r = arith.constant dense<[17, 22, 24]> : tensor<3xi32>
  return %r : tensor<3xi32>
}

// Elements that no iteration writes are kept.
// EXPECT: disputed "O22"
func.func @src_diagonal(%a: tensor<2xi32>, %m: tensor<2x2xi32>, %n: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%m : tensor<2x2xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
func.func @tgt_diagonal(%a: tensor<2xi32>, %m: tensor<2x2xi32>, %n: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%n : tensor<2x2xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// A parallel loop whose iterations write one element races.
// EXPECT: disputed "O21"
func.func @src_race(%a: !t, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !t) outs(%c : !v) {
  ^bb0(%x: i32, %o: i32):
    %s = arith.addi %o, %x : i32
    linalg.yield %s : i32
  } -> !v
  return %r : !v
}
func.func @tgt_race(%a: !t, %c: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#ij, #row], iterator_types = ["parallel", "parallel"]}
      ins(%a : !t) outs(%c : !v) {
  ^bb0(%x: i32, %o: i32):
    %s = arith.addi %o, %x : i32
    linalg.yield %s : i32
  } -> !v
  return %r : !v
}

// EXPECT: disputed "O21"
func.func @src_scatter_race(%a: tensor<2x2xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [#ij, affine_map<(i, j) -> (i + j)>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<2x2xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
func.func @tgt_scatter_race(%a: tensor<2x2xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [#ij, affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<2x2xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// Iterations that write apart do not.
// EXPECT: proved
func.func @src_strided_write(%a: tensor<2xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i * 2)>], iterator_types = ["reduction"]}
      ins(%a : tensor<2xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
func.func @tgt_strided_write(%a: tensor<2xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %x : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// EXPECT: proved
func.func @src_pack_layout(%d: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %pad = arith.constant 9 : i32
  %r = linalg.pack %a padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %d : tensor<2x3xi32> -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}
func.func @tgt_pack_layout(%d: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %r = arith.constant dense<[[[1, 2], [4, 5]], [[3, 9], [6, 9]]]> : tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

// EXPECT: proved
func.func @src_unpack_of_pack(%a: !v, %d: tensor<?x4xi32>, %pad: i32) -> !v {
  %p = linalg.pack %a padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [4] into %d : !v -> tensor<?x4xi32>
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<?x4xi32> -> !v
  return %r : !v
}
func.func @tgt_unpack_of_pack(%a: !v, %d: tensor<?x4xi32>, %pad: i32) -> !v {
  return %a : !v
}

// A spare tile is UB, so both destinations have the same size.
// EXPECT: proved
func.func @src_pack_of_unpack(%p: tensor<?x1xi32>, %a: tensor<1xi32>, %d: tensor<?x1xi32>) -> tensor<?x1xi32> {
  %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [1] into %a : tensor<?x1xi32> -> tensor<1xi32>
  %r = linalg.pack %u inner_dims_pos = [0] inner_tiles = [1] into %d : tensor<1xi32> -> tensor<?x1xi32>
  return %r : tensor<?x1xi32>
}
func.func @tgt_pack_of_unpack(%p: tensor<?x1xi32>, %a: tensor<1xi32>, %d: tensor<?x1xi32>) -> tensor<?x1xi32> {
  return %p : tensor<?x1xi32>
}

// Without a padding value, an incomplete tile is UB.
// EXPECT: refuted ub
func.func @src_padding_dropped(%a: !v, %d: tensor<?x4xi32>, %pad: i32) -> tensor<?x4xi32> {
  %r = linalg.pack %a padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [4] into %d : !v -> tensor<?x4xi32>
  return %r : tensor<?x4xi32>
}
func.func @tgt_padding_dropped(%a: !v, %d: tensor<?x4xi32>, %pad: i32) -> tensor<?x4xi32> {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %d : !v -> tensor<?x4xi32>
  return %r : tensor<?x4xi32>
}

// Loops may be collapsed, as long as all steps keep their order.
// EXPECT: proved
func.func @src_collapsed(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce ins(%a : tensor<60x90xi32>) outs(%c : tensor<i32>) dimensions = [0, 1] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}
func.func @tgt_collapsed(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %v = tensor.collapse_shape %a [[0, 1]] : tensor<60x90xi32> into tensor<5400xi32>
  %r = linalg.reduce ins(%v : tensor<5400xi32>) outs(%c : tensor<i32>) dimensions = [0] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}

// EXPECT: refuted
func.func @src_collapsed_by_columns(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce ins(%a : tensor<60x90xi32>) outs(%c : tensor<i32>) dimensions = [0, 1] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}
func.func @tgt_collapsed_by_columns(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %e = tensor.empty() : tensor<90x60xi32>
  %t = linalg.transpose ins(%a : tensor<60x90xi32>) outs(%e : tensor<90x60xi32>) permutation = [1, 0]
  %v = tensor.collapse_shape %t [[0, 1]] : tensor<90x60xi32> into tensor<5400xi32>
  %r = linalg.reduce ins(%v : tensor<5400xi32>) outs(%c : tensor<i32>) dimensions = [0] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}

// EXPECT: refuted
func.func @src_collapsed_and_cut(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce ins(%a : tensor<60x90xi32>) outs(%c : tensor<i32>) dimensions = [0, 1] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}
func.func @tgt_collapsed_and_cut(%a: tensor<60x90xi32>, %c: tensor<i32>) -> tensor<i32> {
  %all = tensor.collapse_shape %a [[0, 1]] : tensor<60x90xi32> into tensor<5400xi32>
  %v = tensor.extract_slice %all[0] [5399] [1] : tensor<5400xi32> to tensor<5399xi32>
  %r = linalg.reduce ins(%v : tensor<5399xi32>) outs(%c : tensor<i32>) dimensions = [0] (%x: i32, %s: i32) {
    %d = arith.subi %x, %s : i32
    linalg.yield %d : i32
  }
  return %r : tensor<i32>
}
