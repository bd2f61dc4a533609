//! Wraps statements in `g.uber(|| { … })`.

use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident, Pat, Stmt};

use super::{Replacement, Source};
use crate::Site;
use crate::syntax::arguments::last_name;
use crate::syntax::interpret::Mentions;
use crate::syntax::pass::graph_parameter;

/// How many passes may be left out at the front, where they come from code that adds others too.
const MAX_LEFT_OUT: usize = 4;

/// The edits that could wrap the passes at `places`, the widest first.
pub(super) fn wrap(source: &Source<'_>, places: &[[Site; 2]]) -> Vec<Replacement> {
    let mut edits = Vec::new();
    for first in 0..places.len().saturating_sub(1).min(MAX_LEFT_OUT + 1) {
        for side in 0..2 {
            let ends = [first, places.len() - 1].map(|index| places[index][side]);
            let mut finder = Finder { source, ends, graph: None, unset: Vec::new(), edit: None };
            finder.visit_file(&source.tree);
            edits.extend(finder.edit.filter(|edit| !edits.contains(edit)));
        }
    }
    edits
}

/// Finds the innermost block that holds both ends, outside any loop that they share.
struct Finder<'s> {
    source: &'s Source<'s>,
    ends: [Site; 2],
    graph: Option<&'s Ident>,
    /// The variables that are declared without a value, which a closure cannot give them.
    unset: Vec<String>,
    edit: Option<Replacement>,
}

impl<'s> Visit<'s> for Finder<'s> {
    fn visit_signature(&mut self, signature: &'s syn::Signature) {
        self.graph = graph_parameter(signature);
    }

    fn visit_block(&mut self, block: &'s Block) {
        let holding =
            |end: Site| block.stmts.iter().position(|s| self.source.site(s).contains(&end));
        let [Some(first), Some(last)] = self.ends.map(holding) else { return };
        for statement in &block.stmts[..first] {
            if let Stmt::Local(local) = statement
                && local.init.is_none()
            {
                self.unset.extend(bound(&local.pat));
            }
        }
        if first <= last {
            self.edit = self.wrap(&block.stmts[first..=last], &block.stmts[last + 1..]);
        }
        let is_loop = matches!(
            &block.stmts[first],
            Stmt::Expr(Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_), _)
        );
        // One place that adds both ends is in a loop, or is a call.
        if first == last && !(is_loop && self.ends[0] == self.ends[1]) {
            self.visit_stmt(&block.stmts[first]);
        }
    }
}

impl Finder<'_> {
    fn wrap(&self, inside: &[Stmt], after: &[Stmt]) -> Option<Replacement> {
        let (source, graph) = (self.source, self.graph?);
        let of = |statement: &Stmt| source.range(source.site(statement));
        let range = of(&inside[0]).start..of(&inside[inside.len() - 1]).end;
        let (mentioned, later) = (Mentions::of_statements(inside), Mentions::of_statements(after));
        let sets_a_variable = self.unset.iter().any(|name| mentioned.names.contains(name));
        let awaits = source.text[range.clone()].contains(".await");
        if mentioned.jumps
            || mentioned.may_return
            || sets_a_variable
            || awaits
            || !only_builds(inside, graph)
        {
            return None;
        }
        // A target that is declared among the passes and used after them moves above the block.
        let (mut hoisted, mut declared) = (Vec::new(), Vec::new());
        for (index, statement) in inside.iter().enumerate() {
            let Stmt::Local(local) = statement else { continue };
            let names = bound(&local.pat);
            if !names.iter().any(|name| later.names.contains(name)) {
                declared.extend(names);
                continue;
            }
            let (value, earlier) =
                (&*local.init.as_ref()?.expr, Mentions::of_statements(&inside[..index]));
            let is_new = matches!(value, Expr::MethodCall(call) if call.method == "target");
            let is_free = Mentions::of(value).names.iter().all(|name| !declared.contains(name));
            if !is_new
                || !is_free
                || names.iter().any(|name| earlier.names.contains(name) || declared.contains(name))
            {
                return None;
            }
            hoisted.push(source.own_lines(&of(statement))?);
        }
        // A tail keeps its value.
        let end = if after.is_empty() && matches!(inside.last(), Some(Stmt::Expr(_, None))) {
            ""
        } else {
            ";"
        };
        let Some(lines) = source.own_lines(&range) else {
            let text = format!("{graph}.uber(|| {{ {} }}){end}", &source.text[range.clone()]);
            return hoisted.is_empty().then_some((range, text));
        };
        let indent = &source.text[lines.start..range.start];
        let deeper = if indent.starts_with('\t') { "\t" } else { "    " };
        let newline = if source.text[lines.clone()].ends_with("\r\n") { "\r\n" } else { "\n" };
        let mut literals = Literals { source, ranges: Vec::new() };
        inside.iter().for_each(|statement| literals.visit_stmt(statement));
        let (mut above, mut body, mut at) = (String::new(), String::new(), lines.start);
        for line in source.text[lines.clone()].split_inclusive('\n') {
            if hoisted.iter().any(|lines| lines.contains(&at)) {
                above += line;
            } else if line.trim().is_empty()
                || literals.ranges.iter().any(|literal| literal.contains(&at))
            {
                body += line;
            } else {
                body += &format!("{deeper}{line}");
            }
            at += line.len();
        }
        Some((
            lines,
            format!("{above}{indent}{graph}.uber(|| {{{newline}{body}{indent}}}){end}{newline}"),
        ))
    }
}

/// Whether `statements` do nothing but build the graph. Anything else might borrow or drop
/// differently inside a closure.
fn only_builds(statements: &[Stmt], graph: &Ident) -> bool {
    statements.iter().all(|statement| match statement {
        // Such a name holds a guard.
        Stmt::Local(local) => bound(&local.pat).iter().all(|name| !name.starts_with('_')),
        Stmt::Expr(expr, _) => builds(expr, graph),
        Stmt::Item(_) | Stmt::Macro(_) => false,
    })
}

fn builds(expr: &Expr, graph: &Ident) -> bool {
    match expr {
        Expr::Block(syn::ExprBlock { block, .. })
        | Expr::ForLoop(syn::ExprForLoop { body: block, .. }) => only_builds(&block.stmts, graph),
        Expr::If(branch) => {
            only_builds(&branch.then_branch.stmts, graph)
                && branch.else_branch.iter().all(|(_, other)| builds(other, graph))
        }
        Expr::Match(choice) => choice.arms.iter().all(|arm| builds(&arm.body, graph)),
        Expr::Assign(assign) => builds(&assign.right, graph),
        Expr::Tuple(tuple) => tuple.elems.iter().all(|part| builds(part, graph)),
        Expr::Path(_) => true,
        Expr::Call(_) | Expr::MethodCall(_) => {
            let is_swap = matches!(expr, Expr::Call(call) if matches!(&*call.func, Expr::Path(name) if last_name(&name.path) == "swap"));
            is_swap || Mentions::of(expr).names.contains(&graph.to_string())
        }
        _ => false,
    }
}

/// The names that `pattern` binds.
fn bound(pattern: &Pat) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.to_string());
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// The literals and macro calls, in which indentation may be part of a string.
struct Literals<'s> {
    source: &'s Source<'s>,
    ranges: Vec<Range<usize>>,
}

impl Visit<'_> for Literals<'_> {
    fn visit_lit(&mut self, literal: &syn::Lit) {
        self.ranges.push(self.source.range(self.source.site(literal)));
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.ranges.push(self.source.range(self.source.site(invocation)));
    }
}
