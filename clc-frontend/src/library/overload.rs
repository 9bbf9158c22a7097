//! Overload resolution by clang's rules: the winner converts no argument worse than any rival does, and one better.

use clc_ir::{AccessQualifier, AddressSpace};
use smallvec::SmallVec;

use super::caller::Caller;
use super::catalogue::{Family, Overload};
use super::ty::{Element, Pointer, Ty};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    NoOverload,
    Ambiguous,
}

/// How far an argument is from a parameter, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Promotion,
    Conversion,
    Splat,
    FromVoidPointer,
    DropsQualifiers,
    IncompatiblePointer,
}

struct Candidate {
    overload: Overload,
    ranks: SmallVec<[Rank; 8]>,
}

impl Candidate {
    fn new(overload: Overload, args: &[Ty]) -> Option<Self> {
        let params = Some(overload.params()).filter(|params| params.len() == args.len())?;
        let ranks = params.zip(args).map(|(param, &arg)| rank(arg, param)).collect::<Option<_>>()?;
        Some(Self { overload, ranks })
    }

    /// A conversion that C warns about loses to any that it does not, whatever the other arguments say.
    fn flaw(&self) -> Option<Rank> {
        self.ranks.iter().copied().filter(|&rank| rank >= Rank::DropsQualifiers).max()
    }

    fn beats(&self, rival: &Self) -> bool {
        if self.flaw() != rival.flaw() {
            return self.flaw() < rival.flaw();
        }
        self.ranks != rival.ranks && self.ranks.iter().zip(&rival.ranks).all(|(ours, theirs)| ours <= theirs)
    }
}

/// In the library, an ambiguous call goes to the type that the usual arithmetic conversions would give.
pub fn choose(family: &Family, args: &[Ty], caller: Caller) -> Result<Overload, Mismatch> {
    // Vectors never convert, and a splat loses to the scalar overload, so other widths cannot win.
    let is_argument_width = |lanes| lanes == 1 || args.iter().any(|arg| arg.lanes == lanes);
    let is_argument_element = |element| args.iter().any(|arg| arg.element == element);
    let mut likely = family.overloads_where(is_argument_element, is_argument_width);
    if let Some(exact) =
        likely.find(|overload| overload.since() <= caller.language && overload.params().eq(args.iter().copied()))
    {
        return Ok(exact);
    }

    // The later types must make no call of 1.2 ambiguous.
    let is_generic = args.iter().any(|arg| arg.pointer.is_some_and(|target| target.space == AddressSpace::Generic));
    let is_rival = |overload: &Overload| {
        let takes_half = overload.params().any(|param| param.element == Element::Half && param.pointer.is_none());
        overload.since() <= caller.language
            && (overload.space != AddressSpace::Generic || is_generic)
            && (!takes_half || is_argument_element(Element::Half))
    };
    let viable = |overloads: &mut dyn Iterator<Item = Overload>| -> Vec<_> {
        overloads.filter(is_rival).filter_map(|overload| Candidate::new(overload, args)).collect()
    };
    let mut candidates = viable(&mut family.overloads_where(|_| true, is_argument_width));
    if candidates.is_empty() {
        candidates = viable(&mut family.overloads());
    }
    let best = candidates.iter().reduce(|best, next| if next.beats(best) { next } else { best });
    let best = best.ok_or(Mismatch::NoOverload)?;
    if candidates.iter().all(|rival| rival.overload == best.overload || best.beats(rival)) {
        return Ok(best.overload);
    }
    let unbeaten = candidates.iter().filter(|candidate| !candidates.iter().any(|rival| rival.beats(candidate)));
    let widest = unbeaten.map(|candidate| candidate.overload).filter(|overload| is_argument_element(overload.element));
    widest.max_by_key(|overload| overload.element.rank()).filter(|_| caller.is_library).ok_or(Mismatch::Ambiguous)
}

fn rank(arg: Ty, param: Ty) -> Option<Rank> {
    use Element::*;
    let is_number = |element: Element| element.is_integer() || element.is_float() || element == Bool;
    match (arg.pointer, param.pointer) {
        (Some(from), Some(to)) => return pointer_rank(arg, from, param, to),
        (None, None) => {}
        _ => return None,
    }
    match (arg.element, param.element) {
        _ if arg == param => Some(Rank::Exact),
        _ if arg.lanes > 1 => None,
        (Image(own, AccessQualifier::ReadWrite), Image(kind, _)) if own == kind => Some(Rank::Exact),
        (from, Event | Sampler) if from.is_integer() => Some(Rank::Conversion),
        (from, to) if !is_number(from) || !is_number(to) => None,
        _ if param.lanes > 1 => Some(Rank::Splat),
        (Bool | Char | UChar | Short | UShort, Int) | (Half, Float) | (Float, Double) => Some(Rank::Promotion),
        _ => Some(Rank::Conversion),
    }
}

fn pointer_rank(arg: Ty, from: Pointer, param: Ty, to: Pointer) -> Option<Rank> {
    let drops_qualifiers = (from.is_const && !to.is_const) || (from.is_volatile && !to.is_volatile);
    let is_widened =
        from.space != to.space && to.space == AddressSpace::Generic && from.space != AddressSpace::Constant;
    (from.space == to.space || is_widened).then_some(match (arg.element, arg.lanes) {
        (Element::Void, _) => Rank::FromVoidPointer,
        target if target != (param.element, param.lanes) => Rank::IncompatiblePointer,
        _ if drops_qualifiers => Rank::DropsQualifiers,
        _ if is_widened => Rank::Promotion,
        _ => Rank::Exact,
    })
}
