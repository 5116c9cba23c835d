//! Where the rows of a ledger start, found without parsing YAML.

use std::ops::Range;

/// A ledger whose rows each start with a dash in the same column.
pub(crate) struct Layout<'a> {
    /// The spaces ahead of each dash.
    pub indent: &'a str,
    /// The comments ahead of the first row.
    pub preamble: &'a str,
    pub pieces: Vec<Piece<'a>>,
}

/// The text from one row's dash to the next, comments included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
    /// Counted from 1.
    pub line: usize,
}

impl Piece<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

impl<'a> Layout<'a> {
    /// `None` if anything but comments comes before the first row, as in `[{id: …}]`.
    pub fn of(text: &'a str) -> Option<Self> {
        let mut indent = None;
        let mut pieces: Vec<Piece<'a>> = Vec::new();
        let mut start = 0;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            if indent.is_none() {
                // A lone CR ends a comment too, so rows may hide behind one.
                if line.trim_end().contains('\r') {
                    return None;
                }
                if has_content(line) {
                    let spaces = &line[..indent_of(line)];
                    indent = Some(starts_row(line, spaces).then_some(spaces)?);
                }
            }
            if indent.is_some_and(|indent| starts_row(line, indent)) {
                if let Some(last) = pieces.last_mut() {
                    last.text = &text[last.start..start];
                }
                pieces.push(Piece { text: &text[start..], start, line: number });
            }
            start += line.len();
        }
        let preamble = &text[..pieces.first().map_or(text.len(), |first| first.start)];
        Some(Self { indent: indent.unwrap_or_default(), preamble, pieces })
    }
}

/// The rows of `text`, or none if it is laid out in another way.
pub(crate) fn pieces_of(text: &str) -> Vec<Piece<'_>> {
    Layout::of(text).map(|layout| layout.pieces).unwrap_or_default()
}

fn starts_row(line: &str, indent: &str) -> bool {
    let after_dash = line.as_bytes().get(indent.len()..).and_then(|rest| rest.strip_prefix(b"-"));
    after_dash.is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
        && line.bytes().take(indent.len()).all(|byte| byte == b' ')
}

/// How many spaces a line starts with.
pub(crate) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A line without its comment, for lines that hold no quoted text.
pub(crate) fn uncommented(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

/// Whether a line is more than a blank, a comment or a mark between YAML documents.
pub(crate) fn has_content(line: &str) -> bool {
    !matches!(uncommented(line), "" | "---" | "...") && !line.starts_with('%')
}

/// The character of the marker that git or jj has written on this line, around or in a conflict.
/// Either may make it longer than the usual seven.
pub(crate) fn conflict_marker(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(|mark| r"<|=>%+-\".contains(*mark))?;
    let rest = line.trim_start_matches(mark);
    let is_whole = rest.chars().next().is_none_or(char::is_whitespace);
    (line.len() - rest.len() >= 7 && is_whole).then_some(mark)
}

/// Whether this line shows that there is a conflict.
pub(crate) fn is_conflict_marker(line: &str) -> bool {
    conflict_marker(line).is_some_and(|mark| "<|=>".contains(mark))
}

/// A line of the form `key: value` or `- key: value`.
pub(crate) struct KeyLine<'a> {
    /// The column at which the key starts.
    pub column: usize,
    pub key: &'a str,
    /// All that follows the colon, trimmed.
    pub value: &'a str,
}

impl<'a> KeyLine<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let content = line.trim_start_matches(' ');
        let entry = content.strip_prefix("- ").map_or(content, |rest| rest.trim_start_matches(' '));
        let (key, value) = entry.split_once(':')?;
        let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_entry = is_key && value.chars().next().is_none_or(char::is_whitespace);
        is_entry.then(|| Self { column: line.len() - entry.len(), key, value: value.trim() })
    }

    /// The id that this line gives, if it gives one.
    pub fn id(&self) -> Option<&'a str> {
        let value = self.value.split(" #").next().filter(|_| self.key.eq_ignore_ascii_case("id"));
        value.map(|value| value.trim().trim_matches(['"', '\'']))
    }
}

/// The lines of a row that hold its own keys, each with its index.
pub(crate) fn key_lines(row: &str) -> impl Iterator<Item = (usize, KeyLine<'_>)> {
    let all = row.lines().enumerate().filter_map(|(index, line)| Some((index, KeyLine::of(line)?)));
    let mut column = None;
    all.filter(move |(_, line)| *column.get_or_insert(line.column) == line.column)
}

/// A row's first id, whether or not the row is valid YAML.
pub(crate) fn row_id(row: &str) -> Option<&str> {
    key_lines(row).find_map(|(_, line)| line.id())
}
