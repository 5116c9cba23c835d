//! Holds real files and real `--json` outputs to `forewarn schema`.

use crate::support::TestRepo;

pub fn schema_names(repo: &TestRepo) -> Vec<String> {
    repo.forewarn(["schema"]).exits(0).stdout.lines().map(str::to_owned).collect()
}
