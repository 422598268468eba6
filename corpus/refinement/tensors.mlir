// The ops of the tensor dialect, and constants.

// EXPECT: proved
func.func @src_slice_of_slice(%t: tensor<?xi8>, %o: index, %m: index, %p: index, %n: index) -> tensor<?xi8> {
  %a = tensor.extract_slice %t[%o] [%m] [1] : tensor<?xi8> to tensor<?xi8>
  %b = tensor.extract_slice %a[%p] [%n] [1] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_slice_of_slice(%t: tensor<?xi8>, %o: index, %m: index, %p: index, %n: index) -> tensor<?xi8> {
  %q = affine.apply affine_map<()[o, p] -> (o + p)>()[%o, %p]
  %b = tensor.extract_slice %t[%q] [%n] [1] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}

// The inner offset counts in steps of the outer stride.
// EXPECT: refuted
func.func @src_unscaled_offset(%t: tensor<?xi8>, %o: index, %m: index, %p: index, %n: index) -> tensor<?xi8> {
  %a = tensor.extract_slice %t[%o] [%m] [2] : tensor<?xi8> to tensor<?xi8>
  %b = tensor.extract_slice %a[%p] [%n] [3] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_unscaled_offset(%t: tensor<?xi8>, %o: index, %m: index, %p: index, %n: index) -> tensor<?xi8> {
  %q = affine.apply affine_map<()[o, p] -> (o + p)>()[%o, %p]
  %b = tensor.extract_slice %t[%q] [%n] [6] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}

// EXPECT: proved
func.func @src_dropped_dimension(%t: tensor<?x?xi8>, %i: index, %j: index, %n: index) -> i8 {
  %row = tensor.extract_slice %t[%i, 0] [1, %n] [1, 1] : tensor<?x?xi8> to tensor<?xi8>
  %x = tensor.extract %row[%j] : tensor<?xi8>
  return %x : i8
}
func.func @tgt_dropped_dimension(%t: tensor<?x?xi8>, %i: index, %j: index, %n: index) -> i8 {
  %x = tensor.extract %t[%i, %j] : tensor<?x?xi8>
  return %x : i8
}

// EXPECT: proved
func.func @src_slice_read_back(%s: tensor<?xi8>, %t: tensor<?xi8>, %o: index, %n: index) -> tensor<?xi8> {
  %a = tensor.insert_slice %s into %t[%o] [%n] [2] : tensor<?xi8> into tensor<?xi8>
  %b = tensor.extract_slice %a[%o] [%n] [2] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_slice_read_back(%s: tensor<?xi8>, %t: tensor<?xi8>, %o: index, %n: index) -> tensor<?xi8> {
  return %s : tensor<?xi8>
}

// EXPECT: refuted value
func.func @src_insertion_stride(%s: tensor<?xi8>, %t: tensor<?xi8>, %o: index, %n: index) -> tensor<?xi8> {
  %a = tensor.insert_slice %s into %t[%o] [%n] [2] : tensor<?xi8> into tensor<?xi8>
  return %a : tensor<?xi8>
}
func.func @tgt_insertion_stride(%s: tensor<?xi8>, %t: tensor<?xi8>, %o: index, %n: index) -> tensor<?xi8> {
  %a = tensor.insert_slice %s into %t[%o] [%n] [1] : tensor<?xi8> into tensor<?xi8>
  return %a : tensor<?xi8>
}

// The two indices may be equal.
// EXPECT: refuted value
func.func @src_element_read_back(%t: tensor<?xi8>, %x: i8, %i: index, %j: index) -> i8 {
  %a = tensor.insert %x into %t[%i] : tensor<?xi8>
  %y = tensor.extract %a[%j] : tensor<?xi8>
  return %y : i8
}
func.func @tgt_element_read_back(%t: tensor<?xi8>, %x: i8, %i: index, %j: index) -> i8 {
  %y = tensor.extract %t[%j] : tensor<?xi8>
  return %y : i8
}

// EXPECT: proved
func.func @src_pad_of_pad(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %a = tensor.pad %t low[%l] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  %b = tensor.pad %a low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_pad_of_pad(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %c2 = arith.constant 2 : index
  %m = arith.addi %l, %c2 : index
  %b = tensor.pad %t low[%m] high[4] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}

// EXPECT: refuted value
func.func @src_pads_of_two_values(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %a = tensor.pad %t low[%l] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  %b = tensor.pad %a low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %y : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_pads_of_two_values(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %c2 = arith.constant 2 : index
  %m = arith.addi %l, %c2 : index
  %b = tensor.pad %t low[%m] high[4] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}

// EXPECT: proved
func.func @src_pad_as_insertion(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %a = tensor.pad %t low[%l] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %a : tensor<?xi8>
}
func.func @tgt_pad_as_insertion(%t: tensor<?xi8>, %x: i8, %y: i8, %l: index) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %m = arith.addi %n, %l : index
  %f = tensor.splat %x[%m] : tensor<?xi8>
  %a = tensor.insert_slice %t into %f[%l] [%n] [1] : tensor<?xi8> into tensor<?xi8>
  return %a : tensor<?xi8>
}

// EXPECT: proved
func.func @src_concat_taken_apart(%s: tensor<?xi8>, %t: tensor<?xi8>) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %c = tensor.concat dim(0) %s, %t : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  %m = tensor.dim %s, %c0 : tensor<?xi8>
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %b = tensor.extract_slice %c[%m] [%n] [1] : tensor<?xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}
func.func @tgt_concat_taken_apart(%s: tensor<?xi8>, %t: tensor<?xi8>) -> tensor<?xi8> {
  return %t : tensor<?xi8>
}

// EXPECT: refuted value
func.func @src_concat_order(%s: tensor<?xi8>, %t: tensor<?xi8>) -> tensor<?xi8> {
  %c = tensor.concat dim(0) %s, %t : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  return %c : tensor<?xi8>
}
func.func @tgt_concat_order(%s: tensor<?xi8>, %t: tensor<?xi8>) -> tensor<?xi8> {
  %c = tensor.concat dim(0) %t, %s : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  return %c : tensor<?xi8>
}

// EXPECT: proved
func.func @src_reshape_undone(%t: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %t, %c0 : tensor<?x?xi8>
  %n = tensor.dim %t, %c1 : tensor<?x?xi8>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %b = tensor.expand_shape %flat [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %b : tensor<?x?xi8>
}
func.func @tgt_reshape_undone(%t: tensor<?x?xi8>) -> tensor<?x?xi8> {
  return %t : tensor<?x?xi8>
}

// EXPECT: refuted
func.func @src_reshape_to_other_sizes(%t: tensor<?x?xi8>, %m: index, %n: index) -> tensor<?x?xi8> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %b = tensor.expand_shape %flat [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %b : tensor<?x?xi8>
}
func.func @tgt_reshape_to_other_sizes(%t: tensor<?x?xi8>, %m: index, %n: index) -> tensor<?x?xi8> {
  return %t : tensor<?x?xi8>
}

// A position that the program computes may have a column past the end of its row.
// EXPECT: refuted
func.func @src_position_with_a_large_column(%t: tensor<?x4xi8>, %i: index, %j: index) -> i8 {
  %c4 = arith.constant 4 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xi8> into tensor<?xi8>
  %start = arith.muli %i, %c4 : index
  %p = arith.addi %start, %j : index
  %x = tensor.extract %flat[%p] : tensor<?xi8>
  return %x : i8
}
func.func @tgt_position_with_a_large_column(%t: tensor<?x4xi8>, %i: index, %j: index) -> i8 {
  %x = tensor.extract %t[%i, %j] : tensor<?x4xi8>
  return %x : i8
}

// EXPECT: proved
func.func @src_reshape_by_operand(%t: tensor<4096x4096xi8>) -> tensor<16777216xi8> {
  %shape = arith.constant dense<16777216> : tensor<1xi32>
  %a = tensor.reshape %t(%shape) : (tensor<4096x4096xi8>, tensor<1xi32>) -> tensor<16777216xi8>
  return %a : tensor<16777216xi8>
}
func.func @tgt_reshape_by_operand(%t: tensor<4096x4096xi8>) -> tensor<16777216xi8> {
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<4096x4096xi8> into tensor<16777216xi8>
  return %a : tensor<16777216xi8>
}

// EXPECT: proved
func.func @src_cast_fixes_a_size(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %a = tensor.cast %t : tensor<?xi8> to tensor<3xi8>
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  return %n : index
}
func.func @tgt_cast_fixes_a_size(%t: tensor<?xi8>) -> index {
  %n = arith.constant 3 : index
  return %n : index
}

// EXPECT: refuted ub
func.func @src_new_cast(%t: tensor<?xi8>) -> tensor<?xi8> {
  return %t : tensor<?xi8>
}
func.func @tgt_new_cast(%t: tensor<?xi8>) -> tensor<?xi8> {
  %a = tensor.cast %t : tensor<?xi8> to tensor<3xi8>
  %b = tensor.cast %a : tensor<3xi8> to tensor<?xi8>
  return %b : tensor<?xi8>
}

// EXPECT: proved
func.func @src_through_unknown_rank(%t: tensor<?x?xi8>) -> (index, tensor<?x?xi8>) {
  %a = tensor.cast %t : tensor<?x?xi8> to tensor<*xi8>
  %rank = tensor.rank %a : tensor<*xi8>
  %b = tensor.cast %a : tensor<*xi8> to tensor<?x?xi8>
  return %rank, %b : index, tensor<?x?xi8>
}
func.func @tgt_through_unknown_rank(%t: tensor<?x?xi8>) -> (index, tensor<?x?xi8>) {
  %rank = arith.constant 2 : index
  return %rank, %t : index, tensor<?x?xi8>
}

// EXPECT: proved
func.func @src_generated_element(%n: index, %j: index) -> index {
  %t = tensor.generate %n {
  ^bb0(%i: index):
    %sum = arith.addi %i, %n : index
    tensor.yield %sum : index
  } : tensor<?xindex>
  %x = tensor.extract %t[%j] : tensor<?xindex>
  return %x : index
}
func.func @tgt_generated_element(%n: index, %j: index) -> index {
  %x = arith.addi %j, %n : index
  return %x : index
}

// EXPECT: proved
func.func @src_elements_in_row_major_order(%a: i8, %b: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = tensor.from_elements %a, %a, %b, %a : tensor<2x2xi8>
  %x = tensor.extract %t[%c1, %c0] : tensor<2x2xi8>
  return %x : i8
}
func.func @tgt_elements_in_row_major_order(%a: i8, %b: i8) -> i8 {
  return %b : i8
}

// EXPECT: proved
func.func @src_gathered_rows(%t: tensor<4x2xi8>) -> tensor<2x2xi8> {
  %rows = arith.constant dense<[[1], [3]]> : tensor<2x1xindex>
  %a = tensor.gather %t[%rows] gather_dims([0]) unique : (tensor<4x2xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>
  return %a : tensor<2x2xi8>
}
func.func @tgt_gathered_rows(%t: tensor<4x2xi8>) -> tensor<2x2xi8> {
  %a = tensor.extract_slice %t[1, 0] [2, 2] [2, 1] : tensor<4x2xi8> to tensor<2x2xi8>
  return %a : tensor<2x2xi8>
}

// EXPECT: proved
func.func @src_scattered_rows(%s: tensor<2x2xi8>, %t: tensor<4x2xi8>) -> tensor<4x2xi8> {
  %rows = arith.constant dense<[[1], [3]]> : tensor<2x1xindex>
  %a = tensor.scatter %s into %t[%rows] scatter_dims([0]) unique : (tensor<2x2xi8>, tensor<4x2xi8>, tensor<2x1xindex>) -> tensor<4x2xi8>
  return %a : tensor<4x2xi8>
}
func.func @tgt_scattered_rows(%s: tensor<2x2xi8>, %t: tensor<4x2xi8>) -> tensor<4x2xi8> {
  %a = tensor.insert_slice %s into %t[1, 0] [2, 2] [2, 1] : tensor<2x2xi8> into tensor<4x2xi8>
  return %a : tensor<4x2xi8>
}

// EXPECT: refuted ub
func.func @src_scattered_twice_to_one_row(%s: tensor<2x2xi8>, %t: tensor<4x2xi8>) -> tensor<4x2xi8> {
  %rows = arith.constant dense<[[1], [3]]> : tensor<2x1xindex>
  %a = tensor.scatter %s into %t[%rows] scatter_dims([0]) unique : (tensor<2x2xi8>, tensor<4x2xi8>, tensor<2x1xindex>) -> tensor<4x2xi8>
  return %a : tensor<4x2xi8>
}
func.func @tgt_scattered_twice_to_one_row(%s: tensor<2x2xi8>, %t: tensor<4x2xi8>) -> tensor<4x2xi8> {
  %rows = arith.constant dense<[[1], [1]]> : tensor<2x1xindex>
  %a = tensor.scatter %s into %t[%rows] scatter_dims([0]) unique : (tensor<2x2xi8>, tensor<4x2xi8>, tensor<2x1xindex>) -> tensor<4x2xi8>
  return %a : tensor<4x2xi8>
}

// EXPECT: proved
func.func @src_large_splat() -> tensor<4096x4096xi8> {
  %x = arith.constant 7 : i8
  %t = tensor.splat %x : tensor<4096x4096xi8>
  return %t : tensor<4096x4096xi8>
}
func.func @tgt_large_splat() -> tensor<4096x4096xi8> {
  %t = arith.constant dense<7> : tensor<4096x4096xi8>
  return %t : tensor<4096x4096xi8>
}

// EXPECT: proved
func.func @src_large_sparse_constant() -> tensor<4096x4096xi8> {
  %t = arith.constant sparse<[[1, 0]], [7]> : tensor<4096x4096xi8>
  return %t : tensor<4096x4096xi8>
}
func.func @tgt_large_sparse_constant() -> tensor<4096x4096xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 7 : i8
  %zeros = arith.constant dense<0> : tensor<4096x4096xi8>
  %t = tensor.insert %x into %zeros[%c1, %c0] : tensor<4096x4096xi8>
  return %t : tensor<4096x4096xi8>
}

// EXPECT: refuted value
func.func @src_transposed_sparse_constant() -> tensor<2x2xi8> {
  %t = arith.constant sparse<[[1, 0]], [7]> : tensor<2x2xi8>
  return %t : tensor<2x2xi8>
}
func.func @tgt_transposed_sparse_constant() -> tensor<2x2xi8> {
  %t = arith.constant dense<[[0, 7], [0, 0]]> : tensor<2x2xi8>
  return %t : tensor<2x2xi8>
}

// EXPECT: proved
func.func @src_empty_takes_any_contents(%t: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %e = tensor.empty() : tensor<2x2xi8>
  return %e : tensor<2x2xi8>
}
func.func @tgt_empty_takes_any_contents(%t: tensor<2x2xi8>) -> tensor<2x2xi8> {
  return %t : tensor<2x2xi8>
}

// EXPECT: refuted
func.func @src_contents_lost(%t: tensor<2x2xi8>) -> tensor<2x2xi8> {
  return %t : tensor<2x2xi8>
}
func.func @tgt_contents_lost(%t: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %e = tensor.empty() : tensor<2x2xi8>
  return %e : tensor<2x2xi8>
}

// EXPECT: disputed "O18"
func.func @src_empty_is_masked() -> tensor<2x2xi8> {
  %zeros = arith.constant dense<0> : tensor<2x2xi8>
  return %zeros : tensor<2x2xi8>
}
func.func @tgt_empty_is_masked() -> tensor<2x2xi8> {
  %zeros = arith.constant dense<0> : tensor<2x2xi8>
  %e = tensor.empty() : tensor<2x2xi8>
  %a = arith.andi %e, %zeros : tensor<2x2xi8>
  return %a : tensor<2x2xi8>
}

// EXPECT: disputed "O19"
func.func @src_speculated_read(%t: tensor<?xi8>, %i: index, %x: i8) -> i8 {
  return %x : i8
}
func.func @tgt_speculated_read(%t: tensor<?xi8>, %i: index, %x: i8) -> i8 {
  %unused = tensor.extract %t[%i] : tensor<?xi8>
  return %x : i8
}

// EXPECT: proved
func.func @src_gather_of_any_length(%t: tensor<?xi8>, %at: tensor<?x1xindex>) -> tensor<?xi8> {
  %a = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<?xi8>, tensor<?x1xindex>) -> tensor<?xi8>
  return %a : tensor<?xi8>
}
func.func @tgt_gather_of_any_length(%t: tensor<?xi8>, %at: tensor<?x1xindex>) -> tensor<?xi8> {
  %unused = arith.constant 0 : i8
  %a = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<?xi8>, tensor<?x1xindex>) -> tensor<?xi8>
  return %a : tensor<?xi8>
}

// Poison of two element types is read at one index.
// EXPECT: proved
func.func @src_two_poisons(%a: tensor<?xi8>, %b: tensor<?xi16>) -> (tensor<?xi8>, tensor<?xi16>) {
  %p = ub.poison : tensor<?xi8>
  %q = ub.poison : tensor<?xi16>
  %x = arith.muli %a, %p : tensor<?xi8>
  %y = arith.muli %b, %q : tensor<?xi16>
  return %x, %y : tensor<?xi8>, tensor<?xi16>
}
func.func @tgt_two_poisons(%a: tensor<?xi8>, %b: tensor<?xi16>) -> (tensor<?xi8>, tensor<?xi16>) {
  return %a, %b : tensor<?xi8>, tensor<?xi16>
}
