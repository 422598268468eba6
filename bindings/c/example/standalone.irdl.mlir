// The dialect of examples/standalone, defined at run time.
irdl.dialect @standalone {
  irdl.type @sat {
    %storage = irdl.base "!builtin.integer"
    irdl.parameters(storage: %storage)
  }
  irdl.operation @half_add {
    %integer = irdl.base "!builtin.integer"
    irdl.operands(lhs: %integer, rhs: %integer)
    irdl.results(sum: %integer, carry: %integer)
  }
  irdl.operation @wrap {
    %integer = irdl.base "!builtin.integer"
    %saturating = irdl.base @standalone::@sat
    irdl.operands(input: %integer)
    irdl.results(output: %saturating)
  }
  irdl.operation @unwrap {
    %saturating = irdl.base @standalone::@sat
    %integer = irdl.base "!builtin.integer"
    irdl.operands(input: %saturating)
    irdl.results(output: %integer)
  }
  irdl.operation @add {
    %saturating = irdl.base @standalone::@sat
    irdl.operands(lhs: %saturating, rhs: %saturating)
    irdl.results(sum: %saturating)
  }
}
