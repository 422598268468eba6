//! Programs of a [`Family`]: its recipes write text, which is then read into the module.

use foldcheck_ir::family::{Family, Settings, Writer};
use foldcheck_ir::{CloneMap, InsertPoint, Module, Op, ParseOptions, Source, parse};
use foldcheck_numbers::FloatFormat;

use super::{Entropy, Generator, Weighted};

/// The element types and their weights. Integers are the quickest to check.
const WIDTHS: [(u32, &str, u32); 4] = [
    (32, "i32", 24),
    (8, "i8", 4),
    (64, "i64", 2),
    (16, "i16", 1),
];
const FORMATS: [(FloatFormat, &str, u32); 2] =
    [(FloatFormat::F32, "f32", 9), (FloatFormat::F16, "f16", 1)];

impl Generator {
    /// # Panics
    /// If a recipe writes text that cannot be read.
    pub(super) fn function_of(
        &self,
        family: &'static Family,
        module: &mut Module,
        name: &str,
        entropy: &mut Entropy,
    ) -> Op {
        let text = Writer::program(self.settings(family, name, entropy));
        let source = Source::new(family.name, text);
        let written =
            parse(self.context(), &source, &ParseOptions::default()).unwrap_or_else(|error| {
                panic!("a recipe wrote invalid text: {error}\n{}", source.text())
            });
        let copies = written.ops(written.body()).map(|symbol| {
            let copy = module.clone_op_from(&written, symbol, &mut CloneMap::default());
            module.insert_op(copy, InsertPoint::End(module.body()));
            copy
        });
        copies
            .reduce(|_, later| later)
            .expect("the text ends with the function")
    }

    fn settings(&self, family: &'static Family, name: &str, entropy: &mut Entropy) -> Settings {
        let (profile, registry) = (&self.profile, self.context().registry());
        let op_name = |kind| registry.def(kind).map_or("", |def| def.name);
        let integers = WIDTHS
            .iter()
            .filter(|row| profile.widths.iter().any(|&(width, _)| width == row.0));
        let floats = FORMATS
            .iter()
            .filter(|row| profile.formats.iter().any(|&(format, _)| format == row.0));
        let elements: Weighted<&str> = (integers.map(|row| (row.1, row.2)))
            .chain(floats.map(|row| (row.1, row.2)))
            .collect();
        // Lowerings drop or move the promise, so many programs have one argument and need none.
        let (buffer_arguments, has_distinct_arguments) = entropy.one_of([
            (4, true),
            (4, true),
            (4, true),
            (1, false),
            (1, false),
            (3, false),
        ]);
        Settings {
            family,
            name: name.into(),
            seed: (0..4).fold(0, |seed, _| seed << 16 | entropy.below(1 << 16) as u64),
            function_ops: self.scaffold.function_kinds.map(op_name),
            omitted_ops: profile.omitted_ops.iter().copied().map(op_name).collect(),
            element: elements.pick(entropy).unwrap_or(&"i32"),
            size: entropy.one_of([2, 3, 3, 4, 4, 4, 4, 5, 6]),
            dynamic_share: entropy.one_of([0, 0, 0, 0, 15, 40, 80]),
            buffer_arguments,
            has_distinct_arguments,
        }
    }
}
