module {
  pdl.pattern @AddIAddConstant : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.addi"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.addi"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "sum"(%1, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.addi"(%0, %18 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @AddISubConstantRHS : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.addi"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "difference"(%9, %1 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.addi"(%0, %18 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @AddISubConstantLHS : benefit(0) {
    %0 = attribute
    %1 = types
    %2 = operation "arith.constant"  {"value" = %0} -> (%1 : !pdl.range<type>)
    %3 = result 0 of %2
    %4 = operand
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%3, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.addi"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "sum"(%0, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.subi"(%18, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @SubILHSAddConstant : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.addi"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = attribute
    %9 = types
    %10 = operation "arith.constant"  {"value" = %8} -> (%9 : !pdl.range<type>)
    %11 = result 0 of %10
    %12 = results 0 of %7  -> !pdl.value
    %13 = attribute
    %14 = types
    %15 = operation "arith.subi"(%11, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "difference"(%8, %1 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.subi"(%18, %0 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @SubIRHSSubConstantRHS : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.subi"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "sum"(%1, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.subi"(%0, %18 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @SubIRHSSubConstantLHS : benefit(0) {
    %0 = attribute
    %1 = types
    %2 = operation "arith.constant"  {"value" = %0} -> (%1 : !pdl.range<type>)
    %3 = result 0 of %2
    %4 = operand
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%3, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.subi"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "difference"(%0, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.subi"(%18, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @SubILHSSubConstantRHS : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = attribute
    %9 = types
    %10 = operation "arith.constant"  {"value" = %8} -> (%9 : !pdl.range<type>)
    %11 = result 0 of %10
    %12 = results 0 of %7  -> !pdl.value
    %13 = attribute
    %14 = types
    %15 = operation "arith.subi"(%11, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "sum"(%1, %8 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.subi"(%18, %0 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @SubILHSSubConstantLHS : benefit(0) {
    %0 = attribute
    %1 = types
    %2 = operation "arith.constant"  {"value" = %0} -> (%1 : !pdl.range<type>)
    %3 = result 0 of %2
    %4 = operand
    %5 = attribute
    %6 = types
    %7 = operation "arith.subi"(%3, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = attribute
    %9 = types
    %10 = operation "arith.constant"  {"value" = %8} -> (%9 : !pdl.range<type>)
    %11 = result 0 of %10
    %12 = results 0 of %7  -> !pdl.value
    %13 = attribute
    %14 = types
    %15 = operation "arith.subi"(%11, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "difference"(%8, %0 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.addi"(%4, %18 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
  pdl.pattern @MulIMulIConstant : benefit(0) {
    %0 = operand
    %1 = attribute
    %2 = types
    %3 = operation "arith.constant"  {"value" = %1} -> (%2 : !pdl.range<type>)
    %4 = result 0 of %3
    %5 = attribute
    %6 = types
    %7 = operation "arith.muli"(%0, %4 : !pdl.value, !pdl.value)  {"overflowFlags" = %5} -> (%6 : !pdl.range<type>)
    %8 = results 0 of %7  -> !pdl.value
    %9 = attribute
    %10 = types
    %11 = operation "arith.constant"  {"value" = %9} -> (%10 : !pdl.range<type>)
    %12 = result 0 of %11
    %13 = attribute
    %14 = types
    %15 = operation "arith.muli"(%8, %12 : !pdl.value, !pdl.value)  {"overflowFlags" = %13} -> (%14 : !pdl.range<type>)
    rewrite %15 {
      %16 = apply_native_rewrite "product"(%1, %9 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %17 = operation "arith.constant"  {"value" = %16}
      %18 = result 0 of %17
      %19 = apply_native_rewrite "common"(%5, %13 : !pdl.attribute, !pdl.attribute) : !pdl.attribute
      %20 = operation "arith.muli"(%0, %18 : !pdl.value, !pdl.value)  {"overflowFlags" = %19}
      replace %15 with %20
    }
  }
}

