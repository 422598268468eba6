//! Finds which ops a tool reads, on which types and with which properties.
//!
//! Each question is asked with small programs that use little else. A feature is left out only if
//! several of them fail, since one may fail for another reason.

mod families;
mod samples;

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_generate::{Profile, TypeClass};
use foldcheck_ir::{Construct, OpKind, Presence, Registry};
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::{EMPTY_MODULE, FaultKind, RunError, TimeLimit, Tool};
use rayon::prelude::*;

use samples::{Sample, Sampler};

/// How many samples of a feature the tool must refuse before the feature is left out.
const TRIES: usize = 5;

/// How many programs are generated for one op: at first, and for a tool that is found to refuse an
/// op on some types. A tensor turns up in about one of thirty.
const FEW_PROGRAMS: usize = 12;
const MANY_PROGRAMS: usize = 96;

/// With few ops, each gets more programs from the start, up to this many in all.
const AFFORDABLE_PROGRAMS: usize = 3000;

/// The arguments and body of a function that has each construct.
const CONSTRUCTS: [(Construct, &str); 5] = [
    (
        Construct::NonPositiveStep,
        "(%n: index) { %s = arith.constant -1 : index scf.for %i = %n to %n step %s {} return }",
    ),
    (Construct::UnreachableBlock, "() { return ^dead: return }"),
    (
        Construct::IntegerLoop,
        "(%n: i8) { scf.for %i = %n to %n step %n : i8 {} return }",
    ),
    (
        Construct::RankZeroElementwise,
        "(%v: vector<i8>) { %r = arith.addi %v, %v : vector<i8> return }",
    ),
    (
        Construct::NegativePosition,
        "(%v: vector<2xi8>) { %r = vector.extract %v[-1] : i8 from vector<2xi8> return }",
    ),
];

/// `profile` without what the tool refuses. Each refusal would cost a campaign several runs.
pub fn accepted(harness: &Harness<'_>, mut profile: Profile) -> Result<Profile, Error> {
    let tool = &harness.tool;
    if let Err(fault) = tool.run(EMPTY_MODULE, TimeLimit::Full)?
        && fault.kind == FaultKind::Error
        && fault.errors.is_empty()
    {
        return Err(Error::Refused(Box::new(fault)));
    }
    // Some passes decline these, so they are tried with the passes.
    let refusal = |&(construct, function): &(Construct, &str)| {
        let result = tool.run(&format!("func.func @f{function}"), TimeLimit::Short)?;
        Ok(result
            .is_err_and(|fault| fault.kind == FaultKind::Error)
            .then_some(construct))
    };
    let refused: Result<Vec<_>, RunError> = CONSTRUCTS.par_iter().map(refusal).collect();
    profile
        .omitted_constructs
        .extend(refused?.into_iter().flatten());

    keep_readable_scalars(harness, &mut profile)?;
    let wanted = profile.ops.clone();
    let omitted_types = profile.omitted_types.clone();
    let programs = (AFFORDABLE_PROGRAMS / wanted.len().max(1)).clamp(FEW_PROGRAMS, MANY_PROGRAMS);
    keep_readable_ops(harness, &mut profile, programs)?;
    if profile.omitted_types != omitted_types && programs < MANY_PROGRAMS {
        (profile.ops, profile.omitted_types) = (wanted.clone(), omitted_types);
        keep_readable_ops(harness, &mut profile, MANY_PROGRAMS)?;
    }
    let unread = missing(&wanted, &profile.ops).map(|&(kind, _)| kind);
    profile.omitted_ops.extend(unread);
    keep_readable_properties(harness, &mut profile)?;
    families::keep_readable(harness, &mut profile)?;
    Ok(profile)
}

fn keep_readable_scalars(harness: &Harness<'_>, profile: &mut Profile) -> Result<(), RunError> {
    let context = harness.semantics.context();
    let integers = profile
        .widths
        .iter()
        .map(|(width, _)| format!("0 : i{width}"));
    let floats = profile.formats.iter().map(|&(format, _)| {
        // Old releases read no more than 64 bits of a number in hexadecimal.
        let bits = "1".repeat(format.width() as usize / 4);
        format!(
            "0x{bits} : {}",
            context.display_type(context.float_type(format))
        )
    });
    let function = |(number, constant)| {
        format!("func.func @f{number}() {{ %x = arith.constant {constant} return }}\n")
    };
    let texts: Vec<String> = integers.chain(floats).enumerate().map(function).collect();
    let read = harness
        .tool
        .reads_each(&Vec::from_iter(texts.iter().map(String::as_str)))?;
    // A tool with no `arith.constant` has said nothing about types.
    if read.contains(&true) {
        let mut read = read.into_iter();
        profile.widths.retain(|_| read.next() == Some(true));
        profile.formats.retain(|_| read.next() == Some(true));
    }
    Ok(())
}

