//! Building, opening and watching the page.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forewarn_core::{Checkout, Environment, View, digest, files};
use forewarn_formats::rule_files;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::page::{self, Links, Page};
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
    #[command(flatten)]
    out: Out,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Args)]
pub struct Out {
    /// Only write the page, to FILE or with - to standard output, leaving out private decisions
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Out {
    pub fn file(&self, has_subcommand: bool) -> Result<Option<&Path>, Failure> {
        if self.out.is_some() && has_subcommand {
            return Err(Failure::new("--out goes with no subcommand")
                .with_hint("run `forewarn page --out FILE` on its own"));
        }
        Ok(self.out.as_deref())
    }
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
    run_with(args.out.file(args.command.is_some())?, args.command.as_ref(), context)
}

pub fn run_with(
    out: Option<&Path>,
    command: Option<&Command>,
    context: &Context,
) -> Result<Outcome, Failure> {
    match command {
        None => build(out, context),

        Some(Command::Open) => open(context),
        Some(Command::Watch { no_open }) => watch(!no_open, context),
    }
}

fn build(out: Option<&Path>, context: &Context) -> Result<Outcome, Failure> {
    let Some(out) = out else {
        let checkout = context.checkout()?;
        let file = keep(&checkout, &html(&checkout, Links::local(&checkout), None, context)?)?;
        return show(file, true, context);
    };
    let checkout = context.checkout_viewed(View::PUBLIC)?;
    let place = files::real_path(&context.environment.cwd.join(out));
    let links = Links::shared(&checkout, place.parent().unwrap_or(&place));
    let html = html(&checkout, links, None, context)?;
    if out == "-" || out == "/dev/stdout" {
        context.ui.print_document(&html)?;
        return Ok(Outcome::Done);
    }
    show(export::write(context, out, html.as_bytes())?, false, context)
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
    let mut shown = rebuild(&context.checkout()?, open, context)?;
    let mut notice = String::new();
    while !is_interrupted.load(Ordering::Relaxed) {
        std::thread::sleep(POLL);
        let refresh = |checkout: Checkout| {
            let is_current = stamp_of(&checkout)? == shown.stamp;
            if is_current { Ok(None) } else { rebuild(&checkout, false, context).map(Some) }
        };
        // A repository is unreadable for moments, as in a rebase or a repack.
        let latest = match context.checkout().and_then(refresh) {
            Ok(rebuilt) => {
                shown = rebuilt.unwrap_or(shown);
                String::new()
            }
            Err(Failure { cause, hint, .. }) => {
                format!("This page is out of date: {cause}; {}", hint.unwrap_or_default())
            }
        };
        if latest != notice {
            shown.signal(&latest)?;
            if !latest.is_empty() {
                context.ui.warn(&latest);
            }
            notice = latest;
        }
    }
    shown.signal("This page no longer updates itself: `forewarn page watch` has ended.")?;
    Ok(Outcome::Done)
}

/// The build that a watched page should show.
struct Build {
    file: PathBuf,
    stamp: String,
}

impl Build {
    fn signal(&self, notice: &str) -> Result<(), Failure> {
        let beacon = page::beacon(&self.stamp, notice);
        Ok(export::replace(&self.file.with_file_name(page::BEACON_FILE), beacon.as_bytes())?)
    }
}

fn stamp_of(checkout: &Checkout) -> Result<String, Failure> {
    let rules: Vec<_> =
        rule_files::all(checkout)?.into_iter().map(|one| (one.path, one.text)).collect();
    Ok(format!("{:x}", digest(&(checkout.trail_stamp()?, rules))))
}

fn rebuild(checkout: &Checkout, open: bool, context: &Context) -> Result<Build, Failure> {
    let stamp = stamp_of(checkout)?;
    let html = html(checkout, Links::local(checkout), Some(&stamp), context)?;
    let build = Build { file: keep(checkout, &html)?, stamp };
    export::replace(&build.file.with_file_name(page::UPDATE_FILE), page::update(&html).as_bytes())?;
    build.signal("")?;
    show(build.file.clone(), open, context)?;
    Ok(build)
}

fn html(
    checkout: &Checkout,
    links: Links,
    stamp: Option<&str>,
    context: &Context,
) -> Result<String, Failure> {
    Ok(context.ui.while_busy("Building the page", || Page::read(checkout, links))?.html(stamp))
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
