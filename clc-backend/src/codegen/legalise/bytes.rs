//! Moves `I8` and `I16` lanes with byte shuffles: from memory's order into halves, and from any form into memory's.

use clc_ir::{BinaryOp, Flags, HalfOp, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::range::Range;
use super::shuffle::Pick;
use super::splitter::{Halves, SourceLane, Splitter};
use super::writer::{LaneBits, Pieces, Writer};

/// A byte of a piece of `I32` lanes, or none for zero.
type BytePick = Option<(Value, u32)>;

/// A shuffle stays within each of these parts of a register.
const CHUNK_BYTES: u32 = 16;
const WORD_BYTES: u32 = 4;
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
        let lanes = widest.lanes.min(1 << (inst.ty.bytes() / 4).trailing_zeros()).max(4);
        picks.resize(picks.len().next_multiple_of(CHUNK_BYTES as usize), None);
        let (pieces, _) = self.out.collect_bytes(&picks, widest.with_lanes(lanes))?;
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
    /// Makes pieces of type `ty`, and tells the most rounds that one took.
    fn collect_bytes(&mut self, picks: &[BytePick], ty: Type) -> Option<(Pieces, usize)> {
        let (mut pieces, mut most_rounds) = (Pieces::new(), 1);
        for picks in picks.chunks(ty.bytes() as usize) {
            let packed = self.moves_words_freely().then(|| self.pack_then_move(picks, ty)).flatten();
            let (piece, rounds) = packed.map(|piece| (piece, 1)).or_else(|| self.move_then_shuffle(picks, ty))?;
            pieces.push(piece);
            most_rounds = most_rounds.max(rounds);
        }
        Some((pieces, most_rounds))
    }

    /// Whether one instruction takes any words of two registers.
    fn moves_words_freely(&self) -> bool {
        self.target.register_bits == 512
    }

    /// In a round, each chunk of the piece is filled from the sources, by words or as a whole, and takes what it wants
    /// from that. The fields of a record put the same side by side, and share that work.
    fn move_then_shuffle(&mut self, picks: &[BytePick], ty: Type) -> Option<(Value, usize)> {
        let unit = if self.moves_words_freely() { WORD_BYTES } else { CHUNK_BYTES };
        let (unit_of, each) = (|&(source, byte): &(Value, u32)| (source, byte / unit), (CHUNK_BYTES / unit) as usize);
        let wanted = |picks: &[BytePick]| {
            let mut units: Vec<_> = picks.iter().flatten().map(unit_of).collect();
            units.sort_unstable();
            units.dedup();
            units
        };
        let wanted: SmallVec<[_; 4]> = picks.chunks(CHUNK_BYTES as usize).map(wanted).collect();
        let rounds = wanted.iter().map(|units| units.len().div_ceil(each)).max().filter(|&most| most <= MOST_ROUNDS)?;
        let mut piece = self.constant(ty, 0);
        for round in 0..rounds {
            let taken = |units: &Vec<(Value, u32)>| -> Vec<_> {
                units.iter().copied().cycle().skip(round * each).take(each).collect()
            };
            let taken: SmallVec<[_; 4]> = wanted.iter().map(taken).collect();
            let units = taken.iter().flatten();
            let filled = if unit == WORD_BYTES {
                self.pick(&units.map(|&(source, at)| Some((source, at as u16))).collect::<Vec<Pick>>(), ty)
            } else {
                let parts: Pieces = units.map(|&(source, at)| self.regroup(&[source], 4)[at as usize]).collect();
                self.regroup(&parts, ty.lanes)[0]
            };
            let index = |(at, pick): (usize, &BytePick)| {
                let (pick, units) = (pick.as_ref()?, &taken[at / CHUNK_BYTES as usize]);
                Some((units.iter().position(|&own| own == unit_of(pick))? as u32 * unit + pick.1 % unit) as u8)
            };
            let indices: Vec<u8> = picks.iter().enumerate().map(|each| index(each).unwrap_or(NO_BYTE)).collect();
            let moved = self.shuffle_bytes(filled, &indices);
            piece = self.binary(BinaryOp::Or, piece, moved);
        }
        Some((piece, rounds))
    }

    /// Makes the words within the sources' own chunks, if each word draws on one, and each chunk has room for its words.
    fn pack_then_move(&mut self, picks: &[BytePick], ty: Type) -> Option<Value> {
        let (mut sources, mut places) = (Vec::<(Value, Vec<u8>)>::new(), Vec::new());
        for word in picks.chunks(WORD_BYTES as usize) {
            let (source, chunk) = word[0].map(|(source, byte)| (source, byte / CHUNK_BYTES))?;
            let known = sources.iter().position(|&(known, _)| known == source).unwrap_or_else(|| {
                sources.push((source, vec![NO_BYTE; self.ty(source).bytes() as usize]));
                sources.len() - 1
            });
            let (indices, mut starts) = (&mut sources[known].1, (0..CHUNK_BYTES).step_by(WORD_BYTES as usize));
            let start =
                chunk * CHUNK_BYTES + starts.find(|at| indices[(chunk * CHUNK_BYTES + at) as usize] == NO_BYTE)?;
            for (index, pick) in indices[start as usize..].iter_mut().zip(word) {
                let Some((own, byte)) = *pick else { continue };
                *index = ((own, byte / CHUNK_BYTES) == (source, chunk)).then_some((byte % CHUNK_BYTES) as u8)?;
            }
            places.push((known, (start / WORD_BYTES) as u16));
        }
        let packed: Pieces = sources.iter().map(|(source, indices)| self.shuffle_bytes(*source, indices)).collect();
        Some(self.pick(&places.iter().map(|&(known, lane)| Some((packed[known], lane))).collect::<Vec<Pick>>(), ty))
    }

    fn shuffle_bytes(&mut self, source: Value, indices: &[u8]) -> Value {
        if indices.iter().enumerate().all(|(at, &index)| usize::from(index) == at % CHUNK_BYTES as usize) {
            return source;
        }
        let words: LaneBits = indices.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).into()).collect();
        let indices = self.function.constant_lanes(Scalar::I32, &words);
        self.pure(Op::Halves(HalfOp::ShuffleBytes), &[source, indices], self.ty(source))
    }
}
