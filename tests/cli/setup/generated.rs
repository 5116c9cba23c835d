//! The docs that are made from the code. `FOREWARN_UPDATE=1 cargo test` refreshes them.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use forewarn_core::Environment;
use forewarn_core::hooks::{Batches, Channel};
use forewarn_shims::{Dialect, Evidence, HOSTS, HostSpec, Mcp};

use crate::support::TestRepo;

const NOTE: &str = "<!-- Generated. Refresh it with `FOREWARN_UPDATE=1 cargo test --test cli`. -->";

fn in_source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub fn assert_current(path: &str, expected: &str) {
    let file = in_source(path);
    if Environment::of_process().var("FOREWARN_UPDATE") == Some("1") {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, expected).unwrap();
    }
    let is_current = fs::read_to_string(file).is_ok_and(|found| found == expected);
    assert!(is_current, "{path} is out of date; run `FOREWARN_UPDATE=1 cargo test --test cli`");
}

/// Each command's words and its `--help`, parents first.
pub fn help_pages() -> Vec<(Vec<String>, String)> {
    fn visit(repo: &TestRepo, words: &[String], pages: &mut Vec<(Vec<String>, String)>) {
        let help =
            repo.forewarn(words[1..].iter().map(String::as_str).chain(["--help"])).exits(0).stdout;
        pages.push((words.to_owned(), help.clone()));
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .take_while(|line| !["Arguments:", "Options:", "Global options:"].contains(line));
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        for name in names.filter(|name| !["", "help"].contains(name)) {
            visit(repo, &[words, &[name.to_owned()]].concat(), pages);
        }
    }
    let mut pages = Vec::new();
    visit(&TestRepo::new(), &["forewarn".to_owned()], &mut pages);
    pages
}

