// A dialect with a type, an attribute and each kind of constraint. mlir-opt loads it too.
irdl.dialect @cmath {
  irdl.type @complex {
    %f32 = irdl.is f32
    %f64 = irdl.is f64
    %float = irdl.any_of(%f32, %f64)
    irdl.parameters(element: %float)
  }
  irdl.type @pair {
    %any = irdl.any
    irdl.parameters(first: %any, second: %any)
  }
  irdl.attribute @turns {
    %count = irdl.base "#builtin.integer"
    irdl.parameters(count: %count)
  }
  irdl.operation @make attributes {foldcheck.traits = ["pure"]} {
    %part = irdl.any
    %complex = irdl.parametric @cmath::@complex<%part>
    irdl.operands(real: %part, imaginary: %part)
    irdl.results(result: %complex)
  }
  irdl.operation @mul attributes {foldcheck.traits = ["pure", "commutative"]} {
    %complex = irdl.base @cmath::@complex
    irdl.operands(lhs: %complex, rhs: %complex)
    irdl.results(result: %complex)
  }
  irdl.operation @norm {
    %part = irdl.any
    %complex = irdl.parametric @cmath::@complex<%part>
    irdl.operands(input: %complex)
    irdl.results(result: %part)
  }
  irdl.operation @rotate {
    %complex = irdl.base @cmath::@complex
    %turns = irdl.base @cmath::@turns
    irdl.operands(input: %complex)
    irdl.results(result: %complex)
    irdl.attributes {"by" = %turns}
  }
  irdl.operation @sum {
    %integer = irdl.base "!builtin.integer"
    %flag = irdl.is i1
    irdl.operands(terms: variadic %integer, carry: optional %flag)
    irdl.results(result: %integer)
  }
  irdl.operation @map {
    %any = irdl.any
    %body = irdl.region(%any) with size 1
    irdl.operands(input: %any)
    irdl.regions(body: %body)
  }
}
