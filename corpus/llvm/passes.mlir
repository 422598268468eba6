// Functions that --inline, --sroa, --mem2reg and --canonicalize each change.

!point = !llvm.struct<(i32, f32, array<2 x i16>)>

llvm.func @observe(i32)

llvm.func internal @bump(%p: !llvm.ptr, %by: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %spill = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %old = llvm.load %p : !llvm.ptr -> i32
  llvm.store %old, %spill : i32, !llvm.ptr
  %new = llvm.add %old, %by overflow<nsw> : i32
  llvm.store %new, %p : i32, !llvm.ptr
  %result = llvm.load %spill : !llvm.ptr -> i32
  llvm.return %result : i32
}

llvm.func @diamond(%c: i1, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.cond_br %c, ^then, ^join
^then:
  llvm.store %x, %p : i32, !llvm.ptr
  %old = llvm.call @bump(%p, %y) : (!llvm.ptr, i32) -> i32
  llvm.call @observe(%old) : (i32) -> ()
  llvm.br ^join
^join:
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

llvm.func @sum(%data: !llvm.ptr, %n: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %counter = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %zero, %total : i32, !llvm.ptr
  llvm.store %zero, %counter : i32, !llvm.ptr
  llvm.br ^test
^test:
  %i = llvm.load %counter : !llvm.ptr -> i32
  %more = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %more, ^body, ^done
^body:
  %at = llvm.getelementptr inbounds %data[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %at : !llvm.ptr -> i32
  %old = llvm.load %total : !llvm.ptr -> i32
  %new = llvm.add %old, %x : i32
  llvm.store %new, %total : i32, !llvm.ptr
  %next = llvm.add %i, %one : i32
  llvm.store %next, %counter : i32, !llvm.ptr
  llvm.br ^test
^done:
  %r = llvm.load %total : !llvm.ptr -> i32
  llvm.return %r : i32
}

llvm.func @fields(%x: i32, %y: f32) -> !llvm.struct<(i32, i16)> {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(12 : i32) : i32
  %byte = llvm.mlir.constant(3 : i8) : i8
  %p = llvm.alloca %one x !point : (i32) -> !llvm.ptr
  %q = llvm.alloca %one x !point : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%p, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  %first = llvm.getelementptr inbounds %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, !point
  %second = llvm.getelementptr inbounds %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !point
  llvm.store %x, %first : i32, !llvm.ptr
  llvm.store %y, %second : f32, !llvm.ptr
  "llvm.intr.memcpy"(%q, %p, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %copied = llvm.getelementptr inbounds %q[0, 1] : (!llvm.ptr) -> !llvm.ptr, !point
  %last = llvm.getelementptr inbounds %q[0, 2, 1] : (!llvm.ptr) -> !llvm.ptr, !point
  %bits = llvm.load %copied : !llvm.ptr -> i32
  %half = llvm.load %last : !llvm.ptr -> i16
  %empty = llvm.mlir.poison : !llvm.struct<(i32, i16)>
  %with_bits = llvm.insertvalue %bits, %empty[0] : !llvm.struct<(i32, i16)>
  %again = llvm.extractvalue %with_bits[0] : !llvm.struct<(i32, i16)>
  %same = llvm.insertvalue %again, %empty[0] : !llvm.struct<(i32, i16)>
  %r = llvm.insertvalue %half, %same[1] : !llvm.struct<(i32, i16)>
  llvm.return %r : !llvm.struct<(i32, i16)>
}

llvm.func @narrower(%x: i32) -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i8
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return %r : i8
}

llvm.func @outside(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %same = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i32
  %a = llvm.call @bump(%same, %two) : (!llvm.ptr, i32) -> i32
  %b = llvm.call @bump(%q, %a) : (!llvm.ptr, i32) -> i32
  llvm.return %b : i32
}
