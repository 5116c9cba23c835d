//! The page in a real browser. These need `chromium` on the PATH, so they run only with `--ignored`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use forewarn_core::RepoPath;
use serde_json::{Value, json};

use super::page::Watch;
use super::{CENTS, FLOATS, bet, import, say};
use crate::support::TestRepo;

const PATIENCE: Duration = Duration::from_mins(2);
const REPORT: &str = "REPORT ";
/// What a script may use. It runs beside a frame of phone width that holds the page.
const HELPERS: &str = r#"
    const page = () => frames[0].document;
    const texts = (selector) => [...page().querySelectorAll(selector)].map((one) => one.textContent);
    const report = (value) => console.log(`REPORT ${JSON.stringify(value)}`);
    const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 50)); };
    const search = (query) => {
        Object.assign(page().querySelector("input"), { value: query }).dispatchEvent(new Event("input"));
    };
    const overflows = () => page().documentElement.scrollWidth > frames[0].innerWidth;
"#;

struct Browser {
    process: Child,
    console: Receiver<String>,
}

impl Browser {
    fn run(repo: &TestRepo, page: &Path, script: &str) -> Self {
        let (page, harness) = (page.display(), repo.sibling("harness.html"));
        let html = format!(
            "<!doctype html><meta charset=utf-8><iframe width=360 height=700 src='file://{page}'>\
             </iframe><script>{HELPERS} onload = async () => {{ {script} }};</script>"
        );
        std::fs::write(&harness, html).unwrap();
        let mut command = repo.command("chromium");
        command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        command.args([
            "--disable-sync",
            "--allow-file-access-from-files",
            "--enable-logging=stderr",
        ]);
        // Chromium refuses to start as root with its sandbox.
        command.args((repo.run("id", ["-u"], b"").stdout.trim() == "0").then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", repo.sibling("profile").display())).arg(harness);
        let mut process = command.stderr(Stdio::piped()).spawn().expect("chromium is on the PATH");
        let log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (sender, console) = mpsc::channel();
        std::thread::spawn(move || {
            log.filter(|line| line.contains(":CONSOLE")).try_for_each(|line| sender.send(line))
        });
        Self { process, console }
    }

    /// What the script reports next. Anything else on the console fails the test.
    fn report(&self) -> Value {
        let line = self.console.recv_timeout(PATIENCE).expect("the script reports");
        let (_, rest) = line.split_once(REPORT).unwrap_or_else(|| panic!("on the console: {line}"));
        serde_json::from_str(rest.rsplit_once("\", source:").unwrap().0).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn ask(repo: &TestRepo, script: &str) -> Value {
    repo.forewarn(["trail", "--out", "../page.html"]).exits(0);
    Browser::run(repo, &repo.sibling("page.html"), script).report()
}

#[test]
#[ignore = "needs chromium"]
fn a_page_of_any_size_fits_a_phone_and_logs_nothing() {
    for count in [0, 10, 1000] {
        let repo = TestRepo::new();
        let long = "x".repeat(150);
        let opener =
            |n| format!("Bet {long}\n\nHypothesis: h{n}\nScope: {long}/\nAlternatives: {long}");
        import(&repo, (0..count).map(|n| opener(n).into_bytes()));
        let script = r#"
            page().querySelectorAll("details").forEach((fold) => { fold.open = true; });
            report([texts(".node").length, texts(".lanes > li").length, overflows()]);"#;
        assert_eq!(ask(&repo, script), json!([count, count, false]));
    }
}

#[test]
#[ignore = "needs chromium"]
fn markup_in_a_record_shows_as_text() {
    let markup = "</script><img src=x onerror=console.error(1)>";
    let (repo, slug) = (TestRepo::new(), "\"><img/src=x/onerror=console.error(2)>");
    let keys = ["Why", "Goal", "Scope", "Predicts", "Alternatives", "Challenges"];
    let trailers = keys.map(|key| format!("{key}: {markup}")).join("\n");
    say(&repo, &format!("{markup}\n\nHypothesis: {slug}\n{trailers}"));
    repo.forewarn(["init"]).exits(0);
    repo.decide(markup, ".");
    let script = r##"
        search("onerror");
        report([texts(".node .title"), texts("#found .title"), texts("img").length]);"##;
    assert_eq!(ask(&repo, script), json!([[markup, markup], [markup, markup], 0]));
}

#[test]
#[ignore = "needs chromium"]
fn a_search_says_what_governs_a_path_and_leads_to_the_record() {
    let repo = TestRepo::new();
    repo.commit_saying("billing/tax.rs", "", FLOATS);
    repo.commit_saying("billing/money.rs", "", &format!("{CENTS}\nSupersedes: float-prices"));
    import(&repo, (0..40).map(|n| format!("Other\n\nDecision: d{n}").into_bytes()));
    let script = r##"
        page().body.dispatchEvent(new KeyboardEvent("keydown", { key: "/", bubbles: true }));
        const focused = page().activeElement.id;
        search("./billing/tax.rs");
        page().querySelector("#found a").click();
        await until(() => page().activeElement.matches("summary"));
        const reached = page().activeElement.parentElement;
        const isShown = reached.querySelector("dl").checkVisibility();
        report([focused, texts("#found-count, #found h3, #found a"), reached.id, isShown]);"##;
    let found = [
        "1 decision governs ./billing/tax.rs, which is flagged",
        "Governs it 1",
        "Keep prices as integer cents",
        "Covers it, but does not bind 1",
        "Keep prices as floats",
    ];
    assert_eq!(ask(&repo, script), json!(["query", found, "trailers-integer-cents", true]));
}

#[test]
#[ignore = "needs chromium"]
fn the_search_matches_scopes_as_the_engine_does() {
    let scopes = ". src src/ ./src/a.rs src/* src/** src/**/*.rs **/*.rs *.rs **/.env src/?.rs \
                  src/[ab].rs src/[!a].rs src/[z-a].rs {src,lib/{x,y}}/*.{rs,c} src/@(a|b).rs \
                  src/+(a|b).rs src/!(a).rs src/,!src/a.rs app/[id]/** app/[id]/page.tsx c++/*.c \
                  src/*/ **/x/ src/**/";
    let paths = "a.rs .env src/a.rs src/b.rs src/ab.rs src/éa.rs src/.a.rs src/deep/a.rs src/.git2/a.rs \
                 src2/a.rs src/.env lib/x/a.c lib/z/a.c app/[id]/page.tsx app/i/page.tsx c++/a.c";
    let repo = TestRepo::new();
    repo.commit("app/[id]/page.tsx", "");
    let opener = |(n, scope)| format!("{scope}\n\nDecision: d{n}\nScope: {scope}").into_bytes();
    import(&repo, scopes.split_whitespace().enumerate().map(opener));

    let (paths, checkout) = (paths.split_whitespace().collect::<Vec<_>>(), repo.checkout());
    let script = format!(
        r##"report({paths:?}.map((path) => {{
            search(path);
            const isGoverned = texts("#found h3")[0].startsWith("Governs it");
            return isGoverned ? texts("#found > :first-child a").sort() : [];
        }}));"##
    );
    let found = ask(&repo, &script);
    for (position, path) in paths.into_iter().enumerate() {
        let decisions = checkout.decision_set().unwrap().decisions.iter();
        let covering = decisions.filter(|one| one.scope.covers(&RepoPath::new(path)));
        let mut expected: Vec<_> = covering.map(|one| &one.text).collect();
        expected.sort();
        assert_eq!(found[position], json!(expected), "{path}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_watched_page_reloads_and_keeps_its_search() {
    let repo = TestRepo::new();
    bet(&repo, "first");
    let mut watch = Watch::start(&repo);
    let script = r##"
        search("bet");
        report(texts("#found a"));
        await until(() => texts("#found a").length > 1);
        report(texts("#found a"));"##;
    let browser = Browser::run(&repo, &watch.built(), script);
    assert_eq!(browser.report(), json!(["Bet on first"]));
    bet(&repo, "second");
    assert_eq!(browser.report(), json!(["Bet on second", "Bet on first"]));
}
