"builtin.module"() ({
  "func.func"() <{function_type = (index) -> index, sym_name = "f"}> ({
  ^bb0(%arg0: index):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.cmpi"(%arg0, %0) <{predicate = 2 : i64}> : (index, index) -> i1
    %2 = "arith.extsi"(%1) : (i1) -> index
    "func.return"(%2) : (index) -> ()
  }) : () -> ()
}) : () -> ()

