// Functions that IREE's canonicalizer for StableHLO changes.

func.func @adds_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = stablehlo.constant dense<0> : tensor<4xi32>
  %r = stablehlo.add %zero, %x : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @subtracts_itself(%x: tensor<2x3xi16>) -> tensor<2x3xi16> {
  %r = stablehlo.subtract %x, %x : tensor<2x3xi16>
  return %r : tensor<2x3xi16>
}

func.func @multiplies_by_one(%x: tensor<4xui8>) -> tensor<4xui8> {
  %one = stablehlo.constant dense<1> : tensor<4xui8>
  %r = stablehlo.multiply %one, %x : tensor<4xui8>
  return %r : tensor<4xui8>
}

func.func @folds_integers() -> tensor<3xi8> {
  %a = stablehlo.constant dense<[100, -7, 3]> : tensor<3xi8>
  %b = stablehlo.constant dense<[100, 9, -128]> : tensor<3xi8>
  %c = stablehlo.multiply %a, %b : tensor<3xi8>
  %r = stablehlo.add %c, %a : tensor<3xi8>
  return %r : tensor<3xi8>
}

func.func @folds_floats() -> tensor<2xf32> {
  %a = stablehlo.constant dense<[0.1, -2.5]> : tensor<2xf32>
  %b = stablehlo.constant dense<[0.2, 1.0e30]> : tensor<2xf32>
  %c = stablehlo.multiply %a, %b : tensor<2xf32>
  %r = stablehlo.subtract %c, %a : tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @moves_a_constant(%x: tensor<4xi16>) -> tensor<4xi16> {
  %c = stablehlo.constant dense<3> : tensor<4xi16>
  %y = stablehlo.multiply %c, %x : tensor<4xi16>
  %r = stablehlo.maximum %y, %x : tensor<4xi16>
  return %r : tensor<4xi16>
}

func.func @compares_with_itself(%x: tensor<4xi32>) -> tensor<4xi1> {
  %r = stablehlo.compare GE, %x, %x, SIGNED : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %r : tensor<4xi1>
}

func.func @swaps_a_comparison(%x: tensor<4xui32>) -> tensor<4xi1> {
  %c = stablehlo.constant dense<4000000000> : tensor<4xui32>
  %r = stablehlo.compare LT, %c, %x, UNSIGNED : (tensor<4xui32>, tensor<4xui32>) -> tensor<4xi1>
  return %r : tensor<4xi1>
}

func.func @selects_by_a_constant(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %c = stablehlo.constant dense<false> : tensor<2xi1>
  %r = stablehlo.select %c, %x, %y : tensor<2xi1>, tensor<2xf32>
  return %r : tensor<2xf32>
}

func.func @converts_to_itself(%x: tensor<?xi64>, %y: tensor<?xi64>) -> tensor<?xi64> {
  %z = stablehlo.convert %x : tensor<?xi64>
  %w = stablehlo.negate %z : tensor<?xi64>
  %r = stablehlo.xor %w, %y : tensor<?xi64>
  return %r : tensor<?xi64>
}

func.func @joins_constants() -> tensor<5xi32> {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<3> : tensor<1xi32>
  %r = stablehlo.concatenate %a, %b, %a, dim = 0 : (tensor<2xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @broadcasts_a_constant(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c = stablehlo.constant dense<7> : tensor<i32>
  %b = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2x2xi32>
  %r = stablehlo.and %x, %b : tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

func.func @transposes_nothing(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = stablehlo.transpose %x, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = stablehlo.abs %y : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
