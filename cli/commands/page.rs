//! Building, opening and watching the page.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forewarn_core::{Checkout, Environment, View};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::page::{self, Page};
use crate::ui::{Lines, Render};
use crate::{Outcome, export};

const POLL: Duration = Duration::from_millis(500);

/// Show every decision on one page, in a browser
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn page
  forewarn page --out decisions.html
  forewarn page watch")]
pub struct Args {
    /// Only write the page, to FILE or with - to standard output, leaving out private decisions
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open the page that was built last
    #[command(after_help = "Example:\n  BROWSER=firefox forewarn page open")]
    Open,
    /// Keep the page up to date until interrupted; the open page updates itself
    #[command(after_help = "Example:\n  forewarn page watch")]
    Watch {
        /// Do not start a browser
        #[arg(long)]
        no_open: bool,
    },
}

/// Where the page is.
#[derive(Serialize, JsonSchema)]
pub struct Written {
    file: PathBuf,
    /// Whether a browser was started on it.
    opened: bool,
}

impl Render for Written {
    fn render(&self, out: &mut Lines) {
        out.line(format!(
            "{} {}",
            if self.opened { "Opened" } else { "Wrote" },
            self.file.display()
        ));
    }
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    ["page", "page open", "page watch"].map(|name| (name, schemars::schema_for!(Written))).into()
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    run_with(args.out.as_deref(), args.command.as_ref(), context)
}

pub fn run_with(
    out: Option<&Path>,
    command: Option<&Command>,
    context: &Context,
) -> Result<Outcome, Failure> {
    match command {
        None => build(out, context),
        Some(_) if out.is_some() => Err(out_with_a_subcommand()),
        Some(Command::Open) => open(context),
        Some(Command::Watch { no_open }) => watch(!no_open, context),
    }
}

pub fn out_with_a_subcommand() -> Failure {
    Failure::new("--out goes with no subcommand")
        .with_hint("run `forewarn page --out FILE` on its own")
}

fn build(out: Option<&Path>, context: &Context) -> Result<Outcome, Failure> {
    let Some(out) = out else {
        let checkout = context.checkout()?;
        let file = keep(&checkout, &html(&checkout, None, context)?)?;
        return show(file, true, context);
    };
    let checkout = context.checkout_viewed(View::PUBLIC)?;
    if out == "-" || out == "/dev/stdout" {
        context.ui.print_document(&html(&checkout, None, context)?)?;
        return Ok(Outcome::Done);
    }
    let file = export::write(context, out, html(&checkout, None, context)?.as_bytes())?;
    show(file, false, context)
}

fn open(context: &Context) -> Result<Outcome, Failure> {
    let pages = places(&context.checkout()?).into_iter();
    let built = pages.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
    let unbuilt = || Failure::new("no page has been built here").with_hint("run `forewarn page`");
    show(built.max().ok_or_else(unbuilt)?.1, true, context)
}

fn watch(open: bool, context: &Context) -> Result<Outcome, Failure> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&is_interrupted)).map_err(Failure::new)?;
    }
    let mut shown = None;
    refresh(&mut shown, open, context)?;
    let mut last_cause = None;
    while !is_interrupted.load(Ordering::Relaxed) {
        std::thread::sleep(POLL);
        // A repository is unreadable for moments, as in a rebase or a repack.
        let cause = refresh(&mut shown, false, context).err().map(|failure| failure.cause);
        if let Some(cause) = cause.as_ref().filter(|_| cause != last_cause) {
            context.ui.warn(cause);
        }
        last_cause = cause;
    }
    Ok(Outcome::Done)
}

/// Rebuilds the page unless it is still the one with the `shown` stamp.
fn refresh(shown: &mut Option<String>, open: bool, context: &Context) -> Result<(), Failure> {
    let checkout = context.checkout()?;
    let stamp = format!("{:x}", checkout.trail_stamp()?);
    if shown.as_ref() != Some(&stamp) {
        let file = keep(&checkout, &html(&checkout, Some(&stamp), context)?)?;
        let beacon = file.with_file_name(page::BEACON_FILE);
        export::replace(&beacon, page::beacon(&stamp).as_bytes())?;
        show(file, open, context)?;
        *shown = Some(stamp);
    }
    Ok(())
}

fn html(checkout: &Checkout, stamp: Option<&str>, context: &Context) -> Result<String, Failure> {
    Ok(context.ui.while_busy("Building the page", || Page::read(checkout))?.html(stamp))
}

/// Where this worktree's page is kept: in git's folder or, if that is read-only, in the user's cache.
fn places(checkout: &Checkout) -> Vec<PathBuf> {
    let name =
        format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(checkout.root()));
    let folders = [Some(checkout.state_folder()), checkout.environment().cache_folder()];
    let page_in = |folder: PathBuf| folder.join("pages").join(&name).join("index.html");
    folders.into_iter().flatten().map(page_in).collect()
}

fn keep(checkout: &Checkout, html: &str) -> Result<PathBuf, Failure> {
    let mut failure = Failure::new("there is nowhere to keep the page");
    for file in places(checkout) {
        match export::replace(&file, html.as_bytes()) {
            Ok(()) => return Ok(file),
            Err(error) => failure = error.into(),
        }
    }
    Err(failure.with_hint("name a file that can be written with `forewarn page --out FILE`"))
}

fn show(file: PathBuf, open: bool, context: &Context) -> Result<Outcome, Failure> {
    let opened = open && start_browser(&file, &context.environment);
    if open && !opened {
        context.ui.warn("no browser could be started; open the file yourself, or set BROWSER");
    }
    context.ui.show(&Written { file, opened })?;
    Ok(Outcome::Done)
}

fn start_browser(file: &Path, environment: &Environment) -> bool {
    let customary = match std::env::consts::OS {
        "macos" => Some("open"),
        "windows" => Some("explorer"),
        // With no display, xdg-open would fail unseen or start a browser in this terminal.
        _ => ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .find_map(|name| environment.var(name))
            .and(Some("xdg-open")),
    };
    let words = environment.var("BROWSER").or(customary).map(shell_words::split);
    let Some(Ok(words)) = words else { return false };
    let Some((program, options)) = words.split_first() else { return false };
    let mut browser = environment.command(program);
    browser
        .args(options)
        .arg(file)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    browser.spawn().is_ok()
}
