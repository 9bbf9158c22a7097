//! Division by a constant must become cheaper operations that agree with Rust's.

use super::generate::Random;
use super::interpret::Machine;
use crate::passes::simplify;
use crate::{Module, Scalar, Type, parse_function};

fn check(scalar: Scalar, divisor: u64, mask: u64, dividends: &[u64]) {
    let ty = Type::new(scalar, 1);
    for op in ["udiv", "urem", "sdiv", "srem"] {
        let text = format!(
            "fn f -> {ty} {{\nb0(x: {ty}):\na: {ty} = and x, {mask}\nr: {ty} = {op} a, {divisor}\nreturn r\n}}"
        );
        let mut function = parse_function(&text).unwrap();
        simplify(&mut function);
        assert!(!function.to_string().contains(&op[1..]), "{function}");
        for &x in dividends {
            let (a, signed_a, signed_b) = (x & mask, scalar.sign_extend(x & mask), scalar.sign_extend(divisor));
            let expected = match op {
                "udiv" => a / divisor,
                "urem" => a % divisor,
                "sdiv" => signed_a.wrapping_div(signed_b) as u64,
                _ => signed_a.wrapping_rem(signed_b) as u64,
            };
            let found = Machine { module: &Module::default(), callees: &[], objects: Vec::new() }
                .call(&function, vec![vec![x]]);
            assert_eq!(found, Some(vec![expected & scalar.all_ones()]), "{op} of {a} by {divisor}:\n{function}");
        }
    }
}

#[test]
fn constant_divisors_are_exact() {
    let mut random = Random(1);
    for scalar in [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64] {
        let ones = scalar.all_ones();
        for round in 0..120 {
            let divisor = if round < 30 { round + 1 } else { random.bits(scalar).max(1) };
            let mask = if round % 3 == 0 { ones >> random.below(scalar.bits().into()) } else { ones };
            // A multiplier's error shows first just below the largest multiples of the divisor.
            let edges = [mask, ones / 2, ones / 2 + 1].into_iter().flat_map(|top| {
                let multiple = top - top % divisor;
                [top, multiple, multiple.wrapping_sub(1), multiple.wrapping_neg(), 1u64.wrapping_sub(multiple)]
            });
            let dividends: Vec<u64> = edges.chain((0..8).map(|_| random.bits(scalar))).map(|x| x & ones).collect();
            check(scalar, divisor, mask, &dividends);
        }
    }
}
