use std::collections::BTreeSet;
use std::io::Read;

use forewarn_core::activity::{NoticeRecord, Surface};
use forewarn_core::git::{ObjectId, Repo};
use forewarn_core::hooks::FetchOutcome;
use forewarn_core::ledger;
use forewarn_core::settings::Guard;
use forewarn_core::staleness::PushVerdict;
use forewarn_core::text::{self, counted};
use forewarn_core::{Checkout, Environment, Error, analysis};

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records;
use crate::review::untrack_command;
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

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    Vec::new()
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
    let chosen = chosen_guard(&context.environment)?;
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
    for path in private_paths(&checkout)? {
        if let Some(refusal) = leak(checkout.repo(), &path, &pushed, &remote)? {
            context.ui.print_to_stderr(&refusal);
            return Ok(Outcome::Findings);
        }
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

fn chosen_guard(environment: &Environment) -> Result<Option<Guard>, Failure> {
    let parse = |typed: &str| {
        serde_json::from_value(typed.trim().to_lowercase().into()).map_err(|_| {
            Failure::new(format!("FOREWARN_GUARD is set to {typed}"))
                .with_hint("set it to changed, all or warn")
        })
    };
    environment.option("GUARD").map(parse).transpose()
}

fn fetch(checkout: &Checkout, ui: Ui) {
    let cause = match checkout.fetch_and_wait() {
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
        let judge = || self.checkout.judge_push(tip, branch, self.guard);
        let failure = match self.ui.while_busy("Reading the history", judge) {
            Ok(verdict) => {
                verdict.removed.iter().for_each(|problem| self.ui.warn_of(problem));
                self.mention_vacated_scopes(branch, tip);
                return Ok(self.announce(branch, &verdict));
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

    /// Scopes do not follow files, so after a move the agents would be told nothing.
    fn mention_vacated_scopes(&self, branch: &str, tip: ObjectId) {
        let vacated = analysis::vacated_scopes(&self.checkout, tip).unwrap_or_default();
        let Some((decision, path)) = vacated.first() else { return };
        let whose = match vacated.len() {
            1 => decision.id.to_string(),
            count => format!("{} and {}", decision.id, counted(count - 1, "other decision")),
        };
        self.ui.warn(format!(
            "{branch} moves or deletes files in the scope of {whose}, such as {path}; \
             scopes do not follow files, so run `forewarn lint` there"
        ));
    }

    /// Returns whether `verdict` stops the push.
    fn announce(&self, branch: &str, verdict: &PushVerdict) -> bool {
        let is_refused = !verdict.blocking.is_empty() && self.guard != Guard::Warn;
        let mut out = Lines::default();
        if !verdict.blocking.is_empty() {
            let (style, verb) =
                if is_refused { (BAD, "refuses") } else { (NOTABLE, "lets through") };
            let cause = records::flag_cause(&verdict.blocking);
            out.styled(
                style,
                format!(
                    "forewarn {verb} {branch}: files {}{cause}.",
                    if cause.starts_with("last") { "were " } else { "are " }
                ),
            );
            out.blank();
            records::render_flags(&mut out, &verdict.blocking, &[]);
            out.blank();
        }
        records::render_waivers(&mut out, &verdict.waivers);
        if is_refused {
            out.line(format!("Commit the fixes and validations to {branch}, then push again."));
            out.line(format!("To get an urgent reversal out first: {WAY_OUT}"));
        }
        if !verdict.mentioned.is_empty() {
            let noun = if verdict.blocking.is_empty() { "flag" } else { "other flag" };
            let flags = counted(verdict.mentioned.len(), noun);
            out.line(format!(
                "forewarn: not stopping for {flags} on {branch}; see `forewarn stale`."
            ));
        }
        self.ui.print_to_stderr(&out);
        let now = self.checkout.environment().now();
        let fires = verdict.blocking.iter().map(|flag| NoticeRecord::of(flag, Surface::Guard, now));
        self.checkout.log_notices(&fires.collect::<Vec<_>>());
        is_refused
    }
}

/// The private ledger's usual path, and the one that the user has chosen within a work tree.
fn private_paths(checkout: &Checkout) -> Result<BTreeSet<String>, Error> {
    let mut paths = BTreeSet::from([ledger::PRIVATE_PATH.to_owned()]);
    if checkout.environment().options.private_ledger.is_some() {
        let file = checkout.private_ledger()?;
        for worktree in checkout.repo().worktrees()? {
            let below = file.strip_prefix(&worktree.root).ok();
            paths.extend(below.map(|path| path.to_string_lossy().replace('\\', "/")));
        }
    }
    Ok(paths)
}

/// The refusal of a push that would publish the private ledger.
fn leak(
    repo: &Repo,
    path: &str,
    pushed: &[(&Update, ObjectId)],
    remote: &str,
) -> Result<Option<Lines>, Error> {
    let tips: Vec<_> = pushed.iter().map(|(_, tip)| *tip).collect();
    let Some(id) = repo.unpublished_writer(path, &tips, remote)? else {
        return Ok(None);
    };
    let holder = pushed.iter().find(|(_, tip)| repo.is_ancestor(id, *tip));
    let name =
        holder.map_or("this push", |(update, _)| update.branch().unwrap_or(&update.remote_ref));
    let commit = repo.commit(id)?;
    let mut out = Lines::default();
    out.styled(BAD, format!("forewarn refuses {name}: it would publish {path}."));
    out.line(format!("  held by {} {}", commit.id.short(), commit.subject));
    out.line("Deleting the file in a new commit leaves it in the history. Keep a copy of it, then");
    out.line("rewrite the commits that hold it (`git commit --amend` or `git rebase -i`) after:");
    out.line(format!("  {}", untrack_command(path)));
    Ok(Some(out))
}
