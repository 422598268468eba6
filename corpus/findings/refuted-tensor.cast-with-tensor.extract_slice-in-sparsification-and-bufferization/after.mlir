func.func @f(%arg0: memref<2x2x2xi8>) -> memref<2x?xi8> {
  %subview = memref.subview %arg0[0, 0, 0] [2, 1, 2] [1, 1, 1] : memref<2x2x2xi8> to memref<2x2xi8, strided<[4, 1]>>
  %cast = memref.cast %subview : memref<2x2xi8, strided<[4, 1]>> to memref<2x?xi8, strided<[4, 1]>>
  %cast_0 = memref.cast %cast : memref<2x?xi8, strided<[4, 1]>> to memref<2x?xi8>
  return %cast_0 : memref<2x?xi8>
}
