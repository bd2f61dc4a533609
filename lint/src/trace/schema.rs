//! The parts of wgpu-core's records that matter here. Other fields are skipped, which is what lets
//! one set of types read three versions.

use ron::value::RawValue;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A value as it is written, which also tells where it stands.
pub(super) type Raw<'a> = &'a RawValue;

/// The identifier that `text` starts with.
pub(super) fn head(text: &str) -> &str {
    let text = text.trim_start();
    let text = text.strip_prefix("r#").unwrap_or(text);
    let is_other = |c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_';
    &text[..text.find(is_other).unwrap_or(text.len())]
}

/// The name of the variant in `raw`.
pub(super) fn word(raw: Raw<'_>) -> &str {
    head(raw.get_ron())
}

/// The user's `text`, cut to `most` characters, with nothing in it that a terminal would obey.
pub(super) fn plain(text: &str, most: usize) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut chars = text.chars().map(|c| if is_unsafe(c) { ' ' } else { c });
    let kept = String::from_iter(chars.by_ref().take(most));
    if chars.next().is_some() { kept + "…" } else { kept }
}

/// The name that a `label` field gives, if it gives one.
pub(super) fn label(raw: Raw<'_>) -> Option<String> {
    let text: String = raw.into_rust::<Option<String>>().ok()??;
    // Messages put names between backticks.
    Some(plain(text.trim(), 100).replace('`', "'")).filter(|text| !text.is_empty())
}

/// An object's address, which a later object may have too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub(super) enum Address {
    PointerId(u64),
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) enum Action<'a> {
    ConfigureSurface(Address, Surface),
    GetSurfaceTexture {
        id: Address,
        parent: Address,
    },
    Present(Address),
    CreateBuffer(Address, Buffer<'a>),
    CreateTexture(Address, Texture<'a>),
    #[serde(alias = "DestroyTexture", alias = "FreeTexture")]
    DropTexture(Address),
    CreateTextureView {
        id: Address,
        parent: Address,
        desc: View<'a>,
    },
    CreateExternalTexture {
        id: Address,
        planes: Vec<Address>,
    },
    CreateBindGroup(Address, BindGroup),
    CreateShaderModule {
        id: Address,
        data: Data,
    },
    CreateShaderModulePassthrough {
        id: Address,
    },
    // wgpu 29 wraps these ids in an `Option`.
    CreateComputePipeline {
        id: Raw<'a>,
        desc: ComputePipeline<'a>,
    },
    CreateGeneralRenderPipeline {
        id: Raw<'a>,
        desc: RenderPipeline<'a>,
    },
    CreateRenderBundle {
        id: Address,
        base: Pass<'a>,
    },
    Submit(u64, Vec<Command<'a>>),
    FailedCommands {
        failed_at_submit: Option<u64>,
    },
}

impl Action<'_> {
    /// Whether a record called `name` is one of these. The others are not parsed.
    pub fn is_named(name: &str) -> bool {
        let is_made = |kind| {
            matches!(kind, "Buffer" | "Texture" | "TextureView" | "ExternalTexture" | "BindGroup")
                || matches!(kind, "ShaderModule" | "ShaderModulePassthrough" | "RenderBundle")
                || matches!(kind, "ComputePipeline" | "GeneralRenderPipeline")
        };
        name.strip_prefix("Create").is_some_and(is_made)
            || matches!(name, "ConfigureSurface" | "GetSurfaceTexture" | "Present")
            || matches!(name, "DropTexture" | "DestroyTexture" | "FreeTexture")
            || matches!(name, "Submit" | "FailedCommands")
    }
}

/// The one action that is a command of the next submission.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) enum Upload<'a> {
    WriteTexture { to: Texels<'a>, size: Extent },
}

#[derive(Deserialize)]
pub(super) struct Surface {
    pub usage: String,
    pub format: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Deserialize)]
pub(super) struct Buffer<'a> {
    #[serde(borrow)]
    pub label: Raw<'a>,
    pub usage: String,
}

