//! The steps of an install or an uninstall. A file that cannot be edited costs only its own step.

use forewarn_core::{Checkout, RepoPath, ledger, ops, settings};

use super::git_hook::{GIT_HOOKS, HookReport, PUSH_GUARD, lfs};
use super::plan::{Action, FileChange, PRIVATE, Plan};
use super::site::{Site, objection};
use super::summary::Summary;
use super::targets::{Hooks, Target};
use super::{instructions, merge_driver, programs, trailstone};
use crate::Outcome;
use crate::failure::Failure;
use crate::ui::Ui;

pub struct Installer<'a> {
    site: Site<'a>,
    plan: Plan,
    summary: Summary,
    failures: Vec<Failure>,
    /// The file from which the push guard is being removed.
    vacated_hook: Option<String>,
}

impl<'a> Installer<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let (plan, summary) = (site.plan(), Summary::default());
        Self { site, plan, summary, failures: Vec::new(), vacated_hook: None }
    }

    pub fn leave_to_do(&mut self, step: impl Into<String>) {
        let step = step.into();
        if !self.summary.left_to_do.contains(&step) {
            self.summary.left_to_do.push(step);
        }
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Failure>) {
        let failure = step(self).err();
        self.failures.extend(failure);
    }

    fn in_project(&mut self, step: impl FnOnce(&mut Self, &Checkout) -> Result<(), Failure>) {
        if let Some(checkout) = self.site.checkout() {
            self.attempt(|this| step(this, checkout));
        }
    }

    /// Hooks are silent without a ledger, and on a format that the settings do not name.
    pub fn opt_in(&mut self, dry_run: bool) {
        self.in_project(|this, checkout| {
            let mut unread = checkout.sources_in_use();
            unread.retain(|one| !one.is_ledger() && !checkout.settings().sources.contains(one));
            let is_there = |path: &str| checkout.root().join(path).exists();
            let existing = [ledger::PATH, settings::PATH, ".gitattributes", ".gitignore"]
                .map(|path| is_there(path).then_some(path));
            let mut changed = Vec::new();
            if !checkout.is_opted_in() {
                changed =
                    if dry_run { vec![RepoPath::new(ledger::PATH)] } else { ops::init(checkout)? };
            }
            for source in unread {
                if dry_run || ops::turn_on(checkout, source)? {
                    changed.push(RepoPath::new(settings::PATH));
                }
            }
            changed.dedup();
            this.summary.changes.extend(changed.iter().map(|path| {
                let existed = existing.contains(&Some(path.as_str()));
                let action = if existed { Action::Edit } else { Action::Create };
                FileChange { path: path.to_string(), action, from: None, diff: None }
            }));
            Ok(())
        });
    }

    pub fn has(&mut self, hooks: Hooks) -> bool {
        let config = self.site.hook_config(hooks);
        config.and_then(|(file, entries)| self.plan.holds(&file, &entries)).unwrap_or(false)
    }

    pub fn add_hooks(&mut self, hooks: Hooks) {
        self.attempt(|this| {
            let (binary, environment) = (hooks.host.binary, this.site.environment());
            let (file, entries) = this.site.hook_config(hooks)?;
            let is_project = this.site.checkout().is_some();
            if !is_project && entries.program.is_none() {
                return Err(Failure::new(format!(
                    "{binary} is neither beside forewarn nor on the PATH"
                ))
                .with_hint("install forewarn again; it comes with one program for each host"));
            }
            let was_current = this.plan.is_current(&file, &entries)?;
            this.plan.add(&file, &entries)?;
            this.summary.hosts.push(hooks.name());
            if let Some(cause) = objection(entries.file, &this.plan.content(&file)?) {
                let (name, host) = (this.plan.name(&file), hooks.title());
                this.leave_to_do(format!("Correct {name}, or {host} will not read it. {cause}."));
            }
            if is_project && !programs::stays_on_path(binary, environment) {
                this.leave_to_do(match programs::kept_in(environment) {
                    Some(folder) => format!(
                        "Put {} on the PATH. forewarn ran from a cache, so it keeps a copy there.",
                        folder.display()
                    ),
                    None => "Put the folder that holds forewarn and its hook programs on the PATH."
                        .to_owned(),
                });
            }
            let steps =
                if is_project { hooks.host.after_install } else { hooks.host.after_user_install };
            for step in steps.iter().filter(|_| !was_current) {
                this.leave_to_do(*step);
            }
            Ok(())
        });
    }

    pub fn remove_hooks(&mut self, hooks: Hooks) {
        // We never write through a link that leaves the project, so there is nothing to remove.
        let Ok((file, entries)) = self.site.hook_config(hooks) else { return };
        self.attempt(|this| {
            if this.plan.holds(&file, &entries)? {
                this.plan.remove(&file, &entries)?;
                this.summary.hosts.push(hooks.name());
            }
            Ok(())
        });
    }

    pub fn add_server(&mut self, hooks: Hooks) {
        // A host declares the MCP config of its first dialect only.
        if !hooks.is_default() || hooks.host.mcp.is_none() {
            return self.leave_to_do(format!(
                "Add `forewarn mcp` to the MCP settings of {}.",
                hooks.name()
            ));
        }
        self.attempt(|this| {
            let (file, entry) = this.site.mcp_config(hooks.host)?;
            this.plan.add(&file, &*entry)
        });
    }

    /// Keeps an entry that one of the `staying` hosts reads too.
    pub fn remove_server(&mut self, hooks: Hooks, staying: &[Hooks]) {
        let Ok((file, entry)) = self.site.mcp_config(hooks.host) else { return };
        let reads_it =
            |other: &Hooks| self.site.mcp_config(other.host).is_ok_and(|(its, _)| its == file);
        if !staying.iter().any(reads_it) {
            self.attempt(|this| this.plan.remove(&file, &*entry));
        }
    }

    pub fn add_desktop(&mut self) {
        self.attempt(|this| {
            let (file, entry) = Site::desktop_config(this.site.environment())?;
            if !this.plan.is_current(&file, &entry)? {
                this.plan.add(&file, &entry)?;
                this.plan.create_with(&file, PRIVATE)?;
                this.leave_to_do(
                    "Restart Claude Desktop, and tell it the folder of your repository.",
                );
            }
            this.summary.hosts.push(Target::ClaudeDesktop.name());
            Ok(())
        });
    }

    pub fn remove_desktop(&mut self) {
        self.attempt(|this| {
            let (file, entry) = Site::desktop_config(this.site.environment())?;
            if this.plan.holds(&file, &entry)? {
                this.plan.remove(&file, &entry)?;
                this.summary.hosts.push(Target::ClaudeDesktop.name());
            }
            Ok(())
        });
    }

    pub fn add_guard(&mut self) {
        self.in_project(|this, checkout| {
            let report = PUSH_GUARD.plan_adding(checkout, &mut this.plan)?;
            this.pass_on(&report);
            Ok(())
        });
    }

    pub fn add_merge_driver(&mut self) {
        self.in_project(|this, checkout| {
            merge_driver::parts(checkout)
                .iter()
                .try_for_each(|(file, part)| this.plan.add(file, part))
        });
    }

    pub fn remove_git_hooks(&mut self) {
        self.in_project(|this, checkout| {
            let parts = merge_driver::parts(checkout);
            parts.iter().rev().try_for_each(|(file, part)| this.plan.remove(file, part))
        });
        for hook in GIT_HOOKS {
            self.in_project(|this, checkout| {
                let report = hook.plan_removal(checkout, &mut this.plan)?;
                this.pass_on(&report);
                if hook.name == PUSH_GUARD.name {
                    this.vacated_hook = Some(report.file);
                }
                Ok(())
            });
        }
    }

    fn pass_on(&mut self, report: &HookReport) {
        if !report.by_hand.is_empty() {
            self.leave_to_do(report.by_hand.join("\n"));
        }
    }

    pub fn add_rules(&mut self) {
        self.in_project(|this, checkout| instructions::add(checkout, &mut this.plan));
    }

    pub fn remove_rules(&mut self) {
        self.in_project(|this, checkout| instructions::remove(checkout, &mut this.plan));
    }

    pub fn replace_trailstone(&mut self) {
        for (file, part) in trailstone::leftovers(self.site, &mut self.plan) {
            self.attempt(|this| this.plan.remove(&file, &part));
        }
    }

    pub fn offer_to_replace_trailstone(&mut self) {
        let mut offers = Vec::from_iter(trailstone::offer(self.site, &mut self.plan));
        if let (Site::Project(_), Ok(user)) = (self.site, Site::user(self.site.environment())) {
            offers.extend(trailstone::offer(user, &mut user.plan()));
        }
        for (finding, fix) in offers {
            self.leave_to_do(format!("{finding}. To replace it, run {fix}."));
        }
    }

    /// Writes the changes, unless this is a dry run, and shows them.
    pub fn finish(mut self, dry_run: bool, ui: Ui) -> Result<Outcome, Failure> {
        let (changes, unwritten) =
            if dry_run { (self.plan.preview(), Vec::new()) } else { self.plan.apply_each() };
        self.failures.extend(unwritten);
        let is_vacated = |change: &FileChange| self.vacated_hook.as_ref() == Some(&change.path);
        if !dry_run
            && changes.iter().any(is_vacated)
            && let Some(step) = self.site.checkout().and_then(lfs::hand_back)
        {
            self.summary.left_to_do.push(step.to_owned());
        }
        self.failures.dedup_by(|one, other| one.cause == other.cause);
        let errors: Vec<_> = self.failures.iter().map(|failure| failure.cause.clone()).collect();
        let others = errors.iter().skip(1).cloned().collect::<Vec<_>>();
        let changes =
            std::mem::take(&mut self.summary.changes).into_iter().chain(changes).collect();
        ui.show(&Summary { dry_run, changes, errors, ..self.summary })?;
        self.failures
            .into_iter()
            .next()
            .map_or(Ok(Outcome::Done), |first| Err(first.with_details(others)))
    }
}
