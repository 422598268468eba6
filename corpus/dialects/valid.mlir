// The less usual forms of the ops in the standard dialects.
func.func @f(%c: i1, %v: vector<4xi8>, %k: vector<4xi1>, %mr: memref<4xi8>) {
  %r = arith.select %c, %v, %v : vector<4xi8>
  %r1 = arith.select %k, %v, %v : vector<4xi1>, vector<4xi8>
  %r2 = arith.select %c, %mr, %mr : memref<4xi8>
  return
}
// -----
func.func @f(%mr: memref<4xi8>) {
  %r = arith.index_cast %mr : memref<4xi8> to memref<4xindex>
  %r1 = arith.bitcast %mr : memref<4xi8> to memref<4xf8E5M2>
  return
}
// -----
func.func @f(%f: f32, %h: f16) {
  %r = arith.extf %h fastmath<none> : f16 to f32
  %r1 = arith.truncf %f upward fastmath<fast> : f32 to f16
  %r2 = arith.scaling_truncf %f, %f downward : f32, f32 to f16
  return
}
// -----
func.func @f() {
  %r = arith.constant dense<1> : vector<[2]xsi8>
  %r1 = ub.poison <#ub.poison> : i8
  %r2 = builtin.unrealized_conversion_cast to i8
  return
}
// -----
func.func @f() {
  %r = func.constant @f : () -> ()
  func.call_indirect %r() : () -> ()
  call @f() {no_inline} : () -> ()
  return
}
// -----
func.func @f(%a: i8, %b: i8, %w: i16, %c: i1) {
  cf.cond_br %c weights([1, 2]), ^next(%a : i8), ^next(%b : i8)
^next(%p: i8):
  cf.switch %w : i16, [default: ^last, -1: ^next(%a : i8), 65534: ^last]
^last:
  cf.switch %c : i1, [default: ^end]
^end:
  return
}
// -----
func.func @f(%a: i8, %b: i8, %c: i1, %i: index) {
  scf.if %c { } else { scf.yield }
  scf.for unsigned %n = %a to %b step %b : i8 { }
  scf.index_switch %i default { }
  scf.execute_region no_inline { ub.unreachable }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () { scf.condition(%c) } do { scf.yield } attributes {note.kept}
  return
}
// -----
func.func @f(%i: index, %j: index, %s: si8) {
  %r = index.casts %s : si8 to index
  %r1 = index.cmp ule(%i, %j)
  %r2 = index.sizeof
  %r3 = index.constant -1
  %r4 = index.bool.constant false
  return
}
// -----
func.func @f(%f: f32, %v: vector<4xi8>, %fv: vector<4xf32>) {
  %r:2 = math.sincos %f fastmath<afn> : f32
  %r1 = math.fpowi %fv, %v : vector<4xf32>, vector<4xi8>
  %r2 = math.clampf %f to [%f, %f] : f32
  %r3 = math.isnan %fv : vector<4xf32>
  return
}
// -----
func.func @f(%a: i8, %i: index, %m: vector<2x3xi8>, %sv: vector<[4]xi8>, %z0: vector<i8>) {
  %r = vector.extract %z0[] : i8 from vector<i8>
  %r1 = vector.extract %sv[-1] : i8 from vector<[4]xi8>
  %r2 = vector.insert %a, %m[%i, 2] : i8 into vector<2x3xi8>
  %r3 = vector.insert %a, %z0[] : i8 into vector<i8>
  return
}
// -----
func.func @f(%f: f32, %sv: vector<[4]xi8>, %fv: vector<4xf32>, %z0: vector<i8>) {
  %r = vector.shuffle %z0, %z0 [1, -1] : vector<i8>, vector<i8>
  %r1 = vector.broadcast %sv : vector<[4]xi8> to vector<2x[4]xi8>
  %r2 = vector.bitcast %z0 : vector<i8> to vector<f8E5M2>
  %r3 = vector.step : vector<[4]xindex>
  %r4 = vector.reduction <add>, %fv, %f fastmath<reassoc> : vector<4xf32> into f32
  return
}
// -----
func.func @f(%i: index, %j: index) {
  %r = affine.linearize_index disjoint [%i, %j] by (%j) : index
  %r1 = affine.delinearize_index %i into () : index
  %r2 = affine.max affine_map<()[s0] -> (s0, 0)>()[%i]
  return
}
// -----
func.func @f(%a: i8, %i: index, %j: index) {
  %r = affine.for %n = max affine_map<(d0) -> (d0, 0)>(%i) to %j step 3 iter_args(%p = %a) -> i8 { affine.yield %p : i8 }
  affine.for %n = -1 to affine_map<(d0) -> (d0 + 1)>(%i) { }
  return
}
// -----
func.func @f(%z: complex<f32>) {
  %r = complex.re %z fastmath<nnan> : complex<f32>
  %r1 = complex.abs %z : complex<f32>
  %r2 = complex.constant [1 : i8, 2 : i8] : complex<i8>
  return
}
