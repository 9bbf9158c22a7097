//! `ferrocl build`: the compiler without a host program.

use std::io::{Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use clc_backend::KernelCode;
use clc_frontend::{CompileOptions, Outcome, Program, ProgramKind, SourceFile};
use clc_ir::Module;
use clc_spirv::{Il, Specialisations};

use crate::{Result, style};

const USAGE: &str = "ferrocl build <FILE> [OPTIONS] [BUILD OPTIONS]...";
const DETAILS: &str = "\
Build options are those of clBuildProgram, such as -D, -I, -w, -Werror and -cl-fast-relaxed-math.
FERROCL_BACKEND and FERROCL_CHECK apply as they do to a program.

Examples:
  ferrocl build kernel.cl -D SIZE=64 -I include -Werror
  ferrocl build kernel.cl --emit report --group 16,16
  ferrocl build kernel.cl --emit asm --kernel blur";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = DETAILS)]
pub struct Options {
    #[command(flatten)]
    output: Output,
    /// OpenCL C source or a SPIR-V module, or - for standard input, among any build options
    #[arg(value_name = "FILE", allow_hyphen_values = true, required = true)]
    words: Vec<String>,
}

#[derive(Parser)]
#[command(name = "ferrocl build", no_binary_name = true, override_usage = USAGE, after_help = DETAILS)]
struct Output {
    /// Print a stage of the build
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    /// Only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The work-group size to make code for [default: the required size, or the driver's choice]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_group)]
    group: Option<[u64; 3]>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    /// The source, with directives carried out and macros expanded
    Preprocessed,
    /// The optimised, vectorised intermediate representation
    Ir,
    /// The machine code
    Asm,
    /// The vector width and the back end that were chosen and why, and the lines that need gathers
    Report,
}

fn parse_group(text: &str) -> std::result::Result<[u64; 3], &'static str> {
    let sizes: Option<Vec<u64>> = text.split(',').map(|size| size.parse().ok().filter(|&size| size > 0)).collect();
    let sizes = sizes.filter(|sizes| sizes.len() <= 3).ok_or("expected one to three sizes above 0")?;
    Ok([0, 1, 2].map(|dimension| sizes.get(dimension).copied().unwrap_or(1)))
}

pub fn run(Options { mut output, words }: Options) -> Result<ExitCode> {
    let Words { ours, build_options, files } = Words::sort(words);
    output.update_from(ours);
    let [file] =
        <[String; 1]>::try_from(files).map_err(|files| format!("name one source file, not {}", files.len()))?;
    let options = CompileOptions::from_words(build_options)
        .and_then(|parsed| parsed.for_device(ferrocl::settings().version))
        .map_err(|error| {
            let log = error.to_string();
            log.trim_start_matches("error: ").trim_end().to_owned()
        })?;
    let text = read(&file).map_err(|error| format!("cannot read {file}: {error}"))?;
    let source = SourceFile { name: if file == "-" { "<stdin>" } else { &file }, text: &text };
    if Il::is_module(&text) {
        if output.emit == Some(Stage::Preprocessed) {
            return Err("a SPIR-V module is not preprocessed".into());
        }
        let il = Arc::new(Il::new(&text).map_err(|error| format!("{file}: {error}"))?);
        let built = clc_frontend::from_il(&il, &Specialisations::new(), &options, ProgramKind::Executable);
        logged(built).map_or(Ok(ExitCode::FAILURE), |program| generate(&program, &output))
    } else if output.emit == Some(Stage::Preprocessed) {
        let Some(text) = logged(clc_frontend::preprocessed_text(source, &options)) else {
            return Ok(ExitCode::FAILURE);
        };
        print(&text).map(|()| ExitCode::SUCCESS)
    } else {
        let Some(program) = logged(clc_frontend::build(source, &options)) else { return Ok(ExitCode::FAILURE) };
        generate(&program, &output)
    }
}

/// Clap leaves alone every word from the first that it does not know, so they are sorted here.
#[derive(Default)]
struct Words {
    ours: Vec<String>,
    build_options: Vec<String>,
    files: Vec<String>,
}

impl Words {
    fn sort(words: Vec<String>) -> Self {
        let (mut sorted, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let (list, has_value) = match word.as_str() {
                "-D" | "-I" | "-U" | "-include" | "-isystem" => (&mut sorted.build_options, true),
                long if long.starts_with("--") => (&mut sorted.ours, !long.contains('=')),
                short if short.starts_with('-') && short != "-" => (&mut sorted.build_options, false),
                _ => (&mut sorted.files, false),
            };
            list.push(word);
            list.extend(words.by_ref().take(has_value.into()));
        }
        sorted
    }
}

