use std::io::Read;

use forewarn_core::activity::{NoticeRecord, Surface};
use forewarn_core::git::{ObjectId, Repo};
use forewarn_core::hooks::FetchOutcome;
use forewarn_core::ops::{self, Leak, PushVerdict};
use forewarn_core::settings::Guard;
use forewarn_core::staleness::Report;
use forewarn_core::text::{self, counted};
use forewarn_core::{Checkout, Environment, Error};

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, MAX_LISTED};
use crate::review::{Remarks, untrack_command};
use crate::setup::git_hook::lfs;
use crate::ui::{BAD, Lines, NOTABLE, Ui};

const WAY_OUT: &str = "FOREWARN_GUARD=warn git push";

/// Judge a push; git runs this as its pre-push hook
#[derive(clap::Args)]
#[command(after_help = "\
Standard input lists the refs being pushed, as git gives them to the hook.

Example:
  forewarn guard \"$@\"")]
pub struct Args {
    /// The remote's name
    #[arg(required_unless_present = "pre_commit")]
    remote: Option<String>,
    /// The remote's address
    url: Option<String>,
    /// Read the push from the variables that the pre-commit framework sets
    #[arg(long, conflicts_with = "remote")]
    pre_commit: bool,
}

/// One ref that a push creates or moves.
struct Update {
    /// A commit or a tag, by id or by name.
    local: String,
    remote_ref: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let Some(remote) = &args.remote else {
        return judge(from_pre_commit(&context.environment)?, context);
    };
    let mut input = Vec::new();
    std::io::stdin()
        .read_to_end(&mut input)
        .map_err(Error::io("read", "standard input".as_ref()))?;
    let outcome = judge((remote.clone(), from_git(&input)?), context)?;
    if let (Outcome::Done, Some(url)) = (outcome, &args.url) {
        lfs::upload_for_older_hook(&context.checkout()?, &[remote, url], &input)?;
    }
    Ok(outcome)
}

fn judge((remote, updates): (String, Vec<Update>), context: &Context) -> Result<Outcome, Failure> {
    let chosen = records::chosen_guard(&context.environment)?;
    let mut checkout = context.checkout()?;
    if checkout.is_opted_in() && updates.iter().any(|update| update.branch().is_some()) {
        fetch(&checkout, context.ui);
        checkout = checkout.reopen()?;
    }
    let guard = chosen.unwrap_or(checkout.settings().guard);
    let mut pushed = Vec::new();
    for update in &updates {
        pushed.extend(update.tip(checkout.repo())?.map(|tip| (update, tip)));
    }
    let tips: Vec<_> = pushed.iter().map(|(_, tip)| *tip).collect();
    let search = || ops::find_leak(&checkout, &tips, &remote);
    if let Some(leak) = context.ui.while_busy("Looking for private decisions", search)? {
        context.ui.print_to_stderr(&refusal(checkout.repo(), &leak, &pushed)?);
        return Ok(Outcome::Findings);
    }
    if let Some(warning) = records::untracked_rows(&checkout) {
        context.ui.warn(format!("forewarn: {warning}"));
    }
    let push = Push { checkout, guard, ui: context.ui };
    let mut is_refused = false;
    for (update, tip) in pushed {
        if let Some(branch) = update.branch() {
            is_refused |= push.refuses(branch, tip)?;
        }
    }
    Ok(Outcome::findings_if(is_refused))
}

fn from_git(input: &[u8]) -> Result<Vec<Update>, Failure> {
    let mut updates = Vec::new();
    for line in text::decode(input).lines() {
        // The first field is what the user typed, and may hold spaces.
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [_, .., local, remote_ref, _] if ObjectId::parse(local).is_some() => {
                let is_deletion = local.bytes().all(|digit| digit == b'0');
                let update = Update { local: local.into(), remote_ref: remote_ref.into() };
                updates.extend((!is_deletion).then_some(update));
            }
            _ => {
                return Err(Failure::new("standard input is not git's list of pushed refs")
                    .with_hint(
                        "pass the pre-push hook's input on; to check by hand, run `forewarn stale`",
                    ));
            }
        }
    }
    Ok(updates)
}

fn from_pre_commit(environment: &Environment) -> Result<(String, Vec<Update>), Failure> {
    let var = |name| environment.var(&format!("PRE_COMMIT_{name}")).map(str::to_owned);
    let push = || {
        let local = var("TO_REF").or_else(|| var("LOCAL_BRANCH"))?;
        Some((var("REMOTE_NAME")?, vec![Update { local, remote_ref: var("REMOTE_BRANCH")? }]))
    };
    push().ok_or_else(|| {
        Failure::new("pre-commit has named no push")
            .with_hint("this hook runs during `git push`; to check by hand, run `forewarn stale`")
    })
}

