//! File names and shell lines made from users' text.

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

/// A command that a shell reads back as these words.
pub fn shell_line(words: &[String]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_./=,:+@".contains(c))
    };
    let quote = |word: &String| match shlex::try_quote(word) {
        Ok(quoted) if !is_plain(word) => quoted.into_owned(),
        _ => word.clone(),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// FNV-1a. Names outlive a release, so this must not change with a library.
pub fn stable_hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_line_reads_back() {
        let words = ["opt", "--p=m(f{a b})", "$(x)", "it's", ""].map(String::from);
        assert_eq!(shlex::split(&shell_line(&words)).unwrap(), words);
    }
}
