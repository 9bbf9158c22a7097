//! Which accesses are ordered by atomic operations, as those under a lock are.
//!
//! A launch runs on one thread, so the earlier of two accesses is known. They are ordered if the earlier's work-item made an
//! atomic operation after it, and the later's has acted on the result of one that followed another work-item's, and both
//! operations are on one lock. Places count as one lock once a work-item has used them all, as it may pass the order on. A
//! barrier passes all this on to the rest of a group.

use rustc_hash::FxHashMap;

use crate::lower::check::Mark;

/// A group, and a work-item's number in it.
type Item = (u64, u64);
/// Of local and of global memory.
type Epochs = [u64; 2];
/// An index of `Locks::parents`.
type Lock = u32;

struct User {
    lock: Lock,
    atomics: u8,
    /// When it last acquired.
    acquired: Option<Epochs>,
}

#[derive(Default)]
struct Group {
    /// When one of its work-items last made an atomic operation, and when one first acquired.
    released: Epochs,
    acquired: Option<Epochs>,
    /// What it has acquired before its last barrier, as one lock, and what since.
    held: Option<Lock>,
    fresh: Vec<Lock>,
}

#[derive(Default)]
pub(super) struct Locks {
    /// For each packed place: who last made an atomic operation there, the other work-item before that, and its lock.
    places: FxHashMap<u64, (Item, Option<Item>, Lock)>,
    users: FxHashMap<Item, User>,
    groups: FxHashMap<u64, Group>,
    /// A forest, in which the locks of a tree count as one.
    parents: Vec<Lock>,
    pub has_barriers: bool,
}

fn root(parents: &mut [Lock], mut lock: Lock) -> Lock {
    while parents[lock as usize] != lock {
        parents[lock as usize] = parents[parents[lock as usize] as usize];
        lock = parents[lock as usize];
    }
    lock
}

fn join(parents: &mut [Lock], a: Lock, b: Lock) -> Lock {
    let [a, b] = [a, b].map(|lock| root(parents, lock));
    parents[a.max(b) as usize] = a.min(b);
    a.min(b)
}

impl Locks {
    /// Takes the work-item's marks for local and for global memory. Gives what its later marks count.
    pub fn note(&mut self, marks: [Mark; 2], place: u64, is_local: bool, decides: bool) -> u8 {
        let (item, epochs, parents) =
            ((marks[0].group, marks[0].item), marks.map(|mark| mark.epoch), &mut self.parents);
        let (last, other, lock) = self.places.entry(place).or_insert_with(|| {
            parents.push(parents.len() as Lock);
            (item, None, parents.len() as Lock - 1)
        });
        if *last != item {
            *other = Some(std::mem::replace(last, item));
        }
        let (lock, acquires) = (*lock, decides && other.is_some_and(|other| !is_local || other.0 == item.0));
        let user = self.users.entry(item).or_insert(User { lock, atomics: 0, acquired: None });
        user.lock = join(parents, user.lock, lock);
        user.atomics = user.atomics.saturating_add(1);
        user.acquired = acquires.then_some(epochs).or(user.acquired);
        if self.has_barriers {
            let group = self.groups.entry(item.0).or_default();
            if std::mem::replace(&mut group.released, epochs) != epochs {
                group.held = group.fresh.drain(..).chain(group.held).reduce(|a, b| join(parents, a, b));
            }
            group.held = group.held.map(|held| join(parents, held, lock));
            if acquires {
                group.acquired.get_or_insert(epochs);
                group.fresh.extend((group.fresh.last() != Some(&lock)).then_some(lock));
            }
        }
        user.atomics.min(Mark::MOST_ATOMICS)
    }

    pub fn order(&mut self, earlier: Mark, later: Mark, is_local: bool) -> bool {
        let (memory, is_one_group) = (usize::from(!is_local), earlier.group == later.group);
        let [releaser, acquirer] = [earlier, later].map(|mark| self.users.get(&(mark.group, mark.item)));
        let released = releaser.filter(|user| user.atomics > earlier.atomics).map(|user| user.lock);
        // What was acquired before the barrier that precedes both accesses cannot order them.
        let is_in_time = |when: Epochs| !is_one_group || when[memory] >= earlier.epoch;
        let acquired = acquirer.filter(|user| user.acquired.is_some_and(is_in_time)).map(|user| user.lock);
        let group = |mark: Mark| self.groups.get(&mark.group).filter(|_| !is_one_group);
        let group_released = group(earlier).is_some_and(|group| group.released[memory] > earlier.epoch);
        let group_acquired =
            group(later).and_then(|group| group.acquired).is_some_and(|when| when[memory] < later.epoch);
        match (released, acquired) {
            (Some(a), Some(b)) if root(&mut self.parents, a) == root(&mut self.parents, b) => true,
            _ => (group_released && (group_acquired || acquired.is_some())) || (released.is_some() && group_acquired),
        }
    }
}
