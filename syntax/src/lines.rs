//! Patterns that are tried on one line at a time.

use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

/// Each needle costs a pass over the text.
const MAX_NEEDLES: usize = 16;

/// How the text of a [`LinePattern`] is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    /// Literal, and a whole word at each end that is a letter, a digit or an underscore.
    Words,
    /// The same, where words are in ASCII and a hyphen is part of one.
    Slugs,
    /// A regular expression.
    Regex,
}

impl Notation {
    /// Why `text` is invalid, or would match every line or none, if so.
    pub fn fault_in(self, text: &str) -> Option<String> {
        if text.contains(['\n', '\r']) {
            return Some(SPANS_LINES.to_owned());
        }
        (self == Self::Regex).then(|| regex_fault(text))?
    }
}

/// A pattern, ready to search and quick to store. Compiling a regex takes longer than most searches,
/// so that waits until a needle is found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinePattern {
    notation: Notation,
    text: String,
    /// Every match holds one of these. Empty if nothing of the kind is known.
    pub needles: Vec<Vec<u8>>,
    /// For lines in ASCII, where Unicode's large classes make no difference, and for the others.
    #[serde(skip)]
    compiled: [OnceLock<Option<Regex>>; 2],
}

impl LinePattern {
    /// One with a [fault](Notation::fault_in) finds nothing that can be relied on.
    pub fn new(notation: Notation, text: &str) -> Self {
        let needles = match notation {
            Notation::Words | Notation::Slugs => vec![text.as_bytes().to_vec()],
            Notation::Regex => needles_of(text).unwrap_or_default(),
        };
        Self { notation, text: text.to_owned(), needles, compiled: Default::default() }
    }

    /// Where each matching line starts, in no order and maybe more than once.
    pub fn line_starts(&self, text: &str) -> Vec<usize> {
        let mut starts = Vec::new();
        let any_line = [Vec::new()];
        for needle in if self.needles.is_empty() { &any_line[..] } else { &self.needles } {
            let (finder, mut from) = (memmem::Finder::new(needle), 0);
            while let Some(at) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
                let start = line_start(text, from + at);
                let line = line_from(text, start);
                starts.extend(
                    self.is_match(line.strip_suffix('\r').unwrap_or(line)).then_some(start),
                );
                from = start + line.len() + 1;
            }
        }
        starts
    }

    fn is_match(&self, line: &str) -> bool {
        let text = &self.text;
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        match self.notation {
            Notation::Words => has_whole(line, text, is_word),
            Notation::Slugs => has_whole(line, text, |c| c == '-' || c.is_ascii() && is_word(c)),
            Notation::Regex => {
                let compiled = |is_unicode: bool| {
                    let compile = || RegexBuilder::new(text).unicode(is_unicode).build().ok();
                    self.compiled[usize::from(is_unicode)].get_or_init(compile).as_ref()
                };
                let plain = (line.is_ascii() && text.is_ascii()).then(|| compiled(false)).flatten();
                plain
                    .or_else(|| compiled(true))
                    .is_some_and(|regex| regex.is_match(line.as_bytes()))
            }
        }
    }
}

/// Where the line begins that holds the byte `at`.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The line that begins at `start`, without its `\n`.
pub fn line_from(text: &str, start: usize) -> &str {
    let rest = &text[start..];
    &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
}

/// Whether `line` holds `text` with no word running on from either end of it.
fn has_whole(line: &str, text: &str, is_word: impl Fn(char) -> bool + Copy) -> bool {
    let mut from = 0;
    while let Some(at) = line[from..].find(text).map(|at| from + at) {
        let runs_on = text.starts_with(is_word) && line[..at].ends_with(is_word)
            || text.ends_with(is_word) && line[at + text.len()..].starts_with(is_word);
        if !runs_on {
            return true;
        }
        from = line.ceil_char_boundary(at + 1);
    }
    false
}

/// Of the literals with which any tail of the expression must start, the most telling.
fn needles_of(regex: &str) -> Option<Vec<Vec<u8>>> {
    let whole = regex_syntax::parse(regex).ok()?;
    let parts = match whole.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(&whole),
    };
    let starts = (0..parts.len()).map(|first| {
        let tail = parts[first..].iter().take(MAX_NEEDLES).cloned().collect();
        Extractor::new().limit_total(MAX_NEEDLES).extract(&Hir::concat(tail))
    });
    let best = starts
        .filter(|start| start.min_literal_len() > Some(0))
        .max_by_key(|start| (start.min_literal_len(), std::cmp::Reverse(start.len())))?;
    Some(best.literals()?.iter().map(|literal| literal.as_bytes().to_vec()).collect())
}

const SPANS_LINES: &str = "it holds a line break, and each line is searched by itself";

fn regex_fault(text: &str) -> Option<String> {
    let parsed = match regex_syntax::parse(text) {
        Ok(parsed) => parsed,
        Err(regex_syntax::Error::Parse(error)) => return Some(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => return Some(error.kind().to_string()),
        Err(error) => return Some(error.to_string()),
    };
    let parts = match parsed.kind() {
        HirKind::Concat(parts) => parts.iter().map(Hir::kind).collect(),
        whole => vec![whole],
    };
    let is_break =
        |part: &&HirKind| matches!(part, HirKind::Literal(text) if text.0.contains(&b'\n'));
    let fault = match parsed.properties().minimum_len() {
        None => "it can match nothing",
        Some(0) => "it matches the empty string",
        _ if parts.iter().any(is_break) => SPANS_LINES,
        // Only counted repeats make a short expression large, and compiling is slow.
        _ if text.contains('{') && regex::Regex::new(text).is_err() => {
            "it compiles to more than 10 MiB"
        }
        _ => return None,
    };
    Some(fault.to_owned())
}
