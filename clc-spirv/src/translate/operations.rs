//! Hands each instruction that does not end a block to the code for its subject.

use clc_ir::{Position, Value};
use spirv::Op;

use super::body::{Body, Operation};
use crate::error::{Result, refuse};
use crate::instruction::{Id, Operands};
use crate::support::InstructionSet;
use crate::types::Shape;
use crate::unit::Definition;

const DEBUG_LINE: u32 = 103;

impl<'u> Body<'_, 'u> {
    pub fn instruction(&mut self, op: Op, words: Operands<'u>) -> Result {
        match op {
            Op::Nop | Op::SelectionMerge | Op::LoopControlINTEL | Op::LifetimeStart | Op::LifetimeStop => {}
            // A phi got its value at the start of its block.
            Op::Phi | Op::AssumeTrueKHR => {}
            Op::Line => {
                let [file, line, column] = words.first()?;
                self.locate(file, line, column)?;
            }
            Op::NoLine => self.out.position = Position::NONE,
            Op::Store | Op::CopyMemory | Op::CopyMemorySized => self.write(op, words)?,
            Op::AtomicStore | Op::AtomicFlagClear => self.atomic_store(op, words)?,
            Op::MemoryBarrier => self.fence(words)?,
            Op::ControlBarrier => self.barrier(words)?,
            Op::GroupWaitEvents => self.wait_for_copies(words)?,
            Op::SubgroupBlockWriteINTEL | Op::SubgroupImageBlockWriteINTEL => self.write_block(words)?,
            Op::ImageWrite => self.write_image(words)?,
            Op::Bitcast | Op::UConvert if self.gives_or_takes_wide(words) => self.wide_conversion(op, words)?,
            Op::SampledImage => {
                let pair = [self.arg(words, 2)?, self.arg(words, 3)?];
                self.sampled.insert(words.word(1)?, pair);
            }
            Op::ExtInst if self.unit.instruction_set(words.word(2)?)? != InstructionSet::OpenCl => self.note(words)?,
            _ => {
                let unsupported = |_| crate::Error("it is not supported, or its result has no type".into());
                let (ty, id) = words.first().and_then(|[ty, id]| Ok((self.unit.ty(ty)?, id))).map_err(unsupported)?;
                let value = self.operation(Operation { op, ty, id, args: words.after(2) })?;
                if !matches!(ty.shape, Shape::Void) {
                    self.define(id, value, ty)?;
                }
            }
        }
        Ok(())
    }

    fn operation(&mut self, o: Operation<'u>) -> Result<Value> {
        match o.op {
            Op::FunctionCall => return self.call(o),
            Op::ExtInst => return self.extended(o),
            Op::Variable => return self.local_variable(o),
            Op::Load => return self.read(o),
            _ => {}
        }
        for subject in [Self::calculation, Self::atomic, Self::group_operation, Self::image_operation] {
            if let Some(value) = subject(self, o)? {
                return Ok(value);
            }
        }
        refuse!("it is not supported")
    }

    /// An operation that a constant can be made of. It has no effect, and makes no block.
    pub fn calculation(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        for subject in
            [Self::integer_operation, Self::address, Self::composite, Self::float_operation, Self::conversion]
        {
            if let Some(value) = subject(self, o)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Of debugging information, only the lines are used.
    fn note(&mut self, words: Operands<'u>) -> Result {
        let unit = self.unit;
        if let &[_, _, set, DEBUG_LINE, source, line, _, column, ..] = words.0
            && unit.instruction_set(set)? == InstructionSet::ShaderDebugInfo
        {
            let file = match unit.definitions.get(&source) {
                Some(&Definition::Source(file)) => file,
                // `llvm-spirv` gives the file's name in the place of its `DebugSource`.
                Some(Definition::Text(_)) => source,
                _ => return Ok(()),
            };
            self.locate(file, unit.scalar(line)? as u32, unit.scalar(column)? as u32)?;
        }
        Ok(())
    }

    fn locate(&mut self, name: Id, line: u32, column: u32) -> Result {
        if !self.files.contains_key(&name) {
            let text = self.unit.text(name)?;
            self.steps.take(text.len() / 256)?;
            let file = self.linker()?.0.file(text);
            self.files.insert(name, file);
        }
        self.out.position = Position { file: self.files[&name], line, column: column.try_into().unwrap_or(0) };
        Ok(())
    }
}
