//! Finding here-documents, so that the parser never meets one.
//!
//! brush-parser 0.4 panics on some, fills the memory on others, and takes an apostrophe in one for
//! a quote. Their text is also most of a long command.

use std::ops::Range;

/// The most bytes that a script may have besides the text of its here-documents.
const MAX_CODE_BYTES: usize = 1 << 20;

/// One `<<TAG`, by its places in the script.
pub(crate) struct Document {
    /// The operator and the tag.
    pub opener: Range<usize>,
    pub text: Range<usize>,
    /// Where the line with the closing tag ends.
    pub end: usize,
    /// Whether it opened with `<<-`.
    pub drops_tabs: bool,
}

/// What a byte lies within.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Parentheses,
    /// Here `<<` shifts a number.
    Arithmetic,
    DoubleQuotes,
}

/// The here-documents of `script`, in order. `None` if one has no end, or the code is too long.
pub(crate) fn documents_in(script: &str) -> Option<Vec<Document>> {
    let (mut found, mut open, mut contexts) = (Vec::new(), Vec::new(), Vec::new());
    let (mut at, mut skipped) = (0, 0);
    while at < script.len() {
        let (before, rest) = script.as_bytes().split_at(at);
        let context = contexts.last().copied();
        let is_code = context != Some(Context::DoubleQuotes);
        let mut length = 1;
        match (before.last(), rest) {
            (_, [b'\\', ..]) => length = 2,
            (_, [b'"', ..]) if is_code => contexts.push(Context::DoubleQuotes),
            (_, [b'"', ..]) => drop(contexts.pop()),
            (Some(b'$'), [b'(', ..]) => contexts.push(Context::Parentheses),
            _ if !is_code => {}
            (Some(b'('), [b'(', ..]) => contexts.push(Context::Arithmetic),
            (_, [b'(', ..]) => contexts.push(context.unwrap_or(Context::Parentheses)),
            (_, [b')', ..]) => drop(contexts.pop()),
            (previous, [b'\'', ..]) => length = quoted_length(rest, previous == Some(&b'$'))?,
            (None | Some(b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'('), [b'#', ..]) => {
                length = rest.iter().take_while(|&&byte| byte != b'\n').count();
            }
            (_, [b'<', b'<', b'<', ..]) => length = 3,
            (_, [b'<', b'<', ..]) if context != Some(Context::Arithmetic) => {
                let opener = Opener::at(script, at)?;
                length = opener.place.len();
                open.push(opener);
            }
            (_, [b'\n', ..]) => {
                for opener in open.drain(..) {
                    let document = opener.close(script, at + length)?;
                    length = document.end - at;
                    found.push(document);
                }
                skipped += length - 1;
            }
            _ => {}
        }
        at += length;
        if at - skipped > MAX_CODE_BYTES {
            return None;
        }
    }
    open.is_empty().then_some(found)
}

/// The length of the quoted text that `bytes` start with, quotes included.
fn quoted_length(bytes: &[u8], has_escapes: bool) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if has_escapes && bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// A `<<TAG` whose text starts on the next line.
struct Opener {
    place: Range<usize>,
    tag: String,
    drops_tabs: bool,
}

impl Opener {
    fn at(script: &str, start: usize) -> Option<Self> {
        let after = &script[start + "<<".len()..];
        let typed = after.strip_prefix('-').unwrap_or(after).trim_start_matches([' ', '\t']);
        let mut length = 0;
        while let Some(byte) = typed.as_bytes().get(length) {
            length += match byte {
                b'\'' | b'"' => quoted_length(&typed.as_bytes()[length..], false)?,
                byte if b" \t\n;&|<>()".contains(byte) => break,
                _ => 1,
            };
        }
        (length > 0).then(|| Self {
            place: start..script.len() - typed.len() + length,
            tag: typed[..length].replace(['\'', '"', '\\'], ""),
            drops_tabs: after.starts_with('-'),
        })
    }

    fn close(self, script: &str, start: usize) -> Option<Document> {
        let Self { place: opener, tag, drops_tabs } = self;
        let mut at = start;
        for line in script[start..].split_inclusive('\n') {
            let bare = if drops_tabs { line.trim_start_matches('\t') } else { line };
            if bare.strip_suffix('\n').unwrap_or(bare) == tag {
                return Some(Document {
                    opener,
                    text: start..at,
                    end: at + line.len(),
                    drops_tabs,
                });
            }
            at += line.len();
        }
        None
    }
}
