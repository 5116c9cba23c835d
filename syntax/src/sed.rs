//! What a script of `sed`, or a substitution of `perl -p`, makes of a text.

use regex::{Regex, RegexBuilder};

/// A script that adds more than this is not followed.
const MAX_GROWTH: usize = 4 << 20;
const MAX_COMMANDS: usize = 64;

/// How a script spells its regular expressions and its replacements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `sed`.
    Basic,
    /// `sed -E`.
    Extended,
    /// `perl`.
    Perl,
}

/// The commands `s`, `a`, `i`, `c`, `d` and `{ }`, as GNU sed runs them.
#[derive(Debug)]
pub struct Sed {
    commands: Vec<Command>,
    /// A line in Perl has its end, which is left out here.
    needs_line_ends: bool,
}

#[derive(Debug)]
struct Command {
    from: Option<Address>,
    to: Option<Address>,
    is_negated: bool,
    verb: Verb,
}

#[derive(Debug)]
enum Address {
    Line(usize),
    Last,
    Matching(Regex),
}

#[derive(Debug)]
enum Verb {
    /// Of the first match or of all, by a template for [`regex::Captures::expand`].
    Substitute(Regex, String, bool),
    Append(String),
    Insert(String),
    /// With the lines to put there.
    Delete(String),
    /// It holds the commands before this position.
    Block(usize),
}

impl Sed {
    /// `None` if it does anything else, or is not valid.
    pub fn new(script: &str, dialect: Dialect) -> Option<Self> {
        let (mut script, mut open) = (Script { rest: script, dialect }, Vec::new());
        let mut commands = Vec::<Command>::new();
        loop {
            script.rest = script.rest.trim_start_matches([';', ' ', '\t', '\n']);
            if script.rest.is_empty() || commands.len() == MAX_COMMANDS {
                let names_an_end = |one: &Command| matches!(&one.verb, Verb::Substitute(regex, ..) if regex.as_str().contains("\\n"));
                let needs_line_ends = dialect == Dialect::Perl && commands.iter().any(names_an_end);
                let is_complete = script.rest.is_empty() && open.is_empty();
                return is_complete.then_some(Self { commands, needs_line_ends });
            } else if script.takes("}") {
                let (start, end): (usize, _) = (open.pop()?, commands.len());
                commands[start].verb = Verb::Block(end);
            } else {
                let command = script.command()?;
                open.extend(matches!(command.verb, Verb::Block(_)).then_some(commands.len()));
                commands.push(command);
            }
        }
    }

    /// Runs it on each line of `text`, or on the whole as one. `None` if that cannot be told.
    pub fn run(&self, text: &str, is_whole: bool) -> Option<String> {
        if self.needs_line_ends && !is_whole {
            return None;
        }
        let lines = if is_whole { vec![text] } else { text.split_terminator('\n').collect() };
        let starts_open = |command: &Command| matches!(command.from, Some(Address::Line(0)));
        let mut in_range: Vec<_> = self.commands.iter().map(starts_open).collect();
        let (mut output, limit) = (String::new(), text.len() + MAX_GROWTH);
        for (number, &line) in (1..).zip(&lines) {
            let (mut kept, mut appended, mut next) = (Some(line.to_owned()), String::new(), 0);
            while let (Some(command), Some(line)) = (self.commands.get(next), &mut kept) {
                let in_range = &mut in_range[next];
                let applies = command.selects(line, number, lines.len(), in_range);
                next += 1;
                match &command.verb {
                    Verb::Block(end) if !applies => next = *end,
                    Verb::Substitute(regex, template, all) if applies => {
                        *line = substituted(line, regex, template, *all, limit)?;
                    }
                    Verb::Append(text) if applies => appended += text,
                    Verb::Insert(text) if applies => output += text,
                    Verb::Delete(text) if applies => {
                        output += if *in_range { "" } else { text };
                        kept = None;
                    }
                    _ => {}
                }
            }
            output.extend(kept.map(|line| line + if is_whole { "" } else { "\n" }));
            output += &appended;
            if output.len() > limit {
                return None;
            }
        }
        Some(output)
    }
}

