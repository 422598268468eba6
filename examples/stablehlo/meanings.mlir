// What StableHLO's elementwise ops mean, on integers and floats, and a few of its ops on shapes.
// An op means the first function of its name that is valid at its types.

// Inside a function, an unsigned integer is a signless one.
func.func private @unsigned(i#w) attributes {represents = ui#w}

func.func @"stablehlo.constant"(%value: ui#w) -> ui#w attributes {elementwise} {
  return %value : i#w
}
func.func @"stablehlo.constant"(%value: !T) -> !T {
  return %value : !T
}

// On booleans, a sum is a disjunction.
func.func @"stablehlo.add"(%a: i1, %b: i1) -> i1 attributes {elementwise} {
  %r = arith.ori %a, %b : i1
  return %r : i1
}
func.func @"stablehlo.add"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.addi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.add"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.addi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.add"(%a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.addf %a, %b : !T
  return %r : !T
}

func.func @"stablehlo.subtract"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.subi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.subtract"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.subi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.subtract"(%a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.subf %a, %b : !T
  return %r : !T
}

func.func @"stablehlo.multiply"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.muli %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.multiply"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.muli %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.multiply"(%a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.mulf %a, %b : !T
  return %r : !T
}

func.func @"stablehlo.maximum"(%a: i1, %b: i1) -> i1 attributes {elementwise} {
  %r = arith.maxui %a, %b : i1
  return %r : i1
}
func.func @"stablehlo.maximum"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.maxsi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.maximum"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.maxui %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.maximum"(%a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.maximumf %a, %b : !T
  return %r : !T
}

func.func @"stablehlo.minimum"(%a: i1, %b: i1) -> i1 attributes {elementwise} {
  %r = arith.minui %a, %b : i1
  return %r : i1
}
func.func @"stablehlo.minimum"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.minsi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.minimum"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.minui %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.minimum"(%a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.minimumf %a, %b : !T
  return %r : !T
}

func.func @"stablehlo.and"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.andi %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.and"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.andi %a, %b : i#w
  return %r : i#w
}

func.func @"stablehlo.or"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.ori %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.or"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.ori %a, %b : i#w
  return %r : i#w
}

func.func @"stablehlo.xor"(%a: i#w, %b: i#w) -> i#w attributes {elementwise} {
  %r = arith.xori %a, %b : i#w
  return %r : i#w
}
func.func @"stablehlo.xor"(%a: ui#w, %b: ui#w) -> ui#w attributes {elementwise} {
  %r = arith.xori %a, %b : i#w
  return %r : i#w
}

func.func @"stablehlo.abs"(%a: i#w) -> i#w attributes {elementwise} {
  %r = math.absi %a : i#w
  return %r : i#w
}
func.func @"stablehlo.abs"(%a: !T) -> !T attributes {elementwise} {
  %r = math.absf %a : !T
  return %r : !T
}

func.func @"stablehlo.negate"(%a: i#w) -> i#w attributes {elementwise} {
  %zero = arith.constant 0 : i#w
  %r = arith.subi %zero, %a : i#w
  return %r : i#w
}
func.func @"stablehlo.negate"(%a: !T) -> !T attributes {elementwise} {
  %r = arith.negf %a : !T
  return %r : !T
}

func.func @"stablehlo.cosine"(%a: !T) -> !T attributes {elementwise} {
  %r = math.cos %a : !T
  return %r : !T
}

func.func @"stablehlo.complex"(%real: !T, %imaginary: !T) -> complex<!T> attributes {elementwise} {
  %r = complex.create %real, %imaginary : complex<!T>
  return %r : complex<!T>
}
func.func @"stablehlo.real"(%a: complex<!T>) -> !T attributes {elementwise} {
  %r = complex.re %a : complex<!T>
  return %r : !T
}
func.func @"stablehlo.imag"(%a: complex<!T>) -> !T attributes {elementwise} {
  %r = complex.im %a : complex<!T>
  return %r : !T
}

// The argument for an enum is the position of its case.
#direction = ["EQ", "NE", "LT", "LE", "GT", "GE"]

