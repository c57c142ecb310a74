//! The primitive behaviours of fUML's library on integers and Booleans.

use crate::uml::timed::text::syntax::Expr;

/// The packages whose functions have some of these names, but other arguments.
const OTHER_PACKAGES: [&str; 4] = ["Real", "String", "List", "UnlimitedNatural"];

/// Each function of two arguments: its names in lower case, and its operator. `Div` and `Mod` round
/// towards zero, as `/` and `%` do.
const BINARY: [(&[&str], &str); 15] = [
    (&["plus", "+"], "+"),
    (&["minus", "-"], "-"),
    (&["times", "*"], "*"),
    (&["div"], "/"),
    (&["mod"], "%"),
    (&["max"], ">?"),
    (&["min"], "<?"),
    (&["lt", "<"], "<"),
    (&["le", "<="], "<="),
    (&["gt", ">"], ">"),
    (&["ge", ">="], ">="),
    (&["and"], "&&"),
    (&["or"], "||"),
    (&["xor"], "!="),
    (&["implies"], "imply"),
];

/// The result of a function, if it is one of the primitive ones.
pub(crate) fn apply(package: &str, name: &str, arguments: &[Expr]) -> Option<Expr> {
    if OTHER_PACKAGES.iter().any(|it| package.starts_with(it)) {
        return None;
    }
    let negated = |value: &Expr| Expr::binary("-", Expr::Number(0.into()), value.clone());
    match (name.to_lowercase().as_str(), arguments) {
        ("not", [value]) => Some(Expr::Not(Box::new(value.clone()))),
        ("neg", [value]) => Some(negated(value)),
        ("abs", [value]) => Some(Expr::binary(">?", value.clone(), negated(value))),
        (name, [left, right]) => {
            let (_, operator) = BINARY.iter().find(|it| it.0.contains(&name))?;
            Some(Expr::binary(operator, left.clone(), right.clone()))
        }
        _ => None,
    }
}
