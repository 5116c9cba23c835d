use std::fs;
use std::path::PathBuf;

use assert_fs::TempDir;

use super::*;

/// What `command` does in a folder that has `src/auth/{a,b}.ts`, with paths from that folder.
fn in_project(command: &str) -> Action {
    let project = TempDir::new().unwrap();
    fs::create_dir_all(project.join("src/auth")).unwrap();
    for file in ["src/auth/a.ts", "src/auth/b.ts", "src/auth/.hidden.ts"] {
        fs::write(project.join(file), "").unwrap();
    }
    let mut action = action(command, &project, Some(&project.join("home")));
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
    let nestings =
        [("$(", ")"), ("( ", " )"), ("${a:-", "}"), ("if ", "; then :; fi"), ("{ ", "; }")];
    for (open, close) in nestings {
        for depth in [499, 100_000] {
            let command = format!("{}true{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(in_project(&command).writes, paths(""));
        }
    }
}

#[test]
fn any_jumble_of_shell_syntax_gives_absolute_paths_and_a_command() {
    let pieces = "rm|cd|sed -i|mv|cp -t|git -C|sh -c|for f in|do|done|if|then|fi|case|esac|a|é|-é|*|[|]|~|\
                  $f|f=|${|$(|$((|(|)|{|}|`|'|\"|\\|>|>&|<<|<<-|<<<|<(|E|;|&|#| | | |\n|\t";
    let pieces: Vec<_> = pieces.split('|').chain(["|"]).collect();
    let (mut random, folder) = (fastrand::Rng::with_seed(7), TempDir::new().unwrap());
    for _ in 0..2_000 {
        let command: String =
            (0..random.usize(1..14)).filter_map(|_| random.choice(&pieces).copied()).collect();
        let action = action(&command, &folder, None);
        assert!(action.writes.iter().all(|path| path.is_absolute()), "{command:?}");
        assert!(!action.commands.is_empty(), "{command:?}");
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
