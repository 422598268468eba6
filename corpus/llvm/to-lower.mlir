// What releases 16, 19 and 22 all lower to the LLVM dialect, with most of the ops that they emit.

memref.global "private" constant @g : memref<2x2xf32> = dense<[[1.,2.],[3.,4.]]>
memref.global @h : memref<2xi32> = uninitialized
func.func private @ext(i32) -> i32
func.func @f(%a: i32, %b: i32, %x: f32, %m: memref<?xf32>, %v: vector<4xf32>, %k: vector<4xi1>, %i: index, %s: memref<?xf32, strided<[2]>>) -> (i32, f32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.mulf %x, %x fastmath<nnan,nsz> : f32
  %c = arith.cmpi slt, %0, %a : i32
  cf.assert %c, "oops"
  %n = memref.alloc(%i) {alignment = 64} : memref<?xf32>
  %al = memref.alloca() : memref<4xf32>
  memref.copy %m, %n : memref<?xf32> to memref<?xf32>
  memref.copy %s, %n : memref<?xf32, strided<[2]>> to memref<?xf32>
  %l = memref.load %n[%i] : memref<?xf32>
  memref.store %l, %al[%i] : memref<4xf32>
  memref.dealloc %n : memref<?xf32>
  %gg = memref.get_global @g : memref<2x2xf32>
  %gl = memref.load %gg[%i, %i] : memref<2x2xf32>
  %r = vector.reduction <add>, %v : vector<4xf32> into f32
  %ml = vector.maskedload %m[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %k, %ml : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %z = math.ctlz %a : i32
  %e = func.call @ext(%z) : (i32) -> i32
  %q = arith.addf %r, %gl : f32
  cf.switch %e : i32, [default: ^a(%1 : f32), 3: ^a(%q : f32)]
^a(%y: f32):
  return %0, %y : i32, f32
}
