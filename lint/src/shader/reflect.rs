//! What a program's stages take and give, read off the IR without interpreting it.

use naga::{
    AddressSpace, Expression, Function, Handle, ImageClass, ImageDimension, ScalarKind,
    StorageAccess, TypeInner,
};
use wgpu_types::{
    BindingType, BufferBindingType, BufferSize, SamplerBindingType, ShaderStages,
    StorageTextureAccess, TextureSampleType, TextureViewDimension,
};

use super::{Program, Shader, Variable};

/// A `@location` input or output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Its location.
    pub location: u32,
    /// What its components are.
    pub kind: ScalarKind,
    /// How many it has.
    pub components: u8,
}

/// The type of a texture variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureType {
    /// The view that it needs.
    pub dimension: TextureViewDimension,
    /// Its texels, and whether it is sampled or storage.
    pub class: ImageClass,
}

impl Shader {
    /// The `@location` inputs of an entry point.
    pub fn inputs(&self, entry: usize) -> Vec<Signal> {
        let arguments = self.module.entry_points[entry].function.arguments.iter();
        arguments.flat_map(|argument| self.signals(argument.ty, &argument.binding)).collect()
    }

    /// The `@location` outputs of an entry point.
    pub fn outputs(&self, entry: usize) -> Vec<Signal> {
        let result = self.module.entry_points[entry].function.result.iter();
        result.flat_map(|result| self.signals(result.ty, &result.binding)).collect()
    }

    fn signals(&self, ty: Handle<naga::Type>, binding: &Option<naga::Binding>) -> Vec<Signal> {
        match (binding, &self.module.types[ty].inner) {
            (None, TypeInner::Struct { members, .. }) => {
                members.iter().flat_map(|member| self.signals(member.ty, &member.binding)).collect()
            }
            (&Some(naga::Binding::Location { location, .. }), inner)
                if let Some((size, scalar)) = inner.vector_size_and_scalar() =>
            {
                vec![Signal { location, kind: scalar.kind, components: size.map_or(1, u8::from) }]
            }
            _ => Vec::new(),
        }
    }

    /// The type of a module-scope variable.
    pub(crate) fn type_of(&self, variable: Variable) -> &TypeInner {
        &self.module.types[self.module.global_variables[variable].ty].inner
    }

    /// The type of `variable`, if it is a texture.
    pub fn texture_type(&self, variable: Variable) -> Option<TextureType> {
        let &TypeInner::Image { dim, arrayed, class } = self.type_of(variable) else {
            return None;
        };
        let dimension = match (dim, arrayed) {
            (ImageDimension::D1, _) => TextureViewDimension::D1,
            (ImageDimension::D2, false) => TextureViewDimension::D2,
            (ImageDimension::D2, true) => TextureViewDimension::D2Array,
            (ImageDimension::D3, _) => TextureViewDimension::D3,
            (ImageDimension::Cube, false) => TextureViewDimension::Cube,
            (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
        };
        Some(TextureType { dimension, class })
    }

    /// How `variable` appears in a bind group layout, if it is of a kind that the graph binds.
    /// Float textures come as unfilterable, and samplers as filtering.
    pub fn binding_type(&self, variable: Variable) -> Option<BindingType> {
        let buffer = |ty| BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: BufferSize::new(self.size_of(variable).into()),
        };
        match (self.module.global_variables[variable].space, self.type_of(variable)) {
            (AddressSpace::Uniform, _) => return Some(buffer(BufferBindingType::Uniform)),
            (AddressSpace::Storage { access }, _) => {
                return Some(buffer(BufferBindingType::Storage {
                    read_only: access == StorageAccess::LOAD,
                }));
            }
            (_, TypeInner::Sampler { comparison: true }) => {
                return Some(BindingType::Sampler(SamplerBindingType::Comparison));
            }
            (_, TypeInner::Sampler { comparison: false }) => {
                return Some(BindingType::Sampler(SamplerBindingType::Filtering));
            }
            _ => {}
        }
        let TextureType { dimension: view_dimension, class } = self.texture_type(variable)?;
        let sample_type = match class {
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => TextureSampleType::Sint,
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureSampleType::Uint,
            ImageClass::Sampled { .. } => TextureSampleType::Float { filterable: false },
            ImageClass::Depth { .. } => TextureSampleType::Depth,
            ImageClass::External => return None,
            ImageClass::Storage { format, access } => {
                let access = match access {
                    StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                    StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                    _ if access.contains(StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                    _ => StorageTextureAccess::ReadWrite,
                };
                let format = wgpu_naga_bridge::map_storage_format_from_naga(format);
                return Some(BindingType::StorageTexture { access, format, view_dimension });
            }
        };
        Some(BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: class.is_multisampled(),
        })
    }

