//! The answer of `forewarn stale`, which the annotations spell in other ways.

use forewarn_core::ledger;
use forewarn_core::staleness::{BranchInFlight, Flag, Report};
use forewarn_core::text::{counted, shell_word};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Remarks, render_branches};
use crate::Outcome;
use crate::records::{self, MAX_LISTED, Page};
use crate::ui::{BAD, BOLD, GOOD, Lines, NOTABLE, Render};

/// The flagged files.
#[derive(Serialize, JsonSchema)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Stale {
    #[serde(flatten)]
    pub report: Report,
    /// With `--all`, the other files under reversals that have patterns. They are not flagged.
    pub unmatched: Vec<Flag>,
    #[serde(flatten)]
    pub remarks: Remarks,
    /// With --branches, the work in flight that a reversal hits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branches: Option<Vec<BranchInFlight>>,
    /// How many flags are left out because their files have uncommitted changes.
    pub being_edited: usize,
    /// False if there are no records, so that nothing could be checked.
    pub checked: bool,
    /// Whether git tracks the private ledger, which fails the check too.
    pub private_ledger_is_tracked: bool,
    /// Of the flags, and then what is behind.
    pub page: Page,
    /// How many flags there are on all pages.
    #[serde(skip)]
    pub flagged: usize,
    #[serde(skip)]
    pub cause: &'static str,
    #[serde(skip)]
    pub is_past: bool,
    #[serde(skip)]
    pub names_each_file: bool,
}

impl Stale {
    pub fn outcome(&self) -> Outcome {
        let hits_a_branch = self.branches.as_ref().is_some_and(|all| !all.is_empty());
        Outcome::findings_if(self.flagged > 0 || hits_a_branch || self.private_ledger_is_tracked)
    }

    /// One sentence, with none of the repository's text.
    pub fn summary(&self) -> String {
        if !self.checked && self.is_past {
            return "Nothing was checked: there were no decisions then.".into();
        }
        if !self.checked {
            return "Nothing was checked: there are no decisions here. `forewarn init` starts a ledger.".into();
        }
        let flagged = match self.flagged {
            0 if self.remarks.backlog.is_empty() => "No file is flagged".to_owned(),
            0 => "No file that this change touches is flagged".to_owned(),
            count => {
                format!("{}: {}", counted(count, "flag"), self.cause)
            }
        };
        match self.page.total - self.flagged {
            0 => format!("{flagged}."),
            count => format!("{flagged}. Behind the default branch: {count}."),
        }
    }
}

pub fn untrack_command(path: &str) -> String {
    format!("git rm --cached {}", shell_word(&format!(":/{path}")))
}

impl Render for Stale {
    fn render(&self, out: &mut Lines) {
        let Report { flags, behind, waivers } = &self.report;
        let render =
            if self.names_each_file { records::render_each_flag } else { records::render_flags };
        render(out, flags, behind);
        if !flags.is_empty() || !behind.is_empty() {
            out.blank();
        }
        for group in self.unmatched.chunk_by(|one, other| one.now == other.now) {
            records::render_cited(out, "Not flagged, under: ", &group[0].now);
            for one in group {
                out.line(format!("  no match  {}", one.path));
            }
            out.blank();
        }
        records::render_waivers(out, waivers);
        out.styled(if self.flagged == 0 && self.checked { GOOD } else { BOLD }, self.summary());
        self.page.render(out);
        if self.being_edited > 0 {
            out.line(format!(
                "Left out: {} on files with uncommitted changes.",
                counted(self.being_edited, "flag")
            ));
        }
        if !flags.is_empty() && !self.is_past {
            out.line("`forewarn review` walks through them; `forewarn why PATH` explains one.");
        }
        if !self.remarks.backlog.is_empty() {
            out.blank();
            let flags = counted(self.remarks.backlog.len(), "flag");
            out.line(format!("The backlog, which does not fail this check, has {flags}:"));
            self.remarks
                .render_backlog(out, if self.names_each_file { usize::MAX } else { MAX_LISTED });
        }
        for line in self.remarks.departure_lines() {
            out.styled(NOTABLE, line);
        }
        match self.branches.as_deref() {
            None => {}
            Some([]) => out.line("No worktree or remote branch in flight is hit."),
            Some(branches) => {
                out.blank();
                out.line("Work in flight that does not know of a reversal:");
                render_branches(out, branches);
            }
        }
        if self.private_ledger_is_tracked {
            out.styled(
                BAD,
                "The private ledger is tracked, so a push would publish it. Untrack it:",
            );
            out.line(format!("  {}", untrack_command(ledger::PRIVATE_PATH)));
        }
    }
}
