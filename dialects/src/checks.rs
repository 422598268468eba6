//! Checks that the verifiers of several dialects make.

use foldcheck_ir::{Module, Type};

/// Checks that two lists of types agree. The error reads "`has` (found), but `wants` (wanted)".
pub(crate) fn same_types(
    module: &Module,
    has: &str,
    found: &[Type],
    wants: &str,
    wanted: &[Type],
) -> Result<(), String> {
    if found == wanted {
        return Ok(());
    }
    let [found, wanted] = [found, wanted].map(|types| module.context().display_types(types));
    Err(format!("{has} ({found}), but {wants} ({wanted})"))
}
