//! Writes a function that builds an input, calls another on it, and prints all that can be observed.

use std::fmt::{Display, Write};
use std::sync::Arc;

use foldcheck_ir::{Context, DYNAMIC, Op, Signedness, Type, TypeKind};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{
    Assumptions, Concrete, Execution, Grid, Interpreter, Outcome, Owner, Program, Referent,
    Storage, Stored, Values,
};

/// Each cell takes a few lines, so a larger tensor or block is not written out.
const MAX_CELLS: u64 = 4096;

/// How floats are printed. A NaN is always the line's `1` for "is a NaN", since its bits may vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floats {
    /// Small whole numbers as such, and any other as its bits.
    Decimal,
    Bits,
}

/// Whether the runner prints all the digits of this float.
pub(super) fn is_short(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e6
}

/// A function with no arguments or results, and what it must print.
pub struct Call {
    pub text: String,
    /// A line for each result, buffer and global. Poison, and what may vary, is not printed.
    pub expected: String,
}

impl Call {
    /// The function `name`, which calls `function` on `input`. There is none if the input cannot be
    /// written in MLIR, or if nothing that the run gives is both defined and fixed.
    pub fn new(
        program: &Program<'_>,
        function: Op,
        input: &Values,
        name: &str,
        floats: Floats,
    ) -> Option<Self> {
        let module = program.module();
        program.input_ops(function).is_empty().then_some(())?;
        let mut interpreter = Interpreter::new(program, Assumptions::with_index_width(64));
        // A C library may round a transcendental function otherwise than our estimate does.
        interpreter.leave_estimates_open(true);
        let arguments = interpreter.set_values(input, &[]);
        let execution = interpreter.run(function, arguments).ok()?;
        let Execution {
            outcome: Outcome::Returned(results),
            variation,
            calls,
            memory,
            ..
        } = &execution
        else {
            return None;
        };
        (calls.is_empty() && !variation.path && !variation.has_raced).then_some(())?;

        let context = module.context();
        let mut writer = Writer {
            context,
            floats,
            body: String::new(),
            expected: String::new(),
            values: 0,
            indices: Vec::new(),
            blocks: Vec::new(),
            line: Vec::new(),
        };
        let (inputs, outputs) = module.function_signature(function)?;
        let operands = arguments
            .iter()
            .zip(inputs)
            .map(|(value, &ty)| writer.build(value, ty, arguments));
        let operands: Vec<String> = operands.collect::<Option<_>>()?;
        let mut globals = Vec::new();
        for block in memory.iter().filter(|block| !block.is_constant) {
            let Owner::Global(name) = &block.owner else {
                continue;
            };
            let symbol = context.symbol_ref_attr(name);
            let ty =
                module.attr_as(program.resolve(function, symbol)?, "type", Context::as_type)?;
            let shown = context.display_type(ty);
            let global = writer.op(format_args!(
                "memref.get_global {} : {shown}",
                context.display_attr(symbol)
            ));
            let cells = |storage| whole_block(context, ty, block.element, storage);
            if let Some((_, given)) = input.globals.iter().find(|(given, _)| given == name) {
                writer.fill(
                    &global,
                    ty,
                    &cells(given.referents().first()?.storage.as_ref()?)?,
                )?;
            }
            globals.push((
                format!("@{}", name.escape_debug()),
                global,
                ty,
                cells(&block.storage)?,
            ));
        }

        let callee = context.symbol_ref_attr(module.symbol_name(function)?);
        let names = Vec::from_iter((0..outputs.len()).map(|index| format!("%result{index}")));
        writer.statement(format_args!(
            "{}{}{}.call {}({}) : {}",
            names.join(", "),
            if names.is_empty() { "" } else { " = " },
            module.def(function)?.dialect(),
            context.display_attr(callee),
            operands.join(", "),
            context.display_type(context.function_type(inputs, outputs)),
        ));
        for (index, (result, &ty)) in results.iter().zip(outputs).enumerate() {
            writer.heading(format_args!("result {index}"));
            match result.referents() {
                [] => {
                    writer.observe_lanes(&names[index], ty, result, variation.results.get(index))?
                }
                [cells] => writer.observe_cells(&names[index], ty, cells)?,
                _ => return None,
            }
        }
        for (position, cells) in execution.final_arguments(arguments) {
            writer.heading(format_args!("argument {position}"));
            writer.observe_cells(&operands[position], inputs[position], &cells)?;
        }
        for (name, global, ty, cells) in globals {
            writer.heading(name);
            writer.observe_cells(&global, ty, &cells)?;
        }
        (!writer.expected.is_empty()).then(|| Self {
            text: format!("func.func @{name}() {{\n{}  return\n}}\n", writer.body),
            expected: writer.expected,
        })
    }
}

