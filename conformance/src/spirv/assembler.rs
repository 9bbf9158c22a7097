//! Enough of the usual text form of SPIR-V for tests to need no other program. It checks nothing, so it can make damaged
//! modules, and it panics on a word that it does not know.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::LazyLock;

use spirv::*;

const VERSION: u32 = 0x1_0400;
/// No number of the specification is higher.
const NUMBERS: u32 = 7000;

type Names = HashMap<String, u32>;

fn names<T: Debug>(from_number: fn(u32) -> Option<T>) -> impl Iterator<Item = (String, u32)> {
    (0..NUMBERS).filter_map(move |number| Some((format!("{:?}", from_number(number)?), number)))
}

static OPS: LazyLock<Names> = LazyLock::new(|| names(Op::from_u32).collect());

/// By the start of an instruction's name: the words that its operands may be.
static WORDS: LazyLock<Vec<(&str, Names)>> = LazyLock::new(|| {
    let decorations = names(BuiltIn::from_u32).chain(names(LinkageType::from_u32));
    let decorations =
        decorations.chain(names(FunctionParameterAttribute::from_u32)).chain(names(FPRoundingMode::from_u32));
    let masks = [("None", 0), ("Volatile", 1), ("Aligned", 2)].map(|(name, bits)| (name.to_owned(), bits));
    vec![
        ("Capability", names(Capability::from_u32).collect()),
        ("MemoryModel", names(AddressingModel::from_u32).chain(names(MemoryModel::from_u32)).collect()),
        ("EntryPoint", names(ExecutionModel::from_u32).collect()),
        ("ExecutionMode", names(ExecutionMode::from_u32).collect()),
        ("Decorate", decorations.chain(names(Decoration::from_u32)).collect()),
        ("ExtInst", names(OpenclStd100Op::from_u32).collect()),
        ("SpecConstantOp", OPS.clone()),
        ("Group", names(GroupOperation::from_u32).collect()),
        ("", names(StorageClass::from_u32).chain(masks).collect()),
    ]
});

/// A number is of the type of its constant, and otherwise has 32 bits.
pub fn assemble(text: &str) -> Vec<u8> {
    let (mut words, mut ids, mut widths) = (vec![MAGIC_NUMBER, VERSION, 0, 0, 0], HashMap::new(), HashMap::new());
    for line in text.lines().filter_map(|line| line.split(';').next()).filter(|line| !line.trim().is_empty()) {
        let mut tokens = Vec::from_iter(line.split_whitespace());
        if tokens.get(1) == Some(&"=") {
            let result = tokens.drain(..2).next().expect("a result");
            let has_type =
                !["OpType", "OpLabel", "OpString", "OpExtInstImport"].iter().any(|op| tokens[0].starts_with(op));
            tokens.insert(1 + usize::from(has_type), result);
        }
        let (name, start) = (tokens[0].trim_start_matches("Op"), words.len());
        if let ["OpTypeInt" | "OpTypeFloat", id, bits, ..] = tokens[..] {
            widths.insert(id, (name == "TypeFloat", bits.parse().expect("a width")));
        }
        words.push(*OPS.get(name).unwrap_or_else(|| panic!("no such instruction: {line}")));
        let (is_float, bits): (bool, u32) =
            if name.ends_with("Constant") { widths.get(tokens[1]).copied().unwrap_or_default() } else { (false, 32) };
        for &token in &tokens[1..] {
            if token.starts_with('%') {
                let next = ids.len() as u32 + 1;
                words.push(*ids.entry(token).or_insert(next));
            } else if token.starts_with('"') {
                let bytes = [token.trim_matches('"').as_bytes(), &[0; 4]].concat();
                words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            } else if let Some(number) = number(token, is_float, bits) {
                words.extend([number as u32, (number >> 32) as u32].iter().take(bits.div_ceil(32) as usize));
            } else {
                let (_, known) = WORDS.iter().find(|(prefix, _)| name.starts_with(prefix)).expect("the last suits any");
                words.push(*known.get(token).unwrap_or_else(|| panic!("no such operand as {token}: {line}")));
            }
        }
        words[start] |= ((words.len() - start) as u32) << 16;
    }
    words[3] = ids.len() as u32 + 1;
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn number(token: &str, is_float: bool, bits: u32) -> Option<u64> {
    Some(match (is_float, bits) {
        (true, 16) => half::f16::from_f32(token.parse().ok()?).to_bits().into(),
        (true, 32) => token.parse::<f32>().ok()?.to_bits().into(),
        (true, _) => token.parse::<f64>().ok()?.to_bits(),
        _ if let Some(digits) = token.strip_prefix("0x") => u64::from_str_radix(digits, 16).ok()?,
        _ => token.parse::<i64>().ok()? as u64,
    })
}
