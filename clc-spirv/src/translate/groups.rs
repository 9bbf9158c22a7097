//! What the work-items of a group or a sub-group do together.

use clc_ir::{Op as Ir, Scalar, Type, Value};
use spirv::{GroupOperation, Op, Scope};

use super::body::{Body, Operation};
use super::library::Sign::{self, Signed, Unsigned};
use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Operands};
use crate::linker::Argument;
use crate::types::{Class, width};

/// The last word of the function's name, for an instruction that reduces or scans.
fn combination(op: Op) -> Option<(&'static str, Sign)> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => ("add", Signed),
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => ("mul", Signed),
        GroupSMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformFMin => ("min", Signed),
        GroupSMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformFMax => ("max", Signed),
        GroupUMin | GroupNonUniformUMin => ("min", Unsigned),
        GroupUMax | GroupNonUniformUMax => ("max", Unsigned),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => ("and", Signed),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => ("or", Signed),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => ("xor", Signed),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => ("logical_and", Signed),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => ("logical_or", Signed),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => ("logical_xor", Signed),
        _ => return None,
    })
}

/// The function for an instruction of sub-groups alone, and how many values it takes before any numbers of lanes.
fn of_sub_groups(op: Op) -> Option<(&'static str, usize)> {
    Some(match op {
        Op::GroupNonUniformElect => ("sub_group_elect", 0),
        Op::GroupNonUniformAll => ("sub_group_non_uniform_all", 1),
        Op::GroupNonUniformAny => ("sub_group_non_uniform_any", 1),
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => ("sub_group_shuffle", 1),
        Op::GroupNonUniformBroadcastFirst => ("sub_group_broadcast_first", 1),
        Op::GroupNonUniformShuffleXor => ("sub_group_shuffle_xor", 1),
        Op::GroupNonUniformShuffleUp => ("sub_group_shuffle_up", 1),
        Op::GroupNonUniformShuffleDown => ("sub_group_shuffle_down", 1),
        Op::GroupNonUniformBallot => ("sub_group_ballot", 1),
        Op::GroupNonUniformInverseBallot => ("sub_group_inverse_ballot", 1),
        Op::GroupNonUniformBallotBitExtract => ("sub_group_ballot_bit_extract", 1),
        Op::GroupNonUniformBallotFindLSB => ("sub_group_ballot_find_lsb", 1),
        Op::GroupNonUniformBallotFindMSB => ("sub_group_ballot_find_msb", 1),
        _ => return None,
    })
}

