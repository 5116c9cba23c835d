//! Finding the records that a text cites, and the files that it names.

use crate::RepoPath;

const MAX_TOKEN_BYTES: usize = 200;
const MAX_PATH_BYTES: usize = 400;

/// What may be a citation: a label, a separator and a token, as in `ADR-012`, `@adr 12`,
/// `d_6d0bf686` and `decisions/0012-use-jwt.md`.
pub(super) struct Mention {
    /// Where it starts.
    pub offset: usize,
    /// With the whole token, and then with only the number that it starts with. All spellings of
    /// a citation give one key.
    pub keys: Vec<String>,
}

/// The letters that `spelling` starts with, in lower case.
pub(super) fn label_of(spelling: &str) -> String {
    spelling.chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase()
}

/// The key of a citation as a format spells it.
pub(super) fn key_of(spelling: &str) -> Option<String> {
    let (label, rest) = spelling.as_bytes().split_at(label_of(spelling).len());
    keys(label, rest, true).into_iter().next()
}

/// Every place in `text` where one of `labels`, which are sorted, starts a word.
pub(super) fn mentions(text: &[u8], labels: &[String]) -> Vec<Mention> {
    let mut may_start = [false; 256];
    for first in labels.iter().filter_map(|label| label.bytes().next()) {
        may_start[usize::from(first)] = true;
        may_start[usize::from(first.to_ascii_uppercase())] = true;
    }
    let mut found = Vec::new();
    for (offset, pair) in (0..).zip([b' '].iter().chain(text).zip(text)) {
        let (&before, &first) = pair;
        if !may_start[usize::from(first)] || before.is_ascii_alphanumeric() {
            continue;
        }
        let length = text[offset..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (label, rest) = text[offset..].split_at(length);
        let order = |one: &String| one.bytes().cmp(label.iter().map(u8::to_ascii_lowercase));
        if labels.binary_search_by(order).is_ok() {
            let keys = keys(label, rest, before == b'@');
            found.extend((!keys.is_empty()).then_some(Mention { offset, keys }));
        }
    }
    found
}

/// `is_marked` if nothing else could be meant, as after `@`.
fn keys(label: &[u8], rest: &[u8], is_marked: bool) -> Vec<String> {
    const HYPHENS: [&str; 4] = ["-", "_", "\u{2011}", "\u{2013}"];
    let hyphen = HYPHENS.iter().find(|one| rest.starts_with(one.as_bytes()));
    let (separator, width) = match (hyphen, rest.first()) {
        (Some(hyphen), _) => ('-', hyphen.len()),
        (None, Some(b'/')) => ('/', 1),
        (None, _) => (' ', rest.iter().take(2).take_while(|byte| b" #:".contains(byte)).count()),
    };
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte) || **byte > 127;
    let length = rest[width..].iter().take(MAX_TOKEN_BYTES).take_while(is_part).count();
    let token = String::from_utf8_lossy(&rest[width..width + length]).to_lowercase();
    let token = token.trim_end_matches(|c: char| !c.is_alphanumeric());
    let (number, after) = token.split_at(token.bytes().take_while(u8::is_ascii_digit).count());
    let key = |token: &str| {
        format!("{}{separator}{token}", String::from_utf8_lossy(label).to_lowercase())
    };
    // A ledger's id is a hash, whose zeros count.
    if label.len() == 1 {
        return vec![key(token)];
    }
    // In code, `adr2` and `adr: 1` are more likely addresses.
    let is_meant = is_marked
        || number.len() >= 3
        || matches!(rest.first(), Some(b'-' | b'/'))
        || (width > 0 && rest[0] != b'_' && label.iter().all(u8::is_ascii_uppercase));
    let is_a_number = !number.is_empty() && !after.starts_with(|c: char| c.is_ascii_alphanumeric());
    let whole = (!after.is_empty()).then(|| key(token));
    let by_number = (is_a_number && is_meant).then(|| key(number.trim_start_matches('0')));
    whole.into_iter().chain(by_number).collect()
}

/// The paths that the record at `file` may mean: from the root, from its `package`, or from its
/// own folder. They need not exist.
pub(super) fn named_paths(text: &str, file: &RepoPath, package: &RepoPath) -> Vec<RepoPath> {
    let words = text.split(|c: char| {
        c.is_whitespace()
            || "`\"'<>()[]{}|,;*=".contains(c)
            || c > '\u{2000}' && !c.is_alphanumeric()
    });
    // Only in code are brackets part of a name, as in `app/[id]/page.tsx`.
    let in_code = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
    let mut found = Vec::new();
    for word in words.chain(in_code.filter(|code| code.contains(['[', '(', ' ']))) {
        let in_forge = word.split_once("/blob/").and_then(|(_, rest)| rest.split_once('/'));
        let word = in_forge.map(|(_, path)| path).filter(|path| path.contains('/')).unwrap_or(word);
        let word = word.split(['#', ':', '?']).next().unwrap_or_default();
        let word = word.trim_end_matches(['.', '!']).trim_start_matches('@');
        let is_a_path = word.contains(['/', '.']) || word.ends_with("file") && word != "file";
        if !is_a_path || word.ends_with('/') || word.len() > MAX_PATH_BYTES {
            continue;
        }
        let word = word.replace("\\_", "_").replace('\\', "/");
        if word.starts_with("../") {
            found.extend(file.parent().join(&word));
        } else {
            let word = word.trim_start_matches('/');
            found.extend([&RepoPath::default(), package].iter().filter_map(|from| from.join(word)));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
