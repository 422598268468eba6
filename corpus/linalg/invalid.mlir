// ERROR: has 2 indexing maps for 1 operands
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: needs a map from 2 loops to 1 indices
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel", "parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: needs each loop to index
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: needs `iterator_types` to be
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: has a body that takes (i32)
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: i32):
    linalg.yield %x : i32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: yields ()
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: needs a `dim` that is a loop
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    %i = linalg.index 1 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----
// ERROR: must be directly inside a structured op
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %i = linalg.index 0 : index
  return
}

// -----
// ERROR: has 4 iterations of loop #0
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.copy ins(%v : tensor<4xf32>) outs(%w : tensor<5xf32>) -> tensor<5xf32>
  return
}

// -----
// ERROR: its tensor outputs are
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  linalg.copy ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----
// ERROR: cannot take operands
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
// ERROR: needs distinct dimensions below 2
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 1]
  return
}

// -----
// ERROR: needs distinct dimensions below 2
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [2]
  return
}

// -----
// ERROR: needs a `dimension` below
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
// ERROR: just enough tiles
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [4] into %w : tensor<4x4xf32> -> tensor<5xf32>
  return
}

// -----
// ERROR: needs positive tile sizes
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<5xf32>) {
  %r = linalg.pack %v inner_dims_pos = [0] inner_tiles = [0] into %a : tensor<4xf32> -> tensor<4x4xf32>
  return
}
