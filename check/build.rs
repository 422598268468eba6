//! Stops the build with advice when Z3 is missing, in place of a linker error at the very end.

use std::env;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    let known_to_pkg_config = pkg_config::Config::new()
        .cargo_metadata(false)
        .probe("z3")
        .is_ok();
    if !known_to_pkg_config && !linker_finds_z3()? {
        println!(
            "cargo::error=foldcheck needs the Z3 library, 4.8.12 or later. Install `libz3-dev` \
             (Debian, Ubuntu), `z3-devel` (Fedora) or `z3` (Homebrew, Arch), or set \
             Z3_LIBRARY_PATH_OVERRIDE to the folder that holds it."
        );
    }
    Ok(())
}

/// Links an empty program against Z3, looking where the `z3-sys` crate would.
fn linker_finds_z3() -> Result<bool, Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let source = folder.join("probe.rs");
    fs::write(&source, "fn main() {}")?;
    let library = if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        "libz3"
    } else {
        "z3"
    };
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc
        .arg(source)
        .args(["--target", &env::var("TARGET")?, "-l", library, "--out-dir"])
        .arg(folder);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    if let Some(path) = env::var_os("Z3_LIBRARY_PATH_OVERRIDE") {
        rustc.arg("-L").arg(path);
    }
    Ok(rustc.output()?.status.success())
}
