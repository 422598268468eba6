// A function of any dialect can be refuted.
// EXPECT: f refuted value
// EXPECT: m::f refuted value
// EXPECT: l refuted value
// EXPECT: t refuted value
// CHANGE: arith.constant 70 => arith.constant 71
"util.func"() <{function_type = (i8) -> i8, sym_name = "f", sym_visibility = "public", tied_operands = [-1 : index]}> ({
^entry(%x: i8):
  %c = arith.constant 70 : i8
  %r = arith.addi %x, %c : i8
  "util.return"(%r) : (i8) -> ()
}) : () -> ()
"gpu.module"() <{sym_name = "m"}> ({
  "gpu.func"() <{function_type = () -> i8}> ({
    %c = arith.constant 70 : i8
    "gpu.return"(%c) : (i8) -> ()
  }) {sym_name = "f", workgroup_attributions = 0 : i64} : () -> ()
}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<i8 (i1)>, linkage = #llvm.linkage<external>, sym_name = "l"}> ({
^entry(%b: i1):
  cf.cond_br %b, ^never, ^done
^never:
  "llvm.unreachable"() : () -> ()
^done:
  %c = arith.constant 70 : i8
  "llvm.return"(%c) : (i8) -> ()
}) : () -> ()
"toy.routine"() ({
  %c = arith.constant 70 : i8
  "toy.done"(%c) : (i8) -> ()
}) {function_type = () -> i8, sym_name = "t"} : () -> ()

// -----
// It can be proved.
// EXPECT: f proved
// CHANGE: arith.addi %x, %y => arith.addi %y, %x
"tt.func"() <{function_type = (i8, i8) -> i8, sym_name = "f"}> ({
^entry(%x: i8, %y: i8):
  %r = arith.addi %x, %y : i8
  "tt.return"(%r) : (i8) -> ()
}) : () -> ()

// -----
// Two terminators are not the same for having the same operands.
// EXPECT: f unsupported "toy.done became toy.trap"
// EXPECT: g refuted ub
// EXPECT: h unknown
// CHANGE: toy.done => toy.trap
// CHANGE: llvm.return => llvm.unreachable
// CHANGE: code = 0 => code = 1
"toy.func"() ({ "toy.done"() : () -> () }) {function_type = () -> (), sym_name = "f"} : () -> ()
"llvm.func"() ({ "llvm.return"() : () -> () }) {function_type = !llvm.func<void ()>, sym_name = "g"} : () -> ()
"toy.func"() ({ "toy.return"() {code = 0} : () -> () }) {function_type = () -> (), sym_name = "h"} : () -> ()

// -----
// Its attributes count, and so does a second region.
// EXPECT: f unsupported "argument or result"
// EXPECT: g unsupported "linkage"
// EXPECT: h unknown
// CHANGE: [{}] => [{llvm.noundef}]
// CHANGE: <external> => <weak>
// CHANGE: toy.first => toy.second
"toy.func"() <{sym_name = "f", function_type = (i8) -> (), arg_attrs = [{}]}> ({ ^entry(%x: i8): "toy.return"() : () -> () }) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void ()>, linkage = #llvm.linkage<external>, sym_name = "g"}> ({ "llvm.return"() : () -> () }) : () -> ()
"toy.func"() ({ "toy.return"() : () -> () }, { "toy.first"() : () -> () }) {function_type = () -> (), sym_name = "h"} : () -> ()
