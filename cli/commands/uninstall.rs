use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::setup::installer::Installer;
use crate::setup::site::Site;
use crate::setup::targets::{Hooks, Target};

/// Take out what `install` added; the ledger stays
///
/// The git hooks and the rules for agents go with the project's last host. Outside a repository,
/// this edits your own configs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn uninstall
  forewarn uninstall cursor --dry-run
  forewarn uninstall --user")]
pub struct Args {
    /// What to take out [default: everything]
    #[arg(value_name = "HOST", value_parser = Target::parser(), ignore_case = true)]
    targets: Vec<Target>,
    /// Edit your own configs instead of the project's
    #[arg(long)]
    user: bool,
    /// Show the changes and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Leave AGENTS.md and its like alone
    #[arg(long)]
    no_rules: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let is_the_users = args.user || Target::are_all_the_users(&args.targets);
    let checkout = if is_the_users { None } else { Site::project_around(&context.environment)? };
    let site = match &checkout {
        Some(checkout) => Site::Project(checkout),
        None => Site::user(&context.environment)?,
    };
    let is_everything = args.targets.is_empty();
    let is_named = |wanted: Target| args.targets.iter().any(|one| one.name() == wanted.name());
    // Naming a host takes out all of its dialects, and naming a dialect those that share its file.
    let named = Target::hooks_among(&args.targets);
    let is_leaving = |hooks: &Hooks| {
        is_everything
            || named.iter().any(|one| one.dialect.project.path == hooks.dialect.project.path)
            || args.targets.iter().any(|one| [hooks.name(), hooks.host.name].contains(&one.name()))
    };
    let mut installer = Installer::new(site);
    let (leaving, mut staying): (Vec<_>, Vec<_>) = Hooks::all().partition(is_leaving);
    staying.retain(|hooks| installer.has(*hooks));
    let is_last =
        staying.is_empty() && (is_everything || leaving.iter().any(|one| installer.has(*one)));

    for &hooks in &leaving {
        installer.remove_server(hooks, &staying);
        installer.remove_hooks(hooks);
    }
    if is_named(Target::ClaudeDesktop) || is_everything && checkout.is_none() {
        installer.remove_desktop();
    }
    if is_last || is_named(Target::Git) {
        installer.remove_git_hooks();
    }
    if is_last && !args.no_rules {
        installer.remove_rules();
    }
    let is_left_at = |user| {
        let mut at_home = Installer::new(user);
        leaving.iter().any(|one| at_home.has(*one))
    };
    if checkout.is_some() && Site::user(&context.environment).is_ok_and(is_left_at) {
        installer.leave_to_do(
            "Your own configs still run forewarn; `forewarn uninstall --user` ends that.",
        );
    }
    installer.finish(args.dry_run, context.ui)
}
