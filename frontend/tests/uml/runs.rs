//! The graph of a random structured diagram runs as the structure itself does.

use fastrand::Rng;
use tazo_frontend::uml::{Activity, NodeId, NodeKind};

use crate::activity;

/// Every action and test has a number of its own.
enum Statement {
    Action(u32),
    Stop,
    Break,
    If(u32, Vec<Statement>, Vec<Statement>),
    While(u32, Vec<Statement>),
    Repeat(u32, Vec<Statement>),
}

fn generate(rng: &mut Rng, depth: u32, in_loop: bool) -> Vec<Statement> {
    let statement = |rng: &mut Rng| {
        let id = rng.u32(..);
        match rng.u32(..if depth == 0 { 8 } else { 20 }) {
            0 => Statement::Stop,
            1 if in_loop => Statement::Break,
            8..14 => Statement::If(
                id,
                generate(rng, depth - 1, in_loop),
                generate(rng, depth - 1, in_loop),
            ),
            14..17 => Statement::While(id, generate(rng, depth - 1, true)),
            17.. => Statement::Repeat(id, generate(rng, depth - 1, true)),
            _ => Statement::Action(id),
        }
    };
    (0..rng.u32(..4)).map(|_| statement(rng)).collect()
}

fn write(block: &[Statement]) -> String {
    let text = |statement: &Statement| match statement {
        Statement::Action(id) => format!(":{id};\n"),
        Statement::Stop => "stop\n".to_owned(),
        Statement::Break => "break\n".to_owned(),
        Statement::If(id, yes, no) if no.is_empty() => {
            format!("if ({id}) then\n{}endif\n", write(yes))
        }
        Statement::If(id, yes, no) => {
            format!("if ({id}) then\n{}else\n{}endif\n", write(yes), write(no))
        }
        Statement::While(id, body) => format!("while ({id})\n{}endwhile\n", write(body)),
        Statement::Repeat(id, body) => format!("repeat\n{}repeat while ({id})\n", write(body)),
    };
    block.iter().map(text).collect()
}

/// The actions and tests met so far, and the source of the tests' answers.
struct RandomRun(Vec<String>, Rng);

enum Exit {
    Stop,
    Break,
}

impl RandomRun {
    fn ask(&mut self, name: impl ToString) -> bool {
        self.0.push(name.to_string());
        self.1.bool()
    }

    fn interpret(&mut self, block: &[Statement]) -> Result<(), Exit> {
        for statement in block {
            match statement {
                Statement::Action(id) => self.0.push(id.to_string()),
                Statement::Stop => return Err(Exit::Stop),
                Statement::Break => return Err(Exit::Break),
                Statement::If(id, yes, no) => {
                    let branch = if self.ask(id) { yes } else { no };
                    self.interpret(branch)?;
                }
                Statement::While(id, body) | Statement::Repeat(id, body) => {
                    let mut goes_on = matches!(statement, Statement::Repeat(..)) || self.ask(id);
                    while goes_on {
                        goes_on = match self.interpret(body) {
                            Ok(()) => self.ask(id),
                            Err(Exit::Break) => false,
                            Err(Exit::Stop) => return Err(Exit::Stop),
                        };
                    }
                }
            }
        }
        Ok(())
    }

    fn walk(&mut self, activity: &Activity) {
        let mut node = &activity[NodeId::new(0)];
        while node.kind != NodeKind::Final {
            let otherwise = node.kind == NodeKind::Decision && !self.ask(&node.name);
            if node.kind == NodeKind::Action {
                self.0.push(node.name.clone());
            }
            let ways: Vec<_> = node
                .outgoing
                .iter()
                .filter(|&&edge| activity[edge].otherwise == otherwise)
                .collect();
            assert_eq!(ways.len(), 1);
            node = &activity[activity[*ways[0]].target];
        }
    }
}

#[test]
fn graphs_run_as_their_statements() {
    for seed in 0..300 {
        let block = generate(&mut Rng::with_seed(seed), 3, false);
        let text = format!("start\n{}stop", write(&block));
        let graph = activity(&text);
        for answers in 0..10 {
            let [mut plain, mut walked] =
                [(); 2].map(|()| RandomRun(Vec::new(), Rng::with_seed(answers)));
            _ = plain.interpret(&block);
            walked.walk(&graph);
            assert_eq!(walked.0, plain.0, "{text}");
        }
    }
}
