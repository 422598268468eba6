// TOSA ops that `--canonicalize` changes. Adding +0.0 is not the identity, since it turns -0.0 into +0.0.
func.func @transposes(%x: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x3xi32>) -> tensor<3x?xi32>
  %r = tosa.transpose %t {perms = array<i32: 1, 0>} : (tensor<3x?xi32>) -> tensor<?x3xi32>
  return %r : tensor<?x3xi32>
}
func.func @reshapes(%x: tensor<2x6xi32>) -> tensor<4x3xi32> {
  %flat = tosa.const_shape {values = dense<12> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rows = tosa.const_shape {values = dense<[4, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %x, %flat : (tensor<2x6xi32>, !tosa.shape<1>) -> tensor<12xi32>
  %r = tosa.reshape %y, %rows : (tensor<12xi32>, !tosa.shape<2>) -> tensor<4x3xi32>
  return %r : tensor<4x3xi32>
}
func.func @adds_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<4xf32>}> : () -> tensor<4xf32>
  %r = tosa.add %x, %zero : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @branches(%c: tensor<i1>, %x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<4xi32>}> : () -> tensor<4xi32>
  %r = tosa.cond_if %c : tensor<i1> -> tensor<4xi32> {
    %a = tosa.add %x, %zero : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    tosa.yield %a : tensor<4xi32>
  } else {
    %a = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
    tosa.yield %a : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
func.func @mul_one(%x: tensor<?xi32>) -> tensor<?xi32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %one, %s : (tensor<?xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
