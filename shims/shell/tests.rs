use std::fs;
use std::path::PathBuf;

use assert_fs::TempDir;

use forewarn_core::hooks::{Change, Hunk};

use super::*;

/// What `command` does in a folder that has `src/auth/{a,b}.ts`, with paths from that folder.
fn in_project(command: &str) -> Action {
    in_language(Language::Bash, command)
}

fn in_language(language: Language, command: &str) -> Action {
    let project = TempDir::new().unwrap();
    fs::create_dir_all(project.join("src/auth")).unwrap();
    for file in ["src/auth/a.ts", "src/auth/b.ts", "src/auth/.hidden.ts"] {
        fs::write(project.join(file), "").unwrap();
    }
    let mut action = action(command, language, &project, Some(&project.join("home")));
    for paths in [&mut action.reads, &mut action.writes] {
        *paths = paths.iter().map(|path| path.strip_prefix(&project).unwrap().to_owned()).collect();
        paths.sort();
    }
    action
}

fn paths(list: &str) -> Vec<PathBuf> {
    list.split_terminator(',').map(PathBuf::from).collect()
}

#[test]
fn plain_writes_are_found() {
    for (command, written) in [
        ("echo x > a; echo y >> b 2>&1; ls &> c; ls >| d 2>/dev/null", "a,b,c,d"),
        ("cd src && sed -i 's/a/b/' auth/a.ts", "src/auth/a.ts"),
        ("(cd src; touch a); touch b", "b,src/a"),
        ("sed -i '' -e s/a/b/ -e s/c/d/ a b", "a,b"),
        ("sed -Ei.safe s/a/b/ a; sed --in-place=.old s/a/b/ b", "a,b"),
        ("perl -pi -e 's/a/b/' a", "a"),
        ("echo x | sudo tee -a 'a b' \"c d\" e\\ f", "a b,c d,e f"),
        ("cp a src/auth; cp -t src b; cp a c", "c,src/auth/a,src/b"),
        ("git -C src mv auth/a.ts web.ts", "src/auth/a.ts,src/web.ts"),
        ("rm -rf -- src/auth -x", "-x,src/auth"),
        ("sed -i s/a/b/ src/*/*.ts", "src/auth/a.ts,src/auth/b.ts"),
        ("rm src/auth/{a,b}.ts", "src/auth/a.ts,src/auth/b.ts"),
        ("cp src/auth/a.ts{,.bak}", "src/auth/a.ts.bak"),
        ("touch src/{auth/a,new}.ts", "src/auth/a.ts,src/new.ts"),
        ("all='a b'; for f in $all; do touch \"$f\"; done; tee $all.c \"$all\"", "a,a,a b,b,b.c"),
        ("git rm 'src/auth/*.ts'", "src/auth/a.ts,src/auth/b.ts"),
        ("mkdir new && cd new && touch a", "new/a"),
        ("touch 'app/[id]/page.tsx'", "app/[id]/page.tsx"),
        (
            "d=src/auth; for f in a b; do echo x > \"$d/${f}.ts\"; done",
            "src/auth/a.ts,src/auth/b.ts",
        ),
        ("if true; then A=1 timeout 5 bash -lc 'echo x > a'; fi", "a"),
        ("echo $(touch a) > ~/b", "a,home/b"),
        ("echo 99999999999>a; echo x > b", "a,b"),
        ("echo ~99999999999999999999999 ~-99999999999999999999999 > a", "a"),
        ("cat > a <<'EOF'\nrm b > c\nEOF", "a"),
        ("cd src && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\nE", "src/a"),
        ("export f=a; echo x > \"$(pwd)/$f\"; uniq a b; curl -so c x", "a,b,c"),
        ("gawk -i inplace 1 a; git diff --output=b; bash <<E\ntouch c\nE", "a,b,c"),
        (
            "git checkout old -- src/auth/a.ts src; git restore -s old src/auth/b.ts",
            "src/auth/a.ts,src/auth/b.ts",
        ),
        ("printf -- '--- a/a\\n+++ b/a\\n' > x.patch; git apply x.patch", "a,x.patch"),
        ("pwsh -Command 'echo x > src\\a'", "src/a"),
        ("cat <<E | git apply\n--- /dev/null\n+++ b/a\n@@\n+x\nE", "a"),
    ] {
        assert_eq!(in_project(command).writes, paths(written), "{command}");
    }
}