impl<'u> Body<'_, 'u> {
    /// How the names of the functions for this scope start.
    pub fn group_kind(&mut self, scope: Id) -> Result<&'static str> {
        match self.known(scope)?.and_then(|scope| Scope::from_u32(scope as u32)) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => refuse!("the execution scope must be the constant Workgroup or Subgroup"),
        }
    }

    fn require_scope(&mut self, args: Operands<'u>, kind: &str) -> Result {
        require!(self.group_kind(args.word(0)?)? == kind, "it is supported only for the scope of a {kind}");
        Ok(())
    }

    pub fn group_operation(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        if let Some((name, sign)) = combination(o.op) {
            return self.combine(o, name, sign).map(Some);
        }
        if let Some((name, values)) = of_sub_groups(o.op) {
            self.require_scope(o.args, "sub_group")?;
            return self.exchange(o, name, o.args.after(1), values).map(Some);
        }
        Ok(Some(match o.op {
            Op::GroupAll | Op::GroupAny => {
                let name = [self.group_kind(o.args.word(0)?)?, if o.op == Op::GroupAll { "_all" } else { "_any" }];
                self.library_operation(o, &name.concat(), o.args.after(1), Signed)?
            }
            Op::GroupBroadcast if self.group_kind(o.args.word(0)?)? == "sub_group" => {
                self.exchange(o, "sub_group_broadcast", o.args.after(1), 1)?
            }
            Op::GroupBroadcast => {
                let ([id], _) = self.numbers(o.args.after(2), Class::Int)?;
                let id = self.out.resize(id, Scalar::I64, false);
                let id = Vec::from_iter(self.lanes(id).into_iter().map(|lane| self.plain(lane, Unsigned)));
                self.for_each_lane(o, "work_group_broadcast", o.args.word(1)?, Signed, &id)?
            }
            Op::GroupNonUniformAllEqual => {
                self.require_scope(o.args, "sub_group")?;
                let agree = self.for_each_lane(o, "sub_group_non_uniform_all_equal", o.args.word(1)?, Signed, &[])?;
                let lanes = self.lanes(agree);
                let all =
                    lanes[1..].iter().fold(lanes[0], |all, &lane| self.out.binary(clc_ir::BinaryOp::And, all, lane));
                self.truths(all)
            }
            Op::GroupNonUniformBallotBitCount => {
                self.require_scope(o.args, "sub_group")?;
                let forms = ["bit_count", "inclusive_scan", "exclusive_scan"];
                let Some(form) = forms.get(o.args.word(1)? as usize) else { refuse!("the operation is not supported") };
                self.exchange(o, &format!("sub_group_ballot_{form}"), o.args.after(2), 1)?
            }
            Op::GroupNonUniformRotateKHR => {
                self.require_scope(o.args, "sub_group")?;
                let (value, by) = (self.arg(o.args, 1)?, self.integer(o.args.word(2)?, Scalar::I32, true)?);
                let mut args = vec![self.argument(value, Signed)?, self.plain(by, Signed)];
                args.extend(self.counts(o.args.after(3))?);
                self.library_result(
                    if args.len() > 2 { "sub_group_clustered_rotate" } else { "sub_group_rotate" },
                    &args,
                    o.ty,
                )?
            }
            Op::SubgroupShuffleINTEL => self.exchange(o, "intel_sub_group_shuffle", o.args, 1)?,
            Op::SubgroupShuffleXorINTEL => self.exchange(o, "intel_sub_group_shuffle_xor", o.args, 1)?,
            Op::SubgroupShuffleUpINTEL => self.exchange(o, "intel_sub_group_shuffle_up", o.args, 2)?,
            Op::SubgroupShuffleDownINTEL => self.exchange(o, "intel_sub_group_shuffle_down", o.args, 2)?,
            Op::SubgroupBlockReadINTEL => {
                let (number, start) = (o.ty.number()?, self.arg(o.args, 0)?);
                start.ty.pointer()?;
                let ty = number.holder().element();
                let lanes = self.block_addresses(start.value, number.holder())?;
                let lanes = Vec::from_iter(lanes.into_iter().map(|address| self.out.load(ty, address, ty.bytes())));
                self.out.build(&lanes)
            }
            Op::SubgroupImageBlockReadINTEL => {
                let name = format!("intel_sub_group_block_read{}", width(o.ty.number()?.lanes));
                self.library_operation(o, &name, o.args, Signed)?
            }
            Op::GroupAsyncCopy => {
                self.require_scope(o.args, "work_group")?;
                self.library_operation(o, "async_work_group_strided_copy", o.args.after(1), Unsigned)?
            }
            _ => return Ok(None),
        }))
    }

    pub fn wait_for_copies(&mut self, words: Operands<'u>) -> Result {
        self.require_scope(words, "work_group")?;
        self.out.push(Ir::Barrier, &[], Type::VOID);
        Ok(())
    }

    /// Where this work-item's lanes of a block lie. The library has blocks of `uint` in global memory alone.
    fn block_addresses(&mut self, start: Value, ty: Type) -> Result<Vec<Value>> {
        let [own, stride] = ["get_sub_group_local_id", "get_max_sub_group_size"].map(|name| {
            let count = self.library_value(name, &[])?;
            let count = self.out.resize(count, Scalar::I64, false);
            Ok(self.out.binary_constant(clc_ir::BinaryOp::Mul, count, ty.scalar.bytes().into()))
        });
        let (first, stride) = (self.out.ptr_add(start, own?), stride?);
        Ok(std::iter::successors(Some(first), |&last| Some(self.out.ptr_add(last, stride)))
            .take(ty.lanes.into())
            .collect())
    }

    pub fn write_block(&mut self, words: Operands<'u>) -> Result {
        let (target, data) = (self.arg(words, 0)?, self.arg(words, words.0.len().max(2) - 1)?);
        let number = data.ty.number()?;
        if let Ok((space, _)) = target.ty.pointer() {
            require!(!space.is_read_only(), "constant memory cannot be written");
            let data = self.held(data.value);
            for (address, lane) in
                self.block_addresses(target.value, number.holder())?.into_iter().zip(self.lanes(data))
            {
                self.out.store(address, lane, number.holder().scalar.bytes());
            }
            return Ok(());
        }
        let corner = self.arg(words, 1)?;
        let args = [self.argument(target, Signed)?, self.argument(corner, Signed)?, self.argument(data, Unsigned)?];
        self.library_value(&format!("intel_sub_group_block_write{}", width(number.lanes)), &args).map(drop)
    }

    fn counts(&mut self, ids: Operands<'u>) -> Result<Vec<Argument>> {
        ids.0.iter().map(|&id| self.integer(id, Scalar::I32, false).map(|count| self.plain(count, Unsigned))).collect()
    }

    /// Takes so many values, and then numbers of lanes.
    fn exchange(&mut self, o: Operation<'u>, name: &str, ids: Operands<'u>, values: usize) -> Result<Value> {
        let mut args = self.arguments(Operands(&ids.0[..values.min(ids.0.len())]), Unsigned)?;
        args.extend(self.counts(ids.after(values))?);
        self.library_result(name, &args, o.ty)
    }

    fn combine(&mut self, o: Operation<'u>, operation: &str, sign: Sign) -> Result<Value> {
        let kind = self.group_kind(o.args.word(0)?)?;
        let start = if kind == "sub_group" { "sub_group_non_uniform" } else { kind };
        let name = match GroupOperation::from_u32(o.args.word(1)?) {
            Some(GroupOperation::Reduce) => format!("{start}_reduce_{operation}"),
            Some(GroupOperation::InclusiveScan) => format!("{start}_scan_inclusive_{operation}"),
            Some(GroupOperation::ExclusiveScan) => format!("{start}_scan_exclusive_{operation}"),
            Some(GroupOperation::ClusteredReduce) => format!("{kind}_clustered_reduce_{operation}"),
            _ => refuse!("the group operation is not supported"),
        };
        let cluster = self.counts(o.args.after(3))?;
        self.for_each_lane(o, &name, o.args.word(2)?, sign, &cluster)
    }

    /// The library has these for scalars, and a work-group's for no integer narrower than an `int`.
    fn for_each_lane(&mut self, o: Operation<'u>, name: &str, id: Id, sign: Sign, rest: &[Argument]) -> Result<Value> {
        let operand = self.operand(id)?;
        let (number, mut whole) = (operand.ty.number()?, self.argument(operand, sign)?);
        let is_widened = number.class == Class::Int && number.bits < 32 && name.starts_with("work_group");
        if is_widened {
            let value = self.out.resize(whole.value, Scalar::I32, sign == Signed);
            whole = self.plain(value, sign);
        }
        let mut results = Vec::new();
        for value in self.lanes(whole.value) {
            let mut result = self.library_value(name, &[&[Argument { value, lanes: 1, ..whole }], rest].concat())?;
            // The first work-item of an exclusive scan gets the wide type's limit, and is due the narrow one's.
            if is_widened && (name.ends_with("min") || name.ends_with("max")) {
                let narrow = format!("convert_{}{}_sat", if sign == Signed { "" } else { "u" }, number.element_name());
                result = self.library_value(&narrow, &[self.plain(result, sign)])?;
            }
            results.push(result);
        }
        let vector = self.out.build(&results);
        Ok(self.as_result(vector, o.ty))
    }
}
