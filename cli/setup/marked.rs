//! A run of lines between two marker lines.

use std::ops::Range;

use forewarn_core::files::line_end;

pub struct Markers {
    pub open: String,
    pub close: String,
}

impl Markers {
    /// The bytes from the opening line to the end of the closing one.
    pub fn find(&self, text: &str) -> Result<Option<Range<usize>>, String> {
        let mut start = None;
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let end = offset + line.len();
            match start {
                Some(start) if line.trim() == self.close => return Ok(Some(start..end)),
                // The next closing line belongs to this second block, so the first has no end.
                Some(_) if line.trim() == self.open => break,
                None if line.trim() == self.open => start = Some(offset),
                _ => {}
            }
            offset = end;
        }
        let Some(start) = start else { return Ok(None) };
        let line = text[..start].lines().count() + 1;
        Err(format!("line {line} opens a block that no `{}` closes", self.close))
    }

    /// `body` between the markers, with the line ends of `file`.
    pub fn around(&self, body: &str, file: &str) -> String {
        let lines = [self.open.as_str()].into_iter().chain(body.lines()).chain([&*self.close]);
        let end = line_end(file.as_bytes());
        lines.flat_map(|line| [line, end]).collect()
    }
}

/// `text` with `range` replaced.
pub fn spliced(text: &str, range: Range<usize>, replacement: &str) -> String {
    [&text[..range.start], replacement, &text[range.end..]].concat()
}

/// `block` after `text`, with an empty line between them.
pub fn appended(text: &str, block: &str) -> String {
    let breaks = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
    [text, &line_end(text.as_bytes()).repeat(breaks), block].concat()
}

/// `text` without `range` and the empty line that [`appended`] put before it.
pub fn cut(text: &str, range: Range<usize>) -> String {
    let before = &text[..range.start];
    let shorter = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'));
    let is_last = text[range.end..].lines().next().is_none_or(str::is_empty);
    let kept = shorter.filter(|kept| is_last && kept.ends_with('\n')).unwrap_or(before);
    let after = &text[range.end..];
    let after = if kept.is_empty() { after.trim_start_matches(['\r', '\n']) } else { after };
    [kept, after].concat()
}
