//! What `install` and `uninstall` report.

use forewarn_core::text::counted;
use schemars::JsonSchema;
use serde::Serialize;

use super::plan::{Action, FileChange};
use crate::ui::{BAD, BOLD, DIM, GOOD, Lines, PLAIN, Render};

#[derive(Default, Serialize, JsonSchema)]
pub struct Summary {
    /// Whether the changes were only worked out.
    pub dry_run: bool,
    /// What was set up or removed, by the names that the command takes.
    pub hosts: Vec<&'static str>,
    pub changes: Vec<FileChange>,
    /// What a person still has to do. Further lines of a step are text to copy.
    pub left_to_do: Vec<String>,
    /// The files that had to be left alone, each with the cause.
    pub errors: Vec<String>,
}

impl Render for Summary {
    fn render(&self, out: &mut Lines) {
        for change in &self.changes {
            self.render_change(change, out);
        }
        let hosts = if self.hosts.is_empty() {
            String::new()
        } else {
            format!(" ({})", self.hosts.join(", "))
        };
        let files = counted(self.changes.len(), "file");
        match (self.changes.is_empty(), self.dry_run) {
            (true, _) if !self.errors.is_empty() => {}
            (true, _) => out.line(format!("Nothing to change{hosts}.")),
            (false, true) => out.line(format!("Would change {files}{hosts}. Nothing was written.")),
            (false, false) => out.line(format!("Changed {files}{hosts}.")),
        }
        if !self.left_to_do.is_empty() {
            out.blank();
            out.styled(BOLD, "Left to do:");
        }
        for step in &self.left_to_do {
            for (position, line) in step.lines().enumerate() {
                // Not indented, so that a here-document survives being copied.
                out.line(if position == 0 { format!("- {line}") } else { line.to_owned() });
            }
        }
    }
}

impl Summary {
    fn render_change(&self, change: &FileChange, out: &mut Lines) {
        let (planned, done) = match change.action {
            Action::Create => ("create", "created"),
            Action::Edit => ("edit", "edited"),
            Action::Delete => ("delete", "deleted"),
            Action::Move => ("move", "moved"),
        };
        let verb = format!("{:8}", if self.dry_run { planned } else { done });
        let from = change.from.as_ref().map(|from| format!("{from} to ")).unwrap_or_default();
        out.spans(&[(BOLD, &verb), (PLAIN, &from), (PLAIN, &change.path)]);
        for line in change.diff.iter().flat_map(|diff| diff.lines()) {
            let style = match line.as_bytes().first() {
                Some(b'+') => GOOD,
                Some(b'-') => BAD,
                _ => DIM,
            };
            out.styled(style, line);
        }
    }
}
