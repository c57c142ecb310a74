//! Options that are one of a few words.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tazo_analysis::spelling::Keyword;

/// A parser whose words show in the help and in completions.
pub fn keyword<T: Keyword + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let words = T::WORDS.iter().map(|(word, _)| *word);
    PossibleValuesParser::new(words).try_map(|word| T::parse(&word))
}
