//! Finds what a method call may run, and knows the methods of the standard containers.

use super::code::{Call, Name};
use super::declarations::Function;
use super::machine::Machine;
use super::timeline::Event;
use super::value::{Atom, Value};
use crate::Id;

/// What a method of `Option`, a smart pointer, a collection or an iterator does with what it holds.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// Returns the same thing.
    Same,
    /// The same, which is not `None`.
    Unwrap,
    /// The same, or `None`.
    Filter,
    /// Returns some of its elements.
    Pick,
    /// Only looks at it.
    Inspect,
    /// Returns what its last argument makes of it, or else its first.
    Map,
    /// Returns it or its argument.
    Or,
    /// Keeps its last argument.
    Store,
    /// Pairs it with its argument, or with a number.
    Pair,
    /// `mem::swap`, `mem::replace` or `mem::take`.
    Exchange,
}

fn known(name: Name, arguments: usize) -> Option<Known> {
    Some(match name {
        "get" | "get_mut" if arguments == 0 => Known::Same,
        "as_ref" | "as_mut" | "as_deref" | "as_deref_mut" | "clone" | "cloned" | "copied"
        | "borrow" | "borrow_mut" | "lock" | "read" | "write" | "try_lock" | "flatten"
        | "to_owned" | "as_slice" | "to_vec" | "map_err" | "into_inner" | "deref" | "deref_mut"
        | "upgrade" | "block_on" | "inspect_err" | "as_str" | "forget_lifetime" => Known::Same,
        "unwrap" | "expect" | "ok_or" | "ok_or_else" | "context" | "with_context"
        | "unwrap_or_default" => Known::Unwrap,
        "filter" | "ok" => Known::Filter,
        "take" if arguments == 0 => Known::Exchange,
        "iter" | "iter_mut" | "into_iter" | "values" | "values_mut" | "into_values" | "drain"
        | "get" | "get_mut" | "first" | "first_mut" | "last" | "last_mut" | "next" | "nth"
        | "pop" | "pop_front" | "remove" | "swap_remove" | "rev" | "skip" | "take" | "step_by"
        | "peekable" | "collect" | "entry" | "find" | "chunks" | "windows" | "each_ref"
        | "and_modify" | "min_by_key" | "max_by_key" => Known::Pick,
        "is_some" | "is_none" | "is_ok" | "is_err" | "is_some_and" | "is_none_or" | "len"
        | "is_empty" | "contains" | "contains_key" | "clear" | "truncate" | "reserve"
        | "retain" | "retain_mut" | "sort_by" | "sort_by_key" | "for_each" | "any" | "all"
        | "position" | "count" | "keys" => Known::Inspect,
        "map" | "map_or" | "map_or_else" | "and_then" | "filter_map" | "flat_map" | "find_map"
        | "then" | "then_some" => Known::Map,
        "or" | "or_else" | "unwrap_or" | "unwrap_or_else" | "chain" => Known::Or,
        "push" | "push_back" | "push_front" | "insert" | "extend" | "append" | "replace"
        | "set" | "get_or_insert" | "get_or_insert_with" | "get_or_init" | "or_insert"
        | "or_insert_with" => Known::Store,
        "zip" | "enumerate" => Known::Pair,
        "#exchange" | "swap" => Known::Exchange,
        _ => return None,
    })
}

/// One thing that a method call may run.
enum Callee {
    Own(Id<Function>, Value),
    Deref(Id<super::heap::Object>),
    Known(Known),
    Foreign(Value),
}

impl<'p> Machine<'p> {
    /// `arguments` begin with the receiver.
    pub fn method(&mut self, call: &'p Call, arguments: Vec<Value>) -> Value {
        let (program, name, receiver) = (self.program, call.name, &arguments[0]);
        let (known, is_wgpu) =
            (known(name, arguments.len() - 1), self.is_wgpu_method(name, &arguments));
        let (mut own, mut callees, mut rest) =
            (Vec::<(Id<Function>, Atom)>::new(), Vec::new(), Value::default());
        // A trait's own methods, and its implementations for other crates' types.
        let unowned = || {
            program
                .named(name)
                .filter(|(_, f)| f.owners.is_empty() && f.has_receiver)
                .map(|(id, _)| id)
        };
        for atom in receiver.things() {
            let count = own.len();
            match atom {
                Atom::Object(id) => {
                    let ty = self.heap.objects[id].ty;
                    own.extend(program.members(ty, name).map(|function| (function, atom)));
                    if own.len() == count && known.is_none() {
                        own.extend(unowned().map(|function| (function, atom)));
                    }
                    if own.len() == count && program.members(ty, "deref").next().is_some() {
                        callees.push(Callee::Deref(id));
                    } else if own.len() == count {
                        rest = rest.with(atom);
                    }
                    continue;
                }
                _ if is_wgpu => {}
                _ => own.extend(unowned().map(|function| (function, atom))),
            }
            if own.len() == count || atom.is_unknown() {
                rest = rest.with(atom);
            }
        }
        if !is_wgpu {
            self.use_blindly(receiver, name);
        }
        own.sort();
        for group in own.chunk_by(|a, b| a.0 == b.0) {
            let cells = receiver
                .cells()
                .map(Atom::Cell)
                .filter(|_| program.functions[group[0].0].owners.is_empty());
            let value = Value::from_iter(group.iter().map(|&(_, atom)| atom).chain(cells));
            callees.push(Callee::Own(group[0].0, value.identified(receiver.identity)));
        }
        match known {
            Some(known) if !is_wgpu => callees.push(Callee::Known(known)),
            _ if rest.things().next().is_some() => {
                callees.push(Callee::Foreign(rest.identified(receiver.identity)))
            }
            // The receiver may be an empty container, which keeps what it is given.
            _ if callees.is_empty()
                && receiver.cells().next().is_some()
                && program.named(name).next().is_none() =>
            {
                callees.push(Callee::Foreign(rest))
            }
            _ => {}
        }
        self.one_of(callees, |this, callee| {
            let on = |receiver| [&[receiver], &arguments[1..]].concat();
            match callee {
                Callee::Own(function, receiver) => this.call(call.place, function, &on(receiver)),
                Callee::Deref(object) => {
                    this.through_deref(object, |this, target| this.method(call, on(target)))
                }
                Callee::Known(known) => this.known_method(call, known, &arguments),
                Callee::Foreign(receiver) => this.foreign(call, &on(receiver)),
            }
        })
    }

