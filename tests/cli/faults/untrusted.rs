//! The promises of `SECURITY.md`, held against repositories made to break them.

use std::os::unix::fs::symlink;

use forewarn_core::text::is_unprintable;
use forewarn_shims::HOSTS;
use serde_json::json;

use super::*;

const ESCAPES: &str = "\x1b[2J\u{9b}\x7f\u{202e}\u{e0041}";
const SECRET: &str = "hushhush";

fn link(repo: &TestRepo, path: &Path, target: &Path) {
    let path = repo.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

#[test]
fn no_link_leads_a_read_or_a_write_outside() {
    let outside = project();
    for line in WRITERS {
        run(&outside, &line.replace("Use ", SECRET).replace("Queue", SECRET));
    }
    let files = files_below(&outside.root);
    let ours = || files.keys().filter(|file| !file.starts_with("src"));
    // With its own folder in order, forewarn gets as far as the other files.
    let others = || ours().filter(|file| !file.starts_with(".trailstone"));
    let top = |file: &PathBuf| file.iter().take(1).collect::<PathBuf>();
    let sets: [Vec<PathBuf>; 4] = [
        ours().map(top).collect(),
        ours().cloned().collect(),
        others().map(top).collect(),
        others().cloned().collect(),
    ];
    for mut links in sets {
        links.dedup();
        let repo = project();
        for path in &links {
            link(&repo, path, &outside.root.join(path));
        }
        repo.commit_all("Link");
        for line in WRITERS.iter().chain(&["list --all", "trail --out -", "uninstall"]) {
            let answer = run(&repo, line);
            assert!(answer.status <= 2 && !answer.to_string().contains(SECRET), "{line}: {answer}");
        }
        assert!(!format!("{:?}", Agent::new(&repo).starts("startup")).contains(SECRET));
        assert!(files_below(&outside.root) == files, "{links:?}");
    }
}

#[test]
fn no_link_leads_an_export_outside() {
    let repo = project();
    let outside = repo.at(repo.sibling("outside"));
    outside.write("kept", SECRET);
    for path in ["out", "man/forewarn.1"] {
        link(&repo, path.as_ref(), &outside.root.join("kept"));
    }
    link(&repo, "folder".as_ref(), &outside.root);
    let payloads =
        shell_words::quote(concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/payloads/codex"));
    let junit = format!("conformance forewarn-codex {payloads} --scenario no-ledger --junit out");
    for line in ["trail --out out", "man --out man", "man --out folder/new", &junit] {
        assert!(run(&repo, line).exits(2).stderr.contains("is a link that leads out"), "{line}");
    }
    assert_eq!(files_below(&outside.root), [("kept".into(), SECRET.into())].into());
    run(&repo, "man --out ../outside").exits(0);
}

#[test]
fn no_path_in_a_record_or_a_setting_leads_outside() {
    let repo = project();
    let outside = repo.at(repo.sibling("outside"));
    let folder = outside.root.display();
    outside.write("0001-a.md", format!("# {SECRET}\n\n[!DECISION] {SECRET}\n"));
    outside.write(SECRET, "");
    let paths = format!("[../outside, src/../../outside, '..\\outside', {folder}]");
    repo.write(SETTINGS, format!("sources: [adr]\nadr_folders: {paths}\n"));
    repo.write(".adr-dir", "../outside");
    repo.write(".log4brains.yml", format!("project:\n  adrFolder: {folder}\n"));
    let old = format!("- id: a\n  at: 2020-01-01\n  decision: JWT\n  scope: {paths}\n");
    repo.write(LEDGER, old + "- id: b\n  at: 2026-01-01\n  decision: cookie\n  supersedes: a\n");
    let entry = |file: &str| format!("## 2026-01-01 - a\n\n- session-file: {file}/0001-a.md\n\n");
    repo.write("trail/log.md", entry("../outside") + &entry(&folder.to_string()));
    repo.commit_all("Point outside");
    for line in READERS.iter().chain(&EXPORTS).chain(&["journal markers", "journal transcripts"]) {
        let answer = run(&repo, line);
        assert!(answer.status < 2 && !answer.to_string().contains(SECRET), "{line}: {answer}");
    }
}

/// Every name and text starts like an option, holds escape codes, or would run in a shell.
fn hostile() -> (TestRepo, String) {
    let repo = project();
    let file = format!("src/-$(touch made){ESCAPES}.ts");
    for path in [&file, "--output=made", &format!("docs/adr/0001-{ESCAPES}.md")] {
        repo.write(path, format!("# A{ESCAPES}\n\nStatus: {ESCAPES}\n"));
    }
    let row = |id: &str, text: &str, at: &str| {
        json!({"id": format!("--{id}{ESCAPES}"), "decision": format!("{text}{ESCAPES}"), "at": at,
            "by": ESCAPES, "why": ESCAPES, "scope": ["src/", "--output=made", ":(glob)*"]})
    };
    let mut rows = vec![row("a", "JWT", "2020-01-01")];
    repo.write(LEDGER, serde_yaml::to_string(&rows).unwrap());
    repo.write(SETTINGS, "default_branch: --output=made\nremote: --upload-pack=touch made\n");
    repo.as_author(&format!("A{ESCAPES}")).commit_all(&format!("A{ESCAPES}\n\nGoal: {ESCAPES}"));
    rows.push(row("b", "cookie", "2026-01-01T06:00:00Z"));
    rows[1]["supersedes"] = rows[0]["id"].clone();
    repo.write(LEDGER, serde_yaml::to_string(&rows).unwrap());
    repo.commit_all(ESCAPES);
    repo.git(["update-ref", "refs/heads/--output=made", "HEAD"]);
    repo.git(["checkout", "--quiet", "-b", "b\u{9b}\u{202e}"]);
    (repo.cloned("clone", &[]).with_var("FOREWARN_FETCH", "1"), file)
}

#[track_caller]
fn assert_printable(what: &str, answer: &Run) {
    let said = answer.to_string();
    assert!(!said.contains(|c| c != '\n' && is_unprintable(c)), "{what}: {said:?}");
}

#[test]
fn names_and_texts_stay_text_in_every_command() {
    let (repo, file) = hostile();
    let why = format!("why {}", shell_words::quote(&file));
    let lines = READERS.into_iter().chain([&*why, "doctor"]);
    let lines = lines.flat_map(|line| [line.to_owned(), format!("{line} --json")]);
    for line in lines.chain(EXPORTS.map(str::to_owned)) {
        let answer = run(&repo, &line);
        assert!(answer.status < 2, "{line}: {answer}");
        assert_printable(&line, &answer);
    }
    assert_eq!(repo.flagged(), ["--output=made", &file, "src/a.ts"]);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn names_and_texts_stay_text_in_every_shim() {
    let (repo, file) = hostile();
    for host in HOSTS.iter().map(|host| host.spec()) {
        for dialect in host.dialects {
            let (event, sample) = dialect.sample_edit;
            let payload = sample
                .replace("{{repo}}", repo.root.to_str().unwrap())
                .replace(SESSION, json!(file).to_string().trim_matches('"'));
            let answer = repo.run(host.binary, [event], payload.as_bytes());
            assert!(answer.to_string().contains("cookie"), "{}: {answer}", dialect.name);
            assert_printable(dialect.name, &answer);
        }
    }
    let notice = Agent::new(&repo).edits(&file).interrupts("cookie");
    repo.run("sh", ["-c", notice.rsplit_once("run: ").unwrap().1], b"");
    assert!(!repo.root.join("made").exists());
}

#[test]
fn private_decisions_stay_out_of_all_that_is_shared() {
    let (repo, new) = reversed();
    let repo = repo.with_var("FOREWARN_NOW", "2026-01-01T12:00:00Z");
    repo.write(SETTINGS, "session_log: true\n");
    let private = repo.record(&["reverse", &new, SECRET, "--why", SECRET, "--private"]);
    repo.forewarn(["validate", &private, LOGIN, "--note", SECRET]).exits(0);
    for line in WRITERS.iter().filter(|line| !line.starts_with("reverse")) {
        assert!(run(&repo, line).status < 2, "{line}");
    }
    let mut agent = Agent::new(&repo);
    agent.edits(SESSION).interrupts(SECRET);
    agent.thinks();
    agent.edits(SESSION);
    agent.stops();
    repo.commit_all("Share");

    let exports = EXPORTS.map(|line| run(&repo, line).stdout);
    for shared in exports.into_iter().chain([repo.git(["log", "--patch"])]) {
        assert!(!shared.is_empty() && !shared.contains(SECRET) && !shared.contains(&private));
    }
}

#[test]
fn a_link_cannot_give_the_private_ledger_a_public_name() {
    let repo = project();
    link(&repo, LEDGER.as_ref(), "private.yml".as_ref());
    repo.commit_all("Link");
    repo.write(".git/forewarn-private", "not a folder, so the rows are not carried over");
    repo.write(".trailstone/private.yml", format!("- id: a\n  decision: {SECRET}\n"));
    for line in EXPORTS {
        assert!(!run(&repo, line).stdout.contains(SECRET), "{line}");
    }
    assert!(run(&repo, "list").exits(2).stderr.contains("to private.yml"));
}

#[test]
fn a_ledger_that_only_this_checkout_could_read_takes_no_row() {
    for (path, target) in [(LEDGER, "../meta/decisions.yml"), (".trailstone", "meta")] {
        let repo = project();
        repo.write("meta/decisions.yml", "");
        link(&repo, path.as_ref(), target.as_ref());
        assert!(run(&repo, "decide Rule").exits(2).stderr.contains("behind a link"));
        assert_eq!(repo.read("meta/decisions.yml"), "");
    }
}

#[test]
fn many_links_to_one_large_record_are_refused() {
    let repo = project();
    repo.write("large.md", "x".repeat(10 << 20));
    for number in 1..=300 {
        link(&repo, format!("adr/{number:04}-a.md").as_ref(), "../large.md".as_ref());
    }
    assert!(run(&repo, "list").exits(0).stderr.contains("together is past the limit of 64 MiB"));
}

#[test]
fn no_record_gives_a_jobs_runner_a_command() {
    let repo = project().with_var("GITHUB_ACTIONS", "true");
    repo.write(LEDGER, "- id: '::error::a'\n  decision: '##[error]b'\n  scope: [src/]\n");
    for line in ["list", "list --json", "governing src/a.ts", "show error"] {
        let said = run(&repo, line).exits(0).to_string();
        assert!(said.contains("[error]b") && !said.contains("##["), "{said}");
        assert!(said.lines().all(|line| !line.trim_start().starts_with("::")), "{said}");
    }
}