#[test]
fn what_only_looks_like_a_write_is_none() {
    for command in [
        "grep x src/auth/a.ts >&2",
        "git commit -m \"a > src/auth/b\"",
        "git commit -m \"$(cat <<'EOF'\nrm a > b\nEOF\n)\"",
        "echo 'rm src/auth/a.ts' # > a",
        "[[ a > b ]] && sed -n 1p src/auth/a.ts",
        "git rm --cached src/auth/a.ts",
        "git stash list",
    ] {
        let action = in_project(command);
        assert_eq!((action.writes, action.side_effects), (vec![], SideEffects::None), "{command}");
    }
}

#[test]
fn plain_reads_are_found() {
    for command in
        ["head -n 5 src/auth/a.ts", "sed -n '1,9p' src/auth/a.ts", "cd src; nl auth/a.ts | wc"]
    {
        assert_eq!(in_project(command).reads, paths("src/auth/a.ts"), "{command}");
    }
}

#[test]
fn what_cannot_be_told_is_not_guessed() {
    for command in [
        "node codemod.js",
        "rm \"$FILE\"",
        "cd $DIR && rm a",
        "echo 'open > a",
        "perl -Ilib -Mstrict -ne print src/auth/a.ts",
        "ln -s src/auth/a.ts",
        "rm -f src/auth/*.orig",
        "if [ -d web ]; then cd web; fi; touch a",
        "cd src/auth/*.ts; touch a",
    ] {
        let action = in_project(command);
        assert_eq!(
            (action.writes, action.side_effects),
            (vec![], SideEffects::Unknown),
            "{command}"
        );
    }
    assert_eq!(in_project("git stash pop && npm test").side_effects, SideEffects::Unknown);
}

#[test]
fn a_wrapped_command_is_also_listed_bare() {
    for wrapper in ["sudo -u root", "env A=1 nice -n 5", "ls | xargs -n 1", "find . -exec"] {
        let commands = in_project(&format!("{wrapper} rm -rf build")).commands;
        assert_eq!(commands.last().unwrap(), &["rm", "-rf", "build"], "{wrapper}");
    }
}

