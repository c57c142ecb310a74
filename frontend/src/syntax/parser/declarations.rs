//! Types, variables, parameters and functions.

use std::sync::Arc;

use super::Parser;
use crate::input::error::{Cause, Result};
use crate::syntax::Dialect;
use crate::syntax::lexer::Kind;
use crate::syntax::tree::{
    BaseType, Binding, Declaration, Declarator, Dimension, Function, Initialiser, Parameters,
    Prefixes, Type, Variables,
};

impl Parser<'_> {
    /// Whether a declaration comes next, rather than a statement or an instantiation.
    pub(super) fn at_declaration(&self) -> bool {
        match self.peek(0) {
            "const" | "urgent" | "broadcast" | "int" | "bool" | "clock" | "chan" | "void"
            | "struct" | "typedef" => true,
            "meta" | "hybrid" => self.kind(1) == Kind::Word,
            "scalar" => self.peek(1) == "[",
            "import" if self.kind(1) == Kind::Text => true,
            "do" | "assert" => false,
            _ => self.at_identifier(0) && self.at_identifier(1) && self.peek(1) != "xor",
        }
    }

    /// The declarations of a template in an XML file.
    pub fn declarations(&mut self) -> Result<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while self.kind(0) != Kind::End {
            if !self.eat(";") {
                declarations.push(self.declaration()?);
            }
        }
        Ok(declarations)
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if !self.at_declaration() {
            return Err(self.expected("a declaration"));
        }
        if self.at("import") && self.kind(1) == Kind::Text {
            let message = "external functions (`import`) are not supported";
            return Err(self.error(Cause::Unsupported, message));
        }
        if self.dialect == Dialect::Old && self.at("const") {
            let constants = self.old_constants(true)?;
            self.expect(";")?;
            return Ok(Declaration::Variables(constants));
        }
        if self.eat("typedef") {
            return self.fields().map(Declaration::Types);
        }
        let base = self.base_type()?;
        if self.peek(1) == "(" && self.dialect != Dialect::Old {
            return Ok(Declaration::Function(Arc::new(Function {
                result: base,
                name: self.identifier()?,
                parameters: self.bracketed_parameters()?,
                body: self.block()?,
            })));
        }
        let declarators = self.list(|parser| {
            let mut declarator = parser.declarator()?;
            if parser.eat("=") || parser.eat(":=") {
                declarator.initialiser = Some(parser.initialiser()?);
            }
            Ok(declarator)
        })?;
        self.expect(";")?;
        Ok(Declaration::Variables(Variables { base, declarators }))
    }

    /// `const a 1, b[2] {2, 3}`, or as parameters `const a, b[2]`.
    fn old_constants(&mut self, with_values: bool) -> Result<Variables> {
        let start = self.mark();
        self.advance();
        let base = Type {
            prefixes: Prefixes {
                constant: true,
                ..Prefixes::default()
            },
            base: BaseType::Int(None),
            site: self.site(start),
        };
        let declarators = self.list(|parser| {
            let mut declarator = parser.declarator()?;
            if with_values {
                declarator.initialiser = Some(parser.initialiser()?);
            }
            Ok(declarator)
        })?;
        Ok(Variables { base, declarators })
    }

    /// `Type a, b[2];`
    fn fields(&mut self) -> Result<Variables> {
        let base = self.base_type()?;
        let declarators = self.list(Self::declarator)?;
        self.expect(";")?;
        Ok(Variables { base, declarators })
    }

    fn declarator(&mut self) -> Result<Declarator> {
        let name = self.identifier()?;
        let mut dimensions = Vec::new();
        while self.eat("[") {
            let is_type = matches!(self.peek(0), "int" | "bool" | "const")
                || (self.at("scalar") && self.peek(1) == "[");
            dimensions.push(match is_type {
                true => Dimension::Type(self.base_type()?),
                false => Dimension::Expr(self.expression()?),
            });
            self.expect("]")?;
        }
        Ok(Declarator {
            name,
            dimensions,
            initialiser: None,
        })
    }

    fn initialiser(&mut self) -> Result<Initialiser> {
        let start = self.mark();
        if !self.eat("{") {
            return self.expression().map(Initialiser::Expr);
        }
        let elements = self.list(|parser| {
            let mut field = None;
            if parser.peek(1) == ":" {
                field = Some(parser.identifier()?);
                parser.advance();
            }
            Ok((field, parser.nested(Self::initialiser)?))
        })?;
        self.expect("}")?;
        Ok(Initialiser::List(elements, self.site(start)))
    }

    pub(super) fn base_type(&mut self) -> Result<Type> {
        let start = self.mark();
        let mut prefixes = Prefixes::default();
        loop {
            let prefix = match self.peek(0) {
                "const" => &mut prefixes.constant,
                "urgent" => &mut prefixes.urgent,
                "broadcast" => &mut prefixes.broadcast,
                "meta" => &mut prefixes.meta,
                "hybrid" => &mut prefixes.hybrid,
                _ => break,
            };
            *prefix = true;
            self.advance();
        }
        let base = self.nested(Self::unprefixed_type)?;
        let site = self.site(start);
        Ok(Type {
            prefixes,
            base,
            site,
        })
    }

    fn unprefixed_type(&mut self) -> Result<BaseType> {
        let simple = match (self.peek(0), self.peek(1)) {
            ("int", "[") => {
                self.next += 2;
                let low = self.expression()?;
                self.expect(",")?;
                let range = Box::new([low, self.expression()?]);
                return self.expect("]").map(|()| BaseType::Int(Some(range)));
            }
            ("scalar", "[") => {
                self.next += 2;
                let size = Box::new(self.expression()?);
                return self.expect("]").map(|()| BaseType::Scalar(size));
            }
            ("struct", _) => {
                self.advance();
                self.expect("{")?;
                let mut fields = vec![self.fields()?];
                while !self.eat("}") {
                    fields.push(self.fields()?);
                }
                return Ok(BaseType::Record(fields));
            }
            ("int", _) => BaseType::Int(None),
            ("bool", _) => BaseType::Bool,
            ("void", _) => BaseType::Void,
            ("double", _) => BaseType::Double,
            ("string", _) => BaseType::String,
            ("clock", _) => BaseType::Clock,
            ("chan", _) => BaseType::Channel,
            _ if self.at_identifier(0) => return Ok(BaseType::Named(self.word()?.name)),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(simple)
    }

    pub(super) fn binding(&mut self) -> Result<Binding> {
        let name = self.identifier()?;
        self.expect(":")?;
        let domain = self.base_type()?;
        Ok(Binding { name, domain })
    }

    pub(super) fn bracketed_parameters(&mut self) -> Result<Vec<Parameters>> {
        self.expect("(")?;
        let parameters = if self.at(")") {
            Vec::new()
        } else {
            self.parameters()?
        };
        self.expect(")")?;
        Ok(parameters)
    }

    pub fn parameters(&mut self) -> Result<Vec<Parameters>> {
        if self.dialect == Dialect::Old {
            let mut groups = vec![self.old_parameters()?];
            while self.eat(";") {
                groups.push(self.old_parameters()?);
            }
            return Ok(groups);
        }
        self.list(|parser| {
            let base = parser.base_type()?;
            let by_reference = parser.eat("&");
            let declarators = vec![parser.declarator()?];
            if parser.at("=") {
                return Err(parser.error(Cause::Syntax, "a parameter cannot have a default value"));
            }
            Ok(Parameters {
                by_reference,
                variables: Variables { base, declarators },
            })
        })
    }

    fn old_parameters(&mut self) -> Result<Parameters> {
        let by_reference = !self.at("const");
        let variables = match by_reference {
            true => Variables {
                base: self.base_type()?,
                declarators: self.list(Self::declarator)?,
            },
            false => self.old_constants(false)?,
        };
        Ok(Parameters {
            by_reference,
            variables,
        })
    }
}
