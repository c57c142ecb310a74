//! Turns nested control structures into decisions, merges, forks and joins.

use super::boxes::{Written, box_node};
use super::graph::{Graph, Loose};
use super::jumps::Jumps;
use super::statement::{self, Statement, Test};
use crate::uml::readers::plantuml::Result;
use crate::uml::readers::plantuml::cursor::Cursor;
use crate::uml::readers::plantuml::lanes::Lanes;
use crate::uml::readers::plantuml::lines::Line;
use crate::uml::words::has_effect;
use crate::uml::{Activity, Node, NodeId, NodeKind, Origin};

const DETACH: [&str; 2] = ["detach", "kill"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Structure {
    If,
    Switch,
    While,
    Repeat,
    Fork,
    Split,
}

/// A control structure that is still open.
struct Block<'a> {
    structure: Structure,
    line: &'a Line,
    /// The node that branches leave, or that a loop goes back to.
    head: NodeId,
    /// The ends of the finished branches, or a loop's `break`s.
    ends: Vec<Loose>,
    has_else: bool,
    /// The actions on a loop's way back, each with the texts of the arrows before and after it.
    backward: Vec<(NodeId, [String; 2], &'a Line)>,
}

#[derive(Default)]
pub(super) struct Builder<'a> {
    pub graph: Graph,
    open: Vec<Block<'a>>,
    jumps: Jumps<'a>,
    lanes: Lanes,
    /// Whether the last statement was a box drawn as a plain action.
    after_plain_box: bool,
}

impl Structure {
    /// The keywords that open and close it.
    fn keywords(self) -> (&'static str, &'static str) {
        match self {
            Self::If => ("if", "endif"),
            Self::Switch => ("switch", "endswitch"),
            Self::While => ("while", "endwhile"),
            Self::Repeat => ("repeat", "repeat while"),
            Self::Fork => ("fork", "end fork"),
            Self::Split => ("split", "end split"),
        }
    }
}

impl<'a> Builder<'a> {
    pub fn add(&mut self, statement: Statement, line: &'a Line, cursor: &mut Cursor) -> Result<()> {
        use Structure::{Fork, If, Repeat, Split, Switch, While};
        let origin = &cursor.origin(line);
        let node = |kind| Node::new(kind, "", origin.clone());
        match statement {
            // An arrow is drawn into a `start` that follows something, and on out of it.
            Statement::Start if self.graph.loose.is_some() => {
                _ = self.graph.pass(node(NodeKind::Merge))
            }
            Statement::Start => {
                let initial = self.graph.place(node(NodeKind::Initial));
                self.graph.branch(initial, "", false, origin);
            }
            // `end` is drawn as a flow final. That differs from `stop` only beside other tokens.
            Statement::End if self.open.iter().any(|block| block.structure == Fork) => {
                self.graph.enter(node(NodeKind::FlowFinal));
            }
            Statement::Stop | Statement::End => _ = self.graph.enter(node(NodeKind::Final)),
            Statement::Detach => self.graph.cut(),
            Statement::Box(written) => self.pass_box(&written, origin),
            Statement::Arrow(text) => self.label(&text, line, cursor),
            Statement::Lane { key, title } => {
                self.graph.lane = Some(self.lanes.swimlane(&key, title, origin))
            }
            Statement::Group { partition } => {
                self.lanes
                    .open_group(partition, &mut self.graph.lane, origin)
            }
            Statement::EndGroup => {
                let message = "no group or partition is open here";
                self.lanes
                    .close_group(&mut self.graph.lane)
                    .ok_or_else(|| cursor.error(line, message))?;
            }
            Statement::Label(name) => {
                self.jumps
                    .label(name, self.graph.pass_point(origin), line, cursor)?
            }
            Statement::Goto(name) => self.jumps.goto(name, self.graph.take(origin), line),
            Statement::Connector(name) if self.skip_if(&DETACH, cursor)? => {
                self.jumps.exit(name, self.graph.take(origin), line);
            }
            Statement::Connector(name) => self.jumps.entry(name, self.graph.pass_point(origin)),
            Statement::If(test) => {
                self.open(If, line, cursor, |graph| ask(graph, &test, origin))?
            }
            Statement::ElseIf { before, test } => self.else_if(&before, &test, line, cursor)?,
            Statement::Else(guard) => self.otherwise(&guard, line, cursor)?,
            Statement::EndIf => self.close_choice(If, line, cursor)?,
            Statement::Switch(name) => {
                let decision = Node {
                    name,
                    ..node(NodeKind::Decision)
                };
                self.open(Switch, line, cursor, |graph| graph.enter(decision))?;
            }
            Statement::Case(guard) => self.branch(Switch, &guard, line, cursor)?,
            Statement::EndSwitch => self.close_choice(Switch, line, cursor)?,
            Statement::Split => self.open(Split, line, cursor, |graph| {
                graph.pass(node(NodeKind::Decision))
            })?,
            Statement::SplitAgain => self.branch(Split, "", line, cursor)?,
            Statement::EndSplit => self.close_choice(Split, line, cursor)?,
            Statement::Fork => {
                self.open(Fork, line, cursor, |graph| graph.pass(node(NodeKind::Fork)))?
            }
            Statement::ForkAgain => self.branch(Fork, "", line, cursor)?,
            Statement::EndMerge => self.close_fork(NodeKind::Merge, line, cursor)?,
            Statement::EndFork { specification } => {
                self.close_fork(join(&specification, line, cursor), line, cursor)?
            }
            Statement::While(test) => {
                self.open(While, line, cursor, |graph| ask(graph, &test, origin))?
            }
            Statement::EndWhile(exit) => self.close_loop(None, ["", &exit], line, cursor)?,
            Statement::Repeat(first) => {
                self.open(Repeat, line, cursor, |graph| graph.pass_point(origin))?;
                first.inspect(|written| self.pass_box(written, origin));
            }
            Statement::RepeatWhile { test, back, exit } => {
                self.close_loop(Some(&test), [&back, &exit], line, cursor)?
            }
            Statement::Backward { written, arrows } => {
                let action = self.graph.place(box_node(
                    &written.text,
                    written.shape,
                    false,
                    origin.clone(),
                ));
                self.innermost_loop(line, cursor)?
                    .backward
                    .push((action, arrows, line));
            }
            Statement::Break => {
                let loose = self.graph.loose.take();
                self.innermost_loop(line, cursor)?.ends.extend(loose);
            }
        }
        Ok(())
    }

