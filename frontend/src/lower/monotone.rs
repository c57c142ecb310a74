//! Finding that a computation has one result on a whole range, from the ends of the range.

use tazo_checker::network::BinaryOp;

use super::postfix::Instruction;

/// Whether instructions have one operand, and each of them can be monotone in floating point.
pub(super) fn is_monotone(instructions: &[Instruction]) -> bool {
    let keeps_order = |at: usize| match &instructions[at] {
        Instruction::Constant(_) | Instruction::Operand | Instruction::Negate => true,
        Instruction::Binary(BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Power) => false,
        Instruction::Binary(_) => true,
        Instruction::BuiltIn(function) => match function.name() {
            // These are exact or correctly rounded.
            "sqrt" | "ceil" | "floor" | "trunc" | "round" | "fint" | "fmin" | "fmax" => true,
            // These are not, but their errors are far below the distance between two integers.
            "ln" | "log" | "log10" | "log2" | "cbrt" => {
                instructions[at - 1] == Instruction::Operand
            }
            _ => false,
        },
        Instruction::Choose
        | Instruction::Index { .. }
        | Instruction::Load
        | Instruction::Call(_) => false,
    };
    let operands = instructions
        .iter()
        .filter(|instruction| **instruction == Instruction::Operand);
    operands.count() == 1 && (0..instructions.len()).all(keeps_order)
}

/// The results of [monotone](is_monotone) instructions at both ends of their operand's range, if
/// every result on the range lies between them, or if all are NaN.
pub(super) fn results_at(instructions: &[Instruction], ends: [i32; 2]) -> Option<[f64; 2]> {
    let mut stacks = [Vec::new(), Vec::new()];
    for instruction in instructions {
        let first = stacks[0].len() - instruction.arity();
        let (low, high) = (&stacks[0][first..], &stacks[1][first..]);
        let results = match instruction {
            Instruction::Operand => ends.map(f64::from),
            _ => [instruction.apply(low)?, instruction.apply(high)?],
        };
        let varies = |at: &usize| low[*at].to_bits() != high[*at].to_bits();
        if let Some(varying) = (0..low.len()).find(varies) {
            let is_regular = match (instruction, low) {
                (Instruction::Binary(BinaryOp::Divide), _) if varying == 1 => false,
                (Instruction::Binary(BinaryOp::Multiply | BinaryOp::Divide), &[a, b]) => {
                    [b, a][varying].is_normal()
                }
                (_, &[a, b]) => [b, a][varying].is_finite(),
                _ => true,
            };
            // Only a root or a logarithm gives NaN here, and it does so on a half-line.
            if !is_regular || results[0].is_nan() != results[1].is_nan() {
                return None;
            }
        }
        for (stack, result) in stacks.iter_mut().zip(results) {
            stack.truncate(first);
            stack.push(result);
        }
    }
    Some([stacks[0].pop()?, stacks[1].pop()?])
}