/// The global options are shown once, with the top command.
fn without_global_options(help: &str) -> String {
    let mut is_global = false;
    let lines = help.lines().filter(|line| {
        if line.starts_with(|c: char| !c.is_whitespace()) {
            is_global = *line == "Global options:";
        }
        !is_global
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_command_reference_is_current() {
    let mut page = format!(
        "# Commands\n\n{NOTE}\n\nThe global options of `forewarn` work with every command.\n"
    );
    for (words, help) in help_pages() {
        let level = "#".repeat(words.len().max(2));
        let help = if words.len() > 1 { without_global_options(&help) } else { help };
        let help = help.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        write!(page, "\n{level} {}\n\n```text\n{help}\n```\n", words.join(" ")).unwrap();
    }
    assert_current("docs/commands.md", &page);
}

#[test]
fn the_published_schemas_are_current() {
    let repo = TestRepo::new();
    for name in ["ledger", "settings", "hook-event", "hook-response"] {
        let schema = repo.forewarn(["schema", name]).exits(0).stdout;
        assert_current(&format!("docs/schemas/{name}.json"), &schema);
    }
}

/// A package can only hold files from its own folder.
#[test]
fn the_engines_copy_of_the_licence_is_current() {
    assert_current("core/LICENSE", &fs::read_to_string(in_source("LICENSE")).unwrap());
}

type Cell<'a> = &'a dyn Fn(&HostSpec, &Dialect) -> String;

fn title(host: &HostSpec, dialect: &Dialect) -> String {
    if host.dialects.len() > 1 {
        format!("{}, {} hooks", host.title, dialect.name)
    } else {
        host.title.to_owned()
    }
}

/// A row for each dialect.
fn table(columns: &[(&str, Cell<'_>)]) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let titles = ["host"].into_iter().chain(columns.iter().map(|(title, _)| *title));
    let mut table =
        row(titles.map(str::to_owned).collect()) + &row(vec!["---".into(); columns.len() + 1]);
    for host in HOSTS.iter().map(|host| host.spec()) {
        for dialect in host.dialects {
            table += &row([title(host, dialect)]
                .into_iter()
                .chain(columns.iter().map(|(_, cell)| cell(host, dialect)))
                .collect());
        }
    }
    table
}

fn batch_table() -> String {
    table(&[
        ("longest notice", &|_, dialect| format!("{} bytes", dialect.capabilities.max_bytes)),
        ("parallel calls are held until", &|_, dialect| {
            String::from(match dialect.capabilities.batches {
                Batches::Marked => "the host ends the batch",
                Batches::SharedId => "the batch's stamp changes",
                Batches::MarkedIfSent => "the host ends the batch, once that hook is approved",
                Batches::Unmarked => "a refused call is repeated",
            })
        }),
    ])
}

fn channel_table() -> String {
    let has = |channels: &'static [Channel]| {
        move |_: &HostSpec, dialect: &Dialect| {
            String::from(if channels.iter().any(|&one| dialect.capabilities.has(one)) {
                "yes"
            } else {
                "no"
            })
        }
    };
    table(&[
        ("session start", &has(&[Channel::Start])),
        ("subagent start", &has(&[Channel::SubagentStart])),
        ("prompt", &has(&[Channel::Prompt])),
        ("with a tool's result", &has(&[Channel::BeforeTool, Channel::AfterTool])),
        ("before an edit lands", &has(&[Channel::Interrupt])),
        ("ask the user", &has(&[Channel::Ask])),
        ("end of turn", &has(&[Channel::TurnEnd])),
    ])
}

fn is_first(host: &HostSpec, dialect: &Dialect) -> bool {
    host.dialects[0].name == dialect.name
}

fn file_table() -> String {
    let server = |host: &HostSpec, dialect: &Dialect, path: fn(Mcp) -> String| {
        let mcp = host.mcp.filter(|_| is_first(host, dialect));
        mcp.map_or_else(|| "by hand".to_owned(), |mcp| format!("`{}`", path(mcp)))
    };
    table(&[
        ("`forewarn install …`", &|host, dialect| {
            format!("`{}`", if is_first(host, dialect) { host.name } else { dialect.name })
        }),
        ("hooks", &|_, dialect| format!("`{}`", dialect.project.path)),
        ("hooks, `--user`", &|_, dialect| format!("`~/{}`", dialect.user.path)),
        ("`--mcp`", &|host, dialect| server(host, dialect, |mcp| mcp.project.to_owned())),
        ("`--mcp --user`", &|host, dialect| server(host, dialect, |mcp| format!("~/{}", mcp.user))),
    ])
}

fn variable_table() -> String {
    fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
        names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    }
    table(&[
        ("moves its config", &|host, _| quoted(host.moved_by.map(|(name, _)| name))),
        ("marks an agent's shell", &|host, _| quoted(host.shell_marks.iter().copied())),
        ("holds the session's id", &|host, _| quoted(host.session_variable)),
    ])
}

#[test]
fn the_table_of_hosts_is_current() {
    let page = format!(
        "# Host tables\n\n{NOTE}\n\n\
         These tables come from what each host declares in `shims/hosts/`. [Notices](notices.md) says what an\n\
         agent is told, and [How hosts differ](hosts.md) has the rest.\n\n\
         ## When an agent can be told\n\n{}\n\
         ## Batches and sizes\n\n{}\n\
         ## Files\n\n{}\n\
         ## Variables\n\n{}",
        channel_table(),
        batch_table(),
        file_table(),
        variable_table(),
    );
    assert_current("docs/internals/host-tables.md", &page);
}

#[test]
fn the_manual_says_which_hosts_were_run() {
    let page = fs::read_to_string(in_source("docs/internals/tested.md")).unwrap();
    for host in HOSTS.iter().map(|host| host.spec()) {
        for dialect in host.dialects {
            let version = match dialect.evidence {
                Evidence::Run(version) => version,
                Evidence::Read => "not run",
            };
            let row = format!("| {} | {version} |", title(host, dialect));
            assert!(page.contains(&row), "docs/internals/tested.md lacks the row {row}");
        }
    }
}
