//! A file as numbered lines, with code and comments set apart.

use std::borrow::Cow;
use std::ops::Range;

use forewarn_core::{Problem, ProblemKind, Source};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::without_bullet;

const CONFLICT_START: &str = "<<<<<<< ";

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Anything that a reader sees and that is no heading. It may be blank.
    Prose,
    /// A heading of this level.
    Heading(usize),
    /// Fenced code, a whole line of comment, front matter or a heading's underline.
    Hidden,
}

/// One line of a [`Document`].
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// As written, less the line end.
    pub raw: &'a str,
    /// What it is.
    pub kind: Kind,
    visible: Cow<'a, str>,
}

impl Line<'_> {
    /// The line, trimmed and without comments or a heading's `#` marks. Empty if it is hidden.
    pub fn text(&self) -> &str {
        let text = self.visible.trim();
        match self.kind {
            Kind::Prose => text,
            Kind::Hidden => "",
            Kind::Heading(_) => {
                let title = text.trim_start_matches('#');
                let unclosed = title.trim_end_matches('#');
                if unclosed.ends_with(' ') { unclosed } else { title }.trim()
            }
        }
    }

    /// The level, if this is a heading.
    pub fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }

    /// Whether it is neither a heading nor hidden, and not blank.
    pub fn is_prose(&self) -> bool {
        self.kind == Kind::Prose && !self.text().is_empty()
    }

    /// How many spaces or tabs it starts with.
    pub fn indent(&self) -> usize {
        self.raw.len() - self.raw.trim_start_matches([' ', '\t']).len()
    }

    /// Whether it starts with a bullet or a number.
    pub fn is_item(&self) -> bool {
        let text = self.text().trim_start_matches(['>', ' ']);
        without_bullet(text) != text
    }

    /// Whether it only parts the text around it: a rule such as `---`, or a mark of a merge conflict.
    pub fn is_rule(&self) -> bool {
        let text = self.text();
        let repeats = |mark| text.len() >= 3 && text.chars().all(|c| c == mark);
        ['-', '*', '_', '='].into_iter().any(repeats)
            || [CONFLICT_START, "||||||| ", ">>>>>>> "].iter().any(|mark| text.starts_with(mark))
    }
}

/// A Markdown file.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    /// Every line, so that line `n` is at index `n - 1`.
    pub lines: Vec<Line<'a>>,
    /// The front matter with its opening `---`, so that YAML's line numbers are the file's.
    pub front_matter: Option<&'a str>,
    /// The line of a code fence or comment that never ends. It hides text up to the next heading.
    pub unclosed: Option<usize>,
}

impl<'a> Document<'a> {
    /// Reads decoded text, in time that grows with its length.
    pub fn parse(text: &'a str) -> Self {
        let line_end = char::from(line_break(text.as_bytes()));
        let front_matter = front_matter(text);
        let body = front_matter.as_ref().map_or(0, |(_, body)| *body);
        let layout = match line_end {
            '\n' => Layout::of(text, body),
            _ => Layout::of(&text.replace(line_end, "\n"), body),
        };
        let mut hidden = layout.hidden.as_slice();
        let mut lines: Vec<Line<'a>> = Vec::new();
        let (mut start, mut unclosed) = (0, None);
        for (whole, number) in lines_of(text).zip(1..) {
            let raw = whole.trim_end_matches(['\r', '\n']);
            let span = start..start + whole.len();
            while hidden.first().is_some_and(|range| range.end <= start) {
                hidden = &hidden[1..];
            }
            if layout.unclosed.is_some_and(|at| span.contains(&at)) {
                unclosed = Some(number);
            }
            let visible = visible_part(raw, start, hidden).map(without_pasted_codes);
            let mut kind = match &visible {
                None => Kind::Hidden,
                Some(visible) => heading_level(visible).map_or(Kind::Prose, Kind::Heading),
            };
            if let Ok(found) = layout.underlined.binary_search_by_key(&span.end, |(end, _)| *end)
                && let Some(title) = lines.last_mut()
            {
                (title.kind, kind) = (Kind::Heading(layout.underlined[found].1), Kind::Hidden);
            }
            lines.push(Line { number, raw, kind, visible: visible.unwrap_or_default() });
            start = span.end;
        }
        Self { lines, front_matter: front_matter.map(|(yaml, _)| yaml), unclosed }
    }

    /// The lines of [`front_matter`](Self::front_matter).
    pub fn front_matter_lines(&self) -> &[Line<'a>] {
        &self.lines[..lines_of(self.front_matter.unwrap_or_default()).count()]
    }

    /// The problem to report for [`unclosed`](Self::unclosed).
    pub fn unclosed_problem(&self, source: Source, file: &str) -> Option<Problem> {
        let cause = "this code fence or comment never ends, so the text below it is not read";
        let problem = Problem::new(source, ProblemKind::Malformed, cause);
        Some(problem.at(file, Some(self.unclosed?)).fix("close it"))
    }

    /// Each merge conflict, and what is [`unclosed`](Self::unclosed).
    pub fn problems(&self, source: Source, file: &str) -> Vec<Problem> {
        let conflicts = self.lines.iter().filter(|line| line.text().starts_with(CONFLICT_START));
        let conflicts = conflicts.map(|line| {
            let problem =
                Problem::new(source, ProblemKind::Malformed, "a merge conflict starts here");
            problem.at(file, Some(line.number)).fix("resolve it")
        });
        conflicts.chain(self.unclosed_problem(source, file)).collect()
    }
}

