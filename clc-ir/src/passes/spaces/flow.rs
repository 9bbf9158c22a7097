//! The spaces that each generic pointer of a function may lead to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{AddressSpace, CastOp, FuncId, Function, Op, SecondaryMap, Terminator, Type, Value};

/// Which pointers count as generic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generic {
    Declared,
    /// For where units disagree on whether a pointer that names no space is private.
    PrivateToo,
}

impl Generic {
    pub(super) fn has(self, ty: Type) -> bool {
        ty.space() == Some(AddressSpace::Generic)
            || (self == Self::PrivateToo && ty.space() == Some(AddressSpace::Private))
    }
}

/// A bit for each space, one for those of whatever lies in memory, and then one for those of each generic parameter.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Set(u64);

const SPACES: [AddressSpace; 3] = [AddressSpace::Global, AddressSpace::Local, AddressSpace::Private];
const FIRST_PARAMETER: usize = 4;

impl Set {
    pub const GLOBAL: Self = Self(1);
    pub const ANY: Self = Self(7);
    const STORED: Self = Self(8);

    pub fn of(space: AddressSpace) -> Self {
        Self(1 << SPACES.iter().position(|&own| own == space).unwrap_or(0))
    }

    fn of_parameter(number: usize) -> Self {
        1u64.checked_shl((FIRST_PARAMETER + number) as u32).map_or(Self::ANY, Self)
    }

    fn parameters(self) -> impl Iterator<Item = usize> {
        let rest = self.0 >> FIRST_PARAMETER;
        (0..(u64::BITS - rest.leading_zeros()) as usize).filter(move |number| rest >> number & 1 == 1)
    }

    fn without_parameters(self) -> Self {
        Self(self.0 & ((1 << FIRST_PARAMETER) - 1))
    }

    /// As spaces alone.
    pub fn given(self, params: &[Self], stored: Self) -> Self {
        let own = Self(self.0 & Self::ANY.0) | if self.0 & Self::STORED.0 == 0 { Self(0) } else { stored };
        self.parameters().fold(own, |all, number| all | params.get(number).copied().unwrap_or(Self::ANY))
    }

    pub fn spaces(self) -> impl Iterator<Item = AddressSpace> {
        SPACES.into_iter().filter(move |&space| self.0 & Self::of(space).0 != 0)
    }

    /// What holds such a pointer. One that is only ever null has no space.
    pub fn ty(self) -> Type {
        match self.0.count_ones() {
            0 | 1 => Type::ptr(self.spaces().next().unwrap_or(AddressSpace::Global)),
            _ => Type::I64,
        }
    }
}

impl std::ops::BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) struct Flow {
    /// Of each generic pointer, and of what each of `variables` holds.
    pub sets: SecondaryMap<Value, Set>,
    /// The addresses of the slots that only ever hold one generic pointer, and that nothing else leads to.
    pub variables: FxHashSet<Value>,
    pub returns: Set,
    /// Of the pointers that go into memory or become numbers.
    pub escapes: Set,
}

