//! The file of a suite: a line with the format's version, and then tests.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use tazo_analysis::Result;
use tazo_checker::conformance::Script;
use tazo_support::text::{one_line, shortened};

use super::transcript::{self, Fault, Inputs, Transcript};

const MAGIC: &str = "tazo-suite";
const VERSION: &str = "1";
const EAGER: &str = "eager-inputs";

/// The first word in the name of a test that was written to cover the specification.
const COVER: &str = "cover";

pub struct Test {
    pub name: String,
    pub script: Script,
    /// The test as it stands in the file, with its comments.
    pub text: String,
}

#[derive(Default)]
pub struct SuiteFile {
    /// The comments before the first test.
    pub preamble: String,
    pub tests: Vec<Test>,
    pub inputs: Inputs,
}

impl Test {
    pub fn new(name: &str, comment: &str, script: Script) -> Self {
        let mut lines =
            Vec::from_iter((!comment.is_empty()).then(|| format!("# {}", shortened(comment, 200))));
        lines.extend(script.eager_inputs.then(|| EAGER.to_owned()));
        lines.extend(transcript::lines(&script.events));
        let body = String::from_iter(lines.iter().map(|it| format!("  {it}\n")));
        Self {
            name: name.to_owned(),
            text: format!("test {name}\n{body}"),
            script,
        }
    }

    fn is_generated(&self) -> bool {
        matches!(self.name.split_once(' '), Some((COVER, number)) if number.parse::<usize>().is_ok())
    }
}

impl SuiteFile {
    pub fn load(path: &Path) -> Result<Self> {
        transcript::load(path, Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        let (mut suite, mut transcripts) = (Self::default(), Vec::<Transcript>::new());
        let mut has_version = false;
        for (number, line) in (1..).zip(text.lines()) {
            let content = transcript::content(line).map_err(|why| (number, why))?;
            let (word, rest) = content.map_or(("", ""), |it| {
                it.split_once(char::is_whitespace).unwrap_or((it, ""))
            });
            let read = match (content, suite.tests.last_mut().zip(transcripts.last_mut())) {
                (None, _) => Ok(()),
                _ if !has_version => {
                    check_version(word, rest.trim()).map_err(|why| (number, why))?;
                    has_version = true;
                    continue;
                }
                _ if word == "test" && one_line(rest).is_empty() => {
                    Err("a test needs a name".to_owned())
                }
                _ if word == "test" => {
                    suite.tests.push(Test {
                        name: one_line(rest),
                        script: Script::default(),
                        text: String::new(),
                    });
                    transcripts.push(Transcript::default());
                    Ok(())
                }
                (_, None) => Err("a step comes after a line `test NAME`".to_owned()),
                (Some(EAGER), Some((test, _))) => {
                    test.script.eager_inputs = true;
                    Ok(())
                }
                (Some(step), Some((_, transcript))) => {
                    transcript.read(step, number, &mut suite.inputs)
                }
            };
            read.map_err(|why| (number, why))?;
            let text = suite
                .tests
                .last_mut()
                .map_or(&mut suite.preamble, |it| &mut it.text);
            text.extend([line, "\n"]);
        }
        if !has_version {
            check_version("", "").map_err(|why| (1, why))?;
        }
        for (test, transcript) in suite.tests.iter_mut().zip(transcripts) {
            test.script.events = transcript.events();
        }
        Ok(suite)
    }

    pub fn scripts(&self) -> Vec<Script> {
        self.tests.iter().map(|it| it.script.clone()).collect()
    }

    /// Puts new covering tests in place of the old ones. Saved failures and other tests stay.
    pub fn cover_with(&mut self, scripts: &[Script]) {
        let numbered = (1..).zip(scripts);
        let new =
            numbered.map(|(number, it)| Test::new(&format!("{COVER} {number}"), "", it.clone()));
        let kept = self.tests.drain(..).filter(|it| !it.is_generated());
        self.tests = new.chain(kept).collect();
    }

    /// Adds the test of a failure, unless the suite has it. Gives that test.
    pub fn add_failure(&mut self, reason: &str, script: Script) -> &Test {
        let steps = |it: &Script| (it.eager_inputs, transcript::lines(&it.events));
        let known = self
            .tests
            .iter()
            .position(|it| steps(&it.script) == steps(&script));
        let index = known.unwrap_or_else(|| {
            let taken: HashSet<_> = self.tests.iter().map(|it| &it.name).collect();
            let name = (1..)
                .map(|it| format!("failure {it}"))
                .find(|it| !taken.contains(it));
            self.tests.push(Test::new(
                &name.expect("some number is free"),
                reason,
                script,
            ));
            self.tests.len() - 1
        });
        &self.tests[index]
    }
}

fn check_version(word: &str, version: &str) -> Result<(), String> {
    match (word, version) {
        (MAGIC, VERSION) => Ok(()),
        (MAGIC, _) => Err(format!(
            "this suite has version `{}`, and this tazo reads version {VERSION}",
            shortened(version, 20)
        )),
        _ => Err(format!(
            "this is no suite: one starts with the line `{MAGIC} {VERSION}`"
        )),
    }
}

impl fmt::Display for SuiteFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC} {VERSION}")?;
        let parts = [&self.preamble]
            .into_iter()
            .chain(self.tests.iter().map(|it| &it.text));
        let mut parts = parts.map(|it| it.trim()).filter(|it| !it.is_empty());
        parts.try_for_each(|it| writeln!(f, "\n{it}"))
    }
}