/// What is known about one op.
struct Trial {
    kind: OpKind,
    /// Those that have not been tried.
    samples: Vec<Sample>,
    /// The classes of type that its samples have, and those in a sample that the tool read.
    classes: BTreeSet<TypeClass>,
    accepted: Option<BTreeSet<TypeClass>>,
}

impl Trial {
    /// Up to `count` samples for the op itself and for each class, if that is not yet accepted.
    fn next_samples(&mut self, count: usize) -> Vec<Sample> {
        let accepted = self.accepted.clone().unwrap_or_default();
        // A sample with two doubtful classes cannot tell which of them is refused.
        self.samples.sort_by_key(|sample| {
            (
                sample.classes.difference(&accepted).count(),
                sample.text.len(),
            )
        });
        let doubtful = self.classes.difference(&accepted).map(Some);
        let mut chosen: Vec<Sample> = Vec::new();
        for class in doubtful.chain(self.accepted.is_none().then_some(None)) {
            let shows = |sample: &Sample| class.is_none_or(|class| sample.classes.contains(class));
            let missing =
                count.saturating_sub(chosen.iter().filter(|sample| shows(sample)).count());
            chosen.extend(
                self.samples
                    .extract_if(.., |sample| shows(sample))
                    .take(missing),
            );
        }
        chosen
    }
}

fn keep_readable_ops(
    harness: &Harness<'_>,
    profile: &mut Profile,
    programs: usize,
) -> Result<(), RunError> {
    let sampler = Sampler::new(harness.semantics, profile, programs);
    let sample = |&(kind, _): &(OpKind, u32)| (kind, sampler.of_op(kind));
    let (mut trials, mut untyped) = (Vec::new(), Vec::new());
    for (kind, mut samples) in profile.ops.par_iter().map(sample).collect::<Vec<_>>() {
        let classes: BTreeSet<_> = samples
            .iter()
            .flat_map(|sample| &sample.classes)
            .copied()
            .collect();
        if classes.is_empty() {
            samples.truncate(2 * TRIES);
            untyped.push((kind, samples));
        } else {
            trials.push(Trial {
                kind,
                samples,
                classes,
                accepted: None,
            });
        }
    }
    for kind in mostly_refused(&harness.tool, untyped)? {
        profile.ops.retain(|&(listed, _)| listed != kind);
    }
    for count in [1, TRIES - 1] {
        let samples: Vec<_> = trials
            .iter_mut()
            .map(|trial| trial.next_samples(count))
            .collect();
        for (trial, read) in trials.iter_mut().zip(read_among(&harness.tool, &samples)?) {
            for sample in read {
                trial
                    .accepted
                    .get_or_insert_default()
                    .extend(&sample.classes);
            }
        }
    }
    for Trial {
        kind,
        classes,
        accepted,
        ..
    } in trials
    {
        match accepted {
            Some(accepted) => profile
                .omitted_types
                .extend(classes.difference(&accepted).map(|&class| (kind, class))),
            None => profile.ops.retain(|&(listed, _)| listed != kind),
        }
    }
    Ok(())
}

fn keep_readable_properties(harness: &Harness<'_>, profile: &mut Profile) -> Result<(), RunError> {
    let properties = optional_properties(harness.semantics.registry(), profile);
    let sampler = Sampler::new(harness.semantics, profile, FEW_PROGRAMS);
    let sample = |&(kind, name): &(OpKind, &'static str)| {
        ((kind, name), sampler.of_property(kind, name, TRIES))
    };
    let refused = mostly_refused(&harness.tool, properties.par_iter().map(sample).collect())?;
    profile.omitted_properties.extend(refused);
    Ok(())
}

