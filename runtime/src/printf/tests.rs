use std::ffi::{CStr, CString};

use clc_ir::{AddressSpace, Scalar, Type};

use super::Printer;

fn print(format: &str, arguments: &[(Type, &[u64])]) -> (String, i32) {
    let constants = CString::new(format).unwrap();
    let mut cells = vec![constants.as_ptr() as u64];
    cells.extend(arguments.iter().flat_map(|(_, lanes)| lanes.iter()));
    let types: Vec<Type> = arguments.iter().map(|&(ty, _)| ty).collect();
    let printer = Printer::default();
    let status = printer.print(&types, &cells, constants.as_bytes_with_nul());
    let text = String::from_utf8(printer.unwritten.into_inner().unwrap()).unwrap();
    (text, status)
}

/// What the C library makes of a format that takes one `long` or one `double`.
fn by_libc(format: &str, ty: Type, bits: u64) -> String {
    let (format, mut text) = (CString::new(format).unwrap(), [0u8; 512]);
    let (to, room) = (text.as_mut_ptr().cast(), text.len());
    // SAFETY: the buffer's size is given, and the callers' formats take one argument of the type that is passed.
    unsafe {
        if ty == Type::F64 {
            libc::snprintf(to, room, format.as_ptr(), f64::from_bits(bits));
        } else {
            libc::snprintf(to, room, format.as_ptr(), bits);
        }
    }
    CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned()
}

#[test]
fn agrees_with_the_c_library() {
    let integers = [0, 1, 8, 255, 0x8000, -1, -129, i64::MIN, 1 << 40].map(|value| value as u64);
    let floats = [0.0, -0.0, 0.5, 1.5, 2.5, -9.9999996, 1e-5, 1e-4, 123_456.789, 1e6, 1e300, 5e-324, f64::INFINITY];
    let groups = [
        (Type::I64, &["d", "hhi", "ld", "lo", "hu", "x", "lX"][..], &integers[..]),
        (Type::F64, &["f", "F", "e", "E", "g", "G", "a", "A"], &floats.map(f64::to_bits)),
    ];
    for (ty, letters, values) in groups {
        for flags in ["", "-", "+", " ", "#", "0", "+0#", "-0 +"] {
            for field in ["", "12", ".0", ".1", "9.4", ".17"] {
                for (letter, &bits) in letters.iter().flat_map(|letter| values.iter().map(move |bits| (letter, bits))) {
                    let format = format!("[%{flags}{field}{letter}]");
                    assert_eq!(
                        print(&format, &[(ty, &[bits])]),
                        (by_libc(&format, ty, bits), 0),
                        "{format} of {bits:#x}"
                    );
                }
            }
        }
    }
}

#[test]
fn separates_lanes_with_commas() {
    let halves = [0.5f32, -2.0].map(|value| value.to_bits().into());
    let arguments: [(Type, &[u64]); 3] =
        [(Type::I8.with_lanes(3), &[0xf9, 7, 0]), (Type::F32.with_lanes(2), &halves), (Type::I32, &[65])];
    assert_eq!(print("%3v3hhd|%.1v2hlf|%-2c|%%", &arguments), (" -7,  7,  0|0.5,-2.0|A |%".to_owned(), 0));
}

#[test]
fn survives_bad_formats_and_pointers() {
    let pointer = Type::new(Scalar::Ptr(AddressSpace::Global), 1);
    let outside = c"from a buffer";
    assert_eq!(print("%.6s", &[(pointer, &[outside.as_ptr() as u64])]), ("from a".to_owned(), 0));
    assert_eq!(print("%s %s", &[(pointer, &[0]), (Type::I32, &[8])]), ("(null) (invalid)".to_owned(), -1));
    assert_eq!(
        print("%n %v5d %99999999999999999999d %f %d %", &[(Type::I32, &[3])]),
        ("%n %v5d %99999999999999999999d 3.000000 %d %".to_owned(), -1)
    );
    assert_eq!(print("%*d|", &[(Type::I32, &[-3i32 as u32 as u64]), (Type::I32, &[1])]), ("1  |".to_owned(), 0));
}
