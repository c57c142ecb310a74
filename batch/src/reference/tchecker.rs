//! Asking `tck-reach`, which only tells whether a set of labels can be reached.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use tazo_analysis::Verdict;

use super::Call;
use crate::record::Reference;

/// The call for a formula `E<> GOAL` or `A[] not (GOAL)`, and for no other. The goal is `false` or a
/// conjunction of labels and locations.
pub(super) fn call(
    model: &Path,
    formula: &str,
    given: &[OsString],
    scratch: &Path,
) -> io::Result<Option<Call>> {
    let Some((atoms, holds_if_reached)) = goal(formula) else {
        return Ok(None);
    };
    let mut arguments: Vec<OsString> = Vec::new();
    if !(given.iter()).any(|argument| argument.as_encoded_bytes().starts_with(b"-a")) {
        arguments.extend(["-a".into(), "covreach".into()]);
    }
    let mut model = model.to_owned();
    if !atoms.is_empty() {
        arguments.extend(["-l".into(), atoms.join(",").into()]);
        let text = String::from_utf8_lossy(&fs::read(&model)?).into_owned();
        let lines: Vec<_> = text.lines().map(|line| labelled(line, &atoms)).collect();
        model = scratch.join("model.tck");
        fs::write(&model, lines.join("\n") + "\n")?;
    }
    arguments.push(model.into());
    let read = Box::new(move |output: &str| read(output, holds_if_reached));
    Ok(Some(Call { arguments, read }))
}

/// The atoms to reach together, and whether the formula holds if they are.
fn goal(formula: &str) -> Option<(Vec<String>, bool)> {
    fn bare(text: &str) -> Option<&str> {
        text.trim().strip_prefix('(')?.strip_suffix(')')
    }
    let formula = formula.trim();
    let (goal, holds_if_reached) = match formula.strip_prefix("E<>") {
        Some(goal) => (bare(goal).unwrap_or(goal), true),
        None => {
            let negation = formula.strip_prefix("A[]")?.trim();
            let goal = (negation.strip_prefix('!')).or(negation
                .strip_prefix("not")
                .filter(|rest| rest.starts_with([' ', '('])))?;
            let lone = Some(goal).filter(|goal| is_name(goal.trim()));
            (bare(goal).or(lone)?, false)
        }
    };
    if goal.trim() == "false" {
        return Some((Vec::new(), holds_if_reached));
    }
    let goal = goal.replace(" and ", "&&");
    let atoms: Vec<_> = goal.split("&&").map(|a| a.trim().to_owned()).collect();
    let is_atom =
        |atom: &String| is_name(atom) && !["true", "false", "deadlock"].contains(&&**atom);
    (atoms.iter().all(is_atom)).then_some((atoms, holds_if_reached))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && (text.chars()).all(|c| c.is_alphanumeric() || c == '_' || c == '.')
}

/// Gives a location that is among the atoms the label `Process.location`.
fn labelled(line: &str, atoms: &[String]) -> String {
    let code = line.split('#').next().unwrap_or(line);
    let (head, attributes) = code.split_once('{').unwrap_or((code, "}"));
    let fields: Vec<_> = head.split(':').map(str::trim).collect();
    let name = match fields[..] {
        ["location", process, location] => format!("{process}.{location}"),
        _ => return line.to_owned(),
    };
    match attributes.trim() {
        _ if !atoms.contains(&name) => line.to_owned(),
        "}" => format!("{}{{labels:{name}}}", head.trim_end()),
        others => format!("{head}{{labels:{name} : {others}"),
    }
}

fn read(output: &str, holds_if_reached: bool) -> Option<Reference> {
    fn field<T: std::str::FromStr>(output: &str, name: &str) -> Option<T> {
        let value = output.lines().find_map(|line| line.strip_prefix(name))?;
        value.trim().parse().ok()
    }
    Some(Reference {
        verdict: Verdict::of(field::<bool>(output, "REACHABLE ")? == holds_if_reached),
        explored: field(output, "VISITED_STATES "),
        stored: field(output, "STORED_STATES "),
        seconds: field(output, "RUNNING_TIME_SECONDS "),
        ..Reference::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_conjunctions_of_names_are_goals() {
        let both = vec!["a".to_owned(), "P.b".to_owned()];
        assert_eq!(goal("E<> a && P.b"), Some((both.clone(), true)));
        assert_eq!(goal("A[] not (a and P.b)"), Some((both, false)));
        assert_eq!(goal("E<> false"), Some((vec![], true)));
        for other in [
            "A[] not a && b",
            "A[] not (a) && (b)",
            "A[] not deadlock",
            "A[] nothing",
            "E<> a || b",
            "E<> x > 1",
        ] {
            assert_eq!(goal(other), None, "{other}");
        }
    }

    #[test]
    fn a_location_keeps_its_attributes() {
        let label = |line| labelled(line, &["P.a".to_owned()]);
        assert_eq!(label("location:P:a # note"), "location:P:a{labels:P.a}");
        assert_eq!(
            label("location:P:a{initial:}"),
            "location:P:a{labels:P.a : initial:}"
        );
        assert_eq!(label("location:P:b{}"), "location:P:b{}");
    }
}
