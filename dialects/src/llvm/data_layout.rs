//! The sizes, alignments and field offsets of types in memory.
//!
//! Without a data layout they are the defaults of LLVM and MLIR, under which an `i64` is aligned to
//! four bytes. Of a data layout, only the alignment of integers may differ from those.

use foldcheck_ir::{Context, Module, Op, Type, TypeKind};
use foldcheck_semantics::limits::MAX_LANES;
use foldcheck_semantics::{Step, Unsupported};

use super::types;

const POINTER_BYTES: u64 = 8;

const NO_SIZE: &str = "uses a type whose size has no model";

pub(super) struct DataLayout<'a> {
    context: &'a Context,
    /// Widths of integers with their alignments, both in bits. Later ones take precedence.
    integers: Vec<(u64, u64)>,
}

/// A scalar, a pointer or a vector, at an offset in a value.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub offset: u64,
    pub ty: Type,
}

fn numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter_map(|word| word.parse().ok())
}

impl<'a> DataLayout<'a> {
    /// The layout under which the running op accesses memory.
    pub fn of(step: &Step<'a>) -> Result<Self, Unsupported> {
        let layout = Self::around(step.module(), step.op()).filter(|_| step.index_width() == 64);
        layout.ok_or_else(|| {
            Unsupported::no_model("has a model only on little-endian targets of 64 bits")
        })
    }

    pub fn around(module: &'a Module, op: Op) -> Option<Self> {
        let context = module.context();
        let mut layout = DataLayout {
            context,
            integers: vec![(8, 8), (16, 16), (32, 32), (64, 32)],
        };
        let outers: Vec<Op> = module.ancestors(op).skip(1).collect();
        for &outer in outers.iter().rev() {
            if let Some(text) = module.attr_as(outer, "llvm.data_layout", Context::as_str) {
                layout.read_string(text)?;
            }
            if let Some(spec) = module.attr(outer, "dlti.dl_spec") {
                layout.read_spec(&context.display_attr(spec).to_string())?;
            }
        }
        Some(layout)
    }

    /// `e-p:64:64-i64:64`.
    fn read_string(&mut self, text: &str) -> Option<()> {
        for entry in text.split('-') {
            let mut numbers = numbers(entry);
            match entry.split(':').next()? {
                "E" => return None,
                "p" | "p0" if entry.split(':').nth(1) != Some("64") => return None,
                name if name.starts_with('i') => {
                    self.integers.push((numbers.next()?, numbers.next()?))
                }
                _ => {}
            }
        }
        Some(())
    }

    /// `#dlti.dl_spec<i64 = dense<64> : vector<2xi64>>`, or with `#dlti.dl_entry<i64, dense<64> ...>`.
    fn read_spec(&mut self, text: &str) -> Option<()> {
        for (at, _) in text.match_indices("dense<") {
            let key = text[..at]
                .trim_end()
                .trim_end_matches(['=', ','])
                .trim_end();
            let key = key.rsplit(['<', ' ', ',']).next()?;
            let first = numbers(&text[at..]).next()?;
            match key.strip_prefix('i').and_then(|width| width.parse().ok()) {
                Some(width) => self.integers.push((width, first)),
                None if key == "!llvm.ptr" && first != 8 * POINTER_BYTES => return None,
                None => {}
            }
        }
        (!text.contains("\"big\"")).then_some(())
    }

    /// The bytes from one element of an array of `ty` to the next.
    pub fn size(&self, ty: Type) -> Result<u64, Unsupported> {
        Ok(self
            .measure(ty)
            .ok_or_else(|| Unsupported::no_model(NO_SIZE))?
            .0)
    }

    pub fn alignment(&self, ty: Type) -> Result<u64, Unsupported> {
        Ok(self
            .measure(ty)
            .ok_or_else(|| Unsupported::no_model(NO_SIZE))?
            .1)
    }

    /// The size and the alignment.
    fn measure(&self, ty: Type) -> Option<(u64, u64)> {
        let context = self.context;
        if let Some((length, element)) = types::as_array(context, ty) {
            let (size, alignment) = self.measure(element)?;
            return Some((
                size.checked_mul(length)
                    .filter(|&size| size <= i64::MAX as u64)?,
                alignment,
            ));
        }
        if types::as_struct(context, ty).is_some() {
            let (_, size, alignment) = self.lay_out(ty)?;
            return Some((size, alignment));
        }
        let bytes = self.bits(ty)?.div_ceil(8).checked_next_power_of_two()?;
        let Some(width) = context.int_width(ty).map(u64::from) else {
            return Some((bytes, bytes));
        };
        // The next wider integer that the layout names decides, or else the widest.
        let entries = self.integers.iter().rev();
        let (_, bits) = entries.min_by_key(|(own, _)| (*own < width, own.abs_diff(width)))?;
        let alignment = (bits / 8).checked_next_power_of_two()?;
        // A cell is the next power of two long, which the size of an odd wide integer need not be.
        (width.div_ceil(8).next_multiple_of(alignment) == bytes).then_some((bytes, alignment))
    }

