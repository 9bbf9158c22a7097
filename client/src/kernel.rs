//! Programs, kernels and their arguments.

use std::cell::Cell;
use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::handle::{checked, created};
use crate::{Buffer, Error, Handle, Plain, Result, entry, query};

pub struct Program {
    pub(crate) handle: Handle,
    pub(crate) platform: crate::Platform,
}

impl Program {
    pub fn raw(&self) -> cl_program {
        self.handle.raw()
    }

    /// A failure carries the build log.
    pub fn build(self, options: &str) -> Result<Self> {
        let options = c_string(options, "clBuildProgram")?;
        // SAFETY: the options are a C string, and there is no callback.
        let built = unsafe {
            checked!(self.handle.table(), clBuildProgram(self.raw(), 0, null(), options.as_ptr(), None, null_mut()))
        };
        self.unless_failed(built)
    }

    pub(crate) fn compile(self, options: &str) -> Result<Self> {
        let options = c_string(options, "clCompileProgram")?;
        // SAFETY: the options are a C string, and there are no headers and no callback.
        let compiled = unsafe {
            checked!(
                self.handle.table(),
                clCompileProgram(self.raw(), 0, null(), options.as_ptr(), 0, null(), null_mut(), None, null_mut())
            )
        };
        self.unless_failed(compiled)
    }

    pub(crate) fn unless_failed(self, outcome: Result<()>) -> Result<Self> {
        match outcome {
            Ok(()) => Ok(self),
            Err(error) => Err(Error { log: self.log()?, ..error }),
        }
    }

    pub fn log(&self) -> Result<String> {
        let ask = entry!(self.handle.table(), clGetProgramBuildInfo);
        // SAFETY: `query` passes room of the size that it states.
        query("clGetProgramBuildInfo", |size, value, needed| unsafe {
            ask(self.raw(), self.platform.device(), CL_PROGRAM_BUILD_LOG, size, value, needed)
        })
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let table = self.handle.table();
        // SAFETY: `query` passes room of the size that it states.
        let length: usize = query("clGetProgramInfo", |size, value, needed| unsafe {
            entry!(table, clGetProgramInfo)(self.raw(), CL_PROGRAM_BINARY_SIZES, size, value, needed)
        })?;
        let mut binary = vec![0; length];
        let mut list = [binary.as_mut_ptr()];
        let (size, value) = (size_of_val(&list), list.as_mut_ptr().cast());
        // SAFETY: the program has one device, whose binary has the length just reported.
        unsafe { checked!(table, clGetProgramInfo(self.raw(), CL_PROGRAM_BINARIES, size, value, null_mut())) }?;
        Ok(binary)
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name, "clCreateKernel")?;
        // SAFETY: the name is a C string.
        let handle =
            unsafe { created!(self.handle.table(), clCreateKernel(self.raw(), name.as_ptr()), clReleaseKernel) }?;
        Ok(Kernel { handle, one_thread: PhantomData })
    }
}

fn c_string(text: &str, call: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error { code: CL_INVALID_VALUE, call: call.into(), log: String::new() })
}

pub struct Kernel {
    handle: Handle,
    /// clSetKernelArg is not thread-safe.
    one_thread: PhantomData<Cell<()>>,
}

impl Kernel {
    pub fn raw(&self) -> cl_kernel {
        self.handle.raw()
    }

    pub fn set_argument(&self, index: u32, argument: &dyn Argument) -> Result<()> {
        argument.set(self, index)
    }

    pub fn set_arguments(&self, arguments: &[&dyn Argument]) -> Result<()> {
        (0..).zip(arguments).try_for_each(|(index, argument)| argument.set(self, index))
    }

    fn set_bytes(&self, index: u32, size: usize, bytes: Option<&[u8]>) -> Result<()> {
        let value = bytes.map_or(null(), |bytes| bytes[..size].as_ptr().cast());
        // SAFETY: the value is null or has `size` bytes.
        unsafe { checked!(self.handle.table(), clSetKernelArg(self.raw(), index, size, value)) }
    }
}

/// A number, an array (for a vector or a struct), a buffer, any other `Handle`, or `Local`.
pub trait Argument {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()>;
}

/// So many bytes of `local` memory.
pub struct Local(pub usize);

impl<T: Plain> Argument for T {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        kernel.set_bytes(index, size_of::<T>(), Some(crate::bytes_of(std::slice::from_ref(self))))
    }
}

impl Argument for Handle {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        self.raw().set(kernel, index)
    }
}

impl<T> Argument for Buffer<T> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        self.handle.set(kernel, index)
    }
}

impl Argument for Local {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        kernel.set_bytes(index, self.0, None)
    }
}

/// The work-items of a launch. A plain count converts to one dimension.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub(crate) dimensions: u32,
    pub(crate) global: [usize; 3],
    pub(crate) group: Option<[usize; 3]>,
    pub(crate) offset: Option<[usize; 3]>,
}

impl Grid {
    /// Takes one to three sizes.
    pub fn new(global: &[usize]) -> Self {
        Self { dimensions: global.len() as u32, global: padded(global, 1), group: None, offset: None }
    }

    pub fn group(self, size: &[usize]) -> Self {
        Self { group: Some(padded(size, 1)), ..self }
    }

    pub fn offset(self, offset: &[usize]) -> Self {
        Self { offset: Some(padded(offset, 0)), ..self }
    }
}

impl From<usize> for Grid {
    fn from(count: usize) -> Self {
        Self::new(&[count])
    }
}

fn padded(given: &[usize], filler: usize) -> [usize; 3] {
    let mut all = [filler; 3];
    all[..given.len()].copy_from_slice(given);
    all
}
