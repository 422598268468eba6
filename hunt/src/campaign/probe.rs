//! Finds which ops, flags and types a tool's release can read.

use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_generate::{BYTES_PER_FUNCTION, Construct, Generator, Profile};
use foldcheck_ir::{Context, Module, OpKind, Presence, SPLIT_MARKER, SymbolTables};
use foldcheck_numbers::FloatFormat;
use foldcheck_tool::harness::Harness;
use foldcheck_tool::outline::Outline;
use foldcheck_tool::{FaultKind, RunError, TimeLimit};
use rustc_hash::FxHashSet;

/// How many programs stand for one feature.
const SAMPLES: usize = 10;

/// Ops that every release has. Some others are only generated beside them.
const COMPANIONS: [&str; 3] = ["arith.addi", "complex.create", "cf.cond_br"];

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

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Op(OpKind),
    Property(OpKind, &'static str),
    Format(FloatFormat),
}

/// `profile` without what the tool refuses. Each refusal would cost a campaign several runs.
pub fn accepted(harness: &Harness<'_>, profile: Profile) -> Result<Profile, RunError> {
    let refusal = |&(construct, function): &(Construct, &str)| {
        let result = harness
            .tool
            .run(&format!("func.func @f{function}"), TimeLimit::Short)?;
        Ok(result
            .is_err_and(|fault| fault.kind == FaultKind::Error)
            .then_some(construct))
    };
    let (profile, refused) = rayon::join(
        || readable(harness, profile),
        || {
            CONSTRUCTS
                .iter()
                .map(refusal)
                .collect::<Result<Vec<_>, RunError>>()
        },
    );
    let mut profile = profile?;
    profile
        .omitted_constructs
        .extend(refused?.into_iter().flatten());
    Ok(profile)
}

/// `profile` without what the tool does not parse.
fn readable(harness: &Harness<'_>, mut profile: Profile) -> Result<Profile, RunError> {
    let features = features(harness, &profile);
    let numbers = 0..features.len();
    let samples: Vec<_> = numbers
        .map(|number| samples(harness, &profile, &features, number))
        .collect();
    let Some(read) = functions_read(harness, samples.iter().map(|samples| samples.concat()))?
    else {
        return Ok(profile);
    };
    let mut refused: Vec<usize> = (0..features.len()).collect();
    refused.retain(|&number| !read.contains(&name(number, 0)));

    // An op may be refused in a few forms only, which a campaign soon learns to avoid.
    let is_retried = |number: &usize| {
        matches!(features[*number], Feature::Op(_)) && samples[*number].len() == SAMPLES
    };
    let alone = refused
        .iter()
        .filter(|number| is_retried(number))
        .flat_map(|&number| samples[number].clone());
    let read = functions_read(harness, alone)?.unwrap_or_default();
    for number in refused {
        let accepted = (0..SAMPLES).filter(|&sample| read.contains(&name(number, sample)));
        match features[number] {
            Feature::Op(_) if accepted.count() > SAMPLES / 2 => {}
            Feature::Op(kind) => profile.ops.retain(|&(listed, _)| listed != kind),
            Feature::Property(kind, name) => profile.omitted_properties.push((kind, name)),
            Feature::Format(format) => profile.formats.retain(|&(listed, _)| listed != format),
        }
    }
    Ok(profile)
}

/// The functions in the chunks that the tool reads. It takes one run, as a split file. Gives `None`
/// if the tool read everything, or if this way of asking is beyond it.
fn functions_read(
    harness: &Harness<'_>,
    chunks: impl Iterator<Item = String>,
) -> Result<Option<FxHashSet<String>>, RunError> {
    let file = chunks
        .collect::<Vec<_>>()
        .join(&format!("{SPLIT_MARKER}\n"));
    let reader = harness
        .tool
        .reader()
        .unwrap_or_else(|| harness.tool.clone());
    let result = reader
        .with_more(&["--split-input-file"])
        .run(&file, TimeLimit::Full)?;
    let fault = result
        .err()
        .filter(|fault| fault.kind == FaultKind::Error && !fault.printed.trim().is_empty());
    Ok(fault.map(|fault| {
        let outline = Outline::new(&fault.printed);
        outline
            .items()
            .iter()
            .flat_map(|item| item.functions.clone())
            .collect()
    }))
}

