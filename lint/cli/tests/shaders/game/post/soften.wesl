import package::taps::tap;
import engine::color::{scene, tint};

@if(WIDE) {
const REACH = constants::REACH;
} @else {
const REACH = 0;
}

@fragment
fn soften(@builtin(position) at: vec4f) -> @location(0) vec4f {
    // The comment and the line that is off move nothing.
    @if(NEVER) return tap(scene, vec2i(0));
    return tint(tap(scene, vec2i(at.xy) + REACH));
}
