//! A map for keys that each frame asks for in about the same order. It is a sorted list, so going through it is fast too.

pub(super) struct SortedMap<Key, Value> {
    sorted: Vec<(Key, Value)>,
    /// Those that were inserted since `settle`. Nothing finds them until then.
    fresh: Vec<(Key, Value)>,
    /// Where the last search ended.
    hint: usize,
}

impl<Key: Copy + Ord, Value> SortedMap<Key, Value> {
    pub fn new() -> Self {
        Self { sorted: Vec::new(), fresh: Vec::new(), hint: 0 }
    }

    /// The index of the first key that is not less than this one.
    fn place_of(&self, key: &Key) -> usize {
        let is_before = |index: usize| -> bool { self.sorted.get(index).is_some_and(|entry| entry.0 < *key) };
        let is_place = |&index: &usize| -> bool { !is_before(index) && (index == 0 || is_before(index - 1)) };
        let near = [self.hint, self.hint + 1].into_iter().find(is_place);
        near.unwrap_or_else(|| self.sorted.partition_point(|entry| entry.0 < *key))
    }

    pub fn get(&self, key: &Key) -> Option<&Value> {
        self.sorted.get(self.place_of(key)).filter(|entry| entry.0 == *key).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, key: &Key) -> Option<&mut Value> {
        self.hint = self.place_of(key);
        self.sorted.get_mut(self.hint).filter(|entry| entry.0 == *key).map(|entry| &mut entry.1)
    }

    /// For a key that it does not have.
    pub fn insert(&mut self, key: Key, value: Value) {
        self.fresh.push((key, value));
    }

    /// Drops the values that `keep` refuses, and takes in the fresh ones.
    pub fn settle(&mut self, mut keep: impl FnMut(&mut Value) -> bool) {
        self.sorted.retain_mut(|entry| keep(&mut entry.1));
        if !self.fresh.is_empty() {
            self.sorted.append(&mut self.fresh);
            // This sort merges runs that are in order already.
            self.sorted.sort_by_key(|entry| entry.0);
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Key, &mut Value)> {
        self.sorted.iter_mut().map(|(key, value)| (*key, value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.iter_mut().map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_tree_does_in_any_order() {
        let (mut map, mut tree) = (SortedMap::new(), std::collections::BTreeMap::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..50 {
            let mut keys: Vec<u32> = (0..40).filter(|_| rng.bool()).collect();
            if round % 2 == 0 {
                rng.shuffle(&mut keys);
            }
            tree.retain(|_, born| *born + 3 > round);
            map.settle(|born| *born + 3 > round);
            for key in keys {
                assert_eq!(map.get_mut(&key), tree.get_mut(&key));
                if map.get(&key).is_none() {
                    map.insert(key, round);
                    tree.insert(key, round);
                }
            }
        }
    }
}
