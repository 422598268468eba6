//! Finds the mistakes of a meanings file when it is read, by trying each function on sample values.
//!
//! With several variables no sample may suit a function that is right. A mistake is then reported
//! only if it cannot come from the samples. Any other shows, with its line, when an op needs the function.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldcheck_ir::{Context, Diagnostic, DiagnosticKind};

use super::instance::{Text, USUAL_VARIABLE};
use super::variables::{self, Bindings, DOTS};

const TYPES: [&str; 10] = [
    "i32",
    "f32",
    "i8",
    "i64",
    "index",
    "i1",
    "tensor<?xi32>",
    "tensor<?xf32>",
    "tensor<?x?xi32>",
    "tensor<?x?xf32>",
];
const NUMBERS: [&str; 5] = ["32", "16", "64", "1", "0"];
const MAX_TRIES: usize = 200;

pub(super) fn validate(context: &Arc<Context>, file: &Text) -> Result<(), Diagnostic> {
    if file.items.is_empty() {
        foldcheck_ir::parse(context, &file.source, &Default::default())?;
    }
    for (index, item) in file.items.iter().enumerate() {
        let mut namesakes = file.items[..index]
            .iter()
            .filter(|other| other.name == item.name);
        let is_called = file.items.iter().any(|other| {
            other.name != item.name
                && other
                    .uses
                    .iter()
                    .any(|&used| file.items[used].name == item.name)
        });
        if is_called && namesakes.next().is_some() {
            let problem = format!(
                "@{} is called by name, so it cannot have overloads",
                item.name
            );
            return Err(file.error_in(index, &item.name, problem));
        }
        let needed = file.closure(index);
        let named =
            |&own: &usize| variables::names(&file.items[own].text).map(move |name| (own, name));
        let used = Vec::from_iter(needed.iter().flat_map(named));
        if let Some(header) = &item.header
            && (item.name.contains('.') && !is_called || header.represents.is_some())
        {
            let bound = header.bound_variables();
            let is_free = |&(_, name): &(usize, &str)| {
                name != USUAL_VARIABLE && !bound.iter().any(|own| own == name)
            };
            if let Some((own, name)) = used.iter().copied().find(is_free) {
                let problem = format!(
                    "`{name}` is no alias, and the signature of @{} does not give it a value",
                    item.name
                );
                return Err(file.error_in(own, name, problem));
            }
        }
        let names = used
            .iter()
            .map(|&(_, name)| name)
            .filter(|name| !name.ends_with(DOTS) || name.starts_with('#'));
        try_samples(
            context,
            file,
            index,
            &Vec::from_iter(BTreeSet::from_iter(names)),
        )?;
    }
    Ok(())
}

fn try_samples(
    context: &Arc<Context>,
    file: &Text,
    index: usize,
    names: &[&str],
) -> Result<(), Diagnostic> {
    let types = Vec::from_iter(TYPES.into_iter().chain(file.usual_type.as_deref()));
    let samples = |name: &str| {
        if name.starts_with('!') {
            &types[..]
        } else {
            &NUMBERS[..]
        }
    };
    let count = (names.iter()).fold(1, |count: usize, name| {
        count.saturating_mul(samples(name).len())
    });
    let parameters = file.items[index]
        .header
        .iter()
        .flat_map(|header| &header.parameters);
    let lists = Vec::from_iter(parameters.filter(|one| one.is_variadic));
    let mut errors = Vec::new();
    for mut turn in 0..count.min(MAX_TRIES) {
        let mut bindings = Bindings::new();
        for &name in names {
            let samples = samples(name);
            bindings.insert(name.into(), samples[turn % samples.len()].into());
            turn /= samples.len();
        }
        for list in &lists {
            let ty =
                variables::substitute(context, list.ty.as_deref().unwrap_or(TYPES[0]), &bindings);
            let [_, types] = list.list_variables();
            bindings.insert(types, format!("{ty}, {ty}"));
        }
        match file.instantiate(context, index, &bindings) {
            Ok(_) => return Ok(()),
            Err(error) => errors.push(error),
        }
    }
    if lists.is_empty() && names.iter().all(|&name| name == USUAL_VARIABLE) {
        return Err(errors.swap_remove(0));
    }
    // The verifier runs once the parser has reached the end.
    let progress = |error: &&Diagnostic| {
        (
            error.kind() == DiagnosticKind::Invalid,
            error.position().map(|at| at.line),
        )
    };
    let furthest = errors
        .iter()
        .rev()
        .max_by_key(progress)
        .expect("there was a try");
    let line = furthest
        .position()
        .and_then(|at| file.source.text().lines().nth(at.line - 1));
    let has_any_text = |line: &str| {
        variables::names(line)
            .any(|name| name.starts_with('#') && !line.contains(&format!("i{name}")))
    };
    let repeats = errors
        .iter()
        .filter(|error| error.message() == furthest.message())
        .count()
        > 1;
    let is_certain = match furthest.kind() {
        DiagnosticKind::UnknownCustomOp => true,
        DiagnosticKind::Syntax => {
            repeats
                && !furthest.message().contains("type")
                && (furthest.message().contains('%') || !line.is_some_and(has_any_text))
        }
        _ => furthest.message().starts_with("`foldcheck."),
    };
    if is_certain {
        Err(furthest.clone())
    } else {
        Ok(())
    }
}
