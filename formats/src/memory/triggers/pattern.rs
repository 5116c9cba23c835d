//! Command patterns: a program, then words that its arguments must hold.

/// Whether the simple command `words` fits `pattern`.
///
/// Options may stand anywhere, and one-letter options in any grouping. Other words must come in
/// order. `*` stands for any text within a word, and double quotes keep a word together.
pub(super) fn fits(pattern: &str, words: &[String]) -> bool {
    let mut wanted = pattern.split('"').enumerate().flat_map(|(index, part)| {
        let is_quoted = index % 2 == 1;
        part.split(move |c: char| !is_quoted && c.is_whitespace()).filter(|word| !word.is_empty())
    });
    let (Some(program), Some((command, arguments))) = (wanted.next(), words.split_first()) else {
        return false;
    };
    let command = command.strip_prefix("./").unwrap_or(command);
    let program = program.strip_prefix("./").unwrap_or(program);
    let base = command.rsplit(['/', '\\']).next().unwrap_or(command).trim_end_matches(".exe");
    let mut in_order = arguments.iter();
    (word_fits(program, base) || word_fits(program, command))
        && wanted.all(|word| {
            if word.starts_with('-') {
                has_option(word, arguments)
            } else {
                in_order.any(|argument| word_fits(word, argument))
            }
        })
}

fn has_option(option: &str, arguments: &[String]) -> bool {
    let options = || arguments.iter().take_while(|argument| *argument != "--");
    let is_spelled_out = |given: &String| {
        word_fits(option, given) || given.split_once('=').is_some_and(|(name, _)| name == option)
    };
    let is_given =
        |letter| options().filter_map(|given| letters(given)).any(|all| all.contains(letter));
    options().any(is_spelled_out) || letters(option).is_some_and(|all| all.chars().all(is_given))
}

/// The letters of a group of one-letter options.
fn letters(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|rest| !rest.is_empty() && rest.chars().all(char::is_alphabetic))
}

/// A word with `*` ignores letter case and spacing, since it is mostly meant for SQL.
fn word_fits(wanted: &str, word: &str) -> bool {
    if !wanted.contains('*') {
        return wanted == word;
    }
    let word = word.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let wanted = wanted.to_lowercase();
    let mut pieces = wanted.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = word.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    fn fits(pattern: &str, command: &str) -> bool {
        let words: Vec<String> = command.split(' ').map(|word| word.replace('~', " ")).collect();
        super::fits(pattern, &words)
    }

    #[test]
    fn options_match_in_any_place_and_grouping() {
        for command in ["rm -rf x", "rm -fr x", "rm -r x -f", "/bin/rm -vrf x"] {
            assert!(fits("rm -rf", command), "{command}");
        }
        assert!(fits("git push --force", "git -C repo push origin main --force"));
        assert!(fits("deploy --env", "./deploy --env=prod"));
        assert!(fits("./scripts/deploy.sh", "scripts/deploy.sh now"));
    }

    #[test]
    fn a_mention_or_a_near_miss_does_not_match() {
        for command in ["rm -r x", "echo rm -rf", "rm -- -rf", "rmdir -rf", "rm --reference -r"] {
            assert!(!fits("rm -rf", command), "{command}");
        }
        assert!(!fits("git push --force", "git push --force-with-lease"));
        assert!(!fits("git push --force", "git commit -m git~push~--force"));
        assert!(!fits("gh secret set", "gh set secret"));
        assert!(!fits("", "rm"));
    }

    #[test]
    fn a_star_matches_within_one_word_in_any_case() {
        assert!(fits("psql \"*drop table*\"", "psql -c begin;~DROP~~TABLE~users"));
        assert!(!fits("psql \"*drop table*\"", "psql -c drop -c table"));
        assert!(!fits("x ab*ba", "x aba"));
    }
}
