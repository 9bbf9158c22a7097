//! A context with one in-order queue.

use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::handle::{checked, created};
use crate::{Argument, Buffer, Grid, Handle, Kernel, Plain, Platform, Program, Result, check, entry};

pub struct Session {
    queue: Handle,
    context: Handle,
    platform: Platform,
}

impl Session {
    pub fn new(platform: Platform) -> Result<Self> {
        let (table, device) = (platform.table(), platform.device());
        // SAFETY: the device list has one entry, and there are no properties and no callback.
        unsafe {
            let context = created!(table, clCreateContext(null(), 1, &device, None, null_mut()), clReleaseContext)?;
            let queue = created!(table, clCreateCommandQueue(context.raw(), device, 0), clReleaseCommandQueue)?;
            Ok(Self { queue, context, platform })
        }
    }

    pub fn platform(&self) -> Platform {
        self.platform
    }

    pub fn device(&self) -> cl_device_id {
        self.platform.device()
    }

    pub fn context(&self) -> cl_context {
        self.context.raw()
    }

    pub fn queue(&self) -> cl_command_queue {
        self.queue.raw()
    }

    /// A failure carries the build log.
    pub fn build(&self, source: impl AsRef<[u8]>, options: &str) -> Result<Program> {
        self.unbuilt(source)?.build(options)
    }

    /// A unit for `link`. A failure carries the log.
    pub fn compile(&self, source: impl AsRef<[u8]>, options: &str) -> Result<Program> {
        self.unbuilt(source)?.compile(options)
    }

    /// A failure carries the log, if the driver gives one.
    pub fn link(&self, units: &[Program]) -> Result<Program> {
        let (table, units, mut status) = (self.platform.table(), Vec::from_iter(units.iter().map(Program::raw)), 0);
        let (link, count) = (entry!(table, clLinkProgram), units.len() as cl_uint);
        // SAFETY: the list has `count` programs, and there are no devices, options or callback.
        let raw =
            unsafe { link(self.context(), 0, null(), null(), count, units.as_ptr(), None, null_mut(), &mut status) };
        if raw.is_null() {
            check(status, "clLinkProgram")?;
        }
        // SAFETY: this is a new program, which a failed link may give too.
        let handle = unsafe { Handle::new(raw, table.clReleaseProgram) };
        Program { handle, platform: self.platform }.unless_failed(check(status, "clLinkProgram"))
    }

    fn unbuilt(&self, source: impl AsRef<[u8]>) -> Result<Program> {
        // A length of zero would mean that the text ends with a NUL.
        let source = if source.as_ref().is_empty() { b"\0" } else { source.as_ref() };
        let (mut text, length) = (source.as_ptr().cast(), source.len());
        let table = self.platform.table();
        // SAFETY: there is one text, of the length given.
        let handle = unsafe {
            created!(table, clCreateProgramWithSource(self.context(), 1, &mut text, &length), clReleaseProgram)
        }?;
        Ok(Program { handle, platform: self.platform })
    }

    /// A program of a SPIR-V module, not yet built.
    pub fn program_of_il(&self, module: &[u8]) -> Result<Program> {
        let (table, bytes) = (self.platform.table(), module.as_ptr().cast());
        // SAFETY: the module has the length given.
        let handle =
            unsafe { created!(table, clCreateProgramWithIL(self.context(), bytes, module.len()), clReleaseProgram) }?;
        Ok(Program { handle, platform: self.platform })
    }

    pub fn build_binary(&self, binary: &[u8], options: &str) -> Result<Program> {
        let (mut bytes, length) = (binary.as_ptr(), binary.len());
        // SAFETY: there is one device and one binary, of the length given.
        let handle = unsafe {
            created!(
                self.platform.table(),
                clCreateProgramWithBinary(self.context(), 1, &self.device(), &length, &mut bytes, null_mut()),
                clReleaseProgram
            )
        }?;
        Program { handle, platform: self.platform }.build(options)
    }

    /// Builds `source` with no options and returns its kernel `name`.
    pub fn kernel(&self, source: &str, name: &str) -> Result<Kernel> {
        self.build(source, "")?.kernel(name)
    }

    /// A buffer that starts as a copy of `values`.
    pub fn buffer<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let (size, host) = (size_of_val(values), values.as_ptr().cast_mut().cast());
        let table = self.platform.table();
        // SAFETY: with this flag the driver only reads `size` bytes, during the call.
        let handle = unsafe {
            created!(table, clCreateBuffer(self.context(), CL_MEM_COPY_HOST_PTR, size, host), clReleaseMemObject)
        }?;
        Ok(Buffer { handle, count: values.len(), element: PhantomData })
    }

    pub fn zeroed<T: Plain>(&self, count: usize) -> Result<Buffer<T>> {
        let table = self.platform.table();
        let size = count.saturating_mul(size_of::<T>());
        // SAFETY: there is no host pointer.
        let handle =
            unsafe { created!(table, clCreateBuffer(self.context(), 0, size, null_mut()), clReleaseMemObject) }?;
        let buffer = Buffer { handle, count, element: PhantomData };
        self.clear(&buffer).map(|()| buffer)
    }

    /// Enqueues a fill with zeros.
    pub fn clear<T>(&self, buffer: &Buffer<T>) -> Result<()> {
        let zero = c"".as_ptr().cast();
        // SAFETY: the pattern is one byte long.
        unsafe {
            checked!(
                self.platform.table(),
                clEnqueueFillBuffer(self.queue(), buffer.raw(), zero, 1, 0, buffer.bytes(), 0, null(), null_mut())
            )
        }
    }

    /// Waits for the queue, and returns the whole buffer.
    pub fn read<T: Plain>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(buffer.count);
        let (size, host) = (buffer.bytes(), values.as_mut_ptr().cast());
        // SAFETY: the blocking read fills the capacity, and any bytes are a valid `Plain`.
        unsafe {
            checked!(
                self.platform.table(),
                clEnqueueReadBuffer(self.queue(), buffer.raw(), CL_TRUE, 0, size, host, 0, null(), null_mut())
            )?;
            values.set_len(buffer.count);
        }
        Ok(values)
    }

    /// Overwrites the start of the buffer.
    pub fn write<T: Plain>(&self, buffer: &Buffer<T>, values: &[T]) -> Result<()> {
        let (size, host) = (size_of_val(values), values.as_ptr().cast());
        // SAFETY: the blocking write only reads `size` bytes, during the call.
        unsafe {
            checked!(
                self.platform.table(),
                clEnqueueWriteBuffer(self.queue(), buffer.raw(), CL_TRUE, 0, size, host, 0, null(), null_mut())
            )
        }
    }

    /// Enqueues the kernel with the arguments that it has.
    pub fn launch(&self, kernel: &Kernel, grid: impl Into<Grid>) -> Result<()> {
        let grid = grid.into();
        let list = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        let (offset, global, group) = (list(&grid.offset), grid.global.as_ptr(), list(&grid.group));
        let (queue, dimensions) = (self.queue(), grid.dimensions);
        // SAFETY: each list is null or has three entries.
        unsafe {
            checked!(
                self.platform.table(),
                clEnqueueNDRangeKernel(queue, kernel.raw(), dimensions, offset, global, group, 0, null(), null_mut())
            )
        }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { checked!(self.platform.table(), clFinish(self.queue())) }
    }

    /// Sets the arguments, launches and waits.
    pub fn run(&self, kernel: &Kernel, grid: impl Into<Grid>, arguments: &[&dyn Argument]) -> Result<()> {
        kernel.set_arguments(arguments)?;
        self.launch(kernel, grid)?;
        self.finish()
    }
}
