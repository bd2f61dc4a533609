//! `uniform_effect_switch`.

use naga::{AddressSpace, BinaryOperator, Expression, Function, Handle, Statement};

use super::{About, Finding, Lint};
use crate::frame::{PassKind, PassType};
use crate::shader::Program;

pub(super) const ABOUT: About = About {
    summary: "A fullscreen shader switches an effect on a uniform.",
    why: "The effect's code and registers stay in the shader while it is off. With an `override` \
        and a `#[constant]` field, each setting gets a pipeline that holds only what runs.",
    example: r#"
  #[raster_pass(wgsl = "
-     @group(0) @binding(0) var<uniform> is_night: u32;
+     override is_night: u32;
      @fragment fn main() -> @location(0) vec4f {
          if is_night != 0 { return vec4f(0.0); }
          return vec4f(1.0);
      }")]
  struct Backdrop {
      #[color]
      dst: Target,
-     #[uniform]
+     #[constant]
      is_night: u32,
  }

  g.add(Backdrop { dst: screen, is_night: 1 });"#,
};

pub(super) fn check(ty: &PassType, program: &Program, findings: &mut Vec<Finding>) {
    let switch_in = |function: &Function| {
        let mut blocks = vec![&function.body];
        while let Some(block) = blocks.pop() {
            for statement in block.iter() {
                match statement {
                    Statement::If { condition, .. } if is_switch(program, function, *condition) => {
                        return Some(function.expressions.get_span(*condition));
                    }
                    Statement::Switch { selector, .. }
                        if is_uniform(program, function, *selector) =>
                    {
                        return Some(function.expressions.get_span(*selector));
                    }
                    Statement::If { accept, reject, .. } => blocks.extend([reject, accept]),
                    Statement::Block(inner) => blocks.push(inner),
                    _ => {}
                }
            }
        }
        None
    };
    if ty.decl.kind == PassKind::Fullscreen
        && let Some(span) = program.functions().into_iter().find_map(switch_in)
    {
        let message = format!("`{}` switches an effect on a uniform", ty.decl.name);
        findings.push(
            Finding::on_pass(Lint::UniformEffectSwitch, &ty.decl, message)
                .excerpt(program.shader.source.excerpt(span, "this is the same for every pixel"))
                .help("make it an `override` with a `#[constant]` field, or make the effect a pass in `g.uber`"),
        );
    }
}

/// Whether `condition` compares a uniform, or some of its bits, with a constant.
fn is_switch(program: &Program, function: &Function, mut condition: Handle<Expression>) -> bool {
    loop {
        condition = match function.expressions[condition] {
            Expression::Binary { op: BinaryOperator::Add | BinaryOperator::Multiply, .. } => {
                return false;
            }
            Expression::Binary { left, right, .. }
                if matches!(
                    function.expressions[right],
                    Expression::Literal(_) | Expression::Constant(_)
                ) =>
            {
                left
            }
            Expression::Unary { expr, .. } | Expression::As { expr, .. } => expr,
            _ => return is_uniform(program, function, condition),
        };
    }
}

fn is_uniform(program: &Program, function: &Function, mut value: Handle<Expression>) -> bool {
    loop {
        value = match function.expressions[value] {
            Expression::Load { pointer: inner } | Expression::AccessIndex { base: inner, .. } => {
                inner
            }
            Expression::GlobalVariable(variable) => {
                return program.shader.module.global_variables[variable].space
                    == AddressSpace::Uniform;
            }
            _ => return false,
        };
    }
}
