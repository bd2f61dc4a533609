//! A cache that forgets what has not been asked for.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(super) struct Aging<K, V>(FxHashMap<K, (V, u64)>);

impl<K, V> Default for Aging<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V> Aging<K, V> {
    /// The value for `key`, which `make` makes if there is none.
    pub fn get<E>(
        &mut self,
        key: K,
        now: u64,
        make: impl FnOnce(&K) -> Result<V, E>,
    ) -> Result<&V, E> {
        let (value, last_used) = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let value = make(entry.key())?;
                entry.insert((value, now))
            }
        };
        *last_used = now;
        Ok(value)
    }

    pub fn has(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    /// Adds the values of `other`, as if they were used `now`.
    pub fn extend(&mut self, other: Self, now: u64) {
        self.0.extend(other.0.into_iter().map(|(key, (value, _))| (key, (value, now))));
    }

    /// Forgets what was last used before `time`.
    pub fn forget_before(&mut self, time: u64) {
        self.0.retain(|_, (_, last_used)| *last_used >= time);
    }

    /// Forgets what was used longest ago, until about `count` values are left.
    pub fn shrink_to(&mut self, count: usize) {
        if self.0.len() > count {
            let mut times: Vec<_> = self.0.values().map(|(_, last_used)| *last_used).collect();
            let (_, &mut cut, _) = times.select_nth_unstable(self.0.len() - count);
            self.forget_before(cut);
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
