#map = affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>
func.func @f(%c: i1, %x: index) -> index {
  %v = arith.constant dense<[1.5, 0x7FC00000]> : vector<2xf32>
  %r:2 = "toy.op"(%v) <{p = array<i32: 1>}> ({
  ^bb0(%a: !toy.t<"x">):
    "toy.end"() : () -> () loc("f":1:2)
  }) {a = [unit, @f]} : (vector<2xf32>) -> (i8, tensor<?xi8>)
  cf.cond_br %c, ^done(%x : index), ^next
^next:
  %y = affine.apply #map(%x)[%x]
  cf.br ^done(%y : index)
^done(%z: index):
  return %z : index
}
