//! The options that change how automata are read.

use clap::Args;
use tazo_analysis::Overflow;
use tazo_analysis::sweep::Setting;

use super::keyword::keyword;

/// The `--set` option.
#[derive(Args, Clone, Debug)]
pub struct SweepArgs {
    /// Override a constant (N=5, P.k=5, 'P(1).k=5'), or sweep over it (N=2..12, N=2,4,8); repeat to combine
    #[arg(long = "set", value_name = "NAME=VALUES")]
    pub settings: Vec<Setting>,
}

/// The `--overflow` option, of the commands that read automata.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct OverflowArgs {
    /// What becomes of a result past 32 bits [default: wrap, as in UPPAAL; for .tck, error]
    #[arg(long, value_name = "RULE", help_heading = "Model")]
    #[arg(value_parser = keyword::<Overflow>())]
    pub overflow: Option<Overflow>,
}
