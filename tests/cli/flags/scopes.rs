//! Properties of every scope.

use forewarn_core::{RepoPath, Scope};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_scope_covers_nothing_outside_its_roots(
        entry in r"([ab]|\*|\*\*|\{a,b/a\}|\[ab\]|a\?)(/([ab]|\*|\*\*|\{a,b\})){0,3}",
        path in "[ab]{1,2}(/[ab]){0,3}",
    ) {
        let (scope, path) = (Scope::new([&entry]), RepoPath::new(path));
        prop_assert!(!scope.covers(&path) || scope.roots().any(|root| path.is_within(root)));
    }

    #[test]
    fn any_path_is_covered_by_itself_and_its_folders_until_excluded(path in r"[a-c\[\]{}*é ]{0,3}x(/[a-c\[\]{}*é ]{0,3}x){0,3}") {
        let path = RepoPath::new(path);
        for folder in path.and_parents() {
            let scope = Scope::new([folder.to_string()]);
            prop_assert!(scope.covers(&path));
            prop_assert!(!scope.excluding([path.as_str()]).covers(&path));
        }
    }
}
