//! The top level of a model, `process` blocks, and the labels of locations and edges.

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::Urgency;

use super::{Parser, whole_query};
use crate::input::error::{Cause, Result};
use crate::syntax::lexer::Kind;
use crate::syntax::system::{Instantiation, Item, System};
use crate::syntax::template::{Label, Location, Node, Synchronisation, Template, Transition};
use crate::syntax::tree::{Binding, Expr, ExprKind, Link, Operator, Statement};
use crate::syntax::{Dialect, Name};

impl Parser<'_> {
    /// Declarations, the `system` line, and what may follow it, up to the end of the text.
    pub fn system(&mut self, system: &mut System) -> Result<()> {
        self.items(&mut system.items)?;
        if !self.eat("system") {
            return Err(self.expected("the `system` line"));
        }
        system.processes = self.ranked(Self::identifier)?;
        while self.kind(0) != Kind::End {
            if self.eat("query") {
                let range = self.braces()?;
                system
                    .queries
                    .extend(whole_query(&self.texts.sites, self.fragment, range));
            } else if self.eat("progress") {
                // A measure only saves memory, so one that cannot be read costs no answer.
                let start = self.mark();
                system.progress.extend(self.measures().unwrap_or_default());
                self.rewind(start)?;
                self.braces()?;
            } else if self.eat("gantt") {
                // It only draws a simulation.
                self.braces()?;
            } else if !self.eat(";") {
                return Err(self.expected("`progress`, `gantt` or `query` after the `system` line"));
            }
        }
        Ok(())
    }

    /// `{ measure; condition : measure; }`, without the conditions.
    fn measures(&mut self) -> Result<Vec<Expr>> {
        let mut measures = Vec::new();
        self.expect("{")?;
        while !self.at("}") {
            let measure = self.expression()?;
            if !self.eat(":") {
                self.expect(";")?;
                measures.push(measure);
            }
        }
        Ok(measures)
    }

    /// Declarations, up to the `system` line or the end of the text.
    pub fn items(&mut self, items: &mut Vec<Item>) -> Result<()> {
        while self.kind(0) != Kind::End && !self.at("system") {
            let start = self.mark();
            let item = match (self.peek(0), self.peek(1)) {
                (";", _) => {
                    self.advance();
                    continue;
                }
                ("import", _) if self.kind(1) == Kind::Text => {
                    self.imports(items)?;
                    continue;
                }
                ("process", _) if self.kind(1) == Kind::Word => {
                    Item::Template(Arc::new(self.process()?))
                }
                ("dynamic", _) if self.peek(2) == "(" => {
                    let message = "dynamic templates are not supported: they are for simulation";
                    return Err(self.error(Cause::Unsupported, message));
                }
                ("chan", "priority") if self.kind(2) == Kind::Word => {
                    self.next += 2;
                    let channels = self.ranked(Self::prioritised_channel)?;
                    Item::ChannelPriorities(channels, self.site(start))
                }
                (when @ ("before_update" | "after_update"), "{") => {
                    let before = when == "before_update";
                    let site = self.word()?.site;
                    self.advance();
                    let update = self.update()?;
                    self.expect("}")?;
                    match before {
                        true => Item::BeforeUpdate(update, site),
                        false => Item::AfterUpdate(update, site),
                    }
                }
                (_, "=" | ":=" | "(") => Item::Instantiation(Arc::new(self.instantiation()?)),
                _ => Item::Declaration(self.declaration()?),
            };
            items.push(item);
        }
        Ok(())
    }

    /// `a, b < c;` where each `<` starts a higher level.
    fn ranked<T>(&mut self, parse: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<(T, i32)>> {
        let (mut ranked, mut level) = (Vec::new(), 0);
        loop {
            ranked.push((parse(self)?, level));
            if self.eat("<") {
                level += 1;
            } else if !self.eat(",") {
                return self.expect(";").map(|()| ranked);
            }
        }
    }

    fn prioritised_channel(&mut self) -> Result<Option<Expr>> {
        if self.eat("default") {
            return Ok(None);
        }
        self.postfixed().map(Some)
    }

    /// `import "library" { int f(); g = int h(); };`
    fn imports(&mut self, items: &mut Vec<Item>) -> Result<()> {
        self.next += 2;
        self.expect("{")?;
        while !self.eat("}") {
            let mut alias = None;
            if self.peek(1) == "=" {
                alias = Some(self.identifier()?);
                self.advance();
            }
            self.base_type()?;
            let name = self.identifier()?;
            self.bracketed_parameters()?;
            self.expect(";")?;
            items.push(Item::External(alias.unwrap_or(name)));
        }
        Ok(())
    }

    fn instantiation(&mut self) -> Result<Instantiation> {
        let name = self.identifier()?;
        let parameters = if self.at("(") {
            self.bracketed_parameters()?
        } else {
            Vec::new()
        };
        if !self.eat(":=") {
            self.expect("=")?;
        }
        if !self.at_identifier(0) || self.peek(1) != "(" {
            let message = "expected a template with its arguments, as in `P = Template(1);`; \
                           a variable can be assigned only on an edge or in a function";
            return Err(self.error(Cause::Syntax, message));
        }
        let instantiation = Instantiation {
            name,
            parameters,
            template: self.identifier()?,
            arguments: self.arguments()?,
        };
        self.expect(";").map(|()| instantiation)
    }

    fn process(&mut self) -> Result<Template> {
        self.advance();
        let mut template = Template::new(self.identifier()?);
        if self.at("(") {
            template.parameters = self.bracketed_parameters()?;
        }
        self.expect("{")?;
        while !self.eat("state") {
            if !self.at_declaration() {
                return Err(self.expected("a declaration or `state`"));
            }
            template.declarations.push(self.declaration()?);
        }
        self.terminated_list(|parser| {
            let location = parser.location()?;
            template.add_location(location, &parser.texts.names)
        })?;
        let mut branch_points = HashMap::new();
        if self.eat("branchpoint") {
            for point in self.terminated_list(Self::word)? {
                let node = Node::BranchPoint(template.branch_points.len());
                template.branch_points.push(None);
                if template.locations_by_name.contains_key(&point.name)
                    || branch_points.insert(point.name, node).is_some()
                {
                    return Err(Cause::Type.at(point.site, "this name is already in use"));
                }
            }
        }
        self.urgencies(&mut template)?;
        self.expect("init")?;
        let initial = self.word()?;
        template.initial = vec![template.location(initial, &self.texts.names)?];
        self.expect(";")?;
        if self.eat("trans") {
            let mut source = None;
            template.transitions = self.terminated_list(|parser| {
                parser.transition(&template, &branch_points, &mut source)
            })?;
        }
        self.expect("}")?;
        template.finish().map(|()| template)
    }

    fn terminated_list<T>(&mut self, parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.list(parse)?;
        self.expect(";").map(|()| items)
    }

    fn location(&mut self) -> Result<Location> {
        let mut location = Location::named(self.word()?);
        if self.eat("{") {
            if !self.at(";") && !self.at("}") {
                location.invariant.push(self.label(Self::guard)?);
            }
            if self.eat(";") {
                location.rate = self.rate()?;
            }
            self.expect("}")?;
        }
        Ok(location)
    }

    fn urgencies(&mut self, template: &mut Template) -> Result<()> {
        loop {
            let urgency = match self.peek(0) {
                "commit" => Urgency::Committed,
                "urgent" => Urgency::Urgent,
                _ => return Ok(()),
            };
            self.advance();
            for name in self.terminated_list(Self::word)? {
                let id = template.location(name, &self.texts.names)?;
                template.locations[id.index()].mark(urgency, name.site)?;
            }
        }
    }

    /// `source` is that of the transition before, which this one may leave out.
    fn transition(
        &mut self,
        template: &Template,
        branch_points: &HashMap<Name, Node>,
        source: &mut Option<Node>,
    ) -> Result<Transition> {
        let node = |parser: &mut Self| {
            let name = parser.word()?;
            match branch_points.get(&name.name) {
                Some(&point) => Ok(point),
                None => template
                    .location(name, &parser.texts.names)
                    .map(Node::Location),
            }
        };
        let start = self.mark();
        let from = match *source {
            Some(from) if self.kind(0) != Kind::Word => from,
            _ => *source.insert(node(self)?),
        };
        if !self.eat("-u->") {
            self.expect("->")?;
        }
        let mut transition = Transition::new(from, node(self)?, self.site(start));
        self.expect("{")?;
        transition.select = self.section("select", Self::select)?;
        transition.guard.extend(self.section("guard", Self::guard)?);
        transition.synchronisation = self.section("sync", Self::synchronisation)?;
        transition
            .update
            .extend(self.section("assign", Self::update)?);
        transition.weight = self
            .section("probability", Self::expression)?
            .map(|it| it.value);
        if !self.eat("}") {
            return Err(self.expected("`select`, `guard`, `sync`, `assign` or `}`, in that order"));
        }
        Ok(transition)
    }

    fn section<T>(
        &mut self,
        keyword: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<Label<T>>> {
        if !self.eat(keyword) {
            return Ok(None);
        }
        let label = self.label(parse)?;
        self.expect(";").map(|()| Some(label))
    }

    pub fn select(&mut self) -> Result<Vec<Binding>> {
        self.list(Self::binding)
    }

    /// A guard or an invariant.
    pub fn guard(&mut self) -> Result<Expr> {
        let start = self.mark();
        let first = self.expression()?;
        let mut links = Vec::new();
        while self.at(",") {
            if self.dialect != Dialect::Old {
                return Err(self.error(Cause::Syntax, "join conditions with `&&`, not with `,`"));
            }
            self.advance();
            links.push(Link {
                operator: Operator::And,
                operand: self.expression()?,
                site: self.site(start),
            });
        }
        if links.is_empty() {
            return Ok(first);
        }
        Ok(self.node(start, ExprKind::Chain(Box::new(first), links)))
    }

    pub fn synchronisation(&mut self) -> Result<Synchronisation> {
        let channel = self.expression()?;
        if self.eat("!") {
            Ok(Synchronisation::Send(channel))
        } else if self.eat("?") {
            Ok(Synchronisation::Receive(channel))
        } else {
            Err(self.expected("`!` or `?` after the channel"))
        }
    }

    pub fn update(&mut self) -> Result<Vec<Statement>> {
        self.list(|parser| parser.expression().map(Statement::Evaluate))
    }

    /// `rate` or `numerator : denominator`.
    pub fn rate(&mut self) -> Result<Vec<Expr>> {
        let mut parts = vec![self.expression()?];
        if self.eat(":") {
            parts.push(self.expression()?);
        }
        Ok(parts)
    }
}
