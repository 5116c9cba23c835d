//! Text from other people's commits, made safe to show.

use std::borrow::Cow;

/// Decodes a file for reading. Edits work on the original bytes instead.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// One line with no control or bidirectional characters: breaks and tabs become spaces.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text) || !text.chars().any(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let shown =
        |c: char| if is_unprintable(c) { c.is_whitespace().then_some(' ') } else { Some(c) };
    Cow::Owned(text.chars().filter_map(shown).collect())
}

/// Most text is, and this test has no branch per byte.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'))
}

/// Whether `c` could move the cursor, reorder a line or hide text from a reader.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// At most `limit` characters, the last being `…` if any were cut.
pub fn clipped(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().take(limit.saturating_sub(1)).chain(['…']).collect())
}

/// At most `max_bytes` of printable text, and `…` if any was cut.
pub fn bounded(words: &str, max_bytes: usize) -> String {
    let kept = &words[..words.floor_char_boundary(max_bytes)];
    let mark = if kept.len() < words.len() { "…" } else { "" };
    format!("{}{mark}", printable(kept).trim())
}

/// As [`bounded`], in quotes that the text cannot close.
pub fn quoted(words: &str, max_bytes: usize) -> String {
    format!("\"{}\"", bounded(words, max_bytes).replace('\\', "\\\\").replace('"', "\\\""))
}

/// A path or an id as one shell word, for a command that we suggest.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@+,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return Cow::Borrowed(word);
    }
    if word.contains(is_unprintable) {
        return Cow::Owned(format!("$'{}'", word.as_bytes().escape_ascii()));
    }
    Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
}

/// At most `limit` bytes of lower-case ASCII words joined by `-`, safe as a file name.
pub fn slug(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let all = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    all[..all.len().min(limit)].trim_end_matches('-').to_owned()
}

/// `text` less whitespace, quotes, commas, semicolons and parentheses. A change of quotes also
/// adds or drops the backslash before one.
pub(crate) fn without_formatting(text: &[u8]) -> Vec<u8> {
    const QUOTES: &[u8] = b"'\"`";
    let mut counts = [1_u8; 256];
    for byte in QUOTES.iter().chain(b",;() \t\n\r\x0c") {
        counts[usize::from(*byte)] = 0;
    }
    // A branch for each byte could not be foreseen, and so would be slow.
    let (mut kept, mut end) = (vec![0; text.len()], 0);
    for (at, &byte) in text.iter().enumerate() {
        if byte != b'\\' || !text.get(at + 1).is_some_and(|next| QUOTES.contains(next)) {
            kept[end] = byte;
            end += usize::from(counts[usize::from(byte)]);
        }
    }
    kept.truncate(end);
    kept
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_dropped() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}c\u{2028}d"), "a[2J bc d");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clipped("äöü", 3), "äöü");
        assert_eq!(clipped("äöüß", 3), "äö…");
    }

    #[test]
    fn quoted_text_is_bounded_and_cannot_close_its_quotes() {
        assert_eq!(quoted("a\\\"\nbéc", 6), r#""a\\\" b…""#);
    }

    #[test]
    fn a_shell_word_cannot_run_anything() {
        assert_eq!(shell_word("src/a.ts"), "src/a.ts");
        assert_eq!(shell_word("it's\ta\x1b"), r"$'it\'s\ta\x1b'");
        assert_eq!(shell_word("it's $(x)"), r"'it'\''s $(x)'");
    }
}
