//! The text of a meanings file, and the modules that it gives once its variables have values.
//!
//! Every line stays where it was, so that the parser's errors point into the file.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldcheck_ir::limits::MAX_ALIAS_EXPANSION;
use foldcheck_ir::{
    Context, Diagnostic, DiagnosticKind, Module, Op, Source, Span, Type, parse_and_verify,
    parse_type,
};
use foldcheck_semantics::REQUIRE;

use super::header::{Header, Mistake};
use super::variables::{self, Bindings};
use super::{pattern, syntax};
use crate::outline::Outline;

/// The one variable that a file may also define as an alias, so as to be valid MLIR by itself.
pub(super) const USUAL_VARIABLE: &str = "!T";

/// A function or another symbol. Its texts have neither comments nor aliases.
pub(super) struct Item {
    pub name: String,
    pub header: Option<Header>,
    pub text: String,
    /// What lies between it and the item before.
    gap: String,
    place: Range<usize>,
    /// The items that it names.
    pub uses: Vec<usize>,
}

pub(super) struct Text {
    pub source: Arc<Source>,
    pub items: Vec<Item>,
    tail: String,
    /// How the file defines [`USUAL_VARIABLE`].
    pub usual_type: Option<String>,
}

impl Text {
    pub fn read(source: &Arc<Source>) -> Result<Text, Diagnostic> {
        let clean = syntax::without_comments(source.text());
        let outline = Outline::new(&clean);
        let mut text = Text {
            source: source.clone(),
            items: Vec::new(),
            tail: String::new(),
            usual_type: None,
        };
        let (mut aliases, mut end) = (Bindings::new(), 0);
        for (index, item) in outline.items().iter().enumerate() {
            let place = outline.range(index);
            let gap = text.take_aliases(&clean, end..place.start, &mut aliases)?;
            end = place.end;
            text.items.push(Item {
                name: item.name.clone(),
                header: None,
                text: String::new(),
                gap,
                place,
                uses: outline.uses(index).into(),
            });
        }
        text.tail = text.take_aliases(&clean, end..clean.len(), &mut aliases)?;
        text.tail = text.expanded(&clean, &text.tail, end, &aliases)?;
        for index in 0..text.items.len() {
            let Item { gap, place, .. } = &text.items[index];
            let gap = text.expanded(&clean, gap, place.start, &aliases)?;
            let own = text.expanded(&clean, &clean[place.clone()], place.start, &aliases)?;
            let header = Header::read(&own)
                .map_err(|Mistake { at, problem }| text.error_in(index, at, problem))?;
            let item = &mut text.items[index];
            (item.header, item.gap, item.text) = (header, gap, own);
        }
        Ok(text)
    }

    /// The part `range` of `clean`, without the definitions of aliases, which go to `aliases`.
    fn take_aliases(
        &mut self,
        clean: &str,
        range: Range<usize>,
        aliases: &mut Bindings,
    ) -> Result<String, Diagnostic> {
        let (mut kept, mut rest) = (String::new(), &clean[range.clone()]);
        while let Some(line) = rest.split_inclusive('\n').next() {
            let definition = line
                .split_once('=')
                .map(|(name, _)| (name.trim(), name.len()));
            let Some((name, equals)) =
                definition.filter(|&(name, _)| variables::names(name).eq([name]))
            else {
                kept.push_str(line);
                rest = &rest[line.len()..];
                continue;
            };
            let (start, value) = (range.end - rest.len(), rest[equals + 1..].trim_start());
            let line_end = syntax::outer(value).find(|&(at, _)| value[at..].starts_with('\n'));
            let (value, later) = value.split_at(line_end.map_or(value.len(), |(at, _)| at));
            let value = self.expanded(clean, value.trim(), start, aliases)?;
            let value = value.replace(['\r', '\n'], " ");
            let earlier = match name {
                USUAL_VARIABLE => self.usual_type.replace(value),
                _ => aliases.insert(name.into(), value),
            };
            if earlier.is_some() {
                let problem = format!("the alias `{name}` is defined twice");
                return Err(self.error(start..start + equals, problem));
            }
            kept += &syntax::line_ends(&rest[..rest.len() - later.len()]);
            rest = later;
        }
        Ok(kept)
    }

