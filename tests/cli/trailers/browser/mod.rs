//! The page in real browsers. These need `chromium` and `firefox-esr`, so they run only with `--ignored`.

mod driver;

use forewarn_core::RepoPath;
use serde_json::{Value, json};

use self::driver::{BROWSERS, Browser};
use super::page::Watch;
use super::{CENTS, FLOATS, bet, import, say};
use crate::support::{TestRepo, each};

/// What `script` reports on the exported page, which must be the same in both browsers.
fn ask(repo: &TestRepo, script: &str) -> Value {
    repo.forewarn(["page", "--out", "../page.html"]).exits(0);
    let [one, other] =
        BROWSERS.map(|name| Browser::run(name, repo, &repo.sibling("page.html"), script).report());
    assert_eq!(one, other);
    one
}

#[test]
#[ignore = "needs two browsers"]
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
#[ignore = "needs two browsers"]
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
#[ignore = "needs two browsers"]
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
        report([focused, texts("#found-count, #found h3, #found .title, #found .tie, #found .step code"), reached.id, isShown]);"##;
    let found = [
        "1 decision governs billing/tax.rs, which is flagged",
        "Governs it 1",
        "Keep prices as integer cents",
        "replaced Keep prices as floats",
        "forewarn validate trailers:integer-cents billing/tax.rs",
    ];
    assert_eq!(ask(&repo, script), json!(["query", found, "trailers-integer-cents", true]));
}

