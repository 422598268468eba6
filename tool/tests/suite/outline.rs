use foldcheck_tool::outline::Outline;

fn functions(text: &str) -> Vec<String> {
    let outline = Outline::new(text);
    let items = outline.items().iter();
    items.flat_map(|item| item.functions.clone()).collect()
}

const FILE: &str = r#"#map = affine_map<(d0) -> (d0)>
module attributes {a = 1} {
  memref.global @table : memref<2xi8>
  func.func private @declared(i8) attributes {b}
  func.func private @helper() { "x.use"() {of = @table} : () -> () return }
  // func.func @commented() {
  func.func @caller()
      attributes {note = "} func.func @quoted"}
  {
    call @helper() : () -> ()
    return
  } loc(#here)
  func.func @"a\22b"() { return } func.func private @unused() { return }
  module @inner { func.func @f() { return } }
}
#here = loc("x":1:1)
"#;

#[test]
fn finds_the_functions_with_bodies() {
    assert_eq!(
        functions(FILE),
        ["helper", "caller", "a\"b", "unused", "inner::f"]
    );
}

#[test]
fn reads_generic_form_with_and_without_properties() {
    let text = r#""builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "new"}> ({
    "x.nested"() <{sym_name = "other"}> : () -> ()
  }) : () -> ()
  "func.func"() ({
  }) {sym_name = "declared", sym_visibility = "private"} : () -> ()
  "func.func"() ({
    "func.return"() : () -> ()
  }) {function_type = () -> (), sym_name = "old"} : () -> ()
}) : () -> ()"#;
    assert_eq!(functions(text), ["new", "old"]);
}

#[test]
fn a_part_keeps_what_it_needs_on_the_same_lines() {
    let outline = Outline::new(FILE);
    let roots = outline.roots();
    let names: Vec<_> = roots
        .iter()
        .map(|&root| &outline.items()[root].name)
        .collect();
    assert_eq!(names, ["caller", "a\"b", "unused", "inner"]);

    let part = outline.part(&roots[..1]);
    assert_eq!(functions(&part), ["helper", "caller"]);
    assert!(part.contains("@table :") && part.contains("#map =") && part.contains("#here ="));
    assert!(!outline.extract(&roots[..1]).contains("@declared"));
    assert_eq!(part.lines().count(), FILE.lines().count());
    assert_eq!(outline.item_at_line(10), Some(roots[0]));
    assert_eq!(outline.item_at_line(1), None);
}

#[test]
fn every_truncation_can_be_outlined() {
    let text = FILE.replace("table", "täble");
    for (end, _) in text.char_indices() {
        let outline = Outline::new(&text[..end]);
        assert!(outline.part(&outline.roots()).len() <= end);
    }
}

#[test]
fn other_code_is_a_function_and_a_script_goes_with_every_part() {
    let text = "memref.global @g : memref<2xi8> = dense<0> {alignment = 64}
hw.module @m(in %a: i8) attributes {keep} {
  %b = comb.add %a, %a : i8
}
transform.named_sequence @main(%root: !transform.any_op) {
  transform.yield
}
func.func @f() { return }";
    assert_eq!(functions(text), ["m", "f"]);
    let part = Outline::new(text).part(&[]);
    assert!(part.contains("@g") && part.contains("@main") && !part.contains("@m("));
}
