//! Runs a script against the page in Chromium or Firefox.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::support::TestRepo;

pub const BROWSERS: [&str; 2] = ["chromium", "firefox-esr"];
const PATIENCE: Duration = Duration::from_mins(2);
const REPORT: &str = "REPORT ";
/// What a script may use. It runs beside a frame of phone width that holds the page.
const HELPERS: &str = r##"
    const page = () => frames[0].document;
    const texts = (selector) => [...page().querySelectorAll(selector)].map((one) => one.textContent);
    const report = (value) => (window.dump ?? console.log)(`REPORT ${encodeURIComponent(JSON.stringify(value))} \n`);
    const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 50)); };
    const search = (query) => {
        Object.assign(page().querySelector("input"), { value: query }).dispatchEvent(new Event("input"));
        return texts("#found-count")[0];
    };
    const overflows = () => page().documentElement.scrollWidth > frames[0].innerWidth;
    onunhandledrejection = (event) => report(`the script failed: ${event.reason}`);
"##;
/// Firefox prints what `dump` is given, lets a file look into a frame, and stays off the network.
const FIREFOX_SETTINGS: &str = r#"
    user_pref("browser.dom.window.dump.enabled", true);
    user_pref("devtools.console.stdout.content", true);
    user_pref("security.fileuri.strict_origin_policy", false);
    user_pref("network.dns.disabled", true);
    user_pref("network.captive-portal-service.enabled", false);
    user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Browser {
    process: Child,
    console: Receiver<String>,
}

fn chromium(command: &mut Command, repo: &TestRepo, profile: &Path) {
    command.args(["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    command.args(["--disable-background-networking", "--disable-component-update"]);
    command.args(["--allow-file-access-from-files", "--enable-logging=stderr"]);
    // Chromium refuses to start as root with its sandbox.
    command.args((repo.run("id", ["-u"], b"").stdout.trim() == "0").then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", profile.display()));
}

impl Browser {
    pub fn run(program: &str, repo: &TestRepo, page: &Path, script: &str) -> Self {
        let (page, harness, profile) =
            (page.display(), repo.sibling("harness.html"), repo.sibling(program));
        let html = format!(
            "<!doctype html><meta charset=utf-8><iframe width=360 height=700 src='file://{page}'>\
             </iframe><script>{HELPERS} onload = async () => {{ {script} }};</script>"
        );
        std::fs::write(&harness, html).unwrap();
        let mut command = repo.command(program);
        if program == "chromium" {
            chromium(&mut command, repo, &profile);
        } else {
            repo.write(&format!("../{program}/user.js"), FIREFOX_SETTINGS);
            command.args(["--no-remote", "--profile"]).arg(profile);
        }
        let (reader, writer) = std::io::pipe().unwrap();
        command.arg("--headless").arg(harness).stdout(writer.try_clone().unwrap()).stderr(writer);
        let process = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
        let log = BufReader::new(reader).lines().map_while(Result::ok);
        let is_the_pages = |line: &String| {
            line.contains(REPORT)
                || line.contains(":CONSOLE")
                || line.starts_with("JavaScript error: file")
        };
        let (sender, console) = mpsc::channel();
        std::thread::spawn(move || log.filter(is_the_pages).try_for_each(|line| sender.send(line)));
        Self { process, console }
    }

    /// What the script reports next. Anything else on the console fails the test.
    pub fn report(&self) -> Value {
        let line = self.console.recv_timeout(PATIENCE).expect("the script reports");
        let (_, rest) = line.split_once(REPORT).unwrap_or_else(|| panic!("on the console: {line}"));
        let mut pieces = rest.split(' ').next().unwrap().split('%');
        let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
        for piece in pieces {
            bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
            bytes.extend(piece[2..].bytes());
        }
        serde_json::from_slice(&bytes).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
