use std::path::PathBuf;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::mcp::Server;

/// Serve the decisions to an MCP client, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn install --mcp            register it with the hosts that are found
  forewarn install claude-desktop
  forewarn mcp --repo ~/code/shop")]
pub struct Args {
    /// The repository of calls that name none [default: `FOREWARN_REPO`, or the current one]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let mut environment = context.environment.clone();
    if let Some(repo) = args.repo.clone().or_else(|| environment.option("REPO").map(PathBuf::from))
    {
        environment.cwd.push(&repo);
        if !environment.cwd.is_dir() {
            let cause = format!("{} is not a folder", repo.display());
            return Err(Failure::new(cause).with_hint("correct --repo or FOREWARN_REPO"));
        }
    }
    Server::new(environment)?.run()?;
    Ok(Outcome::Done)
}
