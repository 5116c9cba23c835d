mod junit;
#[path = "../../../conformance/runner/mod.rs"]
mod runner;
mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::runner::Report;
use self::runner::{Error, Host, Suite, Verdict};
use crate::context::Context;
use crate::failure::Failure;
use crate::{Outcome, export, sandbox};

/// Check a shim, written in any language, against the shared scenarios
///
/// Each scenario is played in a scratch repository. The shim gets the host's payloads on stdin,
/// and its replies are read as the host would read them. Exit status 1 if a scenario fails.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn conformance forewarn-codex conformance/payloads/codex
  forewarn conformance ./my-shim payloads/ --scenario retry --junit results.xml

docs/conformance.md describes host.yml.")]
pub struct Args {
    /// The shim: a path, or a name on the PATH
    executable: PathBuf,
    /// A folder that holds the host's payloads and a host.yml
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// Play only this scenario; may be repeated
    #[arg(long, value_name = "NAME")]
    scenario: Vec<String>,
    /// Also write the results to FILE as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Send each payload to this hook too, as a host does that runs another's config
    #[arg(long, value_name = "EXECUTABLE")]
    beside: Vec<PathBuf>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// Wait between the model's answers, for a shim that does not honour a pinned clock
    #[arg(long)]
    real_time: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let cwd = &context.environment.cwd;
    let host = Host::load(&cwd.join(&args.folder))?;
    let programs = [&args.executable].into_iter().chain(&args.beside);
    let suite = Suite {
        host: &host,
        programs: programs.map(|program| locate(cwd, program)).collect(),
        environment: &context.environment,
        timeout: Duration::from_secs(args.timeout),
        real_time: args.real_time,
    };
    let report = context.ui.while_busy("Playing the scenarios", || suite.run(&args.scenario))?;
    context.ui.show(&report)?;
    if let Some(file) = &args.junit {
        export::write(context, file, junit::document(&report).as_bytes())?;
    }
    Ok(Outcome::findings_if(report.count(Verdict::Failed) > 0))
}

/// The shim runs in a scratch repository, where a relative path would mean something else.
fn locate(cwd: &Path, program: &Path) -> PathBuf {
    if program.components().count() > 1 { cwd.join(program) } else { program.to_owned() }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let hint = match &error {
            Error::Description { .. } => {
                "docs/conformance.md describes the folder, its payloads and its host.yml".into()
            }
            Error::UnknownScenario(_) => {
                format!("choose from {}", runner::scenario_names().collect::<Vec<_>>().join(", "))
            }
            Error::Start { .. } => "name a program on the PATH, or give a path such as ./shim; \
                                    a script must be executable and start with #!"
                .into(),
            Error::Scratch(cause) => return sandbox::failure(cause),
        };
        Self::new(error).with_hint(hint)
    }
}
