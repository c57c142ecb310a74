//! Certificates: the proofs of verdicts, which a small, plain checker can confirm.
//!
//! ```
//! use tazo_analysis::certificate::Draft;
//! use tazo_analysis::{Format, Loader, Model, Session};
//!
//! let text = "process P() { clock x; state a { x <= 3 }; init a; } system P;";
//! let model = Model::parse("p.xta", Format::UppaalXta, text, &Loader::new())?;
//! let (draft, folder) = (Draft::new()?, tempfile::tempdir().unwrap());
//! model.verify("A[] P.x <= 3", &Session::default().with_certificate(&draft))?;
//! let file = folder.path().join("p.cert");
//! draft.save(&file)?;
//!
//! let report = model.certify(&file, &[], &Session::default())?;
//! assert_eq!(report.claims[0].formula, "A[] P.x <= 3");
//! assert!(report.is_accepted());
//! # Ok::<(), tazo_analysis::Error>(())
//! ```

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use serde::Serialize;
use tazo_certify::{Certificate, Malformed, Proof};
use tazo_checker::Overflow;
use tazo_frontend::{Diagnostic, Model};
use tazo_support::text;

use crate::answer::Answer;
pub use crate::backing::{Backing, Draft, Evidence};
use crate::error::{Error, Result};
use crate::message::Message;
use crate::queries::empty;
use crate::session::Session;
use crate::status::Status;
use crate::sweep::Constants;
use crate::verdict::Verdict;

/// What is asked of a certificate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The queries that it must decide. With none, it must prove all of its own claims.
    pub formulas: Vec<String>,
    /// Values for constants. With any, or with formulas, those that the certificate was made with are
    /// ignored.
    pub constants: Constants,
    /// The rule for overflow, in place of the format's own.
    pub overflow: Option<Overflow>,
}

/// A verdict, and whether the certificate proves it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// The query.
    pub formula: String,
    /// The constants that are overridden.
    #[serde(skip_serializing_if = "Constants::is_empty")]
    pub constants: Constants,
    /// What is claimed; `unknown` for a query that was asked, and that no proof decides.
    pub verdict: Verdict,
    /// Whether the verdict is proved.
    pub accepted: bool,
    /// The kind of the proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Why the verdict is not proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What a certificate proves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Those of the certificate, or else one for each query that was asked.
    pub claims: Vec<Claim>,
}

/// Gives the model that a proof with these constants is to be checked against, or why there is none.
type Load<'l> = &'l mut dyn FnMut(Constants) -> Result<Result<Model, Diagnostic>>;

impl Request {
    /// Checks the certificate in a file against the model in another.
    pub fn check(&self, model: &Path, certificate: &Path, session: &Session) -> Result<Report> {
        let load = |constants: &Constants| constants.loader(self.overflow).load(model);
        let own = session.within(|| load(&self.constants))??;
        let is_demanded = !(self.formulas.is_empty() && self.constants.is_empty());
        let load = &mut |constants: Constants| {
            session.within(|| match is_demanded || constants.is_empty() {
                true => Ok(own.clone()),
                false => load(&constants),
            })
        };
        Report::of(certificate, load, &self.formulas, session)
    }
}

impl crate::Model {
    /// Checks a certificate against this model, with its own constants. With no formulas, it must prove
    /// all of its claims.
    pub fn certify(
        &self,
        certificate: &Path,
        formulas: &[String],
        session: &Session,
    ) -> Result<Report> {
        let load = &mut |_| Ok(Ok(self.source().clone()));
        Report::of(certificate, load, formulas, session)
    }
}

impl Draft {
    /// Checks the certificate, and marks the answers that were added to it. A verdict whose proof is
    /// rejected becomes `unknown`.
    #[doc(hidden)]
    pub fn certify(&self, model: &Model, answers: &mut [Answer], session: &Session) {
        let folder = std::env::temp_dir();
        let written = tempfile::tempfile().and_then(|mut file| {
            self.write_to(&mut file)?;
            file.rewind().map(|()| file)
        });
        let load = &mut |_| Ok(Ok(model.clone()));
        let mut claims = Vec::new();
        let ended = (written.map_err(Error::io("write in", &folder)))
            .and_then(|file| check(file, &folder, load, &mut claims, session));
        // A limit may have come before some were judged.
        claims.retain(|it| it.evidence.is_some());
        for answer in answers {
            let Some(backing) = &mut answer.certificate else {
                continue;
            };
            let claim = claims
                .iter()
                .find(|it| (&it.formula, it.verdict) == (&answer.formula, answer.verdict));
            backing.certified = Some(claim.is_some_and(|it| it.accepted));
            if let Some(flaw) = claim.and_then(|it| it.reason.as_ref()) {
                let claimed = answer.verdict;
                let reason = format!(
                    "the proof of `{claimed}` is rejected, which is a defect in tazo: {flaw}"
                );
                (answer.verdict, answer.reason) = (Verdict::Unknown, Some(reason));
                backing.reason = Some("it is rejected".into());
            } else if let (Err(error), None, None) = (&ended, claim, &backing.reason) {
                let cause = Message::from(error).message.replacen("unknown: ", "", 1);
                backing.reason = Some(format!("its check did not end: {cause}"));
                if let Error::Stopped(stop) = error {
                    backing.stopped = Some(*stop);
                }
            }
        }
    }
}

