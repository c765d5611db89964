//! A map from offsets to members.

use std::collections::BTreeMap;
use std::ops::Range;

use super::member::Member;

/// Up to this length a row is a sorted list. Nearly all rows are short, and a tree's one node has room for eleven members.
const LONGEST_LIST: usize = 64;

/// One of the two is always empty.
#[derive(Clone, Default)]
pub struct Row {
    list: Vec<(i64, Member)>,
    tree: BTreeMap<i64, Member>,
}

impl Row {
    pub const EMPTY: &Self = &Self { list: Vec::new(), tree: BTreeMap::new() };

    pub fn len(&self) -> usize {
        self.list.len() + self.tree.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (i64, Member)> {
        self.list.iter().copied().chain(self.tree.iter().map(copied))
    }

    pub fn range(&self, offsets: Range<i64>) -> impl Iterator<Item = (i64, Member)> {
        let listed = &self.list[self.count_before(offsets.start)..self.count_before(offsets.end)];
        listed.iter().copied().chain(self.tree.range(offsets).map(copied))
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.list.iter_mut().map(|(_, member)| member).chain(self.tree.values_mut())
    }

    pub fn get(&self, offset: i64) -> Option<Member> {
        self.up_to(offset).filter(|&(start, _)| start == offset).map(|(_, member)| member)
    }

    /// The last member that starts at or before `offset`.
    #[inline]
    pub fn up_to(&self, offset: i64) -> Option<(i64, Member)> {
        if self.tree.is_empty() {
            self.list.iter().rev().find(|&&(start, _)| start <= offset).copied()
        } else {
            self.tree.range(..=offset).next_back().map(copied)
        }
    }

    /// Adds, replaces or removes a member, and gives the old one.
    pub fn set(&mut self, offset: i64, member: Option<Member>) -> Option<Member> {
        if self.list.len() == LONGEST_LIST {
            self.tree.extend(std::mem::take(&mut self.list));
        }
        if !self.tree.is_empty() {
            return match member {
                Some(member) => self.tree.insert(offset, member),
                None => self.tree.remove(&offset),
            };
        }
        let position = self.count_before(offset);
        let is_taken = self.list.get(position).is_some_and(|&(start, _)| start == offset);
        let old = is_taken.then(|| self.list.remove(position).1);
        if let Some(member) = member {
            self.list.insert(position, (offset, member));
        }
        old
    }

    fn count_before(&self, offset: i64) -> usize {
        self.list.partition_point(|&(start, _)| start < offset)
    }
}

/// Of two members at one offset, the later is kept.
impl FromIterator<(i64, Member)> for Row {
    fn from_iter<I: IntoIterator<Item = (i64, Member)>>(members: I) -> Self {
        let members = members.into_iter();
        let mut row = Self { list: Vec::with_capacity(members.size_hint().0.min(LONGEST_LIST)), ..Self::default() };
        for (offset, member) in members {
            row.set(offset, Some(member));
        }
        row
    }
}

fn copied((&offset, &member): (&i64, &Member)) -> (i64, Member) {
    (offset, member)
}
