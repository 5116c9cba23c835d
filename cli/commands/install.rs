use forewarn_core::Error;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::setup::installer::Installer;
use crate::setup::programs;
use crate::setup::site::Site;
use crate::setup::targets::{Hooks, Target};

/// Set up the agent hooks, the push guard and the rules for agents
///
/// It starts a ledger if there is none, and has the hooks read the formats that it finds.
/// Other hooks, comments and layout are kept, and a second run changes nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn install                     the hosts that are found, for this project
  forewarn install codex --mcp         one host, with the MCP server
  forewarn install --user --dry-run    what it would change for all your repositories
  forewarn install git                 only the push guard")]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Args {
    /// What to set up [default: the hosts that are found]
    #[arg(value_name = "HOST", value_parser = Target::parser(), ignore_case = true)]
    targets: Vec<Target>,
    /// Edit your own configs, for all repositories, instead of the project's
    #[arg(long)]
    user: bool,
    /// Also register the MCP server
    #[arg(long)]
    mcp: bool,
    /// Show the changes and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Leave AGENTS.md and its like alone
    #[arg(long)]
    no_rules: bool,
    /// Leave the pre-push hook alone
    #[arg(long)]
    no_guard: bool,
    /// Take out trailstone's hooks and rules
    #[arg(long)]
    replace_trailstone: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    if args.user && args.targets.iter().any(|target| matches!(target, Target::Git)) {
        let cause = "the push guard belongs to one repository";
        return Err(
            Failure::new(cause).with_hint("run `forewarn install git` there, without --user")
        );
    }
    if args.user || Target::are_all_the_users(&args.targets) {
        return install(args, Site::user(&context.environment)?, context);
    }
    let checkout = Site::project_around(&context.environment)?.ok_or_else(|| {
        Failure::new(Error::NoRepository(context.environment.cwd.clone()))
            .with_hint("run this in a checkout, or add --user to set up all your repositories")
    })?;
    install(args, Site::Project(&checkout), context)
}

fn install(args: &Args, site: Site<'_>, context: &Context) -> Result<Outcome, Failure> {
    if !args.dry_run {
        programs::keep(&context.environment)?;
    }
    let mut installer = Installer::new(site);
    let mut hosts = Target::hooks_among(&args.targets);
    let is_for_agents = args.targets.is_empty() || !hosts.is_empty();
    if args.targets.is_empty() {
        let is_found = |one: &Hooks| {
            one.is_default() && site.uses(one.host) || !one.is_guest() && installer.has(*one)
        };
        hosts = Hooks::all().filter(is_found).collect();
    }
    if is_for_agents {
        installer.opt_in(args.dry_run);
    }
    if is_for_agents && hosts.is_empty() {
        let names: Vec<_> = Hooks::all().map(Hooks::name).collect();
        let command = site.install_command("HOST");
        installer.leave_to_do(format!(
            "No agent host was found. Run {command} with any of {}.",
            names.join(", ")
        ));
    }
    if args.replace_trailstone {
        installer.replace_trailstone();
    }
    for hooks in hosts {
        installer.add_hooks(hooks);
        if args.mcp {
            installer.add_server(hooks);
        }
    }
    if args.targets.iter().any(|target| matches!(target, Target::ClaudeDesktop)) {
        installer.add_desktop();
    }
    if !args.no_guard {
        installer.add_guard();
        installer.add_merge_driver();
    }
    if is_for_agents && !args.no_rules {
        installer.add_rules();
    }
    if is_for_agents {
        installer.offer_to_replace_trailstone();
    }
    if is_for_agents && args.user && !args.no_guard {
        installer
            .leave_to_do("In each repository, run `forewarn install git` to add the push guard.");
    }
    installer.finish(args.dry_run, context.ui)
}
