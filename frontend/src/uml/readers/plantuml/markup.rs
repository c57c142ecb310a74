//! Turns PlantUML's formatted text into plain text.

/// The tags that format text. Anything else between angle brackets is the user's own.
const TAGS: &[&str] = &[
    "b", "i", "u", "s", "w", "strike", "del", "color", "back", "size", "font", "img", "sub", "sup",
    "plain", "code",
];

/// How far a tag or link is followed to find its end.
const REACH: usize = 400;

pub(super) fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        rest = match special(rest, &mut out) {
            Some(rest) => rest,
            None => {
                out.push(c);
                &rest[c.len_utf8()..]
            }
        };
    }
    let lines: Vec<_> = out.split('\n').map(without_emphasis).collect();
    lines.join("\n")
}

/// Reads an escape, tag or link at the start of a text, and returns what follows it.
fn special<'a>(text: &'a str, out: &mut String) -> Option<&'a str> {
    let enclosed = |open: &str, close: &str| {
        let rest = text.strip_prefix(open)?;
        let mut windows = rest.as_bytes().windows(close.len()).take(REACH);
        let end = windows.position(|window| window == close.as_bytes())?;
        Some((&rest[..end], &rest[end + close.len()..]))
    };
    let (c, rest) = match text.as_bytes() {
        [b'\\', b'n' | b'l' | b'r', ..] => ('\n', &text[2..]),
        [b'\\', b't', ..] => (' ', &text[2..]),
        [b'\\', b'\\', ..] => ('\\', &text[2..]),
        [b'&', b'#', ..] => {
            let (code, rest) = enclosed("&#", ";")?;
            (char::from_u32(code.parse().ok()?)?, rest)
        }
        [b'<', b'U', b'+', ..] => {
            let (code, rest) = enclosed("<U+", ">")?;
            (char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest)
        }
        [b'<', next, ..] if *next != b'<' && !out.ends_with('<') => {
            let (inside, rest) = enclosed("<", ">")?;
            return is_tag(inside).then_some(rest);
        }
        [b'[', b'[', ..] => {
            let (link, rest) = enclosed("[[", "]]")?;
            let label = link.split_once('}').or_else(|| link.split_once(' '));
            out.push_str(label.map_or("", |(_, label)| label));
            return Some(rest);
        }
        _ => return None,
    };
    out.push(c);
    Some(rest)
}

/// Whether this, between angle brackets, is formatting, an icon or a sprite.
pub(super) fn is_tag(inside: &str) -> bool {
    let tag = inside.strip_prefix('/').unwrap_or(inside);
    let (name, arguments) = tag.split_at(tag.find([':', ' ']).unwrap_or(tag.len()));
    // `a <b && c> d` is a condition.
    let fits = name.len() > 1 || !arguments.starts_with(' ');
    inside.starts_with(['&', '$']) && arguments.is_empty()
        || fits && TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

/// Drops the marks of `**bold**` and its kin, where they come in pairs.
fn without_emphasis(line: &str) -> String {
    let mut line = line.to_owned();
    for mark in ["**", "//", "\"\"", "__", "~~"] {
        if line.matches(mark).count().is_multiple_of(2) && !(mark == "//" && line.contains("://")) {
            line = line.replace(mark, "");
        }
    }
    line
}
