//! The family of programs whose callees and globals hold memory.

use crate::memref::recipes::{constant_global, temporary, used_view};
use crate::scf::recipes::{around, conditional, counted_loop, new_or_old};
use crate::writing::{
    Callee, Family, Kind, Ty, Var, Writer, buffer, buffer_of, combine, global, keep, list, load,
    scalar, shape, statement, store, types_of,
};

pub(super) const FAMILIES: &[Family] = &[Family {
    name: "calls-and-globals",
    dialects: &["func", "memref"],
    recipes: &[
        (6, helper),
        (3, returned_buffer),
        (3, shared_global),
        (2, constant_global),
        (1, external),
        (2, statement),
        (1, temporary),
        (1, used_view),
        (1, counted_loop),
        (1, conditional),
    ],
    length: (1, 2),
}];

pub(crate) fn call(
    w: &Writer,
    Callee {
        symbol,
        arguments,
        results,
    }: &Callee,
) -> Vec<Var> {
    let signature = format!("({}) -> ({})", types_of(arguments), types_of(results));
    let returned = Vec::from_iter(
        results
            .iter()
            .map(|result| w.bind(w.fresh(&result.ty).viewing(&[result]))),
    );
    let equals = if returned.is_empty() { "" } else { " = " };
    w.op(format!(
        "{}{equals}func.call {symbol}({}) : {signature}",
        list(&returned),
        list(arguments)
    ));
    returned
}

/// A private function that is called once or twice. Some of its results are not used.
fn helper(w: &Writer) -> Option<()> {
    (w.depth() < 2).then_some(())?;
    let callee = w.outline(|| {
        w.grow(1);
        Some(
            (0..w.below(3))
                .map(|_| {
                    if w.chance(50) {
                        load(w, &buffer(w))
                    } else {
                        scalar(w)
                    }
                })
                .collect(),
        )
    })?;
    for _ in 0..w.one_of([1, 1, 2]) {
        around(w, &|| {
            call(w, &callee)
                .iter()
                .filter(|_| w.chance(70))
                .for_each(|result| keep(w, result));
            Some(())
        })?;
    }
    Some(())
}

/// A callee that returns a new buffer, or one that it was given.
fn returned_buffer(w: &Writer) -> Option<()> {
    let source = buffer_of(w, &shape(w, Kind::MemRef, w.one_of([1, 1, 2])));
    let callee = w.outline(|| {
        let result = new_or_old(w, &source);
        store(w, &scalar(w), &result);
        Some(vec![result; w.one_of([1, 1, 1, 2])])
    })?;
    let returned = call(w, &callee);
    store(w, &scalar(w), w.one_of([&source, &returned[0]]));
    keep(w, &load(w, returned.last()?));
    Some(())
}

/// A global that a callee updates between two accesses of the caller.
fn shared_global(w: &Writer) -> Option<()> {
    let ty = Ty::fixed(Kind::MemRef, &[2][..w.below(2)], w.settings.element);
    let symbol = global(w, &ty);
    let handle = || {
        let handle = w.fresh(&ty);
        w.op(format!("{handle} = memref.get_global {symbol} : {ty}"));
        handle
    };
    let callee = w.outline(|| {
        let own = handle();
        store(w, &combine(w, &[load(w, &own), scalar(w)]), &own);
        Some(Vec::new())
    })?;
    let first = handle();
    if w.chance(50) {
        store(w, &scalar(w), &first)
    } else {
        keep(w, &load(w, &first))
    }
    around(w, &|| {
        call(w, &callee);
        Some(())
    })?;
    keep(w, &load(w, &if w.chance(50) { first } else { handle() }));
    Some(())
}

/// A call of a declaration, which may read and change the buffer that it is given.
fn external(w: &Writer) -> Option<()> {
    let given = buffer(w);
    let symbol = w.symbol(|symbol| format!("func.func private {symbol}({})", given.ty));
    store(w, &scalar(w), &given);
    call(
        w,
        &Callee {
            symbol,
            arguments: vec![given.clone()],
            results: Vec::new(),
        },
    );
    keep(w, &load(w, &given));
    Some(())
}
