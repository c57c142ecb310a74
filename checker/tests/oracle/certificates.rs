//! Writes the certificate of some outcomes, and has it checked.

use std::sync::Arc;

use tazo_certify::{Certificate, Claim, Draft, Findings, Malformed};
use tazo_checker::evidence::Evidence;
use tazo_checker::{Options, Outcome, Query, Verdict};

use crate::compare::{Case, Tally};
use crate::graph::has_stopwatches;

/// Makes the options record for a new draft.
pub fn draft(options: &mut Options) -> Arc<Draft> {
    let draft = Arc::new(Draft::new().unwrap());
    options.recorder = Some(draft.clone());
    draft
}

/// The file, in which the formula of each claim is the index of its query.
pub fn file(draft: &Draft, outcomes: &[Outcome]) -> Vec<u8> {
    for (index, outcome) in outcomes.iter().enumerate() {
        let (formula, satisfied) = (index.to_string(), outcome.verdict == Verdict::Satisfied);
        if let Some(evidence) = &outcome.evidence {
            _ = draft.claim(Default::default(), Claim { formula, satisfied }, evidence);
        }
    }
    let mut file = Vec::new();
    draft.write_to(&mut file).unwrap();
    file
}

/// One proof: whether it is a run, the queries that it claims, and what it shows of every query.
pub struct Checked {
    pub is_run: bool,
    pub claimed: Vec<usize>,
    pub findings: Findings,
}

pub fn check(file: &[u8], case: &Case) -> Result<Vec<Checked>, Malformed> {
    let (mut certificate, mut all) = (Certificate::open(file)?, Vec::new());
    while let Some(proof) = certificate.next_proof()? {
        all.push(Checked {
            is_run: proof.is_run(),
            claimed: proof
                .claims
                .iter()
                .flat_map(|it| it.formula.parse())
                .collect(),
            findings: proof.check(&case.network, case.overflow, &case.queries, 1)?,
        });
    }
    Ok(all)
}

/// Each verdict of `A[]` and `E<>` must be proved, and no proof may show another.
pub fn certify(
    draft: &Draft,
    case: &Case,
    outcomes: &[Outcome],
    tally: &mut Tally,
) -> Result<(), String> {
    let proofs = check(&file(draft, outcomes), case).map_err(|it| it.to_string())?;
    for (index, outcome) in outcomes.iter().enumerate() {
        let holds = match (&outcome.verdict, &case.queries[index]) {
            (
                Verdict::Satisfied | Verdict::NotSatisfied,
                Query::Possibly(_) | Query::Invariantly(_),
            ) => outcome.verdict == Verdict::Satisfied,
            _ => continue,
        };
        if proofs.iter().any(|it| it.findings[index] == Ok(!holds)) {
            return Err(format!("query {index}: a proof shows the opposite verdict"));
        }
        match proofs.iter().find(|it| it.claimed.contains(&index)) {
            Some(proof) => {
                (proof.findings[index].as_ref())
                    .map_err(|why| format!("query {index}: rejected: {why}"))?;
                tally.count(
                    ["certified by states", "certified by a run"][usize::from(proof.is_run)],
                );
            }
            None if has_stopwatches(&case.network) => {}
            None if matches!(outcome.evidence, Some(Evidence::Lacking(why)) if why.contains("limits")) =>
            {
                (tally.unfinished)
                    .push(format!("query {index} has no proof within the time limit"));
            }
            None => {
                return Err(format!(
                    "query {index}: no proof, but {:?}",
                    outcome.evidence
                ));
            }
        }
    }
    Ok(())
}
