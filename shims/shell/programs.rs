//! What well-known programs do with their arguments.

use std::path::Path;

use forewarn_core::hooks::SideEffects;

use super::walk::Walk;
use super::words::{Certainty, Word};
use crate::patch;

/// Programs that change no file of a project, whatever their arguments.
const HARMLESS: &str = ": [ basename chmod cmp column comm cut date df diff dirname du echo egrep \
    exit export false fgrep file forewarn grep jq ls mkdir printenv printf ps pwd readlink \
    realpath rg rmdir seq set sleep stat test tr tree true type uname uniq wc which whoami";
const HARMLESS_IN_GIT: &str = "add blame branch cat-file commit config describe diff fetch grep log \
    ls-files ls-tree merge-base push reflog remote rev-list rev-parse shortlog show status tag \
    worktree";
const WRAPPERS: &str = "builtin command doas env exec nice nohup sudo time timeout";
const MAX_WRAPPERS: usize = 8;

fn is_among(name: &str, names: &str) -> bool {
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
        for words in [Some(typed), inner, launched(command)].into_iter().flatten() {
            self.action.commands.push(words.iter().map(|word| word.text.clone()).collect());
        }
        let Some((program, words)) = command.split_first() else { return };
        let operands = |valued| Arguments::new(words, valued).operands;
        let has_word = |names| words.iter().any(|word| is_among(&word.text, names));
        self.may_have_made_folders |= is_among(name_of(program), "cp git install ln mkdir mv");
        match name_of(program) {
            "cd" | "pushd" => self.change_folder(operands("").first().copied()),
            "popd" => self.folder = None,
            "cat" | "bat" | "nl" | "less" | "more" | "tac" => self.read_all(&operands("")),
            "head" | "tail" => self.read_all(&operands("n c lines bytes")),
            "tee" => self.write_all(&operands("")),
            "rm" | "unlink" => operands("").into_iter().for_each(|word| self.removes(word)),
            "touch" | "truncate" => self.write_all(&operands("d r s t date reference size")),
            "sed" | "gsed" => self.stream_editor(words, "e f expression file", true),
            "perl" => self.stream_editor(words, "e E", false),
            "ln" if operands("t S").len() == 1 => self.may_also(SideEffects::Unknown),
            "cp" | "ln" | "install" => self.copy(words, false),
            "mv" => self.copy(words, true),
            "dd" => {
                for word in words {
                    let Some(file) = word.text.strip_prefix("of=") else { continue };
                    self.writes(&Word { text: file.to_owned(), ..*word });
                }
            }
            "sort" => {
                self.write_all(&Vec::from_iter(
                    Arguments::new(words, "o output").value("o output"),
                ));
            }
            "apply_patch" | "applypatch" => {
                let patch = self.document.take().or_else(|| Some(words.first()?.text.clone()));
                self.patch(patch::paths(&patch.unwrap_or_default()).collect());
            }
            "patch" if has_word("--dry-run") => {}
            "patch" => self.diff(),
            "git" => self.apart(|walk| walk.git(words)),
            "sh" | "bash" | "zsh" | "dash" => {
                let arguments = Arguments::new(words, "o");
                match arguments.operands.first().filter(|_| arguments.has("c")) {
                    Some(script) => self.script(&script.text),
                    None => self.may_also(SideEffects::Unknown),
                }
            }
            "find" if !has_word("-delete -exec -execdir -ok -fprint") => {}
            name if is_among(name, HARMLESS) => {}
            _ => {
                // What a program such as psql is fed is as much its command as its arguments are.
                let fed = self.document.take();
                self.action
                    .commands
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.extend(fed.clone()));
                self.may_also(SideEffects::Unknown);
            }
        }
    }

    fn read_all(&mut self, words: &[&Word]) {
        for word in words {
            self.reads(word);
        }
    }

    fn write_all(&mut self, words: &[&Word]) {
        for word in words {
            self.writes(word);
        }
    }

    fn change_folder(&mut self, target: Option<&Word>) {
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
        match (arguments.has("i in-place"), only_prints) {
            (true, true) => self.write_all(&files),
            (false, true) => self.read_all(&files),
            (true, false) if arguments.has("p n") => self.write_all(&files),
            (_, false) => self.may_also(SideEffects::Unknown),
        }
    }

    fn copy(&mut self, words: &[Word], removes_sources: bool) {
        let arguments = Arguments::new(words, "t target-directory S suffix m mode o g");
        let mut sources = arguments.operands.clone();
        let named_folder = arguments.value("t target-directory");
        let Some(target) = named_folder.or_else(|| sources.pop()) else { return };
        if removes_sources {
            self.write_all(&sources);
        }
        let Some(place) = self.paths(target).and_then(|mut paths| paths.pop()) else {
            return self.writes(target);
        };
        let is_folder = named_folder.is_some() || target.text.ends_with('/') || place.is_dir();
        let is_into = is_folder && !arguments.has("T no-target-directory");
        for source in sources {
            let paths = self.paths(source);
            if paths.as_ref().is_none_or(|paths| paths.iter().any(|path| path.is_dir())) {
                self.may_also(SideEffects::Unknown);
            }
            let names = paths.iter().flatten().filter_map(|path| path.file_name());
            self.action.writes.extend(names.filter(|_| is_into).map(|name| place.join(name)));
        }
        self.action.writes.extend((!is_into).then_some(place));
    }

    fn diff(&mut self) {
        let diff = self.document.take().unwrap_or_default();
        self.patch(patch::diff_paths(&diff));
    }

    fn patch(&mut self, files: Vec<&str>) {
        if files.is_empty() {
            self.may_also(SideEffects::Unknown);
        }
        for file in files {
            self.writes(&Word::literal(file));
        }
    }

    fn git(&mut self, mut words: &[Word]) {
        while let [option, rest @ ..] = words
            && option.text.starts_with('-')
        {
            if option.text == "-C" {
                self.change_folder(rest.first());
            }
            words = rest.get(usize::from(is_among(&option.text, "-C -c"))..).unwrap_or_default();
        }
        let Some((verb, words)) = words.split_first() else { return };
        let arguments = Arguments::new(words, "");
        match verb.text.as_str() {
            "mv" | "rm" if arguments.has("n dry-run cached") => {}
            "apply" if arguments.has("check stat numstat cached") => {}
            "checkout" | "switch" if arguments.has("b c") => {}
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
            "apply" => self.diff(),
            verb if is_among(verb, HARMLESS_IN_GIT) => {}
            _ => self.may_also(SideEffects::Unknown),
        }
    }
}

fn name_of(program: &Word) -> &str {
    Path::new(&program.text).file_name().and_then(|name| name.to_str()).unwrap_or_default()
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