/// The cells of a block, as those of a buffer of the static type `ty`.
fn whole_block(
    context: &Context,
    ty: Type,
    element: foldcheck_semantics::Element,
    storage: &Arc<Storage>,
) -> Option<Referent> {
    let sizes = Vec::from_iter(context.shape(ty)?.iter().map(|&size| size as u64));
    let stride =
        |dim: usize| sizes[dim + 1..].iter().product::<u64>() as i64 * i64::from(element.bytes());
    let strides = (0..sizes.len()).map(stride).collect();
    Some(Referent {
        lanes: 0..0,
        kind: foldcheck_semantics::Kind::Buffer,
        element,
        block: 0,
        grid: Some(Grid {
            base: 0,
            origin: 0,
            sizes,
            strides,
        }),
        storage: Some(Arc::clone(storage)),
    })
}

/// `2x3x`, as in a shaped type.
fn dimensions(sizes: &[u64]) -> String {
    sizes.iter().map(|size| format!("{size}x")).collect()
}

struct Writer<'a> {
    context: &'a Context,
    floats: Floats,
    body: String,
    expected: String,
    /// How many values have been named.
    values: usize,
    /// The index constants that exist.
    indices: Vec<u64>,
    /// The blocks of bytes that have been allocated, with their names.
    blocks: Vec<(Arc<Storage>, String)>,
    /// What the next line will print: each value with its type, and its expected text.
    line: Vec<(String, String)>,
}

