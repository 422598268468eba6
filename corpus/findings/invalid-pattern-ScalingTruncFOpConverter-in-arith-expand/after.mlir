"builtin.module"() ({
  "func.func"() <{function_type = (f8E8M0FNU, f32) -> f4E2M1FN, sym_name = "f"}> ({
  ^bb0(%arg0: f8E8M0FNU, %arg1: f32):
    %0 = "arith.truncf"(%arg1) : (f32) -> f8E8M0FNU
    %1 = "arith.extf"(%0) : (f8E8M0FNU) -> f8E8M0FNU
    %2 = "arith.divf"(%arg0, %1) <{fastmath = #arith.fastmath<none>}> : (f8E8M0FNU, f8E8M0FNU) -> f8E8M0FNU
    %3 = "arith.truncf"(%2) : (f8E8M0FNU) -> f4E2M1FN
    "func.return"(%3) : (f4E2M1FN) -> ()
  }) : () -> ()
}) : () -> ()

