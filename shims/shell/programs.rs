//! What well-known programs do with their arguments.

use std::path::{Path, PathBuf};

use forewarn_core::git::work_tree_of;
use forewarn_core::hooks::{Change, Edit, SideEffects};

use super::text;
use super::walk::Walk;
use super::words::{Certainty, Word};
use crate::patch;

/// Programs that change no file of a project, whatever their arguments.
const HARMLESS: &str = "basename cmp column comm cut date df diff dirname du egrep fgrep file \
    forewarn grep jq ls printenv ps readlink realpath rg seq stat tr type uname wc which whoami";
/// The same, and they print nothing.
const SILENT: &str =
    ": [ chmod declare exit export false local mkdir readonly rmdir set sleep test true";
const HARMLESS_IN_GIT: &str = "add blame branch cat-file commit config describe diff fetch grep log \
    ls-files ls-tree merge-base push reflog remote rev-list rev-parse shortlog show status tag \
    worktree";
const WRAPPERS: &str = "builtin command doas env exec nice nohup setsid stdbuf sudo time timeout";
const MAX_WRAPPERS: usize = 8;

pub(super) fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

/// A command's arguments, sorted as `getopt` would.
#[derive(Default)]
struct Arguments<'a> {
    /// Each short option by its letter and each long one by its name, with any value.
    options: Vec<(&'a str, Option<Word>)>,
    operands: Vec<&'a Word>,
}

impl<'a> Arguments<'a> {
    /// `valued` names the options that take a value.
    fn new(words: &'a [Word], valued: &str) -> Self {
        let (mut sorted, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut value = |name, attached: &str| match attached {
                _ if !is_among(name, valued) => None,
                "" => words.next().cloned(),
                text => Some(Word { text: text.to_owned(), ..*word }),
            };
            match word.text.strip_prefix('-') {
                None | Some("") => sorted.operands.push(word),
                Some("-") => sorted.operands.extend(words.by_ref()),
                Some(long) if long.starts_with('-') => {
                    let (name, attached) = long[1..].split_once('=').unwrap_or((&long[1..], ""));
                    sorted.options.push((name, value(name, attached)));
                }
                Some(letters) => {
                    for (at, letter) in letters.char_indices() {
                        let (name, attached) = letters[at..].split_at(letter.len_utf8());
                        sorted.options.push((name, value(name, attached)));
                        // What follows `-i` in `sed -i.bak` is a suffix, not more options.
                        if is_among(name, valued) || attached.starts_with('.') {
                            break;
                        }
                    }
                }
            }
        }
        sorted
    }

    fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_among(name, names))
    }

    fn value(&self, names: &str) -> Option<&Word> {
        self.options.iter().find(|(name, _)| is_among(name, names))?.1.as_ref()
    }
}

impl Walk {
    pub(super) fn run(&mut self, typed: &[Word]) {
        let command = unwrapped(typed);
        let inner = (command.len() < typed.len()).then_some(command);
        if typed.is_empty() {
            return;
        }
        for words in [Some(typed), inner, launched(command)].into_iter().flatten() {
            self.action.commands.push(words.iter().map(|word| word.text.clone()).collect());
        }
        let Some((program, words)) = command.split_first() else { return };
        let operands = |valued| Arguments::new(words, valued).operands;
        let has_word = |names| words.iter().any(|word| is_among(&word.text, names));
        self.may_have_made_folders |= is_among(name_of(program), "cp git install ln mkdir mv");
        let input = self.input.take();
        match name_of(program) {
            "cd" | "pushd" => self.change_folder(operands("").first().copied()),
            "popd" => self.folder = None,
            "pwd" => self.print_folder(self.folder.clone().as_deref()),
            "echo" => self.print(Some(&text::echo(words))),
            "printf" => self.print(text::printf(words).as_deref()),
            "cat" if operands("").iter().all(|word| word.text == "-") => {
                self.print(input.as_deref());
            }
            "cat" | "bat" | "nl" | "less" | "more" | "tac" => self.read_all(&operands("")),
            "head" | "tail" => self.read_all(&operands("n c lines bytes")),
            "tee" | "sponge" => {
                let appends = Arguments::new(words, "").has("a append");
                for file in operands("") {
                    let text = input.as_ref().filter(|_| self.spend(1)).cloned();
                    self.pour(&(file.clone(), appends), text);
                }
                self.print(input.as_deref());
            }
            "rm" | "unlink" => operands("").into_iter().for_each(|word| self.removes(word)),
            "touch" | "truncate" | "shred" => {
                self.write_all(&operands("d n r s t date reference size"));
            }
            "sed" | "gsed" => self.stream_editor(words, "e f expression file", true),
            "perl" | "ruby" => self.stream_editor(words, "e E", false),
            "awk" | "gawk" if has_word("inplace") => {
                let arguments = Arguments::new(words, "i f v F");
                self.write_all(
                    arguments.operands.get(usize::from(!arguments.has("f"))..).unwrap_or_default(),
                );
            }
            "ln" if operands("t S").len() == 1 => self.cannot_tell(),
            "cp" | "ln" | "install" => self.copy(words, false),
            "mv" => self.copy(words, true),
            "dd" => {
                for word in words {
                    let Some(file) = word.text.strip_prefix("of=") else { continue };
                    self.writes(&Word { text: file.to_owned(), ..*word });
                }
            }
            "uniq" => self.write_all(operands("f s w").get(1..).unwrap_or_default()),
            "sort" | "tree" => self.write_option(words, "o output"),
            name @ ("curl" | "wget") => {
                self.write_option(
                    words,
                    if name == "curl" { "o output" } else { "O output-document" },
                );
                self.cannot_tell();
            }
            name => self.run_scripted(name, words, input),
        }
        let is_detached =
            typed.first().is_some_and(|first| is_among(name_of(first), "nohup setsid"));
        if is_detached && self.action.side_effects != SideEffects::None {
            self.may_also(SideEffects::Lasting);
        }
    }