#[test]
fn a_huge_here_document_does_not_hide_its_target() {
    let command = format!("cat > a <<'EOF'\n{}EOF\nrm b", "${x} ((( \n".repeat(200_000));
    assert_eq!(in_project(&command).writes, paths("a,b"));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nestings = [
        ("$(", ")"),
        ("( ", " )"),
        ("${a:-", "}"),
        ("if ", "; then :; fi"),
        ("{ ", "; }"),
        ("a[", "]"),
        ("a=(", ")"),
        ("@(", ")"),
        ("$((", "))"),
        ("a[\"]\"", "]=1"),
    ];
    for (open, close) in nestings {
        for depth in [499, 100_000] {
            let command = format!("{}true{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(in_project(&command).writes, paths(""));
        }
    }
}

#[test]
fn any_jumble_of_shell_syntax_gives_absolute_paths() {
    let pieces = "rm|cd|sed -i|mv|cp -t|git -C|sh -c|for f in|do|done|if|then|fi|case|esac|a|é|-é|*|[|]|~|\
                  $f|f=|${|$(|$((|(|)|{|}|`|'|\"|\\|>|>&|<<|<<-|<<<|<(|E|@|,|-Path|Set-Content|printf|echo|%|s/|;|&|#| | | |\n|\t";
    let pieces: Vec<_> = pieces.split('|').chain(["|"]).collect();
    let (mut random, folder) = (fastrand::Rng::with_seed(7), TempDir::new().unwrap());
    for _ in 0..2_000 {
        let command: String =
            (0..random.usize(1..14)).filter_map(|_| random.choice(&pieces).copied()).collect();
        for language in [Language::Bash, Language::PowerShell] {
            // Not through `action`, whose thread would hide a panic.
            let mut walk = Walk::new(&folder, None);
            if language == Language::Bash {
                walk.script(&command);
            } else {
                walk.powershell(&command);
            }
            assert!(walk.action.writes.iter().all(|path| path.is_absolute()), "{command:?}");
        }
    }
}

#[test]
fn the_text_of_a_here_document_is_never_code() {
    for command in [
        "cat <<'' > a\nrm b\n\n",
        "cat <<\x0c > a\nrm b\n\x0c\n",
        "cat <<E >a $(echo)\nrm b\nE\n",
        "cat <<-\"E F\" >a\n\trm b\n\tE F",
        "cat <<A <<\\B >a # <<C\nrm b\nA\nrm c\nB\n",
        "cat >a <<E\r\nrm b\r\nE\r\n",
        "git commit -m \"$(cat <<'E'\nit's \"done; rm b\nE\n)\" && touch a",
        "echo \"$(touch a; cat <<E\n) rm b\nE\n)\"",
        "sh -c 'cat <<E >a\nrm b\nE'",
        "echo $((1 << 2)) '<<E' \"<<E\" $'\\'<<E' <<<E\ntouch a",
    ] {
        assert_eq!(in_project(command).writes, paths("a"), "{command:?}");
    }
}

#[test]
fn a_here_document_that_cannot_be_followed_makes_the_command_a_script() {
    for command in [
        "cat <<E >a\nrm b",
        "<<E$[\t\t",
        "cat <<'' $(",
        "cat <<E $(x\n)\nE\n",
        "cat <\\\n<E\nrm b\nE",
    ] {
        let action = in_project(command);
        let outcome = (action.writes, action.side_effects);
        assert_eq!(outcome, (paths(""), SideEffects::Unknown), "{command:?}");
    }
}

#[test]
fn a_long_here_document_reaches_the_program_that_it_feeds() {
    let command = format!("psql <<E\n{}DROP TABLE a;\nE", "select 1;\n".repeat(10_000));
    assert!(in_project(&command).commands[0][1].ends_with("DROP TABLE a;\n"));
}

fn changes(language: Language, command: &str) -> Vec<Change> {
    in_language(language, command).edits.into_iter().map(|edit| edit.change).collect()
}

#[test]
fn the_text_that_a_command_writes_is_seen() {
    let content = |text: &str| Change::Content(text.into());
    let append = |text: &str| Change::Append(text.into());
    let sed = |script: &str, [is_extended, is_perl, is_whole]: [bool; 3]| Change::Sed {
        script: script.into(),
        is_extended,
        is_perl,
        is_whole,
    };
    let hunk = Hunk { old: "x\n".into(), new: "y\n".into(), has_header: true };
    for (command, expected) in [
        ("echo x  'y z' > a; echo -ne 'x\\ny' >> a", vec![content("x y z\n"), append("x\ny")]),
        ("printf '%s=%d\\n' a 1 b 2 | tee -a a >/dev/null", vec![append("a=1\nb=2\n")]),
        ("cat > a <<'E'\n$x\nE", vec![content("$x\n")]),
        ("cat <<E >a\n\\$x $y $(rm (b)) z\nE", vec![content("$x \u{fffd} \u{fffd} z\n")]),
        ("echo \"$(grep -v moment a)\" > a", vec![content("\u{fffd}\n")]),
        ("{ echo x; for y in 1 2; do echo $y; done; } > a", vec![content("x\n1\n2\n")]),
        ("tee a <<< x; > b", vec![content("x\n"), content("")]),
        ("echo moment | grep -v moment > a; echo x 2> b", vec![Change::Unknown; 2]),
        ("{ echo x; node y; } > a", vec![Change::Unknown]),
        ("sed -Ei -e '$a x' -e /y/d a", vec![sed("$a x\n/y/d", [true, false, false])]),
        ("perl -0777pi -e 's/a/b/' a", vec![sed("s/a/b/", [false, true, true])]),
        ("sed -i \"s/a/$b/\" a; sed -ni p a; cat -n b > a", vec![Change::Unknown; 3]),
        (
            "patch -p1 <<E\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\nE",
            vec![Change::Patch(vec![hunk])],
        ),
    ] {
        assert_eq!(changes(Language::Bash, command), expected, "{command}");
    }
    let moves = changes(Language::Bash, "git mv src/auth/a.ts b; cp b c");
    assert!(matches!(moves[..], [Change::MoveFrom(_), Change::CopyFrom(_)]), "{moves:?}");
    let joined = changes(Language::Bash, "cat src/auth/*.ts > c");
    let is_joined =
        matches!(joined[..], [Change::Content(_), Change::AppendFrom(_), Change::AppendFrom(_)]);
    assert!(is_joined, "{joined:?}");
}

#[test]
fn a_background_job_may_write_later() {
    for (command, effects) in [
        ("(sleep 1; node a) &", SideEffects::Lasting),
        ("nohup node a", SideEffects::Lasting),
        ("node a; sleep 1 &", SideEffects::Unknown),
    ] {
        assert_eq!(in_project(command).side_effects, effects, "{command}");
    }
}

#[test]
fn loops_within_loops_run_out_of_steps_and_keep_what_was_found() {
    let all = "0 1 2 3 4 5 6 7 8 9";
    for body in [">$a$b$c$d$e$f$g", "x=1", "rm */*/*", "touch {a,b}{c,d}{e,f}$a$b$c$d"] {
        let heads =
            "abcdefg".chars().map(|name| format!("for {name} in {all}; do ")).collect::<Vec<_>>();
        let mut walk = Walk::new(Path::new("/nowhere"), None);
        walk.script(&format!("touch first; {}{body}{}", heads.concat(), "; done".repeat(7)));
        assert!(walk.action.writes[0].ends_with("first") && walk.action.writes.len() < 40_000);
        assert_eq!(walk.action.side_effects, SideEffects::Unknown, "{body}");
    }
}

#[test]
fn powershell_is_read_as_powershell() {
    for (command, written) in [
        (r"echo x > src\auth\a.ts; dir 2>$null; ls 2>&1 *>> b; echo x >&2", "b,src/auth/a.ts"),
        (r"Set-Content -Path 'src\a b' -Value x; 'x' | Out-File -Encoding utf8 c", "c,src/a b"),
        (r"cd src; add-content auth\a.ts x", "src/auth/a.ts"),
        (r"Remove-Item -Recurse -Force src\auth\*.ts, c", "c,src/auth/a.ts,src/auth/b.ts"),
        (r"Rename-Item src\auth\a.ts c.ts", "src/auth/a.ts,src/auth/c.ts"),
        (r"Copy-Item a -Dest src\auth", "src/auth/a"),
        (r#"$F = "src\a"; (Get-Content $f) -replace 'a','b' | Set-Content $f"#, "src/a"),
        (r"if (Test-Path a) { del a } else { ni b }", "a,b"),
        (r"git mv src\auth\a.ts b", "b,src/auth/a.ts"),
        (r"New-Item -ItemType Directory a; rm b -WhatIf; echo 'a > b' # > c", ""),
    ] {
        let action = in_language(Language::PowerShell, command);
        assert_eq!(
            (action.writes, action.side_effects),
            (paths(written), SideEffects::None),
            "{command}"
        );
    }
    for command in [
        r"[IO.File]::WriteAllText('a', 'x')",
        r"gci | Remove-Item",
        r"rm $x",
        r".\a.ps1",
        "echo 'a",
    ] {
        let action = in_language(Language::PowerShell, command);
        assert_eq!(
            (action.writes, action.side_effects),
            (vec![], SideEffects::Unknown),
            "{command}"
        );
    }
    let texts =
        changes(Language::PowerShell, "@'\r\nit's $x\r\n'@ |\n Set-Content a; ac a \"y`n\", 'z'");
    assert_eq!(texts, [Change::Content("it's $x\n".into()), Change::Append("y\n\nz\n".into())]);
}
