//! What the interpreter notes while it runs. Notes only ever grow, so a repeat adds nothing.

use naga::{
    AddressSpace, Expression, Function, ImageClass, Module, Span, Statement, StorageAccess,
    TypeInner,
};

use super::domain::Texels;
use super::effort::Effort;
use super::footprint::Verdict;
use super::{Footprint, TextureReads};
use crate::shader::{Shader, Variable};

/// The reads and effects of the stages in one module.
#[derive(Debug, Default)]
pub struct Findings {
    /// The textures met so far. An index into this is a texture's slot.
    textures: Vec<Texture>,
    /// Texels that reach an output or a `discard`.
    pub used: Texels,
    /// Texels that reach memory that is not followed, from where they can go anywhere.
    pub escaped: Texels,
    /// Texels that reach other invocations, if any operation does that.
    shared: Option<Texels>,
    /// The first `discard` that may be reached.
    pub discard: Option<Span>,
    /// The first `discard` in code that was not followed.
    pub assumed_discard: Option<Span>,
    /// A derivative is taken.
    pub derivatives: bool,
    /// A storage buffer or texture is written.
    pub side_effects: bool,
    /// The work so far.
    pub effort: Effort,
}

#[derive(Debug)]
struct Texture {
    variable: Variable,
    /// The read to blame, and the verdict on all of them.
    reads: Option<(Span, Verdict)>,
    /// If it is sampled with an implicit level, the texels that can affect that level.
    level: Option<Texels>,
}

impl Findings {
    /// The slot of a texture.
    pub fn slot(&mut self, variable: Variable) -> usize {
        let known = self.textures.iter().position(|t| t.variable == variable);
        known.unwrap_or_else(|| {
            self.textures.push(Texture { variable, reads: None, level: None });
            self.textures.len() - 1
        })
    }

    /// Whether no further read of the texture in `slot` can change what is reported.
    pub fn is_settled(&self, slot: usize) -> bool {
        let reads = self.textures[slot].reads;
        reads.is_some_and(|(_, all)| all.disproved && all.footprint == Footprint::Arbitrary)
    }

    /// Notes a read of the texture in `slot`.
    pub fn read(&mut self, slot: usize, span: Span, verdict: Verdict) {
        let reads = &mut self.textures[slot].reads;
        *reads = Some(match *reads {
            Some((blamed, earlier)) => {
                let (all, replaced) = earlier.with(verdict);
                (if replaced { span } else { blamed }, all)
            }
            None => (span, verdict),
        });
    }

    /// Notes an operation that shows `texels` to other invocations.
    pub fn share(&mut self, texels: Texels) {
        *self.shared.get_or_insert_default() |= texels;
    }

    /// Notes a sample of the texture in `slot` at an implicit level, which `texels` can affect.
    pub fn choose_level(&mut self, slot: usize, texels: Texels) {
        self.derivatives = true;
        *self.textures[slot].level.get_or_insert_default() |= texels;
    }

    /// Notes everything that an entry point might do, without following it.
    pub fn assume_the_worst(&mut self, shader: &Shader, entry: usize) {
        let module = &shader.module;
        self.escaped = Texels::ALL;
        self.effort.operations = u32::MAX;
        let implicit_levels = self.scan(module, &module.entry_points[entry].function);
        let uses = shader.info.get_entry_point(entry);
        for (variable, global) in module.global_variables.iter() {
            match global.space {
                _ if uses[variable].is_empty() => continue,
                AddressSpace::Storage { access } => {
                    self.side_effects |= access.contains(StorageAccess::STORE);
                }
                AddressSpace::WorkGroup => self.share(Texels::ALL),
                _ => {}
            }
            if is_readable_texture(module, global) {
                let (slot, span) =
                    (self.slot(variable), module.global_variables.get_span(variable));
                let span = self.textures[slot].reads.map_or(span, |(read, _)| read);
                self.read(slot, span, Verdict::unproven(span));
                if implicit_levels {
                    self.choose_level(slot, Texels::ALL);
                }
            }
        }
    }