    /// `part`, which is at `start` of `clean`, with its aliases written out.
    fn expanded(
        &self,
        clean: &str,
        part: &str,
        start: usize,
        aliases: &Bindings,
    ) -> Result<String, Diagnostic> {
        let values = variables::names(part).filter_map(|name| aliases.get(name));
        if values.map(String::len).sum::<usize>() > MAX_ALIAS_EXPANSION.max(clean.len()) {
            let problem =
                format!("its aliases expand past the limit of {MAX_ALIAS_EXPANSION} bytes");
            return Err(self.error(start..start, problem));
        }
        Ok(variables::replace(part, aliases))
    }

    fn error(&self, place: Range<usize>, problem: String) -> Diagnostic {
        let (start, end) = (place.start as u32, place.end as u32);
        let span = Span { start, end };
        Diagnostic::new(DiagnosticKind::Invalid, problem, Some(&self.source), span)
    }

    /// An error where an item has `words`, or at its start if an alias hides them.
    pub fn error_in(&self, item: usize, words: &str, problem: String) -> Diagnostic {
        let place = self.items[item].place.clone();
        let found = syntax::without_comments(&self.source.text()[place.clone()]).find(words);
        let (start, length) = found.map_or((place.start, 0), |at| (place.start + at, words.len()));
        self.error(start..start + length, problem)
    }

    /// `file:line` of an item.
    pub fn location(&self, item: usize) -> String {
        let start = self.items[item].place.start as u32;
        let position = self.source.position(Span { start, end: start });
        format!("{}:{}", self.source.name(), position.line)
    }