fn fetch(checkout: &Checkout, ui: Ui) {
    let cause = match ui.while_busy("Fetching", || checkout.fetch_and_wait()) {
        Some(FetchOutcome::Running) => "it took more than five seconds".to_owned(),
        // Before the first push, the remote has no default branch to fetch.
        Some(FetchOutcome::Failed(cause)) if !cause.contains("find remote ref") => cause,
        _ => return,
    };
    ui.warn(format!(
        "forewarn could not fetch the newest decisions ({cause}), so it uses those it has"
    ));
}

impl Update {
    fn branch(&self) -> Option<&str> {
        self.remote_ref.strip_prefix("refs/heads/")
    }

    /// `None` for a tag of a blob or a tree.
    fn tip(&self, repo: &Repo) -> Result<Option<ObjectId>, Error> {
        match ObjectId::parse(&self.local) {
            Some(id) => repo.peeled(id),
            None => match repo.resolve(&self.local) {
                Err(Error::UnknownRevision(_)) if self.branch().is_none() => Ok(None),
                tip => tip.map(Some),
            },
        }
    }
}

struct Push {
    checkout: Checkout,
    guard: Guard,
    ui: Ui,
}

impl Push {
    fn refuses(&self, branch: &str, tip: ObjectId) -> Result<bool, Failure> {
        let judge = || {
            let PushVerdict { pushed, report, remarks, removed } =
                ops::judge_push(&self.checkout, tip, branch, self.guard)?;
            Ok::<_, Error>((report, Remarks::new(&pushed, remarks, MAX_LISTED)?, removed))
        };
        let failure = match self.ui.while_busy("Reading the history", judge) {
            Ok((report, remarks, removed)) => {
                for problem in &removed {
                    self.ui.warn_of(problem);
                }
                return Ok(self.announce(branch, &report, &remarks));
            }
            Err(error) => Failure::from(error),
        };
        let hint = failure.hint.as_deref().unwrap_or_default();
        let cause = format!("forewarn cannot judge {branch}: {}", failure.cause);
        if self.guard != Guard::Warn {
            return Err(Failure::new(cause)
                .with_hint(format!("{hint}; to push unchecked, run `{WAY_OUT}`")));
        }
        self.ui.warn(format!("{cause}; {hint}"));
        Ok(false)
    }

    /// Returns whether `report` stops the push.
    fn announce(&self, branch: &str, report: &Report, remarks: &Remarks) -> bool {
        let is_refused = !report.flags.is_empty() && self.guard != Guard::Warn;
        let mut out = Lines::default();
        if !report.flags.is_empty() {
            let (style, verb) =
                if is_refused { (BAD, "refuses") } else { (NOTABLE, "lets through") };
            let cause = records::flag_cause(&report.flags);
            out.styled(
                style,
                format!(
                    "forewarn {verb} {branch}: files {}{cause}.",
                    if cause.starts_with("last") { "were " } else { "are " }
                ),
            );
            out.blank();
            records::render_flags(&mut out, &report.flags, &[]);
            out.blank();
        }
        records::render_waivers(&mut out, &report.waivers);
        if is_refused {
            out.line(format!("Commit the fixes and validations to {branch}, then push again."));
            out.line(format!("To push anyway: {WAY_OUT}"));
        }
        if !remarks.backlog.is_empty() {
            let noun = if report.flags.is_empty() { "flag" } else { "other flag" };
            let flags = counted(remarks.backlog.len(), noun);
            out.line(format!(
                "forewarn: not stopping for {flags} on {branch}; see `forewarn stale`."
            ));
            remarks.render_backlog(&mut out, MAX_LISTED);
        }
        for line in remarks.departure_lines() {
            out.line(format!("forewarn: {line}"));
        }
        self.ui.print_to_stderr(&out);
        let now = self.checkout.environment().now();
        let notices = report.flags.iter().map(|flag| NoticeRecord::of(flag, Surface::Guard, now));
        self.checkout.log_notices(&notices.collect::<Vec<_>>());
        is_refused
    }
}

/// The refusal of a push that would publish the private ledger.
fn refusal(
    repo: &Repo,
    Leak { path, commit }: &Leak,
    pushed: &[(&Update, ObjectId)],
) -> Result<Lines, Error> {
    let mut name = "this push";
    for (update, tip) in pushed {
        if repo.is_ancestor(commit.id, *tip)? {
            name = update.branch().unwrap_or(&update.remote_ref);
            break;
        }
    }
    let mut out = Lines::default();
    out.styled(BAD, format!("forewarn refuses {name}: it would publish {path}."));
    out.line(format!("  held by {} {}", commit.id.short(), commit.subject));
    out.line("Deleting the file in a new commit leaves it in the history. Keep a copy of it, then");
    out.line("rewrite the commits that hold it (`git commit --amend` or `git rebase -i`) after:");
    out.line(format!("  {}", untrack_command(path.as_str())));
    Ok(out)
}
