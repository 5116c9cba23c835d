//! The text that `echo` and `printf` would put into a file.

use super::words::Word;

/// Stands for text that is known only when the command runs.
pub(super) const UNSEEN: char = '\u{fffd}';

/// `text` as typed, with [`UNSEEN`] for each `$name`, `${…}`, `$(…)` and `` `…` ``.
pub(super) fn without_expansions(text: &str) -> String {
    let (mut seen, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['$', '`', '\\']) {
        seen.push_str(&rest[..start]);
        let (sign, after) = rest[start..].split_at(1);
        let length = match (sign, after.chars().next()) {
            ("\\", Some(escaped @ ('$' | '`' | '\\'))) => {
                seen.push(escaped);
                rest = &after[1..];
                continue;
            }
            ("`", _) => after.find('`').map_or(after.len(), |end| end + 1),
            ("$", Some('(' | '{')) => bracketed_length(after),
            ("$", _) => {
                after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len())
            }
            _ => 0,
        };
        if length == 0 {
            seen.push_str(sign);
        } else {
            seen.push(UNSEEN);
        }
        rest = &after[length..];
    }
    seen + rest
}

fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        depth == 0
    };
    text.find(closes).map_or(text.len(), |end| end + 1)
}

/// Resolves `\n`, `\t` and an escaped backslash or quote.
pub(super) fn unescaped(text: &str) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (c, None) | (_, Some(c @ ('\\' | '\'' | '"'))) => plain.push(c),
            (_, Some('n')) => plain.push('\n'),
            (_, Some('t')) => plain.push('\t'),
            (c, Some(other)) => plain.extend([c, other]),
        }
    }
    plain
}

pub(super) fn echo(words: &[Word]) -> String {
    let is_option = |word: &&Word| {
        let letters = word.text.strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
    };
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let text = words.iter().map(Word::visible).collect::<Vec<_>>().join(" ");
    (if has('e') { unescaped(&text) } else { text }) + if has('n') { "" } else { "\n" }
}

/// `None` for a format with more than `%s`, `%d` and `%b`.
pub(super) fn printf(words: &[Word]) -> Option<String> {
    const MAX_BYTES: usize = 4 << 20;
    let words = &words[usize::from(words.first()?.text == "--")..];
    let (format, values) = words.split_first().filter(|(format, _)| format.text != "-v")?;
    let (format, mut values) = (unescaped(&format.visible()), values.iter());
    let mut text = String::new();
    // The format is used again for as long as it takes values.
    loop {
        let (left, mut chars) = (values.len(), format.chars());
        while let Some(c) = chars.next() {
            let mut value = || values.next().map(Word::visible).unwrap_or_default();
            match (c, if c == '%' { chars.next() } else { None }) {
                (c, None | Some('%')) => text.push(c),
                (_, Some('s' | 'd')) => text.push_str(&value()),
                (_, Some('b')) => text.push_str(&unescaped(&value())),
                _ => return None,
            }
        }
        if [0, left].contains(&values.len()) || text.len() > MAX_BYTES {
            return Some(text);
        }
    }
}
