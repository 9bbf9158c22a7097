//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::fmt;
use std::path::{PathBuf, is_separator};

use crate::extensions::Language;

/// Why an option string was refused. The caller picks the `CL_INVALID_*_OPTIONS` code, and this is the build log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionError(String);

impl fmt::Display for OptionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "error: {}", self.0)
    }
}

impl std::error::Error for OptionError {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    #[default]
    Shown,
    Hidden,
    AsErrors,
}

/// The options that still matter after preprocessing. Those that others imply are set too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeOptions {
    pub single_precision_constant: bool,
    pub denorms_are_zero: bool,
    pub opt_disable: bool,
    pub mad_enable: bool,
    pub no_signed_zeros: bool,
    pub unsafe_math: bool,
    pub finite_math_only: bool,
    pub fast_relaxed_math: bool,
    pub kernel_arg_info: bool,
    /// `-g`
    pub debug: bool,
    pub uniform_groups: bool,
    pub language: Language,
}

const LANGUAGE_SHIFT: u32 = 11;

impl CodeOptions {
    pub(crate) fn is_debugged(self) -> bool {
        self.debug && self.opt_disable
    }

    /// In the order of their bits in a program binary.
    fn flags(&mut self) -> [&mut bool; 11] {
        [
            &mut self.single_precision_constant,
            &mut self.denorms_are_zero,
            &mut self.opt_disable,
            &mut self.mad_enable,
            &mut self.no_signed_zeros,
            &mut self.unsafe_math,
            &mut self.finite_math_only,
            &mut self.fast_relaxed_math,
            &mut self.kernel_arg_info,
            &mut self.debug,
            &mut self.uniform_groups,
        ]
    }

    pub(crate) fn bits(mut self) -> u32 {
        self.flags().into_iter().enumerate().map(|(bit, flag)| u32::from(*flag) << bit).sum::<u32>()
            | (self.language as u32) << LANGUAGE_SHIFT
    }

    pub(crate) fn from_bits(bits: u32) -> Self {
        let language = match bits >> LANGUAGE_SHIFT {
            0 => Language::Original,
            1 => Language::Extended,
            _ => Language::Modern,
        };
        let mut options = Self { language, ..Self::default() };
        for (bit, flag) in options.flags().into_iter().enumerate() {
            *flag = bits >> bit & 1 != 0;
        }
        options
    }

    /// Takes one of the options that both the compiler and the linker know.
    fn accept_math(&mut self, word: &str) -> bool {
        match word {
            "-cl-denorms-are-zero" => self.denorms_are_zero = true,
            // The specification spells it both ways.
            "-cl-no-signed-zeros" | "-cl-no-signed-zeroes" => self.no_signed_zeros = true,
            "-cl-finite-math-only" => self.finite_math_only = true,
            "-cl-unsafe-math-optimizations" => self.unsafe_math = true,
            "-cl-fast-relaxed-math" | "-ffast-math" => self.fast_relaxed_math = true,
            "-cl-mad-enable" => self.mad_enable = true,
            _ => return false,
        }
        self.finite_math_only |= self.fast_relaxed_math;
        self.unsafe_math |= self.fast_relaxed_math;
        self.no_signed_zeros |= self.unsafe_math;
        self.mad_enable |= self.unsafe_math;
        true
    }
}

/// The options of `clCompileProgram` and `clBuildProgram`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompileOptions {
    pub code: CodeOptions,
    /// Acts as `-g -cl-opt-disable`, but leaves no trace in the binary, which a program may store.
    pub debugs_all: bool,
    pub(crate) warnings: Warnings,
    /// `-D`, `-U` and `-include` as lines of directives, in their order.
    pub(crate) directives: String,
    pub(crate) include_paths: Vec<PathBuf>,
    /// `__OPENCL_C_VERSION__`, where `-cl-std` asks for one.
    pub(crate) version: Option<u32>,
    /// `__OPENCL_VERSION__`, if it is later than 1.2.
    pub(crate) later_device: Option<u32>,
    notices: Vec<String>,
}