fn name(feature: usize, sample: usize) -> String {
    format!("p{feature}s{sample}")
}

fn features(harness: &Harness<'_>, profile: &Profile) -> Vec<Feature> {
    let mut features: Vec<Feature> = profile
        .formats
        .iter()
        .map(|&(format, _)| Feature::Format(format))
        .collect();
    for &(kind, _) in &profile.ops {
        features.push(Feature::Op(kind));
        let def = harness.semantics.registry().def(kind);
        let properties = def.into_iter().flat_map(|def| def.properties.iter());
        let optional =
            properties.filter(|property| !matches!(property.presence, Presence::Required));
        features.extend(optional.map(|property| Feature::Property(kind, property.name)));
    }
    features
}

/// Programs that use one feature, and otherwise only what every release has.
fn samples(
    harness: &Harness<'_>,
    profile: &Profile,
    features: &[Feature],
    number: usize,
) -> Vec<String> {
    let context = harness.semantics.context();
    let name = name(number, 0);
    let kind = match features[number] {
        Feature::Op(kind) | Feature::Property(kind, _) => kind,
        Feature::Format(format) => {
            let ty = context.display_type(context.float_type(format));
            // Old releases read no more than 64 bits of a number in hexadecimal.
            let bits = "1".repeat(format.width() as usize / 4);
            return vec![format!(
                "func.func @{name}() {{ %x = arith.constant 0x{bits} : {ty} return }}\n"
            )];
        }
    };
    let others = features.iter().filter(|&&other| other != features[number]);
    let mut plain = Profile {
        ops: vec![(kind, 1)],
        widths: vec![(8, 1), (32, 1)],
        formats: vec![
            (FloatFormat::F32, 1),
            (FloatFormat::F16, 1),
            (FloatFormat::BF16, 1),
        ],
        shapes: vec![vec![2], vec![2, 2]],
        tensors: false,
        omitted_constructs: vec![
            Construct::IntegerLoop,
            Construct::NonPositiveStep,
            Construct::RankZeroElementwise,
            Construct::NegativePosition,
        ],
        omitted_properties: others
            .filter_map(|other| match *other {
                Feature::Property(kind, name) => Some((kind, name)),
                _ => None,
            })
            .collect(),
        max_ops: 3,
        ..profile.clone()
    };
    let alone = generate(&context, &plain, number, SAMPLES);
    if alone.walk(alone.root()).any(|op| alone.kind(op) == kind) {
        return each_with_callees(&alone);
    }
    let companions = COMPANIONS
        .iter()
        .filter_map(|name| context.registry().kind_named(name));
    plain.ops.extend(companions.map(|companion| (companion, 1)));
    each_with_callees(&generate(&context, &plain, number, 20 * SAMPLES))
}

fn each_with_callees(module: &Module) -> Vec<String> {
    let mut symbols = SymbolTables::default();
    let public = defined_functions(module).filter(|&function| module.is_public(function));
    public
        .map(|function| Specimen::extract(module, function, &mut symbols).text())
        .collect()
}

fn generate(context: &Arc<Context>, profile: &Profile, feature: usize, count: usize) -> Module {
    let generator = Generator::new(context, profile);
    let mut module = Module::new(context);
    let mut random = fastrand::Rng::with_seed(feature as u64);
    let mut bytes = [0; BYTES_PER_FUNCTION];
    for sample in 0..count {
        random.fill(&mut bytes);
        generator.function(
            &mut module,
            &name(feature, sample),
            &mut Unstructured::new(&bytes),
        );
    }
    module
}
