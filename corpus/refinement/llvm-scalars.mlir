// The scalar ops of the LLVM dialect, and their flags.

llvm.func @outside(i8) -> i8
llvm.func @puts(!llvm.ptr)
llvm.func @abort()
llvm.mlir.global private constant @message("no\00")
llvm.func @double(%x: i8) -> i8 {
  %r = llvm.add %x, %x : i8
  llvm.return %r : i8
}

// EXPECT: proved
func.func @src_add(%x: i8, %y: i8) -> i8 {
  %r = arith.addi %x, %y overflow<nsw> : i8
  return %r : i8
}
func.func @tgt_add(%x: i8, %y: i8) -> i8 {
  %r = llvm.add %y, %x overflow<nsw> : i8
  return %r : i8
}

// Release 22 prints the flags as a number.
// EXPECT: refuted poison
func.func @src_numbered_flag(%x: i8, %y: i8) -> i8 {
  %r = arith.addi %x, %y overflow<nsw> : i8
  return %r : i8
}
func.func @tgt_numbered_flag(%x: i8, %y: i8) -> i8 {
  %r = "llvm.add"(%x, %y) <{overflowFlags = 2 : i32}> : (i8, i8) -> i8
  return %r : i8
}

// Release 19 names them.
// EXPECT: refuted poison
func.func @src_named_flag(%x: i8, %y: i8) -> i8 {
  %r = arith.muli %x, %y : i8
  return %r : i8
}
func.func @tgt_named_flag(%x: i8, %y: i8) -> i8 {
  %r = "llvm.mul"(%x, %y) <{overflowFlags = #llvm.overflow<nsw>}> : (i8, i8) -> i8
  return %r : i8
}

// EXPECT: proved
llvm.func @src_disjoint(%x: i8, %y: i8) -> i8 {
  %r = llvm.or disjoint %x, %y : i8
  llvm.return %r : i8
}
llvm.func @tgt_disjoint(%x: i8, %y: i8) -> i8 {
  %r = llvm.add %x, %y overflow<nsw, nuw> : i8
  llvm.return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_gains_disjoint(%x: i8, %y: i8) -> i8 {
  %r = llvm.or %x, %y : i8
  llvm.return %r : i8
}
llvm.func @tgt_gains_disjoint(%x: i8, %y: i8) -> i8 {
  %r = llvm.or disjoint %x, %y : i8
  llvm.return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_gains_exact(%x: i8, %y: i8) -> i8 {
  %r = llvm.lshr %x, %y : i8
  llvm.return %r : i8
}
llvm.func @tgt_gains_exact(%x: i8, %y: i8) -> i8 {
  %r = llvm.lshr exact %x, %y : i8
  llvm.return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_gains_nneg(%x: i8) -> i16 {
  %r = llvm.zext %x : i8 to i16
  llvm.return %r : i16
}
llvm.func @tgt_gains_nneg(%x: i8) -> i16 {
  %r = llvm.zext nneg %x : i8 to i16
  llvm.return %r : i16
}

// LLVM's reference leaves no open point here.
// EXPECT: refuted ub
llvm.func @src_remainder(%x: i8) -> i8 {
  %z = llvm.mlir.constant(0 : i8) : i8
  llvm.return %z : i8
}
llvm.func @tgt_remainder(%x: i8) -> i8 {
  %m = llvm.mlir.constant(-1 : i8) : i8
  %r = llvm.srem %x, %m : i8
  llvm.return %r : i8
}

// EXPECT: refuted value
func.func @src_predicate(%x: i8, %y: i8) -> i1 {
  %r = arith.cmpi slt, %x, %y : i8
  return %r : i1
}
func.func @tgt_predicate(%x: i8, %y: i8) -> i1 {
  %r = llvm.icmp "ult" %x, %y : i8
  return %r : i1
}

// EXPECT: proved
func.func @src_float_predicate(%x: f16, %y: f16) -> i1 {
  %r = arith.cmpf ule, %x, %y : f16
  return %r : i1
}
func.func @tgt_float_predicate(%x: f16, %y: f16) -> i1 {
  %r = llvm.fcmp "uge" %y, %x : f16
  return %r : i1
}

// Both sides have the same choices and the same unknown functions.
// EXPECT: proved
func.func @src_fast_math(%x: f32, %y: f32, %z: f32) -> f32 {
  %p = arith.mulf %x, %y fastmath<fast> : f32
  %e = math.exp %p fastmath<afn> : f32
  %r = arith.maxnumf %e, %z : f32
  return %r : f32
}
func.func @tgt_fast_math(%x: f32, %y: f32, %z: f32) -> f32 {
  %p = llvm.fmul %x, %y {fastmathFlags = #llvm.fastmath<fast>} : f32
  %e = llvm.intr.exp(%p) fastmath<afn> : (f32) -> f32
  %r = llvm.intr.maxnum(%e, %z) : (f32, f32) -> f32
  return %r : f32
}

// EXPECT: refuted poison
llvm.func @src_gains_nnan(%x: f16, %y: f16) -> f16 {
  %r = llvm.fadd %x, %y : f16
  llvm.return %r : f16
}
llvm.func @tgt_gains_nnan(%x: f16, %y: f16) -> f16 {
  %r = llvm.fadd %x, %y fastmath<nnan> : f16
  llvm.return %r : f16
}

// EXPECT: refuted value
func.func @src_other_function(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}
func.func @tgt_other_function(%x: f32) -> f32 {
  %r = llvm.intr.exp2(%x) : (f32) -> f32
  return %r : f32
}

// EXPECT: proved
func.func @src_sincos(%x: f32) -> f32 {
  %s, %r = math.sincos %x : f32
  return %r : f32
}
func.func @tgt_sincos(%x: f32) -> f32 {
  %p = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  %r = llvm.extractvalue %p[1] : !llvm.struct<(f32, f32)>
  return %r : f32
}

// EXPECT: refuted value
func.func @src_maximum(%x: f16, %y: f16) -> f16 {
  %r = arith.maximumf %x, %y : f16
  return %r : f16
}
func.func @tgt_maximum(%x: f16, %y: f16) -> f16 {
  %r = llvm.intr.maxnum(%x, %y) : (f16, f16) -> f16
  return %r : f16
}

// `fmuladd` may be either.
// EXPECT: proved
llvm.func @src_unfused(%x: f16) -> f16 {
  %r = llvm.intr.fmuladd(%x, %x, %x) : (f16, f16, f16) -> f16
  llvm.return %r : f16
}
llvm.func @tgt_unfused(%x: f16) -> f16 {
  %p = llvm.fmul %x, %x : f16
  %r = llvm.fadd %p, %x : f16
  llvm.return %r : f16
}

// EXPECT: proved
llvm.func @src_fused(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fmuladd(%x, %y, %z) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}
llvm.func @tgt_fused(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fma(%x, %y, %z) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}

// EXPECT: tested
llvm.func @src_may_be_unfused(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fma(%x, %y, %z) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}
llvm.func @tgt_may_be_unfused(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fmuladd(%x, %y, %z) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}

// EXPECT: refuted value
llvm.func @src_wrong_addend(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fma(%x, %y, %z) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}
llvm.func @tgt_wrong_addend(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fmuladd(%x, %z, %y) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}

// EXPECT: proved
func.func @src_rounding(%x: f32) -> f16 {
  %r = arith.truncf %x upward : f32 to f16
  return %r : f16
}
func.func @tgt_rounding(%x: f32) -> f16 {
  %r = llvm.intr.experimental.constrained.fptrunc %x upward ignore : f32 to f16
  return %r : f16
}

// EXPECT: refuted value
func.func @src_other_rounding(%x: f32) -> f16 {
  %r = arith.truncf %x downward : f32 to f16
  return %r : f16
}
func.func @tgt_other_rounding(%x: f32) -> f16 {
  %r = llvm.intr.experimental.constrained.fptrunc %x upward ignore : f32 to f16
  return %r : f16
}

// EXPECT: proved
func.func @src_finite(%x: f16) -> i1 {
  %r = math.isfinite %x : f16
  return %r : i1
}
func.func @tgt_finite(%x: f16) -> i1 {
  %r = "llvm.intr.is.fpclass"(%x) <{bit = 504 : i32}> : (f16) -> i1
  return %r : i1
}

// EXPECT: refuted value
func.func @src_quiet_only(%x: f16) -> i1 {
  %r = math.isnan %x : f16
  return %r : i1
}
func.func @tgt_quiet_only(%x: f16) -> i1 {
  %r = "llvm.intr.is.fpclass"(%x) <{bit = 2 : i32}> : (f16) -> i1
  return %r : i1
}

// EXPECT: proved
func.func @src_count(%x: i8) -> i8 {
  %r = math.ctlz %x : i8
  return %r : i8
}
func.func @tgt_count(%x: i8) -> i8 {
  %r = "llvm.intr.ctlz"(%x) <{is_zero_poison = false}> : (i8) -> i8
  return %r : i8
}

// EXPECT: refuted poison arguments=0
func.func @src_count_of_zero(%x: i8) -> i8 {
  %r = math.cttz %x : i8
  return %r : i8
}
func.func @tgt_count_of_zero(%x: i8) -> i8 {
  %r = "llvm.intr.cttz"(%x) <{is_zero_poison = true}> : (i8) -> i8
  return %r : i8
}

// Release 16 has an operand for the flag.
// EXPECT: refuted poison arguments=-128
func.func @src_magnitude(%x: i8) -> i8 {
  %r = math.absi %x : i8
  return %r : i8
}
func.func @tgt_magnitude(%x: i8) -> i8 {
  %t = llvm.mlir.constant(true) : i1
  %r = "llvm.intr.abs"(%x, %t) : (i8, i1) -> i8
  return %r : i8
}

// EXPECT: proved
func.func @src_saturation(%x: i8, %y: i8) -> i8 {
  %m = arith.maxui %x, %y : i8
  %r = arith.subi %m, %y : i8
  return %r : i8
}
func.func @tgt_saturation(%x: i8, %y: i8) -> i8 {
  %r = llvm.intr.usub.sat(%x, %y) : (i8, i8) -> i8
  return %r : i8
}

// EXPECT: proved
llvm.func @src_rotation(%x: i8) -> i8 {
  %a = llvm.mlir.constant(3 : i8) : i8
  %b = llvm.mlir.constant(5 : i8) : i8
  %h = llvm.shl %x, %a : i8
  %l = llvm.lshr %x, %b : i8
  %r = llvm.or %h, %l : i8
  llvm.return %r : i8
}
llvm.func @tgt_rotation(%x: i8) -> i8 {
  %a = llvm.mlir.constant(11 : i8) : i8
  %r = llvm.intr.fshl(%x, %x, %a) : (i8, i8, i8) -> i8
  llvm.return %r : i8
}

// EXPECT: proved
func.func @src_carry(%x: i8, %y: i8) -> i1 {
  %s, %r = arith.addui_extended %x, %y : i8, i1
  return %r : i1
}
func.func @tgt_carry(%x: i8, %y: i8) -> i1 {
  %p = "llvm.intr.uadd.with.overflow"(%x, %y) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %r = llvm.extractvalue %p[1] : !llvm.struct<(i8, i1)>
  return %r : i1
}

// EXPECT: refuted value
func.func @src_signed_carry(%x: i8, %y: i8) -> i1 {
  %s, %r = arith.addui_extended %x, %y : i8, i1
  return %r : i1
}
func.func @tgt_signed_carry(%x: i8, %y: i8) -> i1 {
  %p = "llvm.intr.sadd.with.overflow"(%x, %y) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %r = llvm.extractvalue %p[1] : !llvm.struct<(i8, i1)>
  return %r : i1
}

// EXPECT: proved
llvm.func @src_gains_freeze(%x: i8) -> i8 {
  llvm.return %x : i8
}
llvm.func @tgt_gains_freeze(%x: i8) -> i8 {
  %r = llvm.freeze %x : i8
  llvm.return %r : i8
}

// EXPECT: refuted poison
llvm.func @src_loses_freeze(%x: i8) -> i8 {
  %r = llvm.freeze %x : i8
  llvm.return %r : i8
}
llvm.func @tgt_loses_freeze(%x: i8) -> i8 {
  llvm.return %x : i8
}

// EXPECT: proved
llvm.func @src_from_undef(%x: i8) -> i8 {
  %r = llvm.mlir.undef : i8
  llvm.return %r : i8
}
llvm.func @tgt_from_undef(%x: i8) -> i8 {
  llvm.return %x : i8
}

// EXPECT: refuted
llvm.func @src_to_undef(%x: i8) -> i8 {
  llvm.return %x : i8
}
llvm.func @tgt_to_undef(%x: i8) -> i8 {
  %r = llvm.mlir.undef : i8
  llvm.return %r : i8
}

// It is poison unless O18 is read the other way.
// EXPECT: disputed
llvm.func @src_masked_undef() -> i8 {
  %z = llvm.mlir.constant(0 : i8) : i8
  llvm.return %z : i8
}
llvm.func @tgt_masked_undef() -> i8 {
  %z = llvm.mlir.constant(0 : i8) : i8
  %u = llvm.mlir.undef : i8
  %r = llvm.and %u, %z : i8
  llvm.return %r : i8
}

// EXPECT: proved
llvm.func @src_assumed(%c: i1) -> i1 {
  llvm.intr.assume %c : i1
  llvm.return %c : i1
}
llvm.func @tgt_assumed(%c: i1) -> i1 {
  %r = llvm.mlir.constant(true) : i1
  llvm.return %r : i1
}

// EXPECT: refuted ub
llvm.func @src_gains_assumption(%c: i1) -> i1 {
  llvm.return %c : i1
}
llvm.func @tgt_gains_assumption(%c: i1) -> i1 {
  llvm.intr.assume %c : i1
  llvm.return %c : i1
}

// EXPECT: proved
llvm.func @src_switch(%x: i8) -> i8 {
  %a = llvm.mlir.constant(1 : i8) : i8
  %c = llvm.icmp "eq" %x, %a : i8
  %z = llvm.mlir.zero : i8
  llvm.cond_br %c, ^end(%z : i8), ^end(%x : i8)
^end(%r: i8):
  llvm.return %r : i8
}
llvm.func @tgt_switch(%x: i8) -> i8 {
  %z = llvm.mlir.zero : i8
  llvm.switch %x : i8, ^end(%x : i8) [1: ^end(%z : i8)]
^end(%r: i8):
  llvm.return %r : i8
}

// EXPECT: refuted ub
llvm.func @src_unreachable(%c: i1) {
  llvm.return
}
llvm.func @tgt_unreachable(%c: i1) {
  llvm.cond_br %c, ^never, ^end
^never:
  llvm.unreachable
^end:
  llvm.return
}

// EXPECT: unsupported "mustProgress"
llvm.func @src_loop_promise(%c: i1) {
  llvm.br ^end
^end:
  llvm.return
}
llvm.func @tgt_loop_promise(%c: i1) {
  llvm.br ^end {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^end:
  llvm.return
}

// EXPECT: proved
llvm.func @src_inlined(%x: i8) -> i8 {
  %r = llvm.call @double(%x) : (i8) -> i8
  llvm.return %r : i8
}
llvm.func @tgt_inlined(%x: i8) -> i8 {
  %r = llvm.add %x, %x : i8
  llvm.return %r : i8
}

// EXPECT: refuted
llvm.func @src_other_argument(%x: i8, %y: i8) -> i8 {
  %r = llvm.call @outside(%x) : (i8) -> i8
  llvm.return %r : i8
}
llvm.func @tgt_other_argument(%x: i8, %y: i8) -> i8 {
  %r = llvm.call @outside(%y) : (i8) -> i8
  llvm.return %r : i8
}

// EXPECT: unsupported "convention"
llvm.func @src_convention(%x: i8) -> i8 {
  %r = llvm.add %x, %x : i8
  llvm.return %r : i8
}
llvm.func @tgt_convention(%x: i8) -> i8 {
  %r = llvm.call fastcc @double(%x) : (i8) -> i8
  llvm.return %r : i8
}

// EXPECT: unsupported "will_return"
llvm.func @src_call_promise(%x: i8) -> i8 {
  %r = llvm.add %x, %x : i8
  llvm.return %r : i8
}
llvm.func @tgt_call_promise(%x: i8) -> i8 {
  %r = llvm.call @double(%x) {will_return} : (i8) -> i8
  llvm.return %r : i8
}

// EXPECT: proved
func.func @src_assert(%c: i1) {
  cf.assert %c, "no"
  return
}
func.func @tgt_assert(%c: i1) {
  llvm.cond_br %c, ^end, ^fail
^fail:
  %m = llvm.mlir.addressof @message : !llvm.ptr
  llvm.call @puts(%m) : (!llvm.ptr) -> ()
  llvm.call @abort() : () -> ()
  llvm.unreachable
^end:
  return
}

// EXPECT: unknown
func.func @src_other_message(%c: i1) {
  cf.assert %c, "yes"
  return
}
func.func @tgt_other_message(%c: i1) {
  llvm.cond_br %c, ^end, ^fail
^fail:
  %m = llvm.mlir.addressof @message : !llvm.ptr
  llvm.call @puts(%m) : (!llvm.ptr) -> ()
  llvm.call @abort() : () -> ()
  llvm.unreachable
^end:
  return
}