    pub fn finish(mut self, cursor: &mut Cursor) -> Result<Activity> {
        while let Some(&Block {
            structure,
            line,
            has_else,
            ..
        }) = self.open.last()
        {
            // Without an `else`, a forgotten `endif` is likelier than one last branch.
            if !has_else {
                return Err(cursor.unclosed(line, structure.keywords().1));
            }
            cursor.warn(
                line,
                "this has no `endif`, so it goes on to the end of the diagram",
            );
            self.close_choice(structure, line, cursor)?;
        }
        self.graph.cut();
        self.jumps.resolve(&mut self.graph, cursor)?;
        self.graph.activity.lanes = self.lanes.list;
        Ok(self.graph.finish())
    }

    /// Skips the next statement if it is one of these, whatever notes come before it.
    fn skip_if(&mut self, phrases: &[&str], cursor: &mut Cursor) -> Result<bool> {
        cursor
            .notes()?
            .into_iter()
            .for_each(|it| self.graph.note(it));
        Ok(cursor.skip_if(phrases))
    }

    /// Puts a text, unless it is empty, on the edge to the next statement.
    fn label(&mut self, text: &str, line: &Line, cursor: &mut Cursor) {
        if !text.trim().is_empty() && !self.graph.label(text, &cursor.origin(line)) {
            let message = "the flow has ended before this arrow, so its text is skipped";
            cursor.warn(line, message);
        }
    }

    fn pass_box(&mut self, written: &Written, origin: &Origin) {
        let after_action = self.after_plain_box && self.graph.follows_action();
        self.graph.pass(box_node(
            &written.text,
            written.shape,
            after_action,
            origin.clone(),
        ));
        self.after_plain_box = written.shape == ';';
    }

    fn open(
        &mut self,
        structure: Structure,
        line: &'a Line,
        cursor: &Cursor,
        head: impl FnOnce(&mut Graph) -> NodeId,
    ) -> Result<()> {
        cursor.check_depth(line, self.open.len())?;
        self.open.push(Block {
            structure,
            line,
            head: head(&mut self.graph),
            ends: Vec::new(),
            has_else: false,
            backward: Vec::new(),
        });
        Ok(())
    }

