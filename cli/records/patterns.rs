//! Patterns: the options that give them, and what they match, as text.

use forewarn_core::ops::Forbid;
use forewarn_core::staleness::{Flag, Report, Waiver};
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Checkout, Pattern, PatternKind, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ui::{DIM, Lines, NOTABLE, PLAIN};

const MAX_SHOWN: usize = 5;
const MAX_NUMBERS: usize = 10;
const MAX_LINE: usize = 100;

/// What breaking a decision looks like.
#[derive(clap::Args)]
pub struct ForbidArgs {
    /// Text that its files may not hold, as a whole word; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = pattern)]
    forbid: Vec<String>,
    /// The same as a regular expression in Rust's syntax, tried on each line; may be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, value_parser = pattern)]
    forbid_regex: Vec<String>,
    /// The same as code in any layout, never in a comment or a string: `$A` stands for any one
    /// part and `$$$` for any number; may be repeated
    #[arg(long, value_name = "CODE", allow_hyphen_values = true, value_parser = pattern)]
    forbid_code: Vec<String>,
}

/// `--forbid --no-verify` is a fair rule, but `--forbid --private` would publish a decision.
fn pattern(text: &str) -> Result<String, &'static str> {
    let ours = ["--private", "--proposed", "--dry-run", "--scope", "--why", "--json"];
    if ours.contains(&text) {
        Err("this is an option, so the pattern is missing")
    } else {
        Ok(text.into())
    }
}

impl ForbidArgs {
    pub fn given(&self) -> Forbid {
        let lists = [
            (PatternKind::Text, &self.forbid),
            (PatternKind::Regex, &self.forbid_regex),
            (PatternKind::Code, &self.forbid_code),
        ];
        let patterns = lists
            .into_iter()
            .flat_map(|(kind, texts)| texts.iter().map(move |text| Pattern::new(kind, text)));
        Forbid { patterns: patterns.collect(), replace: false }
    }
}

/// What the patterns of a decision match.
#[derive(Serialize, JsonSchema)]
pub struct Matches {
    files: usize,
    lines: usize,
    /// The first few.
    first: Vec<Match>,
}

#[derive(Serialize, JsonSchema)]
struct Match {
    path: RepoPath,
    line: usize,
    text: String,
}

impl Matches {
    /// For `flags` that give the lines as they were committed.
    pub fn on_disk(checkout: &Checkout, flags: Vec<Flag>) -> Option<Self> {
        let mut report = Report { flags, ..Report::default() };
        checkout.leave_out_uncommitted(&mut report).ok()?;
        Some(Self::of(checkout, &report.flags))
    }

    pub fn of(checkout: &Checkout, flags: &[Flag]) -> Self {
        let first = flags.iter().flat_map(|flag| {
            checkout.flagged_lines(flag).into_iter().map(|(line, text)| Match {
                path: flag.path.clone(),
                line,
                text: clipped(&text, MAX_LINE).into_owned(),
            })
        });
        let lines = flags.iter().map(|flag| flag.lines.len()).sum();
        Self { files: flags.len(), lines, first: first.take(MAX_SHOWN).collect() }
    }

    pub fn render(&self, out: &mut Lines, patterns: &[Pattern]) {
        render_patterns(out, patterns);
        if self.lines == 0 {
            return out.line("  No line matches.");
        }
        let (lines, files) = (counted(self.lines, "matching line"), counted(self.files, "file"));
        out.line(format!("  {lines} in {files}:"));
        for Match { path, line, text } in &self.first {
            out.spans(&[(PLAIN, &format!("    {path}:{line}: ")), (DIM, text)]);
        }
        if self.lines > self.first.len() {
            out.line(format!("    and {} more", self.lines - self.first.len()));
        }
    }
}

pub fn render_patterns(out: &mut Lines, patterns: &[Pattern]) {
    if !patterns.is_empty() {
        out.line(format!(
            "  forbids: {}",
            patterns.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        ));
    }
}

/// The path, and the numbers of any matching lines.
pub fn with_lines(flag: &Flag) -> String {
    let numbers = flag.lines.iter().take(MAX_NUMBERS).map(ToString::to_string);
    let numbers: Vec<_> =
        numbers.chain((flag.lines.len() > MAX_NUMBERS).then(|| "…".into())).collect();
    if numbers.is_empty() {
        flag.path.to_string()
    } else {
        format!("{}:{}", flag.path, numbers.join(","))
    }
}

/// What is wrong with the files of `flags`, to follow a count of them.
pub fn flag_cause(flags: &[Flag]) -> &'static str {
    let has = |is_matched: bool| flags.iter().any(|flag| flag.lines.is_empty() != is_matched);
    match (has(true), has(false)) {
        (true, false) => "holding lines that a decision forbids",
        (true, true) => "holding forbidden lines, or last changed without knowledge of a reversal",
        (false, _) => "last changed without knowledge of a reversal",
    }
}

pub fn render_waivers(out: &mut Lines, waivers: &[Waiver]) {
    if !waivers.is_empty() {
        out.line(format!("{} in this change:", counted(waivers.len(), "new waiver")));
    }
    for Waiver { path, line, decision } in waivers {
        let rule = format!("  {} ({})", clipped(&decision.text, MAX_LINE), decision.id);
        out.spans(&[(NOTABLE, "  waived   "), (PLAIN, &format!("{path}:{line}")), (DIM, &rule)]);
    }
}
