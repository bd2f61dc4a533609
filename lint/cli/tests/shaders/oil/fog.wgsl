#import engine::view::depth_at
#ifdef NEVER
#import engine::absent::nothing
#endif

@fragment
fn fog2(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var at = vec2i(position.xy);
#ifdef SHIFTED
    at += vec2i(#{SHIFT}, 0);
#endif
    return vec4f(depth_at(at));
}
