//! Buffers whose every cell may be read and written until the function returns.

use super::scalars::elements;
use super::{Kind, Layout, Ty, Var, Writer, dynamic_sizes, shape};

/// Past this many memrefs in scope, a new one is made only where none fits.
const USUAL_BUFFERS: usize = 3;

/// A memref of the program's usual element: mostly an earlier one, or a view of one.
pub fn buffer(w: &Writer) -> Var {
    let is_usual =
        |value: &Var| value.ty.kind == Kind::MemRef && value.ty.element == w.settings.element;
    let count = w.all(is_usual).len();
    match w.find(is_usual) {
        Some(found) if count >= USUAL_BUFFERS || w.chance(40 + 15 * count) => found,
        Some(found) if w.chance(65) => new_buffer(
            w,
            &Ty {
                layout: Layout::Identity,
                ..found.ty
            },
        ),
        _ => new_buffer(
            w,
            &shape(w, Kind::MemRef, w.one_of([1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 0])),
        ),
    }
}

/// A memref of just this type, which has the identity layout.
pub fn buffer_of(w: &Writer, ty: &Ty) -> Var {
    let found = w.find(|value| value.ty == *ty).filter(|_| w.chance(60));
    found.unwrap_or_else(|| new_buffer(w, ty))
}

/// A memref that no other points into: an argument, a local copy of one, or a global. The type has
/// the identity layout.
pub fn new_buffer(w: &Writer, ty: &Ty) -> Var {
    let mut arguments = w.arguments();
    arguments.retain(|argument| argument.ty.kind == Kind::MemRef);
    if arguments.is_empty() || arguments.len() < w.settings.buffer_arguments && w.chance(85) {
        let attributes = if w.settings.has_distinct_arguments {
            "{llvm.noalias}"
        } else {
            ""
        };
        return w.argument(w.fresh(ty).with_attributes(attributes));
    }
    arguments
        .retain(|argument| argument.ty.shape() == ty.shape() && argument.ty.element == ty.element);
    w.at_entry(|| match w.pick(&arguments) {
        Some(source) if w.chance(75) => copy_of(w, source, ty),
        _ => handle_of_global(w, ty),
    })
}

/// A local copy that is returned or copied back, since a fault in what nobody reads cannot show.
fn copy_of(w: &Writer, source: &Var, ty: &Ty) -> Var {
    let is_returned = w.chance(85);
    let op = if is_returned { "alloc" } else { "alloca" };
    let local = w.value(ty, format!("memref.{op}({}) : {ty}", dynamic_sizes(w, ty)));
    super::copy(w, source, &local);
    match is_returned {
        true => w.observe(&local),
        false => w.at_exit(format!(
            "memref.copy {local}, {source} : {ty} to {}",
            source.ty
        )),
    }
    local
}

/// The symbol of a new mutable global of a static type.
pub fn global(w: &Writer, ty: &Ty) -> String {
    let contents = elements(w, ty, &ty.shape());
    w.symbol(|symbol| format!("memref.global \"private\" {symbol} : {ty} = dense<{contents}>"))
}

fn handle_of_global(w: &Writer, ty: &Ty) -> Var {
    let fixed = Ty::fixed(Kind::MemRef, &ty.shape(), ty.element);
    let symbol = global(w, &fixed);
    let mut handle = w.value(&fixed, format!("memref.get_global {symbol} : {fixed}"));
    if w.chance(50) {
        let second = w.fresh(&fixed).viewing(&[&handle]);
        handle = w.define(second, format!("memref.get_global {symbol} : {fixed}"));
    }
    match ty.is_static() {
        true => handle,
        false => w.define(
            w.fresh(ty).viewing(&[&handle]),
            format!("memref.cast {handle} : {fixed} to {ty}"),
        ),
    }
}
