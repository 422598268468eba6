//! The loops and operands of a structured op that a recipe is putting together.

use foldcheck_ir::{AffineExpr, AffineOp};

use crate::writing::*;

/// No op runs its body more often than this.
const MAX_ITERATIONS: i64 = 72;

/// What the ops of the program's family work on.
pub(super) fn container(w: &Writer) -> Kind {
    match w.settings.family.dialects.contains(&"memref") {
        true => Kind::MemRef,
        false => Kind::Tensor,
    }
}

/// Something for an op to read.
pub(super) fn source_of(w: &Writer, ty: &Ty) -> Var {
    match ty.kind {
        Kind::MemRef => buffer_of(w, ty),
        _ => input(w, ty),
    }
}

/// Something for an op to write, which shares no cell with `others`.
pub(super) fn target_of(w: &Writer, ty: &Ty, others: &[Var], is_read: bool) -> Var {
    if ty.kind == Kind::MemRef {
        let is_apart =
            |target: &Var| target.ty == *ty && !others.iter().any(|other| other.may_alias(target));
        return w
            .find(is_apart)
            .filter(|_| w.chance(70))
            .unwrap_or_else(|| new_buffer(w, ty));
    }
    match is_read {
        true if w.chance(25) => {
            let (start, target) = (constant(w, &ty.element_type()), destination(w, ty));
            w.value(
                ty,
                format!("linalg.fill {} -> {ty}", operand_lists(&[start], &[target])),
            )
        }
        true => input(w, ty),
        false => destination(w, ty),
    }
}

/// `ins(...) outs(...)`.
pub(super) fn operand_lists(inputs: &[Var], outputs: &[Var]) -> String {
    let outputs = format!("outs({} : {})", list(outputs), types_of(outputs));
    match inputs {
        [] => outputs,
        _ => format!("ins({} : {}) {outputs}", list(inputs), types_of(inputs)),
    }
}

/// The types of an op's results, which it has only on tensors.
fn result_types(outputs: &[Var]) -> Vec<Ty> {
    let types = outputs.iter().map(|output| output.ty.clone());
    types.filter(|ty| ty.kind == Kind::Tensor).collect()
}

/// Writes `NAME ins(...) outs(...) REST`, whose syntax leaves out the types of its results.
pub(super) fn write_short(
    w: &Writer,
    name: &str,
    inputs: &[Var],
    outputs: &[Var],
    rest: &str,
) -> Option<()> {
    outputs
        .iter()
        .all(|output| is_small(&output.ty))
        .then_some(())?;
    w.values(
        &result_types(outputs),
        format!("{name} {} {rest}", operand_lists(inputs, outputs)),
    );
    Some(())
}

/// As [`write_short`], and then the types of the results.
pub(super) fn write_op(
    w: &Writer,
    name: &str,
    inputs: &[Var],
    outputs: &[Var],
    rest: &str,
) -> Option<()> {
    let results = match &result_types(outputs)[..] {
        [] => String::new(),
        types => format!(" -> ({})", list(types)),
    };
    write_short(w, name, inputs, outputs, &format!("{rest}{results}"))
}

/// The arguments of a body, one for an element of each operand.
pub(super) fn elements(w: &Writer, operands: &[Var]) -> Vec<Var> {
    operands
        .iter()
        .map(|operand| w.fresh(&operand.ty.element_type()))
        .collect()
}

/// The ops of a body that yields what `compute` gives.
pub(super) fn body(
    w: &Writer,
    visible: &[Var],
    compute: impl FnOnce() -> Option<Vec<Var>>,
) -> Option<String> {
    w.region(visible, || {
        let results = compute()?;
        w.op(format!(
            "linalg.yield {} : {}",
            list(&results),
            types_of(&results)
        ));
        Some(())
    })
}

/// The subscripts of one operand.
pub(super) type Subscripts = Vec<AffineExpr>;

pub(super) fn subscripts(loops: impl IntoIterator<Item = usize>) -> Subscripts {
    loops
        .into_iter()
        .map(|dim| AffineExpr::Dim(dim as u32))
        .collect()
}

pub(super) struct Nest {
    pub loops: Vec<Extent>,
    /// For each input and then each output. A loop that the last lacks is a reduction.
    pub maps: Vec<Subscripts>,
}

impl Nest {
    pub fn is_small(&self) -> bool {
        self.loops.iter().map(|size| size.value).product::<i64>() <= MAX_ITERATIONS
    }

    pub fn is_reduction(&self, dim: usize) -> bool {
        let output = self.maps.last();
        !output.is_some_and(|output| output.contains(&AffineExpr::Dim(dim as u32)))
    }

    /// The smallest type that the subscripts of an operand fit in.
    pub fn operand_type(&self, w: &Writer, operand: usize, element: &'static str) -> Ty {
        let size = |subscript: &AffineExpr| match subscript {
            AffineExpr::Dim(dim) if w.chance(85) => self.loops[*dim as usize],
            _ => extent(w, self.last_value(subscript) + 1),
        };
        Ty::new(container(w), self.maps[operand].iter().map(size), element)
    }

    /// Subscripts are sums and products, which are greatest in the last iteration.
    fn last_value(&self, expr: &AffineExpr) -> i64 {
        match expr {
            AffineExpr::Dim(dim) => self.loops[*dim as usize].value - 1,
            AffineExpr::Constant(number) => *number,
            AffineExpr::Binary(AffineOp::Add, lhs, rhs) => {
                self.last_value(lhs) + self.last_value(rhs)
            }
            AffineExpr::Binary(_, lhs, rhs) => self.last_value(lhs) * self.last_value(rhs),
            AffineExpr::Symbol(_) => 0,
        }
    }

    /// `indexing_maps = [...]`.
    pub fn maps_text(&self) -> String {
        let map = |subscripts: &Subscripts| {
            affine_map(self.loops.len(), subscripts.iter().map(expr_text))
        };
        format!("indexing_maps = [{}]", list(self.maps.iter().map(map)))
    }

    /// Writes `linalg.generic`. `compute` is given an element of each operand.
    pub fn write_generic(
        &self,
        w: &Writer,
        inputs: &[Var],
        outputs: &[Var],
        compute: impl FnOnce(&[Var]) -> Option<Vec<Var>>,
    ) -> Option<()> {
        self.is_small().then_some(())?;
        let arguments = elements(w, &[inputs, outputs].concat());
        // The elements of the outputs are out of scope, since they may be uninitialised.
        let body = body(w, &arguments[..inputs.len()], || compute(&arguments))?;
        let iterator = |dim| {
            if self.is_reduction(dim) {
                "\"reduction\""
            } else {
                "\"parallel\""
            }
        };
        let iterators = list((0..self.loops.len()).map(iterator));
        let name = format!(
            "linalg.generic {{{}, iterator_types = [{iterators}]}}",
            self.maps_text()
        );
        let block = list(arguments.iter().map(Var::declaration));
        write_op(
            w,
            &name,
            inputs,
            outputs,
            &format!("{{\n^bb0({block}):\n{body}}}"),
        )
    }
}

fn expr_text(expr: &AffineExpr) -> String {
    match expr {
        AffineExpr::Dim(dim) => format!("d{dim}"),
        AffineExpr::Symbol(symbol) => format!("s{symbol}"),
        AffineExpr::Constant(number) => number.to_string(),
        AffineExpr::Binary(op, lhs, rhs) => {
            let sign = if *op == AffineOp::Add { '+' } else { '*' };
            format!("{} {sign} {}", expr_text(lhs), expr_text(rhs))
        }
    }
}