#[test]
#[ignore = "needs two browsers"]
fn the_search_matches_scopes_as_the_engine_does() {
    let scopes = ". src src/ ./src/a.rs src/* src/** src/**/*.rs **/*.rs *.rs **/.env src/?.rs \
                  src/[ab].rs src/[!a].rs src/[z-a].rs {src,lib/{x,y}}/*.{rs,c} src/@(a|b).rs \
                  src/+(a|b).rs src/!(a).rs src/,!src/a.rs app/[id]/** app/[id]/page.tsx c++/*.c \
                  src/*/ **/x/ src/**/";
    let paths = "a.rs .env src/a.rs src/b.rs src/ab.rs src/éa.rs src/.a.rs src/deep/a.rs src/.git2/a.rs \
                 src2/a.rs src/.env lib/x/a.c lib/z/a.c app/[id]/page.tsx app/i/page.tsx c++/a.c";
    let repo = TestRepo::new();
    // Each is a file, so that none is taken for the end of another.
    paths.split_whitespace().for_each(|path| repo.write(path, ""));
    repo.commit_all("Start");
    let opener = |(n, scope)| format!("{scope}\n\nDecision: d{n}\nScope: {scope}").into_bytes();
    import(&repo, scopes.split_whitespace().enumerate().map(opener));

    let (paths, checkout) = (paths.split_whitespace().collect::<Vec<_>>(), repo.checkout());
    let script = format!(
        r##"report({paths:?}.map((path) => {{
            search(path);
            const isGoverned = texts("#found h3")[0].startsWith("Governs it");
            return isGoverned ? texts("#found > :first-child .title").sort() : [];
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
#[ignore = "needs two browsers"]
fn a_path_gets_the_answer_of_the_governing_command() {
    let repo = TestRepo::new();
    let cart =
        "class Cart:\n    def total(self):\n        pass\n\n    def add(self):\n        pass\n";
    repo.write("src/cart.py", cart);
    repo.write("src/other.py", "# ADR-0001\n");
    repo.write("src/ui/.a.ts", "");
    repo.write("src/ui/b.ts", "");
    repo.write(".cursor/rules/ts.mdc", "---\nglobs: \"**/*.ts\"\n---\nNo any\n");
    repo.write(
        "docs/adr/0001-a.md",
        "# 1. Cited\n\n## Status\n\nAccepted\n\n## Context\n\nCI/CD\n",
    );
    repo.commit_all("Start");
    for scope in ["src/cart.py#Cart.total", "src/*.py#Cart.add", "src/", "**/*.ts"] {
        repo.decide(scope, scope);
    }
    let cases = [
        ("src/cart.py", vec!["src/cart.py#Cart.total", "src/", "src/*.py#Cart.add"]),
        ("src/cart.py#Cart", vec!["src/cart.py#Cart.total", "src/", "src/*.py#Cart.add"]),
        ("src/cart.py#Cart.total", vec!["src/cart.py#Cart.total", "src/"]),
        ("src/cart.py:6", vec!["src/", "src/*.py#Cart.add"]),
        ("src/other.py", vec!["src/", "Cited"]),
        ("src/ui", vec!["src/", "**/*.ts", ".cursor/rules/ts.mdc"]),
        ("src/ui/.a.ts", vec!["src/", ".cursor/rules/ts.mdc"]),
    ];
    for (path, expected) in &cases {
        let answer = repo.forewarn(["governing", path, "--json"]).json();
        let lists = [("decisions", "text"), ("rule_files", "path"), ("related", "text")];
        assert_eq!(&lists.map(|(list, field)| each(&answer[list], field)).concat(), expected);
    }
    let (queries, expected): (Vec<_>, Vec<_>) =
        cases.into_iter().chain([("CI/CD", vec!["Cited"])]).unzip();
    let script = format!(
        r##"report({queries:?}.map((query) => (search(query), texts("#found .title"))));"##
    );
    assert_eq!(ask(&repo, &script), json!(expected));
}

#[test]
#[ignore = "needs two browsers"]
fn a_file_is_found_however_it_is_typed_and_words_are_no_path() {
    let repo = TestRepo::new();
    for file in ["src/auth/login.ts", "src/auth/index.ts", "src/ui/index.ts"] {
        repo.commit(file, "");
    }
    repo.decide("Write in English", ".");
    repo.decide("Use a signed cookie", "src/auth/");
    let login = "2 decisions govern src/auth/login.ts";
    let cases = [
        ("login.ts", login),
        ("Login.ts:12", login),
        ("auth/login.ts", login),
        ("\"src/auth/login.ts\"", login),
        ("/home/me/src/clone/src/auth/login.ts", login),
        ("C:\\work\\repo\\src\\auth\\login.ts", login),
        (
            "/home/me/repo/src/auth/new.ts",
            "2 decisions govern src/auth/new.ts (git tracks no such file)",
        ),
        ("/etc/hosts", "Cannot tell: /etc/hosts does not seem to be in this repository"),
        ("index.ts", "2 paths end in index.ts"),
        ("zzzz", "No record mentions zzzz"),
        ("record", "No record mentions record"),
        ("\"signed cookie\"", "1 record found"),
        ("\"cookie signed\"", "No record mentions \"cookie signed\""),
    ];
    let script =
        format!("report({}.map((query) => search(query)));", json!(cases.map(|case| case.0)));
    assert_eq!(ask(&repo, &script), json!(cases.map(|case| case.1)));
}

#[test]
#[ignore = "needs two browsers"]
fn words_are_ranked_as_the_search_command_ranks_them() {
    let repo = TestRepo::new();
    let records = [
        ("Cache thumbnails", "Redis holds them. Caching is cheap."),
        ("Queue mail", "Retries go through Redis, and the cached token of ADR-0001."),
        ("Authentication", "Größe zählt. JWT認証方式 for logging in."),
        ("No HTTPS", "The proxy does auth and logs."),
    ];
    for (number, (title, body)) in (1..).zip(records) {
        let text =
            format!("# {number}. {title}\n\n## Status\n\nAccepted\n\n## Consequences\n\n{body}\n");
        repo.write(&format!("docs/adr/000{number}-a.md"), text);
    }
    repo.write("AGENTS.md", "Redis keys have a prefix.\n");
    repo.commit_all("Decide");
    let queries =
        ["redis", "caches retry", "auth", "https", "GRÖSSE größe", "認証", "logs 1", "mail token"];
    let expected = queries.map(|query| {
        let titles = each(&repo.forewarn(["search", query, "--json"]).json()["decisions"], "text");
        titles.iter().map(|one| one.replace("Rules for agents", "AGENTS.md")).collect::<Vec<_>>()
    });
    assert!(expected[0].contains(&"AGENTS.md".to_owned()));
    assert!(expected.iter().all(|titles| !titles.is_empty()));
    let script = format!(
        r##"report({}.map((query) => (search(query), texts("#found .title"))));"##,
        json!(queries)
    );
    assert_eq!(ask(&repo, &script), json!(expected));
}

#[test]
#[ignore = "needs two browsers"]
fn text_keeps_its_spacing_and_direction_and_each_replacement_has_a_line() {
    let repo = TestRepo::new();
    let [one, other] = ["One", "Other"].map(|text| repo.decide(text, "a/"));
    repo.record(&["reverse", &one, "שלום  עולם!", "--supersedes", &other, "--why", "a  b\nc"]);
    let script = r#"
        const [title, why] = [".title:not(p)", "dd.own"].map((one) => page().querySelector(one));
        title.closest("details").open = true;
        const left = (offset) => {
            const letter = page().createRange();
            letter.setStart(title.firstChild, offset);
            letter.setEnd(title.firstChild, offset + 1);
            return letter.getBoundingClientRect().left;
        };
        report([why.innerText, left(10) < left(0), texts(".replaces, .rail.to").length]);"#;
    assert_eq!(ask(&repo, script), json!(["a  b\nc", true, 2]));
}

#[test]
#[ignore = "needs two browsers"]
fn a_watched_page_keeps_what_is_typed_and_says_when_it_is_out_of_date() {
    let script = r##"
        const input = page().querySelector("input");
        input.focus();
        search("bet");
        input.setSelectionRange(1, 2);
        page().querySelector("[data-status]").open = true;
        report(texts("#found a"));
        await until(() => texts("#found a").length > 1);
        report([texts("#found a"), page().activeElement === input, input.selectionStart, texts("[open] .title")]);
        await until(() => texts("#notice")[0]);
        report(texts("#notice")[0]);
        await until(() => !texts("#notice")[0]);
        report(input.value);"##;
    for name in BROWSERS {
        let repo = TestRepo::new();
        bet(&repo, "first");
        let mut watch = Watch::start(&repo);
        let browser = Browser::run(name, &repo, &watch.built(), script);
        assert_eq!(browser.report(), json!(["Bet on first"]));
        bet(&repo, "second");
        assert_eq!(
            browser.report(),
            json!([["Bet on second", "Bet on first"], true, 1, ["Bet on first"]])
        );
        repo.write(".trailstone/decisions.yml", "- id: [\n");
        assert!(
            browser.report().as_str().unwrap().contains("out of date: .trailstone/decisions.yml")
        );
        repo.write(".trailstone/decisions.yml", "");
        assert_eq!(browser.report(), "bet");
    }
}