/// Judges some claims by each proof of a file. If there are none, it adds and judges the file's own.
fn check(
    file: impl Read + Send,
    path: &Path,
    load: Load<'_>,
    claims: &mut Vec<Claim>,
    session: &Session,
) -> Result<()> {
    let malformed = |it: Malformed| Error::in_file(path, Some(it.line), it.cause);
    let mut certificate = Certificate::open(file).map_err(malformed)?;
    let are_asked = !claims.is_empty();
    while let Some(proof) = session
        .within(|| certificate.next_proof())?
        .map_err(malformed)?
    {
        let own = Vec::from_iter(proof.claims.iter().map(|it| it.formula.clone()));
        let first = if are_asked { 0 } else { claims.len() };
        let claimed = proof.claims.iter().filter(|_| !are_asked);
        claims.extend(claimed.map(|it| Claim::new(&it.formula, verdict(it.satisfied), "")));
        // Of several rejections of a query, that by its own proof says most.
        let mut open = Vec::from_iter(claims[first..].iter_mut().filter(|it| !it.accepted));
        let mut tried = Vec::from_iter(open.iter().map(|it| Claim::clone(it)));
        let model = load(Constants(proof.constants.clone()))?;
        let threads = session.options().threads;
        session
            .within(|| judge(proof, model, &mut tried, threads))??
            .map_err(malformed)?;
        for (claim, tried) in open.iter_mut().zip(tried) {
            if tried.accepted || claim.evidence.is_none() || own.contains(&claim.formula) {
                **claim = tried;
            }
        }
    }
    Ok(())
}

fn verdict(holds: bool) -> Verdict {
    match holds {
        true => Verdict::Satisfied,
        false => Verdict::NotSatisfied,
    }
}

/// Accepts the claims that one proof bears out. One that is `unknown` takes the proof's verdict.
fn judge(
    proof: Proof<'_, impl Read + Send>,
    mut model: Result<Model, Diagnostic>,
    claims: &mut [Claim],
    threads: usize,
) -> Result<Result<(), Malformed>> {
    let (mut queries, mut compiled) = (Vec::new(), Vec::new());
    for claim in claims {
        claim.evidence = Some(if proof.is_run() {
            Evidence::Trace
        } else {
            Evidence::States
        });
        let is_asked = claim.verdict == Verdict::Unknown;
        let query = model
            .as_mut()
            .map_err(|it| Error::Input(it.clone()))
            .and_then(|model| {
                claim.constants = Constants(model.overrides().iter().cloned().collect());
                let query = model
                    .query(&claim.formula)
                    .ok_or_else(|| empty(&claim.formula))?;
                Ok(query.query?)
            });
        match query {
            Ok(query) => {
                queries.push(query);
                compiled.push(claim);
            }
            Err(error) if is_asked && model.is_ok() => return Err(error),
            Err(error) => claim.reason = Some(Message::from(&error).message),
        }
    }
    let Some(model) = model.ok().filter(|_| !queries.is_empty()) else {
        return Ok(Ok(()));
    };
    let findings = proof.check(model.network(), model.overflow(), &queries, threads);
    Ok(findings.map(|findings| {
        for (claim, finding) in compiled.into_iter().zip(findings) {
            match finding.map(verdict) {
                Ok(proved) if [proved, Verdict::Unknown].contains(&claim.verdict) => {
                    (claim.verdict, claim.accepted, claim.reason) = (proved, true, None)
                }
                Ok(_) => claim.reason = Some("the proof shows the opposite".into()),
                Err(flaw) => claim.reason = Some(flaw),
            }
        }
    }))
}

impl Claim {
    /// One that has not been accepted.
    fn new(formula: &str, verdict: Verdict, reason: &str) -> Self {
        Self {
            formula: formula.to_owned(),
            constants: Constants::default(),
            verdict,
            accepted: false,
            evidence: None,
            reason: Some(reason.to_owned()),
        }
    }
}

impl Report {
    fn of(path: &Path, load: Load<'_>, formulas: &[String], session: &Session) -> Result<Self> {
        let undecided =
            |it: &String| Claim::new(it, Verdict::Unknown, "the certificate has no proof");
        let mut claims = Vec::from_iter(formulas.iter().map(undecided));
        let file = File::open(path).map_err(Error::io("read", path))?;
        check(file, path, load, &mut claims, session)?;
        Ok(Self { claims })
    }

    /// Whether there are claims, and all are proved.
    pub fn is_accepted(&self) -> bool {
        !self.claims.is_empty() && self.claims.iter().all(|it| it.accepted)
    }

    /// The exit status of `tazo certify`.
    pub fn status(&self) -> Status {
        match self.is_accepted() {
            true => Status::Success,
            false => Status::Failed,
        }
    }
}

impl fmt::Display for Report {
    /// Each claim, and then a count of them, without the end of its line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for claim in &self.claims {
            // A line break ends a comment, so it must stay in sight.
            let label = claim.constants.label(claim.formula.trim());
            let label = label
                .replace('\\', "\\\\")
                .replace("\r\n", "\n")
                .replace(['\r', '\n'], "\\n");
            writeln!(f, "{}", text::one_line(&label))?;
            let verdict = claim.verdict.to_string().replace("not ", "NOT ");
            match (&claim.reason, claim.verdict) {
                (None, _) => writeln!(f, "  accepted: {verdict}")?,
                (Some(why), Verdict::Unknown) => {
                    writeln!(f, "  REJECTED: {}", text::one_line(why))?
                }
                (Some(why), _) => writeln!(
                    f,
                    "  REJECTED that it is {verdict}: {}",
                    text::one_line(why)
                )?,
            }
        }
        let rejected = self.claims.iter().filter(|it| !it.accepted).count();
        match (self.claims.len(), rejected) {
            (0, _) => f.write_str("Rejected: the certificate proves nothing"),
            (all, 0) => write!(f, "\nAccepted: {} proved", text::count(all, "verdict")),
            (all, _) => write!(
                f,
                "\nRejected: {rejected} of {} not proved",
                text::count(all, "verdict")
            ),
        }
    }
}
