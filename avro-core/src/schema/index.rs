/// Up to this many items, a scan is quicker than a search.
const SCANNED: usize = 8;

/// Finds an item of a list by its name. It is sorted rather than hashed, so no choice of names can slow it down.
#[derive(Clone, Debug, Default)]
pub(super) struct NameIndex(Box<[usize]>);

impl NameIndex {
    /// Indexes `items`, and gives the position of one that repeats an earlier name, if any does.
    pub(super) fn new<'a, T>(items: &'a [T], name: impl Fn(&'a T) -> &'a str) -> (Self, Option<usize>) {
        let name = |position: usize| name(&items[position]);
        if items.len() <= SCANNED {
            let repeat = (1..items.len()).find(|&later| (0..later).any(|earlier| name(earlier) == name(later)));
            return (Self::default(), repeat);
        }
        let mut sorted: Box<[usize]> = (0..items.len()).collect();
        sorted.sort_by_cached_key(|&position| length_first(name(position)));
        let repeat = sorted.windows(2).find(|pair| name(pair[0]) == name(pair[1])).map(|pair| pair[1]);
        (Self(sorted), repeat)
    }

    pub(super) fn find<'a, T>(&self, items: &'a [T], name: impl Fn(&'a T) -> &'a str, wanted: &str) -> Option<usize> {
        if self.0.is_empty() {
            return items.iter().position(|item| name(item) == wanted);
        }
        let found = self.0.binary_search_by_key(&length_first(wanted), |&at| length_first(name(&items[at])));
        found.ok().map(|slot| self.0[slot])
    }
}

/// An order that settles most comparisons without reading the text.
fn length_first(name: &str) -> (usize, &str) {
    (name.len(), name)
}
