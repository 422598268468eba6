//! Finds which ops, flags and types a tool's release can read.

use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_ir::{Context, Module, OpKind, Presence, SPLIT_MARKER};
use foldcheck_numbers::FloatFormat;

use crate::generate::{BYTES_PER_FUNCTION, Generator, Profile};
use crate::harness::Harness;
use crate::outline::Outline;
use crate::specimen::text_of;
use crate::tool::{FaultKind, Patience, StartError};

/// How many programs stand for one feature.
const SAMPLES: usize = 10;

/// Ops that every release has. Some others are only generated as their operands or their users.
const COMPANIONS: [&str; 2] = ["arith.addi", "complex.create"];

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Op(OpKind),
    Property(OpKind, &'static str),
    Format(FloatFormat),
}

/// `profile` without what the tool does not parse. It takes one run: each feature is a chunk of a
/// split file, and the tool prints those that it can read.
pub fn accepted(harness: &Harness<'_>, mut profile: Profile) -> Result<Profile, StartError> {
    let features = features(harness, &profile);
    let samples = (0..features.len()).map(|number| samples(harness, &profile, &features, number));
    let file = samples
        .collect::<Vec<_>>()
        .join(&format!("{SPLIT_MARKER}\n"));
    let reader = harness
        .tool
        .reader()
        .unwrap_or_else(|| harness.tool.clone());
    let printed = match reader
        .with_more(&["--split-input-file"])
        .run(&file, Patience::Full)?
    {
        Err(fault) if fault.kind == FaultKind::Error && !fault.printed.trim().is_empty() => {
            fault.printed
        }
        // It read everything, or this way of asking is beyond it.
        _ => return Ok(profile),
    };
    let outline = Outline::new(&printed);
    let read: rustc_hash::FxHashSet<&String> = outline
        .items()
        .iter()
        .flat_map(|item| &item.functions)
        .collect();
    for (number, &feature) in features.iter().enumerate() {
        match feature {
            _ if read.contains(&name(number, 0)) => {}
            Feature::Op(kind) => profile.ops.retain(|&(listed, _)| listed != kind),
            Feature::Property(kind, name) => profile.omitted_properties.push((kind, name)),
            Feature::Format(format) => profile.formats.retain(|&(listed, _)| listed != format),
        }
    }
    Ok(profile)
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
) -> String {
    let context = harness.semantics.context();
    let kind = match features[number] {
        Feature::Op(kind) | Feature::Property(kind, _) => kind,
        Feature::Format(format) => {
            let ty = context.display_type(context.float_type(format));
            return format!("func.func @{}(%x: {ty}) {{ return }}\n", name(number, 0));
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
        return text_of(&alone);
    }
    let companions = COMPANIONS
        .iter()
        .filter_map(|name| context.registry().kind_named(name));
    plain.ops.extend(companions.map(|companion| (companion, 1)));
    text_of(&generate(&context, &plain, number, 20 * SAMPLES))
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
