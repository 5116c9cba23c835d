//! Globs as trailstone reads them. globset matches each name; it has no rule for dot files and no
//! `+(a|b)`, so paths are taken apart here.

use std::borrow::Cow;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};

/// The most alternatives that the braces of one entry may expand to.
const MAX_ALTERNATIVES: usize = 256;
/// How often `+(a|b)` and `*(a|b)` may repeat within a name.
const MAX_REPEATS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Glob {
    alternatives: Vec<Vec<Segment>>,
}

#[derive(Clone, Debug)]
enum Segment {
    /// `**`
    AnyDepth,
    /// After a closing `/`: all that is in the folder, dot files too.
    Contents,
    Name(NamePattern),
}

#[derive(Clone, Debug)]
struct NamePattern {
    text: String,
    /// Compiled when a name first gets this far.
    matchers: OnceLock<Box<Matchers>>,
}

#[derive(Clone, Debug)]
struct Matchers {
    wanted: Option<GlobSet>,
    /// From `!(a|b)`.
    unwanted: Option<GlobSet>,
}

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let segment = |text: &str| match text {
            "**" => Segment::AnyDepth,
            text => Segment::Name(NamePattern { text: text.to_owned(), matchers: OnceLock::new() }),
        };
        let segments = |one: &String| {
            let contents = one.ends_with('/').then_some(Segment::Contents);
            one.trim_end_matches('/').split('/').map(segment).chain(contents).collect()
        };
        let patterns = expand_braces(pattern).unwrap_or_default();
        Self { alternatives: patterns.iter().map(segments).collect() }
    }

    pub fn matches(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('/').collect();
        !path.is_empty() && self.alternatives.iter().any(|segments| matches_names(segments, &names))
    }
}

/// Tracks how many names each prefix of the pattern can take, so that `**/**/**` costs no more.
fn matches_names(segments: &[Segment], names: &[&str]) -> bool {
    let mut reached = vec![false; names.len() + 1];
    reached[0] = true;
    for (index, segment) in segments.iter().enumerate() {
        let is_last = index + 1 == segments.len();
        let before = std::mem::replace(&mut reached, vec![false; names.len() + 1]);
        for (taken, name) in names.iter().enumerate() {
            reached[taken + 1] = match segment {
                Segment::Name(pattern) => before[taken] && pattern.matches(name),
                Segment::Contents => before[taken] || reached[taken],
                Segment::AnyDepth => {
                    // A closing `**` means what is inside a folder, not a file of its name.
                    reached[taken] |= before[taken] && !is_last;
                    (before[taken] || reached[taken]) && !name.starts_with('.')
                }
            };
        }
    }
    reached[names.len()]
}

impl Matchers {
    fn new(text: &str) -> Self {
        let compile = |negated: bool| {
            let translated = translate_groups(&one_byte_each(text, text), negated);
            let mut builder = GlobBuilder::new(&translated);
            let glob = builder.backslash_escape(false).empty_alternates(true).build().ok()?;
            GlobSet::builder().add(glob).build().ok()
        };
        let needs_matcher = first_wildcard(text).is_some();
        let wanted = needs_matcher.then(|| compile(false)).flatten();
        let unwanted = text.contains("!(").then(|| compile(true)).flatten();
        Self { wanted, unwanted }
    }
}

impl NamePattern {
    fn matches(&self, name: &str) -> bool {
        if name == self.text {
            return true;
        }
        let is_hidden = name.starts_with('.') && !self.text.starts_with('.');
        // Most are like `*.ts`, and compiling one would take a tenth of a hook's time.
        if let Some((start, end)) = self.text.split_once('*')
            && [start, end]
                .iter()
                .all(|part| first_wildcard(part).is_none() && !part.contains(['(', '}']))
        {
            return !is_hidden && name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
        }
        let Matchers { wanted, unwanted } =
            &**self.matchers.get_or_init(|| Box::new(Matchers::new(&self.text)));
        let bytes = one_byte_each(name, &self.text);
        let is_in = |set: &Option<GlobSet>| set.as_ref().is_some_and(|set| set.is_match(&*bytes));
        !is_hidden && is_in(wanted) && !is_in(unwanted)
    }
}