fn substituted(line: &str, regex: &Regex, template: &str, all: bool, max: usize) -> Option<String> {
    let (mut new, mut end, copies) = (String::new(), 0, template.matches('$').count());
    for groups in regex.captures_iter(line).take(if all { usize::MAX } else { 1 }) {
        let found = groups.get(0).filter(|found| new.len() + found.len() * copies <= max)?;
        new += &line[end..found.start()];
        groups.expand(template, &mut new);
        end = found.end();
    }
    Some(new + &line[end..])
}

impl Command {
    /// Whether it applies to a line. `in_range` says whether its range goes on past the last one.
    fn selects(&self, line: &str, number: usize, count: usize, in_range: &mut bool) -> bool {
        let is_at = |address: &Address| match address {
            Address::Line(own) => *own == number,
            Address::Last => number == count,
            Address::Matching(regex) => regex.is_match(line),
        };
        let is_selected = *in_range || self.from.as_ref().is_none_or(is_at);
        *in_range = is_selected
            && self.to.as_ref().is_some_and(|to| match to {
                Address::Line(last) => number < *last,
                // An expression is not tried on the line that starts the range.
                Address::Matching(_) if !*in_range => true,
                _ => !is_at(to),
            });
        is_selected != self.is_negated
    }
}

/// What is left to read of a script.
struct Script<'a> {
    rest: &'a str,
    dialect: Dialect,
}