/// The features that have samples, of which the tool reads at most half. A few refused forms are no
/// reason to lose the rest, since a campaign learns to avoid them.
fn mostly_refused<F>(tool: &Tool, features: Vec<(F, Vec<Sample>)>) -> Result<Vec<F>, RunError> {
    let (mut features, samples): (Vec<F>, Vec<_>) = features.into_iter().unzip();
    let mut read = samples.iter().zip(read_among(tool, &samples)?);
    features.retain(|_| {
        read.next()
            .is_some_and(|(all, read)| !all.is_empty() && 2 * read.len() <= all.len())
    });
    Ok(features)
}

fn optional_properties(registry: &Registry, profile: &Profile) -> Vec<(OpKind, &'static str)> {
    let mut optional = Vec::new();
    for &(kind, _) in &profile.ops {
        let properties = registry
            .def(kind)
            .into_iter()
            .flat_map(|def| def.properties.iter());
        let properties =
            properties.filter(|property| !matches!(property.presence, Presence::Required));
        optional.extend(properties.map(|property| (kind, property.name)));
    }
    optional
}

/// Whether the tool reads each text. It reads nearly all, so they are first tried several at a time.
fn reads_each(tool: &Tool, texts: &[&str]) -> Result<Vec<bool>, RunError> {
    const TOGETHER: usize = 12;
    let joined: Vec<String> = texts.chunks(TOGETHER).map(<[_]>::concat).collect();
    let together = tool.reads_each(&Vec::from_iter(joined.iter().map(String::as_str)))?;
    let is_doubtful = |position: &usize| !together[position / TOGETHER];
    let doubtful = (0..texts.len()).filter(is_doubtful).map(|at| texts[at]);
    let mut alone = tool.reads_each(&Vec::from_iter(doubtful))?.into_iter();
    let is_read = |position| !is_doubtful(&position) || alone.next() == Some(true);
    Ok((0..texts.len()).map(is_read).collect())
}

/// The samples of each group that the tool reads.
fn read_among<'a>(
    tool: &Tool,
    groups: &'a [Vec<Sample>],
) -> Result<Vec<Vec<&'a Sample>>, RunError> {
    let texts: Vec<&str> = groups
        .iter()
        .flatten()
        .map(|sample| &*sample.text)
        .collect();
    let mut read = reads_each(tool, &texts)?.into_iter();
    let of_group =
        |group: &'a Vec<Sample>| group.iter().filter(|_| read.next() == Some(true)).collect();
    Ok(groups.iter().map(of_group).collect())
}

/// What [`accepted`] took out of `wanted`: each kind of thing, with the names of those left out.
pub fn left_out(
    harness: &Harness<'_>,
    wanted: &Profile,
    accepted: &Profile,
) -> BTreeMap<String, Vec<String>> {
    let context = harness.semantics.context();
    let name = |kind| {
        harness
            .semantics
            .registry()
            .def(kind)
            .map_or("", |def| def.name)
    };
    let mut lists: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut add =
        |title: &str, entry: String| lists.entry(title.to_owned()).or_default().push(entry);
    for &kind in missing(&accepted.omitted_ops, &wanted.omitted_ops) {
        add("ops", name(kind).into());
    }
    let [wanted_families, families] = [wanted, accepted]
        .map(|profile| Vec::from_iter(profile.allowed_families.iter().map(|family| family.name)));
    for &family in missing(&wanted_families, &families) {
        add("families", family.into());
    }
    for (width, _) in missing(&wanted.widths, &accepted.widths) {
        add("types", format!("i{width}"));
    }
    for &(format, _) in missing(&wanted.formats, &accepted.formats) {
        add(
            "types",
            context.display_type(context.float_type(format)).to_string(),
        );
    }
    for &(kind, class) in missing(&accepted.omitted_types, &wanted.omitted_types) {
        add(&format!("ops on {class}"), name(kind).into());
    }
    for &(kind, property) in missing(&accepted.omitted_properties, &wanted.omitted_properties) {
        add(&format!("property {property} of"), name(kind).into());
    }
    for construct in missing(&accepted.omitted_constructs, &wanted.omitted_constructs) {
        add("constructs", format!("{construct:?}"));
    }
    lists
}

fn missing<'a, T: PartialEq>(all: &'a [T], some: &'a [T]) -> impl Iterator<Item = &'a T> {
    all.iter().filter(|item| !some.contains(item))
}
