//! Moves `I8` and `I16` lanes with byte shuffles: from memory's order into halves, and from any form into memory's.

use clc_ir::{BinaryOp, Flags, HalfOp, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::range::Range;
use super::splitter::{Halves, SourceLane, Splitter};
use super::writer::{LaneBits, Pieces, Writer};

/// A byte of a piece of `I32` lanes, or none for zero.
type BytePick = Option<(Value, u32)>;

/// A shuffle stays within each of these parts of a register.
const CHUNK_BYTES: u32 = 16;
/// An index that gives zero.
const NO_BYTE: u8 = 0x80;
/// With more chunks to draw on than this, shuffles of whole lanes are no slower.
const MOST_ROUNDS: usize = 8;

impl Splitter<'_> {
    /// Where the bytes of some lanes are, with zeros to make each lane `width` bytes. Whole lanes are drawn on only if
    /// `any_form`.
    fn byte_picks(&mut self, lanes: &[SourceLane], width: u32, any_form: bool) -> Option<Vec<BytePick>> {
        let mut picks = Vec::with_capacity(lanes.len() * width as usize);
        for lane in lanes {
            let (value, lane) = (*lane)?;
            let size = self.source.ty(value).scalar.bytes();
            let (pieces, stride) = match (self.packed.get(&value), self.halves.get(&value)) {
                (Some(words), _) => (words.clone(), size),
                (_, Some(halves)) => (halves.pieces.clone(), 2),
                _ => (any_form.then(|| self.numbers(value))?, 4),
            };
            let piece_bytes = Some(self.out.ty(pieces[0]).bytes()).filter(|&bytes| bytes >= CHUNK_BYTES)?;
            let (piece, first) = (u32::from(lane) * stride / piece_bytes, u32::from(lane) * stride % piece_bytes);
            picks.extend((0..width).map(|byte| (byte < size).then_some((pieces[piece as usize], first + byte))));
        }
        Some(picks)
    }

    fn collect_halves(&mut self, lanes: &[SourceLane], ty: Type, piece: Type, any_form: bool) -> Option<Halves> {
        let picks = self.byte_picks(lanes, 2, any_form)?;
        let (pieces, rounds) = self.out.collect_bytes(&picks, piece)?;
        // Whole lanes would come from twice as many pieces, with two pieces to make.
        Some(Halves { pieces, range: Range::of(ty.scalar, false), saving: 2 * rounds as u8 - 1, base: None })
    }

    pub fn rearrange_halves(&mut self, value: Value, piece: Type) -> Option<Halves> {
        let (ty, lanes) = (self.source.ty(value), self.original_lanes(value));
        // One field of each word takes only a shift.
        if self.pick_from_words(&lanes, ty).is_some() { None } else { self.collect_halves(&lanes, ty, piece, false) }
    }

    /// A narrow value's halves, with zeros above bytes, whatever they cost.
    pub fn unsigned_halves(&mut self, value: Value, piece: Type) -> Pieces {
        let ty = self.source.ty(value);
        let halves = self.exact_halves(value, false).or_else(|| {
            let lanes: Vec<SourceLane> = (0..ty.lanes).map(|lane| Some((value, lane))).collect();
            self.collect_halves(&lanes, ty, piece, true)
        });
        halves.expect("a value that fills halves fills whole chunks, two of which make one").pieces
    }

    /// Stores a narrow value that is in halves or has been shuffled. Gives nothing if it is better stored otherwise.
    pub fn store_bytes(&mut self, address: Value, value: Value) -> Option<()> {
        let inst = &self.source[value];
        let widest = self.halves_piece(inst.ty)?;
        (self.halves.contains_key(&value) || matches!(inst.op, Op::Shuffle(_))).then_some(())?;
        let mut picks = self.byte_picks(&self.original_lanes(value), inst.ty.scalar.bytes(), true)?;
        let is_whole = inst.ty.bytes().is_multiple_of(widest.bytes());
        picks.resize(picks.len().next_multiple_of(CHUNK_BYTES as usize), None);
        let (pieces, _) = self.out.collect_bytes(&picks, if is_whole { widest } else { widest.with_lanes(4) })?;
        let whole = (inst.ty.bytes() / self.out.ty(pieces[0]).bytes()) as usize;
        if whole > 0 {
            self.out.store_pieces(Scalar::I32, address, &pieces[..whole], Flags::NONE);
        }
        // Eight bytes may be left.
        if let Some(&last) = pieces.get(whole) {
            let (doubles, bytes) = (self.out.bitcast(last, Scalar::F64), u64::from(inst.ty.bytes()));
            let (low, address) = (self.out.extract(doubles, 0), self.out.offset(address, bytes - 8));
            self.out.store(Scalar::F64, address, low, Flags::NONE);
        }
        Some(())
    }
}

impl Writer<'_> {
    /// Makes pieces of type `ty`, and tells the most rounds that one took. In a round, each chunk of a piece takes
    /// what it wants from one chunk of the sources. The fields of a record put the same chunks side by side, and share
    /// that work.
    fn collect_bytes(&mut self, picks: &[BytePick], ty: Type) -> Option<(Pieces, usize)> {
        let (mut pieces, mut most_rounds) = (Pieces::new(), 1);
        let chunk_of = |&(source, byte): &(Value, u32)| (source, byte / CHUNK_BYTES);
        for picks in picks.chunks(ty.bytes() as usize) {
            let wanted = |picks: &[BytePick]| {
                let mut chunks: Vec<_> = picks.iter().flatten().map(chunk_of).collect();
                chunks.sort_unstable();
                chunks.dedup();
                chunks
            };
            let wanted: SmallVec<[_; 2]> = picks.chunks(CHUNK_BYTES as usize).map(wanted).collect();
            let rounds = wanted.iter().map(Vec::len).max().filter(|&rounds| rounds <= MOST_ROUNDS)?;
            let mut piece = self.constant(ty, 0);
            for round in 0..rounds {
                let chunks: SmallVec<[_; 2]> = wanted.iter().map(|chunks| chunks[round % chunks.len()]).collect();
                let parts: Pieces =
                    chunks.iter().map(|&(source, at)| self.regroup(&[source], 4)[at as usize]).collect();
                let index = |at: usize| match &picks[at] {
                    Some(pick) if chunk_of(pick) == chunks[at / CHUNK_BYTES as usize] => (pick.1 % CHUNK_BYTES) as u8,
                    _ => NO_BYTE,
                };
                let word = |first: usize| u32::from_le_bytes(std::array::from_fn(|at| index(first + at))).into();
                let words: LaneBits = (0..picks.len()).step_by(4).map(word).collect();
                let args = [self.regroup(&parts, ty.lanes)[0], self.function.constant_lanes(Scalar::I32, &words)];
                let is_in_place = (0..picks.len()).all(|at| usize::from(index(at)) == at % CHUNK_BYTES as usize);
                let moved = if is_in_place { args[0] } else { self.pure(Op::Halves(HalfOp::ShuffleBytes), &args, ty) };
                piece = self.binary(BinaryOp::Or, piece, moved);
            }
            pieces.push(piece);
            most_rounds = most_rounds.max(rounds);
        }
        Some((pieces, most_rounds))
    }
}