#[derive(Deserialize)]
pub(super) struct Texture<'a> {
    #[serde(borrow)]
    pub label: Raw<'a>,
    pub size: Extent,
    pub mip_level_count: u32,
    pub sample_count: u32,
    pub format: String,
    pub usage: String,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Extent {
    pub width: u32,
    pub height: u32,
    #[serde(rename = "depthOrArrayLayers")]
    pub layers: u32,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct View<'a> {
    pub format: Option<String>,
    pub dimension: Option<Raw<'a>>,
    pub range: Range<'a>,
    #[serde(default)]
    pub swizzle: Swizzle,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Range<'a> {
    #[serde(borrow)]
    pub aspect: Raw<'a>,
    pub base_mip_level: u32,
    pub mip_level_count: Option<u32>,
    pub base_array_layer: u32,
    pub array_layer_count: Option<u32>,
}

#[derive(PartialEq, Deserialize)]
pub(super) struct Swizzle {
    r: Channel,
    g: Channel,
    b: Channel,
    a: Channel,
}

impl Default for Swizzle {
    fn default() -> Self {
        Self { r: Channel::R, g: Channel::G, b: Channel::B, a: Channel::A }
    }
}

#[derive(PartialEq, Deserialize)]
enum Channel {
    Zero,
    One,
    R,
    G,
    B,
    A,
}

#[derive(Deserialize)]
pub(super) struct BindGroup {
    pub entries: Vec<Entry>,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    pub binding: u32,
    pub resource: Bound,
}

