//! The ledger, the other sources, the push guard and the fetch.

use forewarn_core::analysis::{Check, Severity};
use forewarn_core::hooks::FetchOutcome;
use forewarn_core::ledger;
use forewarn_core::text::{counted, shell_word};
use forewarn_core::{Checkout, Environment, Error, RepoPath, Status, settings};
use forewarn_formats::rule_files;

use super::{Diagnosis, Health, Notes};
use crate::failure::Failure;
use crate::review::{findings, govern_no_file, governing_nothing};
use crate::setup::git_hook::PUSH_GUARD;

type Inspection = fn(&Checkout, &mut Notes<'_>) -> Result<(), Failure>;

pub fn check(checkout: &Checkout, diagnosis: &mut Diagnosis) {
    let inspections: [(_, Inspection); 8] = [
        ("ledger", records),
        ("ledger", tracking),
        ("ledger", ignored),
        ("ledger", history),
        ("ledger", super::row_files::check),
        ("sources", sources),
        ("guard", guard),
        ("fetch", fetch),
    ];
    for (subject, inspect) in inspections {
        let mut notes = diagnosis.on(subject);
        if let Err(failure) = inspect(checkout, &mut notes) {
            notes.failed(failure);
        }
    }
}

pub fn report_absence(environment: &Environment, notes: &mut Notes<'_>) {
    let below = std::fs::read_dir(&environment.cwd).into_iter().flatten().flatten();
    let first = below
        .filter(|entry| entry.path().join(".git").exists())
        .map(|entry| entry.file_name())
        .min();
    let fix = match first {
        Some(name) => format!(
            "run it in one, as with `forewarn -C {} doctor`",
            shell_word(&name.to_string_lossy())
        ),
        None => "run this in a checkout".to_owned(),
    };
    notes.dead(Error::NoRepository(environment.cwd.clone()).to_string(), fix);
}

fn records(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let decision_set = checkout.readable_decision_set()?;
    if !checkout.is_opted_in() {
        notes.dead("there is no ledger, so the hooks are silent here", "run `forewarn init`");
    } else if !decision_set.problems.iter().any(forewarn_core::Problem::is_fatal) {
        let [active, proposed] =
            [Status::Active, Status::Proposed].map(|one| decision_set.with_status(one).count());
        notes.ok(format!("{} in force, {proposed} proposed", counted(active, "decision")));
    }
    if let count @ 1.. = governing_nothing(checkout)? {
        notes.warn(govern_no_file(count), "run `forewarn scope --suggest`");
    }
    for found in findings(checkout)? {
        if matches!(found.lint.check, Check::Record { .. } | Check::DeadScope { .. }) {
            let health =
                if found.lint.severity == Severity::Error { Health::Dead } else { Health::Warning };
            notes.note(
                health,
                found.message,
                found.fix.or_else(|| Some("run `forewarn lint`".into())),
            );
        }
    }
    Ok(())
}

fn tracking(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let repo = checkout.repo();
    let tracked = repo.tracked()?;
    let is_tracked = |path| tracked.contains(&RepoPath::new(path));
    let is_exposed = |path| {
        let exists = checkout.root().join(path).exists();
        exists && !is_tracked(path) && repo.run(["check-ignore", "--quiet", path]).is_err()
    };
    let (public, private) = (ledger::PATH, ledger::PRIVATE_PATH);
    if is_exposed(public) {
        notes.warn(
            "the ledger is not committed, so no clone has it",
            format!("run `git add {}` and commit", ledger::FOLDER),
        );
    }
    if is_tracked(private) {
        notes.dead(
            "git tracks the private ledger",
            format!("run `git rm --cached {private}`, and push no commit that holds it"),
        );
    } else if is_exposed(private) {
        notes
            .dead("git does not ignore the private ledger", format!("add {private} to .gitignore"));
    }
    Ok(())
}

/// A rule such as `.*` keeps the team's files out of every commit, and `git status` shows nothing.
fn ignored(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let repo = checkout.repo();
    let row_files = format!("{}/decisions.d/*.yml", ledger::FOLDER);
    let options = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    let listing =
        repo.run(options.into_iter().chain([ledger::PATH, settings::PATH, &row_files]))?;
    let listing = String::from_utf8_lossy(&listing);
    let paths: Vec<_> = listing.split_terminator('\0').collect();
    let Some(path) = paths.iter().find(|path| **path == ledger::PATH).or(paths.first()) else {
        return Ok(());
    };
    let rule = repo.run(["check-ignore", "--verbose", "--", path])?;
    let rule = String::from_utf8_lossy(&rule);
    notes.dead(
        format!("git ignores {path}, so no clone gets it"),
        format!(
            "change the rule {}, then commit the file",
            rule.split('\t').next().unwrap_or_default()
        ),
    );
    Ok(())
}

fn history(checkout: &Checkout, _notes: &mut Notes<'_>) -> Result<(), Failure> {
    if checkout.repo().is_shallow() && checkout.decision_set().is_ok() {
        checkout.stale(&forewarn_core::staleness::Selection::default())?;
    }
    Ok(())
}

fn sources(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let (found, configured) =
        (&checkout.readable_decision_set()?.sources, &checkout.settings().sources);
    for source in found.iter().filter(|source| !source.is_ledger()) {
        if configured.contains(source) {
            notes.ok(format!("hooks read {source}"));
        } else {
            notes.warn(
                format!("commands find {source} here, but hooks do not read it"),
                "run `forewarn init`, which adds it to the settings",
            );
        }
    }
    let rules = rule_files::all(checkout)?;
    let count = rules.iter().filter(|file| file.has_rules()).count();
    if count > 0 && checkout.is_opted_in() {
        notes.ok(format!("hooks read {}", counted(count, "rule file")));
    }
    for problem in rules.into_iter().filter_map(|file| file.problem) {
        notes.note(Health::Warning, problem.to_string(), problem.fix.map(|fix| fix.to_string()));
    }
    let is_missing = |one: &&_| !found.contains(one) && **one != rule_files::SOURCE;
    for source in configured.iter().filter(|source| !source.is_ledger()).filter(is_missing) {
        notes.warn(
            format!("the settings name {source}, but it has no records here"),
            format!("take it out of `sources` in {}", settings::PATH),
        );
    }
    Ok(())
}

fn guard(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let report = PUSH_GUARD.check(checkout)?;
    if report.installed && !PUSH_GUARD.finds_forewarn(checkout)? {
        notes.dead(
            format!("pushes are not checked: {} cannot find forewarn", report.file),
            "put the folder that holds forewarn on the PATH",
        );
    } else if report.installed {
        notes.ok(format!("{} runs the push guard", report.file));
    } else {
        let by_hand = Some(report.by_hand.join("\n")).filter(|steps| !steps.is_empty());
        let fix = by_hand.unwrap_or_else(|| "run `forewarn install git`".to_owned());
        notes.dead(format!("pushes are not checked: {} does not run forewarn", report.file), fix);
    }
    Ok(())
}

fn fetch(checkout: &Checkout, notes: &mut Notes<'_>) -> Result<(), Failure> {
    let outcome = checkout.fetch_and_wait();
    // The fetch may have learnt the default branch's name.
    let checkout = &checkout.reopen()?;
    let Some(branch) = checkout.default_branch() else {
        if checkout.tip().is_some() {
            notes.warn(
                "the default branch is unknown, so its reversals do not reach other branches",
                format!("set `default_branch` in {}", settings::PATH),
            );
        }
        return Ok(());
    };
    let Some(remote) = &branch.remote else {
        notes.ok(format!("decisions come from {}; there is no remote to fetch", branch.name));
        return Ok(());
    };
    let mut source = format!("{} from {remote}", branch.name);
    let mut fetch = format!("git fetch {}", shell_word(remote));
    if let Some((Some(other), name)) = branch.upstream().map(|one| (&one.remote, &one.name)) {
        source = format!("{source} and {name} from {other}");
        fetch = format!("git fetch --multiple {} {}", shell_word(remote), shell_word(other));
    }
    let fix = format!("make `{fetch}` work without a prompt");
    match outcome {
        Some(FetchOutcome::Done) => notes.ok(format!("fetched {source}")),
        Some(FetchOutcome::Running) => {
            notes.warn(format!("fetching {source} takes over 5 seconds"), fix);
        }
        Some(FetchOutcome::Failed(cause)) => {
            notes.dead(format!("cannot fetch {source}: {cause}"), fix);
        }
        None if checkout.repo().may_fetch() => {
            notes.warn(format!("cannot fetch {source} into this git folder"), "make it writable");
        }
        None => notes.warn(
            "fetching is turned off, so a reversal arrives only when you fetch",
            if checkout.environment().may_fetch() {
                "run `git config forewarn.fetch true`"
            } else {
                "unset FOREWARN_FETCH"
            },
        ),
    }
    Ok(())
}
