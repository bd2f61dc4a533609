//! Writes the linked stages as WGSL, and puts back what naga's writer leaves out.

use naga::back::wgsl::{self, WriterFlags};
use naga::diagnostic_filter::Severity;
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use naga::proc::{CaseInsensitiveKeywordSet, Layouter, NameKey, Namer};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{FastHashMap, Module, TypeInner};

use super::FuseError;
use super::ir::Linked;

/// The identifiers of the written text.
pub struct Names {
    namer: Namer,
    written: FastHashMap<NameKey, String>,
}

impl Names {
    /// Repeats the writer's choices, which it keeps to itself.
    pub fn of(module: &Module) -> Self {
        let (mut namer, mut written) = (Namer::default(), FastHashMap::default());
        namer.reset(
            module,
            &RESERVED_SET,
            &BUILTIN_IDENTIFIER_SET,
            CaseInsensitiveKeywordSet::empty(),
            &["__", "_naga"],
            &mut written,
        );
        Self { namer, written }
    }

    /// The name that an item of the module is written with.
    pub fn get(&self, key: &NameKey) -> &str {
        &self.written[key]
    }

    /// A name like `label` that nothing at module scope has.
    pub fn fresh(&mut self, label: &str) -> String {
        self.namer.call(label)
    }
}

/// The text of `linked`, which means the same when it is parsed.
pub fn write(linked: &Linked, names: &Names) -> Result<String, FuseError> {
    let module = &linked.module;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|error| FuseError::invalid(error.as_inner()))?;
    let text = wgsl::write_string(module, &info, WriterFlags::empty())
        .map_err(|error| FuseError::invalid(&error))?;
    let mut lines = Lines(text.lines().map(str::to_owned).collect());
    for stub in linked.stubs() {
        lines.take_function(names.get(&NameKey::Function(stub)))?;
    }
    restore_layouts(&mut lines, module, names)?;
    restore_initial_values(&mut lines, linked, names)?;
    restore_filters(&mut lines, linked, names)?;
    Ok(lines.0.join("\n"))
}

/// The writer's output, in which each item at module scope starts a line.
struct Lines(Vec<String>);

impl Lines {
    fn find(&self, start: &str) -> Result<usize, FuseError> {
        let line = self.0.iter().position(|line| line.starts_with(start));
        line.ok_or_else(|| FuseError(format!("naga did not write `{start}`")))
    }

    /// Removes a function that has no blank line in it.
    fn take_function(&mut self, name: &str) -> Result<Vec<String>, FuseError> {
        let header = self.find(&format!("fn {name}("))?;
        let length =
            self.0[header..].iter().position(String::is_empty).map_or(0, |blank| blank + 1);
        Ok(self.0.drain(header..header + length).collect())
    }
}

/// The writer drops `@size` and `@align`, which would move the members of a buffer.
fn restore_layouts(lines: &mut Lines, module: &Module, names: &Names) -> Result<(), FuseError> {
    let mut layouts = Layouter::default();
    layouts.update(module.to_ctx()).map_err(|error| FuseError::invalid(&error))?;
    let predeclared = &module.special_types.predeclared_types;
    for (handle, ty) in module.types.iter() {
        let TypeInner::Struct { members, span } = &ty.inner else {
            continue;
        };
        if predeclared.values().any(|&built_in| built_in == handle) {
            continue;
        }
        for (index, member) in members.iter().enumerate() {
            let (end, alignment) = match members.get(index + 1) {
                Some(next) => (next.offset, layouts[next.ty].alignment),
                None => (*span, layouts[handle].alignment),
            };
            let natural_end = alignment.round_up(member.offset + layouts[member.ty].size);
            let is_unsized = module.types[member.ty].inner.is_dynamically_sized(&module.types);
            if end > natural_end && !is_unsized {
                let header =
                    lines.find(&format!("struct {} {{", names.get(&NameKey::Type(handle))))?;
                let line = &mut lines.0[header + 1 + index];
                *line = format!("    @size({}) {}", end - member.offset, line.trim_start());
            }
        }
    }
    Ok(())
}

/// Moves each of [`Linked::computed`] from its function to its declaration.
fn restore_initial_values(
    lines: &mut Lines,
    linked: &Linked,
    names: &Names,
) -> Result<(), FuseError> {
    for (item, function) in &linked.computed {
        let function = lines.take_function(names.get(&NameKey::Function(*function)))?;
        let value = match function.as_slice() {
            [_header, statement, _brace, _blank] => statement.trim_start().strip_prefix("return "),
            _ => None,
        };
        let name = names.get(item);
        let value =
            value.ok_or_else(|| FuseError(format!("naga did not write the value of `{name}`")))?;
        let keyword = match item {
            NameKey::Override(_) => "override",
            _ => "var<private>",
        };
        let declaration = lines.find(&format!("{keyword} {name}:"))?;
        let line = &mut lines.0[declaration];
        *line = format!("{} = {value}", line.trim_end_matches(';'));
    }
    Ok(())
}

/// A stage's `diagnostic` directives become attributes, so that they leave the other stages alone.
fn restore_filters(lines: &mut Lines, linked: &Linked, names: &Names) -> Result<(), FuseError> {
    for (function, filter) in &linked.filters {
        let severity = match filter.new_severity {
            Severity::Off => "off",
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        let rule = filter.triggering_rule.display_wgsl_ident();
        let header = lines.find(&format!("fn {}(", names.get(&NameKey::Function(*function))))?;
        lines.0.insert(header, format!("@diagnostic({severity}, {rule})"));
    }
    Ok(())
}
