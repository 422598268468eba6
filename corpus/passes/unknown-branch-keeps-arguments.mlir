// An argument that an unknown branch may pass stays.
// KEEPS: canonicalize{region-simplify=aggressive}
func.func @f(%x: i8) {
  "other.branch"(%x)[^end] : (i8) -> ()
^end(%unused: i8):
  return
}
