//! Refuses shaders on which naga would run out of stack, or take minutes.

use naga::{Binding, Module, TypeInner};

use super::tokens::tokens;
use super::{ShaderError, Source};

/// How deeply a shader may nest, counting each operator of an expression and each `else` of a chain.
const MAX_DEPTH: usize = 5_000;

/// naga's time grows with the square of a module's declarations, and of a function's length.
const MAX_DECLARATIONS: usize = 10_000;
const MAX_FUNCTION_TOKENS: usize = 200_000;

/// naga keeps a bit for each location up to the highest.
const MAX_LOCATION: u32 = 255;

/// What is known of the tree between two brackets.
#[derive(Default)]
struct Level {
    /// The operators of the current statement or argument, and the height of its tallest bracket.
    links: usize,
    tallest: usize,
    /// The most that those have come to together.
    height: usize,
}

pub(super) fn check(source: &Source) -> Result<(), ShaderError> {
    // A byte adds at most two to the depth, and the other limits are further off.
    if source.text.len() < MAX_DEPTH / 2 {
        return Ok(());
    }
    let tokens = tokens(&source.text);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut declarations, mut function_start) = (0, None);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        match token.text {
            "(" | "[" | "{" => {
                level.links += usize::from(token.text == "[");
                if token.text == "{" && outer.is_empty() {
                    function_start = Some(index);
                }
                outer.push(std::mem::take(&mut level));
            }
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.tallest = level.tallest.max(inner.height + 1);
            }
            "else" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "?" | "<" => {
                level.links += 1
            }
            // Not the end of a template list.
            ">" if next != "(" || tokens[index.saturating_sub(2)].text != "<" => level.links += 1,
            "=" if next == "=" => level.links += 1,
            "." if next.starts_with(|c: char| !c.is_ascii_digit()) => level.links += 1,
            _ => {}
        }
        level.height = level.height.max(level.links + level.tallest);
        if [",", ";", "}"].contains(&token.text) && next != "else" {
            (level.links, level.tallest) = (0, 0);
            if outer.is_empty() && token.text != "," {
                (declarations, function_start) = (declarations + 1, None);
            }
        }
        let cause = if outer.len() + level.height > MAX_DEPTH {
            format!("nests more than {MAX_DEPTH} deep; split the expression with `let`")
        } else if declarations > MAX_DECLARATIONS {
            format!("comes after {MAX_DECLARATIONS} declarations, the most that a shader may have")
        } else if function_start.is_some_and(|start| index - start > MAX_FUNCTION_TOKENS) {
            format!("is in a function of more than {MAX_FUNCTION_TOKENS} tokens; split it")
        } else {
            continue;
        };
        let line = source.text[..token.start].matches('\n').count() + 1;
        return Err(ShaderError::new(format!("line {line} of `{}` {cause}", source.name)));
    }
    Ok(())
}

pub(super) fn check_locations(source: &Source, module: &Module) -> Result<(), ShaderError> {
    let members = module.types.iter().flat_map(|(_, ty)| match &ty.inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    });
    let functions = || module.entry_points.iter().map(|entry| &entry.function);
    let bindings = members
        .map(|member| &member.binding)
        .chain(functions().flat_map(|function| &function.arguments).map(|given| &given.binding))
        .chain(functions().flat_map(|function| &function.result).map(|result| &result.binding));
    for binding in bindings {
        if let Some(Binding::Location { location, .. }) = binding
            && *location > MAX_LOCATION
        {
            return Err(ShaderError::new(format!(
                "`{}` has `@location({location})`, and no device has so many",
                source.name
            )));
        }
    }
    Ok(())
}
