//! Names that UPPAAL accepts, made from any text.

use hashbrown::HashMap;

/// The keywords and built-in names of UPPAAL's modelling and query languages.
const RESERVED: &str = "A E M Pmax Pr R U W X abs acos acosh after_update and asin asinh assert assign \
    atan atan2 atanh before_update bool bounds branchpoint break broadcast case cbrt ceil chan \
    clock commit committed const continue control control_t copysign cos cosh deadlock default do \
    double dynamic else erf erfc exists exit exp exp2 expm1 fabs false fdim fint floor fma fmax \
    fmin fmod for forall foreach fpclassify gantt guard hybrid hypot if ilogb imitate imply \
    import inf init int int16_t int32_t int8_t IO isfinite isinf isnan isnormal isunordered ldexp \
    lgamma ln loadStrategy location log log10 log1p log2 logb max maxE maxPr meta min minE minPr \
    nextafter not numOf or pow priority probability process progress query random rate return round \
    sat saveStrategy scalar select signbit simulate simulation sin sinh spawn sqrt state strategy \
    string struct sum sup switch sync system tan tanh tgamma trans true trunc typedef uint16_t \
    uint8_t under urgent void while xor";

/// A longer name would cover its neighbours in a drawing.
const LONGEST: usize = 40;

/// The names of one scope.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identifiers {
    /// For each name in use, the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Identifiers {
    /// A name like the text, which is neither reserved nor given before.
    pub fn fresh(&mut self, text: &str) -> String {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("_");
        stem.truncate(LONGEST);
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'n');
        }
        if is_reserved(&stem) {
            stem.push('_');
        }
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry_ref(&stem).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

fn is_reserved(name: &str) -> bool {
    static WORDS: std::sync::LazyLock<hashbrown::HashSet<&str>> =
        std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    let constants = ["INT", "UINT", "FLT_", "DBL_", "M_"];
    let is_constant = !name.contains(|c: char| c.is_ascii_lowercase())
        && constants.iter().any(|prefix| name.starts_with(prefix));
    is_constant || name.starts_with("random_") || WORDS.contains(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let mut names = Identifiers::default();
        let texts = ["a b", "a_b_2", "a<b>", "3 €", "", "本", "select", "M_PI"];
        let expected = [
            "a_b", "a_b_2", "a_b_3", "n3", "n", "n_2", "select_", "M_PI_",
        ];
        assert_eq!(texts.map(|text| names.fresh(text)), expected);
    }
}
