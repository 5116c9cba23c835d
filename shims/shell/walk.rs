//! Following a script's syntax tree, with the folder and the variables that it sets on the way.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brush_parser::ast::{self, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand};
use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};
use forewarn_core::hooks::{Action, Change, SideEffects};

use super::syntax::{self, Documents};
use super::words::Word;

/// Scripts within scripts, as `sh -c` and `$(…)` make them.
const MAX_SCRIPT_DEPTH: usize = 8;
const MAX_COMMANDS: usize = 5_000;
/// Loops, braces and globs multiply each other, so all work is paid for from one purse. A step is
/// about one look at the disk, here or in the engine.
const MAX_STEPS: usize = 150_000;
pub(super) const STEPS_PER_WORD: usize = 8;
pub(super) const BYTES_PER_STEP: usize = 32;
const MAX_SCRIPT_FOLDERS: usize = 16;

pub(super) struct Walk {
    pub action: Action,
    /// `None` after a `cd` to somewhere unknown.
    pub folder: Option<PathBuf>,
    pub home: Option<PathBuf>,
    pub variables: HashMap<String, Word>,
    /// What the current command is fed, if that is known.
    pub input: Option<String>,
    /// What has been printed into the current pipe or file. `None` if that cannot be told, or goes
    /// to the terminal.
    pub output: Option<String>,
    /// Whether a folder that is not there now may be by the time of the next command.
    pub may_have_made_folders: bool,
    documents: Documents,
    depth: usize,
    steps: usize,
}

/// A file that a command's output goes to, and whether that is added to its end.
pub(super) type Sink = (Word, bool);

impl Walk {
    pub fn new(folder: &Path, home: Option<&Path>) -> Self {
        Self {
            action: Action::default(),
            folder: Some(folder.to_owned()),
            home: home.map(Path::to_owned),
            variables: HashMap::new(),
            input: None,
            output: None,
            may_have_made_folders: false,
            documents: Documents::default(),
            depth: 0,
            steps: 0,
        }
    }

    pub fn may_also(&mut self, effects: SideEffects) {
        self.action.side_effects = self.action.side_effects.max(effects);
        let folders = &mut self.action.script_folders;
        if let Some(folder) = self.folder.as_ref().filter(|folder| !folders.contains(folder))
            && folders.len() < MAX_SCRIPT_FOLDERS
        {
            folders.push(folder.clone());
        }
    }