impl<'a> Script<'a> {
    fn take(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn takes(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let taken = &self.rest[..self.rest.find(|c| !fits(c)).unwrap_or(self.rest.len())];
        self.rest = &self.rest[taken.len()..];
        taken
    }

    fn command(&mut self) -> Option<Command> {
        let is_sed = self.dialect != Dialect::Perl;
        let has_address = self.rest.starts_with(|c: char| c.is_ascii_digit() || "$/".contains(c));
        let from = if is_sed && has_address { Some(self.address()?) } else { None };
        let to = if from.is_some() && self.takes(",") { Some(self.address()?) } else { None };
        let is_negated = self.take_while(|c| c == ' ' || c == '!').contains('!');
        let verb = match self.take().filter(|&verb| is_sed || verb == 's')? {
            's' => self.substitution()?,
            'a' => Verb::Append(self.lines()),
            'i' => Verb::Insert(self.lines()),
            'c' => Verb::Delete(self.lines()),
            'd' => Verb::Delete(String::new()),
            '{' => Verb::Block(0),
            _ => return None,
        };
        Some(Command { from, to, is_negated, verb })
    }

    fn address(&mut self) -> Option<Address> {
        if self.takes("$") {
            Some(Address::Last)
        } else if self.takes("/") {
            Regex::new(&self.regex('/')?).ok().map(Address::Matching)
        } else {
            self.take_while(|c| c.is_ascii_digit()).parse().ok().map(Address::Line)
        }
    }

    fn lines(&mut self) -> String {
        self.take_while(|c| c == ' ');
        if !self.takes("\\\n") {
            self.takes("\\");
        }
        let mut text = String::new();
        while let Some(c) = self.take().filter(|&c| c != '\n') {
            text.extend(if c == '\\' { self.take().map(unescaped) } else { Some(c) });
        }
        text + "\n"
    }

    fn substitution(&mut self) -> Option<Verb> {
        let delimiter = self.take().filter(|c| !"\\\n([{<".contains(*c))?;
        let (regex, template) = (self.regex(delimiter)?, self.template(delimiter)?);
        let flags = self.take_while(char::is_alphanumeric);
        let known = if self.dialect == Dialect::Perl { "gims" } else { "giI" };
        let regex = RegexBuilder::new(&regex)
            .case_insensitive(flags.contains(['i', 'I']))
            .multi_line(flags.contains('m'))
            .dot_matches_new_line(flags.contains('s') || self.dialect != Dialect::Perl)
            .build();
        let regex = regex.ok().filter(|_| flags.chars().all(|flag| known.contains(flag)))?;
        Some(Verb::Substitute(regex, template, flags.contains('g')))
    }

    /// Up to `delimiter`, in Rust's syntax.
    fn regex(&mut self, delimiter: char) -> Option<String> {
        let (is_basic, is_perl) = (self.dialect == Dialect::Basic, self.dialect == Dialect::Perl);
        let mut regex = String::new();
        loop {
            let (is_escaped, c) = (self.takes("\\"), self.take()?);
            let is_at_start = regex.is_empty() || regex.ends_with(['(', '|']);
            let is_at_end = self.rest.starts_with(delimiter)
                || ["\\)", "\\|"].iter().any(|end| self.rest.starts_with(end));
            let is_literal = match c {
                _ if c == delimiter && !is_escaped => return (!regex.is_empty()).then_some(regex),
                _ if c == delimiter => true,
                '(' | ')' | '{' | '}' | '+' | '?' | '|' => is_escaped != is_basic,
                '<' | '>' => is_perl || !is_escaped,
                _ if is_escaped && c.is_alphanumeric() => {
                    (is_perl || "bBnsStwW".contains(c)).then_some(false)?
                }
                _ if is_escaped => true,
                '$' | '@' if is_perl && self.rest.starts_with(char::is_alphabetic) => return None,
                '[' if !is_perl => {
                    regex += &self.class()?;
                    continue;
                }
                '^' if is_basic => !is_at_start,
                '$' if is_basic => !is_at_end,
                _ => false,
            };
            let escapes = if is_literal {
                regex_syntax::is_meta_character(c)
            } else {
                is_escaped && !"(){}+?|".contains(c)
            };
            regex.extend(escapes.then_some('\\').into_iter().chain([c]));
        }
    }

    /// What follows a `[` in sed, where a backslash or another `[` stands for itself.
    fn class(&mut self) -> Option<String> {
        let mut class = String::from(if self.takes("^") { "[^" } else { "[" });
        class += if self.takes("]") { "\\]" } else { "" };
        while !self.takes("]") {
            if self.takes("[:") {
                class = class + "[:" + self.take_while(|c| c != ']');
                class.push(self.take()?);
            } else {
                let c = self.take()?;
                let is_control = c == '\\' && self.rest.starts_with(['n', 't']);
                class.extend(("\\[&~".contains(c) && !is_control).then_some('\\'));
                class.push(c);
            }
        }
        Some(class + "]")
    }

    /// Up to `delimiter`, with each group as `${1}`.
    fn template(&mut self, delimiter: char) -> Option<String> {
        let (is_perl, mut template) = (self.dialect == Dialect::Perl, String::new());
        loop {
            let group = match (self.takes("\\"), self.take()?) {
                (false, c) if c == delimiter => return Some(template),
                (false, '&') if !is_perl => '0',
                (false, '$') if is_perl && self.takes("&") => '0',
                (false, '$') if is_perl && self.takes("{") => {
                    self.take().filter(|_| self.takes("}"))?
                }
                (false, '$') if is_perl => self.take()?,
                (false, '@') if is_perl && self.rest.starts_with(char::is_alphabetic) => {
                    return None;
                }
                (true, c) if c.is_alphanumeric() && !"nt".contains(c) => c,
                (is_escaped, c) => {
                    template.extend((c == '$').then_some('$'));
                    template.push(if is_escaped { unescaped(c) } else { c });
                    continue;
                }
            };
            template.extend(['$', '{', Some(group).filter(char::is_ascii_digit)?, '}']);
        }
    }
}

/// What `c` means after a backslash.
fn unescaped(c: char) -> char {
    match c {
        'n' => '\n',
        't' => '\t',
        other => other,
    }
}
