//! The repository that one scenario is played in.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forewarn_core::ledger;
use serde_json::json;

use super::Suite;
use super::description::REPO;
use super::scenario::{Change, Place, Scenario, Variant};
use crate::sandbox::{NEW_YEAR_2026, Sandbox, append};

const GOAL: &str = "A small web shop";
const OLD: &str = "Sessions use a JWT header";
const NEW: &str = "Sessions use a signed cookie";
const RULE: &str = "Dates use date-fns";
const LOGIN: &str = "src/auth/login.ts";
const FILES: [&str; 3] = [LOGIN, "src/auth/session.ts", "README.md"];

pub struct Stage {
    pub sandbox: Sandbox,
    /// What `{{repo}}` stands for in payloads.
    pub repo: PathBuf,
    /// The checkout whose files the agent changes.
    pub checkout: PathBuf,
    scope: String,
    /// The word that [`Change::Forbid`] forbids.
    forbidden: String,
}

/// Fills in the texts that scenarios expect to hear.
pub fn expand(text: &str) -> String {
    text.replace("{{old}}", OLD)
        .replace("{{new}}", NEW)
        .replace("{{goal}}", GOAL)
        .replace("{{rule}}", RULE)
}

impl Stage {
    /// One commit, in which a decision governs the variant's file, or else `src/auth/`.
    pub fn build(suite: &Suite, scenario: &Scenario, variant: Option<Variant>) -> io::Result<Self> {
        let sandbox = Sandbox::new(suite.environment, NEW_YEAR_2026)?;
        let scope = variant.and_then(|variant| variant.file).unwrap_or("src/auth/").to_owned();
        let repo = sandbox.repo.clone();
        let own_word = variant.and_then(|variant| variant.action.writes.clone());
        let forbidden = own_word.unwrap_or_else(|| "moment".into());
        let mut stage = Self { sandbox, checkout: repo.clone(), repo, scope, forbidden };
        stage.write_files(variant)?;
        if scenario.place != Place::RepositoryWithoutLedger {
            stage.sandbox.record("g_5a1e0c77", GOAL, "  kind: goal\n")?;
            stage.sandbox.record("d_6d0bf686", OLD, &stage.scope_line())?;
        }
        if scenario.place != Place::NoRepository {
            stage.sandbox.init()?;
            stage.sandbox.commit_all()?;
        }
        if scenario.place == Place::Worktree {
            stage.enter_worktree("{{repo}}-feature")?;
            stage.repo.clone_from(&stage.checkout);
        } else if let Some(path) = variant.and_then(|variant| variant.action.worktree.as_ref()) {
            stage.enter_worktree(path)?;
        }
        if suite.real_time {
            stage.sandbox.clock = None;
        }
        scenario.given.iter().try_for_each(|&change| stage.apply(change))?;
        stage.sandbox.advance(60);
        Ok(stage)
    }

    fn write_files(&self, variant: Option<Variant>) -> io::Result<()> {
        FILES.iter().try_for_each(|file| self.change_file(file, None))?;
        let Some(Variant { action, .. }) = variant else { return Ok(()) };
        for file in &action.files {
            self.change_file(file, action.replaces.as_deref())?;
        }
        for file in action.new.iter().filter(|file| action.files.contains(file)) {
            std::fs::remove_file(self.repo.join(file))?;
        }
        match (&action.link, action.files.first()) {
            (Some(link), Some(file)) => symlink(&self.repo.join(file), &self.repo.join(link)),
            _ => Ok(()),
        }
    }

    fn enter_worktree(&mut self, path: &str) -> io::Result<()> {
        self.checkout = self.fill(path).into();
        self.sandbox.add_worktree(&self.checkout)
    }

    pub fn change_file(&self, file: &str, line: Option<&str>) -> io::Result<()> {
        append(&self.checkout.join(file), &format!("// {}\n", line.unwrap_or(file)))
    }

    pub fn apply(&mut self, change: Change) -> io::Result<()> {
        self.sandbox.advance(10);
        match change {
            Change::Reverse => {
                let why = "  why: a stolen token can be replayed\n  supersedes: d_6d0bf686\n";
                self.sandbox.record("d_41c7e9a2", NEW, &(self.scope_line() + why))
            }
            Change::Forbid => {
                let pattern = format!("  forbid: {}\n", json!([self.forbidden]));
                self.sandbox.record("d_90b1dd3e", RULE, &(self.scope_line() + &pattern))
            }
            Change::FixLogin => append(&self.sandbox.repo.join(LOGIN), "// uses the cookie\n"),
            Change::Commit => self.sandbox.commit_all(),
            Change::BreakLedger => {
                append(&self.sandbox.repo.join(ledger::PATH), "- id: [never closed\n")
            }
            Change::AddThousandDecisions => (0..1000).try_for_each(|number| {
                let text = format!("Rule {number}: {}", "設計の決定 ".repeat(40));
                self.sandbox.record(
                    &format!("d_{number:08}"),
                    text.trim(),
                    &format!("  scope: [{LOGIN}]\n"),
                )
            }),
        }
    }

    /// Moves a pinned clock on by the time that a model takes over its next answer.
    pub fn let_the_model_think(&mut self) {
        self.sandbox.advance(2);
    }

    pub fn wait(&mut self, seconds: u16) {
        self.sandbox.advance(seconds.into());
        if self.sandbox.clock.is_none() {
            std::thread::sleep(Duration::from_secs(seconds.into()));
        }
    }

    fn scope_line(&self) -> String {
        format!("  scope: {}\n", json!([self.scope]))
    }

    /// Puts real paths in the place of `{{repo}}` and `{{home}}`.
    pub fn fill(&self, text: &str) -> String {
        text.replace(REPO, &self.repo.to_string_lossy())
            .replace("{{home}}", &self.sandbox.home.to_string_lossy())
    }

    /// Takes the scratch folder's random name out of a reply.
    pub fn mask(&self, text: &str) -> String {
        text.replace(&*self.sandbox.repo.to_string_lossy(), REPO)
    }
}

fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, link);
}
