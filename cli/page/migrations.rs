//! Each migration: the lines that still match, and how their number has gone.

use forewarn_core::staleness::{Flag, Migration, Remainder};
use forewarn_core::text::{clipped, counted, decode, printable, shell_word};
use maud::{Markup, html};

use super::Page;
use super::parts::{anchor, code, day, first_few, link, step};
use crate::records::reference;

/// The most lines that are quoted from one file.
const MAX_QUOTED: usize = 5;
/// The plot's own units.
const SIZE: usize = 1000;

pub fn section(page: &Page<'_>) -> Option<Markup> {
    (!page.migrations.is_empty()).then(|| {
        html! {
            h2 { "Migrations " span.count { (page.migrations.len()) } }
            ul.rows { @for migration in &page.migrations { (item(page, migration)) } }
        }
    })
}

fn item(page: &Page<'_>, migration: &Migration) -> Markup {
    let Migration { decision, patterns, flags, accepted, progress } = migration;
    let validate = format!("forewarn validate {}", reference(decision.source, &decision.id));
    let lines: usize = flags.iter().map(|flag| flag.lines.len()).sum();
    html! {
        li data-now=(anchor(decision.source, &decision.id)) data-validate=(validate) {
            p.title { (link(decision.source, &decision.id, &decision.text)) }
            p.meta {
                strong {
                    @if lines == 0 { "no line matches" } @else { (counted(lines, "line")) " left in " (counted(flags.len(), "file")) }
                }
                @if *accepted > 0 { span { (accepted) " more waived or validated" } }
                span { "forbids" @for pattern in patterns { " " (code(&pattern.text)) } }
            }
            @if let [first, .., last] = &progress[..] { (plot(first, last, progress)) }
            (first_few("paths", 3, flags.iter().map(|flag| file(page, flag)).collect()))
            @if lines > 0 { (step("Change each line and commit. To accept those of one file", &format!("{validate} PATH"))) }
        }
    }
}

fn file(page: &Page<'_>, flag: &Flag) -> Markup {
    let path = flag.path.as_str();
    // The numbers are those of the committed file, and what is not committed is not for sharing.
    let committed = |tip| page.checkout.repo().read(tip, &flag.path).ok()?;
    let bytes = page.checkout.tip().and_then(committed).unwrap_or_default();
    let whole = decode(&bytes);
    let lines = (1..).zip(whole.lines()).filter(|(number, _)| flag.lines.contains(number));
    html! {
        li data-path=(printable(path)) data-word=(shell_word(path)) {
            (code(path))
            ul.lines {
                @for (number, text) in lines.take(MAX_QUOTED) {
                    li { (code(&format!("{number}  {}", clipped(text.trim(), 160)))) }
                }
                @if flag.lines.len() > MAX_QUOTED { li { "and " (flag.lines.len() - MAX_QUOTED) " more" } }
            }
        }
    }
}

/// Steps, since a count holds until the next commit. The bottom is zero.
fn plot(first: &Remainder, last: &Remainder, progress: &[Remainder]) -> Markup {
    let since_first =
        |one: &Remainder| usize::try_from(one.at.as_second() - first.at.as_second()).unwrap_or(0);
    let (span, most) = (since_first(last), progress.iter().map(|one| one.lines).max().unwrap_or(0));
    // The last count gets a tenth of the width to itself.
    let x = |index: usize| match progress.get(index) {
        Some(_) if span == 0 => index * SIZE / progress.len(),
        Some(one) => since_first(one).min(span) * (SIZE * 9 / 10) / span,
        None => SIZE,
    };
    let corners = progress.iter().enumerate().map(|(index, one)| {
        let y = SIZE - one.lines * SIZE / most.max(1);
        format!("{},{y} {},{y}", x(index), x(index + 1))
    });
    let points = corners.collect::<Vec<_>>().join(" ");
    let [from, to] =
        [first, last].map(|one| format!("{} on {}", counted(one.lines, "line"), day(one.at)));
    html! {
        svg.plot viewBox={ "0 0 " (SIZE) " " (SIZE) } preserveAspectRatio="none" role="img" aria-label={ "From " (from) " to " (to) } {
            polygon points={ (points) " " (SIZE) "," (SIZE) " 0," (SIZE) } {}
            polyline points=(points) {}
        }
        p.meta aria-hidden="true" { span { (from) } span { (to) } }
    }
}