    /// Takes the innermost block, which a statement of this structure must belong to.
    fn close(&mut self, structure: Structure, line: &Line, cursor: &Cursor) -> Result<Block<'a>> {
        let message = match self.open.pop() {
            Some(block) if block.structure == structure => return Ok(block),
            Some(block) => {
                let (opener, closer) = block.structure.keywords();
                format!(
                    "the `{opener}` on line {} needs its `{closer}` before this",
                    block.line.number
                )
            }
            None => format!("no `{}` is open here", structure.keywords().0),
        };
        Err(cursor.error(line, message))
    }

    /// Takes the innermost block, with its current branch finished.
    fn close_branch(
        &mut self,
        structure: Structure,
        line: &Line,
        cursor: &Cursor,
    ) -> Result<Block<'a>> {
        let mut block = self.close(structure, line, cursor)?;
        block.ends.extend(self.graph.loose.take());
        self.graph.subject = Some(block.head);
        Ok(block)
    }

    fn branch(
        &mut self,
        structure: Structure,
        guard: &str,
        line: &Line,
        cursor: &Cursor,
    ) -> Result<()> {
        let block = self.close_branch(structure, line, cursor)?;
        self.graph
            .branch(block.head, guard, false, &cursor.origin(line));
        self.open.push(block);
        Ok(())
    }

    fn else_if(&mut self, before: &str, test: &Test, line: &Line, cursor: &Cursor) -> Result<()> {
        let origin = &cursor.origin(line);
        let mut block = self.close_branch(Structure::If, line, cursor)?;
        if block.has_else {
            return Err(cursor.error(line, "an `elseif` cannot follow the `else`"));
        }
        // Without questions, the labels are the guards of one decision.
        if before.is_empty()
            && test.question.is_empty()
            && self.graph.activity[block.head].name.is_empty()
        {
            self.graph.branch(block.head, &test.answer, false, origin);
        } else {
            self.graph.branch(block.head, before, true, origin);
            block.head = ask(&mut self.graph, test, origin);
        }
        self.open.push(block);
        Ok(())
    }

    fn otherwise(&mut self, guard: &str, line: &Line, cursor: &Cursor) -> Result<()> {
        let mut block = self.close_branch(Structure::If, line, cursor)?;
        if std::mem::replace(&mut block.has_else, true) {
            let message = format!(
                "the `if` on line {} already has an `else`",
                block.line.number
            );
            return Err(cursor.error(line, message));
        }
        self.graph
            .branch(block.head, guard, true, &cursor.origin(line));
        self.open.push(block);
        Ok(())
    }

    fn close_choice(&mut self, structure: Structure, line: &Line, cursor: &Cursor) -> Result<()> {
        let mut block = self.close_branch(structure, line, cursor)?;
        if structure == Structure::If && !block.has_else {
            self.graph
                .branch(block.head, "", true, &cursor.origin(block.line));
            block.ends.extend(self.graph.loose.take());
        }
        self.graph.merge(block.ends, &cursor.origin(line));
        Ok(())
    }

    fn close_fork(&mut self, kind: NodeKind, line: &Line, cursor: &Cursor) -> Result<()> {
        let block = self.close_branch(Structure::Fork, line, cursor)?;
        if !block.ends.is_empty() {
            let end = self.graph.pass(Node::new(kind, "", cursor.origin(line)));
            self.graph.connect(block.ends, end);
        }
        Ok(())
    }

    fn innermost_loop(&mut self, line: &Line, cursor: &Cursor) -> Result<&mut Block<'a>> {
        let is_loop =
            |block: &&mut Block| matches!(block.structure, Structure::While | Structure::Repeat);
        let innermost = self.open.iter_mut().rfind(is_loop);
        innermost.ok_or_else(|| cursor.error(line, "this belongs in a `repeat` or `while` loop"))
    }

    /// Closes a `repeat`, whose test comes last, or a `while`. `back` and `exit` are the texts on
    /// its two arrows.
    fn close_loop(
        &mut self,
        test: Option<&Test>,
        [back, exit]: [&str; 2],
        line: &Line,
        cursor: &mut Cursor,
    ) -> Result<()> {
        let origin = &cursor.origin(line);
        let structure = test.map_or(Structure::While, |_| Structure::Repeat);
        let block = self.close(structure, line, cursor)?;
        let decision = test.map_or(block.head, |test| ask(&mut self.graph, test, origin));
        self.label(back, line, cursor);
        for (action, [before, after], line) in block.backward {
            self.label(&before, line, cursor);
            let into = self.graph.loose.take();
            self.graph.connect(into, action);
            self.graph.loose = Some(self.graph.leave(action, origin));
            self.label(&after, line, cursor);
        }
        let back = self.graph.loose.take();
        self.graph.connect(back, block.head);
        self.graph.subject = Some(decision);
        let mut arrow = None;
        // An endless loop is drawn by hiding its way out.
        if !(self.skip_if(&["-[hidden]->"], cursor)? && self.skip_if(&DETACH, cursor)?) {
            self.graph.branch(decision, exit, true, origin);
            arrow = statement::arrow_ahead(cursor)?.map(|(line, text)| (cursor.origin(line), text));
        }
        // The text of an arrow here belongs to the way out. A wait or an assignment is for the `break`s too.
        let shared = arrow.take_if(|(_, text)| has_effect(text));
        if let Some((origin, text)) = arrow {
            self.graph.label(&text, &origin);
        }
        self.graph.merge(block.ends, origin);
        if let Some((origin, text)) = shared {
            self.graph.label(&text, &origin);
        }
        Ok(())
    }
}

/// Adds a decision, and goes on along its first branch.
fn ask(graph: &mut Graph, test: &Test, origin: &Origin) -> NodeId {
    let decision = graph.enter(Node::new(
        NodeKind::Decision,
        test.question.as_str(),
        origin.clone(),
    ));
    graph.branch(decision, &test.answer, false, origin);
    decision
}

fn join(specification: &str, line: &Line, cursor: &mut Cursor) -> NodeKind {
    if specification.is_empty() || specification.eq_ignore_ascii_case("and") {
        return NodeKind::Join;
    }
    cursor.warn(
        line,
        format!("the join specification `{specification}` is not supported"),
    );
    NodeKind::Unsupported {
        what: "join specification".to_owned(),
    }
}