impl Writer<'_> {
    fn statement(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").expect("a string takes any text");
    }

    fn heading(&mut self, text: impl Display) {
        self.statement(format_args!("// Prints {text}."));
    }

    /// Writes an op with one result, and gives the name of that.
    fn op(&mut self, text: impl Display) -> String {
        let name = format!("%{}", self.values);
        self.values += 1;
        self.statement(format_args!("{name} = {text}"));
        name
    }

    fn subscripts(&mut self, index: &[u64]) -> String {
        for &number in index {
            if !self.indices.contains(&number) {
                self.indices.push(number);
                self.statement(format_args!("%c{number} = arith.constant {number} : index"));
            }
        }
        Vec::from_iter(index.iter().map(|number| format!("%c{number}"))).join(", ")
    }

    /// The numbers in an element: two for a complex one, which has its imaginary part on top.
    fn parts(&self, element: Type, bits: &Bits) -> Option<Vec<Bits>> {
        let half = bits.width() / 2;
        match self.context.type_kind(element) {
            TypeKind::Complex(_) => Some(vec![bits.extract(0, half), bits.extract(half, half)]),
            TypeKind::Integer {
                signedness: Signedness::Signless,
                ..
            }
            | TypeKind::Index
            | TypeKind::Float(_) => Some(vec![bits.clone()]),
            _ => None,
        }
    }

    fn constant(&mut self, ty: Type, elements: &[Bits]) -> Option<String> {
        let context = self.context;
        let parts = elements
            .iter()
            .map(|bits| self.parts(context.element_type(ty), bits));
        let numbers = parts.collect::<Option<Vec<_>>>()?.concat();
        Some(match *context.type_kind(ty) {
            TypeKind::Complex(part) => {
                let parts = numbers
                    .into_iter()
                    .map(|bits| context.splat_attr(part, bits));
                let parts = context.display_attr(context.array_attr(&Vec::from_iter(parts)));
                self.op(format_args!(
                    "complex.constant {parts} : {}",
                    context.display_type(ty)
                ))
            }
            _ => self.op(format_args!(
                "arith.constant {}",
                context.display_attr(context.elements_attr(ty, numbers))
            )),
        })
    }

    fn cast(&mut self, dialect: &str, value: String, from: &str, to: Type) -> String {
        match self.context.display_type(to).to_string() {
            to if to == from => value,
            to => self.op(format_args!("{dialect}.cast {value} : {from} to {to}")),
        }
    }

    /// Builds one of `all`, the arguments.
    fn build(&mut self, value: &Concrete, ty: Type, all: &[Concrete]) -> Option<String> {
        let context = self.context;
        let [cells] = value.referents() else {
            let lanes: Vec<Bits> = value.lanes().iter().cloned().collect::<Option<_>>()?;
            return self.constant(ty, &lanes);
        };
        let grid = cells
            .grid
            .as_ref()
            .filter(|grid| grid.count() <= MAX_CELLS)?;
        let elements = || {
            grid.indices()
                .map(|index| cells.cell(&index)?.value())
                .collect::<Option<Vec<_>>>()
        };
        match context.type_kind(ty) {
            TypeKind::Vector { .. } if !context.is_scalable(ty) => self.constant(ty, &elements()?),
            &TypeKind::Tensor {
                element,
                encoding: None,
                ..
            } => {
                let fixed = context.tensor_type(
                    &Vec::from_iter(grid.sizes.iter().map(|&size| size as i64)),
                    element,
                );
                let constant = self.constant(fixed, &elements()?)?;
                Some(self.cast(
                    "tensor",
                    constant,
                    &context.display_type(fixed).to_string(),
                    ty,
                ))
            }
            TypeKind::MemRef { .. } => self.build_buffer(cells, ty, all),
            _ => None,
        }
    }

    fn build_buffer(&mut self, cells: &Referent, ty: Type, all: &[Concrete]) -> Option<String> {
        let context = self.context;
        let (grid, storage) = (cells.grid.as_ref()?, cells.storage.as_ref()?);
        let &TypeKind::MemRef {
            element,
            layout,
            memory_space,
            ..
        } = context.type_kind(ty)
        else {
            return None;
        };
        let buffer_type = |sizes: &[u64]| {
            let shape = Some(sizes.iter().map(|&size| size as i64).collect());
            context.intern_type(TypeKind::MemRef {
                shape,
                element,
                layout: None,
                memory_space,
            })
        };
        let is_same_block = |other: &Arc<Storage>| Arc::ptr_eq(other, storage);
        let users = all.iter().flat_map(Concrete::referents);
        let is_alone = users
            .filter(|other| other.storage.as_ref().is_some_and(is_same_block))
            .count()
            == 1;
        let (bytes, fixed) = (u64::from(cells.element.bytes()), buffer_type(&grid.sizes));
        let fills_block = whole_block(context, fixed, cells.element, storage)?
            .grid
            .as_ref()
            == Some(grid)
            && storage.size() == grid.count() * bytes;
        if is_alone && fills_block && layout.is_none() {
            let shown = context.display_type(fixed).to_string();
            let buffer = self.op(format_args!("memref.alloc() : {shown}"));
            self.fill(&buffer, fixed, cells)?;
            return Some(self.cast("memref", buffer, &shown, ty));
        }

        // Any other buffer is a view of a block of bytes, which it may share.
        let count = storage.size() / bytes;
        (count <= MAX_CELLS && memory_space.is_none()).then_some(())?;
        let block_type = format!("memref<{}xi8>", storage.size());
        let view_from = |writer: &mut Self, block: &str, start: u64| {
            let (start, flat) = (
                writer.subscripts(&[start]),
                buffer_type(&[count - start / bytes]),
            );
            let view = writer.op(format_args!(
                "memref.view {block}[{start}][] : {block_type} to {}",
                context.display_type(flat)
            ));
            (view, flat)
        };
        let known = self.blocks.iter().find(|(other, _)| is_same_block(other));
        let block = match known.map(|(_, name)| name.clone()) {
            Some(block) => block,
            None => {
                let block = self.op(format_args!("memref.alloc() : {block_type}"));
                let (view, flat) = view_from(self, &block, 0);
                self.fill(
                    &view,
                    flat,
                    &whole_block(context, flat, cells.element, storage)?,
                )?;
                self.blocks.push((Arc::clone(storage), block.clone()));
                block
            }
        };
        let (view, flat) = view_from(
            self,
            &block,
            u64::try_from(grid.base)
                .ok()
                .filter(|&base| base <= storage.size())?,
        );
        let offset = (grid.origin - grid.base) / bytes as i64;
        let strides = Vec::from_iter(grid.strides.iter().map(|stride| stride / bytes as i64));
        let strided = format!(
            "memref<{}{}, strided<{strides:?}, offset: {offset}>>",
            dimensions(&grid.sizes),
            context.display_type(element)
        );
        let buffer = self.op(format_args!(
            "memref.reinterpret_cast {view} to offset: [{offset}], sizes: {:?}, strides: {strides:?} : {} to {strided}",
            grid.sizes,
            context.display_type(flat)
        ));
        Some(self.cast("memref", buffer, &strided, ty))
    }

    /// Stores each cell that is not poison.
    fn fill(&mut self, buffer: &str, ty: Type, cells: &Referent) -> Option<()> {
        let context = self.context;
        for index in cells
            .grid
            .as_ref()
            .filter(|grid| grid.count() <= MAX_CELLS)?
            .indices()
        {
            if let Some(bits) = cells.cell(&index)?.value() {
                let (value, at) = (
                    self.constant(context.element_type(ty), &[bits])?,
                    self.subscripts(&index),
                );
                self.statement(format_args!(
                    "memref.store {value}, {buffer}[{at}] : {}",
                    context.display_type(ty)
                ));
            }
        }
        Some(())
    }

    /// Prints a scalar or a small vector. `open` has the bits of each lane that may vary.
    fn observe_lanes(
        &mut self,
        name: &str,
        ty: Type,
        value: &Concrete,
        open: Option<&Concrete>,
    ) -> Option<()> {
        let shape = self.context.shape(ty).unwrap_or_default();
        for (lane, bits) in value.lanes().iter().enumerate() {
            let Some(bits) = bits else { continue };
            let fixed = || Some(Bits::zero(bits.width()));
            let Some(open) = open
                .and_then(|open| open.lanes().get(lane).cloned())
                .unwrap_or_else(fixed)
            else {
                continue;
            };
            let position = |dim: usize| {
                (lane as i64 / shape[dim + 1..].iter().product::<i64>() % shape[dim]) as u64
            };
            self.observe_element(
                name,
                ty,
                &Vec::from_iter((0..shape.len()).map(position)),
                bits,
                &open,
            )?;
        }
        self.end_line();
        Some(())
    }

    /// Prints the dynamic sizes of a tensor or buffer, and then its cells.
    fn observe_cells(&mut self, name: &str, ty: Type, cells: &Referent) -> Option<()> {
        let (context, shape) = (self.context, self.context.shape(ty)?);
        let (Some(grid), Some(_)) = (&cells.grid, &cells.storage) else {
            return Some(());
        };
        (grid.count() <= MAX_CELLS && !context.is_scalable(ty)).then_some(())?;
        let is_tensor = matches!(context.type_kind(ty), TypeKind::Tensor { .. });
        for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
            let (dialect, at) = (
                if is_tensor { "tensor" } else { "memref" },
                self.subscripts(&[dim as u64]),
            );
            let size = self.op(format_args!(
                "{dialect}.dim {name}, {at} : {}",
                context.display_type(ty)
            ));
            self.observe_number(
                &size,
                Type::INDEX,
                &Bits::from_u64(64, grid.sizes[dim]),
                &Bits::zero(64),
            );
        }
        self.end_line();
        for index in grid.indices() {
            if let Stored {
                bits,
                open,
                is_poison: false,
                is_poison_open: false,
            } = cells.cell(&index)?
            {
                self.observe_element(name, ty, &index, &bits, &open)?;
            }
        }
        self.end_line();
        Some(())
    }

    fn observe_element(
        &mut self,
        name: &str,
        ty: Type,
        index: &[u64],
        bits: &Bits,
        open: &Bits,
    ) -> Option<()> {
        let (context, element) = (self.context, self.context.element_type(ty));
        let [whole, scalar] = [ty, element].map(|ty| context.display_type(ty).to_string());
        let mut read = |op: &str| {
            let at = self.subscripts(index);
            self.op(format_args!("{op} {name}[{at}] : {whole}"))
        };
        let value = match context.type_kind(ty) {
            TypeKind::Tensor { .. } => read("tensor.extract"),
            TypeKind::MemRef { .. } => read("memref.load"),
            TypeKind::Vector { .. } => self.op(format_args!(
                "vector.extract {name}{index:?} : {scalar} from {whole}"
            )),
            _ => name.to_owned(),
        };
        let parts = self
            .parts(element, bits)?
            .into_iter()
            .zip(self.parts(element, open)?);
        for ((bits, open), op) in parts.zip(["complex.re", "complex.im"]) {
            match *context.type_kind(element) {
                TypeKind::Complex(part) => {
                    let value = self.op(format_args!("{op} {value} : {scalar}"));
                    self.observe_number(&value, part, &bits, &open);
                }
                _ => self.observe_number(&value, element, &bits, &open),
            }
        }
        Some(())
    }

    /// Adds a number to the line, unless some of its bits may vary.
    fn observe_number(&mut self, name: &str, ty: Type, bits: &Bits, open: &Bits) {
        let (shown, width) = (self.context.display_type(ty).to_string(), bits.width());
        let format = self.context.float_format(ty);
        let is_surely_nan = format.is_some_and(|format| {
            format.is_nan(bits)
                && open
                    .extract(format.exponent_position(), format.exponent_bits())
                    .is_zero()
        });
        let integer = match format {
            _ if is_surely_nan => {
                let is_nan = self.op(format_args!("arith.cmpf uno, {name}, {name} : {shown}"));
                return self.line.push((format!("{is_nan} : i1"), "1".into()));
            }
            _ if !open.is_zero() || width == 0 => return,
            Some(format)
                if self.floats == Floats::Decimal
                    && matches!(ty, Type::F32 | Type::F64)
                    && is_short(format.to_f64(bits)) =>
            {
                return self
                    .line
                    .push((format!("{name} : {shown}"), format.to_f64(bits).to_string()));
            }
            Some(_) => self.op(format_args!("arith.bitcast {name} : {shown} to i{width}")),
            None if ty == Type::INDEX => {
                self.op(format_args!("arith.index_cast {name} : index to i64"))
            }
            None => name.to_owned(),
        };
        // The runner prints at most 64 bits at once, so a wider integer goes in words, lowest first.
        for low in (0..width).step_by(64) {
            let (mut word, length) = (integer.clone(), 64.min(width - low));
            if width > 64 {
                let amount = self.op(format_args!("arith.constant {low} : i{width}"));
                let shifted = self.op(format_args!("arith.shrui {word}, {amount} : i{width}"));
                word = self.op(format_args!(
                    "arith.trunci {shifted} : i{width} to i{length}"
                ));
            }
            let text = match bits.extract(low, length) {
                bit if length == 1 => bit.low_u128().to_string(),
                part => part.signed().to_string(),
            };
            self.line.push((format!("{word} : i{length}"), text));
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        for (position, (value, text)) in line.iter().enumerate() {
            let is_last = position + 1 == line.len();
            let (punctuation, separator) = if is_last {
                ("", "\n")
            } else {
                (" punctuation <comma>", ", ")
            };
            self.statement(format_args!("vector.print {value}{punctuation}"));
            self.expected += &format!("{text}{separator}");
        }
    }
}
