use super::{READING, show_list};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::column_width;
use crate::records::swarm::{HypothesisStatus, Swarm};
use crate::ui::{BAD, BOLD, DIM, Lines, PLAIN, Render};

/// Compare the verdicts of all worktrees on each hypothesis, contradictions first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail swarm")]
pub struct Args {}

impl Render for Swarm {
    fn render(&self, out: &mut Lines) {
        if self.hypotheses.is_empty() {
            out.line("No worktree has a hypothesis. `forewarn trail commit --help` shows how to open one.");
            return;
        }
        let word = |verdict: Option<HypothesisStatus>| verdict.map_or("", HypothesisStatus::name);
        let slugs = self.hypotheses.iter().map(|row| row.slug.as_str());
        let mut widths = vec![column_width(slugs.chain(["hypothesis"])), "0123456789".len()];
        widths.extend(self.worktrees.iter().enumerate().map(|(column, worktree)| {
            let cells = self.hypotheses.iter().map(|row| word(row.verdicts[column]));
            column_width(cells.chain([worktree.name.as_str()]))
        }));
        let aligned = |cells: &[&str]| {
            let padded = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let names = self.worktrees.iter().map(|worktree| worktree.name.as_str());
        let heading =
            aligned(&["hypothesis", "opened"].into_iter().chain(names).collect::<Vec<_>>());
        out.styled(BOLD, format!("  {heading}"));
        for row in &self.hypotheses {
            let commit = row.commit.short();
            let mut cells = vec![&*row.slug, &commit];
            cells.extend(row.verdicts.iter().map(|&verdict| -> &str { word(verdict) }));
            let cells = aligned(&cells);
            out.spans(&[(BAD, if row.contradiction { "⚠ " } else { "  " }), (PLAIN, &cells)]);
        }
        out.blank();
        out.styled(DIM, "To try an alternative: git worktree add -b BRANCH FOLDER OPENING-COMMIT");
    }
}

pub fn run(context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let swarm = context.ui.while_busy(READING, || Swarm::of(&checkout))?;
    show_list(&swarm, swarm.hypotheses.is_empty(), &checkout, context)
}
