//! Follows the brackets and strings of MLIR text that cannot be parsed yet, since it has variables.

/// The offset just past the string that opens at `quote`.
pub(super) fn string_end(text: &str, quote: usize) -> usize {
    let mut is_escaped = false;
    let length = text[quote + 1..].find(|next| {
        let ends = next == '\n' || next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        ends
    });
    length.map_or(text.len(), |length| quote + length + 2)
}

/// The text with spaces in place of its comments, so that offsets stay as they were.
pub(super) fn without_comments(text: &str) -> String {
    let (mut clean, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['"', '/']) {
        let is_comment = rest[at..].starts_with("//");
        let end = match rest.as_bytes()[at] {
            b'"' => string_end(rest, at),
            _ if is_comment => rest[at..].find(['\n', '\r']).map_or(rest.len(), |n| at + n),
            _ => at + 1,
        };
        let kept = if is_comment { at } else { end };
        clean.push_str(&rest[..kept]);
        clean.extend(std::iter::repeat_n(' ', end - kept));
        rest = &rest[end..];
    }
    clean + rest
}

/// Where each character, string and bracketed group starts and ends, outside all brackets. It stops
/// at a bracket that closes nothing.
pub(super) fn outer(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, mut closers) = (at, Vec::new());
        loop {
            let (rest, mut end) = (&text[at..], at + text[at..].chars().next()?.len_utf8());
            match rest.as_bytes() {
                [b'"', ..] => end = string_end(text, at),
                [b'-', b'>', ..] | [b'<', b'=', ..] => end += 1,
                [b'>', b'=', ..] if closers.last() == Some(&b')') => {}
                [b'(', ..] => closers.push(b')'),
                [open @ (b'<' | b'[' | b'{'), ..] => closers.push(open + 2),
                [b')' | b'>' | b']' | b'}', ..] => drop(closers.pop()?),
                _ => {}
            }
            at = end;
            if closers.is_empty() {
                return Some((start, end));
            }
        }
    })
}

/// What is before and after the first of `outer` that is `separator`.
pub(super) fn split_once<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (start, end) = outer(text).find(|&(start, end)| text[start..end] == *separator)?;
    Some((text[..start].trim(), text[end..].trim()))
}

/// What is before, inside and after the first group that opens with `bracket`.
pub(super) fn group(text: &str, bracket: char) -> Option<[&str; 3]> {
    let (start, end) = outer(text).find(|&(start, _)| text[start..].starts_with(bracket))?;
    Some([&text[..start], &text[start + 1..end - 1], &text[end..]])
}

/// The items between commas.
pub(super) fn list(text: &str) -> Vec<&str> {
    let (mut items, mut rest) = (Vec::new(), text.trim());
    while let Some((item, later)) = split_once(rest, ",") {
        items.push(item);
        rest = later;
    }
    items.extend(Some(rest).filter(|rest| !rest.is_empty() || !items.is_empty()));
    items
}

/// The names and values inside a dictionary. A unit attribute has the value `unit`.
pub(super) fn entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    list(text).into_iter().map(|entry| {
        let (name, value) = split_once(entry, "=").unwrap_or((entry, "unit"));
        (name.trim_matches('"'), value)
    })
}

/// As many line ends as `text` has, to stand in its place.
pub(super) fn line_ends(text: &str) -> String {
    text.matches('\n').collect()
}