func.func private @choose(%direction: index, %less: i1, %equal: i1, %greater: i1) -> i1 {
  %true = arith.constant true
  %unequal = arith.xori %equal, %true : i1
  %at_most = arith.ori %less, %equal : i1
  %at_least = arith.ori %greater, %equal : i1
  %all = vector.from_elements %equal, %unequal, %less, %at_most, %greater, %at_least : vector<6xi1>
  %r = vector.extract %all[%direction] : i1 from vector<6xi1>
  return %r : i1
}
func.func @"stablehlo.compare"(%a: i1, %b: i1,
    %comparison_direction: index {foldcheck.cases = #direction},
    %compare_type: index {foldcheck.cases = ["UNSIGNED"], foldcheck.default = "UNSIGNED"}) -> i1
    attributes {elementwise} {
  %less = arith.cmpi ult, %a, %b : i1
  %equal = arith.cmpi eq, %a, %b : i1
  %greater = arith.cmpi ugt, %a, %b : i1
  %r = func.call @choose(%comparison_direction, %less, %equal, %greater) : (index, i1, i1, i1) -> i1
  return %r : i1
}
func.func @"stablehlo.compare"(%a: i#w, %b: i#w,
    %comparison_direction: index {foldcheck.cases = #direction},
    %compare_type: index {foldcheck.cases = ["SIGNED"], foldcheck.default = "SIGNED"}) -> i1
    attributes {elementwise} {
  %less = arith.cmpi slt, %a, %b : i#w
  %equal = arith.cmpi eq, %a, %b : i#w
  %greater = arith.cmpi sgt, %a, %b : i#w
  %r = func.call @choose(%comparison_direction, %less, %equal, %greater) : (index, i1, i1, i1) -> i1
  return %r : i1
}
func.func @"stablehlo.compare"(%a: i#w, %b: i#w,
    %comparison_direction: index {foldcheck.cases = #direction},
    %compare_type: index {foldcheck.cases = ["UNSIGNED"]}) -> i1
    attributes {elementwise} {
  %less = arith.cmpi ult, %a, %b : i#w
  %equal = arith.cmpi eq, %a, %b : i#w
  %greater = arith.cmpi ugt, %a, %b : i#w
  %r = func.call @choose(%comparison_direction, %less, %equal, %greater) : (index, i1, i1, i1) -> i1
  return %r : i1
}
func.func @"stablehlo.compare"(%a: ui#w, %b: ui#w,
    %comparison_direction: index {foldcheck.cases = #direction},
    %compare_type: index {foldcheck.cases = ["UNSIGNED"], foldcheck.default = "UNSIGNED"}) -> i1
    attributes {elementwise} {
  %less = arith.cmpi ult, %a, %b : i#w
  %equal = arith.cmpi eq, %a, %b : i#w
  %greater = arith.cmpi ugt, %a, %b : i#w
  %r = func.call @choose(%comparison_direction, %less, %equal, %greater) : (index, i1, i1, i1) -> i1
  return %r : i1
}
// TOTALORDER is no case, so such an op is unsupported.
func.func @"stablehlo.compare"(%a: !T, %b: !T,
    %comparison_direction: index {foldcheck.cases = #direction},
    %compare_type: index {foldcheck.cases = ["FLOAT"], foldcheck.default = "FLOAT"}) -> i1
    attributes {elementwise} {
  %less = arith.cmpf olt, %a, %b : !T
  %equal = arith.cmpf oeq, %a, %b : !T
  %greater = arith.cmpf ogt, %a, %b : !T
  %r = func.call @choose(%comparison_direction, %less, %equal, %greater) : (index, i1, i1, i1) -> i1
  return %r : i1
}

func.func @"stablehlo.select"(%condition: i1, %a: !T, %b: !T) -> !T attributes {elementwise} {
  %r = arith.select %condition, %a, %b : !T
  return %r : !T
}

// Only the conversions that are exact.
func.func @"stablehlo.convert"(%a: !T) -> !T {
  return %a : !T
}
func.func @"stablehlo.convert"(%a: i1) -> i#w attributes {elementwise} {
  %r = arith.extui %a : i1 to i#w
  return %r : i#w
}
func.func @"stablehlo.convert"(%a: i#v) -> i#w attributes {elementwise} {
  %r = arith.extsi %a : i#v to i#w
  return %r : i#w
}
func.func @"stablehlo.convert"(%a: ui#v) -> i#w attributes {elementwise} {
  %r = arith.extui %a : i#v to i#w
  return %r : i#w
}
func.func @"stablehlo.convert"(%a: !T) -> !U attributes {elementwise} {
  %r = arith.extf %a : !T to !U
  return %r : !U
}

func.func @"stablehlo.concatenate"(%inputs...) -> !R attributes {matches = {dimension = #d : i64}} {
  %r = tensor.concat dim(#d) %inputs... : (!inputs...) -> !R
  return %r : !R
}

func.func @"stablehlo.transpose"(%a: !T) -> !R attributes {matches = {permutation = array<i64: #order...>}} {
  %empty = tensor.empty() : !R
  %r = linalg.transpose ins(%a : !T) outs(%empty : !R) permutation = [#order...]
  return %r : !R
}

func.func @"stablehlo.reshape"(%a: !T) -> !R {
  %empty = tensor.empty() : !R
  %shape = tensor.generate {
  ^bb0(%dim: index):
    %size = tensor.dim %empty, %dim : !R
    tensor.yield %size : index
  } : tensor<#(rank(!R)) x index>
  %r = tensor.reshape %a(%shape) : (!T, tensor<#(rank(!R)) x index>) -> !R
  return %r : !R
}

// Only of a scalar.
func.func @"stablehlo.broadcast_in_dim"(%a: tensor<!T>) -> !R attributes {matches = {broadcast_dimensions = array<i64>}} {
  %element = tensor.extract %a[] : tensor<!T>
  %r = tensor.splat %element : !R
  return %r : !R
}
