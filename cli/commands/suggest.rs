use forewarn_core::analysis::{self, Diff, Suggestion};
use forewarn_core::text::counted;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::column_width;
use crate::review::path_arguments;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

/// Propose the smallest scope that covers a diff
#[derive(clap::Args)]
#[command(after_help = "\
With no argument, the diff is all that is not committed. A folder stands in for its changed files
when it saves at least as many entries as it takes in other files.

Examples:
  forewarn suggest
  forewarn suggest --staged
  forewarn suggest origin/main")]
#[group(multiple = false)]
pub struct Args {
    /// What TIP changed since it left BASE; TIP is HEAD if left out
    #[arg(value_name = "BASE[..TIP]")]
    range: Option<String>,
    /// Only what is staged
    #[arg(long, alias = "cached")]
    staged: bool,
    /// Only what is unstaged or untracked
    #[arg(long)]
    unstaged: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let diff = match &args.range {
        Some(range) => Diff::Range(range.clone()),
        None if args.staged => Diff::Staged,
        None if args.unstaged => Diff::Unstaged,
        None => Diff::Uncommitted,
    };
    let checkout = context.checkout()?;
    let suggestion =
        context.ui.while_busy("Reading the diff", || analysis::suggest(&checkout, &diff))?;
    context.ui.show(&suggestion)?;
    if !context.ui.json && !suggestion.entries.is_empty() {
        let here = checkout.path(".".as_ref())?;
        let scope = if diff == Diff::Uncommitted {
            "--from-diff".to_owned()
        } else {
            format!("--scope {}", path_arguments(suggestion.scope().entries(), &here))
        };
        let mut next = Lines::default();
        next.blank();
        next.line(format!("Record it: forewarn decide \"X, not Y\" {scope}"));
        if !suggestion.symbols.is_empty() {
            let symbols = path_arguments(suggestion.symbols.iter().map(String::as_str), &here);
            next.line(format!("Or only for what changed in there: --scope {symbols}"));
        }
        context.ui.print(&next)?;
    }
    Ok(Outcome::Done)
}

impl Render for Suggestion {
    fn render(&self, out: &mut Lines) {
        if self.entries.is_empty() {
            out.line(
                "No changed file to cover. For committed work, try `forewarn suggest HEAD~1`.",
            );
        } else {
            out.styled(BOLD, format!("A scope for {}:", counted(self.changed, "changed file")));
        }
        let width = column_width(self.entries.iter().map(|one| one.entry.as_str()));
        for one in &self.entries {
            let start = format!("  {:width$}  {} changed, ", one.entry, one.changed);
            let style = if one.others == 0 { DIM } else { NOTABLE };
            out.spans(&[(PLAIN, &start), (style, &counted(one.others, "other file"))]);
        }
        if self.deleted > 0 {
            out.line(format!("Left out: {}.", counted(self.deleted, "deleted file")));
        }
    }
}