fn read(file: &str) -> std::io::Result<Vec<u8>> {
    // Far past the compiler's own limit, which then gives the error; it keeps an endless file from filling memory.
    const MOST_BYTES: u64 = 1 << 29;
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(file)?) };
    let mut text = Vec::new();
    input.take(MOST_BYTES).read_to_end(&mut text).map(|_| text)
}

/// The output often goes to a file, where `print!` would panic on a full disk.
fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout();
    let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    Ok(written.map_err(|error| format!("cannot write the output: {error}"))?)
}

fn logged<T>(outcome: Outcome<T>) -> Option<T> {
    print_log(&outcome.log);
    outcome.product
}

fn print_log(log: &str) {
    for line in log.lines() {
        // Excerpts of the source are indented or begin with their line number.
        let is_excerpt =
            line.split_once('|').is_some_and(|(margin, _)| margin.trim().bytes().all(|b| b.is_ascii_digit()));
        if is_excerpt {
            eprintln!("{line}");
        } else {
            let line = line.replacen("error:", &style::bad("error:"), 1);
            anstream::eprintln!("{}", line.replacen("warning:", &style::doubtful("warning:"), 1));
        }
    }
}

/// Checks each kernel against the device's limits, as `clBuildProgram` does, and prints the stage asked for.
/// The build fails only if no kernel is left.
fn generate(program: &Program, output: &Output) -> Result<ExitCode> {
    let kernels = program.module().into_iter().flat_map(|module| &module.kernels);
    let deferred = program.deferred().into_iter().flat_map(|deferred| deferred.kernel_names());
    let names = Vec::from_iter(kernels.map(|kernel| kernel.symbol.as_deref().unwrap_or(&kernel.name)).chain(deferred));
    if let Some(wanted) = output.kernel.as_deref().filter(|wanted| !names.contains(wanted)) {
        return Err(format!("there is no kernel `{wanted}`; the program has: {}", names.join(", ")).into());
    }
    let is_wanted = |index: usize| output.kernel.as_deref().is_none_or(|wanted| wanted == names[index]);
    let mut accepted = Vec::new();
    if let Some(deferred) = program.deferred() {
        for index in (0..names.len()).filter(|&index| is_wanted(index)) {
            match logged(deferred.kernel(index)) {
                Some(module) => accepted.extend(generate_kernels(&Arc::new(module), |_| true, output)?),
                None => accepted.push(false),
            }
        }
    } else {
        accepted = generate_kernels(program.module().ok_or("the build gave no executable")?, is_wanted, output)?;
    }
    Ok(if accepted.is_empty() || accepted.contains(&true) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Says of each kernel that is wanted whether it is within the limits.
fn generate_kernels(module: &Arc<Module>, is_wanted: impl Fn(usize) -> bool, output: &Output) -> Result<Vec<bool>> {
    let mut accepted = Vec::new();
    let codes = KernelCode::of_module(module, ferrocl::settings().code).into_iter().enumerate();
    for (index, code) in codes.filter(|&(index, _)| is_wanted(index)) {
        accepted.push(code.is_ok());
        let code = code.inspect_err(|error| print_log(&ferrocl::refusal_line(&module.kernels[index].name, &error.0)));
        let (Ok(code), Some(stage)) = (code, output.emit) else { continue };
        let explained = code.explain(group_size(&code, output.group)?).map_err(|error| error.0)?;
        let text = match stage {
            Stage::Ir => explained.ir,
            Stage::Asm => explained.machine_code,
            Stage::Report | Stage::Preprocessed => explained.report,
        };
        print(&format!("{}\n\n", text.trim_end()))?;
    }
    Ok(accepted)
}

fn group_size(code: &KernelCode, given: Option<[u64; 3]>) -> Result<[u64; 3]> {
    const TYPICAL_LAUNCH: [u64; 3] = [1 << 20, 1, 1];
    let (name, most) = (&code.kernel().name, code.resources().max_group_size as u64);
    let required = code.kernel().required_group_size.map(|size| size.map(u64::from));
    match (given, required) {
        (Some(given), Some(required)) if given != required => {
            Err(format!("`{name}` requires groups of {required:?}").into())
        }
        (Some(given), _) if given.iter().fold(1, |items: u64, &size| items.saturating_mul(size)) > most => {
            Err(format!("a group of `{name}` has at most {most} work-items").into())
        }
        _ => Ok(given.or(required).unwrap_or_else(|| code.choose_group_size(TYPICAL_LAUNCH))),
    }
}
