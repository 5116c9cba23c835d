//! An agent does not mark its own work.

use super::*;

#[test]
fn an_agent_validates_only_files_that_it_names() {
    let (repo, cookies) = reversed();
    let checkout = repo.as_agent().checkout();
    let (cookies, before) = (find(&checkout, &cookies), repo.read(LEDGER));
    let check = |list| Check { scope: scope(list), ..Check::default() };
    for wide in ["", ".", "src/auth", "src/auth/", "src/auth/*.ts", "README.md,src/auth/logi[n].ts"]
    {
        let refusals = [
            ops::validate(&checkout, &[&cookies], &check(wide)).unwrap_err(),
            ops::validate_all(&checkout, &check(wide)).unwrap_err(),
        ];
        assert!(matches!(refusals, [RecordError::NeedsFiles, RecordError::NeedsFiles]), "{wide}");
    }
    assert_eq!(repo.read(LEDGER), before);

    ops::validate_all(&checkout, &check(LOGIN)).unwrap();
    assert_eq!(repo.flagged(), [SESSION]);
    ops::validate_all(&checkout, &Check { approval: Approval::Relayed, ..check("") }).unwrap();
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn what_an_agent_does_to_a_persons_decision_is_a_proposal() {
    type Change = fn(&TestRepo, &str) -> String;
    let changes: [(Change, &[&str]); 4] = [
        (|agent, id| agent.reverse(id, NEW), &[NEW]),
        (|agent, id| agent.rescope(id, "README.md"), &[OLD]),
        (|agent, id| agent.amend(id, "Sessions use a JWT"), &["Sessions use a JWT"]),
        (TestRepo::retire, &[]),
    ];
    for (change, afterwards) in changes {
        let (repo, jwt) = governed();
        let before = repo.get(&jwt);

        let proposal = change(&repo.as_agent(), &jwt);
        assert_eq!((repo.get(&proposal).status, repo.get(&jwt)), (Status::Proposed, before));

        repo.ratify(&proposal);
        assert_eq!(repo.in_force(), afterwards);
    }
}

#[test]
fn an_agent_may_change_its_own_decision_until_a_person_has_agreed_to_it() {
    let (repo, jwt) = governed();
    let agent = repo.as_agent();
    let status_of_a_reversal = |id: &str| repo.get(&agent.reverse(id, "Other")).status;
    assert_eq!(status_of_a_reversal(&agent.decide("Its own", LOGIN)), Status::Active);

    let ratified = agent.record(&[], Draft { proposed: true, ..draft("Ratified") });
    repo.ratify(&ratified);
    assert_eq!(status_of_a_reversal(&ratified), Status::Proposed);

    // Its own copy of a person's rule is no way round.
    assert_eq!(status_of_a_reversal(&agent.decide(OLD, "src/auth/")), Status::Proposed);

    let approved = agent.record(&[&jwt], Draft { approval: Approval::Relayed, ..draft(NEW) });
    assert_eq!(repo.get(&approved).status, Status::Active);
    assert_eq!(status_of_a_reversal(&approved), Status::Proposed);
}

#[test]
fn a_rule_stays_a_persons_through_a_move_and_becomes_one_by_an_amendment() {
    let (repo, _) = governed();
    let agent = repo.as_agent();
    repo.git(["mv", "src/auth", "src/identity"]);
    let moved = ops::follow_moves(&agent.checkout()).unwrap().remove(0).id.to_string();
    let amended = agent.decide("Its own", "README.md");
    repo.amend(&amended, "In a person's words");
    for id in [moved, amended] {
        assert_eq!(repo.get(&agent.retire(&id)).status, Status::Proposed);
    }
}