    /// The bits of a scalar, a pointer or a vector, with no padding.
    fn bits(&self, ty: Type) -> Option<u64> {
        match self.context.type_kind(ty) {
            TypeKind::Vector { element, .. } => self
                .bits(*element)?
                .checked_mul(self.context.element_count(ty)?),
            _ if types::is_pointer(self.context, ty) => Some(8 * POINTER_BYTES),
            _ => self.context.storage_width(ty).map(u64::from),
        }
    }

    /// The fields of a struct, its size and its alignment.
    fn lay_out(&self, ty: Type) -> Option<(Vec<Member>, u64, u64)> {
        let (fields, is_packed) = types::as_struct(self.context, ty)?;
        let (mut members, mut end, mut strictest) = (Vec::new(), 0u64, 1);
        for ty in fields {
            let (size, alignment) = self.measure(ty)?;
            let alignment = if is_packed { 1 } else { alignment };
            let offset = end.checked_next_multiple_of(alignment)?;
            members.push(Member { offset, ty });
            (end, strictest) = (offset.checked_add(size)?, strictest.max(alignment));
        }
        Some((members, end.checked_next_multiple_of(strictest)?, strictest))
    }

    /// The field of a struct at this position.
    pub fn field(&self, ty: Type, position: i64) -> Result<Member, Unsupported> {
        let field = self
            .lay_out(ty)
            .and_then(|(fields, ..)| fields.get(usize::try_from(position).ok()?).copied());
        field.ok_or_else(|| Unsupported::no_model(NO_SIZE))
    }

    /// What a value is made of, in the order of its lanes.
    pub fn members(&self, ty: Type) -> Result<Vec<Member>, Unsupported> {
        let (mut members, mut pending) = (Vec::new(), vec![Member { offset: 0, ty }]);
        let too_large = || Unsupported::no_model("accesses too many cells at once");
        let mut room = 2 * MAX_LANES as u64;
        self.size(ty)?;
        while let Some(Member { offset, ty }) = pending.pop() {
            let parts = if let Some((length, ty)) = types::as_array(self.context, ty) {
                let size = self.size(ty)?;
                room = room.checked_sub(length).ok_or_else(too_large)?;
                (0..length)
                    .map(|index| Member {
                        offset: index * size,
                        ty,
                    })
                    .collect()
            } else if let Some((fields, ..)) = self.lay_out(ty) {
                room = room
                    .checked_sub(fields.len() as u64)
                    .ok_or_else(too_large)?;
                fields
            } else {
                self.require_whole_bytes(ty)?;
                members.push(Member { offset, ty });
                continue;
            };
            pending.extend(parts.iter().rev().map(|part| Member {
                offset: offset + part.offset,
                ..*part
            }));
        }
        Ok(members)
    }

    /// LLVM packs the elements of a vector bit by bit, while each has a cell here.
    pub fn require_whole_bytes(&self, ty: Type) -> Result<(), Unsupported> {
        let element = self.context.element_type(ty);
        match element == ty || self.bits(element) == Some(8 * self.size(element)?) {
            true => Ok(()),
            false => Err(Unsupported::no_model(
                "packs elements that do not fill their bytes",
            )),
        }
    }

    /// The one scalar or pointer type of which `ty` is made, if it has no other and no gaps.
    pub fn uniform_cell(&self, ty: Type) -> Option<Type> {
        if let Some((_, element)) = types::as_array(self.context, ty) {
            return self.uniform_cell(element);
        }
        if let Some((fields, _)) = types::as_struct(self.context, ty) {
            let cell = self.uniform_cell(*fields.first()?)?;
            let sizes = fields.iter().map(|&field| {
                self.size(field)
                    .ok()
                    .filter(|_| self.uniform_cell(field) == Some(cell))
            });
            return (sizes.sum::<Option<u64>>() == self.size(ty).ok()).then_some(cell);
        }
        let (element, size) = (self.context.element_type(ty), self.size(ty).ok()?);
        let is_dense = element == ty
            || self.require_whole_bytes(ty).is_ok() && self.bits(ty) == Some(8 * size);
        is_dense.then_some(element)
    }
}
