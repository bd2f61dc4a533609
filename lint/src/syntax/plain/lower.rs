//! Turns syntax into [`Code`]: statements, control flow and patterns.

use syn::{BinOp, Pat, Stmt};

use super::code::{Body, Call, Closure, Code, Expr, Name, Pattern, Place, Routine, Variable};
use super::declarations::Function;
use super::names::{index_name, member_name, name};
use super::program::{Definition, Program};
use super::value::Atom;
use crate::syntax::arguments::{is_configured, last_name};
use crate::syntax::modules::{Modules, Scope};
use crate::{Id, Site};

/// The methods that a finding may point at.
const POINTED_AT: [&str; 2] = ["render_pass", "create_texture"];

pub(super) struct Lowerer<'l, 'a> {
    pub modules: &'l Modules<'a>,
    pub program: &'l Program<'a>,
    pub code: &'l mut Code,
    pub scope: &'a Scope<'a>,
    pub function: Id<Function>,
    /// The field of a struct literal that is being lowered.
    pub field: Name,
    routine: Routine,
    /// The variables in scope, innermost last.
    visible: Vec<(Name, Id<Variable>)>,
    /// Every variable that has been named, for closures to capture.
    named: Vec<Id<Variable>>,
}

pub(super) fn lower<'a>(modules: &Modules<'a>, program: &Program<'a>) -> Code {
    let mut code = Code {
        is_made: program.declarations.types.map(|ty| ty.derives_default),
        is_named: program.declarations.functions.map(|_| false),
        unseen_words: program.unseen_words.clone(),
        ..Code::default()
    };
    for (function, (scope, definition)) in program.definitions.entries() {
        let mut lowerer = Lowerer {
            modules,
            program,
            code: &mut code,
            scope,
            function,
            field: "",
            routine: Routine::default(),
            visible: Vec::new(),
            named: Vec::new(),
        };
        let body = match *definition {
            Definition::Function(signature, block) => Body {
                parameters: signature.inputs.iter().map(|input| lowerer.parameter(input)).collect(),
                statements: vec![lowerer.block(block)],
            },
            Definition::Constant(value) => {
                Body { parameters: Vec::new(), statements: vec![lowerer.expr(value)] }
            }
        };
        let routine = Routine { body, ..lowerer.routine };
        code.routines.add(routine);
    }
    code
}

