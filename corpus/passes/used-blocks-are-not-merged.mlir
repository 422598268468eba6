// Blocks whose values are used elsewhere are not merged.
// KEEPS: canonicalize{region-simplify=aggressive}
func.func @f(%x: i8) {
  "other.branch"()[^outer] : () -> ()
^outer:
  %first = "other.read"() : () -> i8
  "other.branch"()[^body] : () -> ()
^again:
  %second = "other.read"() : () -> i8
  "other.branch"()[^body] : () -> ()
^body:
  "other.branch"(%first)[^again] : (i8) -> ()
}
