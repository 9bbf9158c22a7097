//! Puts fragments of straight-line code one after another, with the shortest jumps between them that reach.

use std::ops::Range;

use smallvec::SmallVec;

use super::opcode::Condition;

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Ending {
    /// Its own bytes leave the function.
    #[default]
    Return,
    Jump(usize),
    Branch(Condition, usize, usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fragment {
    /// Its part of the encoded bytes.
    pub body: Range<usize>,
    pub ending: Ending,
    pub cold: bool,
    /// Whether it starts a loop that is worth aligning.
    pub aligned: bool,
}

struct Jump {
    condition: Option<Condition>,
    target: usize,
    long: bool,
}

impl Jump {
    fn bytes(&self) -> usize {
        if self.long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }
}

const LOOP_ALIGN: usize = 32;
const MOST_ROUNDS: usize = 12;

/// The recommended no-operation of each length from 1.
const NOPS: [&[u8]; 9] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Appends the fragments to the image: the first one first and the cold ones last. Gives where a jump to each
/// should go.
pub(super) fn lay_out(fragments: &[Fragment], bodies: &[u8], image: &mut Vec<u8>) -> Vec<usize> {
    let destinations = skip_empty(fragments);
    let kept = |cold: bool| {
        let destinations = &destinations;
        (0..fragments.len()).filter(move |&index| destinations[index] == index && fragments[index].cold == cold)
    };
    let order: Vec<usize> = kept(false).chain(kept(true)).collect();
    let mut jumps: Vec<SmallVec<[Jump; 2]>> = (order.iter().enumerate())
        .map(|(rank, &index)| jumps_for(fragments[index].ending, &destinations, order.get(rank + 1).copied()))
        .collect();
    let mut aligned = vec![false; fragments.len()];
    for (fragment, &destination) in fragments.iter().zip(&destinations) {
        aligned[destination] |= fragment.aligned;
    }

    // Jumps only grow, so this ends. But each may push just one more out of reach, so after some rounds all grow.
    let mut starts = vec![0; fragments.len()];
    for round in 0.. {
        let mut position = image.len();
        for (&index, jumps) in order.iter().zip(&jumps) {
            starts[index] = if aligned[index] { position.next_multiple_of(LOOP_ALIGN) } else { position };
            position = starts[index] + fragments[index].body.len() + jumps.iter().map(Jump::bytes).sum::<usize>();
        }
        let mut grew = false;
        for (&index, jumps) in order.iter().zip(&mut jumps) {
            let mut position = starts[index] + fragments[index].body.len();
            for jump in jumps {
                position += jump.bytes();
                if !jump.long && (round == MOST_ROUNDS || starts[jump.target].abs_diff(position) > 127) {
                    (jump.long, grew) = (true, true);
                }
            }
        }
        if !grew {
            break;
        }
    }

    for (&index, jumps) in order.iter().zip(&jumps) {
        while image.len() < starts[index] {
            image.extend(NOPS[(starts[index] - image.len()).min(NOPS.len()) - 1]);
        }
        image.extend(&bodies[fragments[index].body.clone()]);
        for jump in jumps {
            let distance = starts[jump.target].wrapping_sub(image.len() + jump.bytes()) as i32;
            match (jump.condition, jump.long) {
                (None, false) => image.push(0xeb),
                (None, true) => image.push(0xe9),
                (Some(condition), false) => image.push(0x70 + condition.0),
                (Some(condition), true) => image.extend([0x0f, 0x80 + condition.0]),
            }
            image.extend(&distance.to_le_bytes()[..if jump.long { 4 } else { 1 }]);
        }
    }
    destinations.iter().map(|&destination| starts[destination]).collect()
}

/// Where a jump to each fragment should go instead, since an empty one only jumps on.
fn skip_empty(fragments: &[Fragment]) -> Vec<usize> {
    let onward = |index: usize| match fragments[index].ending {
        Ending::Jump(target) if index > 0 && fragments[index].body.is_empty() && !fragments[index].aligned => {
            Some(target)
        }
        _ => None,
    };
    let mut destinations: Vec<usize> = (0..fragments.len()).collect();
    for index in (0..fragments.len()).rev() {
        match onward(index) {
            Some(target) if target > index => destinations[index] = destinations[target],
            // A chain that goes backwards may be a cycle, so it is followed only to a fragment that stays.
            Some(target) if onward(target).is_none() => destinations[index] = target,
            _ => {}
        }
    }
    destinations
}

fn jumps_for(ending: Ending, destinations: &[usize], next: Option<usize>) -> SmallVec<[Jump; 2]> {
    let jump = |condition, target: usize| Jump { condition, target: destinations[target], long: false };
    let mut jumps: SmallVec<[Jump; 2]> = match ending {
        Ending::Return => SmallVec::new(),
        Ending::Jump(target) => [jump(None, target)].into_iter().collect(),
        Ending::Branch(condition, taken, other) => {
            // Of two jumps the conditional one is cheaper, so it goes to the earlier fragment: a loop's start.
            let (first, second) = (destinations[taken], destinations[other]);
            let inverts = Some(first) == next || (Some(second) != next && second < first);
            let (condition, taken, other) =
                if inverts { (condition.inverse(), other, taken) } else { (condition, taken, other) };
            [jump(Some(condition), taken), jump(None, other)].into()
        }
    };
    if jumps.last().is_some_and(|last| Some(last.target) == next) {
        jumps.pop();
    }
    jumps
}
