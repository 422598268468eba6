// The data layout gives the width of index. The innermost one that has an entry counts.
// EXPECT: f refuted index_width=32
// EXPECT: inherits::f refuted index_width=32
// EXPECT: wide::f proved index_width=64
// EXPECT: old::f refuted index_width=16
// EXPECT: huge::f unsupported "128"
// CHANGE: return %r => return %x
module attributes {dlti.dl_spec = #dlti.dl_spec<"a" = 8 : index, index = 32 : i64>} {
  func.func @f(%x: i64) -> i64 { %i = arith.index_cast %x : i64 to index  %r = arith.index_cast %i : index to i64  return %r : i64 }
  module @inherits attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {
    func.func @f(%x: i64) -> i64 { %i = arith.index_cast %x : i64 to index  %r = arith.index_cast %i : index to i64  return %r : i64 }
  }
  module @wide attributes {dlti.dl_spec = #dlti.dl_spec<index = 64>} {
    func.func @f(%x: i64) -> i64 { %i = arith.index_cast %x : i64 to index  %r = arith.index_cast %i : index to i64  return %r : i64 }
  }
  module @old attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 16 : i32>>} {
    func.func @f(%x: i64) -> i64 { %i = arith.index_cast %x : i64 to index  %r = arith.index_cast %i : index to i64  return %r : i64 }
  }
  module @huge attributes {dlti.dl_spec = #dlti.dl_spec<index = 128>} {
    func.func @f(%x: i64) -> i64 { %i = arith.index_cast %x : i64 to index  %r = arith.index_cast %i : index to i64  return %r : i64 }
  }
}

// -----
// Code in the index dialect need be right only at the width that is given.
// EXPECT: f proved index_width=64
// CHANGE: return %r => return %x
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64>} {
  func.func @f(%x: i64) -> i64 { %i = index.casts %x : i64 to index  %r = index.casts %i : index to i64  return %r : i64 }
}

// -----
// The same code means something else at another width.
// EXPECT: f unsupported "width of index"
// EXPECT: <module> unsupported "dlti.dl_spec"
// CHANGE: index = 32 => index = 64
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @f(%x: index) -> index { %r = arith.addi %x, %x : index  return %r : index }
}