    /// An item and all that it needs, apart from its own overloads.
    pub fn closure(&self, item: usize) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::from([item]), vec![item]);
        while let Some(user) = pending.pop() {
            let uses = self.items[user].uses.iter().copied();
            pending.extend(uses.filter(|&used| {
                ![item, user]
                    .iter()
                    .any(|&own| self.items[own].name == self.items[used].name)
                    && reached.insert(used)
            }));
        }
        reached
    }

    /// Parses and verifies an item and what it needs. `bindings` has the types of each variadic
    /// operand, and this gives names to its values.
    pub fn instantiate(
        &self,
        context: &Arc<Context>,
        index: usize,
        bindings: &Bindings,
    ) -> Result<(Module, Op), Diagnostic> {
        let (item, mut bindings) = (&self.items[index], bindings.clone());
        if let Some(ty) = &self.usual_type {
            bindings.entry(USUAL_VARIABLE.into()).or_insert(ty.clone());
        }
        let (needed, mut text) = (self.closure(index), String::new());
        for (position, other) in self.items.iter().enumerate() {
            text += &other.gap;
            if !needed.contains(&position) {
                text += &syntax::line_ends(&other.text);
                continue;
            }
            let mut own = other.text.clone();
            if let Some(header) = &other.header
                && let Some(place) = header.place.clone()
            {
                let signature = self.signature(context, header, &mut bindings);
                own.replace_range(
                    place.clone(),
                    &(signature + &syntax::line_ends(&other.text[place])),
                );
            }
            text += &variables::substitute(context, &own, &bindings);
        }
        let module = parse_and_verify(context, self.source.name(), &(text + &self.tail))?;
        module
            .walk(module.root())
            .try_for_each(|op| verify_own_op(&module, op))?;
        let is_named = |&op: &Op| module.symbol_name(op) == Some(&item.name);
        let function = module.child_ops(module.root()).find(is_named);
        let misplaced = || self.error_in(index, "", "this is not at the top of the file".into());
        Ok((module, function.ok_or_else(misplaced)?))
    }

    /// The header as MLIR, with the representation in place of each type of the file that it spells out.
    fn signature(
        &self,
        context: &Arc<Context>,
        header: &Header,
        bindings: &mut Bindings,
    ) -> String {
        let known = bindings.clone();
        let represented =
            |text: &str| self.representation(context, parse_type(context, text).ok()?);
        let written = |pattern: &str| {
            let text = variables::substitute(context, pattern, &known);
            // A body that takes any `!T` must not mistake a residue for a plain integer.
            let mut values = variables::names(pattern).filter(|name| name.starts_with('!'));
            let is_hidden =
                values.any(|name| known.get(name).is_some_and(|ty| represented(ty).is_some()));
            match represented(&text).filter(|_| !is_hidden && header.represents.is_none()) {
                Some(ty) => context.display_type(ty).to_string(),
                None => text,
            }
        };
        let mut parameters = Vec::new();
        for parameter in &header.parameters {
            let [values, types] = parameter.list_variables();
            match (&*parameter.name, &parameter.ty) {
                (name, _) if parameter.is_variadic => {
                    let each = known
                        .get(&types)
                        .map(|types| syntax::list(types))
                        .unwrap_or_default();
                    let names = Vec::from_iter((0..each.len()).map(|n| format!("%{name}.{n}")));
                    let declared = |(name, ty)| format!("{name}: {ty}");
                    parameters.extend(names.iter().zip(each).map(declared));
                    bindings.insert(values, names.join(", "));
                }
                ("", ty) => parameters.extend(ty.as_deref().map(written)),
                (name, ty) => {
                    parameters.extend(ty.iter().map(|ty| format!("%{name}: {}", written(ty))))
                }
            }
        }
        let mut text = format!("({})", parameters.join(", "));
        let mut results = Vec::from_iter(header.results.iter().map(|result| written(result)));
        results.retain(|result| !result.is_empty());
        if !results.is_empty() {
            text += &format!(" -> ({})", results.join(", "));
        }
        if !header.attributes.is_empty() {
            let entries = header
                .attributes
                .iter()
                .map(|(name, value)| format!("\"{name}\" = {value}"));
            text += &format!(" attributes {{{}}}", Vec::from_iter(entries).join(", "));
        }
        text.replace(['\r', '\n'], " ") + " "
    }

    /// The first item that `represents` the type `ty`, and the values of its variables.
    pub fn type_item(&self, context: &Context, ty: Type) -> Option<(usize, Bindings)> {
        let text = context.display_type(ty).to_string();
        self.items.iter().enumerate().find_map(|(index, item)| {
            let (represents, mut bindings) =
                (item.header.as_ref()?.represents.as_ref()?, Bindings::new());
            pattern::bind(represents, &text, &mut bindings).then_some((index, bindings))
        })
    }

    /// The type that holds the values of `ty`, if the file defines that type or its elements.
    pub fn representation(&self, context: &Arc<Context>, ty: Type) -> Option<Type> {
        let (index, bindings) = self.type_item(context, context.element_type(ty))?;
        let pattern = self.items[index].header.as_ref()?.parameters[0]
            .ty
            .as_ref()?;
        let own = parse_type(context, &variables::substitute(context, pattern, &bindings)).ok()?;
        (!context.is_shaped(ty) || !context.is_shaped(own))
            .then(|| context.with_element_type(ty, own))
    }
}

/// An op with foldcheck's prefix has no definition, so a mistake in one would make it an event.
fn verify_own_op(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let problem = match module.op_name(op) {
        REQUIRE => match &module.operand_types(op)[..] {
            [Type::I1, values @ ..]
                if *values == *module.result_types(op)
                    && module.regions(op).is_empty()
                    && module.all_attributes(op).is_empty() =>
            {
                return Ok(());
            }
            _ => "takes an `i1` and any values, gives those values, and has no attributes".into(),
        },
        name if name.starts_with("foldcheck.") => {
            format!("is no op; the only such op is `{REQUIRE}`")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::invalid_op(module, op, &problem))
}
