// Float reductions (O20): a change of order is disputed, and a wrong or lost term is refuted.

#i = affine_map<(i) -> (i)>
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#out = affine_map<(i, j, k) -> (i, j)>
!t = tensor<?x?xf32>

// EXPECT: proved
func.func @src_matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#lhs, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %p = arith.mulf %x, %y : f32
    %n = arith.addf %s, %p : f32
    linalg.yield %n : f32
  } -> !t
  return %r : !t
}

// EXPECT: refuted
func.func @src_wrong_index(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_wrong_index(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#lhs, affine_map<(i, j, k) -> (j, k)>, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %p = arith.mulf %x, %y : f32
    %n = arith.addf %s, %p : f32
    linalg.yield %n : f32
  } -> !t
  return %r : !t
}

// EXPECT: disputed "O20"
func.func @src_reversed_sum(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.addf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
func.func @tgt_reversed_sum(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.addf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// EXPECT: disputed "O20"
func.func @src_reversed_product(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.mulf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
func.func @tgt_reversed_product(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.mulf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// EXPECT: refuted
func.func @src_lost_term(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.addf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
func.func @tgt_lost_term(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 2)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.addf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// EXPECT: refuted
func.func @src_lost_factor(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.mulf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
func.func @tgt_lost_factor(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 2)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.mulf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// EXPECT: disputed "O20"
func.func @src_fused(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
func.func @tgt_fused(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#lhs, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !t, !t) outs(%c : !t) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = math.fma %x, %y, %s : f32
    linalg.yield %n : f32
  } -> !t
  return %r : !t
}

// The start shows only where every term is -0.
// EXPECT: disputed "O20"
func.func @src_either_zero(%a: tensor<3xf32>) -> tensor<f32> {
  %c = arith.constant dense<0.0> : tensor<f32>
  %r = linalg.reduce { arith.addf } ins(%a : tensor<3xf32>) outs(%c : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
func.func @tgt_either_zero(%a: tensor<3xf32>) -> tensor<f32> {
  %c = arith.constant dense<-0.0> : tensor<f32>
  %r = linalg.reduce { arith.addf } ins(%a : tensor<3xf32>) outs(%c : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

// A maximum does not round, so nothing excuses it.
// EXPECT: refuted
func.func @src_lost_maximum(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.maximumf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
func.func @tgt_lost_maximum(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 2)>, #i, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %y: f32, %s: f32):
    %n = arith.maximumf %s, %x : f32
    linalg.yield %n : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// EXPECT: refuted
func.func @src_softmax_dimension(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.softmax dimension(0) ins(%a : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
func.func @tgt_softmax_dimension(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
