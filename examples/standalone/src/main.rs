//! `standalone-opt`: what `foldcheck opt` does, with one more dialect and one more pass.

fn main() -> std::process::ExitCode {
    foldcheck::opt_main(standalone::semantics(), &standalone::passes())
}
