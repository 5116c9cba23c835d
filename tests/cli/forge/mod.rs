//! The Action in a pull request: against a real Gitea, and against a stand-in for GitHub's API.

#![cfg(target_os = "linux")]

mod browser;
mod gitea;
mod github;
mod team;

use std::net::TcpListener;
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Run, TestRepo};

const PATIENCE: Duration = Duration::from_mins(2);

/// A workflow's job: the steps of `action.yml`, after a checkout as `actions/checkout` leaves it.
struct Job<'a> {
    machine: &'a TestRepo,
    clone_url: String,
    server: String,
    api: String,
    token: &'a str,
}

impl Job<'_> {
    /// `event` is the payload, and `reference` what is checked out.
    fn run(&self, name: &str, mut event: Value, reference: &str) -> Run {
        let folder = tempfile::tempdir_in(self.machine.sibling("")).unwrap();
        let job = self.machine.at(folder.path());
        job.git(["init", "--quiet", "checkout"]);
        let job = job.at(folder.path().join("checkout"));
        job.git(["remote", "add", "origin", &self.clone_url]);
        job.git(["fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*"]);
        job.git(["fetch", "--quiet", "origin", reference]);
        job.git(["checkout", "--quiet", "--detach", "FETCH_HEAD"]);

        event["repository"] = json!({"default_branch": "main"});
        job.write("../event.json", event.to_string());
        let base = event["pull_request"]["base"]["ref"].as_str().unwrap_or_default();
        let job = job
            .with_var("FOREWARN_FETCH", "1")
            .with_var("GITHUB_ACTIONS", "true")
            .with_var("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))
            .with_var("GITHUB_API_URL", &self.api)
            .with_var("GITHUB_SERVER_URL", &self.server)
            .with_var("GITHUB_REPOSITORY", "dana/shop")
            .with_var("GITHUB_EVENT_NAME", name)
            .with_var("GITHUB_EVENT_PATH", folder.path().join("event.json"))
            .with_var("GITHUB_STEP_SUMMARY", folder.path().join("summary.md"))
            .with_var("GITHUB_BASE_REF", base)
            .with_var("GITHUB_REF_TYPE", "branch")
            .with_var("GITHUB_REF_NAME", if name == "pull_request" { "1/merge" } else { "main" });
        run_steps(&job, &json!({"github": {"token": self.token, "event": event}}))
    }
}

/// Returns the run of the last step. The Action's expressions are all plain paths.
fn run_steps(job: &TestRepo, context: &Value) -> Run {
    fn evaluate(text: &str, action: &Value, context: &Value) -> String {
        let Some(path) = text.strip_prefix("${{ ") else { return text.to_owned() };
        let path = path.strip_suffix(" }}").unwrap();
        if let Some(input) = path.strip_prefix("inputs.") {
            assert!(action["inputs"][input].is_object(), "there is no input {input}");
            let default = action["inputs"][input]["default"].as_str().unwrap_or_default();
            return evaluate(default, action, context);
        }
        let value = context.pointer(&format!("/{}", path.replace('.', "/")));
        value.and_then(Value::as_str).unwrap_or_default().to_owned()
    }
    let action: Value = serde_yaml::from_str(include_str!("../../../action.yml")).unwrap();
    let runs = action["runs"]["steps"].as_array().unwrap().iter().map(|step| {
        let job =
            step["env"].as_object().unwrap().iter().fold(job.clone(), |job, (name, value)| {
                job.with_var(name, evaluate(value.as_str().unwrap(), &action, context))
            });
        job.run("bash", ["-eo", "pipefail", "-c", step["run"].as_str().unwrap()], b"")
    });
    runs.reduce(|earlier, later| (earlier.exits(0), later).1).unwrap()
}

/// A server that ends with the test.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// The status and the JSON of an answer; 0 if nothing answers.
fn request(machine: &TestRepo, method: &str, url: &str, body: &Value) -> (u16, Value) {
    let mut args = vec!["--silent", "--max-time", "120", "--request", method, url];
    args.extend(["--write-out", "\n%{http_code}"]);
    if !body.is_null() {
        args.extend(["--header", "Content-Type: application/json", "--data-binary", "@-"]);
    }
    let run = machine.run("curl", args, body.to_string().as_bytes());
    let (text, status) = run.stdout.rsplit_once('\n').unwrap();
    (status.parse().unwrap(), serde_json::from_str(text).unwrap_or_default())
}

#[track_caller]
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