/// globset's `?` and `[…]` take a byte. So each wider character becomes a control code: one of its
/// own if `pattern` has it, and otherwise one that they all share.
fn one_byte_each<'a>(text: &'a str, pattern: &str) -> Cow<'a, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut wide: Vec<char> = pattern.chars().filter(|c| !c.is_ascii()).collect();
    wide.sort_unstable();
    wide.dedup();
    let code = |c: char| match wide.binary_search(&c) {
        _ if c.is_ascii() => c,
        Ok(rank) => ('\x01'..'\x20').nth(rank).unwrap_or(c),
        Err(_) => '\x7f',
    };
    Cow::Owned(text.chars().map(code).collect())
}

/// Rewrites `@(a|b)` and its kin as braces. `!(a|b)` becomes `*`, or if `negated`, what it forbids.
fn translate_groups(name: &str, negated: bool) -> String {
    let mut translated = String::new();
    let mut rest = name;
    while let Some((start, end)) = first_group(rest) {
        let options = rest[start + 2..end].replace('|', ",");
        let (once, maybe) = (format!("{{{options}}}"), format!("{{,{options}}}"));
        translated += &rest[..start];
        translated += &match &rest[start..=start] {
            "?" => maybe,
            "*" => maybe.repeat(MAX_REPEATS),
            "+" => once + &maybe.repeat(MAX_REPEATS - 1),
            "!" if !negated => "*".to_owned(),
            _ => once,
        };
        rest = &rest[end + 1..];
    }
    translated + rest
}

/// Where the first `@(a|b)` starts and where its parenthesis closes.
fn first_group(text: &str) -> Option<(usize, usize)> {
    let opens = |pair: &[u8]| pair[1] == b'(' && b"?*+@!".contains(&pair[0]);
    let start = text.as_bytes().windows(2).position(opens)?;
    Some((start, start + text[start..].find(')')?))
}

pub(super) fn first_wildcard(text: &str) -> Option<usize> {
    let simple = text.bytes().position(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{'));
    simple.into_iter().chain(first_group(text).map(|(start, _)| start)).min()
}

pub(super) fn fault_in(pattern: &str) -> Option<String> {
    let fault = || format!("its braces expand to more than {MAX_ALTERNATIVES} patterns");
    expand_braces(pattern).is_none().then(fault)
}

/// How many names and bytes `pattern` has once its braces and groups are written out.
pub(super) fn size_of(pattern: &str) -> (usize, usize) {
    let written_out =
        translate_groups(&expand_braces(pattern).unwrap_or_default().join("/"), false);
    (written_out.split('/').count(), written_out.len())
}

/// Splits at commas that no braces enclose.
pub(super) fn split_outside_braces(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let splits_here = |c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(splits_here).collect()
}

/// Every pattern that the braces spell, or `None` past the limit. Braces may hold a `/`.
pub(super) fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut expanded, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let Some((open, close)) = first_braces(&pattern) else {
            expanded.push(pattern);
            continue;
        };
        let options = split_outside_braces(&pattern[open + 1..close]);
        if expanded.len() + pending.len() + options.len() > MAX_ALTERNATIVES {
            return None;
        }
        let (before, after) = (&pattern[..open], &pattern[close + 1..]);
        pending.extend(options.iter().map(|option| format!("{before}{option}{after}")));
    }
    Some(expanded)
}

fn first_braces(pattern: &str) -> Option<(usize, usize)> {
    let is_literal = |at: usize| pattern[..at].ends_with('[') && pattern[at..].starts_with("{]");
    let open = pattern.match_indices('{').map(|(at, _)| at).find(|at| !is_literal(*at))?;
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    Some((open, open + pattern[open..].bytes().position(closes)?))
}
