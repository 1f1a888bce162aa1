//! Builds the tree by recursive descent.

use super::lexer::{Token, tokens};
use super::{
    Expr, File, Function, Head, Kind, Loop, MAX_DEPTH, Mistake, Name, OPERATORS, Parameter, Storage, Variable,
};

type Parsed<T> = Result<T, Mistake>;

struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    next: usize,
    depth: usize,
    file: File,
}

pub(crate) fn parse(text: &str) -> Parsed<File> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, depth: 0, file: File::default() };
    while parser.peek(0) != Token::End {
        parser.declaration()?;
    }
    Ok(parser.file)
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |token| token.0)
    }

    fn line(&self) -> u32 {
        self.tokens[self.next].1
    }

    fn is_at(&self, symbols: &[&str]) -> bool {
        matches!(self.peek(0), Token::Symbol(symbol) if symbols.contains(&symbol))
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_there = self.is_at(&[symbol]);
        self.next += usize::from(is_there);
        is_there
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let found = self.peek(0);
        if self.is_at(&["asm", "enum", "extern", "linkname", "linksection", "struct", "union"]) {
            return Err((self.line(), format!("the interpreter has no {found}; write the program without it")));
        }
        Err((self.line(), format!("{wanted} must come here, and not {found}")))
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn name(&mut self) -> Parsed<Name> {
        let Token::Name(name) = self.peek(0) else { return self.unexpected("a name") };
        self.next += 1;
        Ok(name.into())
    }

    /// What follows a symbol, if that comes next.
    fn after<T>(&mut self, symbol: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.accept(symbol).then(|| item(self)).transpose()
    }

    /// Items with commas between them, in brackets.
    fn list<T>(&mut self, [open, close]: [&str; 2], item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.accept(close) {
            items.push(item(self)?);
            if !self.is_at(&[close]) && !self.accept(",") {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let inner = self.assignment()?;
        self.expect(")").map(|()| inner)
    }

    /// Goes one level down the tree.
    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err((self.line(), "this is nested too deeply; split it into functions".into()));
        }
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<()> {
        self.accept("export");
        if self.is_at(&["const", "var", "param"]) {
            let variable = self.variable()?;
            self.file.variables.push(variable);
            self.expect(";")?;
        } else if self.is_at(&["fn", "task", "inline"]) {
            let function = self.function()?;
            self.file.functions.push(function);
        } else if let Some(block) = self.after("comptime", |it| it.block(None))? {
            self.file.comptime_blocks.push(block);
        } else if let Some(block) = self.after("layout", |it| it.block(None))? {
            self.file.layout_blocks.push(block);
        } else {
            return self.unexpected("a declaration");
        }
        Ok(())
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let storage = match self.peek(0) {
            Token::Symbol("const") => Storage::Const,
            Token::Symbol("var") => Storage::Var,
            _ => Storage::Param,
        };
        self.next += 1;
        let (line, name, ty) = (self.line(), self.name()?, self.after(":", Self::ty)?);
        let (align, value) = (self.after("align", Self::parenthesised)?, self.after("=", Self::expression)?);
        if value.is_none() && (storage == Storage::Const || storage == Storage::Var && ty.is_none()) {
            return self.unexpected("`=` and a value");
        }
        Ok(Variable { line, storage, name, ty, align, value })
    }

    fn function(&mut self) -> Parsed<Function> {
        let (line, is_task) = (self.line(), self.accept("task"));
        let is_inline = !is_task && self.accept("inline");
        if !is_task {
            self.expect("fn")?;
        }
        let name = self.name()?;
        let parameters = self.list(["(", ")"], |it| {
            let (is_comptime, name) = (it.accept("comptime"), it.name()?);
            it.expect(":")?;
            Ok(Parameter { name, is_comptime, ty: if it.accept("anytype") { None } else { Some(it.ty()?) } })
        })?;
        if self.is_at(&["{"]) {
            return self.unexpected("the result's type, such as `void`,");
        }
        Ok(Function { line, name, is_task, is_inline, parameters, result: self.ty()?, body: self.block(None)? })
    }

    fn block(&mut self, label: Option<Name>) -> Parsed<Expr> {
        let (line, mut statements) = (self.line(), Vec::new());
        self.expect("{")?;
        while !self.accept("}") {
            let is_compound = self.is_at_compound();
            statements.push(if self.is_at(&["const", "var"]) {
                Expr { line: self.line(), kind: Kind::Declare(Box::new(self.variable()?)) }
            } else {
                self.assignment()?
            });
            let (last, last_line) = self.tokens[self.next - 1];
            if !(self.accept(";") || is_compound && last == Token::Symbol("}")) {
                return self.unexpected("`;`").map_err(|(_, problem)| (last_line, problem));
            }
        }
        Ok(Expr { line, kind: Kind::Block(label, statements) })
    }

    fn assignment(&mut self) -> Parsed<Expr> {
        let (line, left) = (self.line(), self.expression()?);
        let Token::Symbol(symbol) = self.peek(0) else { return Ok(left) };
        let operator = match symbol.strip_suffix('=') {
            Some("") => None,
            Some(stem) if let Some(found) = OPERATORS.iter().find(|it| it.0 == stem && it.2 > 3) => Some(found.1),
            _ => return Ok(left),
        };
        self.next += 1;
        Ok(Expr { line, kind: Kind::Assign(operator, Box::new([left, self.expression()?])) })
    }

    /// Whether what comes may end with a block, after which no operator is looked for.
    fn is_at_compound(&self) -> bool {
        self.is_at(&["{", "if", "while", "for", "switch", "comptime"])
            || matches!((self.peek(0), self.peek(1)), (Token::Name(_), Token::Symbol(":")))
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.descend()?;
        let expression = if self.is_at_compound() { self.compound() } else { self.binary(0) };
        self.depth -= 1;
        expression
    }

    fn binary(&mut self, looser: u8) -> Parsed<Expr> {
        let (depth, mut left) = (self.depth, self.unary()?);
        while let Some(&(_, operator, power)) = OPERATORS.iter().find(|it| it.2 > looser && self.is_at(&[it.0])) {
            let line = self.line();
            self.next += 1;
            self.descend()?;
            left = Expr { line, kind: Kind::Binary(operator, Box::new([left, self.binary(power)?])) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let (line, Token::Symbol(symbol @ ("-" | "!" | "~" | "&"))) = (self.line(), self.peek(0)) else {
            let ty = self.ty()?;
            if !(matches!(ty.kind, Kind::ArrayType(..)) && self.is_at(&["{"])) {
                return Ok(ty);
            }
            return Ok(Expr {
                line: ty.line,
                kind: Kind::Array(Box::new(ty), self.list(["{", "}"], Self::expression)?),
            });
        };
        self.next += 1;
        self.descend()?;
        let operand = Box::new(self.unary()?);
        self.depth -= 1;
        if let ("&", Kind::Name(name)) = (symbol, &operand.kind) {
            self.file.addressed.insert(name.clone());
        }
        Ok(Expr { line, kind: if symbol == "&" { Kind::AddressOf(operand) } else { Kind::Unary(symbol, operand) } })
    }

    /// A type, or any other operand that needs no prefix.
    fn ty(&mut self) -> Parsed<Expr> {
        let (line, depth) = (self.line(), self.depth);
        self.descend()?;
        let is_many = self.is_at(&["["]) && self.peek(1) == Token::Symbol("*") && self.peek(2) == Token::Symbol("]");
        let kind = if is_many || self.is_at(&["*"]) {
            self.next += if is_many { 3 } else { 1 };
            Kind::PointerType { is_many, is_const: self.accept("const"), to: Box::new(self.ty()?) }
        } else if self.is_at(&["["]) {
            Kind::ArrayType(self.list(["[", "]"], Self::expression)?, Box::new(self.ty()?))
        } else if self.accept("fn") {
            Kind::FunctionType(self.list(["(", ")"], Self::ty)?, Box::new(self.ty()?))
        } else {
            self.suffixed()?.kind
        };
        self.depth = depth;
        Ok(Expr { line, kind })
    }

    fn suffixed(&mut self) -> Parsed<Expr> {
        let mut operand = self.primary()?;
        while self.is_at(&[".", ".*", "[", "("]) {
            self.descend()?;
            let (line, inner) = (operand.line, Box::new(operand));
            let kind = if self.accept(".") {
                Kind::Field(inner, self.name()?)
            } else if self.accept(".*") {
                Kind::Dereference(inner)
            } else if self.is_at(&["["]) {
                Kind::Index(inner, self.list(["[", "]"], Self::expression)?)
            } else {
                Kind::Call(inner, self.list(["(", ")"], Self::expression)?)
            };
            operand = Expr { line, kind };
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (line, token) = (self.line(), self.peek(0));
        match token {
            _ if self.is_at_compound() => return self.compound(),
            Token::Symbol("(") => return self.parenthesised(),
            Token::Symbol("|") => return self.tensor_access(),
            Token::Symbol("@" | "." | "break" | "continue" | "return") => {}
            Token::Symbol(_) | Token::End => return self.unexpected("an expression"),
            _ => {}
        }
        self.next += 1;
        let kind = match token {
            Token::Int(value) => Kind::Int(value),
            Token::Float(value) => Kind::Float(value),
            Token::String(text) => Kind::String(text.into()),
            Token::Name(name) => Kind::Name(name.into()),
            Token::Symbol("@") => Kind::Builtin(self.name()?, self.list(["(", ")"], Self::expression)?),
            Token::Symbol(".") => Kind::Struct(self.list(["{", "}"], Self::field)?),
            Token::Symbol("break") => Kind::Break(self.after(":", Self::name)?, self.result()?),
            Token::Symbol("continue") if self.is_at(&[":"]) => {
                return Err((line, "`continue` takes no label; break out of a labelled block round the body".into()));
            }
            Token::Symbol("continue") => Kind::Continue,
            _ => Kind::Return(self.result()?),
        };
        Ok(Expr { line, kind })
    }

    /// The value of a `break` or a `return`.
    fn result(&mut self) -> Parsed<Option<Box<Expr>>> {
        (!self.is_at(&[";", ",", ")", "}", "else"])).then(|| self.expression().map(Box::new)).transpose()
    }

    fn field(&mut self) -> Parsed<(Option<Name>, Expr)> {
        if !(self.is_at(&["."]) && matches!(self.peek(1), Token::Name(_))) {
            return Ok((None, self.expression()?));
        }
        let name = self.after(".", Self::name)?;
        self.expect("=")?;
        Ok((name, self.expression()?))
    }

    fn tensor_access(&mut self) -> Parsed<Expr> {
        let (line, variables) = (self.line(), self.list(["|", "|"], Self::name)?);
        let extents = self.list(["{", "}"], Self::expression)?;
        self.expect("->")?;
        let Kind::Index(array, indices) = self.ty()?.kind else {
            return Err((line, "a tensor access must end with an element; write it like `|i|{8} -> array[i]`".into()));
        };
        Ok(Expr { line, kind: Kind::TensorAccess { variables, extents, array, indices } })
    }

    fn compound(&mut self) -> Parsed<Expr> {
        let (line, label) = (self.line(), self.name().ok());
        self.next += usize::from(label.is_some());
        let kind = if self.is_at(&["{"]) {
            return self.block(label);
        } else if self.is_at(&["while", "for"]) {
            Kind::Loop(Box::new(Loop { label, head: self.head()?, body: self.assignment()? }))
        } else if label.is_some() {
            return self.unexpected("a block or a loop");
        } else if self.accept("if") {
            let (condition, then) = (self.parenthesised()?, self.assignment()?);
            Kind::If(Box::new(condition), Box::new(then), self.after("else", Self::assignment)?.map(Box::new))
        } else if self.accept("switch") {
            Kind::Switch(Box::new(self.parenthesised()?), self.list(["{", "}"], Self::case)?)
        } else {
            self.expect("comptime")?;
            Kind::Comptime(Box::new(self.expression()?))
        };
        Ok(Expr { line, kind })
    }

    fn head(&mut self) -> Parsed<Head> {
        if self.accept("while") {
            return Ok(Head::While { condition: self.parenthesised()?, step: self.after(":", Self::parenthesised)? });
        }
        self.expect("for")?;
        let over = self.parenthesised()?;
        self.expect("|")?;
        let (item, index) = (self.name()?, self.after(",", Self::name)?);
        self.expect("|").map(|()| Head::For { over, item, index })
    }

    fn case(&mut self) -> Parsed<(Vec<Expr>, Expr)> {
        let mut values = Vec::new();
        if !self.accept("else") {
            while values.is_empty() || self.accept(",") {
                values.push(self.expression()?);
            }
        }
        self.expect("=>")?;
        Ok((values, self.assignment()?))
    }
}
