//! Decides which passes become one shader. [`crate::shader::fuse`] writes that shader.
//!
//! `grow` says whether a pass can go in front of a group, `limits` whether the device could run the
//! result, and `gain` whether it pays. A `g.uber` block skips that last question.

mod displaced;
mod gain;
mod group;
mod grow;
mod limits;
mod obstacle;

pub use group::{Group, Link};
pub use obstacle::Obstacle;

use super::{Flow, Node, Options, Schedule, Work};
use crate::Id;
use crate::frame::{Frame, PassKind};

/// What the decisions are made from.
pub(super) struct Fuser<'a> {
    pub frame: &'a Frame,
    pub work: &'a Work,
    pub flow: &'a Flow,
    pub options: &'a Options,
}

impl Fuser<'_> {
    /// Groups the live passes, fusing within each `g.uber` block.
    pub fn fuse_blocks(&self) -> Vec<Group> {
        let block = |node: Id<Node>| self.frame.uber(self.work.nodes[node].pass);
        let is_on = self.options.fuse && self.options.schedule != Schedule::Reference;
        self.group(|producer, group| {
            let is_asked = block(producer).is_some() && block(producer) == block(group.first());
            (is_on && is_asked).then(|| self.prepend(producer, group))
        })
    }

    /// Joins neighbours among `groups` wherever that pays. What a block has joined or kept apart stays so.
    pub fn fuse_where_it_pays(&self, groups: Vec<Group>) -> Vec<Group> {
        let chain = |group: &Group| self.frame.chain(self.work.nodes[group.last()].pass);
        let mut joined: Vec<Group> = Vec::new();
        for earlier in groups.into_iter().rev() {
            if let Some(later) = joined.last_mut()
                && later.apart.is_none()
                && chain(&earlier) == chain(later)
            {
                match self.join(&earlier, later) {
                    Ok(both) => {
                        *later = both;
                        continue;
                    }
                    Err(obstacle) => later.declined = Some((earlier.last(), obstacle)),
                }
            }
            joined.push(earlier);
        }
        joined.reverse();
        joined
    }

    fn join(&self, earlier: &Group, later: &Group) -> Result<Group, Obstacle> {
        // A mesh would shade its hidden fragments too, and only the user can weigh that.
        if self.work.nodes[earlier.first()].kind() == PassKind::Mesh {
            return Err(Obstacle::Kind(earlier.first()));
        }
        let mut nodes = earlier.nodes.iter().rev();
        let both = nodes.try_fold(later.clone(), |group, &node| self.prepend(node, &group))?;
        self.check_gain(&both, [earlier, later])?;
        Ok(Group { apart: earlier.apart, ..both })
    }

    /// The groups worth advising: each pass feeds a later one per pixel, and a mesh fills a G-buffer.
    pub fn find_chains(&self) -> Vec<Group> {
        self.group(|producer, group| {
            let [earlier, later] = [producer, group.first()].map(|node| &self.work.nodes[node]);
            let is_forward =
                earlier.kind() == PassKind::Mesh && earlier.ty.decl.colors().count() < 2;
            let feeds = |grown: &Group| {
                grown.links.len() > group.links.len()
                    && grown.links.iter().all(|link| link.tap.is_none())
            };
            (!earlier.is_added && !later.is_added && !is_forward).then(|| {
                self.prepend(producer, group).ok().filter(feeds).ok_or(Obstacle::Unrelated)
            })
        })
    }

    /// A group grows backwards from its last pass, because whether a pass can be a producer depends
    /// only on what follows it. `grow` gives `None` where it does not try.
    fn group(
        &self,
        grow: impl Fn(Id<Node>, &Group) -> Option<Result<Group, Obstacle>>,
    ) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for node in self.work.nodes.ids().rev().filter(|&node| self.flow.is_live[node]) {
            if let Some(group) = groups.last_mut() {
                match grow(node, group) {
                    Some(Ok(grown)) => {
                        *group = grown;
                        continue;
                    }
                    Some(Err(obstacle)) => group.apart = Some((node, obstacle)),
                    None => {}
                }
            }
            groups.push(Group::single(node));
        }
        groups.reverse();
        groups
    }
}

/// Turns a three-valued test into an obstacle.
fn require(holds: impl Into<Option<bool>>, obstacle: Obstacle) -> Result<(), Obstacle> {
    match holds.into() {
        Some(true) => Ok(()),
        Some(false) => Err(obstacle),
        None => Err(Obstacle::Unknown),
    }
}
