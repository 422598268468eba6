// ERROR: signless integer
func.func @f(%f: f32) {
  %r = arith.addi %f, %f : f32
  return
}
// -----
// ERROR: signless integer
func.func @f(%s: si8) {
  %r = arith.addi %s, %s : si8
  return
}
// -----
// ERROR: float
func.func @f(%a: i8) {
  %r = arith.addf %a, %a : i8
  return
}
// -----
// ERROR: signless
func.func @f() {
  %r = arith.constant 1 : si8
  return
}
// -----
// ERROR: integer, a float or elements
func.func @f() {
  %r = arith.constant "x" : i8
  return
}
// -----
// ERROR: splat
func.func @f() {
  %r = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}
// -----
// ERROR: wider
func.func @f(%a: i8) {
  %r = arith.extui %a : i8 to i8
  return
}
// -----
// ERROR: wider
func.func @f(%f: f32) {
  %r = arith.extf %f : f32 to f16
  return
}
// -----
// ERROR: narrower
func.func @f(%a: i8) {
  %r = arith.trunci %a : i8 to i16
  return
}
// -----
// ERROR: narrower
func.func @f(%h: f16) {
  %r = arith.truncf %h : f16 to bf16
  return
}
// -----
// ERROR: as wide
func.func @f(%a: i8) {
  %r = arith.bitcast %a : i8 to f16
  return
}
// -----
// ERROR: signless integer
func.func @f(%i: index) {
  %r = arith.extsi %i : index to i128
  return
}
// -----
// ERROR: shape
func.func @f(%v: vector<4xi8>) {
  %r = arith.extsi %v : vector<4xi8> to tensor<4xi16>
  return
}
// -----
// ERROR: shape
func.func @f(%q: tensor<?xi8>) {
  %r = arith.extsi %q : tensor<?xi8> to tensor<4xi16>
  return
}
// -----
// ERROR: shape
func.func @f(%mr: memref<4xi8>) {
  %r = arith.index_cast %mr : memref<4xi8> to index
  return
}
// -----
// ERROR: between index and
func.func @f(%a: i8) {
  %r = arith.index_cast %a : i8 to i16
  return
}
// -----
// ERROR: between index and
func.func @f(%i: index) {
  %r = arith.index_castui %i : index to index
  return
}
// -----
// ERROR: wider
func.func @f(%f: f32) {
  %r = arith.scaling_extf %f, %f : f32, f32 to f16
  return
}
// -----
// ERROR: shape
func.func @f(%a: i8, %b: i8, %k: vector<4xi1>) {
  %r = arith.select %k, %a, %b : vector<4xi1>, i8
  return
}
// -----
// ERROR: i1
func.func @f(%a: i8, %b: i8) {
  %r:2 = arith.addui_extended %a, %b : i8, i8
  return
}
// -----
// ERROR: predicate
func.func @f(%a: i8, %b: i8) {
  %r = "arith.cmpi"(%a, %b) {predicate = 10 : i64} : (i8, i8) -> i1
  return
}
// -----
// ERROR: at least one result
func.func @f(%a: i8) {
  "builtin.unrealized_conversion_cast"(%a) : (i8) -> ()
  return
}
// -----
// ERROR: poison
func.func @f() {
  %r = ub.poison <1 : i8> : i8
  return
}
// -----
// ERROR: its function declares
func.func @f(%a: i8) {
  return %a : i8
}
// -----
// ERROR: not a function
func.func @f() {
  call @missing() : () -> ()
  return
}
// -----
// ERROR: has the type
func.func @f(%a: i8) {
  call @f(%a) : (i8) -> i8
  return
}
// -----
// ERROR: not a function
func.func @f() {
  %r = func.constant @missing : () -> ()
  return
}
// -----
// ERROR: must receive
func.func @f(%a: i8) {
  cf.br ^next(%a : i8)
^next(%p: i16):
  return
}
// -----
// ERROR: each successor
func.func @f(%c: i1) {
  cf.cond_br %c weights([1]), ^next, ^next
^next:
  return
}
// -----
// ERROR: not zero
func.func @f(%c: i1) {
  cf.cond_br %c weights([0, 0]), ^next, ^next
^next:
  return
}
// -----
// ERROR: one value for each
func.func @f(%a: i8) {
  "cf.switch"(%a)[^next, ^next] {case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>} : (i8) -> ()
^next:
  return
}
// -----
// ERROR: same type as its flag
func.func @f(%a: i8) {
  "cf.switch"(%a)[^next, ^next] {case_values = dense<1> : vector<1xi16>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>} : (i8) -> ()
^next:
  return
}
// -----
// ERROR: divide the case operands
func.func @f(%a: i8) {
  "cf.switch"(%a)[^next, ^next] {case_values = dense<1> : vector<1xi8>, case_operand_segments = array<i32: 1>, operandSegmentSizes = array<i32: 1, 0, 0>} : (i8) -> ()
^next:
  return
}
// -----
// ERROR: else region
func.func @f(%a: i8, %c: i1) {
  %r = scf.if %c -> i8 { scf.yield %a : i8 }
  return
}
// -----
// ERROR: must receive
func.func @f(%a: i8, %w: i16, %c: i1) {
  %r = scf.if %c -> i8 { scf.yield %a : i8 } else { scf.yield %w : i16 }
  return
}
// -----
// ERROR: no arguments
func.func @f(%c: i1) {
  scf.if %c { ^entry(%p: i8): scf.yield }
  return
}
// -----
// ERROR: end with `scf.yield`
func.func @f(%c: i1) {
  scf.if %c { ub.unreachable }
  return
}
// -----
// ERROR: must receive
func.func @f(%a: i8, %w: i16, %i: index, %j: index) {
  %r = scf.for %n = %i to %j step %j iter_args(%p = %a) -> i8 { scf.yield %w : i16 }
  return
}
// -----
// ERROR: body that takes
func.func @f(%i: index, %j: index) {
  "scf.for"(%i, %j, %j) ({ ^entry(%p: i8): scf.yield }) : (index, index, index) -> ()
  return
}
// -----
// ERROR: integer or index
func.func @f(%f: f32) {
  scf.for %n = %f to %f step %f : f32 { }
  return
}
// -----
// ERROR: end with `scf.condition`
func.func @f() {
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}
// -----
// ERROR: must receive
func.func @f(%c: i1) {
  %r = scf.while : () -> i8 { scf.condition(%c) } do { ^entry(%p: i8): scf.yield }
  return
}
// -----
// ERROR: twice
func.func @f(%i: index) {
  scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }
  return
}
// -----
// ERROR: must receive
func.func @f() {
  %r = scf.execute_region -> i8 { scf.yield }
  return
}
// -----
// ERROR: directly inside
func.func @f() {
  scf.yield
^next:
  return
}
// -----
// ERROR: between index and
func.func @f(%a: i8) {
  %r = index.casts %a : i8 to i16
  return
}
// -----
// ERROR: index
func.func @f(%a: i8, %b: i8) {
  %r = "index.add"(%a, %b) : (i8, i8) -> i8
  return
}
// -----
// ERROR: float
func.func @f(%a: i8) {
  %r = math.sqrt %a : i8
  return
}
// -----
// ERROR: shape
func.func @f(%t: tensor<4xi8>, %fv: vector<4xf32>) {
  %r = math.fpowi %fv, %t : vector<4xf32>, tensor<4xi8>
  return
}
// -----
// ERROR: within its dimension
func.func @f(%v: vector<4xi8>) {
  %r = vector.extract %v[4] : i8 from vector<4xi8>
  return
}
// -----
// ERROR: within its dimension
func.func @f(%a: i8, %v: vector<4xi8>) {
  %r = vector.insert %a, %v[-2] : i8 into vector<4xi8>
  return
}
// -----
// ERROR: more indices
func.func @f(%v: vector<4xi8>) {
  %r = vector.extract %v[0, 0] : i8 from vector<4xi8>
  return
}
// -----
// ERROR: at this position
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.extract %m[0] : i8 from vector<2x3xi8>
  return
}
// -----
// ERROR: at this position
func.func @f(%v: vector<4xi8>, %m: vector<2x3xi8>) {
  %r = vector.insert %v, %m[0, 0] : vector<4xi8> into vector<2x3xi8>
  return
}
// -----
// ERROR: dynamic entries
func.func @f(%i: index, %v: vector<4xi8>) {
  %r = "vector.extract"(%v, %i) {static_position = array<i64: 0>} : (vector<4xi8>, index) -> i8
  return
}
// -----
// ERROR: size 1
func.func @f(%v: vector<4xi8>) {
  %r = vector.broadcast %v : vector<4xi8> to vector<8xi8>
  return
}
// -----
// ERROR: size 1
func.func @f(%v: vector<4xi8>) {
  %r = vector.broadcast %v : vector<4xi8> to vector<[4]xi8>
  return
}
// -----
// ERROR: lower the rank
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.broadcast %m : vector<2x3xi8> to vector<3xi8>
  return
}
// -----
// ERROR: element type
func.func @f(%a: i8) {
  %r = vector.broadcast %a : i8 to vector<4xi16>
  return
}
// -----
// ERROR: number of elements
func.func @f(%v: vector<4xi8>) {
  %r = vector.shape_cast %v : vector<4xi8> to vector<2x3xi8>
  return
}
// -----
// ERROR: scalable
func.func @f(%sv: vector<[4]xi8>) {
  %r = vector.shape_cast %sv : vector<[4]xi8> to vector<2x2xi8>
  return
}
// -----
// ERROR: number of bits
func.func @f(%v: vector<4xi8>) {
  %r = vector.bitcast %v : vector<4xi8> to vector<4xi16>
  return
}
// -----
// ERROR: outer dimensions
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.bitcast %m : vector<2x3xi8> to vector<1x3xi16>
  return
}
// -----
// ERROR: mask entry
func.func @f(%v: vector<4xi8>) {
  %r = vector.shuffle %v, %v [8] : vector<4xi8>, vector<4xi8>
  return
}
// -----
// ERROR: first dimension
func.func @f(%v: vector<4xi8>, %m: vector<2x3xi8>) {
  %r = vector.shuffle %v, %m [0] : vector<4xi8>, vector<2x3xi8>
  return
}
// -----
// ERROR: fixed size
func.func @f(%sv: vector<[4]xi8>) {
  %r = vector.shuffle %sv, %sv [0] : vector<[4]xi8>, vector<[4]xi8>
  return
}
// -----
// ERROR: result
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.transpose %m, [0, 0] : vector<2x3xi8> to vector<2x2xi8>
  return
}
// -----
// ERROR: must give
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.transpose %m, [1, 0] : vector<2x3xi8> to vector<2x3xi8>
  return
}
// -----
// ERROR: one operand for each element
func.func @f(%a: i8, %b: i8) {
  %r = vector.from_elements %a, %b : vector<3xi8>
  return
}
// -----
// ERROR: rank 1
func.func @f() {
  %r = vector.step : vector<2x2xindex>
  return
}
// -----
// ERROR: rank 0 or 1
func.func @f(%m: vector<2x3xi8>) {
  %r = vector.reduction <add>, %m : vector<2x3xi8> into i8
  return
}
// -----
// ERROR: does not suit
func.func @f(%v: vector<4xi8>) {
  %r = vector.reduction <maxnumf>, %v : vector<4xi8> into i8
  return
}
// -----
// ERROR: does not suit
func.func @f(%fv: vector<4xf32>) {
  %r = vector.reduction <and>, %fv : vector<4xf32> into f32
  return
}
// -----
// ERROR: just one result
func.func @f(%i: index) {
  %r = affine.apply affine_map<(d0) -> (d0, d0)>(%i)
  return
}
// -----
// ERROR: each dimension and symbol
func.func @f(%i: index) {
  %r = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%i)
  return
}
// -----
// ERROR: dimensions
func.func @f(%i: index, %j: index) {
  %r = affine.max affine_map<(d0) -> (d0)>(%i, %j)
  return
}
// -----
// ERROR: basis element for each
func.func @f(%i: index) {
  %r:3 = affine.delinearize_index %i into (4) : index, index, index
  return
}
// -----
// ERROR: positive
func.func @f(%i: index) {
  %r:2 = affine.delinearize_index %i into (4, 0) : index, index
  return
}
// -----
// ERROR: basis element for each
func.func @f(%i: index) {
  %r = affine.linearize_index [%i] by (2, 3) : index
  return
}
// -----
// ERROR: negative step
func.func @f() {
  affine.for %n = 0 to 4 step -1 { }
  return
}
// -----
// ERROR: needs `max`
func.func @f(%i: index) {
  affine.for %n = affine_map<(d0) -> (d0, 0)>(%i) to 4 { }
  return
}
// -----
// ERROR: two numbers
func.func @f() {
  %r = complex.constant [1.0 : f32] : complex<f32>
  return
}
// -----
// ERROR: complex type
func.func @f(%f: f32) {
  %r = complex.create %f, %f : f32
  return
}
// -----
// ERROR: must give
func.func @f(%z: complex<f32>) {
  %r = "complex.re"(%z) : (complex<f32>) -> f16
  return
}
// -----
// ERROR: umax
func.func @f() {
  %r = test.with_bounds {umin = 0 : i8, smin = 0 : i8, smax = 1 : i8} : i8
  return
}
// -----
// ERROR: directly inside
func.func @f(%a: i8) -> i32 {
  affine.yield %a : i8
}
