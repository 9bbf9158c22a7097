//! Integer dot products, and operations on fields of bits.

use super::items::{Item, ROWS, check};
use super::*;

const PRELUDE: &str = "#define A ((uint)x * 0x9e3779b9u)\n#define B ((uint)i * 0x85ebca6bu)\n";

fn a(item: &Item) -> u32 {
    (item.x as u32).wrapping_mul(0x9e37_79b9)
}

fn b(item: &Item) -> u32 {
    (item.i as u32).wrapping_mul(0x85eb_ca6b)
}

fn dot(item: &Item, signed: [bool; 2]) -> i64 {
    let widen = |byte: u8, is_signed| if is_signed { i64::from(byte as i8) } else { byte.into() };
    let pairs = a(item).to_le_bytes().into_iter().zip(b(item).to_le_bytes());
    pairs.map(|(a, b)| widen(a, signed[0]) * widen(b, signed[1])).sum()
}

#[test]
fn dot_products_take_each_sign_and_saturate() {
    everywhere(|| {
        check(
            PRELUDE,
            &ROWS,
            &[
                ("r = dot(as_uchar4(A), as_uchar4(B));", &|it| dot(it, [false, false])),
                ("r = dot(as_char4(A), as_char4(B));", &|it| dot(it, [true, true])),
                ("r = dot(as_char4(A), as_uchar4(B));", &|it| dot(it, [true, false])),
                ("r = dot_4x8packed_us_int(A, B);", &|it| dot(it, [false, true])),
                ("r = dot_acc_sat(as_char4(A), as_char4(B), INT_MIN + 99);", &|it| {
                    i64::from(i32::MIN) + (dot(it, [true, true]) + 99).max(0)
                }),
                ("r = dot_acc_sat_4x8packed_uu_uint(A, B, UINT_MAX - 60000);", &|it| {
                    i64::from(u32::MAX) + (dot(it, [false, false]) - 60000).min(0)
                }),
            ],
        );
    });
}

#[test]
fn fields_may_be_empty_or_whole() {
    everywhere(|| {
        let mask = |it: &Item| (1_i64 << (it.i % 33)) - 1;
        let offset = |it: &Item| it.x % (33 - it.i as i64 % 33);
        let field = |it: &Item| i64::from(a(it)) >> offset(it) & mask(it);
        check(
            &format!("{PRELUDE}#define FIELD x % (33 - i % 33), i % 33\n"),
            &ROWS,
            &[
                ("r = bitfield_extract_unsigned(A, FIELD);", &field),
                ("r = bitfield_extract_signed(A, FIELD);", &|it| field(it) - 2 * (field(it) & !(mask(it) >> 1))),
                ("r = bitfield_insert(A, B, FIELD);", &|it| {
                    i64::from(a(it)) & !(mask(it) << offset(it)) | (i64::from(b(it)) & mask(it)) << offset(it)
                }),
                ("r = bitfield_extract_signed((char2)(x), 2, 4).y;", &|it| i64::from((it.x << 2) as i8 >> 4)),
                ("r = bit_reverse((ulong)A);", &|it| u64::from(a(it)).reverse_bits() as i64),
                ("r = bit_reverse((uchar3)(x)).z;", &|it| (it.x as u8).reverse_bits().into()),
                ("r = ctz((ushort)(x << 11));", &|it| ((it.x << 11) as u16).trailing_zeros().into()),
            ],
        );
    });
}