impl Flow {
    pub fn of(function: &Function, callees: &FxHashMap<FuncId, Self>, which: Generic, tags_numbers: bool) -> Self {
        let is_generic = |ty| which.has(ty);
        let order = function.reverse_postorder();
        let variables = pointer_variables(function, &order, which);
        let (mut sets, mut escapes) = (SecondaryMap::<Value, Set>::new(), Set::default());
        let (mut steps, mut escaping, mut returned) = (Vec::new(), Vec::new(), Vec::new());
        let generic = |value: &&Value| is_generic(function.ty(**value));
        for (number, &param) in function.params().iter().filter(generic).enumerate() {
            sets[param] = Set::of_parameter(number);
        }
        for (value, inst) in function.values.iter().filter(|(_, inst)| is_generic(inst.ty)) {
            match inst.op {
                Op::Const(1..) => sets[value] = Set::GLOBAL,
                Op::SlotAddress(_) => sets[value] = Set::of(AddressSpace::Private),
                _ => {}
            }
        }
        for data in order.iter().map(|&block| &function[block]) {
            for &value in &data.insts {
                let inst = &function[value];
                match (inst.op, &inst.args[..]) {
                    (Op::Call(callee), args) => {
                        let (callee, args) = (&callees[&callee], Vec::from_iter(args.iter().filter(generic)));
                        sets[value] = callee.returns.without_parameters();
                        steps.extend(callee.returns.parameters().map(|number| (*args[number], value)));
                        escapes = escapes | callee.escapes.without_parameters();
                        escaping.extend(callee.escapes.parameters().map(|number| *args[number]));
                    }
                    (Op::Store(_), &[address, stored]) if variables.contains(&address) => steps.push((stored, address)),
                    (Op::Store(_), &[_, stored]) => escaping.push(stored),
                    (Op::Cast(_), &[pointer]) if tags_numbers && !inst.ty.scalar.is_ptr() => {
                        match function.ty(pointer).space() {
                            _ if generic(&&pointer) => escaping.push(pointer),
                            space => escapes = space.map_or(escapes, |space| escapes | Set::of(space)),
                        }
                    }
                    _ if !is_generic(inst.ty) => {}
                    (Op::Load(_), &[address]) if variables.contains(&address) => steps.push((address, value)),
                    (Op::Cast(CastOp::ToSpace), _) => sets[value] = Set::of(AddressSpace::Private),
                    (Op::Cast(_), &[from]) if generic(&&from) => steps.push((from, value)),
                    (Op::PtrAdd | Op::Select, args) => {
                        steps.extend(args.iter().filter(generic).map(|&arg| (arg, value)))
                    }
                    (Op::Cast(_), &[from]) if let Some(space) = function.ty(from).space() => {
                        sets[value] = if function[from].op == Op::Const(0) { Set::default() } else { Set::of(space) };
                    }
                    _ => sets[value] = Set::STORED,
                }
            }
            for edge in data.terminator.edges() {
                let pairs = edge.args.iter().zip(&function[edge.block].params);
                steps.extend(pairs.filter(|(arg, _)| generic(arg)).map(|(&arg, &param)| (arg, param)));
            }
            if let Terminator::Return(Some(value)) = data.terminator {
                returned.push(value);
            }
        }
        propagate(&mut sets, steps);
        let union =
            |values: Vec<Value>| values.iter().filter(generic).fold(Set::default(), |all, &value| all | sets[value]);
        Self { returns: union(returned), escapes: escapes | union(escaping), sets, variables }
    }
}

/// A set only grows, so each step is taken a few times at most.
fn propagate(sets: &mut SecondaryMap<Value, Set>, mut steps: Vec<(Value, Value)>) {
    let mut onward = FxHashMap::<Value, Vec<Value>>::default();
    steps.iter().for_each(|&(from, to)| onward.entry(from).or_default().push(to));
    steps.reverse();
    while let Some((from, to)) = steps.pop() {
        let grown = sets[to] | sets[from];
        if std::mem::replace(&mut sets[to], grown) != grown {
            steps.extend(onward.get(&to).into_iter().flatten().map(|&next| (to, next)));
        }
    }
}

fn pointer_variables(function: &Function, order: &[crate::Block], which: Generic) -> FxHashSet<Value> {
    let slots = function.slots.iter().filter(|(_, data)| data.bytes == 8);
    let mut variables: FxHashSet<Value> = slots.filter_map(|(slot, _)| function.slot_address(slot)).collect();
    for data in order.iter().map(|&block| &function[block]) {
        let others = data.insts.iter().map(|&value| &function[value]).flat_map(|inst| match inst.op {
            Op::Load(_) if which.has(inst.ty) => &[],
            Op::Store(_) if which.has(function.ty(inst.args[1])) => &inst.args[1..],
            // A debugger only looks.
            Op::HostCall(_) => &[],
            _ => &inst.args[..],
        });
        others.copied().chain(data.terminator.operands()).for_each(|value| _ = variables.remove(&value));
    }
    variables
}
