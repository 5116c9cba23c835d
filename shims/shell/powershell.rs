//! PowerShell's plain statements: redirects, the cmdlets for files, and calls of other programs.

use forewarn_core::hooks::{Change, SideEffects};

use super::programs::is_among;
use super::walk::{BYTES_PER_STEP, STEPS_PER_WORD, Sink, Walk};
use super::words::{Certainty, Word};

/// The parameters that take a value, of the cmdlets below.
const VALUED: &str = "path literalpath filepath value inputobject destination newname name itemtype \
    type encoding erroraction ea filter include exclude width totalcount head tail";
const HARMLESS: &str = "else elseif if dir gci get-childitem get-command get-item get-location \
    format-list format-table measure-object out-null out-string select select-object select-string \
    sls sort sort-object test-path where where-object write-host";

enum Token {
    Word {
        word: Word,
        is_quoted: bool,
    },
    /// `>` or `>>`, and whether it is of standard output.
    Redirect {
        appends: bool,
        is_output: bool,
    },
    Pipe,
    End,
}

/// A cmdlet's arguments.
#[derive(Default)]
struct Parameters {
    named: Vec<(String, Vec<Word>)>,
    /// Each is a list, as commas make one.
    positional: Vec<Vec<Word>>,
}

impl Parameters {
    fn new(words: &[Word]) -> Self {
        let mut lists: Vec<Vec<Word>> = Vec::new();
        let mut goes_on = false;
        for word in words {
            match lists.last_mut() {
                Some(_) if word.text == "," => goes_on = true,
                Some(list) if std::mem::take(&mut goes_on) => list.push(word.clone()),
                _ => lists.push(vec![word.clone()]),
            }
        }
        let (mut sorted, mut lists) = (Self::default(), lists.into_iter());
        while let Some(list) = lists.next() {
            let name = list[0].text.strip_prefix('-').map(str::to_lowercase);
            match name.filter(|name| name.chars().all(|c| c.is_ascii_alphabetic() || c == ':')) {
                Some(name) => {
                    let name = name.trim_end_matches(':');
                    // Any start of a parameter's name will do.
                    let known = VALUED.split_whitespace().find(|known| *known == name);
                    let known = known.or(VALUED
                        .split_whitespace()
                        .find(|known| name.len() > 2 && known.starts_with(name)));
                    let value = known.and_then(|_| lists.next()).unwrap_or_default();
                    sorted.named.push((known.unwrap_or(name).to_owned(), value));
                }
                None => sorted.positional.push(list),
            }
        }
        sorted.positional.reverse();
        sorted
    }

    fn named(&self, names: &str) -> Option<&[Word]> {
        self.named.iter().find(|(name, _)| is_among(name, names)).map(|(_, value)| &value[..])
    }

    /// The value under one of `names`, or else the next by position.
    fn take(&mut self, names: &str) -> Vec<Word> {
        self.named(names)
            .map(<[Word]>::to_vec)
            .or_else(|| self.positional.pop())
            .unwrap_or_default()
    }

    fn take_paths(&mut self, names: &str) -> Vec<Word> {
        let expands = self.named("literalpath").is_none();
        self.take(names).iter().map(|word| as_path(word, expands)).collect()
    }
}

/// Cmdlets expand wildcards themselves, so quotes do not stop them.
fn as_path(word: &Word, expands: bool) -> Word {
    let text = word.text.replace('\\', "/");
    match word.certainty {
        Certainty::Unknown => Word::unknown(&text),
        _ if expands => Word::unquoted(&text),
        _ => Word::literal(&text),
    }
}

fn lines_of(words: &[Word]) -> Option<String> {
    (!words.is_empty()).then(|| words.iter().map(|word| word.visible() + "\n").collect())
}

impl Walk {
    pub(super) fn powershell(&mut self, script: &str) {
        self.nested(|walk| {
            let (mut rest, mut is_piped) = (script, false);
            while !rest.is_empty() {
                if walk.statement(&mut rest, &mut is_piped).is_none() {
                    return walk.cannot_tell();
                }
            }
        });
    }