    /// Programs whose work is in a patch or a script, and all that are not known.
    fn run_scripted(&mut self, name: &str, words: &[Word], input: Option<String>) {
        let has_word = |names| words.iter().any(|word| is_among(&word.text, names));
        match name {
            "apply_patch" | "applypatch" => {
                let patch = input.or_else(|| Some(words.first()?.visible()));
                self.patch(patch::edits(&patch.unwrap_or_default()));
            }
            "patch" if has_word("--dry-run") => {}
            "patch" => self.diff(input, &Arguments::new(words, "i input p d"), "i input"),
            "git" => self.apart(|walk| walk.git(words, input)),
            "sh" | "bash" | "zsh" | "dash" => {
                let arguments = Arguments::new(words, "o");
                match (arguments.operands.first(), input) {
                    (Some(script), _) if arguments.has("c") => self.script(&script.text),
                    (None, Some(script)) if !script.contains(text::UNSEEN) => self.script(&script),
                    _ => self.cannot_tell(),
                }
            }
            "pwsh" | "powershell" => match words {
                [.., option, script] if is_among(&option.text.to_lowercase(), "-c -command") => {
                    self.powershell(&script.text);
                }
                _ => self.cannot_tell(),
            },
            "find"
                if !has_word(
                    "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls",
                ) =>
            {
                self.print(None);
            }
            name if is_among(name, HARMLESS) => self.print(None),
            name if is_among(name, SILENT) => {}
            _ => {
                // What a program such as psql is fed is as much its command as its arguments are.
                self.action
                    .commands
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.extend(input.clone()));
                self.cannot_tell();
            }
        }
    }

    fn print_folder(&mut self, folder: Option<&Path>) {
        self.print(folder.map(|folder| format!("{}\n", folder.display())).as_deref());
    }

    fn write_option(&mut self, words: &[Word], names: &str) {
        let arguments = Arguments::new(words, names);
        self.write_all(&Vec::from_iter(arguments.value(names).filter(|file| file.text != "-")));
    }

    fn read_all(&mut self, words: &[&Word]) {
        self.print(None);
        for word in words {
            self.reads(word);
        }
    }

    fn write_all(&mut self, words: &[&Word]) {
        self.print(None);
        for word in words {
            self.writes(word);
        }
    }

    pub(super) fn change_folder(&mut self, target: Option<&Word>) {
        self.folder = match target {
            None => self.home.clone(),
            Some(back) if back.text == "-" => None,
            Some(target) => {
                let may_be_made =
                    self.may_have_made_folders || self.action.side_effects != SideEffects::None;
                match self.paths(target).as_deref() {
                    Some([folder]) if may_be_made || folder.is_dir() => Some(folder.clone()),
                    _ => None,
                }
            }
        };
    }

    /// `scripts` are the options that give the script; without one it is the first operand.
    fn stream_editor(&mut self, words: &[Word], scripts: &str, only_prints: bool) {
        // perl's `-Ilib` and `-Mstrict` hold an `i` that is no option.
        let arguments = Arguments::new(words, &format!("{scripts} I M m"));
        // BSD sed takes an empty word after `-i`.
        let operands = arguments.operands.iter().filter(|word| !word.text.is_empty());
        let files: Vec<_> = operands.skip(usize::from(!arguments.has(scripts))).copied().collect();
        if !arguments.has("i in-place") || !(only_prints || arguments.has("p n")) {
            return if only_prints { self.read_all(&files) } else { self.cannot_tell() };
        }
        let given = arguments.options.iter().filter(|(name, _)| is_among(name, "e E expression"));
        let first = arguments.operands.iter().find(|word| !word.text.is_empty()).copied();
        let given = given.filter_map(|(_, script)| script.as_ref());
        let parts: Vec<_> = given.chain(first.filter(|_| !arguments.has(scripts))).collect();
        let script = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n");
        let is_unseen = parts.iter().any(|part| part.certainty == Certainty::Unknown);
        let change = if is_unseen || script.is_empty() || arguments.has("n quiet silent f file") {
            Change::Unknown
        } else {
            let (is_extended, is_whole) =
                (arguments.has("E r regexp-extended"), arguments.has("0 z null-data"));
            Change::Sed { script, is_extended, is_perl: !only_prints, is_whole }
        };
        for file in files {
            self.changes(file, &change);
        }
    }

    /// The files that `words` print one after another, if they are a plain `cat` of some.
    pub(super) fn concatenated(&mut self, words: &[Word]) -> Option<Vec<PathBuf>> {
        let (_, files) = words.split_first().filter(|(program, _)| name_of(program) == "cat")?;
        let paths =
            files.iter().map(|file| self.paths(file).filter(|_| !file.text.starts_with('-')));
        Some(paths.collect::<Option<Vec<_>>>()?.concat()).filter(|paths| !paths.is_empty())
    }

    fn copy(&mut self, words: &[Word], removes_sources: bool) {
        let arguments = Arguments::new(words, "t target-directory S suffix m mode o g");
        let mut sources = arguments.operands.clone();
        let named_folder = arguments.value("t target-directory");
        let Some(target) = named_folder.or_else(|| sources.pop()) else { return };
        let is_folder = named_folder.is_some().then_some(true);
        let is_folder = is_folder.or(arguments.has("T no-target-directory").then_some(false));
        self.transfer(&sources, target, is_folder, removes_sources);
    }

    /// Copies or moves `sources` to `target`, or into it if it is a folder.
    pub(super) fn transfer(
        &mut self,
        sources: &[&Word],
        target: &Word,
        is_folder: Option<bool>,
        removes_sources: bool,
    ) {
        let Some(place) = self.paths(target).and_then(|mut paths| paths.pop()) else {
            if removes_sources {
                self.write_all(sources);
            }
            return self.writes(target);
        };
        let is_folder = is_folder.unwrap_or_else(|| target.text.ends_with('/') || place.is_dir());
        for source in sources {
            let paths = self.paths(source);
            if paths.as_ref().is_none_or(|paths| paths.iter().any(|path| path.is_dir())) {
                self.may_also(SideEffects::Unknown);
            }
            if !is_folder && paths.as_ref().is_none_or(Vec::is_empty) {
                self.edit(place.clone(), Change::Unknown);
            }
            for from in paths.into_iter().flatten() {
                let to = if is_folder {
                    from.file_name().map(|name| place.join(name))
                } else {
                    Some(place.clone())
                };
                let change = if removes_sources { Change::MoveFrom } else { Change::CopyFrom };
                if let Some(to) = to {
                    self.edit(to, change(from));
                }
            }
        }
    }

    /// The diff is fed, or in the file of the option `named_by`, or else in the first operand.
    fn diff(&mut self, input: Option<String>, arguments: &Arguments<'_>, named_by: &str) {
        let first = arguments.operands.first().copied().filter(|word| word.text != "-");
        let (file, target) = match named_by {
            "" => (first, None),
            _ => (arguments.value(named_by).or(arguments.operands.get(1).copied()), first),
        };
        let diff = if let Some(file) = file { self.patch_in(file) } else { input };
        let mut edits = patch::diff_edits(&diff.unwrap_or_default());
        for edit in &mut edits {
            if arguments.has("R reverse") {
                edit.change = Change::Unknown;
            }
            edit.path =
                target.map_or_else(|| edit.path.clone(), |target| target.text.clone().into());
        }
        self.patch(if arguments.has("d directory") { Vec::new() } else { edits });
    }

    fn patch(&mut self, edits: Vec<Edit>) {
        let Some(folder) = self.folder.clone().filter(|_| !edits.is_empty()) else {
            return self.cannot_tell();
        };
        for Edit { path, mut change } in edits {
            if let Change::MoveFrom(from) = &mut change {
                *from = folder.join(&from);
            }
            self.edit(folder.join(path), change);
        }
    }

    fn git(&mut self, mut words: &[Word], input: Option<String>) {
        while let [option, rest @ ..] = words
            && option.text.starts_with('-')
        {
            if option.text == "-C" {
                self.change_folder(rest.first());
            }
            words = rest.get(usize::from(is_among(&option.text, "-C -c"))..).unwrap_or_default();
        }
        let Some((verb, words)) = words.split_first() else { return };
        let arguments = Arguments::new(words, "source output");
        if verb.text == "rev-parse" && words.len() == 1 && arguments.has("show-toplevel") {
            return self.print_folder(self.folder.clone().as_deref().and_then(work_tree_of));
        }
        self.write_all(&Vec::from_iter(arguments.value("output")));
        match verb.text.as_str() {
            "mv" | "rm" if arguments.has("n dry-run cached") => {}
            "apply" if arguments.has("check stat numstat cached") => {}
            "checkout" | "switch" if arguments.has("b c") && arguments.operands.len() == 1 => {}
            // Files of another commit. A folder may hold few that differ, so it is only watched.
            verb @ ("checkout" | "restore") => {
                let is_from_a_commit = if verb == "restore" {
                    arguments.has("s source")
                        && (arguments.has("W worktree") || !arguments.has("S staged"))
                } else {
                    words
                        .first()
                        .is_some_and(|first| !first.text.starts_with('-') && first.text != "HEAD")
                };
                let files = arguments.operands.iter().skip(usize::from(verb == "checkout"));
                for file in files.filter(|_| is_from_a_commit) {
                    for path in self.paths(file).into_iter().flatten().filter(|path| path.is_file())
                    {
                        self.edit(path, Change::Unknown);
                    }
                }
                self.may_also(SideEffects::Unknown);
            }
            "mv" => self.copy(words, true),
            // git expands a quoted glob itself.
            "rm" => {
                for word in arguments.operands {
                    let is_quoted_glob =
                        word.certainty == Certainty::Literal && word.text.contains('*');
                    self.removes(&if is_quoted_glob {
                        Word::unquoted(&word.text)
                    } else {
                        word.clone()
                    });
                }
            }
            "stash" if words.first().is_some_and(|word| is_among(&word.text, "list show")) => {}
            "apply" => self.diff(input, &arguments, ""),
            verb if is_among(verb, HARMLESS_IN_GIT) => {}
            _ => self.may_also(SideEffects::Unknown),
        }
    }
}

