//! Our marked part of a git hook, beside whatever else the hook does.

pub mod lfs;
mod script;

use std::path::{Path, PathBuf};

use forewarn_core::{Checkout, RepoPath, files, text};
use schemars::JsonSchema;
use serde::Serialize;

use self::script::{Script, Wrapper, can_park, is_plain_script, is_stranded, parked};
use super::plan::{EXECUTABLE, Part, Plan};
use super::programs;
use crate::failure::Failure;
use crate::ui::{Lines, NOTABLE, Render};

const LEFTHOOK_NAMES: [&str; 3] = ["lefthook", ".lefthook", ".config/lefthook"];
const LEFTHOOK_ENDINGS: [&str; 4] = ["yml", "yaml", "toml", "json"];

/// Runs `forewarn COMMAND ARGUMENTS-FROM-GIT` from a git hook. Any status but 0 stops git.
#[derive(Clone, Copy)]
pub struct GitHook {
    /// Such as `commit-msg`.
    pub name: &'static str,
    /// Such as `guard`.
    pub command: &'static str,
}

pub const PUSH_GUARD: GitHook = GitHook { name: "pre-push", command: "guard" };
pub const TRAIL_GATE: GitHook = GitHook { name: "commit-msg", command: "trail gate run" };
pub const JOURNAL_GATE: GitHook = GitHook { name: "pre-commit", command: "journal hook run" };
/// Every git hook that a forewarn command can add.
pub const GIT_HOOKS: [GitHook; 3] = [PUSH_GUARD, TRAIL_GATE, JOURNAL_GATE];

/// Whether a git hook runs forewarn.
#[derive(Serialize, JsonSchema)]
pub struct HookReport {
    /// git's name for the hook.
    pub hook: &'static str,
    /// The file that holds our part, or would.
    pub file: String,
    pub installed: bool,
    /// Where another tool owns the hooks, what a person has to do: a sentence, then lines to copy.
    pub by_hand: Vec<String>,
}

impl Render for HookReport {
    fn render(&self, out: &mut Lines) {
        let runs = if self.installed { "runs" } else { "does not run" };
        out.line(format!("The {} hook {runs} forewarn ({}).", self.hook, self.file));
        if let Some((sentence, lines)) = self.by_hand.split_first() {
            out.styled(NOTABLE, sentence);
            for line in lines {
                out.line(line);
            }
        }
    }
}

/// Who decides what the hook does.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The repository's git folder, which is this machine's alone.
    Git,
    /// A folder in the work tree, which the team shares.
    Team,
    Husky,
    Lefthook,
    /// A folder that other repositories may use too.
    Elsewhere,
}

impl GitHook {
    pub fn add(self, checkout: &Checkout) -> Result<HookReport, Failure> {
        programs::keep(checkout.environment())?;
        self.carry_out(checkout, Self::plan_adding)
    }

    pub fn remove(self, checkout: &Checkout) -> Result<HookReport, Failure> {
        self.carry_out(checkout, Self::plan_removal)
    }

    fn carry_out(
        self,
        checkout: &Checkout,
        step: fn(Self, &Checkout, &mut Plan) -> Result<HookReport, Failure>,
    ) -> Result<HookReport, Failure> {
        let mut plan = Plan::for_project(checkout);
        let report = step(self, checkout, &mut plan)?;
        plan.apply()?;
        Ok(report)
    }

    /// Reads the file that git would run, and changes nothing.
    pub fn check(self, checkout: &Checkout) -> Result<HookReport, Failure> {
        let (owner, file) = self.locate(checkout)?;
        let runs = programs::is_executable(&checkout.repo().hooks_folder()?.join(self.name));
        let installed = runs && self.is_called_in(&files::read(&file)?.unwrap_or_default());
        let name = Plan::for_project(checkout).name(&file);
        let by_hand = self.instructions(owner, &file, &name).filter(|_| !installed);
        Ok(HookReport {
            hook: self.name,
            file: name,
            installed,
            by_hand: by_hand.unwrap_or_default(),
        })
    }

    /// Our lines do nothing unless forewarn is on the PATH, or at the path that they fall back on.
    pub fn finds_forewarn(self, checkout: &Checkout) -> Result<bool, Failure> {
        let environment = checkout.environment();
        let bytes = files::read(&self.locate(checkout)?.1)?.unwrap_or_default();
        let is_named = |own: PathBuf| {
            text::decode(&bytes).contains(&*shell_words::quote(&own.to_string_lossy()))
        };
        Ok(programs::stays_on_path("forewarn", environment)
            || programs::lasting("forewarn", environment).is_some_and(is_named))
    }

    pub fn plan_adding(self, checkout: &Checkout, plan: &mut Plan) -> Result<HookReport, Failure> {
        let report = self.check(checkout)?;
        let (owner, file) = self.locate(checkout)?;
        let own = programs::lasting("forewarn", checkout.environment());
        let script = Script { hook: self, fallback: own.filter(|_| owner == Owner::Git) };
        let is_editable = matches!(owner, Owner::Git | Owner::Team) && is_plain_script(&file);
        let is_theirs = report.installed && !(is_editable && plan.holds(&file, &script)?);
        if is_theirs || !report.by_hand.is_empty() {
            return Ok(report);
        }
        if !is_editable {
            plan.rename(&file, &parked(&file))?;
        }
        if !is_editable || is_stranded(&file) {
            plan.add(&file, &Wrapper(self))?;
        }
        plan.add(&file, &script)?;
        plan.create_with(&file, EXECUTABLE)?;
        Ok(HookReport { installed: true, ..report })
    }

