//! Mutants of programs on shaped values are valid, and reach each thing that such ops can vary.

use arbitrary::Unstructured;
use foldcheck_generate::specimen::defined_functions;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, Op, parse_and_verify, verify};

type Change = fn(&Generator, &mut Module, Op, &mut Unstructured<'_>) -> Option<Op>;

/// Asserts that each of `wanted` stands in some mutant of `text`, though not in `text` itself.
fn assert_reaches(change: Change, text: &str, wanted: &[&str]) {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let original = parse_and_verify(&context, "seed", text).unwrap();
    let mut missing = wanted.to_vec();
    assert!(
        !wanted
            .iter()
            .any(|part| original.to_string().contains(part))
    );
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(0), [0; 1024]);
    for _ in 0..5000 {
        let mut module = original.clone();
        let function = defined_functions(&module).last().unwrap();
        random.fill(&mut bytes);
        change(
            &generator,
            &mut module,
            function,
            &mut Unstructured::new(&bytes),
        );
        verify(&module).unwrap();
        let mutant = module.to_string();
        missing.retain(|part| !mutant.contains(part));
        if missing.is_empty() {
            return;
        }
    }
    panic!("no mutant has {missing:?}");
}

const SLICE: &str = "func.func @f(%t: tensor<8x6xi32>) -> tensor<2x3xi32> {
  %s = tensor.extract_slice %t[1, 0] [2, 3] [1, 1] : tensor<8x6xi32> to tensor<2x3xi32>
  return %s : tensor<2x3xi32>
}";

#[test]
fn offsets_and_strides_change() {
    assert_reaches(
        Generator::mutate,
        SLICE,
        &["[2, 0] [2, 3]", "[2, 3] [1, 2]"],
    );
}

#[test]
fn sizes_change_with_the_types_that_depend_on_them() {
    let wanted = [
        "-> tensor<2x4xi32>",
        "-> tensor<3x2xi32>",
        "tensor<?x6xi32>",
    ];
    assert_reaches(Generator::retype, SLICE, &wanted);
}

#[test]
fn the_layout_of_a_view_follows_its_offset() {
    let text = "func.func @f(%m: memref<4x4xi32>) -> memref<2x2xi32, strided<[4, 1], offset: 4>> {
      %v = memref.subview %m[1, 0] [2, 2] [1, 1] : memref<4x4xi32> to memref<2x2xi32, strided<[4, 1], offset: 4>>
      return %v : memref<2x2xi32, strided<[4, 1], offset: 4>>
    }";
    assert_reaches(Generator::retype, text, &["offset: 8", "offset: 5"]);
}

#[test]
fn maps_kinds_and_bounds_change() {
    let text = "func.func @f(%m: memref<4x4xi32>, %i: index, %p: i32) -> i32 {
      %v = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, true]} : memref<4x4xi32>, vector<2x2xi32>
      %r = vector.multi_reduction <add>, %v, %p [0, 1] : vector<2x2xi32> to i32
      affine.for %j = 0 to 3 {
        affine.store %r, %m[%j, 0] : memref<4x4xi32>
      }
      return %r : i32
    }";
    let wanted = [
        "[true, false]",
        "-> (d1, d0)",
        "<xor>",
        "0 to 4",
        "step 2",
        " + 1, 0]",
    ];
    assert_reaches(Generator::mutate, text, &wanted);
}

#[test]
fn large_sizes_shrink_together() {
    let text = "func.func @f(%a: tensor<512x128xf32>, %b: tensor<128x256xf32>, %c: tensor<512x256xf32>) -> tensor<512x256xf32> {
      %r = linalg.matmul ins(%a, %b : tensor<512x128xf32>, tensor<128x256xf32>) outs(%c : tensor<512x256xf32>) -> tensor<512x256xf32>
      return %r : tensor<512x256xf32>
    }";
    let wanted = [
        "tensor<8x2xf32>, tensor<2x4xf32>",
        "tensor<5x3xf32>, tensor<3x4xf32>",
    ];
    assert_reaches(Generator::shrink_sizes, text, &wanted);
}
