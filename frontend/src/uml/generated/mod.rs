//! The UPPAAL models that the translators generate: their names, their XML, and their searches.

mod arrange;
pub(super) mod budget;
pub(super) mod document;
pub(super) mod identifiers;

/// The disjunction of some formulas, each safe as an operand of `||`. It is safe as any operand.
pub(super) fn any_of<S: AsRef<str>>(formulas: impl IntoIterator<Item = S>) -> String {
    let formulas = Vec::from_iter(formulas);
    match &Vec::from_iter(formulas.iter().map(S::as_ref))[..] {
        [] => "false".to_owned(),
        [only] if !only.contains(' ') => (*only).to_owned(),
        all => format!("({})", all.join(" || ")),
    }
}