    /// Whether there is enough left for `steps`. What is not followed is watched like a script.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        let is_over = self.steps > MAX_STEPS || self.action.commands.len() >= MAX_COMMANDS;
        if is_over {
            self.may_also(SideEffects::Unknown);
        }
        !is_over
    }

    /// The command may do anything, and print anything.
    pub fn cannot_tell(&mut self) {
        self.output = None;
        self.may_also(SideEffects::Unknown);
    }

    /// Follows a script that runs in a shell of its own.
    pub fn script(&mut self, script: &str) {
        self.nested(|walk| match syntax::parse(script, &mut walk.documents) {
            Some(program) => program.complete_commands.iter().for_each(|list| walk.list(list)),
            None => walk.cannot_tell(),
        });
    }

    pub fn nested(&mut self, follow: impl FnOnce(&mut Self)) {
        if self.depth == MAX_SCRIPT_DEPTH || !self.spend(STEPS_PER_WORD) {
            return self.cannot_tell();
        }
        self.depth += 1;
        self.apart(follow);
        self.depth -= 1;
    }

    /// What `step` prints, if that can be told.
    pub fn captured(&mut self, step: impl FnOnce(&mut Self)) -> Option<String> {
        let outer = self.output.replace(String::new());
        step(self);
        std::mem::replace(&mut self.output, outer)
    }

    pub fn print(&mut self, text: Option<&str>) {
        let text = text.filter(|text| self.output.is_some() && self.spend(text.len() >> 10));
        self.output = self.output.take().zip(text).map(|(output, text)| output + text);
    }

    /// Runs `step` with its output going to the last of `sinks`.
    pub fn redirected(&mut self, mut sinks: Vec<Sink>, step: impl FnOnce(&mut Self)) {
        let Some(last) = sinks.pop() else { return step(self) };
        // The files are opened first, in the folder of that moment.
        let before = self.folder.clone();
        let text = self.captured(step);
        let after = std::mem::replace(&mut self.folder, before);
        for sink in &sinks {
            self.pour(sink, Some(String::new()));
        }
        self.pour(&last, text);
        self.folder = after;
    }

    pub fn pour(&mut self, (file, appends): &Sink, text: Option<String>) {
        let change = if *appends { Change::Append } else { Change::Content };
        self.changes(file, &text.map_or(Change::Unknown, change));
    }

    /// Whatever folder `step` moves to, the caller stays where it was.
    pub fn apart(&mut self, step: impl FnOnce(&mut Self)) {
        let folder = self.folder.clone();
        step(self);
        self.folder = folder;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            let earlier = std::mem::take(&mut self.action.side_effects);
            chain.iter().for_each(|(_, pipeline)| self.pipeline(&pipeline.seq));
            if matches!(separator, ast::SeparatorOperator::Async)
                && self.action.side_effects != SideEffects::None
            {
                self.may_also(SideEffects::Lasting);
            }
            self.action.side_effects = self.action.side_effects.max(earlier);
        }
    }

    fn pipeline(&mut self, commands: &[Command]) {
        match commands {
            [] => {}
            [alone] => self.command(alone),
            [feeders @ .., last] => {
                for one in feeders {
                    self.input = self.captured(|walk| walk.apart(|walk| walk.command(one)));
                }
                self.apart(|walk| walk.command(last));
            }
        }
        self.input = None;
    }

    fn command(&mut self, command: &Command) {
        if !self.spend(STEPS_PER_WORD) {
            return self.cannot_tell();
        }
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                let redirects = redirects.iter().flat_map(|list| &list.0);
                let sinks = redirects.filter_map(|one| self.redirect(one)).collect();
                self.redirected(sinks, |walk| walk.compound(compound));
            }
            Command::Function(_) | Command::ExtendedTest(..) => {}
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart(|walk| walk.list(&subshell.list)),
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
                for branch in clause.elses.iter().flatten() {
                    branch.condition.iter().chain([&branch.body]).for_each(|list| self.list(list));
                }
            }
            CompoundCommand::CaseClause(clause) => {
                clause.cases.iter().flat_map(|case| &case.cmd).for_each(|list| self.list(list));
            }
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body),
            CompoundCommand::Arithmetic(_) => {}
        }
    }

    /// A glob stays one value: it names the same files wherever the variable is used.
    fn for_loop(&mut self, clause: &ast::ForClauseCommand) {
        let values: Vec<_> =
            clause.values.iter().flatten().flat_map(|one| self.arguments(one)).collect();
        for value in values {
            if !self.spend(1) {
                break;
            }
            self.variables.insert(clause.variable_name.clone(), value);
            self.list(&clause.body.list);
        }
        self.variables.remove(&clause.variable_name);
    }

    fn simple(&mut self, command: &ast::SimpleCommand) {
        let (mut words, mut sinks) = (Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => self.assign(assignment),
                other => sinks.extend(self.item(other, &mut words)),
            }
        }
        words.extend(command.word_or_name.iter().flat_map(|name| self.arguments(name)));
        let declares = words.first().is_some_and(|first| {
            matches!(first.text.as_str(), "export" | "local" | "readonly" | "declare")
        });
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::AssignmentWord(assignment, _) if declares => self.assign(assignment),
                other => sinks.extend(self.item(other, &mut words)),
            }
        }
        if let [sink] = &sinks[..]
            && let Some(files) = self.concatenated(&words)
        {
            self.captured(|walk| walk.run(&words));
            self.pour(sink, Some(String::new()));
            for file in files {
                self.changes(&sink.0, &Change::AppendFrom(file));
            }
            return;
        }
        self.redirected(sinks, |walk| walk.run(&words));
    }

    fn assign(&mut self, assignment: &ast::Assignment) {
        let ast::AssignmentName::VariableName(name) = &assignment.name else { return };
        match &assignment.value {
            ast::AssignmentValue::Scalar(value) if !assignment.append => {
                let value = self.word(value);
                self.variables.insert(name.clone(), value);
            }
            _ => drop(self.variables.remove(name)),
        }
    }

    fn item(&mut self, item: &Item, words: &mut Vec<Word>) -> Option<Sink> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.arguments(word)),
            Item::IoRedirect(redirect) => return self.redirect(redirect),
            Item::ProcessSubstitution(_, subshell) => {
                self.beside(&subshell.list);
                words.push(Word::unknown("<(…)"));
            }
        }
        None
    }

    /// Follows commands whose input and output are not those of the current one.
    fn beside(&mut self, list: &ast::CompoundList) {
        let input = self.input.take();
        self.captured(|walk| walk.apart(|walk| walk.list(list)));
        self.input = input;
    }

    /// Returns the file, if `redirect` sends standard output to one.
    fn redirect(&mut self, redirect: &IoRedirect) -> Option<Sink> {
        match redirect {
            IoRedirect::File(_, Kind::Read, Target::Filename(file)) => {
                self.input = self.documents.take(file).map(|text| text.visible()).or_else(|| {
                    let file = self.word(file);
                    self.patch_in(&file)
                });
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                self.beside(&subshell.list);
            }
            IoRedirect::File(_, Kind::Read | Kind::DuplicateInput, _)
            | IoRedirect::HereDocument(..)
            | IoRedirect::File(_, _, Target::Fd(_)) => {}
            IoRedirect::OutputAndError(target, appends) => {
                return Some((self.word(target), *appends));
            }
            IoRedirect::File(
                None | Some(1),
                kind @ (Kind::Write | Kind::Clobber | Kind::Append),
                Target::Filename(target),
            ) => return Some((self.word(target), matches!(kind, Kind::Append))),
            IoRedirect::File(_, _, Target::Filename(target)) => {
                let target = self.word(target);
                self.writes(&target);
            }
            IoRedirect::File(_, _, Target::Duplicate(target)) => {
                let target = self.word(target);
                if !target.text.chars().all(|c| c.is_ascii_digit() || c == '-') {
                    return Some((target, false));
                }
            }
            IoRedirect::HereString(_, string) => {
                self.input = Some(self.word(string).visible() + "\n");
            }
        }
        None
    }
}
