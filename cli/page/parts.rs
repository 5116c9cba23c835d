//! Pieces that several sections use.

use forewarn_core::text::{clipped, counted, is_unprintable, printable};
use forewarn_core::{Decision, DecisionId, Problem, Source};
use jiff::Timestamp;
use maud::{Markup, Render, html};

use super::record::title;

/// Someone else's text as all of a block: escaped, with its spacing and its direction marks, and
/// with nothing that could hide text or override the order of letters.
pub struct Block<'a>(pub &'a str);

impl Render for Block<'_> {
    fn render_to(&self, buffer: &mut String) {
        let is_kept = |c| !is_unprintable(c) || "\n\t\u{61c}\u{200e}\u{200f}".contains(c);
        for piece in self.0.split(|c| !is_kept(c)) {
            piece.render_to(buffer);
        }
    }
}

/// The same within a line, where its direction must not affect what is around it.
pub struct Text<'a>(pub &'a str);

impl Render for Text<'_> {
    fn render(&self) -> Markup {
        html! { bdi { (Block(self.0)) } }
    }
}

/// A path, an id or a command.
pub fn code(text: &str) -> Markup {
    html! { code { (printable(text)) } }
}

/// What to do, and the command for it.
pub fn step(what: &str, command: &str) -> Markup {
    html! { p.step { (what) ": " (code(command)) } }
}

/// A message of ours, with what is between backticks set as code.
pub fn with_code(message: &str) -> Markup {
    html! {
        @for (position, piece) in message.split('`').enumerate() {
            @if position % 2 == 1 { (code(piece)) } @else { (printable(piece)) }
        }
    }
}

/// A record's element id: stable between builds, and the same in a URL.
pub fn anchor(source: Source, id: &DecisionId) -> String {
    anchor_in(source.id_space().name(), id.as_str())
}

pub fn anchor_in(space: &str, name: &str) -> String {
    let spelled = name.chars().map(|c| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '_' => c.to_string(),
        other => format!(".{:x}.", u32::from(other)),
    });
    format!("{space}-{}", spelled.collect::<String>())
}

pub fn link(source: Source, id: &DecisionId, label: &str) -> Markup {
    html! { a href={ "#" (anchor(source, id)) } { (Block(label)) } }
}

/// A link to a record within one of our sentences.
pub fn mention(decision: &Decision) -> Markup {
    html! { bdi { (link(decision.source, &decision.id, &clipped(&title(decision), 200))) } }
}

/// A list that shows its first `shown` items and folds the rest away.
pub fn first_few(class: &str, shown: usize, mut items: Vec<Markup>) -> Markup {
    // Folding one or two away would save less room than the control takes.
    let rest = if items.len() > shown + 2 { items.split_off(shown) } else { Vec::new() };
    html! {
        ul class=(class) { @for item in items { (item) } }
        @if !rest.is_empty() {
            details.more {
                summary { (rest.len()) " more" }
                ul class=(class) { @for item in rest { (item) } }
            }
        }
    }
}

pub fn problem(problem: &Problem) -> Markup {
    html! {
        li {
            p { (with_code(&problem.message)) }
            p.meta {
                @if let Some(place) = &problem.location { (code(&place.to_string())) }
                @if let Some(origin) = &problem.origin { span { "on " (Text(origin)) } }
                @if let Some(fix) = &problem.fix { span { (with_code(&fix.to_string())) } }
            }
        }
    }
}

pub fn day(at: Timestamp) -> String {
    at.strftime("%F").to_string()
}

/// A length of time, in the largest unit that it fills twice.
pub fn duration(seconds: i64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "second"));
    counted(usize::try_from(seconds / size).unwrap_or_default(), unit)
}
