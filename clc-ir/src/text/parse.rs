//! Reads the text form, a line at a time. A function is read twice: first for its names, then for its code.

use rustc_hash::FxHashMap;

use super::line::{Line, Result};
use super::names::{FLAGS, OPS, QUERIES};
use crate::{
    Access, AddressSpace, Args, Block, Edge, Flags, Function, Global, HostCall, Inline, Inst, Module, Op, Query,
    Relocation, Scalar, Terminator, Type, Unroll, Value,
};

fn lane_bits(token: &str, scalar: Scalar) -> Option<u64> {
    match (token.strip_prefix("0x"), scalar) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (None, Scalar::F32) => token.parse::<f32>().ok().map(|number| number.to_bits().into()),
        (None, Scalar::F64) => token.parse().ok().map(f64::to_bits),
        (None, _) => token.parse::<i128>().ok().map(|number| number as u64),
    }
}

struct FunctionParser<'t> {
    function: Function,
    values: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
}

impl<'t> FunctionParser<'t> {
    fn parse(mut heading: Line<'t>, body: &[Line<'t>]) -> Result<Function> {
        let name = heading.next();
        let result = if heading.eat("->") { heading.ty()? } else { Type::VOID };
        let mut function = Function::new(name, &[], result);
        if heading.eat("inline") {
            function.inline = Inline::Always;
        } else if heading.eat("noinline") {
            function.inline = Inline::Never;
        }
        heading.expect("{")?;
        let mut parser = Self { function, values: FxHashMap::default(), blocks: FxHashMap::default() };
        let (slots, code) = body.split_at(body.iter().position(Line::is_label).unwrap_or(body.len()));
        slots.iter().try_for_each(|line| parser.slot(line.clone()))?;
        code.iter().try_for_each(|line| parser.declare(line.clone()))?;
        let mut block = parser.function.entry;
        for line in code {
            if line.is_label() {
                block = parser.blocks[line.peek()];
            } else {
                parser.statement(block, line.clone())?;
            }
        }
        Ok(parser.function)
    }

    fn name(&mut self, line: &Line, name: &'t str, value: Value) -> Result<()> {
        match self.values.insert(name, value) {
            Some(_) => Err(format!("line {}: `{name}` is defined twice", line.number)),
            None => Ok(()),
        }
    }

    fn slot(&mut self, mut line: Line<'t>) -> Result<()> {
        let name = line.next();
        line.expect(":")?;
        let (bytes, align) = line.size_and_alignment()?;
        let address = self.function.add_slot(bytes, align, None);
        self.name(&line, name, address)
    }

    fn declare(&mut self, mut line: Line<'t>) -> Result<()> {
        if !line.is_label() {
            let Some((name, ty)) = line.definition()? else { return Ok(()) };
            let value = self.function.values.push(Inst::new(Op::Param, &[], ty));
            return self.name(&line, name, value);
        }
        let block = if self.blocks.is_empty() { self.function.entry } else { self.function.add_block() };
        line.read("a new label", |name| self.blocks.insert(name, block).is_none().then_some(()))?;
        if line.eat("(") {
            while !line.eat(")") {
                let name = line.next();
                line.expect(":")?;
                let param = self.function.add_param(block, line.ty()?);
                self.name(&line, name, param)?;
                line.eat(",");
            }
        }
        self.function[block].cold = line.eat("cold");
        if line.eat("unroll") {
            self.function[block].unroll = line.read("a count", |token| match token {
                "never" => Some(Unroll::Never),
                "fully" => Some(Unroll::Fully),
                "leftover" => Some(Unroll::Leftover),
                _ => token.parse().ok().map(Unroll::By),
            })?;
        }
        line.expect(":")
    }

    fn operand(&mut self, line: &mut Line<'t>, implied: Type) -> Result<Value> {
        if let Some(&value) = self.values.get(line.peek()) {
            line.next();
            return Ok(value);
        }
        // The type follows the literal, and says how to read it.
        let mut literal = line.clone();
        if line.next() == "[" {
            line.lanes(|token| (!token.is_empty()).then_some(0))?;
        }
        let ty = if line.eat(":") { line.ty()? } else { implied };
        if literal.eat("[") {
            let lanes = literal.lanes(|token| lane_bits(token, ty.scalar))?;
            if lanes.len() != usize::from(ty.lanes) {
                return Err(format!("line {}: {} lanes do not make a {ty}", line.number, lanes.len()));
            }
            Ok(self.function.constant_lanes(ty.scalar, &lanes))
        } else if literal.eat("undef") {
            Ok(self.function.undef(ty))
        } else if let Ok(global) = literal.clone().entity("g") {
            Ok(self.function.intern(Op::GlobalAddress(global), ty))
        } else {
            let bits = literal.read("a value", |token| lane_bits(token, ty.scalar).filter(|_| ty != Type::VOID))?;
            Ok(self.function.constant(ty, bits))
        }
    }

    fn edge(&mut self, line: &mut Line<'t>) -> Result<Edge> {
        let block = line.read("a label", |name| self.blocks.get(name).copied())?;
        let mut args = Args::new();
        if line.eat("(") {
            while !line.eat(")") {
                let ty = self.function[block].params.get(args.len()).map_or(Type::VOID, |&to| self.function.ty(to));
                args.push(self.operand(line, ty)?);
                line.eat(",");
            }
        }
        Ok(Edge { block, args })
    }

    fn op(&mut self, line: &mut Line<'t>) -> Result<Op> {
        let mut start = line.clone();
        Ok(match line.next() {
            "extract" => Op::Extract(line.number()?),
            "insert" => Op::Insert(line.number()?),
            "shuffle" => {
                line.expect("[")?;
                let lanes = line.lanes(|token| if token == "_" { Some(u64::MAX) } else { token.parse().ok() })?;
                Op::Shuffle(self.function.intern_lanes(&lanes))
            }
            "load" => Op::Load(Access { align: line.number()? }),
            "store" => Op::Store(Access { align: line.number()? }),
            "masked_load" => Op::MaskedLoad(Access { align: line.number()? }),
            "masked_store" => Op::MaskedStore(Access { align: line.number()? }),
            "copy" => Op::Copy { bytes: line.number()?, align: line.number()? },
            "zero" => Op::Zero { bytes: line.number()?, align: line.number()? },
            "element" => Op::Element { shift: line.number()? },
            "gather" => Op::Gather { scale: line.number()? },
            "scatter" => Op::Scatter { scale: line.number()? },
            "call" => Op::Call(line.entity("f")?),
            "host_call" => Op::HostCall(line.entity("host")?),
            "limit" => Op::Query(Query::Limit(line.number()?)),
            "load_carried" => Op::LoadCarried(line.number()?),
            "store_carried" => Op::StoreCarried(line.number()?),
            name => match QUERIES.iter().find(|entry| entry.0 == name) {
                Some((_, query)) => Op::Query(query(line.number()?)),
                None => start.read("an operation", |_| OPS.iter().find(|entry| entry.0 == name))?.1,
            },
        })
    }

    fn terminator(&mut self, line: &mut Line<'t>) -> Result<Option<Terminator>> {
        Ok(Some(if line.eat("jump") {
            Terminator::Jump(self.edge(line)?)
        } else if line.eat("branch") {
            let condition = self.operand(line, Type::BOOL)?;
            line.expect(",")?;
            let first = self.edge(line)?;
            line.expect(",")?;
            Terminator::Branch(condition, [first, self.edge(line)?])
        } else if line.eat("return") {
            let result = self.function.result;
            Terminator::Return(if line.rest.is_empty() { None } else { Some(self.operand(line, result)?) })
        } else if line.eat("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn statement(&mut self, block: Block, mut line: Line<'t>) -> Result<()> {
        let value = match line.definition()? {
            Some((name, _)) => self.values[name],
            None => match self.terminator(&mut line)? {
                Some(terminator) => {
                    self.function[block].terminator = terminator;
                    return line.end();
                }
                None => self.function.values.push(Inst::new(Op::Param, &[], Type::VOID)),
            },
        };
        let mut inst = Inst::new(self.op(&mut line)?, &[], self.function.ty(value));
        inst.flags = FLAGS.iter().filter(|entry| line.eat(entry.0)).fold(Flags::NONE, |all, entry| all | entry.1);
        while !line.rest.is_empty() {
            inst.args.push(self.operand(&mut line, inst.ty)?);
            line.eat(",");
        }
        self.function[value] = inst;
        self.function[block].insts.push(value);
        Ok(())
    }
}

fn parse_global(mut line: Line) -> Result<Global> {
    line.next();
    let space = line.ty()?.space().unwrap_or(AddressSpace::Constant);
    let name = line.next().to_owned();
    let (bytes, align) = line.size_and_alignment()?;
    let mut global = Global {
        name,
        space,
        declared_private: false,
        host_access: None,
        is_built_in: false,
        bytes,
        align,
        contents: Vec::new(),
        relocations: Vec::new(),
    };
    if line.eat("=") {
        while !matches!(line.peek(), "" | ",") {
            global.contents.extend(line.read("bytes in hexadecimal", |token| {
                let bytes = (0..token.len()).step_by(2).map(|at| u8::from_str_radix(token.get(at..at + 2)?, 16).ok());
                bytes.collect::<Option<Vec<u8>>>()
            })?);
        }
    }
    while line.eat(",") {
        global.relocations.push(Relocation {
            offset: line.number()?,
            target: line.entity("g")?,
            addend: line.number()?,
        });
    }
    line.end().map(|()| global)
}

/// Reads globals, host calls and functions. The text form has no kernel declarations and no source positions.
pub fn parse_module(text: &str) -> Result<Module> {
    let lines = text.lines().zip(1..).map(|(line, number)| {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        Line { number, rest: code.trim() }
    });
    let mut lines = lines.filter(|line| !line.rest.is_empty());
    let mut module = Module::default();
    while let Some(mut line) = lines.next() {
        if line.eat("global") {
            module.globals.push(parse_global(line)?);
        } else if line.eat("printf") {
            line.next();
            let arguments = std::iter::from_fn(|| (!line.rest.is_empty()).then(|| line.ty())).collect::<Result<_>>()?;
            module.host_calls.push(HostCall::Printf { arguments });
        } else if line.eat("fault") {
            module.host_calls.push(HostCall::Fault);
        } else {
            line.expect("fn")?;
            let body: Vec<Line> = lines.by_ref().take_while(|line| line.rest != "}").collect();
            module.functions.push(FunctionParser::parse(line, &body)?);
        }
    }
    Ok(module)
}

/// Reads a module and gives its first function.
pub fn parse_function(text: &str) -> Result<Function> {
    let first = parse_module(text)?.functions.into_iter().next();
    first.map(|(_, function)| function).ok_or_else(|| "the text has no function".to_owned())
}
