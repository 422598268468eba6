//! Prints programs of one family, for those who write recipes: `programs FAMILY [COUNT] [SEED]`.

use std::process::ExitCode;

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{SPLIT_MARKER, verify};

fn main() -> ExitCode {
    let semantics = foldcheck_dialects::standard();
    let families = Profile::new(&semantics).families(semantics.registry());
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let number = |position: usize, default: u64| {
        arguments
            .get(position)
            .map_or(Ok(default), |text| text.parse())
    };
    let family = families
        .iter()
        .find(|(name, _)| Some(name) == arguments.first());
    let (Some((_, profile)), Ok(count), Ok(seed)) = (family, number(1, 10), number(2, 0)) else {
        let names = Vec::from_iter(families.iter().map(|(name, _)| name.as_str()));
        eprintln!(
            "usage: programs FAMILY [COUNT] [SEED]\nfamilies: {}",
            names.join(", ")
        );
        return ExitCode::FAILURE;
    };
    let generator = Generator::new(&semantics.context(), profile);
    let mut status = ExitCode::SUCCESS;
    for position in 0..count {
        let module = generator.batch(seed << 32 | position, 1);
        match verify(&module) {
            Ok(()) => println!("{module}{SPLIT_MARKER}"),
            Err(error) => {
                eprintln!("{error}\n{module}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
