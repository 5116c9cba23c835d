//! Following a script's syntax tree, with the folder and the variables that it sets on the way.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brush_parser::ast::{self, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand};
use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};
use forewarn_core::hooks::{Action, SideEffects};

use super::syntax::{self, Documents};
use super::words::Word;

/// Scripts within scripts, as `sh -c` and `$(…)` make them.
const MAX_SCRIPT_DEPTH: usize = 8;
const MAX_COMMANDS: usize = 5_000;
const MAX_SCRIPT_FOLDERS: usize = 16;

pub(super) struct Walk {
    pub action: Action,
    /// `None` after a `cd` to somewhere unknown.
    pub folder: Option<PathBuf>,
    pub home: Option<PathBuf>,
    pub variables: HashMap<String, Word>,
    /// The last here-document of the current pipeline.
    pub document: Option<String>,
    /// Whether a folder that is not there now may be by the time of the next command.
    pub may_have_made_folders: bool,
    documents: Documents,
    depth: usize,
}

impl Walk {
    pub fn new(folder: &Path, home: Option<&Path>) -> Self {
        Self {
            action: Action::default(),
            folder: Some(folder.to_owned()),
            home: home.map(Path::to_owned),
            variables: HashMap::new(),
            document: None,
            may_have_made_folders: false,
            documents: Documents::default(),
            depth: 0,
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

    /// Follows a script that runs in a shell of its own.
    pub fn script(&mut self, script: &str) {
        let program = syntax::parse(script, &mut self.documents);
        let Some(program) = program.filter(|_| self.depth < MAX_SCRIPT_DEPTH) else {
            return self.may_also(SideEffects::Unknown);
        };
        self.depth += 1;
        self.apart(|walk| program.complete_commands.iter().for_each(|list| walk.list(list)));
        self.depth -= 1;
    }

    /// Whatever folder `step` moves to, the caller stays where it was.
    pub fn apart(&mut self, step: impl FnOnce(&mut Self)) {
        let folder = self.folder.clone();
        step(self);
        self.folder = folder;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for (_, pipeline) in list.0.iter().flat_map(|item| item.0.iter()) {
            self.document = None;
            match pipeline.seq.as_slice() {
                [alone] => self.command(alone),
                several => several.iter().for_each(|one| self.apart(|walk| walk.command(one))),
            }
        }
    }

    fn command(&mut self, command: &Command) {
        if self.action.commands.len() >= MAX_COMMANDS {
            return self.may_also(SideEffects::Unknown);
        }
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                redirects.iter().flat_map(|list| &list.0).for_each(|one| self.redirect(one));
                self.compound(compound);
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
            self.variables.insert(clause.variable_name.clone(), value);
            self.list(&clause.body.list);
        }
        self.variables.remove(&clause.variable_name);
    }

    fn simple(&mut self, command: &ast::SimpleCommand) {
        let mut words = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => self.assign(assignment),
                other => self.item(other, &mut words),
            }
        }
        words.extend(command.word_or_name.iter().flat_map(|name| self.arguments(name)));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut words);
        }
        if !words.is_empty() {
            self.run(&words);
        }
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

    fn item(&mut self, item: &Item, words: &mut Vec<Word>) {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.arguments(word)),
            Item::IoRedirect(redirect) => self.redirect(redirect),
            Item::ProcessSubstitution(_, subshell) => {
                self.apart(|walk| walk.list(&subshell.list));
                words.push(Word::unknown("<(…)"));
            }
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect) {
        match redirect {
            IoRedirect::File(_, Kind::Read, Target::Filename(file)) => {
                self.document = self.documents.take(file);
            }
            IoRedirect::File(_, Kind::Read | Kind::DuplicateInput, _)
            | IoRedirect::HereDocument(..)
            | IoRedirect::File(_, _, Target::Fd(_)) => {}
            IoRedirect::File(_, _, Target::Filename(target))
            | IoRedirect::OutputAndError(target, _) => {
                let target = self.word(target);
                self.writes(&target);
            }
            IoRedirect::File(_, _, Target::Duplicate(target)) => {
                let target = self.word(target);
                if !target.text.chars().all(|c| c.is_ascii_digit() || c == '-') {
                    self.writes(&target);
                }
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                self.apart(|walk| walk.list(&subshell.list));
            }
            IoRedirect::HereString(_, string) => self.document = Some(self.word(string).text),
        }
    }
}