    /// The bytes of a buffer variable, with one element in an array of unknown length.
    pub fn size_of(&self, variable: Variable) -> u32 {
        self.type_of(variable).size(self.module.to_ctx())
    }

    /// The key that sets `constant` when a pipeline is made.
    pub fn override_key(&self, constant: super::Override) -> String {
        let constant = &self.module.overrides[constant];
        constant.id.map(|id| id.to_string()).or(constant.name.clone()).unwrap_or_default()
    }

    /// Where `variable` is declared.
    pub(crate) fn span_of(&self, variable: Variable) -> naga::Span {
        self.module.global_variables.get_span(variable)
    }
}

impl Program {
    /// The stages that use `variable`.
    pub fn stages_using(&self, variable: Variable) -> ShaderStages {
        let stages = [
            (self.vertex, ShaderStages::VERTEX),
            (self.fragment, ShaderStages::FRAGMENT),
            (self.compute, ShaderStages::COMPUTE),
        ];
        let uses = |entry: usize| !self.shader.info.get_entry_point(entry)[variable].is_empty();
        let using = stages.into_iter().filter(|(entry, _)| entry.is_some_and(uses));
        using.fold(ShaderStages::NONE, |all, (_, stage)| all | stage)
    }

    /// Each texture that is sampled, with the sampler that it is sampled through.
    pub fn samplings(&self) -> impl Iterator<Item = (Variable, Variable)> {
        self.entries()
            .flat_map(|entry| &self.shader.info.get_entry_point(entry).sampling_set)
            .map(|pair| (pair.image, pair.sampler))
    }

    /// The entry points in use and every function that they can call.
    pub(crate) fn functions(&self) -> Vec<&Function> {
        let module = &self.shader.module;
        let mut found: Vec<_> =
            self.entries().map(|entry| &module.entry_points[entry].function).collect();
        let mut seen = vec![false; module.functions.len()];
        let mut blocks: Vec<_> = found.iter().map(|function| &function.body).collect();
        while let Some(block) = blocks.pop() {
            for statement in block.iter() {
                use naga::Statement as S;
                match statement {
                    S::Block(inner) => blocks.push(inner),
                    S::If { accept, reject, .. } => blocks.extend([accept, reject]),
                    S::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                    S::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                    S::Call { function, .. } if !seen[function.index()] => {
                        seen[function.index()] = true;
                        found.push(&module.functions[*function]);
                        blocks.push(&module.functions[*function].body);
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// Whether a stage may read the member at `index` of the struct `variable`.
    pub(crate) fn reads_member(&self, variable: Variable, index: usize) -> bool {
        self.functions().into_iter().any(|function| {
            let is_whole =
                |handle| function.expressions[handle] == Expression::GlobalVariable(variable);
            function.expressions.iter().any(|(_, expression)| match *expression {
                Expression::AccessIndex { base, index: at } => {
                    is_whole(base) && at as usize == index
                }
                Expression::Load { pointer } => is_whole(pointer),
                _ => false,
            })
        })
    }

    /// Whether the code of a stage names `constant`.
    pub(crate) fn reads_override(&self, constant: Handle<naga::Override>) -> bool {
        let functions = self.functions().into_iter();
        functions
            .flat_map(|function| function.expressions.iter())
            .any(|(_, expression)| *expression == Expression::Override(constant))
    }
}