/// The lines of `text` with their ends, as a [`Document`] counts them.
pub(crate) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(char::from(line_break(text.as_bytes())))
}

/// The byte that ends lines: a line feed, unless the file has none.
pub(super) fn line_break(bytes: &[u8]) -> u8 {
    if bytes.contains(&b'\n') || !bytes.contains(&b'\r') { b'\n' } else { b'\r' }
}

/// The front matter, and where the body starts.
fn front_matter(text: &str) -> Option<(&str, usize)> {
    let mut end = 0;
    let lines = lines_of(text).map(|line| {
        end += line.len();
        (line.trim_end(), end - line.len()..end)
    });
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    lines.next().filter(|(_, span)| text[..span.end].trim() == "---")?;
    // A file may also open with a plain rule.
    let (key, _) = lines.next()?.0.split_once(':')?;
    key.trim().chars().all(|c| c.is_alphanumeric() || "_-\"'$ ".contains(c)).then_some(())?;
    let (_, closing) = lines.find(|(line, _)| matches!(*line, "---" | "..."))?;
    Some((&text[..closing.start], closing.end))
}

fn heading_level(line: &str) -> Option<usize> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    // `##Status` is a common slip, but `#12` and `#include` are no headings.
    let opens = |c: char| c.is_whitespace() || (level > 1 && (c.is_alphabetic() || c == '['));
    ((1..=6).contains(&level) && title.starts_with(opens)).then_some(level)
}

/// What is left of the line at `start` without the `hidden` ranges, unless they take all of it.
fn visible_part<'a>(raw: &'a str, start: usize, hidden: &[Range<usize>]) -> Option<Cow<'a, str>> {
    let end = start + raw.len();
    let (mut visible, mut shown_from) = (String::new(), None);
    for range in hidden.iter().take_while(|range| range.start <= end) {
        visible += &raw[shown_from.unwrap_or(0)..range.start.saturating_sub(start)];
        shown_from = Some(range.end.min(end) - start);
    }
    let Some(shown_from) = shown_from else { return Some(Cow::Borrowed(raw)) };
    visible += &raw[shown_from..];
    (!visible.trim().is_empty()).then_some(Cow::Owned(visible))
}

/// Undoes what pasting brings: colour codes, zero-width characters and no-break spaces.
pub(crate) fn without_pasted_codes(text: Cow<'_, str>) -> Cow<'_, str> {
    const UNSEEN: [char; 4] = ['\x1b', '\0', '\u{200b}', '\u{feff}'];
    const NO_BREAK_SPACE: char = '\u{a0}';
    if !text.contains(|c| c == NO_BREAK_SPACE || UNSEEN.contains(&c)) {
        return text;
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let uncoloured = pieces.map(|piece| {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after_numbers.strip_prefix('m').unwrap_or(piece)
    });
    let uncoloured: String = first.into_iter().chain(uncoloured).collect();
    Cow::Owned(uncoloured.replace(UNSEEN, "").replace(NO_BREAK_SPACE, " "))
}

/// What the Markdown parser finds, as byte offsets in order.
#[derive(Default)]
struct Layout {
    hidden: Vec<Range<usize>>,
    /// The end and level of each heading that is underlined.
    underlined: Vec<(usize, usize)>,
    unclosed: Option<usize>,
}

impl Layout {
    fn of(text: &str, body: usize) -> Self {
        let mut layout = Self::default();
        layout.hidden.extend((body > 0).then_some(0..body));
        for (event, range) in Parser::new(&text[body..]).into_offset_iter() {
            let range = body + range.start..body + range.end;
            let written = &text[range.clone()];
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    layout.hide(text, range, is_closed(written.trim()));
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    layout.hide_comments(text, range);
                }
                Event::Start(Tag::Heading { level, .. }) if is_underlined_title(written) => {
                    layout.underlined.push((range.end, level as usize));
                }
                _ => {}
            }
        }
        layout
    }

    fn hide_comments(&mut self, text: &str, mut html: Range<usize>) {
        while let Some(open) = text[html.clone()].find("<!--") {
            let open = html.start + open;
            let close = text[open..html.end].find("-->");
            html.start = close.map_or(html.end, |close| open + close + "-->".len());
            self.hide(text, open..html.start, close.is_some());
        }
    }

    /// One forgotten closing mark must not cost every later record.
    fn hide(&mut self, text: &str, mut range: Range<usize>, is_closed: bool) {
        if !is_closed && text[range.end..].trim_start().is_empty() {
            self.unclosed = Some(range.start);
            let next_heading = text[range.clone()].find("\n##");
            range.end = next_heading.map_or(range.end, |at| range.start + at);
        }
        self.hidden.push(range);
    }
}

/// A rule or the middle of a merge conflict, straight below a field or a paragraph, is not meant
/// to make a heading.
fn is_underlined_title(heading: &str) -> bool {
    let mut lines = heading.lines().map(str::trim);
    let (Some(title), Some(underline), None) = (lines.next(), lines.next(), lines.next()) else {
        return false;
    };
    let may_part_text = underline.ends_with('-') || underline == "=======";
    !may_part_text || !title.contains([':', '|', '['])
}

/// Whether the last line of fenced `code` is a fence, at least as long as the first.
fn is_closed(code: &str) -> bool {
    let Some(mark) = code.chars().next() else { return false };
    let length = code.len() - code.trim_start_matches(mark).len();
    code.rsplit_once(['\n', '\r']).is_some_and(|(_, last)| {
        let fence = last.trim_start_matches([' ', '\t', '>']);
        fence.len() >= length && fence.chars().all(|c| c == mark)
    })
}