    /// Follows the command at the start of `rest`. `None` if it cannot be read.
    fn statement(&mut self, rest: &mut &str, is_piped: &mut bool) -> Option<()> {
        let target = assigned_name(rest);
        let (mut words, mut sinks, mut is_value) = (Vec::new(), Vec::<Sink>::new(), false);
        let ends_in_pipe = loop {
            match self.token(rest)? {
                Token::Word { word, is_quoted } => {
                    is_value |= words.is_empty() && is_quoted;
                    words.push(word);
                }
                Token::Redirect { appends, is_output } => {
                    let Token::Word { word, .. } = self.token(rest)? else { return None };
                    match as_path(&word, false) {
                        file if file.text.eq_ignore_ascii_case("$null") => {}
                        file if is_output => sinks.push((file, appends)),
                        file => self.writes(&file),
                    }
                }
                Token::Pipe => break true,
                // A pipe may end a line.
                Token::End if words.is_empty() && *is_piped && !rest.is_empty() => {}
                Token::End => break false,
            }
        };
        let run = |walk: &mut Self| {
            walk.redirected(sinks, |walk| match &words[..] {
                [] => {}
                [alone] if is_value => walk.print(lines_of(std::slice::from_ref(alone)).as_deref()),
                // An expression, such as `$a -replace 'b'`, unless it calls a method.
                _ if is_value => walk.print(None),
                [call, words @ ..] if call.text == "&" => walk.cmdlet(words),
                words => walk.cmdlet(words),
            });
        };
        if let Some(name) = target {
            let value = self
                .captured(run)
                .filter(|text| !ends_in_pipe && !text.contains(super::text::UNSEEN));
            match value {
                Some(text) => drop(
                    self.variables
                        .insert(name, Word::literal(text.strip_suffix('\n').unwrap_or(&text))),
                ),
                None => drop(self.variables.remove(&name)),
            }
            self.input = None;
        } else if ends_in_pipe {
            self.input = self.captured(run);
        } else {
            run(self);
            self.input = None;
        }
        *is_piped = ends_in_pipe;
        Some(())
    }

