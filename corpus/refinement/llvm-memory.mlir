// The pointers and the memory of the LLVM dialect.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global private constant @table(dense<[10, 20]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global external @counter(7 : i32) : i32
llvm.func @clear(%p: !llvm.ptr {llvm.byval = i32}) {
  %z = llvm.mlir.zero : i32
  llvm.store %z, %p : i32, !llvm.ptr
  llvm.return
}

// EXPECT: proved
llvm.func @src_promoted(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_promoted(%x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: refuted value
llvm.func @src_stale(%x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %y, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_stale(%x: i32, %y: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_field(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
  %f = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  llvm.store %x, %f : i32, !llvm.ptr
  %s = llvm.load %p : !llvm.ptr -> !llvm.struct<(i8, i32)>
  %r = llvm.extractvalue %s[1] : !llvm.struct<(i8, i32)>
  llvm.return %r : i32
}
llvm.func @tgt_field(%x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_pointer_in_memory(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %h = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %p, %h : !llvm.ptr, !llvm.ptr
  %q = llvm.load %h : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_pointer_in_memory(%x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_size() -> i64 {
  %z = llvm.mlir.zero : !llvm.ptr
  %e = llvm.getelementptr %z[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i32, i8)>
  %r = llvm.ptrtoint %e : !llvm.ptr to i64
  llvm.return %r : i64
}
llvm.func @tgt_size() -> i64 {
  %r = llvm.mlir.constant(12) : i64
  llvm.return %r : i64
}

// EXPECT: refuted value
llvm.func @src_packed_size() -> i64 {
  %z = llvm.mlir.zero : !llvm.ptr
  %e = llvm.getelementptr %z[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, i32, i8)>
  %r = llvm.ptrtoint %e : !llvm.ptr to i64
  llvm.return %r : i64
}
llvm.func @tgt_packed_size() -> i64 {
  %r = llvm.mlir.constant(12) : i64
  llvm.return %r : i64
}

// EXPECT: proved
llvm.func @src_forwarded(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_forwarded(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: refuted
llvm.func @src_lost_store(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return %x : i32
}
llvm.func @tgt_lost_store(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: refuted ub
llvm.func @src_past_the_end(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_past_the_end(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.return %x : i32
}

// A pointer may leave its allocation and come back, unless it is `inbounds`.
// EXPECT: proved
llvm.func @src_returns(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_returns(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %b = llvm.getelementptr %q[-2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %b : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: refuted ub
llvm.func @src_inbounds(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_inbounds(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr inbounds %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %b = llvm.getelementptr %q[-2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %b : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_inbounds_at_end(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_inbounds_at_end(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %b = llvm.getelementptr inbounds %q[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %b : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: refuted ub
llvm.func @src_no_unsigned_wrap(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_no_unsigned_wrap(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %b = llvm.getelementptr nuw %q[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %b : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: refuted ub
llvm.func @src_misaligned(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_misaligned(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.array<4 x i32> {alignment = 16} : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q {alignment = 8} : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_aligned(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_aligned(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.array<4 x i32> {alignment = 16} : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q {alignment = 8} : i32, !llvm.ptr
  llvm.return %x : i32
}

// Nothing says that the allocation is aligned so well.
// EXPECT: tested
llvm.func @src_overaligned(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_overaligned(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %p {alignment = 64} : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: unknown
llvm.func @src_volatile(%p: !llvm.ptr, %x: i32) -> i32 {
  %r = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %x : i32
}
llvm.func @tgt_volatile(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: unknown
llvm.func @src_gains_invariant(%p: !llvm.ptr, %x: i32) -> i32 {
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_gains_invariant(%p: !llvm.ptr, %x: i32) -> i32 {
  %r = llvm.load %p invariant : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: refuted value
llvm.func @src_noalias(%p: !llvm.ptr {llvm.noalias}, %x: i32) -> i32 {
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_noalias(%p: !llvm.ptr {llvm.noalias}, %x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: unknown "llvm.readonly"
llvm.func @src_readonly(%p: !llvm.ptr {llvm.readonly}) -> i32 {
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_readonly(%p: !llvm.ptr {llvm.readonly}) -> i32 {
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.store %r, %p : i32, !llvm.ptr
  llvm.return %r : i32
}

// EXPECT: unsupported "by value"
llvm.func @src_by_value(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.call @clear(%p) : (!llvm.ptr) -> ()
  llvm.return %x : i32
}
llvm.func @tgt_by_value(%p: !llvm.ptr, %x: i32) -> i32 {
  %z = llvm.mlir.zero : i32
  llvm.store %z, %p : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_heap(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_heap(%x: i32) -> i32 {
  %n = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %r : i32
}

// EXPECT: refuted ub
llvm.func @src_after_free(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_after_free(%x: i32) -> i32 {
  %n = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_free_null(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_free_null(%x: i32) -> i32 {
  %p = llvm.mlir.zero : !llvm.ptr
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_rounded_up(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_rounded_up(%x: i32) -> i32 {
  %n = llvm.mlir.constant(68 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %a = llvm.ptrtoint %p : !llvm.ptr to i64
  %m = llvm.mlir.constant(63 : i64) : i64
  %k = llvm.mlir.constant(64 : i64) : i64
  %b = llvm.add %a, %m : i64
  %e = llvm.urem %b, %k : i64
  %d = llvm.sub %b, %e : i64
  %q = llvm.inttoptr %d : i64 to !llvm.ptr
  llvm.store %x, %q {alignment = 64} : i32, !llvm.ptr
  %r = llvm.load %q : !llvm.ptr -> i32
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return %r : i32
}

// Rounding up may take 48 bytes.
// EXPECT: refuted ub
llvm.func @src_no_room_to_round(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_no_room_to_round(%x: i32) -> i32 {
  %n = llvm.mlir.constant(50 : i64) : i64
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %a = llvm.ptrtoint %p : !llvm.ptr to i64
  %m = llvm.mlir.constant(63 : i64) : i64
  %k = llvm.mlir.constant(64 : i64) : i64
  %b = llvm.add %a, %m : i64
  %e = llvm.urem %b, %k : i64
  %d = llvm.sub %b, %e : i64
  %q = llvm.inttoptr %d : i64 to !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: unknown
llvm.func @src_forged_pointer(%a: i64, %x: i32) -> i32 {
  %p = llvm.inttoptr %a : i64 to !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return %x : i32
}
llvm.func @tgt_forged_pointer(%a: i64, %x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_not_null() -> i1 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %z = llvm.mlir.zero : !llvm.ptr
  %r = llvm.icmp "ne" %p, %z : !llvm.ptr
  llvm.return %r : i1
}
llvm.func @tgt_not_null() -> i1 {
  %r = llvm.mlir.constant(true) : i1
  llvm.return %r : i1
}

// EXPECT: proved
llvm.func @src_copied(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
  %q = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
  %f = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  llvm.store %x, %f : i32, !llvm.ptr
  %n = llvm.mlir.constant(8 : i64) : i64
  "llvm.intr.memcpy"(%q, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %g = llvm.getelementptr %q[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  %r = llvm.load %g : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_copied(%x: i32) -> i32 {
  llvm.return %x : i32
}

// EXPECT: refuted ub
llvm.func @src_overlapping_copy(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_overlapping_copy(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.array<3 x i32> : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %n = llvm.mlir.constant(8 : i64) : i64
  "llvm.intr.memcpy"(%q, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_overlapping_move(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_overlapping_move(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.array<3 x i32> : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q : i32, !llvm.ptr
  %n = llvm.mlir.constant(8 : i64) : i64
  "llvm.intr.memmove"(%q, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %g = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.load %g : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_set() -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.array<100 x i32> : (i64) -> !llvm.ptr
  %b = llvm.mlir.constant(1 : i8) : i8
  %n = llvm.mlir.constant(400 : i64) : i64
  "llvm.intr.memset"(%p, %b, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %q = llvm.getelementptr %p[99] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.load %q : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_set() -> i32 {
  %r = llvm.mlir.constant(16843009 : i32) : i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_lifetime(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_lifetime(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return %r : i32
}

// EXPECT: refuted poison
llvm.func @src_second_lifetime(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_second_lifetime(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.return %r : i32
}

// EXPECT: unknown
llvm.func @src_outside_lifetime(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_outside_lifetime(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_scope(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_scope(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %s = llvm.intr.stacksave : !llvm.ptr
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.intr.stackrestore %s : !llvm.ptr
  llvm.return %r : i32
}

// EXPECT: refuted ub
llvm.func @src_outside_scope(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_outside_scope(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %s = llvm.intr.stacksave : !llvm.ptr
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.intr.stackrestore %s : !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}

// EXPECT: proved
llvm.func @src_table() -> i32 {
  %p = llvm.mlir.addressof @table : !llvm.ptr
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.load %q : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_table() -> i32 {
  %r = llvm.mlir.constant(20 : i32) : i32
  llvm.return %r : i32
}

// EXPECT: refuted value
llvm.func @src_variable() -> i32 {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  llvm.return %r : i32
}
llvm.func @tgt_variable() -> i32 {
  %r = llvm.mlir.constant(7 : i32) : i32
  llvm.return %r : i32
}

// EXPECT: refuted ub
llvm.func @src_constant_written(%x: i32) -> i32 {
  llvm.return %x : i32
}
llvm.func @tgt_constant_written(%x: i32) -> i32 {
  %p = llvm.mlir.addressof @table : !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return %x : i32
}

// EXPECT: proved
llvm.func @src_masked(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %f = llvm.bitcast %m : vector<2xi1> to i2
  llvm.switch %f : i2, ^go []
^go:
  %a = llvm.load %p {alignment = 4} : !llvm.ptr -> vector<2xi32>
  %r = llvm.select %m, %a, %v : vector<2xi1>, vector<2xi32>
  llvm.return %r : vector<2xi32>
}
llvm.func @tgt_masked(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}

// EXPECT: refuted ub
llvm.func @src_unmasked(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}
llvm.func @tgt_unmasked(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %a = llvm.load %p {alignment = 4} : !llvm.ptr -> vector<2xi32>
  %r = llvm.select %m, %a, %v : vector<2xi1>, vector<2xi32>
  llvm.return %r : vector<2xi32>
}

// EXPECT: refuted
llvm.func @src_expanded(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}
llvm.func @tgt_expanded(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}

// EXPECT: proved
llvm.func @src_gathered(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}
llvm.func @tgt_gathered(%p: !llvm.ptr, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %i = llvm.mlir.constant(dense<[0, 1]> : vector<2xi32>) : vector<2xi32>
  %ps = llvm.getelementptr %p[%i] : (!llvm.ptr, vector<2xi32>) -> vector<2x!llvm.ptr>, i32
  %r = llvm.intr.masked.gather %ps, %m, %v {alignment = 4 : i32} : (vector<2x!llvm.ptr>, vector<2xi1>, vector<2xi32>) -> vector<2xi32>
  llvm.return %r : vector<2xi32>
}

// EXPECT: proved
llvm.func @src_atomic(%p: !llvm.ptr, %x: i32) -> i32 {
  %r = llvm.atomicrmw sub %p, %x acq_rel : !llvm.ptr, i32
  llvm.return %r : i32
}
llvm.func @tgt_atomic(%p: !llvm.ptr, %x: i32) -> i32 {
  %r = llvm.load %p : !llvm.ptr -> i32
  %d = llvm.sub %r, %x : i32
  llvm.store %d, %p : i32, !llvm.ptr
  llvm.return %r : i32
}

// Storing half a byte loses the other half.
// EXPECT: unknown
func.func @src_narrow_store(%p: !llvm.ptr) {
  %byte = llvm.load %p : !llvm.ptr -> i8
  return
}
func.func @tgt_narrow_store(%p: !llvm.ptr) {
  %half = llvm.load %p : !llvm.ptr -> i4
  llvm.store %half, %p : i4, !llvm.ptr
  return
}

// An address may wrap once it leaves its block.
// EXPECT: refuted value
llvm.func @src_wraps(%n: i64) -> i1 {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  %q = llvm.getelementptr %p[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %r = llvm.icmp "ult" %q, %p : !llvm.ptr
  llvm.return %r : i1
}
llvm.func @tgt_wraps(%n: i64) -> i1 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %r = llvm.icmp "slt" %n, %zero : i64
  llvm.return %r : i1
}

// EXPECT: proved
llvm.func @src_stays_inside(%n: i64) -> i1 {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  %q = llvm.getelementptr inbounds %p[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %r = llvm.icmp "ult" %q, %p : !llvm.ptr
  llvm.return %r : i1
}
llvm.func @tgt_stays_inside(%n: i64) -> i1 {
  %r = llvm.mlir.constant(false) : i1
  llvm.return %r : i1
}

// It is null for one offset, which no test meets.
// EXPECT: tested
llvm.func @src_reaches_null(%n: i64) -> i1 {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  %q = llvm.getelementptr %p[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %null = llvm.mlir.zero : !llvm.ptr
  %r = llvm.icmp "eq" %q, %null : !llvm.ptr
  llvm.return %r : i1
}
llvm.func @tgt_reaches_null(%n: i64) -> i1 {
  %r = llvm.mlir.constant(false) : i1
  llvm.return %r : i1
}

// Other address spaces have memory at address 0.
// EXPECT: unknown
llvm.func @src_shared_null() -> i8 {
  %p = llvm.mlir.zero : !llvm.ptr<3>
  %r = llvm.load %p : !llvm.ptr<3> -> i8
  llvm.return %r : i8
}
llvm.func @tgt_shared_null() -> i8 {
  %r = llvm.mlir.zero : i8
  llvm.return %r : i8
}