    /// Notes the effects in `entry` and all it calls. Returns whether any samples at an implicit level.
    fn scan(&mut self, module: &Module, entry: &Function) -> bool {
        let mut implicit_levels = false;
        let mut seen = vec![false; module.functions.len()];
        let mut functions = vec![entry];
        while let Some(function) = functions.pop() {
            for (_, expression) in function.expressions.iter() {
                match expression {
                    Expression::ImageSample { level, .. } => {
                        implicit_levels |= level.implicit_derivatives();
                    }
                    Expression::Derivative { .. } => {
                        self.derivatives = true;
                        self.share(Texels::ALL);
                    }
                    Expression::SubgroupBallotResult
                    | Expression::SubgroupOperationResult { .. }
                    | Expression::CooperativeMultiplyAdd { .. } => self.share(Texels::ALL),
                    _ => {}
                }
            }
            let mut blocks = vec![&function.body];
            while let Some(block) = blocks.pop() {
                for (statement, &span) in block.span_iter() {
                    match statement {
                        Statement::Block(inner) => blocks.push(inner),
                        Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                        Statement::Switch { cases, .. } => {
                            blocks.extend(cases.iter().map(|c| &c.body))
                        }
                        Statement::Loop { body, continuing, .. } => {
                            blocks.extend([body, continuing])
                        }
                        Statement::Call { function, .. } if !seen[function.index()] => {
                            seen[function.index()] = true;
                            functions.push(&module.functions[*function]);
                        }
                        Statement::Kill => _ = self.assumed_discard.get_or_insert(span),
                        Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => {
                            self.side_effects = true;
                        }
                        _ => {}
                    }
                }
            }
        }
        implicit_levels
    }

    /// Each texture that is read, in the order of declaration.
    pub fn textures(&self) -> Vec<TextureReads> {
        let mut textures: Vec<_> =
            (0..self.textures.len()).filter_map(|s| self.report(s)).collect();
        textures.sort_by_key(|reads| reads.texture);
        textures
    }

    fn report(&self, slot: usize) -> Option<TextureReads> {
        let (read, verdict) = self.textures[slot].reads?;
        let reaches = |sink: Option<Texels>| {
            sink.is_some_and(|texels| !(texels | self.escaped).channels(slot).is_empty())
        };
        let sizes = verdict.sizes.without(slot);
        let proves_something = verdict.footprint != Footprint::Arbitrary;
        Some(TextureReads {
            texture: self.textures[slot].variable,
            footprint: verdict.footprint,
            count: self.effort.fetches(slot),
            is_whole: verdict.is_whole && proves_something,
            read,
            moved_by: (verdict.footprint != Footprint::Pixel).then_some(verdict.moved_by),
            disproved: verdict.disproved,
            same_size: self.variables(|other, _| proves_something && sizes.contains(other)),
            channels: (self.used | self.escaped).channels(slot),
            differentiated: reaches(self.shared),
            chooses_level_of: self.variables(|_, texture| reaches(texture.level)),
        })
    }

    fn variables(&self, keep: impl Fn(usize, &Texture) -> bool) -> Vec<Variable> {
        let kept = self.textures.iter().enumerate().filter(|&(slot, t)| keep(slot, t));
        let mut variables: Vec<_> = kept.map(|(_, texture)| texture.variable).collect();
        variables.sort();
        variables
    }
}

fn is_readable_texture(module: &Module, global: &naga::GlobalVariable) -> bool {
    let ty = match module.types[global.ty].inner {
        TypeInner::BindingArray { base, .. } => base,
        _ => global.ty,
    };
    match module.types[ty].inner {
        TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } => {
            access.intersects(StorageAccess::LOAD | StorageAccess::ATOMIC)
        }
        TypeInner::Image { .. } => true,
        _ => false,
    }
}