    fn cmdlet(&mut self, words: &[Word]) {
        const PATH: &str = "path literalpath filepath";
        let Some((name, arguments)) = words.split_first() else { return };
        let (name, mut given) = (name.text.to_lowercase(), Parameters::new(arguments));
        let input = self.input.clone();
        match name.as_str() {
            _ if given.named("whatif").is_some() => {}
            "set-content" | "sc" | "add-content" | "ac" | "out-file" | "tee-object" | "tee" => {
                let files = given.take_paths(PATH);
                let text = if name.ends_with("-file") || name.starts_with("tee") {
                    given.named("inputobject").and_then(lines_of)
                } else {
                    lines_of(&given.take("value"))
                };
                let appends = name.starts_with('a') || given.named("append a").is_some();
                self.pour_all(files, appends, text.or(input).as_deref());
            }
            "clear-content" | "clc" => self.pour_all(given.take_paths(PATH), false, Some("")),
            "new-item" | "ni" => {
                let kind = given.named("itemtype type").and_then(lines_of).unwrap_or_default();
                self.may_have_made_folders = true;
                if given.named("name").is_some() {
                    self.cannot_tell();
                } else if !kind.to_lowercase().starts_with('d') {
                    let text = given.named("value").and_then(lines_of);
                    self.pour_all(given.take_paths(PATH), false, text.or(input).as_deref());
                }
            }
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
                let files = given.take_paths(PATH);
                if files.is_empty() || given.named("filter include exclude").is_some() {
                    self.cannot_tell();
                } else {
                    for file in &files {
                        self.changes(file, &Change::Remove);
                    }
                }
            }
            "move-item" | "mi" | "mv" | "move" | "copy-item" | "cpi" | "cp" | "copy"
            | "rename-item" | "rni" | "ren" => {
                let (sources, mut targets) =
                    (given.take_paths(PATH), given.take_paths("destination newname"));
                match (sources.first(), targets.pop()) {
                    (Some(source), Some(mut target)) => {
                        if let Some((folder, _)) =
                            source.text.rsplit_once('/').filter(|_| name.starts_with('r'))
                        {
                            target.text = format!("{folder}/{}", target.text);
                        }
                        self.transfer(
                            &Vec::from_iter(&sources),
                            &target,
                            None,
                            !name.starts_with('c'),
                        );
                    }
                    _ => self.cannot_tell(),
                }
            }
            "get-content" | "gc" | "cat" | "type" => {
                given.take_paths(PATH).iter().for_each(|file| self.reads(file));
                self.print(None);
            }
            "set-location" | "sl" | "cd" | "push-location" | "pushd" => {
                self.change_folder(given.take_paths(PATH).first());
            }
            "pop-location" => self.folder = None,
            "write-output" | "echo" | "write" => {
                given.positional.reverse();
                self.print(lines_of(&given.positional.concat()).as_deref());
            }
            "start-job" | "start-process" => self.may_also(SideEffects::Lasting),
            name if is_among(name, HARMLESS) => self.print(None),
            _ => {
                // Outside a pattern or a text, a backslash is part of a path.
                let is_path = |word: &Word| {
                    word.text.chars().all(|c| c.is_alphanumeric() || "\\:._-*".contains(c))
                };
                let native =
                    |word: &Word| if is_path(word) { as_path(word, true) } else { word.clone() };
                return self.run(&words.iter().map(native).collect::<Vec<_>>());
            }
        }
        self.action.commands.push(words.iter().map(|word| word.text.clone()).collect());
    }

    fn pour_all(&mut self, files: Vec<Word>, appends: bool, text: Option<&str>) {
        if files.is_empty() {
            self.cannot_tell();
        }
        for file in files {
            let text = text.filter(|_| self.spend(1)).map(str::to_owned);
            self.pour(&(file, appends), text);
        }
    }

    /// Takes one token off the front of `rest`.
    fn token(&mut self, rest: &mut &str) -> Option<Token> {
        loop {
            *rest = rest.trim_start_matches([' ', '\t', '\r']);
            let stream = rest.trim_start_matches(['1', '2', '3', '4', '5', '6', '*']);
            let skipped = if let Some(comment) = rest.strip_prefix("<#") {
                Some(comment.split_once("#>")?.1)
            } else if rest.starts_with('#') {
                Some(rest.trim_start_matches(|c| c != '\n'))
            } else {
                ["`\n", "`\r\n"]
                    .iter()
                    .find_map(|end| rest.strip_prefix(end))
                    .or([">&1", ">&2"].iter().find_map(|merge| stream.strip_prefix(merge)))
            };
            if let Some(after) = skipped {
                *rest = after;
            } else if let Some(after) = stream.strip_prefix('>') {
                let is_output = rest.starts_with(['>', '1', '*']);
                *rest = after.strip_prefix('>').unwrap_or(after);
                return Some(Token::Redirect { appends: after.starts_with('>'), is_output });
            } else {
                break;
            }
        }
        self.spend(STEPS_PER_WORD).then_some(())?;
        if let Some(after) = ["&&", "||", ";", "\n"].iter().find_map(|end| rest.strip_prefix(end)) {
            *rest = after;
            return Some(Token::End);
        }
        let is_quoted = rest.starts_with(['\'', '"', '@', '$', '(']);
        let word = match rest.chars().next() {
            None => return Some(Token::End),
            Some(sign @ ('|' | ',' | '&')) => {
                *rest = &rest[1..];
                if sign == '|' {
                    return Some(Token::Pipe);
                }
                Word::literal(&sign.to_string())
            }
            Some(_) => self.powershell_word(rest)?,
        };
        Some(Token::Word { word, is_quoted })
    }

    fn powershell_word(&mut self, rest: &mut &str) -> Option<Word> {
        let mut word = Word::default();
        while let Some(first) = rest.chars().next().filter(|&c| !" \t\r\n;|,>&".contains(c)) {
            let (piece, after) = match first {
                '@' if rest[1..].starts_with(['\'', '"']) => {
                    let (quote, body) = (&rest[1..2], rest.split_once('\n')?.1);
                    let (text, after) = body.split_once(&format!("\n{quote}@"))?;
                    let text = text.trim_end_matches('\r');
                    (if quote == "'" { Word::literal(text) } else { self.expanded(text) }, after)
                }
                '\'' | '"' => {
                    let length = quoted_length(rest)?;
                    let text =
                        rest[1..length - 1].replace(&format!("{first}{first}"), &first.to_string());
                    (
                        if first == '"' { self.expanded(&text) } else { Word::literal(&text) },
                        &rest[length..],
                    )
                }
                '(' | '{' => {
                    let (group, after) = rest.split_at(group_length(rest)?);
                    self.spend(group.len() / BYTES_PER_STEP);
                    // A method, such as `[IO.File]::WriteAllText(…)`, may do anything.
                    if word.text.contains('.') && !word.text.to_lowercase().ends_with(".replace") {
                        self.may_also(SideEffects::Unknown);
                    }
                    let input = self.input.take();
                    self.captured(|walk| walk.powershell(&group[1..group.len() - 1]));
                    self.input = input;
                    (Word::unknown("$(…)"), after)
                }
                ')' | '}' => return None,
                _ => {
                    let length =
                        rest.find(|c| " \t\r\n;|,>&'\"(){}".contains(c)).unwrap_or(rest.len());
                    (self.expanded(&rest[..length]), &rest[length..])
                }
            };
            word.push(&piece);
            *rest = after;
        }
        Some(word)
    }

    /// Resolves escapes and the variables that are known.
    fn expanded(&mut self, text: &str) -> Word {
        let (mut word, mut rest) = (Word::default(), text);
        while let Some(start) = rest.find(['`', '$']) {
            word.text.push_str(&rest[..start]);
            let (sign, after) = rest[start..].split_at(1);
            if sign == "`" {
                let mut chars = after.chars();
                word.text.extend(chars.next().map(|c| match c {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                }));
                rest = chars.as_str();
                continue;
            }
            let name;
            (name, rest) = after.split_at(name_length(after));
            let lower = name.to_lowercase();
            let known = match lower.as_str() {
                "pwd" | "home" => self.variable(&lower.to_uppercase()),
                lower => self.variables.get(lower).cloned(),
            };
            let known = known.filter(|value| self.spend(value.text.len() / BYTES_PER_STEP));
            word.push(&known.unwrap_or_else(|| Word::unknown(&format!("${name}"))));
        }
        word.text.push_str(rest);
        word
    }
}

fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len())
}

/// Takes `$name =` off the front of `rest`.
fn assigned_name(rest: &mut &str) -> Option<String> {
    let after = rest.trim_start().strip_prefix('$')?;
    let (name, after) = after.split_at(name_length(after));
    *rest = after.trim_start().strip_prefix('=')?;
    Some(name.to_lowercase())
}

/// The length of the quoted text that `text` starts with, quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match *bytes.get(at)? {
            b'`' if bytes[0] == b'"' => at += 2,
            quote if quote == bytes[0] && bytes.get(at + 1) == Some(&quote) => at += 2,
            quote if quote == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of the `(…)` or `{…}` that `text` starts with.
fn group_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match *text.as_bytes().get(at)? {
            b'\'' | b'"' => at += quoted_length(&text[at..])? - 1,
            b'(' | b'{' => depth += 1,
            b')' | b'}' if depth == 1 => return Some(at + 1),
            b')' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