    pub fn plan_removal(self, checkout: &Checkout, plan: &mut Plan) -> Result<HookReport, Failure> {
        let (owner, file) = self.locate(checkout)?;
        // A hook manager may have taken over since we were installed.
        let in_git = files::real_path(&checkout.repo().common_dir().join("hooks")).join(self.name);
        if is_stranded(&in_git) {
            plan.rename(&parked(&in_git), &in_git)?;
        }
        let in_use = matches!(owner, Owner::Git | Owner::Team | Owner::Husky).then_some(&file);
        for file in [&in_git].into_iter().chain(in_use) {
            if file.is_symlink() || !self.is_called_in(&plan.content(file)?) {
                continue;
            }
            plan.remove(file, &self.part())?;
            let is_wrapper = plan.content(file)? == Wrapper(self).text().as_bytes();
            if is_wrapper && parked(file).symlink_metadata().is_ok() {
                plan.rename(&parked(file), file)?;
            }
        }
        let installed = self.is_called_in(&plan.content(&file)?);
        let name = plan.name(&file);
        let by_hand = installed.then(|| format!("Take `forewarn {}` out of {name}.", self.command));
        Ok(HookReport { hook: self.name, file: name, installed, by_hand: Vec::from_iter(by_hand) })
    }

    /// Our lines of the hook, without any path of this machine.
    pub fn part(self) -> impl Part {
        Script { hook: self, fallback: None }
    }

    /// The hook's script, if it is this repository's alone.
    pub fn own_file(self, checkout: &Checkout) -> Option<PathBuf> {
        let (owner, file) = self.locate(checkout).ok()?;
        (matches!(owner, Owner::Git | Owner::Team) && !file.is_symlink()).then_some(file)
    }

    fn locate(self, checkout: &Checkout) -> Result<(Owner, PathBuf), Failure> {
        let folder = files::real_path(&checkout.repo().hooks_folder()?);
        let file = folder.join(self.name);
        if folder.ends_with(".husky/_") {
            return Ok((Owner::Husky, folder.with_file_name(self.name)));
        }
        if folder.ends_with(".husky") {
            return Ok((Owner::Husky, file));
        }
        if let Some(config) = lefthook_config(checkout, &file) {
            return Ok((Owner::Lefthook, config));
        }
        let owner = if folder.starts_with(files::real_path(checkout.repo().common_dir())) {
            Owner::Git
        } else if folder.starts_with(checkout.root()) {
            Owner::Team
        } else {
            Owner::Elsewhere
        };
        Ok((owner, file))
    }

    fn is_called_in(self, bytes: &[u8]) -> bool {
        let calls = ["forewarn", "\"$forewarn\""].map(|name| format!("{name} {}", self.command));
        let is_call = |line: &str| calls.iter().any(|call| line.contains(call));
        text::decode(bytes).lines().any(|line| !line.trim_start().starts_with('#') && is_call(line))
    }

    /// What to add by hand, where we must not write.
    fn instructions(self, owner: Owner, file: &Path, name: &str) -> Option<Vec<String>> {
        let cause = match owner {
            Owner::Git if is_plain_script(file) || can_park(file) => return None,
            Owner::Team if is_plain_script(file) => return None,
            Owner::Git | Owner::Team => "The hook is not a plain shell script",
            Owner::Husky => "husky owns the hooks",
            Owner::Lefthook => "lefthook owns the hooks",
            Owner::Elsewhere => "core.hooksPath names a folder outside this repository",
        };
        let (step, lines) = if owner == Owner::Lefthook {
            (format!("Add this to {name}, then run `lefthook install`:"), self.for_lefthook(name))
        } else {
            (format!("Have {name} run this first:"), Script { hook: self, fallback: None }.block())
        };
        Some(
            [format!("{cause}. {step}")]
                .into_iter()
                .chain(lines.lines().map(String::from))
                .collect(),
        )
    }

    fn for_lefthook(self, config: &str) -> String {
        let Self { name, command } = self;
        let run = format!("if command -v forewarn >/dev/null; then forewarn {command} {{0}}; fi");
        let start = format!("{name}:\n  commands:\n    forewarn:\n");
        if !self.reads_input() {
            return format!("{start}      run: {run}\n");
        }
        format!(
            "{start}      run: \"{run} # {{files}}\"\n      \
             files: echo {config} # or lefthook skips a push of any branch but the current one\n      \
             use_stdin: true\n"
        )
    }

    fn reads_input(self) -> bool {
        self.name == "pre-push"
    }
}

/// The config of lefthook, once it has written any hook beside `hook`.
fn lefthook_config(checkout: &Checkout, hook: &Path) -> Option<PathBuf> {
    let is_lefthooks = |name| {
        let bytes = files::read(&hook.with_file_name(name)).ok().flatten().unwrap_or_default();
        text::decode(&bytes).contains("lefthook")
    };
    let paths = LEFTHOOK_NAMES.map(|name| LEFTHOOK_ENDINGS.map(|end| format!("{name}.{end}")));
    let mut files =
        paths.as_flattened().iter().filter_map(|one| checkout.file(&RepoPath::new(one)).ok());
    let hooks = ["pre-push", "pre-commit", "commit-msg", "prepare-commit-msg"];
    files.find(|file| file.is_file()).filter(|_| hooks.into_iter().any(is_lefthooks))
}
