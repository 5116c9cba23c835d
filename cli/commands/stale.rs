use std::path::PathBuf;

use forewarn_core::format::Tree;
use forewarn_core::settings::Guard;
use forewarn_core::staleness::Selection;
use forewarn_core::{Checkout, RepoPath, View, ops};

use crate::Outcome;
use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::records::{self, AsOf, MAX_LISTED, Paging, Warned};
use crate::review::annotations::{self, Editor, Format};
use crate::review::{Remarks, Stale};

/// List files that hold forbidden lines or missed a reversal
#[derive(clap::Args)]
#[command(after_help = "\
Files with uncommitted changes are left out, except by --format: they are being worked on. One
that a pattern flags stays while it matches. With --changed, only a rise in its matches counts.
Many files are summed up by folder, unless a PATH or --limit is given.
The exit status is 0 if nothing is flagged, 1 if something is, and 2 if the history cannot tell.

Examples:
  forewarn stale
  forewarn stale src/auth
  forewarn stale --branches
  forewarn stale --changed origin/main --format github")]
pub struct Args {
    /// Look only under these paths
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail only on files that this branch has changed since it left BASE; the rest is a backlog
    #[arg(long, value_name = "BASE")]
    changed: Option<String>,
    /// Also list the files under a reversal with a pattern that do not match it
    #[arg(long, conflicts_with_all = ["changed", "format"])]
    all: bool,
    /// Also name the worktrees and remote branches in flight that a reversal hits
    #[arg(long, conflicts_with_all = ["changed", "format", "as_of"])]
    branches: bool,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    paging: Paging,
    /// Print annotations for a CI system, without private decisions
    #[arg(long, conflicts_with_all = ["json", "limit", "skip"])]
    format: Option<Format>,
    /// For a comment's links: the forge's page for a new file on the request's branch
    #[arg(long, value_name = "URL", requires = "format", value_parser = Editor::parse)]
    editor: Option<Editor>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let Some(format) = args.format else {
        let (_, stale) = judge(args, context, View::COMMAND)?;
        stale.show(context.ui)?;
        return Ok(stale.answer.outcome());
    };
    let annotate = || {
        let (checkout, Warned { answer, warnings }) = judge(args, context, View::PUBLIC)?;
        for warning in &warnings {
            context.ui.warn(annotations::fit_for_a_log(warning));
        }
        let (base, editor) = (args.changed.as_deref(), args.editor.as_ref());
        let document = context
            .ui
            .while_busy("Finding the lines", || format.document(&checkout, &answer, base, editor));
        context.ui.print_document(&document?)?;
        Ok(answer.outcome())
    };
    annotate().map_err(annotations::failure_fit_for_a_log)
}

fn judge(args: &Args, context: &Context, view: View) -> Result<(Checkout, Warned<Stale>), Failure> {
    let mut checkout = args.as_of.checkout(context, view)?;
    let base = args.changed.as_deref();
    let mut under_new_reversals = false;
    if let Some(base) = base {
        checkout = ops::bound_for(checkout, base);
        let guard = records::chosen_guard(&context.environment)?;
        under_new_reversals = guard.unwrap_or(checkout.settings().guard) == Guard::All;
    }
    let selection = Selection {
        within: existing_paths(&checkout, &args.paths)?,
        changed_since: base.map(|base| base_commit(&checkout, base)).transpose()?,
        under_new_reversals,
        include_uncommitted: true,
        ..Selection::default()
    };
    let names_each_file = !args.paths.is_empty() || args.paging.is_asked_for();
    let (mut warnings, mut remarks, mut branches) = (Vec::new(), Remarks::default(), None);
    let mut report = context.ui.while_busy("Reading the history", || {
        warnings = records::fetch_requests(&checkout, &selection);
        let report = checkout.stale(&selection)?;
        if base.is_some() {
            let found = ops::remarks(&checkout, &selection, &report)?;
            let unknown = "this clone's history is too short to tell the backlog";
            warnings.extend(found.backlog.is_none().then(|| unknown.to_owned()));
            let is_all_shown = names_each_file || context.ui.json || args.format.is_some();
            remarks =
                Remarks::new(&checkout, found, if is_all_shown { usize::MAX } else { MAX_LISTED })?;
        }
        if args.branches {
            branches = Some(checkout.branches_hit(&selection, usize::MAX)?);
        }
        Ok::<_, Failure>(report)
    })?;
    let at_head = report.flags.len();
    // An earlier step of a job, such as a formatter, must not hide a flag.
    if args.format.is_none() {
        checkout.leave_out_uncommitted(&mut report)?;
    }
    let (flagged, cause) = (report.flags.len(), records::flag_cause(&report.flags));
    let unmatched = args.all.then(|| checkout.unmatched(&report.flags, &selection)).transpose()?;
    let page = args.paging.of(flagged + report.behind.len());
    page.cut(&mut report.flags, 0);
    page.cut(&mut report.behind, flagged);
    let (head, _) = checkout.repo().head()?;
    let stale = Stale {
        being_edited: at_head - flagged,
        page,
        flagged,
        cause,
        unmatched: unmatched.unwrap_or_default(),
        checked: !checkout.decision_set()?.sources.is_empty(),
        report,
        private_ledger_is_tracked: ops::tracks_private_ledger(&checkout)?,
        remarks,
        branches,
        names_each_file,
        is_past: checkout.view().commit.is_some_and(|commit| head != Some(commit)),
    };
    let stale = Warned::new(&checkout, stale, warnings)?;
    Ok((checkout, stale))
}

/// A shallow clone tends to lack the base altogether, and then that is the cause to name.
fn base_commit(checkout: &Checkout, base: &str) -> Result<forewarn_core::git::ObjectId, Failure> {
    checkout.repo().resolve(base).map_err(|error| {
        let failure = Failure::from(error);
        if base.contains("..") {
            return failure.with_hint("give the base alone; --as-of picks another tip than HEAD");
        }
        if !checkout.repo().is_shallow() {
            return failure;
        }
        failure.with_hint("this clone is shallow: fetch every branch with its history (in GitHub Actions, set `fetch-depth: 0`)")
    })
}

/// A mistyped path would otherwise pass as clean.
pub fn existing_paths(checkout: &Checkout, typed: &[PathBuf]) -> Result<Vec<RepoPath>, Failure> {
    let paths = repo_paths(checkout, typed)?;
    match paths.iter().find(|path| !is_known(checkout, path)) {
        Some(path) => Err(Failure::new(format!("there is no file or folder {path}"))
            .with_hint("check the name; paths start at the current folder")),
        None => Ok(paths),
    }
}

/// Whether `path` is among the working files or in the judged commit.
fn is_known(checkout: &Checkout, path: &RepoPath) -> bool {
    let in_commit =
        |tip| checkout.viewed(View::as_of(tip)).is_ok_and(|past| past.tree().exists(path));
    path.as_str().is_empty()
        || checkout.tree().exists(path)
        || checkout.tip().is_some_and(in_commit)
}
