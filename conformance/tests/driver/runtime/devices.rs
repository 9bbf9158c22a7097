//! The device's settings, sub-devices, and contexts with several devices.

use super::*;

fn partition(device: cl_device_id, properties: &[isize]) -> Status<Vec<Handle>> {
    let (mut devices, mut count) = ([null_mut(); 8], 0);
    match cl!(clCreateSubDevices(device, properties.as_ptr(), 8, devices.as_mut_ptr(), &mut count)) {
        CL_SUCCESS => Ok(devices[..count as usize].iter().map(|&device| owned!(device, clReleaseDevice)).collect()),
        code => Err(code),
    }
}

fn units(device: &Handle) -> u32 {
    info!(u32, clGetDeviceInfo(device.raw(), CL_DEVICE_MAX_COMPUTE_UNITS)).unwrap()
}

#[test]
fn a_sub_device_lives_while_its_children_do() {
    in_child(&[("FERROCL_THREADS", "7")], || {
        let root = platform().device();
        assert_eq!(
            partition(root, &[CL_DEVICE_PARTITION_BY_COUNTS, 4, 4, 0, 0]).err(),
            Some(CL_INVALID_DEVICE_PARTITION_COUNT)
        );
        assert_eq!(partition(root, &[CL_DEVICE_PARTITION_EQUALLY, 7, 0]).err(), Some(CL_DEVICE_PARTITION_FAILED));
        assert_eq!(partition(root, &[CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 1, 0]).err(), Some(CL_INVALID_VALUE));
        assert_eq!(
            partition(root, &[CL_DEVICE_PARTITION_EQUALLY, 8, 0]).err(),
            Some(CL_INVALID_DEVICE_PARTITION_COUNT)
        );
        let parts = partition(root, &[CL_DEVICE_PARTITION_BY_COUNTS, 5, 1, 0, 0]).unwrap();
        let halves = partition(parts[0].raw(), &[CL_DEVICE_PARTITION_EQUALLY, 2, 0]).unwrap();
        assert_eq!(Vec::from_iter(parts.iter().chain(&halves).map(units)), [5, 1, 2, 2]);
        let parent = parts[0].raw();
        drop(parts);
        assert_eq!(info!(usize, clGetDeviceInfo(halves[0].raw(), CL_DEVICE_PARENT_DEVICE)), Ok(parent.addr()));
        assert_eq!((cl!(clReleaseDevice(parent)), live_objects().sub_devices), (CL_INVALID_DEVICE, 3));
        drop(halves);
        assert_eq!(live_objects().sub_devices, 0);
    })
    .passed();
}

#[test]
fn each_device_of_a_context_has_its_own_build() {
    in_child(&[("FERROCL_THREADS", "3")], || {
        let parts = partition(platform().device(), &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap();
        let devices = Vec::from_iter(parts.iter().map(Handle::raw));
        let context = create!(clCreateContext(null(), 3, devices.as_ptr(), None, null_mut())).unwrap();
        assert_eq!(create!(clCreateCommandQueue(context, platform().device(), 0)), Err(CL_INVALID_DEVICE));
        let program = unbuilt_program(context, "kernel void k(global int *out) { *out = VALUE; }").unwrap();
        ok!(clBuildProgram(program, 1, &devices[0], c"-DVALUE=10".as_ptr(), None, null_mut()));
        ok!(clBuildProgram(program, 1, &devices[1], c"-DVALUE=20".as_ptr(), None, null_mut()));
        let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
        let buffer = create!(clCreateBuffer(context, 0, 4, null_mut())).unwrap();
        ok!(clSetKernelArg(kernel, 0, size_of_val(&buffer), as_data(&buffer)));
        let outcomes = devices.iter().map(|&device| {
            let (queue, mut value) = (create!(clCreateCommandQueue(context, device, 0)).unwrap(), 0);
            let code = cl!(clEnqueueTask(queue, kernel, 0, null(), null_mut()));
            ok!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, (&raw mut value).cast(), 0, null(), null_mut()));
            (code, value)
        });
        assert_eq!(Vec::from_iter(outcomes), [(CL_SUCCESS, 10), (CL_SUCCESS, 20), (CL_INVALID_PROGRAM_EXECUTABLE, 20)]);
    })
    .passed();
}

#[test]
fn a_sub_device_uses_its_parents_build() {
    in_child(&[("FERROCL_THREADS", "2")], || {
        let parts = partition(platform().device(), &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap();
        let devices = [parts[0].raw(), platform().device()];
        let context = create!(clCreateContext(null(), 2, devices.as_ptr(), None, null_mut())).unwrap();
        let program = unbuilt_program(context, "kernel void k() {}").unwrap();
        ok!(clBuildProgram(program, 1, &devices[1], null(), None, null_mut()));
        assert_eq!(
            info!(i32, clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_STATUS)),
            Ok(CL_BUILD_SUCCESS)
        );
        let queue = create!(clCreateCommandQueue(context, devices[0], 0)).unwrap();
        ok!(clEnqueueTask(queue, create!(clCreateKernel(program, c"k".as_ptr())).unwrap(), 0, null(), null_mut()));
        ok!(clFinish(queue));
    })
    .passed();
}

#[test]
fn the_device_can_answer_as_a_gpu() {
    let print_types = || {
        let finds = |types| cl!(clGetDeviceIDs(platform().raw(), types, 0, null_mut(), &mut 0)) == CL_SUCCESS;
        print!("{:?}", [CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_DEFAULT].map(finds));
    };
    assert_eq!(in_child(&[("FERROCL_DEVICE_TYPE", "gpu")], print_types).passed().stdout, "[false, true, true]");
    let confused = in_child(&[("FERROCL_DEVICE_TYPE", "fpga")], print_types).passed();
    assert_eq!(confused.stdout, "[true, false, true]");
    assert_eq!(confused.stderr, "ferrocl: ignoring FERROCL_DEVICE_TYPE=\"fpga\": expected cpu or gpu\n");
}

#[test]
fn sub_devices_nest_to_any_depth() {
    in_child(&[("FERROCL_THREADS", "2")], || {
        let (mut device, whole) = (platform().device(), [CL_DEVICE_PARTITION_BY_COUNTS, 2, 0, 0]);
        for _ in 0..100_000 {
            let parent = device;
            ok!(clCreateSubDevices(parent, whole.as_ptr(), 1, &mut device, null_mut()));
            ok!(clReleaseDevice(parent));
        }
        assert_eq!(live_objects().sub_devices, 100_000);
        ok!(clReleaseDevice(device));
        assert_eq!(live_objects().sub_devices, 0);
    })
    .passed();
}
