//! An entry point's interface, and the values that a fragment or compute stage starts with.

use naga::{
    Binding, BuiltIn, EntryPoint, Function, Handle, Interpolation, Module, Sampling, Type,
    TypeInner,
};

use super::domain::{Axis, Factor, Interval, Monomial, Number, Scalar, Texels, Value};
use super::vertex::Varyings;

/// Where in its pixel a fragment is shaded, along either axis.
const CENTRE: Interval = Interval::exact(0.5);
/// Every standard sample position is a whole number of sixteenths.
const ANY_SAMPLE: Interval = Interval::between(0.0, 15.0 / 16.0);

/// One input or output of an entry point.
#[derive(Clone, Copy, Debug)]
pub struct Port<'a> {
    /// Its place in the struct that holds it, if one does.
    pub member: Option<usize>,
    /// Its location or built-in.
    pub binding: &'a Binding,
    /// Its type.
    pub ty: &'a TypeInner,
}

/// What `function` returns.
pub fn outputs<'a>(module: &'a Module, function: &'a Function) -> impl Iterator<Item = Port<'a>> {
    let result = function.result.iter();
    result.flat_map(|result| ports(module, &result.binding, result.ty))
}

/// What `function` takes.
pub fn arguments<'a>(module: &'a Module, function: &'a Function) -> impl Iterator<Item = Port<'a>> {
    let arguments = function.arguments.iter();
    arguments.flat_map(|argument| ports(module, &argument.binding, argument.ty))
}

fn ports<'a>(
    module: &'a Module,
    binding: &'a Option<Binding>,
    ty: Handle<Type>,
) -> impl Iterator<Item = Port<'a>> {
    let members = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => members.as_slice(),
        _ => &[],
    };
    let members = members.iter().enumerate();
    let places = members.map(|(index, member)| (Some(index), &member.binding, member.ty));
    places.chain([(None, binding, ty)]).filter_map(|(member, binding, ty)| {
        Some(Port { member, binding: binding.as_ref()?, ty: &module.types[ty].inner })
    })
}

/// The inputs of a fragment or compute entry.
pub struct Inputs<'a> {
    varyings: &'a Varyings,
    /// Where in the pixel it runs.
    place: Interval,
    /// The texels that the vertex stage's outputs depend on.
    upstream: Texels,
    /// A workgroup's width and height, unless an override sets them.
    workgroup: [Option<u32>; 2],
}

impl<'a> Inputs<'a> {
    /// The inputs of `entry`, behind a vertex stage that `upstream` can affect.
    pub fn new(
        module: &Module,
        entry: &EntryPoint,
        varyings: &'a Varyings,
        upstream: Texels,
    ) -> Self {
        // One such input moves the position, and lets a GPU move every other input, to the sample.
        let per_sample = arguments(module, &entry.function).any(|port| match *port.binding {
            Binding::BuiltIn(built_in) => built_in == BuiltIn::SampleIndex,
            Binding::Location { sampling, .. } => sampling == Some(Sampling::Sample),
        });
        let overrides = entry.workgroup_size_overrides.unwrap_or_default();
        let workgroup =
            [0, 1].map(|axis| overrides[axis].is_none().then_some(entry.workgroup_size[axis]));
        Self { varyings, place: if per_sample { ANY_SAMPLE } else { CENTRE }, upstream, workgroup }
    }

    /// The workgroup's index, and the invocation's within it, such that they add up to the pixel.
    fn in_workgroup(&self, index: usize) -> [Number; 2] {
        let (Some(&axis), Some(&Some(len))) = (Axis::BOTH.get(index), self.workgroup.get(index))
        else {
            return [Number::UNKNOWN; 2];
        };
        let pixel = Number::pixel(axis, Interval::ZERO);
        let group = match len {
            1 => pixel.clone(),
            _ => Number::symbol(Monomial::of(Factor::Workgroup(axis))),
        };
        let local = &pixel - &(&group * &Number::exact(len.into()));
        [group, local]
    }

    /// The value of one input.
    pub fn value(&self, binding: &Binding, ty: &TypeInner) -> Value {
        let at = |place: Interval, len: usize| {
            Value::vector((0..len).map(|index| match Axis::BOTH.get(index) {
                Some(&axis) => Scalar::new(Number::pixel(axis, place)),
                None => Scalar::new(Number::UNKNOWN),
            }))
        };
        let value = match *binding {
            Binding::BuiltIn(BuiltIn::Position { .. }) => at(self.place, 4),
            Binding::BuiltIn(BuiltIn::GlobalInvocationId) => at(Interval::ZERO, 3),
            Binding::BuiltIn(id @ (BuiltIn::WorkGroupId | BuiltIn::LocalInvocationId)) => {
                Value::vector((0..3).map(|index| {
                    let [group, local] = self.in_workgroup(index);
                    Scalar::new(if id == BuiltIn::WorkGroupId { group } else { local })
                }))
            }
            Binding::BuiltIn(_) => Value::UNKNOWN,
            Binding::Location { location, interpolation, sampling, .. } => {
                let place = match sampling {
                    Some(Sampling::Centroid) => ANY_SAMPLE,
                    _ => self.place,
                };
                let component = |index| match interpolation {
                    Some(Interpolation::Flat) => self.varyings.flat(location, index),
                    _ if ty.scalar() != Some(naga::Scalar::F32) => Scalar::new(Number::UNKNOWN),
                    _ => self.varyings.interpolated(location, index, place),
                };
                match *ty {
                    TypeInner::Scalar(_) => Value::All(component(0)),
                    TypeInner::Vector { size, .. } => {
                        Value::vector((0..size as usize).map(component))
                    }
                    _ => Value::UNKNOWN,
                }
            }
        };
        value.affected_by(self.upstream)
    }
}
