//! Writes small traces. Each record is one line, with only the fields that the reader needs.

use crate::project::Project;

pub const SURFACE: u32 = 90;
pub const CLEAR: &str = "clear((r: 0.0, g: 0.0, b: 0.0, a: 1.0))";
const RANGE: &str = "(aspect: all, baseMipLevel: 0, baseArrayLayer: 0)";

/// A texture, its view and a bind group of that view share one number, and so does a pipeline with its shader.
pub struct Script {
    pub text: String,
    pub index: u32,
}

pub fn color(view: u32, load: &str, store: &str) -> String {
    format!(
        "color_attachments: [Some((view: PointerId({view}), load_op: {load}, store_op: {store}))]"
    )
}

/// The same, cleared and stored.
pub fn fresh(view: u32) -> String {
    color(view, CLEAR, "store")
}

pub fn depth(view: u32, load: &str, store: &str) -> String {
    format!(
        "depth_stencil_attachment: Some((view: PointerId({view}), depth: Operational((load: {load}, store: {store})), stencil: ReadOnly))"
    )
}

/// A triangle from `pipeline`, which reads `texture`.
pub fn draw(pipeline: u32, texture: u32) -> String {
    format!(
        "SetPipeline(PointerId({pipeline})), SetBindGroup(index: 0, bind_group: Some(PointerId({texture}))), \
         Draw(vertex_count: 3, instance_count: 1, first_vertex: 0, first_instance: 0)"
    )
}

pub fn pass(label: &str, attachments: &[String], commands: &str) -> String {
    format!(
        "RunRenderPass(pass: (label: Some({label:?}), commands: [{commands}]), {})",
        attachments.join(", ")
    )
}

impl Script {
    /// A window, the fullscreen pipeline 1, the same in naga's IR as 2, colour in 1 and 2, and depth in 3.
    pub fn new() -> Self {
        let mut script = Self { text: "[\n".to_owned(), index: 0 };
        script.add(r#"ConfigureSurface(PointerId(9), (usage: "RENDER_ATTACHMENT", format: "rgba8unorm", width: 500, height: 500))"#);
        for (id, file) in [(1, "data1.wgsl"), (2, "data2.ron")] {
            let stage = format!("stage: (module: PointerId({id}))");
            script.add(&format!("CreateShaderModule(id: PointerId({id}), data: File({file:?}))"));
            script.add(&format!(
                "CreateGeneralRenderPipeline(id: PointerId({id}), desc: (label: None, vertex: Vertex(({stage}, buffers: [])), \
                 primitive: (topology: r#triangle-list, frontFace: ccw, polygonMode: fill), \
                 multisample: (mask: 4294967295, alphaToCoverageEnabled: false), \
                 fragment: Some(({stage}, targets: [Some((writeMask: 15))]))))"
            ));
        }
        script.texture(1, "a", "rgba8unorm");
        script.texture(2, "b", "rgba8unorm");
        script.texture(3, "z", "depth32float");
        script
    }

    pub fn add(&mut self, record: &str) {
        self.text += &format!("{record},\n");
    }

    fn view(&mut self, id: u32) {
        self.add(&format!("CreateTextureView(id: PointerId({id}), parent: PointerId({id}), desc: (range: {RANGE}))"));
    }

    pub fn texture(&mut self, id: u32, label: &str, format: &str) {
        self.add(&format!(
            "CreateTexture(PointerId({id}), (label: Some({label:?}), size: (width: 500, height: 500, depthOrArrayLayers: 1), \
             mip_level_count: 1, sample_count: 1, format: {format:?}, usage: \"TEXTURE_BINDING | RENDER_ATTACHMENT\"))"
        ));
        self.view(id);
        self.add(&format!("CreateBindGroup(PointerId({id}), (entries: [(binding: 0, resource: TextureView(PointerId({id})))]))"));
    }

    pub fn submit(&mut self, commands: &[String]) {
        self.index += 1;
        self.add(&format!("Submit({}, [{}])", self.index, commands.join(", ")));
    }

    /// Adds `count` presented frames.
    pub fn frames(mut self, count: usize, commands: &[String]) -> Self {
        for _ in 0..count {
            self.add(&format!("GetSurfaceTexture(id: PointerId({SURFACE}), parent: PointerId(9))"));
            self.view(SURFACE);
            self.submit(commands);
            self.add("Present(PointerId(9))");
            self.index += 1;
        }
        self
    }

    pub fn project(&self) -> Project {
        super::project(&format!("{}]", self.text))
    }
}
