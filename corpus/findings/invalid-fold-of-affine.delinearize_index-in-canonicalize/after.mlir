"builtin.module"() ({
  "func.func"() <{function_type = (index) -> index, sym_name = "f"}> ({
  ^bb0(%arg0: index):
    %0:3 = "affine.delinearize_index"(%arg0) <{static_basis = array<i64: 0, 2>}> : (index) -> (index, index, index)
    "func.return"(%0#2) : (index) -> ()
  }) : () -> ()
}) : () -> ()

