use forewarn_core::analysis::{Diff, suggest};
use forewarn_core::ops::{self, Coverage, Draft};
use forewarn_core::staleness::{BranchInFlight, Flag};
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, RepoPath, Scope, Source, Status};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, DecisionArgs, Matches, Page, Paging, Warned, Word};
use crate::review::{self, render_branches};
use crate::ui::{BOLD, GOOD, Lines, PLAIN, Render};

/// Past this many files, most flags of a reversal would be beside the point.
const BROAD_FROM_FILES: usize = 16;
/// A reversal that flags more files than this is offered patterns.
const MANY_FLAGS: usize = 20;
const MAX_NAMED: usize = 3;

/// Record a decision, and the files that it governs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn decide \"Sessions use JWT, not cookies\" --scope src/auth/ --why \"no cookie jar\"
  forewarn decide \"No floats in prices\" --scope billing/ '!billing/legacy/' --forbid-regex 'float\\(.*price'
  forewarn decide \"Only login verifies tokens\" --scope src/api/ --forbid-code 'jwt.verify($$$)'
  forewarn decide \"Totals round half up\" --scope 'src/cart.py#Cart.total'
  forewarn decide \"Money is integer cents, not floats\" --from-diff
  forewarn decide \"Retries live in the client\" --scope 'src/**/*.{ts,tsx}' --proposed")]
pub struct Args {
    /// The rule, best as "X, not Y"
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    entry: DecisionArgs,
    /// Also govern the files with uncommitted changes, as `forewarn suggest` groups them
    #[arg(long)]
    from_diff: bool,
}

/// A decision that was just recorded.
#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    decision: Decision,
    /// How many files its scope covers.
    covered: usize,
    /// The files that it flags; null if the history cannot tell.
    flags: Option<Vec<Flag>>,
    /// What its patterns match, if it has any.
    matches: Option<Matches>,
    /// For a reversal that flags many files: words of the old rule that could serve as a pattern.
    suggested_words: Vec<Word>,
    /// Other worktrees, and the newest remote branches, whose work in flight it hits.
    branches: Vec<BranchInFlight>,
    /// Whether nothing was written.
    dry_run: bool,
    /// Which of the flags are listed, if not all were asked for.
    page: Option<Page>,
}

impl Recorded {
    pub fn keep_page(&mut self, paging: &Paging) {
        if let Some(flags) = self.flags.as_mut().filter(|_| paging.is_asked_for()) {
            self.page.insert(paging.of(flags.len())).cut(flags, 0);
        }
    }
}