fn name_of(program: &Word) -> &str {
    let name = Path::new(&program.text).file_name().and_then(|name| name.to_str());
    name.unwrap_or_default().trim_end_matches(".exe")
}

/// The command that `sudo`, `env` and their like go on to run.
fn unwrapped(mut words: &[Word]) -> &[Word] {
    for _ in 0..MAX_WRAPPERS {
        match words.split_first() {
            Some((first, rest)) if is_among(name_of(first), WRAPPERS) => {
                words = after_options(rest, "-u -g -s -k");
            }
            _ => break,
        }
    }
    words
}

/// The command that `xargs` and its like run, with arguments or from a place that cannot be told.
fn launched(words: &[Word]) -> Option<&[Word]> {
    let (program, rest) = words.split_first()?;
    let command = match name_of(program) {
        "xargs" | "npx" | "bunx" | "uvx" => after_options(rest, "-I -d -a -E"),
        "find" => &rest[rest.iter().position(|word| word.text.starts_with("-exec"))? + 1..],
        _ => return None,
    };
    Some(unwrapped(command))
}

/// Skips options, numbers and `NAME=value`. `valued` names the options that take a word.
fn after_options<'a>(mut words: &'a [Word], valued: &str) -> &'a [Word] {
    while let [Word { text, .. }, rest @ ..] = words
        && (text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || text.contains('='))
    {
        words = rest.get(usize::from(is_among(text, valued))..).unwrap_or_default();
    }
    words
}
