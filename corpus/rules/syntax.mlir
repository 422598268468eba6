// Every op of the pdl dialect, in each of its forms.

pdl.pattern @ranges : benefit(3) attributes {test.note} {
  %types = types
  %pair = types : [i32, i64]
  %values = operands : %types
  %inner = operation (%values : !pdl.range<value>) -> (%pair : !pdl.range<type>)
  %all = results of %inner
  %first = results 0 of %inner -> !pdl.value
  %rest = results 1 of %inner -> !pdl.range<value>
  %root = operation "test.root"(%first, %rest, %all : !pdl.value, !pdl.range<value>, !pdl.range<value>)
  rewrite %root {
    %joined = range %first, %rest : !pdl.value, !pdl.range<value>
    %none = range : !pdl.range<type>
    %new = operation "test.new"(%joined : !pdl.range<value>) -> (%none : !pdl.range<type>)
    replace %root with %new
    erase %inner
  }
}

pdl.pattern : benefit(0) {
  %i32 = type : i32
  %any = type
  %x = operand : %any
  %y = operand
  %typed = attribute : %i32
  %free = attribute
  %zero = attribute = 0 : i8 attributes {test.note}
  %root = operation "test.root"(%x, %y : !pdl.value, !pdl.value) {"b" = %typed, "a" = %free, "c" = %zero} -> (%any : !pdl.type)
  %result = result 0 of %root
  apply_native_constraint "holds"(%typed, %result : !pdl.attribute, !pdl.value) {isNegated = true}
  %found = apply_native_constraint "finds"(%free : !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %made:2 = apply_native_rewrite "makes"(%found : !pdl.attribute) : !pdl.value, !pdl.type
    %alone = apply_native_rewrite "needsNothing" : !pdl.attribute
    apply_native_rewrite "givesNothing"(%root : !pdl.operation)
    replace %root with (%made#0 : !pdl.value)
  }
}

pdl.pattern @native : benefit(1) {
  %x = operand
  %root = operation "test.root"(%x : !pdl.value)
  rewrite %root with "elsewhere"(%x : !pdl.value)
}

pdl.pattern @rootless : benefit(1) {
  %root = operation "test.root"
  rewrite {
    erase %root
  }
}
