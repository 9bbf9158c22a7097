//! Loads of local memory whose lanes are nearly consecutive, as at a tile's clamped edge: each register's lanes are picked
//! from a window around its first.

use clc_ir::{BinaryOp, CastOp, Comparison, Op, Type, UnaryOp, Value};

use super::address::Indexed;
use super::widener::Widener;

impl Widener<'_, '_, '_> {
    /// `at` is anchored, and counts elements of `ty`. `far` loads lanes that lie further apart.
    pub(super) fn load_nearby(
        &mut self,
        ty: Type,
        at: Indexed,
        far: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let lanes = self.lanes.columns.min((self.unit.program.target.register_bits / 32) as u16);
        let firsts = (0..self.width()).step_by(lanes.into());
        let start = |first: u16| {
            let index = self.out.extract(at.indices, first);
            self.out.binary_constant(BinaryOp::Sub, index, (lanes / 2).into())
        };
        let starts: Vec<Value> = firsts.clone().map(start).collect();
        let spread: Vec<Value> = starts.iter().map(|&start| self.out.splat(start, lanes)).collect();
        let spread = self.out.build(&spread);
        let picks = self.out.binary(BinaryOp::Sub, at.indices, spread);
        let mut is_near = self.out.compare_constant(Comparison::ULt, picks, (2 * lanes).into());
        if let Some(mask) = self.mask {
            let inactive = self.out.unary(UnaryOp::Not, mask);
            is_near = self.out.binary(BinaryOp::Or, is_near, inactive);
        }
        let all_near = self.all(is_near);

        // A window holds an active lane's element, so it lies within the scratch memory's margins.
        let near = |this: &mut Self| {
            let window = |(first, &start): (u16, &Value)| {
                let mut address = this.element(at.base, start, at.scale.into());
                if let Some(mask) = this.mask {
                    let own = this.slice(mask, first, lanes);
                    let any = this.any(own);
                    let harmless = this.out.cast(CastOp::Bitcast, this.site.frame.scratch, this.out.ty(address));
                    address = this.out.select(any, address, harmless);
                }
                let (whole, picks) =
                    (this.out.load(ty.with_lanes(2 * lanes), address, 1), this.slice(picks, first, lanes));
                this.out.push(Op::Permute, &[whole, picks], ty.with_lanes(lanes))
            };
            let parts: Vec<Value> = firsts.zip(&starts).map(window).collect();
            vec![this.out.build(&parts)]
        };
        self.either(all_near, true, near, far)
    }
}