impl<'a> Lowerer<'_, 'a> {
    pub fn place(&mut self) -> Place {
        self.code.places += 1;
        Place(self.code.places)
    }

    fn declare(&mut self, name: Name, is_mutable: bool) -> Id<Variable> {
        let variable = Variable { place: self.place(), is_mutable, ..Variable::default() };
        let id = self.routine.variables.add(variable);
        self.visible.push((name, id));
        id
    }

    pub fn variable(&mut self, name: &str) -> Option<Id<Variable>> {
        let &(_, id) = self.visible.iter().rfind(|(other, _)| *other == name)?;
        self.named.push(id);
        Some(id)
    }

    /// Lowers `inner` in a scope of its own.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (count, scope) = (self.visible.len(), self.scope);
        let result = inner(self);
        self.visible.truncate(count);
        self.scope = scope;
        result
    }

    fn parameter(&mut self, input: &'a syn::FnArg) -> Pattern {
        match input {
            syn::FnArg::Receiver(_) => Pattern::Bind(self.declare("self", false)),
            syn::FnArg::Typed(typed) => self.typed(typed),
        }
    }

    fn typed(&mut self, typed: &'a syn::PatType) -> Pattern {
        let owners = &self.program.declarations.functions[self.function].owners;
        let ty = self.program.declared(self.modules, self.scope, &typed.ty, owners);
        Pattern::Typed(Box::new(self.pattern(&typed.pat)), ty)
    }

    fn patterns(&mut self, all: impl IntoIterator<Item = &'a Pat>) -> Vec<Pattern> {
        all.into_iter().map(|pattern| self.pattern(pattern)).collect()
    }

    fn numbered(&mut self, all: &'a syn::punctuated::Punctuated<Pat, syn::Token![,]>) -> Pattern {
        let parts = self.patterns(all);
        match all.iter().rev().skip(1).any(|part| matches!(part, Pat::Rest(_))) {
            true => Pattern::Opaque(parts),
            false => Pattern::Fields((0..).map(index_name).zip(parts).collect()),
        }
    }

    fn pattern(&mut self, pattern: &'a Pat) -> Pattern {
        match pattern {
            Pat::Ident(binding) if !name(&binding.ident).starts_with(char::is_uppercase) => {
                let id = self.declare(name(&binding.ident), binding.mutability.is_some());
                let mut parts = self.patterns(binding.subpat.iter().map(|(_, inner)| &**inner));
                parts.push(Pattern::Bind(id));
                Pattern::All(parts)
            }
            Pat::Type(typed) => self.typed(typed),
            Pat::Tuple(tuple) => self.numbered(&tuple.elems),
            Pat::TupleStruct(tuple) if !self.constructed(&tuple.path).is_empty() => {
                self.numbered(&tuple.elems)
            }
            Pat::TupleStruct(tuple) => {
                Pattern::Present(Box::new(Pattern::All(self.patterns(&tuple.elems))))
            }
            Pat::Struct(whole) => {
                let fields = whole
                    .fields
                    .iter()
                    .map(|field| (member_name(&field.member), self.pattern(&field.pat)));
                Pattern::Fields(fields.collect())
            }
            Pat::Slice(slice) => Pattern::Elements(self.patterns(&slice.elems)),
            // Each case binds the same names.
            Pat::Or(cases) => {
                let count = self.visible.len();
                let parts = self.patterns(&cases.cases);
                if self.visible.len() == count {
                    Pattern::All(parts)
                } else {
                    Pattern::Opaque(parts)
                }
            }
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => self.pattern(pat),
            _ => Pattern::All(Vec::new()),
        }
    }

    fn block(&mut self, block: &'a syn::Block) -> Expr {
        self.scoped(|this| {
            this.scope = this.modules.block(this.scope, block, false);
            let (mut statements, mut tails) = (Vec::new(), Vec::new());
            for (index, statement) in block.stmts.iter().enumerate() {
                let (lowered, attributes, is_value) = match statement {
                    Stmt::Local(local) => {
                        this.local(local, &mut statements);
                        continue;
                    }
                    Stmt::Expr(expr, end) => (this.expr(expr), attributes(expr), end.is_none()),
                    Stmt::Macro(m) => (this.invocation(&m.mac), &m.attrs[..], m.semi_token.is_none()),
                    Stmt::Item(item) => {
                        this.nested_item(item, &mut statements);
                        continue;
                    }
                };
                let is_last = |later: &Stmt| matches!(later, Stmt::Expr(expr, None) if is_configured(self::attributes(expr)));
                match is_configured(attributes) {
                    // Of several tails, the configuration keeps one.
                    true if is_value && block.stmts[index..].iter().all(is_last) => tails.push(lowered),
                    true => statements.push(Expr::OneOf(vec![Expr::plain(vec![lowered]), Expr::UNIT])),
                    false if is_value && index + 1 == block.stmts.len() => tails.push(lowered),
                    false => statements.push(lowered),
                }
            }
            statements.push(match tails.len() {
                0 => Expr::UNIT,
                1 => tails.remove(0),
                _ => Expr::OneOf(tails),
            });
            Expr::Block(statements)
        })
    }

    /// A macro that is defined in a body sees the variables there.
    fn nested_item(&mut self, item: &'a syn::Item, statements: &mut Vec<Expr>) {
        if let syn::Item::Macro(definition) = item {
            statements.push(self.opaque(definition.mac.tokens.clone()));
        }
    }

    fn local(&mut self, local: &'a syn::Local, statements: &mut Vec<Expr>) {
        let value = local.init.as_ref().map_or(Expr::UNIT, |init| self.expr(&init.expr));
        let otherwise = local
            .init
            .iter()
            .flat_map(|init| &init.diverge)
            .map(|(_, expr)| self.boxed(expr))
            .next();
        let count = self.visible.len();
        statements.push(Expr::Let(self.pattern(&local.pat), Box::new(value), otherwise));
        for index in (count..self.visible.len()).filter(|_| is_configured(&local.attrs)) {
            let (name, new) = self.visible[index];
            if let Some(&(_, old)) = self.visible[..count].iter().rfind(|(other, _)| *other == name)
            {
                self.named.push(old);
                statements.push(Expr::Unshadow(new, old));
            }
        }
    }

    pub fn boxed(&mut self, expr: &'a syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub fn all(&mut self, all: impl IntoIterator<Item = &'a syn::Expr>) -> Vec<Expr> {
        all.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn optional(&mut self, expr: Option<&'a syn::Expr>) -> Box<Expr> {
        Box::new(expr.map_or(Expr::UNIT, |expr| self.expr(expr)))
    }

    pub fn call(&mut self, ident: &syn::Ident, arguments: Vec<Expr>) -> Call {
        let name = name(ident);
        self.code.method_names.insert(name);
        let is_pointed_at = POINTED_AT.iter().any(|end| name.ends_with(end));
        let site = if is_pointed_at || arguments.iter().any(|argument| matches!(argument, Expr::Record(kind, _) if kind.starts_with("RenderPass"))) { self.scope.site(ident) } else { Site::default() };
        Call { place: self.place(), name, site, arguments }
    }

    pub fn expr(&mut self, expr: &'a syn::Expr) -> Expr {
        use syn::Expr as E;
        self.routine.size += 1;
        match expr {
            E::Path(path) => self.path(path),
            E::Lit(literal) => self.literal(&literal.lit),
            E::Struct(literal) => self.struct_literal(literal),
            E::Call(call) => self.function_call(call),
            E::Macro(invocation) => self.invocation(&invocation.mac),
            // A format becomes a target that neither blends nor masks.
            E::MethodCall(call) if call.method == "into" && self.field == "targets" => {
                self.default(&call.method)
            }
            E::MethodCall(call) => {
                let arguments = self.all(std::iter::once(&*call.receiver).chain(&call.args));
                Expr::Method(self.call(&call.method, arguments))
            }
            E::Field(field) => Expr::Field(self.boxed(&field.base), member_name(&field.member)),
            E::Index(index) => Expr::Index(self.boxed(&index.expr), self.boxed(&index.index)),
            E::Tuple(tuple) if tuple.elems.is_empty() => Expr::UNIT,
            E::Tuple(tuple) => {
                Expr::Record("()", (0..).map(index_name).zip(self.all(&tuple.elems)).collect())
            }
            E::Array(array) => Expr::List(self.all(&array.elems)),
            E::Repeat(repeat) => Expr::Any(self.all([&*repeat.expr])),
            E::Range(range) => {
                match self.all(range.start.iter().chain(&range.end).map(|end| &**end)) {
                    ends if let [Expr::Atom(Atom::Number(0)), Expr::Atom(Atom::Number(count))] =
                        ends[..]
                        && matches!(range.limits, syn::RangeLimits::HalfOpen(_)) =>
                    {
                        Expr::Atom(Atom::Count(count))
                    }
                    ends => Expr::plain(ends),
                }
            }
            E::Reference(reference) => {
                if reference.mutability.is_some() {
                    self.mark_changed(&reference.expr);
                }
                self.expr(&reference.expr)
            }
            E::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. })
            | E::Paren(syn::ExprParen { expr, .. })
            | E::Group(syn::ExprGroup { expr, .. })
            | E::Await(syn::ExprAwait { base: expr, .. })
            | E::RawAddr(syn::ExprRawAddr { expr, .. }) => self.expr(expr),
            E::Cast(cast) => Expr::Any(vec![self.expr(&cast.expr), Expr::UNKNOWN]),
            E::Unary(unary) => Expr::plain(self.all([&*unary.expr])),
            E::Binary(binary) => self.binary(binary),
            E::Assign(assign) => {
                let value = self.expr(&assign.right);
                self.assignment(&assign.left, value)
            }
            E::Block(syn::ExprBlock { label: Some(_), block, .. }) => {
                let leave = Expr::Leave {
                    value: Box::new(self.block(block)),
                    goes_on: false,
                    has_label: false,
                };
                Expr::Loop { body: Box::new(leave), may_skip: false }
            }
            E::Block(syn::ExprBlock { block, .. })
            | E::Unsafe(syn::ExprUnsafe { block, .. })
            | E::Const(syn::ExprConst { block, .. }) => self.block(block),
            E::Async(future) => {
                let closure = self.closure(|this| (Vec::new(), this.block(&future.block)));
                Expr::Call(self.place(), Box::new(closure), Vec::new())
            }
            E::Closure(closure) => {
                self.closure(|this| (this.patterns(&closure.inputs), this.expr(&closure.body)))
            }
            E::Let(test) => {
                let value = self.boxed(&test.expr);
                Expr::plain(vec![Expr::Let(self.pattern(&test.pat), value, None)])
            }
            E::If(branch) => {
                let (test, then) =
                    self.scoped(|this| (this.expr(&branch.cond), this.block(&branch.then_branch)));
                let otherwise = self.optional(branch.else_branch.as_ref().map(|(_, expr)| &**expr));
                Expr::If(Box::new([test, then, *otherwise]))
            }
            E::Match(choice) => self.choice(choice),
            E::Loop(repeat) => {
                Expr::Loop { body: Box::new(self.block(&repeat.body)), may_skip: false }
            }
            E::While(repeat) => self.scoped(|this| {
                let body = Expr::Block(vec![this.expr(&repeat.cond), this.block(&repeat.body)]);
                Expr::Loop { body: Box::new(body), may_skip: true }
            }),
            E::ForLoop(repeat) => self.scoped(|this| {
                let arguments = this.all([&*repeat.expr]);
                let all = Expr::Method(Call {
                    place: this.place(),
                    name: "into_iter",
                    site: Site::default(),
                    arguments,
                });
                let (keep, kept) = this.temporary(all);
                let element = Expr::Index(Box::new(Expr::Variable(kept)), Box::new(Expr::UNIT));
                let body = vec![
                    Expr::Let(this.pattern(&repeat.pat), Box::new(element), None),
                    this.block(&repeat.body),
                ];
                Expr::Block(vec![
                    keep,
                    Expr::Loop { body: Box::new(Expr::Block(body)), may_skip: true },
                ])
            }),
            E::Break(jump) => Expr::Leave {
                value: self.optional(jump.expr.as_deref()),
                goes_on: false,
                has_label: jump.label.is_some(),
            },
            E::Continue(jump) => Expr::Leave {
                value: self.optional(None),
                goes_on: true,
                has_label: jump.label.is_some(),
            },
            E::Return(jump) => Expr::Return(self.optional(jump.expr.as_deref())),
            E::Try(attempt) => Expr::Try(self.boxed(&attempt.expr)),
            other => self.opaque(quote::ToTokens::to_token_stream(other)),
        }
    }

    /// A statement that keeps `value`, and where it keeps it.
    fn temporary(&mut self, value: Expr) -> (Expr, Id<Variable>) {
        let id = self.declare("", false);
        (Expr::Let(Pattern::Bind(id), Box::new(value), None), id)
    }

    fn choice(&mut self, choice: &'a syn::ExprMatch) -> Expr {
        let value = self.expr(&choice.expr);
        let (keep, kept) = self.temporary(value);
        let arms = choice.arms.iter().map(|arm| {
            self.scoped(|this| {
                let (pattern, guard) = match &arm.pat {
                    Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                    pattern => (pattern, None),
                };
                let binding =
                    Expr::Let(this.pattern(pattern), Box::new(Expr::Variable(kept)), None);
                Expr::Block(vec![binding, *this.optional(guard), this.expr(&arm.body)])
            })
        });
        Expr::Block(vec![keep, Expr::OneOf(arms.collect())])
    }

    fn closure(&mut self, lower: impl FnOnce(&mut Self) -> (Vec<Pattern>, Expr)) -> Expr {
        let (outer, count) = (self.routine.variables.len(), self.named.len());
        let (parameters, statement) = self.scoped(lower);
        let mut captured =
            Vec::from_iter(self.named[count..].iter().copied().filter(|id| id.index() < outer));
        captured.sort();
        captured.dedup();
        let body = Body { parameters, statements: vec![statement] };
        Expr::Closure(self.code.closures.add(Closure { function: self.function, captured, body }))
    }

    fn binary(&mut self, binary: &'a syn::ExprBinary) -> Expr {
        let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
        match binary.op {
            // Flags, such as a texture's usages.
            BinOp::BitOr(_) => Expr::Any(vec![left, right]),
            BinOp::And(_) | BinOp::Or(_) => {
                Expr::plain(vec![left, Expr::OneOf(vec![right, Expr::UNIT])])
            }
            BinOp::BitOrAssign(_) | BinOp::BitAndAssign(_) | BinOp::BitXorAssign(_) => {
                self.assignment(&binary.left, Expr::plain(vec![right]))
            }
            _ => Expr::plain(vec![left, right]),
        }
    }

    fn mark_changed(&mut self, place: &syn::Expr) {
        match place {
            syn::Expr::Field(syn::ExprField { base: inner, .. })
            | syn::Expr::Index(syn::ExprIndex { expr: inner, .. }) => self.mark_changed(inner),
            syn::Expr::Path(path) if let Some(id) = self.variable(&last_name(&path.path)) => {
                self.routine.variables[id].is_changed = true
            }
            _ => {}
        }
    }

    fn assignment(&mut self, target: &'a syn::Expr, value: Expr) -> Expr {
        match target {
            syn::Expr::Infer(_) => Expr::plain(vec![value]),
            syn::Expr::Tuple(syn::ExprTuple { elems, .. })
            | syn::Expr::Array(syn::ExprArray { elems, .. }) => {
                let (keep, kept) = self.temporary(value);
                let mut statements = vec![keep];
                for (index, part) in elems.iter().enumerate() {
                    let value = Expr::Field(Box::new(Expr::Variable(kept)), index_name(index));
                    statements.push(self.assignment(part, value));
                }
                Expr::plain(statements)
            }
            syn::Expr::Path(_) | syn::Expr::Field(_) => {
                let lowered = self.boxed(target);
                match *lowered {
                    Expr::Variable(id) => self.routine.variables[id].is_assigned = true,
                    _ => self.mark_changed(target),
                }
                Expr::Assign(lowered, Box::new(value))
            }
            _ => Expr::AssignThrough(self.boxed(target), Box::new(value)),
        }
    }
}

/// The attributes of the expressions that can be statements.
fn attributes(expr: &syn::Expr) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                $(syn::Expr::$kind(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Block Call MethodCall If Match ForLoop While Loop Return Break Continue Assign Macro Unsafe Struct Path Try Await)
}
