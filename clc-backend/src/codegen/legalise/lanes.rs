//! Splits the operations that move lanes or bits between lanes.

use clc_ir::BinaryOp::*;
use clc_ir::{CastOp, Comparison, Flags, Op, Scalar, Type, Value};

use super::shuffle::{Pick, Picks};
use super::splitter::{Held, SourceLane, Splitter, Upper, is_narrow, legal_scalar};
use super::writer::{LaneBits, Pieces};

/// Above this many pieces, indexing memory beats permuting each piece.
const MOST_PERMUTED_PIECES: usize = 16;

impl Splitter<'_> {
    pub fn splat(&mut self, result: Value, scalar: Value) -> Held {
        let ty = self.source.ty(result);
        if ty.scalar == Scalar::Bool {
            let lanes = self.mask_widths.preferred(result);
            return Held::mask(self.splat_mask(scalar, ty.with_scalar(lanes)), lanes);
        }
        let (number, lanes) = (self.scalar(scalar), self.piece_type(ty).lanes);
        Held::with_upper(
            Pieces::from_elem(self.out.splat(number, lanes), (ty.lanes / lanes).into()),
            self.upper_of(scalar),
        )
    }

    /// One `Bool` as the masks for a value of type `data`.
    pub fn splat_mask(&mut self, condition: Value, data: Type) -> Pieces {
        let piece = self.piece_type(data);
        let mask = if piece.is_vector() {
            let number = self.mask_numbers(condition, Scalar::int(piece.scalar.bits()), u64::MAX)[0];
            let numbers = Pieces::from_slice(&[self.out.splat(number, piece.lanes)]);
            self.hold_numbers(numbers, Scalar::Bool, Upper::Any).pieces[0]
        } else {
            self.mask(condition, Scalar::I32)[0]
        };
        Pieces::from_elem(mask, (data.lanes / piece.lanes).into())
    }

    pub fn extract(&mut self, vector: Value, lane: u16) -> Held {
        let pieces = self.numbers(vector);
        let lanes = self.out.ty(pieces[0]).lanes;
        let number = self.out.extract(pieces[usize::from(lane / lanes)], lane % lanes);
        self.hold_numbers(Pieces::from_slice(&[number]), self.source.ty(vector).scalar, self.upper_of(vector))
    }

    pub fn insert(&mut self, vector: Value, lane: u16, scalar: Value) -> Held {
        let (mut pieces, number) = (self.numbers(vector), self.scalar(scalar));
        let lanes = self.out.ty(pieces[0]).lanes;
        let piece = &mut pieces[usize::from(lane / lanes)];
        *piece = self.out.insert(*piece, lane % lanes, number);
        self.hold_numbers(pieces, self.source.ty(vector).scalar, Upper::Any)
    }

    /// Where each lane of a `Build` or a `Shuffle` comes from.
    fn source_lanes(&self, value: Value) -> Option<Vec<SourceLane>> {
        let inst = &self.source[value];
        let lanes_of = |part: Value| (0..self.source.ty(part).lanes).map(move |lane| Some((part, lane)));
        match inst.op {
            Op::Build => Some(inst.args.iter().flat_map(|&part| lanes_of(part)).collect()),
            Op::Shuffle(list) => {
                let count = u64::from(self.source.ty(inst.args[0]).lanes);
                let lane = |&lane: &u64| {
                    (lane < 2 * count).then(|| (inst.args[(lane / count) as usize], (lane % count) as u16))
                };
                Some(self.source.lanes(list).iter().map(lane).collect())
            }
            _ => None,
        }
    }

    /// Makes the pieces of a vector of `scalar` from lanes of source values, whose own pieces `pieces_of` gives.
    fn collect_lanes(
        &mut self,
        lanes: &[SourceLane],
        scalar: Scalar,
        pieces_of: fn(&mut Self, Value) -> Pieces,
    ) -> Pieces {
        let piece = self.piece_type(Type::new(scalar, lanes.len() as u16));
        let mut last: Option<(Value, Pieces)> = None;
        let mut picks: Vec<Pick> = Vec::with_capacity(lanes.len());
        for lane in lanes {
            // The lanes of an undefined mask are still 0 or -1.
            picks.push(lane.filter(|&(value, _)| self.source[value].op != Op::Undef || scalar == Scalar::Bool).map(
                |(value, lane)| {
                    last.take_if(|(known, _)| *known != value);
                    let (_, pieces) = last.get_or_insert_with(|| (value, pieces_of(self, value)));
                    let lanes = self.out.ty(pieces[0]).lanes;
                    (pieces[usize::from(lane / lanes)], lane % lanes)
                },
            ));
        }
        picks.chunks(piece.lanes.into()).map(|picks| self.out.pick(picks, piece)).collect()
    }

    pub fn rearrange(&mut self, value: Value) -> Held {
        let inst = &self.source[value];
        let lanes = self.source_lanes(value).unwrap_or_default();
        if let Some(held) = self.pick_from_words(&lanes, inst.ty).or_else(|| self.move_whole_masks(value, &lanes)) {
            return held;
        }
        let first = self.upper_of(inst.args[0]);
        let is_shared = lanes.iter().all(Option::is_some) && inst.args.iter().all(|&arg| self.upper_of(arg) == first);
        let mut pieces = self.collect_lanes(&lanes, inst.ty.scalar, Self::numbers);
        if inst.ty.scalar == Scalar::Bool && lanes.contains(&None) {
            // A free lane of a mask must still be 0 or -1.
            pieces.iter_mut().for_each(|piece| *piece = self.out.binary_constant(AShr, *piece, 31));
        }
        self.hold_numbers(pieces, inst.ty.scalar, if is_shared { first } else { Upper::Any })
    }

    /// A mask that is made of other masks' pieces, as a row's is, need not go by way of numbers.
    fn move_whole_masks(&mut self, result: Value, lanes: &[SourceLane]) -> Option<Held> {
        let ty = Some(self.source.ty(result)).filter(|ty| ty.scalar == Scalar::Bool && ty.is_vector())?;
        let data = self.mask_widths.preferred(result);
        let count = self.piece_type(ty.with_scalar(data)).lanes;
        let whole = |picks: &[SourceLane]| {
            let (value, first) = picks[0]?;
            let is_piece =
                self.piece_type(self.source.ty(value).with_scalar(data)).lanes == count && first % count == 0;
            (is_piece && picks.iter().zip(first..).all(|(&pick, lane)| pick == Some((value, lane))))
                .then_some((value, usize::from(first / count)))
        };
        let parts: Vec<(Value, usize)> = lanes.chunks(count.into()).map(whole).collect::<Option<_>>()?;
        Some(Held::mask(parts.into_iter().map(|(value, at)| self.mask(value, data)[at]).collect(), data))
    }

    /// Takes narrow lanes that all lie at one place in their words with a shift, as for one channel of pixels.
    pub fn pick_from_words(&mut self, lanes: &[SourceLane], ty: Type) -> Option<Held> {
        if !is_narrow(ty.scalar) {
            return None;
        }
        let per_word = (4 / ty.scalar.bytes()) as u16;
        let place = lanes[0]?.1 % per_word;
        let word = |lane: &SourceLane| {
            lane.filter(|(value, lane)| lane % per_word == place && self.packed.contains_key(value))
                .map(|(value, lane)| Some((value, lane / per_word)))
        };
        let words: Vec<SourceLane> = lanes.iter().map(word).collect::<Option<_>>()?;
        let words = self.collect_lanes(&words, Scalar::I32, |splitter, value| splitter.packed[&value].clone());
        let count = u64::from(place) * u64::from(ty.scalar.bits());
        let pieces = words.iter().map(|&word| self.out.binary_constant(LShr, word, count)).collect();
        Some(Held::with_upper(pieces, if place + 1 == per_word { Upper::Zeros } else { Upper::Any }))
    }

    /// The lanes of a value, followed back through the instructions that only moved them.
    pub fn original_lanes(&self, value: Value) -> Vec<SourceLane> {
        let Some(mut lanes) = self.source_lanes(value) else {
            return (0..self.source.ty(value).lanes).map(|lane| Some((value, lane))).collect();
        };
        for &part in self.source[value].args.iter().filter(|&&part| self.source[part].op == Op::Build) {
            let inner = self.source_lanes(part).unwrap_or_default();
            for lane in &mut lanes {
                if let Some((_, index)) = lane.filter(|&(from, _)| from == part) {
                    *lane = inner[usize::from(index)];
                }
            }
        }
        lanes
    }

    /// Whether a narrow vector interleaves whole values, a word of them at a time, so that it packs without shuffles.
    pub fn packs_cheaply(&self, value: Value) -> bool {
        let ty = self.source.ty(value);
        let per_word = (4 / ty.scalar.bytes()) as usize;
        self.packed.contains_key(&value)
            || (ty.bytes().is_multiple_of(16)
                && matches!(self.source[value].op, Op::Shuffle(_))
                && self
                    .original_lanes(value)
                    .chunks(per_word)
                    .all(|word| word.iter().all(|lane| lane.map(|(_, at)| at) == word[0].map(|(_, at)| at))))
    }

    /// A narrow vector, of whole words, as `I32` lanes.
    pub fn pack(&mut self, value: Value) -> Pieces {
        if let Some(words) = self.packed.get(&value) {
            return words.clone();
        }
        let scalar = self.source.ty(value).scalar;
        self.pack_lanes(&self.original_lanes(value), scalar, (4 / scalar.bytes()) as usize)
    }

    fn pack_lanes(&mut self, lanes: &[SourceLane], scalar: Scalar, per_word: usize) -> Pieces {
        let mut words = Pieces::new();
        for place in 0..per_word {
            let column: Vec<SourceLane> = lanes.iter().copied().skip(place).step_by(per_word).collect();
            let is_clean = place + 1 == per_word
                || column.iter().all(|lane| lane.is_some_and(|(value, _)| self.upper_of(value) == Upper::Zeros));
            for (at, field) in self.collect_lanes(&column, scalar, Self::numbers).into_iter().enumerate() {
                let field = if is_clean { field } else { self.extend_piece(field, scalar, false) };
                let field = self.out.binary_constant(Shl, field, place as u64 * u64::from(scalar.bits()));
                if place == 0 {
                    words.push(field);
                } else {
                    words[at] = self.out.binary(Or, words[at], field);
                }
            }
        }
        words
    }

    pub fn bitcast(&mut self, result: Value, a: Value) -> Held {
        let (from, ty) = (self.source.ty(a), self.source.ty(result));
        if from.lanes == ty.lanes {
            let to = legal_scalar(ty.scalar);
            return Held::with_upper(
                self.numbers(a).iter().map(|&piece| self.out.bitcast(piece, to)).collect(),
                self.upper_of(a),
            );
        }
        // Everything goes by way of 32-bit words. Where the size is not whole words, they hold 16 bits each.
        let word_bytes = if ty.bytes().is_multiple_of(4) { 4 } else { 2 };
        let words = match from.scalar.bytes() {
            bytes if bytes == word_bytes => {
                self.numbers(a).iter().map(|&piece| self.out.bitcast(piece, Scalar::I32)).collect()
            }
            8 => self.longs_to_words(a),
            _ if word_bytes == 4 => self.pack(a),
            _ => self.pack_lanes(&self.original_lanes(a), from.scalar, 2),
        };
        let piece = self.piece_type(ty);
        match ty.scalar.bytes() {
            bytes if bytes == word_bytes => {
                words.iter().map(|&word| self.out.bitcast(word, piece.scalar)).collect::<Pieces>().into()
            }
            8 => self.words_to_longs(&words, piece).into(),
            bytes => {
                if word_bytes == 4 {
                    self.packed.insert(result, words.clone());
                }
                self.unpack(&words, ty, (word_bytes / bytes) as u16).into()
            }
        }
    }

    fn longs_to_words(&mut self, a: Value) -> Pieces {
        let mut words = Pieces::new();
        for piece in self.numbers(a) {
            if self.out.ty(piece).is_vector() {
                words.push(self.out.bitcast(piece, Scalar::I32));
            } else {
                let long = self.out.bitcast(piece, Scalar::I64);
                for count in [0, 32] {
                    let shifted = self.out.binary_constant(LShr, long, count);
                    words.push(self.out.cast(CastOp::Truncate, shifted, Scalar::I32));
                }
            }
        }
        self.out.regroup(&words, self.out.piece_lanes(Scalar::I32, 2 * self.source.ty(a).lanes))
    }

    fn words_to_longs(&mut self, words: &[Value], piece: Type) -> Pieces {
        if piece.is_vector() {
            return self
                .out
                .regroup(words, 2 * piece.lanes)
                .iter()
                .map(|&words| self.out.bitcast(words, piece.scalar))
                .collect();
        }
        let words = self.out.regroup(words, 1);
        let long = |pair: &[Value]| {
            let [low, high] = [pair[0], pair[1]].map(|word| self.out.cast(CastOp::ZeroExtend, word, Scalar::I64));
            let high = self.out.binary_constant(Shl, high, 32);
            let long = self.out.binary(Or, low, high);
            self.out.bitcast(long, piece.scalar)
        };
        words.chunks(2).map(long).collect()
    }

    fn unpack(&mut self, words: &[Value], ty: Type, per_word: u16) -> Pieces {
        let (piece, word_lanes) = (self.piece_type(ty), self.out.ty(words[0]).lanes);
        let mut pieces = Pieces::new();
        for first in (0..ty.lanes).step_by(piece.lanes.into()) {
            let lanes = first..first + piece.lanes;
            let picks: Picks = lanes
                .clone()
                .map(|lane| lane / per_word)
                .map(|word| Some((words[usize::from(word / word_lanes)], word % word_lanes)))
                .collect();
            let counts: LaneBits = lanes.map(|lane| u64::from(lane % per_word) * u64::from(ty.scalar.bits())).collect();
            let repeated = self.out.pick(&picks, piece);
            pieces.push(if piece.is_vector() && !self.out.has(Op::Binary(LShr), piece) {
                // A multiplication can shift each lane to the top.
                let top = u64::from(32 - ty.scalar.bits());
                let raise = self
                    .out
                    .function
                    .constant_lanes(Scalar::I32, &counts.iter().map(|count| top - count).collect::<LaneBits>());
                let raised = self.out.binary(Shl, repeated, raise);
                self.out.binary_constant(LShr, raised, top)
            } else {
                let counts = self.out.function.constant_lanes(Scalar::I32, &counts);
                self.out.binary(LShr, repeated, counts)
            });
        }
        pieces
    }

    pub fn permute(&mut self, vector: Value, indices: Value, ty: Type) -> Held {
        let (table, piece) = (self.numbers(vector), self.piece_type(ty));
        let (table_piece, table_lanes) = (self.out.ty(table[0]), self.source.ty(vector).lanes);
        let in_registers = piece.is_vector()
            && table_piece.is_vector()
            && table_piece.lanes <= piece.lanes
            && table.len() <= MOST_PERMUTED_PIECES
            && self.out.has(Op::Permute, piece);
        let index_lanes = if in_registers { Scalar::int(piece.scalar.bits()) } else { Scalar::I32 };
        let indices = self.extended(indices, Upper::Zeros);
        let indices = match (self.out.ty(indices[0]).scalar, index_lanes) {
            (Scalar::I32, Scalar::I64) => self.out.cast_pieces(CastOp::ZeroExtend, &indices, index_lanes),
            (Scalar::I64, Scalar::I32) => self.out.cast_pieces(CastOp::Truncate, &indices, index_lanes),
            _ => indices,
        };
        let pieces = if in_registers {
            let repeated: Pieces = table
                .iter()
                .cycle()
                .take(table.len() * usize::from(piece.lanes / table_piece.lanes))
                .copied()
                .collect();
            let table = self.out.regroup(&repeated, piece.lanes);
            indices.iter().map(|&indices| self.permute_registers(&table, indices)).collect()
        } else {
            let scratch = self.out.scratch(piece.scalar.bytes() * u32::from(table_lanes));
            self.out.store_pieces(piece.scalar, scratch, &table, Flags::NONE);
            let indices: Pieces =
                indices.iter().map(|&index| self.out.binary_constant(And, index, u64::from(table_lanes - 1))).collect();
            let mut lanes = Pieces::new();
            for index in self.out.regroup(&indices, 1) {
                let address = self.out.indexed(scratch, index, piece.scalar.bytes());
                lanes.push(self.out.load(piece.element(), piece.scalar, false, address, Flags::NONE));
            }
            self.out.regroup(&lanes, piece.lanes)
        };
        self.hold_numbers(pieces, ty.scalar, self.upper_of(vector))
    }

    fn permute_registers(&mut self, table: &[Value], indices: Value) -> Value {
        let ty = self.out.ty(table[0]);
        if table.len() == 1 || (table.len() == 2 && self.out.has_with(Op::Permute, ty, ty.with_lanes(2 * ty.lanes))) {
            return self.out.pure(Op::Permute, &[table, &[indices]].concat(), ty);
        }
        let (low, high) = table.split_at(table.len() / 2);
        let bit = self.out.binary_constant(And, indices, low.len() as u64 * u64::from(ty.lanes));
        let is_low = self.out.compare_constant(Comparison::Eq, bit, 0);
        let [low, high] = [low, high].map(|half| self.permute_registers(half, indices));
        self.out.select(is_low, low, high)
    }
}