impl CompileOptions {
    /// Options are for a 1.2 device until this says otherwise. `version` is 120, 300 or 310.
    pub fn for_device(mut self, version: u32) -> Result<Self, OptionError> {
        self.later_device = Some(version).filter(|&version| version > 120);
        self.code.language = match (self.later_device, self.version) {
            (Some(device), Some(asked)) if asked > device => {
                return Err(OptionError("the device has no such version of OpenCL C".into()));
            }
            (Some(_), Some(200..)) => Language::Modern,
            (Some(_), _) => Language::Extended,
            (None, _) => Language::Original,
        };
        Ok(self)
    }

    /// `__OPENCL_C_VERSION__`.
    pub(crate) fn language_version(&self) -> u32 {
        self.version.filter(|&version| version < 120 || self.code.language == Language::Modern).unwrap_or(120)
    }

    /// What to try if a source that names no version fails, as other drivers start from a later one.
    pub(crate) fn upgraded(&self, log: &str) -> Option<Self> {
        self.later_device.filter(|_| self.version.is_none())?;
        let reason = log.lines().find(|line| line.contains("error: "))?.replacen("error: ", "", 1);
        let mut later = Self { version: Some(300), ..self.clone() };
        (later.code.language, later.code.uniform_groups) = (Language::Modern, true);
        later.notices.push(format!("building with '-cl-std=CL3.0', as this is not OpenCL C 1.2 ({reason})"));
        Some(later)
    }

    /// Warnings about the options themselves.
    pub(crate) fn notices(&self) -> impl Iterator<Item = String> {
        let refused = self.version.filter(|&asked| asked > self.language_version());
        let refusal = |asked| {
            format!("'-cl-std=CL{}.{}' is not supported; building as OpenCL C 1.2", asked / 100, asked / 10 % 10)
        };
        refused.map(refusal).into_iter().chain(self.notices.clone())
    }

    pub fn parse(text: &str) -> Result<Self, OptionError> {
        Self::from_words(split(text)?)
    }

    /// For options that a shell has split already.
    pub fn from_words(words: impl IntoIterator<Item = String>) -> Result<Self, OptionError> {
        let mut options = Self::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let Some(flag) = ["-D", "-U", "-I", "-include", "-isystem"].into_iter().find(|flag| word.starts_with(flag))
            else {
                options.accept(&word)?;
                continue;
            };
            let value = match &word[flag.len()..] {
                "" => words.next().ok_or_else(|| OptionError(format!("'{flag}' needs a value")))?,
                joined => joined.to_owned(),
            };
            options.accept_with_value(flag, &value)?;
        }
        Ok(options)
    }

    fn accept_with_value(&mut self, flag: &str, value: &str) -> Result<(), OptionError> {
        let line = match flag {
            "-D" | "-U" if !value.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$') => {
                return Err(OptionError(format!("'{flag}' needs a macro name, not {value:?}")));
            }
            "-D" => {
                let (name, body) = value.split_once('=').unwrap_or((value, "1"));
                format!("#define {name} {body}")
            }
            "-U" => format!("#undef {value}"),
            "-include" => format!("#include \"{value}\""),
            _ => {
                self.include_paths.push(value.trim_matches('"').into());
                return Ok(());
            }
        };
        self.directives += &line.replace(['\n', '\r'], " ");
        // A last backslash must not join the next option to this one.
        self.directives += if line.trim_end().ends_with('\\') { "/**/\n" } else { "\n" };
        Ok(())
    }

    fn accept(&mut self, word: &str) -> Result<(), OptionError> {
        match word {
            "-cl-single-precision-constant" => self.code.single_precision_constant = true,
            "-cl-opt-disable" | "-O0" => self.code.opt_disable = true,
            "-cl-kernel-arg-info" => self.code.kernel_arg_info = true,
            "-g" => self.code.debug = true,
            "-cl-uniform-work-group-size" => self.code.uniform_groups = true,
            "-w" => self.warnings = Warnings::Hidden,
            "-Werror" if self.warnings == Warnings::Hidden => {}
            "-Werror" => self.warnings = Warnings::AsErrors,
            // These ask for what always holds, or allow what is never done.
            "-cl-fp32-correctly-rounded-divide-sqrt" | "-cl-strict-aliasing" => {}
            "-cl-no-subgroup-ifp" | "-O" | "-O1" | "-O2" | "-O3" | "-Os" | "-fno-strict-aliasing" | "" => {}
            _ if word.starts_with("-W") || self.code.accept_math(word) => {}
            _ => match word.strip_prefix("-cl-std=").map(str::to_ascii_uppercase).as_deref() {
                Some("CL1.0") => self.version = Some(100),
                Some("CL1.1") => self.version = Some(110),
                Some("CL1.2") => self.version = Some(120),
                Some("CL2.0") => self.version = Some(200),
                Some("CL3.0") => self.version = Some(300),
                Some("CL3.1") => self.version = Some(310),
                Some(_) => return Err(OptionError(format!("{word:?} names no supported version of OpenCL C"))),
                None => return Err(OptionError(format!("unknown build option {word:?}"))),
            },
        }
        Ok(())
    }
}

