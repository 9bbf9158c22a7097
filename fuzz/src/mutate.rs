//! Small random changes that suit each kind of input.

use fastrand::Rng;

use crate::targets::Target;

const MODULE_HEADER_BYTES: usize = 20;
const LIMITS: [u32; 10] = [0, 1, 3, 24, 64, 65, 1 << 16, 1 << 30, 1 << 31, u32::MAX];

/// Changes the input, perhaps with a part of `other`.
pub fn mutate(target: Target, input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let pieces = |bytes| match target {
        Target::Module => instructions(bytes),
        Target::Binary => Vec::from_iter(<[u8]>::chunks(bytes, 1)),
        Target::Source => {
            bytes.chunk_by(|a, b| [a, b].iter().all(|c| c.is_ascii_alphanumeric() || **c == b'_')).collect()
        }
    };
    let (mut own, foreign) = (pieces(input), pieces(other));
    if own.is_empty() || foreign.is_empty() {
        return input.push(random.u8(..));
    }
    let (at, from, changed);
    (at, from) = (random.usize(..own.len()), random.usize(..own.len()));
    match random.u8(..24) {
        0 => drop(own.remove(at)),
        1 => own.swap(at, from),
        2 => own.insert(at, own[from]),
        3 => own[at] = foreign[random.usize(..foreign.len())],
        _ if target == Target::Module => {
            changed = with_other_word(own[at], &own, at, random);
            own[at] = &changed;
        }
        4 => {
            changed = if target == Target::Source {
                LIMITS[from % LIMITS.len()].to_string().into()
            } else {
                vec![random.u8(..)]
            };
            own[at] = &changed;
        }
        5 => {
            drop(own.splice(at..at, foreign[random.usize(..foreign.len())..].iter().copied().take(random.usize(..40))))
        }
        // A piece of the same sort is the likeliest to leave a program that builds.
        _ => {
            let sort = |piece: &[u8]| {
                (piece[0].is_ascii_alphabetic(), piece[0].is_ascii_digit(), piece[0].is_ascii_whitespace())
            };
            own[at] = own[from..].iter().find(|piece| sort(piece) == sort(own[at])).unwrap_or(&own[from]);
        }
    }
    *input = own.concat();
}

/// The header counts as one.
fn instructions(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut all = Vec::from_iter(rest.split_off(..MODULE_HEADER_BYTES));
    while let Some(&[_, _, low, high]) = rest.first_chunk() {
        let bytes = 4 * usize::from(u16::from_le_bytes([low, high])).max(1);
        all.extend(rest.split_off(..bytes.min(rest.len() / 4 * 4)));
    }
    all
}

/// A word from a like instruction close by is the likeliest to leave a module that builds.
fn with_other_word(instruction: &[u8], all: &[&[u8]], at: usize, random: &mut Rng) -> Vec<u8> {
    let words = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let mut own = words(instruction);
    let earlier = all[..at].iter().rev().take(200).map(|bytes| words(bytes));
    let of_same_type = earlier.filter(|other| other.len() > 2 && other.get(1) == own.get(1));
    let like = of_same_type.take(1 + random.usize(..8)).last().unwrap_or_else(|| own.clone());
    let operand = random.usize(3.min(own.len() - 1)..own.len());
    let (index, word) = match random.u8(..10) {
        0 => (random.usize(..own.len()), LIMITS[random.usize(..LIMITS.len())]),
        1 => (random.usize(..own.len()), random.u32(..400)),
        2 | 3 => (0, own[0].wrapping_add_signed(random.i32(-6..=6))),
        4 | 5 => (operand, own[operand].wrapping_add_signed(random.i32(-6..=6))),
        6 => (operand, like[operand.min(like.len() - 1)]),
        _ => (operand, like[2.min(like.len() - 1)]),
    };
    own[index] = if index == 0 { own[0] & !0xffff | word & 0xffff } else { word };
    own.into_iter().flat_map(u32::to_le_bytes).collect()
}
