//! File names made from users' text.

/// Leaves room for a hash, a number and an extension within 255 bytes.
const MAX_STEM_CHARS: usize = 100;

/// One harmless path component. Different texts give different names, short of a hash collision.
pub fn file_name(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let plain: String = text
        .chars()
        .map(|c| if is_plain(c) { c } else { '_' })
        .take(MAX_STEM_CHARS)
        .collect();
    let plain = plain.trim_start_matches(['.', '-']);
    if plain == text && !text.is_empty() {
        plain.to_owned()
    } else {
        format!("{plain}_{:08x}", stable_hash(text))
    }
}

/// FNV-1a. Names outlive a release, so this must not change with a library.
pub(crate) fn stable_hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
