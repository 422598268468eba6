// Transposes, packs and unpacks on tensors.
// CHANGES: canonicalize
func.func @identity(%a: tensor<2x?xi8>, %b: tensor<2x?xi8>) -> tensor<2x?xi8> {
  %0 = linalg.transpose ins(%a : tensor<2x?xi8>) outs(%b : tensor<2x?xi8>) permutation = [0, 1]
  return %0 : tensor<2x?xi8>
}
func.func @identity_on_buffers(%a: memref<2x3xi8>, %b: memref<2x3xi8>) {
  linalg.transpose ins(%a : memref<2x3xi8>) outs(%b : memref<2x3xi8>) permutation = [0, 1]
  return
}
func.func @repeated(%a: tensor<2x3x4xi8>, %b: tensor<3x4x2xi8>, %c: tensor<4x3x2xi8>) -> tensor<4x3x2xi8> {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xi8>) outs(%b : tensor<3x4x2xi8>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xi8>) outs(%c : tensor<4x3x2xi8>) permutation = [1, 0, 2]
  return %1 : tensor<4x3x2xi8>
}
func.func @splats(%packed: tensor<2x4xi8>, %plain: tensor<7xi8>) -> (tensor<2x4xi8>, tensor<7xi8>) {
  %one = arith.constant 1 : i8
  %a = arith.constant dense<1> : tensor<7xi8>
  %b = arith.constant dense<2> : tensor<2x4xi8>
  %0 = linalg.pack %a padding_value(%one : i8) inner_dims_pos = [0] inner_tiles = [4] into %packed : tensor<7xi8> -> tensor<2x4xi8>
  %1 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [4] into %plain : tensor<2x4xi8> -> tensor<7xi8>
  return %0, %1 : tensor<2x4xi8>, tensor<7xi8>
}
// UNLIKE MLIR, which gives a splat, and so loses the padding.
func.func @splat_with_other_padding(%packed: tensor<2x4xi8>, %pad: i8) -> tensor<2x4xi8> {
  %a = arith.constant dense<1> : tensor<7xi8>
  %0 = linalg.pack %a padding_value(%pad : i8) inner_dims_pos = [0] inner_tiles = [4] into %packed : tensor<7xi8> -> tensor<2x4xi8>
  return %0 : tensor<2x4xi8>
}
func.func @unused_padding(%a: tensor<8xi8>, %packed: tensor<2x4xi8>, %pad: i8) -> tensor<2x4xi8> {
  %0 = linalg.pack %a padding_value(%pad : i8) inner_dims_pos = [0] inner_tiles = [4] into %packed : tensor<8xi8> -> tensor<2x4xi8>
  return %0 : tensor<2x4xi8>
}
func.func @inverses(%a: tensor<4x6xi8>, %b: tensor<3x4x2xi8>) -> (tensor<4x6xi8>, tensor<3x4x2xi8>) {
  %0 = linalg.pack %a outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %b : tensor<4x6xi8> -> tensor<3x4x2xi8>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %a : tensor<3x4x2xi8> -> tensor<4x6xi8>
  %2 = linalg.unpack %b outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %a : tensor<3x4x2xi8> -> tensor<4x6xi8>
  %3 = linalg.pack %2 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %b : tensor<4x6xi8> -> tensor<3x4x2xi8>
  return %1, %3 : tensor<4x6xi8>, tensor<3x4x2xi8>
}
func.func @other_order(%a: tensor<2x4xi8>, %b: tensor<2x2x2xi8>) -> tensor<2x4xi8> {
  %0 = linalg.pack %a outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %b : tensor<2x4xi8> -> tensor<2x2x2xi8>
  %1 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [2] into %a : tensor<2x2x2xi8> -> tensor<2x4xi8>
  return %1 : tensor<2x4xi8>
}
func.func @padded_again(%a: tensor<7xi8>, %b: tensor<2x4xi8>, %pad: i8) -> tensor<2x4xi8> {
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<2x4xi8> -> tensor<7xi8>
  %1 = linalg.pack %0 padding_value(%pad : i8) inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<7xi8> -> tensor<2x4xi8>
  return %1 : tensor<2x4xi8>
}
