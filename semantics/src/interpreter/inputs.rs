//! Which terms the effects of a step read, and so must be computed.

use super::loops::{Disjunct, addends, disjuncts};
use crate::Lane;
use crate::access::Pointer;
use crate::command::{Command, ForEach, Recorded};
use crate::step::Effects;
use crate::term::{Term, Terms};
use crate::view::Window;

/// Calls `visit` on each term that some effects read, those of nested bodies too. Given `split`,
/// conditions for undefined behaviour and addresses outside those bodies are read in parts.
pub(super) fn each_input(
    effects: &Effects,
    wants_poison: bool,
    split: Option<&Terms>,
    visit: &mut dyn FnMut(Term),
) {
    let poison = effects.poison.iter().filter(|_| wants_poison);
    effects
        .approximations
        .iter()
        .chain(poison)
        .for_each(|note| visit(note.0));
    for &(condition, _) in effects.ub.iter().chain(&effects.excluded) {
        match split {
            Some(terms) => disjuncts(terms, condition)
                .iter()
                .flat_map(Disjunct::terms)
                .for_each(&mut *visit),
            None => visit(condition),
        }
    }
    effects.aborts.iter().for_each(|abort| visit(abort.0));
    for call in &effects.real_calls {
        call.operands
            .into_iter()
            .chain([call.result])
            .for_each(&mut *visit);
    }
    for Recorded { when, command, .. } in &effects.commands {
        visit(*when);
        if let Some(each) = body_of(command) {
            each_input(&each.effects, false, None, visit);
        }
        let mut inputs = inputs(command);
        if let (Some(terms), Command::Load { .. } | Command::Store { .. }) = (split, command) {
            let offset = inputs.remove(1);
            inputs.extend(addends(terms, offset).into_iter().map(|(term, _)| term));
        }
        inputs.into_iter().for_each(&mut *visit);
    }
}

/// Calls `visit` on some effects, and on those of each body in them.
pub(super) fn each_scope(effects: &Effects, visit: &mut dyn FnMut(&Effects)) {
    visit(effects);
    for each in effects
        .commands
        .iter()
        .filter_map(|recorded| body_of(&recorded.command))
    {
        each_scope(&each.effects, visit);
    }
}

fn body_of(command: &Command) -> Option<&ForEach> {
    match command {
        Command::Tabulate { each, .. } | Command::Reduce { each, .. } => Some(each),
        _ => None,
    }
}

/// The terms that a command reads. For a load or a store, the second is the offset.
pub(super) fn inputs(command: &Command) -> Vec<Term> {
    let lanes =
        |lanes: &[Lane]| Vec::from_iter(lanes.iter().flat_map(|lane| [lane.bits, lane.poison]));
    let pointer = |pointer: &Pointer| vec![pointer.block, pointer.offset];
    let window =
        |window: &Window| [&pointer(&window.origin)[..], &window.sizes, &window.strides].concat();
    match command {
        Command::Constant { sizes, .. } => sizes.to_vec(),
        Command::Table {
            sizes, lanes: own, ..
        } => [&sizes[..], &lanes(own)].concat(),
        Command::Element {
            contents, index, ..
        } => [&[*contents], &index[..]].concat(),
        Command::Tabulate { each, element, .. } => [&each.sizes[..], &lanes(&[*element])].concat(),
        Command::Reduce {
            each,
            initial,
            next,
            ..
        } => [&each.sizes[..], &lanes(initial), &lanes(next)].concat(),
        Command::Load { pointer: own, .. } | Command::Free { pointer: own } => pointer(own),
        Command::Store {
            pointer: own,
            value,
            ..
        } => [pointer(own), lanes(&[*value])].concat(),
        Command::ReadWindow { window: own, .. } => window(own),
        Command::WriteWindow {
            window: own,
            contents,
        } => [window(own), vec![*contents]].concat(),
        Command::Overlap { windows, .. } => windows.iter().flat_map(window).collect(),
        Command::Allocate { bytes: term, .. }
        | Command::Size { block: term, .. }
        | Command::Address { block: term, .. } => vec![*term],
        Command::Value { .. }
        | Command::Vscale { .. }
        | Command::Global { .. }
        | Command::EnterScope
        | Command::LeaveScope => Vec::new(),
    }
}

/// The newest term that the effects of the command's body read.
pub(super) fn body_end(command: &Command) -> Option<Term> {
    let each = body_of(command)?;
    let mut end = Term::TRUE;
    each_input(&each.effects, false, None, &mut |term| end = end.max(term));
    Some(end)
}