impl Render for Recorded {
    fn render(&self, out: &mut Lines) {
        let Self { decision, covered, flags, matches, suggested_words, branches, dry_run, page } =
            self;
        let replaced: Vec<String> = decision.supersedes.iter().map(ToString::to_string).collect();
        let remarks = [
            (!replaced.is_empty()).then(|| format!(" (supersedes {})", replaced.join(", "))),
            (decision.status == Status::Proposed).then(|| " as a proposal".to_owned()),
            (decision.source == Source::Private).then(|| ", on this machine only".to_owned()),
        ];
        let remarks: String = remarks.into_iter().flatten().collect();
        if *dry_run {
            out.spans(&[(BOLD, "Dry run: nothing is recorded"), (PLAIN, &remarks)]);
        } else {
            out.spans(&[(BOLD, decision.id.as_str()), (GOOD, " recorded"), (PLAIN, &remarks)]);
        }
        if !decision.scope.is_empty() {
            out.line(format!("  scope: {} (covers {})", decision.scope, counted(*covered, "file")));
        }
        matches.as_ref().inspect(|matches| matches.render(out, &decision.patterns));

        match flags.as_deref() {
            _ if decision.status == Status::Proposed && !dry_run => {
                out.line(format!(
                    "  It binds once a person runs `forewarn ratify {}`.",
                    decision.id
                ));
            }
            Some(flags) if let Some(Page { total: total @ 1.., .. }) = page => {
                out.line(format!("{} stale ({total}):", if *dry_run { "would be" } else { "now" }));
                records::render_each_flag(out, flags, &[]);
                if flags.len() < *total {
                    out.line(format!(
                        "Listed: {} of {total}. `stale` lists them all.",
                        flags.len()
                    ));
                }
            }
            _ if matches.is_some() => {}
            Some([]) if !replaced.is_empty() => out.line("  It flags no file."),
            None | Some([]) => {}
            Some(flags) if *dry_run => {
                out.line(format!("would be stale ({}):", flags.len()));
                for line in records::by_folder(flags.iter().map(|flag| &flag.path)) {
                    out.line(format!("  {line}"));
                }
            }
            Some(flags) => render_raised(out, flags),
        }
        if !branches.is_empty() {
            out.blank();
            out.line("It hits work in flight, which `forewarn stale --branches` lists:");
            render_branches(out, branches);
        }
        records::render_words(out, decision, suggested_words, !dry_run);
    }
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Recorded>, Failure> {
    let checkout = context.checkout()?;
    let (words, paths) = args.entry.scope.sort(&args.words, 1, &context.environment.cwd);
    let mut scope = ops::scope_from(&checkout, &paths)?;
    if args.from_diff {
        let changed = suggest(&checkout, &Diff::Uncommitted)?.scope();
        if changed.is_empty() {
            return Err(Failure::new(
                "no file has uncommitted changes, so --from-diff finds no scope",
            )
            .with_hint("give --scope; `forewarn suggest` can propose one for past commits"));
        }
        let others = changed.entries().filter(|entry| scope.entries().all(|own| own != *entry));
        scope = Scope::new(scope.shown().chain(others.map(str::to_owned)));
    }
    let draft = draft(&checkout, &args.entry, &words, scope, &args.entry.supersedes)?;
    record(&checkout, &draft, args.entry.dry_run)
}

/// What the arguments of `decide` or `reverse` ask for.
pub fn draft(
    checkout: &Checkout,
    entry: &DecisionArgs,
    words: &[String],
    scope: Scope,
    replaced: &[String],
) -> Result<Draft, Failure> {
    let decision_set = checkout.decision_set()?;
    let supersedes =
        replaced.iter().map(|typed| records::resolve_in_force(decision_set, typed).cloned());
    Ok(Draft {
        text: (!words.is_empty()).then(|| words.join(" ")),
        why: entry.why.clone(),
        scope,
        supersedes: supersedes.collect::<Result<_, _>>()?,
        forbid: entry.forbid.given(),
        proposed: entry.proposed,
        private: entry.private,
        approval: ops::Approval::relayed_if(entry.user_approved),
    })
}

/// Records `draft`, and says what it covers and flags.
pub fn record(
    checkout: &Checkout,
    draft: &Draft,
    dry_run: bool,
) -> Result<Warned<Recorded>, Failure> {
    // All that can fail is read first, so that an error always means that nothing was written.
    let plan = ops::plan(checkout, draft)?;
    let coverage = ops::coverage(checkout, &plan.decision().scope)?;
    let mut warnings = warnings_about(checkout, draft, plan.decision(), &coverage)?;

    let mut matches = None;
    if !plan.decision().patterns.is_empty() {
        let binding = Decision { status: Status::Active, ..plan.decision().clone() };
        let supposed = checkout.supposing(binding.clone())?;
        matches = raised_by(&supposed, &binding, &mut Vec::new())
            .and_then(|flags| Matches::on_disk(&supposed, flags));
    }

    let decision = if dry_run { plan.decision().clone() } else { plan.record(checkout)? };
    // The dry run of a proposal shows what it would flag once it is ratified.
    let status = if dry_run { Status::Active } else { decision.status };
    let judged = Decision { status, ..decision.clone() };
    let after = match (judged.supersedes.is_empty() && judged.patterns.is_empty(), dry_run) {
        (true, _) => None,
        (false, true) => Some(checkout.supposing(judged.clone())?),
        (false, false) => Some(checkout.reopen()?),
    };
    let after = after.as_ref().unwrap_or(checkout);
    let flags = raised_by(after, &judged, &mut warnings);
    let is_broad = decision.patterns.is_empty()
        && flags.as_ref().is_some_and(|flags| flags.len() > MANY_FLAGS);
    let suggested_words = is_broad
        .then(|| records::suggest_words(after, &decision).ok())
        .flatten()
        .unwrap_or_default();
    let recorded = Recorded {
        decision,
        covered: coverage.files.len(),
        flags,
        matches,
        suggested_words,
        branches: review::branches_hit_by(after, &judged, &mut warnings),
        dry_run,
        page: None,
    };
    Warned::after_writing(after, recorded, warnings)
}

fn warnings_about(
    checkout: &Checkout,
    draft: &Draft,
    planned: &Decision,
    coverage: &Coverage,
) -> Result<Vec<String>, Failure> {
    let mut warnings = scope_warnings(coverage);
    warnings.extend(held_back(draft, planned));
    let twin = ops::twins(checkout.decision_set()?, planned)
        .next()
        .filter(|_| draft.supersedes.is_empty());
    warnings.extend(
        twin.map(|twin| format!("{} already says this; reversing either ends both", twin.id)),
    );
    let rescoped = draft.supersedes.iter().filter(|old| old.scope != planned.scope);
    let before = rescoped.map(|old| ops::coverage(checkout, &old.scope));
    let before = before.collect::<Result<Vec<_>, _>>()?;
    // A scope that only follows its files is as broad as it was.
    let follows_a_move = draft.text.is_none() && before.iter().any(|old| !old.unmatched.is_empty());
    let flags_all = planned.patterns.is_empty() || planned.scope.is_empty();
    warnings.extend(
        breadth_warning(draft, &planned.scope, coverage).filter(|_| flags_all && !follows_a_move),
    );
    warnings.extend(before.into_iter().filter_map(|old| narrowing_warning(old, coverage)));
    Ok(warnings)
}

/// The flags against `decision`. `None` if the history cannot tell.
pub fn raised_by(
    checkout: &Checkout,
    decision: &Decision,
    warnings: &mut Vec<String>,
) -> Option<Vec<Flag>> {
    if decision.supersedes.is_empty() && decision.patterns.is_empty()
        || !decision.status.has_bound()
    {
        return Some(Vec::new());
    }
    records::flags_against(checkout, &[decision], warnings)
}

pub fn render_raised(out: &mut Lines, flags: &[Flag]) {
    if !flags.is_empty() {
        out.blank();
        out.line(format!("now stale ({}):", flags.len()));
        records::render_flags(out, flags, &[]);
    }
}

/// Says why a row that was to bind is a proposal.
pub fn held_back(draft: &Draft, planned: &Decision) -> Option<String> {
    let warning = "a person's decision stays in force until a person ends or changes it, so this is \
                   a proposal; if your user has agreed, run `forewarn ratify ID --user-approved`";
    (planned.status == Status::Proposed && !draft.proposed)
        .then(|| warning.replace("ID", planned.id.as_str()))
}

/// One warning for each entry that matches no file.
pub fn scope_warnings(coverage: &Coverage) -> Vec<String> {
    let warning = |dead: &ops::Unmatched| {
        let (sought, kind) = if dead.is_symbol { ("definition", "name") } else { ("file", "path") };
        let nearest = dead.nearest.as_ref().map(|near| format!("; the nearest {kind} is {near}"));
        format!("the scope {} matches no {sought}{}", dead.entry, nearest.unwrap_or_default())
    };
    coverage.unmatched.iter().map(warning).collect()
}

fn breadth_warning(draft: &Draft, scope: &Scope, coverage: &Coverage) -> Option<String> {
    if scope.is_empty() {
        return Some(
            "without a scope it governs no file; give it one with `forewarn scope`".into(),
        );
    }
    let is_top_folder = |entry: &&str| {
        let folder = entry.trim_end_matches("/**").trim_end_matches('/');
        let holds = |file: &RepoPath| file.is_within(folder) && file.as_str() != folder;
        !folder.contains('/') && coverage.files.iter().any(holds)
    };
    let breadth = match draft.scope.entries().find(is_top_folder) {
        Some(entry) => format!("{entry} is a whole top-level folder"),
        None if coverage.files.len() >= BROAD_FROM_FILES && !draft.scope.is_empty() => {
            format!("the scope covers {} files", coverage.files.len())
        }
        None => return None,
    };
    Some(format!("{breadth}; a reversal flags all of it, so keep a scope as narrow as the rule"))
}

fn narrowing_warning(old: Coverage, coverage: &Coverage) -> Option<String> {
    let mut left = old.files;
    left.retain(|file| coverage.files.binary_search(file).is_err());
    let names: Vec<&str> = left.iter().take(MAX_NAMED).map(RepoPath::as_str).collect();
    let more = if left.len() > MAX_NAMED { ", …" } else { "" };
    let files = counted(left.len(), "file");
    let warning =
        format!("the new scope leaves {files} without the rule: {}{more}", names.join(", "));
    (!left.is_empty()).then_some(warning)
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Recording", || answer(args, context))?.show(context.ui)
}