/// The options of `clLinkProgram`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkOptions {
    pub create_library: bool,
    /// As in `CompileOptions`.
    pub debugs_all: bool,
    pub(crate) enable_link_options: bool,
    pub(crate) code: CodeOptions,
}

impl LinkOptions {
    pub fn parse(text: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        for word in split(text)? {
            match word.as_str() {
                "-create-library" => options.create_library = true,
                "-enable-link-options" => options.enable_link_options = true,
                "-cl-kernel-arg-info" => options.code.kernel_arg_info = true,
                "-g" => options.code.debug = true,
                "-cl-no-subgroup-ifp" | "-w" | "-Werror" => {}
                _ if options.code.accept_math(&word) => {}
                _ => return Err(OptionError(format!("unknown link option {word:?}"))),
            }
        }
        if options.enable_link_options && !options.create_library {
            return Err(OptionError("'-enable-link-options' needs '-create-library'".into()));
        }
        Ok(options)
    }
}

/// Splits at white space outside quotes. Double quotes group and are dropped, `\"` is a quote that stays, and a
/// backslash before a space keeps the space. Single quotes group too, but stay where they make a character constant.
pub fn split(text: &str) -> Result<Vec<String>, OptionError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quoted = false;
    let mut rest = text.trim_end_matches('\0');
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        let piece = match next {
            '"' => {
                quoted = !quoted;
                ""
            }
            // Where it parts folders, a path may end with one.
            '\\' if rest[1..].starts_with(['"', ' ']) && !(is_separator('\\') && is_folder(&words, &word)) => {
                length = 2;
                &rest[1..2]
            }
            '\'' if !quoted && let Some((inside, _)) = rest[1..].split_once('\'') => {
                length = inside.len() + 2;
                let is_value = word.as_ref().is_some_and(|word| word.contains('='));
                if is_value && (inside.len() == 1 || inside.starts_with('\\')) { &rest[..length] } else { inside }
            }
            _ if next.is_whitespace() && !quoted => {
                words.extend(word.take());
                rest = &rest[length..];
                continue;
            }
            _ => &rest[..length],
        };
        word.get_or_insert_default().push_str(piece);
        rest = &rest[length..];
    }
    if quoted {
        return Err(OptionError("the options hold a quote that is never closed".into()));
    }
    words.extend(word);
    Ok(words)
}

/// Whether the word that is being read is the value of `-I`.
fn is_folder(before: &[String], word: &Option<String>) -> bool {
    before.last().is_some_and(|last| last == "-I") || word.as_ref().is_some_and(|word| word.starts_with("-I"))
}
