//! Finding the records that a text cites, and the files that it names.

use crate::RepoPath;

const MAX_TOKEN_BYTES: usize = 200;
const MAX_PATH_BYTES: usize = 400;
const CODE: &str = "c cc cpp cs dart ex exs go h hpp java js jsx kt mjs php py rb rs scala svelte \
    swift ts tsx vue";
const CONFIGURATION: &str = "conf css gradle graphql html json prisma properties proto scss sh sql \
    tf toml xml yaml yml";
const MODIFIERS: &str = "abstract data default export final internal open partial pub pub(crate) \
    public readonly sealed static";
const TYPE_KEYWORDS: &str = "class enum interface object protocol record struct trait type";
const STAND_INS: &str = "test tests testdata fixtures mocks examples samples vendor vendored third \
    thirdparty generated dist out";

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

/// The words of `text`, as far as they may be paths.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| {
        c.is_whitespace()
            || "`\"'<>()[]{}|,;*=".contains(c)
            || c > '\u{2000}' && !c.is_alphanumeric()
    })
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('`').skip(1).step_by(2))
}

/// `word` without a line number, an anchor or a full stop, if it looks like a file's path.
fn as_path(word: &str) -> Option<String> {
    let word = word.split(['#', ':', '?']).next().unwrap_or_default();
    let word = word.trim_end_matches(['.', '!']).trim_start_matches('@');
    let is_a_path = word.contains(['/', '.']) || word.ends_with("file") && word != "file";
    (is_a_path && !word.ends_with('/') && word.len() <= MAX_PATH_BYTES)
        .then(|| word.replace("\\_", "_").replace('\\', "/"))
}

/// The paths that the record at `file` may mean: from the root, from its `package`, or from its
/// own folder. They need not exist.
pub(super) fn named_paths(text: &str, file: &RepoPath, package: &RepoPath) -> Vec<RepoPath> {
    // Only in code are brackets part of a name, as in `app/[id]/page.tsx`.
    let in_code = code_spans(text).filter(|code| code.contains(['[', '(', ' ']));
    let mut found = Vec::new();
    for word in words(text).chain(in_code) {
        let in_forge = word.split_once("/blob/").and_then(|(_, rest)| rest.split_once('/'));
        let word = in_forge.map(|(_, path)| path).filter(|path| path.contains('/')).unwrap_or(word);
        let Some(word) = as_path(word) else { continue };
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

/// The short names in `text`, each of which means a file only if just one [has it](short_names_of):
/// the end of a path, and a type that is written as code or has a long name.
pub(super) fn short_names_in(text: &str) -> impl Iterator<Item = String> {
    let ends = words(text).filter_map(as_path).filter_map(|path| {
        let path = path.trim_start_matches("./").trim_start_matches('/');
        let (stem, extension) = path.rsplit_once('.')?;
        // `Node.js` is no file, and `settings.json` may be anybody's.
        let is_telling = if stem.contains(['/', '-', '_']) || humps(stem).count() > 1 {
            is_listed(CODE, extension) || is_listed(CONFIGURATION, extension)
        } else {
            is_listed(CODE, extension) && extension != "js"
        };
        is_telling.then(|| format!("/{path}"))
    });
    let types = code_spans(text).flat_map(|code| types_in(code, 2)).chain(long_types_in(text));
    ends.chain(types.map(type_key))
}

/// What a record may call the file at `path`.
pub(super) fn short_names_of(path: &RepoPath) -> Vec<String> {
    let rooted = format!("/{path}");
    let ends = rooted.match_indices('/').map(|(at, _)| rooted[at..].to_owned());
    ends.chain(code_stem(path).map(type_key)).collect()
}

/// The types in `text` whose names are too long to be a product's, or another type's by chance.
pub(super) fn long_types_in(text: &str) -> impl Iterator<Item = &str> {
    types_in(text, 3)
}

/// The words such as `RetryPolicy` that have at least so many `parts`, outside paths and addresses.
fn types_in(text: &str, parts: usize) -> impl Iterator<Item = &str> {
    let names = words(text).filter(|word| !word.contains('/')).flat_map(identifiers);
    names.filter(move |name| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && !name.contains('_')
            && humps(name).count() >= parts
    })
}

/// The types that the file at `path` defines at its top level.
pub(super) fn defined_types<'a>(path: &RepoPath, content: &'a [u8]) -> Vec<&'a str> {
    const LONGEST_LINE: usize = 400;
    let defined = |line: &'a [u8]| {
        let is_at_the_top = line.first()?.is_ascii_lowercase() && line.len() <= LONGEST_LINE;
        let line = std::str::from_utf8(Some(line).filter(|_| is_at_the_top)?).ok()?;
        let mut words = line.split_ascii_whitespace().skip_while(|word| is_listed(MODIFIERS, word));
        let keyword = words.next().filter(|word| is_listed(TYPE_KEYWORDS, word))?;
        let name = words.find(|word| *word != "class")?;
        // `class Cart;` and `struct Cart *cart` only refer to a type.
        let is_a_reference = matches!(keyword, "class" | "struct" | "enum")
            && (line.contains('*') || line.trim_end().ends_with(';'))
            && !line.contains('{');
        identifiers(name).next().filter(|_| !is_a_reference)
    };
    let lines = content.split(|byte| *byte == b'\n');
    code_stem(path).map(|_| lines.filter_map(defined).collect()).unwrap_or_default()
}

/// Whether the file at `path` may be a copy of, or a stand-in for, what a record names.
pub(super) fn is_a_stand_in(path: &RepoPath) -> bool {
    path.as_str().split(|c: char| !c.is_ascii_alphabetic()).any(|word| is_listed(STAND_INS, word))
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The name of a file of code without its extension.
fn code_stem(path: &RepoPath) -> Option<&str> {
    let (stem, extension) = path.name().rsplit_once('.')?;
    is_listed(CODE, extension).then_some(stem)
}

/// The same for `RetryPolicy`, `retry_policy` and `retry.policy`, but not for `retrypolicy`.
fn type_key(name: &str) -> String {
    let parts: Vec<_> = name.split(['.', '-', '_']).flat_map(humps).collect();
    parts.join(" ").to_ascii_lowercase()
}

/// `HTTP` and `Client` of `HTTPClient`.
fn humps(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = name.as_bytes();
        let starts_one = |&at: &usize| {
            let goes_on = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (goes_on || bytes[at - 1].is_ascii_lowercase())
        };
        let (hump, rest) = name.split_at((1..bytes.len()).find(starts_one).unwrap_or(bytes.len()));
        name = rest;
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
