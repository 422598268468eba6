// Nothing changed, so nothing is inlined: the last function would come to 2^24 ops.
// EXPECT: f0 proved method=identity
// EXPECT: f1 proved method=identity
// EXPECT: f2 proved method=identity
// EXPECT: f3 proved method=identity
// EXPECT: f4 proved method=identity
// EXPECT: f5 proved method=identity
// EXPECT: f6 proved method=identity
// EXPECT: f7 proved method=identity
// EXPECT: f8 proved method=identity
// EXPECT: f9 proved method=identity
// EXPECT: f10 proved method=identity
// EXPECT: f11 proved method=identity
// EXPECT: f12 proved method=identity
// EXPECT: f13 proved method=identity
// EXPECT: f14 proved method=identity
// EXPECT: f15 proved method=identity
// EXPECT: f16 proved method=identity
// EXPECT: f17 proved method=identity
// EXPECT: f18 proved method=identity
// EXPECT: f19 proved method=identity
// EXPECT: f20 proved method=identity
// EXPECT: f21 proved method=identity
// EXPECT: f22 proved method=identity
// EXPECT: f23 proved method=identity
// EXPECT: f24 proved method=identity
func.func @f0(%x: i8) -> i8 { %r = arith.muli %x, %x : i8  return %r : i8 }
func.func @f1(%x: i8) -> i8 { %a = call @f0(%x) : (i8) -> i8  %b = call @f0(%a) : (i8) -> i8  return %b : i8 }
func.func @f2(%x: i8) -> i8 { %a = call @f1(%x) : (i8) -> i8  %b = call @f1(%a) : (i8) -> i8  return %b : i8 }
func.func @f3(%x: i8) -> i8 { %a = call @f2(%x) : (i8) -> i8  %b = call @f2(%a) : (i8) -> i8  return %b : i8 }
func.func @f4(%x: i8) -> i8 { %a = call @f3(%x) : (i8) -> i8  %b = call @f3(%a) : (i8) -> i8  return %b : i8 }
func.func @f5(%x: i8) -> i8 { %a = call @f4(%x) : (i8) -> i8  %b = call @f4(%a) : (i8) -> i8  return %b : i8 }
func.func @f6(%x: i8) -> i8 { %a = call @f5(%x) : (i8) -> i8  %b = call @f5(%a) : (i8) -> i8  return %b : i8 }
func.func @f7(%x: i8) -> i8 { %a = call @f6(%x) : (i8) -> i8  %b = call @f6(%a) : (i8) -> i8  return %b : i8 }
func.func @f8(%x: i8) -> i8 { %a = call @f7(%x) : (i8) -> i8  %b = call @f7(%a) : (i8) -> i8  return %b : i8 }
func.func @f9(%x: i8) -> i8 { %a = call @f8(%x) : (i8) -> i8  %b = call @f8(%a) : (i8) -> i8  return %b : i8 }
func.func @f10(%x: i8) -> i8 { %a = call @f9(%x) : (i8) -> i8  %b = call @f9(%a) : (i8) -> i8  return %b : i8 }
func.func @f11(%x: i8) -> i8 { %a = call @f10(%x) : (i8) -> i8  %b = call @f10(%a) : (i8) -> i8  return %b : i8 }
func.func @f12(%x: i8) -> i8 { %a = call @f11(%x) : (i8) -> i8  %b = call @f11(%a) : (i8) -> i8  return %b : i8 }
func.func @f13(%x: i8) -> i8 { %a = call @f12(%x) : (i8) -> i8  %b = call @f12(%a) : (i8) -> i8  return %b : i8 }
func.func @f14(%x: i8) -> i8 { %a = call @f13(%x) : (i8) -> i8  %b = call @f13(%a) : (i8) -> i8  return %b : i8 }
func.func @f15(%x: i8) -> i8 { %a = call @f14(%x) : (i8) -> i8  %b = call @f14(%a) : (i8) -> i8  return %b : i8 }
func.func @f16(%x: i8) -> i8 { %a = call @f15(%x) : (i8) -> i8  %b = call @f15(%a) : (i8) -> i8  return %b : i8 }
func.func @f17(%x: i8) -> i8 { %a = call @f16(%x) : (i8) -> i8  %b = call @f16(%a) : (i8) -> i8  return %b : i8 }
func.func @f18(%x: i8) -> i8 { %a = call @f17(%x) : (i8) -> i8  %b = call @f17(%a) : (i8) -> i8  return %b : i8 }
func.func @f19(%x: i8) -> i8 { %a = call @f18(%x) : (i8) -> i8  %b = call @f18(%a) : (i8) -> i8  return %b : i8 }
func.func @f20(%x: i8) -> i8 { %a = call @f19(%x) : (i8) -> i8  %b = call @f19(%a) : (i8) -> i8  return %b : i8 }
func.func @f21(%x: i8) -> i8 { %a = call @f20(%x) : (i8) -> i8  %b = call @f20(%a) : (i8) -> i8  return %b : i8 }
func.func @f22(%x: i8) -> i8 { %a = call @f21(%x) : (i8) -> i8  %b = call @f21(%a) : (i8) -> i8  return %b : i8 }
func.func @f23(%x: i8) -> i8 { %a = call @f22(%x) : (i8) -> i8  %b = call @f22(%a) : (i8) -> i8  return %b : i8 }
func.func @f24(%x: i8) -> i8 { %a = call @f23(%x) : (i8) -> i8  %b = call @f23(%a) : (i8) -> i8  return %b : i8 }