#[derive(Deserialize)]
pub(super) enum Bound {
    Buffer(InBuffer),
    BufferArray(Vec<InBuffer>),
    TextureView(Address),
    TextureViewArray(Vec<Address>),
    ExternalTexture(Address),
    #[serde(alias = "SamplerArray")]
    #[serde(alias = "AccelerationStructure", alias = "AccelerationStructureArray")]
    Sampler(IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct InBuffer {
    pub buffer: Address,
}

#[derive(Deserialize)]
pub(super) enum Data {
    File(String),
    String(IgnoredAny, IgnoredAny),
    Binary(IgnoredAny, IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct Stage {
    pub module: Address,
    pub entry_point: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ComputePipeline<'a> {
    #[serde(borrow)]
    pub label: Raw<'a>,
    pub stage: Stage,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct RenderPipeline<'a> {
    pub label: Raw<'a>,
    pub vertex: Geometry,
    pub primitive: Primitive<'a>,
    pub multisample: Multisample,
    pub fragment: Option<Fragment<'a>>,
}

#[derive(Deserialize)]
pub(super) enum Geometry {
    Vertex(Vertex),
    Mesh(IgnoredAny, IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct Vertex {
    pub stage: Stage,
    pub buffers: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Primitive<'a> {
    pub topology: Raw<'a>,
    pub front_face: Raw<'a>,
    pub cull_mode: Option<Raw<'a>>,
    pub polygon_mode: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Multisample {
    pub mask: u64,
    pub alpha_to_coverage_enabled: bool,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Fragment<'a> {
    pub stage: Stage,
    pub targets: Vec<Option<Target<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Target<'a> {
    pub blend: Option<Blend<'a>>,
    pub write_mask: u32,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Blend<'a> {
    pub color: Mix<'a>,
    pub alpha: Mix<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Mix<'a> {
    pub src_factor: Raw<'a>,
    pub dst_factor: Raw<'a>,
    pub operation: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) enum Command<'a> {
    RunRenderPass {
        pass: Pass<'a>,
        color_attachments: Vec<Option<Color<'a>>>,
        depth_stencil_attachment: Option<DepthStencil<'a>>,
        occlusion_query_set: Option<Address>,
    },
    RunComputePass {
        pass: Pass<'a>,
    },
    CopyTextureToTexture {
        src: Texels<'a>,
        dst: Texels<'a>,
        size: Extent,
    },
    CopyTextureToBuffer {
        src: Texels<'a>,
        dst: InBuffer,
        size: Extent,
    },
    CopyBufferToTexture {
        src: InBuffer,
        dst: Texels<'a>,
        size: Extent,
    },
    CopyBufferToBuffer {
        src: Address,
        dst: Raw<'a>,
    },
    #[serde(alias = "ResolveQuerySet")]
    ClearBuffer {
        #[serde(alias = "destination")]
        dst: Raw<'a>,
    },
    ClearTexture {
        dst: Raw<'a>,
        subresource_range: Range<'a>,
    },
    RunRayTracingPass {},
    #[serde(alias = "BuildAccelerationStructures", alias = "TransitionResources")]
    WriteTimestamp {},
    #[serde(alias = "InsertDebugMarker")]
    PushDebugGroup(IgnoredAny),
    PopDebugGroup,
}

#[derive(Deserialize)]
pub(super) struct Pass<'a> {
    #[serde(borrow)]
    pub label: Raw<'a>,
    pub commands: Vec<Call>,
}

/// A command in a render pass, a bundle or a compute pass.
#[derive(Deserialize)]
pub(super) enum Call {
    SetPipeline(Address),
    SetBindGroup {
        index: u32,
        bind_group: Option<Address>,
    },
    SetIndexBuffer {
        buffer: Address,
    },
    SetVertexBuffer {
        buffer: MaybeAddress,
    },
    SetViewport {
        rect: Rect,
    },
    SetScissor(Rect),
    Draw {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    },
    #[serde(alias = "DrawMeshTasks")]
    DrawIndexed {},
    #[serde(alias = "DispatchIndirect", alias = "DispatchWorkgroupsIndirect")]
    DrawIndirect {
        buffer: Address,
    },
    MultiDrawIndirectCount {
        buffer: Address,
        count_buffer: Address,
    },
    #[serde(alias = "DispatchWorkgroups")]
    Dispatch(IgnoredAny),
    ExecuteBundle(Address),
    #[serde(alias = "PushDebugGroup", alias = "InsertDebugMarker", alias = "WriteTimestamp")]
    #[serde(alias = "BeginOcclusionQuery", alias = "BeginPipelineStatisticsQuery")]
    #[serde(alias = "TransitionResources")]
    SetImmediate {},
    #[serde(alias = "SetStencilReference")]
    SetBlendConstant(IgnoredAny),
    #[serde(alias = "EndOcclusionQuery", alias = "EndPipelineStatisticsQuery")]
    PopDebugGroup,
}

/// An address that some versions wrap in an `Option`.
#[derive(Deserialize)]
pub(super) enum MaybeAddress {
    PointerId(u64),
    Some(Address),
    None,
}

impl MaybeAddress {
    pub fn get(&self) -> Option<Address> {
        match *self {
            Self::PointerId(address) => Some(Address::PointerId(address)),
            Self::Some(address) => Some(address),
            Self::None => None,
        }
    }
}

/// The address in `raw`.
pub(super) fn address(raw: Raw<'_>) -> Option<Address> {
    raw.into_rust::<MaybeAddress>().ok()?.get()
}

#[derive(Deserialize)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Color<'a> {
    pub view: Address,
    pub depth_slice: Option<u32>,
    pub resolve_target: Option<Address>,
    pub load_op: Raw<'a>,
    pub store_op: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct DepthStencil<'a> {
    pub view: Address,
    pub depth: Aspect<'a>,
    pub stencil: Aspect<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) enum Aspect<'a> {
    ReadOnly,
    Operational(Operations<'a>),
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Operations<'a> {
    pub load: Raw<'a>,
    pub store: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Texels<'a> {
    pub texture: Raw<'a>,
    pub mip_level: u32,
    pub origin: Corner,
    pub aspect: Raw<'a>,
}

#[derive(Deserialize)]
pub(super) struct Corner {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}
