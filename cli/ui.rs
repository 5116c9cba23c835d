//! The terminal. All text passes through here, so none can carry an escape code.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use forewarn_core::text::{is_unprintable, printable};
use forewarn_core::{Error, Problem};
use serde::Serialize;

use crate::failure::Failure;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();

/// A command's answer. Its text and its JSON come from the same value.
pub trait Render: Serialize {
    fn render(&self, out: &mut Lines);
}

/// Lines of output, each made printable as it is added.
#[derive(Default)]
pub struct Lines(String);

impl Lines {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.styled(PLAIN, text);
    }

    pub fn blank(&mut self) {
        self.0.push('\n');
    }

    pub fn styled(&mut self, style: Style, text: impl AsRef<str>) {
        self.spans(&[(style, text.as_ref())]);
    }

    /// One line in several styles.
    pub fn spans(&mut self, spans: &[(Style, &str)]) {
        use std::fmt::Write;
        for (style, text) in spans {
            write!(self.0, "{style}{}{style:#}", printable(text)).ok();
        }
        self.blank();
    }

    /// The same, with nothing that a job's runner takes for a command.
    fn without_commands(&self) -> Self {
        let plain = anstream::adapter::strip_str(&self.0).to_string();
        let mut lines = Self::default();
        for line in escape_workflow_commands(&plain).lines() {
            lines.spans(&[
                (PLAIN, if line.trim_start().starts_with("::") { "> " } else { "" }),
                (PLAIN, line),
            ]);
        }
        lines
    }

    /// anstream would strip the colours piece by piece, with a system call for each.
    fn write_to(&self, mut stream: impl RawStream + AsLockedWrite) -> io::Result<()> {
        if AutoStream::choice(&stream) != ColorChoice::Never {
            return AutoStream::auto(stream).write_all(self.0.as_bytes());
        }
        stream.write_all(anstream::adapter::strip_str(&self.0).to_string().as_bytes())
    }
}

#[derive(Clone, Copy)]
pub struct Ui {
    pub json: bool,
    pub with_text: bool,
    /// Whether a GitHub runner reads the output, and obeys the commands in it.
    pub is_in_a_job: bool,
}

#[expect(clippy::unused_self, reason = "commands reach the terminal only through their `Ui`")]
impl Ui {
    /// Prints an answer as text, or with `--json` as JSON.
    pub fn show(self, answer: &impl Render) -> Result<(), Failure> {
        let mut lines = Lines::default();
        if !self.json || self.with_text {
            answer.render(&mut lines);
        }
        if !self.json {
            return self.print(&lines);
        }
        self.print_to_stderr(&lines);
        self.show_json(answer)
    }

    pub fn show_json(self, value: &impl Serialize) -> Result<(), Failure> {
        let spell =
            if self.with_text { serde_json::to_string } else { serde_json::to_string_pretty };
        let json = spell(value).map_err(Failure::new)?;
        let json = if self.is_in_a_job { json.replace("##[", r"#\u0023[") } else { json };
        self.print_document(&(printable_json(&json) + "\n"))
    }

    pub fn print(self, lines: &Lines) -> Result<(), Failure> {
        written(self.write(lines, io::stdout()))
    }

    /// Prints a document that escapes its own content, such as SARIF or a man page.
    pub fn print_document(self, document: &str) -> Result<(), Failure> {
        written(io::stdout().write_all(document.as_bytes()).and_then(|()| io::stdout().flush()))
    }

    pub fn print_to_stderr(self, lines: &Lines) {
        self.write(lines, io::stderr()).ok();
    }

    fn write(self, lines: &Lines, stream: impl RawStream + AsLockedWrite) -> io::Result<()> {
        if self.is_in_a_job {
            lines.without_commands().write_to(stream)
        } else {
            lines.write_to(stream)
        }
    }

    pub fn warn(self, text: impl AsRef<str>) {
        let mut lines = Lines::default();
        lines.spans(&[(NOTABLE, "warning: "), (PLAIN, text.as_ref())]);
        self.print_to_stderr(&lines);
    }

    pub fn warn_of(self, problem: &Problem) {
        self.warn(worded(problem));
    }

    pub fn fail(self, failure: &Failure) {
        let mut lines = Lines::default();
        lines.spans(&[(BAD, "error: "), (PLAIN, &failure.cause)]);
        for detail in &failure.details {
            lines.line(format!("  {detail}"));
        }
        if let Some(hint) = &failure.hint {
            lines.spans(&[(BOLD, "hint: "), (PLAIN, hint)]);
        }
        self.print_to_stderr(&lines);
    }

    /// Runs `work`, with a spinner on a terminal once it has taken a second.
    pub fn while_busy<T>(self, doing: &'static str, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let (finished, waiting) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let still_busy =
                    |wait| waiting.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
                if still_busy(Duration::from_secs(1)) {
                    let spinner = indicatif::ProgressBar::new_spinner().with_message(doing);
                    while still_busy(Duration::from_millis(100)) {
                        spinner.tick();
                    }
                    spinner.finish_and_clear();
                }
            });
            let _dropped_at_the_end = finished;
            work()
        })
    }
}

/// A problem and its fix, as one warning.
pub fn worded(problem: &Problem) -> String {
    problem.fix.as_ref().map_or_else(|| problem.to_string(), |fix| format!("{problem}; {fix}"))
}

/// The same JSON, with `\u` escapes for the unprintable characters that JSON lets stand.
pub fn printable_json(json: &str) -> String {
    use std::fmt::Write;
    if json.is_ascii() && !json.contains('\x7f') {
        return json.to_owned();
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && is_unprintable(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                write!(escaped, "\\u{unit:04x}").ok();
            }
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// GitHub's runner obeys `##[command]` anywhere in a line of a job's output.
pub fn escape_workflow_commands(text: &str) -> String {
    text.replace("##[", "## [")
}

/// A reader that has gone away, such as `head`, is no error.
fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "standard output".as_ref())(error).into())
        }
        _ => Ok(()),
    }
}