    fn known_method(&mut self, call: &Call, known: Known, arguments: &[Value]) -> Value {
        let (receiver, given) = (arguments[0].clone(), &arguments[1..]);
        let held = self.heap.unlisted(receiver.clone()).present();
        let is_function = |value: &Value| {
            value.things().any(|atom| matches!(atom, Atom::Closure(_) | Atom::Function(_)))
        };
        // What `argument` is, or returns.
        let apply = |this: &mut Self, argument: &Value| {
            let mut result = Value::default();
            let mut run = |this: &mut Self| {
                result = std::mem::take(&mut result).or(this.call_value(
                    call.place,
                    argument,
                    &this.given_to(call.name, argument, &held),
                ))
            };
            match (is_function(argument), held.identity.is_some() || call.name.starts_with("then"))
            {
                (false, _) => return argument.clone(),
                (true, true) => drop(this.maybe(|this| {
                    run(this);
                    Value::default()
                })),
                (true, false) => drop(this.repeat(true, run)),
            }
            result
        };
        let takes_function = call.name.ends_with("_with") || call.name.ends_with("_init");
        let results: Vec<_> = match known {
            Known::Store if !takes_function => given.to_vec(),
            Known::Exchange | Known::Pair => given.to_vec(),
            _ => given.iter().map(|argument| apply(self, argument)).collect(),
        };
        let last = results.last().cloned().unwrap_or_default();
        match known {
            Known::Map | Known::Or | Known::Store | Known::Pair | Known::Exchange => {}
            // The receiver may be of a type that only has a method of that name.
            _ if receiver.is_unknown() => _ = self.call_unknown(&results),
            _ => {}
        }
        match known {
            Known::Same => receiver,
            Known::Unwrap => receiver.present(),
            Known::Filter => receiver.with(Atom::Nothing),
            Known::Pick => {
                self.element(held, Value::unknown()).with(Atom::Nothing).identified(None)
            }
            Known::Inspect => Value::unknown(),
            Known::Map => {
                // Another crate's function, as in `.map(Arc::new)`.
                let mut mapped = Value::from_iter(results);
                if !call.name.starts_with("then")
                    && given.last().is_some_and(|function| !is_function(function))
                {
                    mapped = self.give_up(&[held]).or(mapped);
                }
                let is_certain = call.name.starts_with("map_or")
                    || (call.name == "map"
                        && !receiver.has(Atom::Nothing)
                        && !receiver.is_unknown());
                if is_certain { mapped } else { mapped.with(Atom::Nothing) }
            }
            Known::Or => held.or(last),
            Known::Store => {
                // A map's pairs could not be told from these.
                let is_keyed = results.len() > 1 || call.name.starts_with("or_insert");
                let value = if is_keyed && self.heap.is_record_of(&last, "()") {
                    self.give_up(&[last])
                } else {
                    last
                };
                self.give_up(&results[..results.len().saturating_sub(1)]);
                self.store(&receiver, &value);
                held.or(value).identified(None)
            }
            Known::Pair => {
                let [first, second] = if given.is_empty() {
                    [Value::unknown(), held]
                } else {
                    [held, last.present()]
                };
                self.record(
                    "()",
                    vec![("0", first.identified(None)), ("1", second.identified(None))],
                )
                .with(Atom::Nothing)
            }
            Known::Exchange => {
                self.note_replacement();
                if call.name == "#exchange" && !given.is_empty() {
                    self.overwrite(&receiver, &last);
                    if last.cells().next().is_some() {
                        self.overwrite(&last, &receiver);
                    }
                }
                receiver
            }
        }
    }

    /// The arguments with which the method `name` of a container of `held` calls `function`.
    fn given_to(&self, name: Name, function: &Value, held: &Value) -> [Value; 2] {
        let takes_two = |atom| matches!(atom, Atom::Closure(id) if self.code.closures[self.heap.captures[id].closure].body.parameters.len() == 2);
        let begins_with_key = name == "retain" && function.things().all(takes_two);
        [if begins_with_key { Value::unknown() } else { held.clone() }, held.clone()]
    }

    fn may_record(&self, value: &Value) -> bool {
        let contents = self.heap.contents_of(value);
        contents.has(Atom::Encoder)
            || contents
                .objects()
                .any(|id| self.program.types[self.heap.objects[id].ty].holds_encoder)
    }

    /// A call of code out of sight.
    pub fn call_unknown(&mut self, arguments: &[Value]) -> Value {
        let records = arguments.iter().any(|argument| self.may_record(argument));
        if records {
            self.add_event(Event::Command);
        }
        self.give_up(arguments)
    }
}
